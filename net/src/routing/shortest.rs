//! Shortest paths on any graph, in few VC layers.
//!
//! Routers are ranked by their distance from a central one, so that each hop goes up or down. Routes
//! that never turn from down to up cannot deadlock; a packet moves to the next layer at each such
//! turn. A path of `n` hops has at most `n / 2` of them.

use crate::{Entry, Level, NetError, Network, Port, RouterId, Tables, VcClasses};

pub(super) fn tables(network: &Network) -> Result<Tables, NetError> {
    let level = Level::flat(network);
    let levels = if network.router_count() > 1 { vec![level] } else { Vec::new() };
    Tables::check_size(network, &levels)?;
    let rank = ranks(network);
    let column = |_, dest| column(network, &rank, RouterId::at(dest));
    let mut tables = Tables::new(network, levels, VcClasses::layered(1), column)?;
    // An entry's class is the turns still to come, which fall as the layers rise.
    let mut classes = VcClasses::layered(usize::from(tables.highest_class()) + 1);
    classes.classes.reverse();
    tables.set_classes(classes);
    Ok(tables)
}

/// Each router's place in a breadth-first order from the middle of a long shortest path.
fn ranks(network: &Network) -> Vec<usize> {
    let far_from = |router| *network.breadth_first(router).0.last().expect("it has a router");
    let one_end = far_from(RouterId(0));
    let [a, b] = [one_end, far_from(one_end)].map(|end| network.breadth_first(end).1);
    let centre = network.routers().min_by_key(|router| a[router.index()].max(b[router.index()]));
    let mut rank = vec![0; network.router_count()];
    for (place, router) in network.breadth_first(centre.unwrap_or_default()).0.iter().enumerate() {
        rank[router.index()] = place;
    }
    rank
}

fn column(network: &Network, rank: &[usize], dest: RouterId) -> Vec<Option<Entry>> {
    let mut entries: Vec<Option<Entry>> = vec![None; network.router_count()];
    if network.endpoints(dest).is_empty() {
        return entries;
    }
    let (order, hops) = network.breadth_first(dest);
    let mut goes_up = vec![false; network.router_count()];
    for router in order.into_iter().skip(1) {
        let here = router.index();
        let nearer = network.links(router).filter(|(_, link)| hops[link.peer.index()] < hops[here]);
        let choices = nearer.map(|(port, link)| {
            let next = link.peer.index();
            let up = rank[next] < rank[here];
            let turns = entries[next].map_or(0, |entry| entry.class);
            (
                turns.saturating_add(u8::from(!up && goes_up[next])),
                scatter(router, dest, port),
                port,
                up,
            )
        });
        let (class, _, port, up) = choices.min().expect("the network is connected");
        (entries[here], goes_up[here]) = (Some(Entry { ports: port.into(), class }), up);
    }
    entries
}

/// Breaks ties, so that equal routes spread over the links.
fn scatter(router: RouterId, dest: RouterId, port: Port) -> u64 {
    let key = u64::from(router.0) << 40 | u64::from(dest.0) << 8 | u64::from(port.0);
    let mixed = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}
