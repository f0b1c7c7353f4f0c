//! A permutation that is as bad for minimal routing as a greedy search can make it.
//!
//! It finds the link through which most endpoints can be paired up, pairs them, and repeats with
//! the endpoints that are left. The first link so gets about the most load that any can have.

use flitsmith_gen::Fabric;
use flitsmith_net::Network;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

/// The search keeps every route, so it is held to this many routers times routers times hops.
const MOST_HOPS: usize = 50_000_000;

/// By router: the endpoints that have yet to be given a destination, and a source.
struct Unpaired {
    sources: Vec<Range<usize>>,
    sinks: Vec<Range<usize>>,
}

impl Unpaired {
    /// Pairs as many endpoints as it can along `routes`, and gives their sources and destinations.
    fn pair(&mut self, routes: &[(u16, u16)]) -> Vec<(usize, usize, (u16, u16))> {
        let mut pairs = Vec::new();
        for &route in routes {
            let (sources, sinks) = self.ends(route);
            while sources.start < sources.end && sinks.start < sinks.end {
                pairs.extend(sources.next().zip(sinks.next()).map(|(from, to)| (from, to, route)));
            }
        }
        pairs
    }

    /// How many it would pair.
    fn count(&mut self, routes: &[(u16, u16)]) -> usize {
        let pairs = self.pair(routes);
        for &(_, _, route) in &pairs {
            let (sources, sinks) = self.ends(route);
            (sources.start, sinks.start) = (sources.start - 1, sinks.start - 1);
        }
        pairs.len()
    }

    fn ends(&mut self, (from, to): (u16, u16)) -> (&mut Range<usize>, &mut Range<usize>) {
        (&mut self.sources[usize::from(from)], &mut self.sinks[usize::from(to)])
    }
}

pub(super) fn worst_case(fabric: &Fabric) -> Result<Vec<u32>, String> {
    let network = fabric.network();
    if network.router_count().pow(2) * network.distances().diameter > MOST_HOPS {
        return Err(format!("routers squared times the diameter to be at most {MOST_HOPS}"));
    }
    let endpoints = || network.routers().map(|router| network.endpoints(router)).collect();
    let mut unpaired = Unpaired { sources: endpoints(), sinks: endpoints() };
    let links = routes_by_link(fabric, network);
    let mut heap: BinaryHeap<_> = (0..links.len()).map(|link| (usize::MAX, link)).collect();
    let mut table = vec![0; network.endpoint_count()];
    while let Some((stale, link)) = heap.pop() {
        match unpaired.count(&links[link]) {
            0 => {}
            count if count < stale => heap.push((count, link)),
            _ => unpaired
                .pair(&links[link])
                .iter()
                .for_each(|&(from, to, _)| table[from] = to as u32),
        }
    }
    // Those that are left share a router.
    let sinks: Vec<_> = unpaired.sinks.into_iter().flatten().collect();
    for (from, to) in unpaired.sources.into_iter().flatten().zip(sinks.into_iter().rev()) {
        table[from] = to as u32;
    }
    Ok(table)
}

/// For each link, the pairs of routers whose route crosses it. Pairs that have no other route, and
/// then those that are furthest apart, come first.
fn routes_by_link(fabric: &Fabric, network: &Network) -> Vec<Vec<(u16, u16)>> {
    let with_endpoints = || network.routers().filter(|&r| !network.endpoints(r).is_empty());
    let mut links: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for dest in with_endpoints() {
        for source in with_endpoints() {
            // With path layers, it is the shortest of a pair's routes.
            let in_layer = |layer| {
                let hops = fabric.tables().path(network, layer, [source, dest]);
                Vec::from_iter(hops.filter_map(|(router, it)| {
                    Some((router, it.ports.iter().next()?, it.ports.len()))
                }))
            };
            let route = (0..fabric.tables().path_layers())
                .map(in_layer)
                .min_by_key(Vec::len)
                .unwrap_or_default();
            let order = (route.iter().any(|hop| hop.2 > 1), u16::MAX - route.len() as u16);
            for (router, port, ..) in route {
                links.entry((router, port)).or_default().push((
                    order,
                    source.0 as u16,
                    dest.0 as u16,
                ));
            }
        }
    }
    let sorted = |mut routes: Vec<(_, u16, u16)>| {
        routes.sort_unstable();
        routes.into_iter().map(|(_, source, dest)| (source, dest)).collect()
    };
    links.into_values().map(sorted).collect()
}
