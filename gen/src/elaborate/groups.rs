//! The fabric's multicast groups: grown from the spec, proven, and packed for the routers.

use crate::elaborate::hardware::Hardware;
use crate::elaborate::trees::grower;
use flitsmith_base::{Error, ErrorKind};
use flitsmith_net::multicast::Groups;
use flitsmith_net::{EndpointId, Network, Port, RouterId};
use num_bigint::BigUint;
use std::collections::BTreeSet;

/// Groups of these `members`, on a tree that avoids the cables which have an end in `dead`.
pub(crate) fn grow(
    network: &Network,
    hardware: &Hardware,
    dead: &BTreeSet<(RouterId, Port)>,
    members: Vec<Vec<EndpointId>>,
) -> Result<Option<Groups>, Error> {
    if members.is_empty() {
        return Ok(None);
    }
    let islands = Vec::from_iter(network.islands(dead).into_iter().map(|island| island.routers));
    let groups = Groups::grow(network, grower(network, hardware, dead), &islands, members);
    let refuse = |why| {
        let problem = format!("the multicast tree fails its proof: {why}");
        Error::new(ErrorKind::Design, problem, "report this, with the spec")
    };
    groups.prove(network, &islands).map_err(refuse).map(|()| Some(groups))
}

/// A router's table of groups, as its port and its registers take it.
pub(crate) fn packed(hardware: &Hardware, groups: Option<&Groups>, router: RouterId) -> BigUint {
    let stride = hardware.fabric.multicast.map_or(0, |sizes| sizes.stride);
    let all = groups.iter().flat_map(|groups| &groups.ports).enumerate();
    all.map(|(group, ports)| BigUint::from(ports[router.index()].0) << (group * stride)).sum()
}
