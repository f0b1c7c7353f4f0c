//! The network and tables that a spec asks for, damage and writable tables included.

use flitsmith_net::{NetError, Network, Place, Tables, Topology};
use flitsmith_spec::Spec;
use std::collections::BTreeSet;

/// A writable table is registers, one entry for each router.
const MOST_WRITABLE_ROUTERS: usize = 1_024;

pub(crate) fn network(spec: &Spec, topology: &dyn Topology) -> Result<Network, NetError> {
    let whole = super::endpoints::with_described(spec, topology.network()?)?;
    let network =
        if spec.reliability().failed_links.is_empty() { whole } else { damaged(spec, &whole)? };
    if spec.reliability().writable_tables && network.router_count() > MOST_WRITABLE_ROUTERS {
        let problem = format!("tables can be writable up to {MOST_WRITABLE_ROUTERS} routers");
        let error = NetError::new(problem, "use a smaller network, or fixed tables");
        return Err(error.at(Place::Key("management.writable_tables")));
    }
    Ok(match spec.routing().router_delay {
        Some(router) => network.with_delays(|link| {
            (router + link.latency.map_or(spec.link(link.class).latency, usize::from)) as u32
        }),
        None => network,
    })
}

pub(crate) fn tables(
    spec: &Spec,
    topology: &dyn Topology,
    network: &Network,
) -> Result<Tables, NetError> {
    let (algorithm, is_writable) = (&spec.routing().algorithm, spec.reliability().writable_tables);
    let is_regular =
        spec.reliability().failed_links.is_empty() && spec.routing().router_delay.is_none();
    match is_regular.then(|| algorithm.tables(topology, network, spec.class_vcs())).transpose()? {
        Some(own) if !is_writable => Ok(own),
        Some(own) if own.detours().is_none() && !own.has_both_orders() => own.flattened(network),
        _ => algorithm.tables(network, network, spec.class_vcs()).map_err(|mut error| {
            if topology.structure().is_some() {
                error.problem += ", without failed links, weights or writable tables";
            }
            error
        }),
    }
}

fn damaged(spec: &Spec, whole: &Network) -> Result<Network, NetError> {
    let at_key = |error: NetError| error.at(Place::Key("topology.failed_links"));
    let ends = spec.reliability().failed_links.iter().map(|&name| Ok(whole.cable(name)?[0]));
    let mut islands = whole.islands(&ends.collect::<Result<BTreeSet<_>, _>>().map_err(at_key)?);
    let cut_off = islands.get(1).map(|island| island.routers[0]);
    islands.swap_remove(0).network.filter(|_| cut_off.is_none()).ok_or_else(|| {
        let problem = format!(
            "these failures cut {} off",
            super::label::router(whole, cut_off.unwrap_or_default())
        );
        at_key(NetError::new(problem, "leave it one cable to the rest"))
    })
}
