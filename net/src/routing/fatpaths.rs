use super::shortest::{self, Paths, ranks};
use super::trees::{self, Form, Tree, hops, peer, stage_before};
use crate::{NetError, Network, Port, RouterId, Routing, Tables, Topology};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The disjoint paths that a pair is to get beside its shortest.
const DETOURS: usize = 2;
/// The weight of a hop. The loads of a path's links add up to half of this.
const HOP: i64 = 256;
/// The weight of sharing a link with the router's earlier paths. It is above the three hops more that two
/// neighbours need in a graph without short cycles.
const OVERLAP: i64 = 15 * HOP / 4;
/// The most that a router is likely to seek a detour in one layer, since others need its shortest path: if it
/// is as far from the destination as any of its neighbours, and if it is not.
const MOST_CHANCE: [f64; 2] = [0.75, 0.4];
/// Up to so many layers, a router seeks no detour if each would have two hops more or further.
const FRUGAL_LAYERS: usize = 8;

/// FatPaths, as its lossless successor fills the layers. The first has shortest paths. In some of the others,
/// a pair gets a path of one hop more that shares no link with its earlier ones, over the least loaded links.
#[derive(Clone, Copy, Debug)]
pub struct FatPaths {
    /// How many path layers there are.
    pub layers: usize,
}

impl FatPaths {
    /// The largest network that it routes.
    pub const MOST_ROUTERS: usize = 2_048;
}

impl Routing for FatPaths {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        trees::check_size(network, "fatpaths", Self::MOST_ROUTERS, self.layers)?;
        let minimal = shortest::tables(network, Paths::One)?;
        let classes = minimal.layers().max(vcs.unwrap_or(2).min(2));
        let is_flat = classes > 1 && !network.has_delays() && network.distances().diameter <= 2;
        let mut search = Search {
            network,
            rank: ranks(network, true),
            classes,
            form: if is_flat { Form::LastApart } else { Form::Plain },
            loads: vec![0; 2 * network.link_count()],
            total_load: 0,
            random: ChaCha8Rng::seed_from_u64(1),
            routers: Vec::new(),
        };
        let mut all = vec![Vec::new(); network.router_count()];
        for dest in network.edge_routers() {
            let first =
                network.routers().map(minimal.towards(dest)).map(|it| it?.ports.iter().next());
            all[dest.index()] = search.layers(dest, first.collect(), self.layers);
        }
        trees::tables(network, self.layers, &all, search.form)
    }
}

struct Search<'a> {
    network: &'a Network,
    rank: Vec<usize>,
    /// The VC classes that a path may take, and how they are counted.
    classes: usize,
    form: Form,
    /// By channel: the paths that cross it.
    loads: Vec<i64>,
    total_load: i64,
    random: ChaCha8Rng,
    /// For the present destination.
    routers: Vec<Source>,
}

/// What is known of one router's paths to the destination.
#[derive(Clone, Default)]
struct Source {
    distance: usize,
    /// The channels of those so far, and how many of them were detours that shared none.
    used: Vec<usize>,
    detours: usize,
    /// In the present layer: it seeks a detour; or it must take this port.
    seeks: bool,
    pinned: Option<Port>,
}

/// A path to the destination.
#[derive(Clone, Default)]
struct Path {
    channels: Vec<usize>,
    stage: Option<usize>,
}

