//! Gives each `[[endpoint]]` a place in the network.

use crate::elaborate::{BusEndpoint, Fabric};
use flitsmith_base::{Error, one_of};
use flitsmith_formats::word::index_bits;
use flitsmith_net::{EndpointId, NetError, Network, Place, RouterId};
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

/// By position: the index of its description. Those that name a router take its endpoints in order,
/// and the others the lowest positions that are left. One with a `number` takes that if it can.
pub(crate) fn place(spec: &Spec, network: &Network) -> Result<BTreeMap<usize, usize>, Error> {
    let (mut placed, mut described) =
        (BTreeMap::new(), Vec::from_iter(spec.streams().endpoints.iter().enumerate()));
    described.sort_by_key(|(_, endpoint)| (endpoint.router.is_none(), endpoint.number.is_none()));
    for (index, endpoint) in described {
        let refuse = |problem, fix| {
            spec.locate_endpoint(Error::input(problem, fix), index, &["router", "name"])
        };
        let places = match endpoint.router {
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
        let mut places = endpoint.number.filter(|it| places.contains(it)).into_iter().chain(places);
        placed.insert(places.find(|id| !placed.contains_key(id)).ok_or_else(full)?, index);
    }
    Ok(placed)
}

impl Fabric {
    /// Whether an endpoint has a port into the fabric.
    pub fn sends(&self, endpoint: usize) -> bool {
        self.described(endpoint).is_none_or(|described| described.sends)
    }

    /// Whether the sink of a message class at an endpoint has no `tready`.
    pub fn is_always_ready(&self, endpoint: usize, class: usize) -> bool {
        let (router, hardware) =
            (self.network().router_of(EndpointId::at(endpoint)), self.hardware());
        let port = endpoint - self.network().endpoints(router).start;
        hardware.fabric.is_always_ready(hardware.node(router), port, class)
    }

    /// Fails if the fabric is not built to carry frames from one endpoint to another.
    pub fn check_reach(&self, source: usize, dest: usize) -> Result<(), Error> {
        if self.access().reaches(source, dest) {
            return Ok(());
        }
        let problem = match self.hardware().fabric.group(dest) {
            Some(group) => {
                format!("endpoint {source} cannot send to every member of group {group}")
            }
            None => format!("endpoint {source} cannot send to endpoint {dest}"),
        };
        Err(Error::input(problem, "see the `direction`, `reaches` and `role` of both in the spec"))
    }

    /// Fails if `dest` is a multicast group, and frames of so many flits are too long for it.
    pub fn check_length(&self, dest: usize, flits: usize) -> Result<(), Error> {
        let params = &self.hardware().fabric;
        match params.group(dest).zip(params.multicast) {
            Some((group, sizes)) if flits > sizes.frame_flits => Err(Error::input(
                format!(
                    "a frame for multicast group {group} has {flits} flits; the limit is {}",
                    sizes.frame_flits
                ),
                "send shorter frames, or raise `router.multicast_flits`",
            )),
            _ => Ok(()),
        }
    }

    /// Fails if some frame could not be answered.
    pub fn check_replies(&self) -> Result<(), Error> {
        let others = |&own| (0..self.network().endpoint_count()).map(move |other| [own, other]);
        let pairs = self.descriptions.keys().flat_map(others).flat_map(|[a, b]| [[a, b], [b, a]]);
        let mut asked = pairs.filter(|&[source, dest]| self.access().reaches(source, dest));
        asked.try_for_each(|[source, dest]| self.check_reach(dest, source))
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

    /// The bus of an endpoint, if it has one.
    pub fn bus(&self, endpoint: usize) -> Option<&BusEndpoint> {
        let all = &self.hardware().buses.as_ref()?.endpoints;
        all.binary_search_by_key(&endpoint, |it| it.endpoint).ok().map(|index| &all[index])
    }

    /// What stands for an endpoint in the names of the top level's ports.
    pub fn port_name(&self, endpoint: usize) -> String {
        let name = self.described(endpoint).and_then(|it| it.name.clone());
        name.unwrap_or(self.access().number(endpoint).to_string())
    }

    /// The width of `tdest` and `tid` at the user's ports.
    pub(crate) fn number_bits(&self) -> usize {
        let highest = self.access().highest_moved_number().unwrap_or(0);
        index_bits(highest + 1).max(self.hardware().fabric.id_bits())
    }
}
