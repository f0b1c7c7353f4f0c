//! Gives each `[[endpoint]]` a place in the network.

use crate::elaborate::Fabric;
use flitsmith_base::{Error, one_of};
use flitsmith_net::{NetError, Network, Place, RouterId};
use flitsmith_spec::{EndpointSpec, Spec};
use std::collections::{BTreeMap, BTreeSet};

/// `network` with more endpoints on the routers that are named more often than they have any.
pub(crate) fn with_described(spec: &Spec, network: Network) -> Result<Network, NetError> {
    let is_bare = spec.resolved()["topology"]["endpoints_per_router"] == 0;
    let own: Vec<_> = network.routers().map(|router| network.endpoints(router).len()).collect();
    let (mut named, described) = (vec![0; own.len()], &spec.streams().endpoints);
    // `place` refuses a router that does not exist.
    described
        .iter()
        .filter_map(|endpoint| endpoint.router)
        .for_each(|router| named[router.min(own.len() - 1)] += 1);
    let counts: Vec<_> = own
        .iter()
        .zip(named)
        .map(|(&own, named)| if is_bare { named } else { own.max(named) })
        .collect();
    if is_bare && counts.iter().sum::<usize>() < described.len().max(2) {
        let error = NetError::new(
            "with 0, the only endpoints are those described",
            "give at least two `[[endpoint]]`, each with a `router`",
        );
        return Err(error.at(Place::Key("topology.endpoints_per_router")));
    }
    if counts == own { Ok(network) } else { network.with_endpoints(counts) }
}

/// By endpoint number: the index of its description. Those that name a router take its endpoints in
/// order, and the others the lowest numbers that are left.
pub(crate) fn place(spec: &Spec, network: &Network) -> Result<BTreeMap<usize, usize>, Error> {
    let (mut placed, mut described) =
        (BTreeMap::new(), Vec::from_iter(spec.streams().endpoints.iter().enumerate()));
    described.sort_by_key(|(_, endpoint)| endpoint.router.is_none());
    for (index, endpoint) in described {
        let refuse = |problem, fix| {
            spec.locate(
                Error::input(problem, fix),
                &[&format!("endpoint[{index}].router"), &format!("endpoint[{index}].name")],
            )
        };
        let mut places = match endpoint.router {
            Some(router) if router >= network.router_count() => {
                return Err(refuse(
                    format!("there is no router {router}"),
                    format!("give 0 to {}", network.router_count() - 1),
                ));
            }
            Some(router) => network.endpoints(RouterId::at(router)),
            None => 0..network.endpoint_count(),
        };
        let full = || {
            refuse(
                format!("all {} endpoints are described already", network.endpoint_count()),
                "give this one a `router`".into(),
            )
        };
        placed.insert(places.find(|id| !placed.contains_key(id)).ok_or_else(full)?, index);
    }
    Ok(placed)
}

impl Fabric {
    /// Whether an endpoint has a port into the fabric.
    pub fn sends(&self, endpoint: usize) -> bool {
        self.described(endpoint).is_none_or(|described| described.sends)
    }

    /// By endpoint, the flits that its port carries in a cycle of the fabric. `clocks` has the rates of
    /// the other clocks, as multiples of the fabric's.
    pub fn port_rates(&self, clocks: &[(String, f64)]) -> Result<Vec<f64>, Error> {
        let own: BTreeSet<_> =
            self.spec().streams().endpoints.iter().filter_map(|it| it.clock.as_deref()).collect();
        if let Some((name, _)) = clocks.iter().find(|(name, _)| !own.contains(name.as_str())) {
            let fix = if own.is_empty() {
                "leave ‹clock› out".into()
            } else {
                format!("give {}", one_of(name, own))
            };
            return Err(Error::input(format!("no endpoint has the clock {name:?}"), fix));
        }
        let rate = |described: &EndpointSpec| {
            let clock = clocks.iter().rfind(|(name, _)| Some(name) == described.clock.as_ref());
            let width = described.data_bits as f64 / self.hardware().fabric.router.data_bits as f64;
            (width * clock.map_or(1.0, |(_, ratio)| *ratio)).min(1.0)
        };
        Ok((0..self.network().endpoint_count())
            .map(|id| self.described(id).map_or(1.0, rate))
            .collect())
    }
    pub(crate) fn described(&self, endpoint: usize) -> Option<&EndpointSpec> {
        self.descriptions.get(&endpoint).map(|&index| &self.spec().streams().endpoints[index])
    }

    /// What stands for an endpoint in the names of the top level's ports.
    pub(crate) fn port_name(&self, endpoint: usize) -> String {
        self.described(endpoint).and_then(|it| it.name.clone()).unwrap_or(endpoint.to_string())
    }
}