impl Search<'_> {
    fn layers(&mut self, dest: RouterId, first: Tree, count: usize) -> Vec<Tree> {
        let (network, distances) = (self.network, self.network.breadth_first(dest).1);
        self.routers = distances
            .iter()
            .map(|&it| Source { distance: it as usize, ..Source::default() })
            .collect();
        for router in network.routers() {
            let channels =
                hops(network, &first, router).map(|(at, port)| network.channel(at, port));
            self.record(router, &Vec::from_iter(channels));
        }
        let mut trees = vec![first];
        for left in (1..count).rev() {
            for router in network.routers() {
                let own = distances[router.index()];
                let further =
                    network.neighbours(router).filter(|it| distances[it.index()] > own).count();
                let (is_inner, is_cheap) =
                    (further > 0, network.channels(router).len() - further > 1);
                let source = &mut self.routers[router.index()];
                // One layer is kept in hand, for a try that fails.
                let chance =
                    (DETOURS + 1).saturating_sub(source.detours) as f64 / (left - 1).max(1) as f64;
                (source.seeks, source.pinned) = (
                    (is_cheap || count > FRUGAL_LAYERS)
                        && self.random.random_bool(chance.min(MOST_CHANCE[usize::from(is_inner)])),
                    None,
                );
            }
            trees.push(self.layer(dest, &trees[0]));
        }
        trees
    }

    fn record(&mut self, router: RouterId, channels: &[usize]) {
        let source = &mut self.routers[router.index()];
        source.detours += usize::from(!channels.iter().any(|it| source.used.contains(it)));
        for &channel in channels {
            source.used.extend((!source.used.contains(&channel)).then_some(channel));
            self.loads[channel] += 1;
        }
        self.total_load += channels.len() as i64;
    }

    /// A router that finds no path within the limits gets that of the `first` layer, in the next try.
    fn layer(&mut self, dest: RouterId, first: &Tree) -> Tree {
        let network = self.network;
        let (mut tree, mut paths) = loop {
            let (tree, paths) = self.grow(dest);
            let left = network.routers().filter(|&it| it != dest && tree[it.index()].is_none());
            let left = Vec::from_iter(left.flat_map(|it| hops(network, first, it)));
            if left.is_empty() {
                break (tree, paths);
            }
            left.into_iter()
                .for_each(|(router, port)| self.routers[router.index()].pinned = Some(port));
        };
        // A router that no other passes through chooses again, by the loads as they are by then.
        let (mut is_passed, mut order) =
            (vec![false; tree.len()], Vec::from_iter(network.routers()));
        order
            .iter()
            .filter_map(|&it| Some(peer(network, it, tree[it.index()]?)))
            .for_each(|it| is_passed[it.index()] = true);
        order.shuffle(&mut self.random);
        order.sort_by_key(|it| (!is_passed[it.index()], self.routers[it.index()].seeks));
        for router in order {
            if router != dest && !is_passed[router.index()] {
                let weigh = |(port, link): (Port, &crate::Link)| {
                    let onward = &paths[link.peer.index()];
                    let is_apart =
                        !onward.channels.iter().any(|it| network.channels(router).contains(it));
                    Some((self.weight(router, port, onward).filter(|_| is_apart)?, port, link.peer))
                };
                if let Some((_, port, next)) = network.links(router).filter_map(weigh).min() {
                    paths[router.index()] = self.extended(router, port, &paths[next.index()]);
                    (tree[router.index()], is_passed[next.index()]) = (Some(port), true);
                }
            }
            self.record(router, &paths[router.index()].channels);
        }
        tree
    }

    fn stage(&self, router: RouterId, port: Port, onward: &Path) -> usize {
        let is_up = self.rank[peer(self.network, router, port).index()] < self.rank[router.index()];
        stage_before(onward.stage, is_up, self.form)
    }

    fn extended(&self, router: RouterId, port: Port, onward: &Path) -> Path {
        let channels = [&[self.network.channel(router, port)], &onward.channels[..]].concat();
        Path { channels, stage: Some(self.stage(router, port, onward)) }
    }

    /// That of the path which leaves by `port` and goes on along `onward`, unless it is not allowed.
    fn weight(&self, router: RouterId, port: Port, onward: &Path) -> Option<i64> {
        let (source, length) = (&self.routers[router.index()], onward.channels.len() + 1);
        let longest = if source.distance == 1 { 4 } else { source.distance + 1 };
        let fits = || length <= longest && self.stage(router, port, onward) / 2 < self.classes;
        source.pinned.map_or_else(fits, |pinned| pinned == port).then_some(())?;
        let channels =
            || onward.channels.iter().copied().chain([self.network.channel(router, port)]);
        let overlaps = source.seeks
            && source.pinned.is_none()
            && channels().any(|it| source.used.contains(&it));
        let mean = self.total_load / self.loads.len() as i64;
        let excess: i64 = channels().map(|it| self.loads[it] - mean).sum();
        Some(
            HOP * length as i64
                + OVERLAP * i64::from(overlaps)
                + (excess + HOP / 4).clamp(0, HOP / 2),
        )
    }

    fn grow(&self, dest: RouterId) -> (Tree, Vec<Path>) {
        let (network, count) = (self.network, self.routers.len());
        let (mut tree, mut paths, mut best) =
            (vec![None; count], vec![Path::default(); count], vec![i64::MAX; count]);
        let mut pending = BinaryHeap::from([Reverse((0, dest, None))]);
        while let Some(Reverse((_, router, port))) = pending.pop() {
            if std::mem::take(&mut best[router.index()]) == 0 {
                continue;
            } else if let Some(port) = port {
                paths[router.index()] =
                    self.extended(router, port, &paths[peer(network, router, port).index()]);
            }
            tree[router.index()] = port;
            for (_, link) in network.links(router) {
                let (best, onward) = (&mut best[link.peer.index()], &paths[router.index()]);
                let may_win = *best > HOP * (onward.channels.len() as i64 + 1);
                let weight =
                    may_win.then(|| self.weight(link.peer, link.peer_port, onward)).flatten();
                if let Some(weight) = weight.filter(|weight| weight < best) {
                    *best = weight;
                    pending.push(Reverse((weight, link.peer, Some(link.peer_port))));
                }
            }
        }
        (tree, paths)
    }
}
