//! How a fabric is cut into shards, and what each port of a shard is wired to.

use flitsmith_gen::Fabric;
use flitsmith_net::{Port, RouterId};
use std::ops::Range;

/// A port of a router, which is counted from the first of its shard.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub router: u32,
    pub port: Port,
    /// The port's number through the shard.
    pub at: u32,
}

#[derive(Clone, Copy)]
pub(super) enum FarEnd {
    /// By its index in the shard.
    Endpoint(u32),
    Router {
        place: Place,
        latency: u16,
        shard: u32,
    },
    /// A link layer, by its index in the shard.
    Layer {
        cable: u32,
    },
}

/// The routers of each of at most `count` shards. The cuts follow the top digit of the routers'
/// numbers, where the links are fewest or longest.
pub(super) fn cut(fabric: &Fabric, count: usize) -> Vec<Range<usize>> {
    let routers = fabric.network().router_count();
    let strides = fabric.coordinates().iter().map(|level| level.stride);
    let unit = strides.filter(|stride| routers / stride >= count).max().unwrap_or(1);
    let count = count.min(routers);
    let edge = |shard| routers / unit * shard / count * unit;
    (0..count).map(|shard| edge(shard)..edge(shard + 1)).collect()
}

/// The far end of each port of `router`, whose shard starts with the endpoint `first_endpoint`. `firsts` has the
/// number of each router's first port among all the fabric's.
pub(super) fn far_ends(
    fabric: &Fabric,
    (shards, firsts): (&[Range<usize>], &[usize]),
    first_endpoint: usize,
    router: RouterId,
) -> impl Iterator<Item = FarEnd> {
    let endpoints = fabric.network().endpoints(router);
    let links = fabric.network().links(router).map(move |(_, link)| {
        let (peer, node) = (link.peer.index(), fabric.hardware().node(link.peer));
        let shard = shards.partition_point(|shard| shard.end <= peer);
        let at = (firsts[peer] - firsts[shards[shard].start] + link.peer_port.index()) as u32;
        FarEnd::Router {
            place: Place { router: (peer - shards[shard].start) as u32, port: link.peer_port, at },
            latency: node.links[link.peer_port.index() - node.endpoints].latency as u16,
            shard: shard as u32,
        }
    });
    endpoints.map(move |id| FarEnd::Endpoint((id - first_endpoint) as u32)).chain(links)
}
