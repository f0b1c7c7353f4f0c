use super::one_neighbour;
use super::shortest::ranks;
use crate::{
    Entry, Level, NetError, Network, RouterId, Routing, Selection, Tables, Topology, VcClasses,
};

/// Routes that go up and then down among ranked routers. One VC is enough on any graph, but a route
/// may be longer than the shortest.
#[derive(Clone, Copy, Debug)]
pub struct UpDown;

impl Routing for UpDown {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let levels =
            if network.router_count() > 1 { vec![Level::flat(network)] } else { Vec::new() };
        let fill = |by_height| {
            let rank = ranks(network, by_height);
            let mut from_top: Vec<_> = network.routers().collect();
            from_top.sort_by_key(|router| rank[router.index()]);
            let column = |_, dest| column(network, &rank, &from_top, RouterId::at(dest));
            Tables::new(network, levels.clone(), VcClasses::layered(1), column)
        };
        // Several roots spread a tree's load, but only a single root is sure to reach everything.
        let tables = fill(true)?;
        let dests = network.routers().filter(|&router| !network.endpoints(router).is_empty());
        let reaches =
            |dest| network.routers().all(|r| r == dest || tables.towards(dest)(r).is_some());
        let tables = if { dests }.all(reaches) { tables } else { fill(false)? };
        Ok(tables.with_selection(Selection::Destination))
    }
}

/// A router that can reach `dest` by going down does so, as packets may have come down to it.
pub(super) fn column(
    network: &Network,
    rank: &[usize],
    from_top: &[RouterId],
    dest: RouterId,
) -> Vec<Option<Entry>> {
    let mut entries = vec![None; rank.len()];
    if network.endpoints(dest).is_empty() {
        return entries;
    }
    let mut hops = vec![None; rank.len()];
    hops[dest.index()] = Some(0usize);
    let down = from_top.iter().rev().map(|&router| (router, false));
    for (router, goes_up) in down.chain(from_top.iter().map(|&router| (router, true))) {
        let here = router.index();
        let links = network.links(router).map(|(port, link)| (port, link.peer.index()));
        let links = links.filter(|&(_, next)| (rank[next] < rank[here]) == goes_up);
        let fewest = links.clone().filter_map(|(_, next)| hops[next]).min();
        if let Some(fewest) = fewest.filter(|_| hops[here].is_none()) {
            let ports = links.filter(|&(_, next)| hops[next] == Some(fewest)).map(|(port, _)| port);
            entries[here] =
                Some(one_neighbour(network, Entry::new(ports.collect(), 0), router, dest.index()));
            hops[here] = Some(fewest + 1);
        }
    }
    entries
}
