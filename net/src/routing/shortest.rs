//! Shortest paths on any graph, in few VC layers.
//!
//! Routers are ranked, so that each hop goes up or down. Routes that never turn from down to up
//! cannot deadlock; a packet moves to the next layer at each such turn. A path of `n` hops has at
//! most `n / 2` of them.
//!
//! A route's *stage* counts what is still to come: 0 for only hops down, 1 for up and then down, 2
//! for down, up and down, and so on. Its class is half of that.

use super::one_neighbour;
use crate::{Entry, Level, NetError, Network, PortSet, RouterId, Tables, VcClasses};

/// Which of the shortest paths are wanted.
#[derive(Clone, Copy)]
pub(super) enum Paths {
    One,
    /// Those that take at most this many layers more than the best.
    Many {
        spare_layers: usize,
    },
}

pub(super) fn tables(network: &Network, paths: Paths) -> Result<Tables, NetError> {
    let level = Level::flat(network);
    let levels = if network.router_count() > 1 { vec![level] } else { Vec::new() };
    Tables::check_size(network, &levels)?;
    let rank = ranks(network, true);
    let column = |_, dest| match network.is_one_way() {
        true => onward(network, RouterId::at(dest), paths),
        false => column(network, &rank, RouterId::at(dest), paths),
    };
    Ok(Tables::new(network, levels, VcClasses::layered(1), column)?.with_falling_classes())
}

/// The stage of a route whose first hop goes up or down, and whose rest has the stage `next`.
pub(super) fn stage_by_way_of(next: usize, is_up: bool) -> usize {
    next + (next + usize::from(is_up)) % 2
}

/// The entries for `dest` among one-way links, which close no cycle.
fn onward(network: &Network, dest: RouterId, paths: Paths) -> Vec<Option<Entry>> {
    let mut entries = vec![None; network.router_count()];
    for router in network.routers().rev().filter(|_| network.receives(dest)) {
        let reaches =
            |peer: RouterId| peer > router && (peer == dest || entries[peer.index()].is_some());
        let ports: PortSet =
            network.links(router).filter(|it| reaches(it.1.peer)).map(|it| it.0).collect();
        entries[router.index()] = (!ports.is_empty()).then(|| match paths {
            Paths::One => one_neighbour(network, Entry::new(ports, 0), router, dest.index()),
            Paths::Many { .. } => Entry::new(ports, 0),
        });
    }
    entries
}

/// Each router's place from the top. Routers near the middle of a long shortest path come first,
/// but `by_height`, those far from any endpoint come before them, as in a tree.
pub(super) fn ranks(network: &Network, by_height: bool) -> Vec<usize> {
    let far_from = |router| *network.breadth_first(router).0.last().expect("it has a router");
    let one_end = far_from(RouterId(0));
    let [a, b] = [one_end, far_from(one_end)].map(|end| network.breadth_first(end).1);
    let centre = network.routers().min_by_key(|router| a[router.index()].max(b[router.index()]));

    let height = network.heights();
    let mut order = network.breadth_first(centre.unwrap_or_default()).0;
    order.sort_by_key(|router| std::cmp::Reverse(height[router.index()] * u32::from(by_height)));
    places(network, &order)
}

/// By router: its place in `order`.
pub(super) fn places(network: &Network, order: &[RouterId]) -> Vec<usize> {
    let mut rank = vec![0; network.router_count()];
    order.iter().enumerate().for_each(|(place, router)| rank[router.index()] = place);
    rank
}

fn column(network: &Network, rank: &[usize], dest: RouterId, paths: Paths) -> Vec<Option<Entry>> {
    let mut entries = vec![None; network.router_count()];
    if network.endpoints(dest).is_empty() {
        return entries;
    }
    let (order, hops) = network.nearest_first(dest);
    // By router: the stage of its best route, and the stage of its entry.
    let (mut best, mut stages) = (vec![0; entries.len()], vec![0; entries.len()]);
    let spare = if let Paths::Many { spare_layers } = paths { 2 * spare_layers } else { 0 };
    let mut nearer = Vec::new();
    for router in order.into_iter().skip(1) {
        let here = router.index();

        nearer.clear();
        nearer.extend(network.nearer(router, &hops));
        let is_up = |next: usize| rank[next] < rank[here];
        let by_way_of = |next: usize, of: &[usize]| stage_by_way_of(of[next], is_up(next));
        let least = nearer.iter().map(|&(_, next)| by_way_of(next, &best)).min().unwrap_or(0);
        let limit = least + spare;
        nearer.retain(|&(_, next)| by_way_of(next, &stages) <= limit);
        let class = nearer.iter().map(|&(_, next)| by_way_of(next, &stages) / 2).max().unwrap_or(0);
        // All of an entry's ports share its class, which may leave no room for a hop up.
        nearer.retain(|&(_, next)| 2 * class < limit || !is_up(next));
        let goes_up = nearer.iter().any(|&(_, next)| is_up(next));
        (best[here], stages[here]) = (least, 2 * class + usize::from(goes_up));
        let ports: PortSet = nearer.iter().map(|&(port, _)| port).collect();
        let entry = Entry::new(ports, u8::try_from(class).unwrap_or(u8::MAX));
        entries[here] = Some(match paths {
            Paths::One => one_neighbour(network, entry, router, dest.index()),
            Paths::Many { .. } => entry,
        });
    }
    entries
}
