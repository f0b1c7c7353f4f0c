//! The network and tables that a spec asks for, damage and writable tables included.

use crate::{Error, Spec};
use flitsmith_net::{NetError, Network, Place, Tables, Topology};
use std::collections::BTreeSet;

/// A writable table is registers, one entry for each router.
const MOST_WRITABLE_ROUTERS: usize = 1_024;

pub(crate) fn route(spec: &Spec, topology: &dyn Topology) -> Result<(Network, Tables), Error> {
    let route = || {
        let (whole, failed) = (topology.network()?, &spec.reliability.failed_links);
        let network = if failed.is_empty() { whole } else { damaged(spec, &whole)? };
        let is_writable = spec.reliability.writable_tables;
        if is_writable && network.router_count() > MOST_WRITABLE_ROUTERS {
            let problem = format!("tables can be writable up to {MOST_WRITABLE_ROUTERS} routers");
            let error = NetError::new(problem, "use a smaller network, or fixed tables");
            return Err(error.at(Place::Key("management.writable_tables")));
        }
        let own = failed.is_empty().then(|| spec.routing.tables(topology, &network, spec.vcs));
        let tables = match own.transpose()? {
            Some(own) if !is_writable => own,
            Some(own) if own.detours().is_none() => own.flattened(&network)?,
            _ => spec.routing.tables(&network, &network, spec.vcs).map_err(|mut error| {
                error.problem += ", without failed links or writable tables";
                error
            })?,
        };
        Ok((network, tables))
    };
    route().map_err(|fault| spec.network_error(fault))
}

fn damaged(spec: &Spec, whole: &Network) -> Result<Network, NetError> {
    let at_key = |error: NetError| error.at(Place::Key("topology.failed_links"));
    let ends = spec.reliability.failed_links.iter().map(|&name| Ok(whole.cable(name)?[0]));
    let mut islands = whole.islands(&ends.collect::<Result<BTreeSet<_>, _>>().map_err(at_key)?);
    let cut_off = islands.get(1).map(|island| island.routers[0]);
    islands.swap_remove(0).network.filter(|_| cut_off.is_none()).ok_or_else(|| {
        let problem = format!("these failures cut router {} off", cut_off.unwrap_or_default());
        at_key(NetError::new(problem, "leave it one cable to the rest"))
    })
}
