use super::shortest::{self, Paths, ranks, stage_by_way_of};
use super::trees::{self, Tree, hops};
use crate::{NetError, Network, Port, RouterId, Routing, Tables, Topology};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MOST_ROUTERS: usize = 4_096;
/// The weight of a hop. Ties are broken by a random part of it.
const HOP: usize = 64;
/// The weight of sharing a link with the router's earlier paths. It is above the three hops more that two
/// neighbours need in a graph without short cycles.
const OVERLAP: usize = 7 * HOP / 2;
/// The chance that a router keeps to a shortest path in a layer, so that others can go by way of it: if it
/// is as far from the destination as any of its neighbours, and if it is not.
const KEEPS: [f64; 2] = [0.25, 0.8];

/// FatPaths, as its lossless successor fills the layers. The first has shortest paths. In each other, most
/// routers take a path of one hop more that shares no link with their earlier ones.
#[derive(Clone, Copy, Debug)]
pub struct FatPaths {
    /// How many path layers there are.
    pub layers: usize,
}

impl Routing for FatPaths {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        trees::check_size(network, "fatpaths", MOST_ROUTERS, self.layers)?;
        let (minimal, rank) = (shortest::tables(network, Paths::One)?, ranks(network, true));
        let classes = minimal.layers().max(vcs.unwrap_or(2).min(2));
        let of_dest = |dest: RouterId| {
            let first = network.routers().map(minimal.towards(dest));
            let mut search = Search {
                network,
                dest,
                rank: &rank,
                classes,
                distances: network.breadth_first(dest).1,
                used: vec![Vec::new(); network.router_count()],
                random: ChaCha8Rng::seed_from_u64(dest.0.into()),
                trees: vec![first.map(|entry| entry?.ports.iter().next()).collect()],
            };
            (1..self.layers).for_each(|_| search.add_layer());
            search.trees
        };
        let all = (0..network.router_count()).into_par_iter().map(RouterId::at);
        let all =
            all.map(|it| if network.endpoints(it).is_empty() { Vec::new() } else { of_dest(it) });
        trees::tables(network, self.layers, &all.collect::<Vec<_>>())
    }
}

/// The layers of one destination.
struct Search<'a> {
    network: &'a Network,
    dest: RouterId,
    rank: &'a [usize],
    /// The VC classes that a path may take.
    classes: usize,
    distances: Vec<u32>,
    /// By router: the hops of its paths so far.
    used: Vec<Vec<(RouterId, Port)>>,
    random: ChaCha8Rng,
    trees: Vec<Tree>,
}

impl Search<'_> {
    fn add_layer(&mut self) {
        let (network, mut keeps) = (self.network, Vec::new());
        for router in network.routers() {
            let last = &self.trees[self.trees.len() - 1];
            self.used[router.index()].extend(hops(network, last, router));
            let distance = |it: RouterId| self.distances[it.index()];
            let is_inner = network.neighbours(router).any(|peer| distance(peer) > distance(router));
            keeps.push(self.random.random_bool(KEEPS[usize::from(is_inner)]));
        }
        // A router that finds no path within the limits gets that of the first layer, in the next try.
        let mut pinned = vec![None; keeps.len()];
        loop {
            let tree = self.grow(&keeps, &pinned);
            let is_left = |it: &RouterId| *it != self.dest && tree[it.index()].is_none();
            let left = Vec::from_iter(network.routers().filter(is_left));
            if left.is_empty() {
                return self.trees.push(tree);
            }
            for (router, port) in left.into_iter().flat_map(|it| hops(network, &self.trees[0], it))
            {
                pinned[router.index()] = Some(port);
            }
        }
    }

    fn grow(&mut self, keeps: &[bool], pinned: &Tree) -> Tree {
        let (network, mut tree) = (self.network, vec![None; keeps.len()]);
        let mut best = vec![usize::MAX; keeps.len()];
        let mut pending = BinaryHeap::from([Reverse((0, self.dest, None, 0, 0))]);
        while let Some(Reverse((_, router, port, length, stage))) = pending.pop() {
            if std::mem::take(&mut best[router.index()]) == 0 {
                continue;
            }
            tree[router.index()] = port;
            let onward = Vec::from_iter(hops(network, &tree, router));
            for (_, link) in network.links(router) {
                let (at, hop) = (link.peer.index(), (link.peer, link.peer_port));
                let stage = stage_by_way_of(stage, self.rank[router.index()] < self.rank[at]);
                let longest =
                    if self.distances[at] == 1 { 4 } else { self.distances[at] as usize + 1 };
                let is_allowed = match pinned[at] {
                    Some(port) => port == link.peer_port,
                    None => length < longest && stage / 2 < self.classes,
                };
                if best[at] == 0 || !is_allowed {
                    continue;
                }
                let overlaps = || onward.iter().chain([&hop]).any(|it| self.used[at].contains(it));
                let penalty =
                    OVERLAP * usize::from(!keeps[at] && pinned[at].is_none() && overlaps());
                let weight = HOP * (length + 1) + penalty + self.random.random_range(0..HOP / 2);
                if weight < best[at] {
                    best[at] = weight;
                    pending.push(Reverse((weight, hop.0, Some(hop.1), length + 1, stage)));
                }
            }
        }
        tree
    }
}
