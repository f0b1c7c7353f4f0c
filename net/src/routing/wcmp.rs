use super::trees::{self, Tree};
use crate::{NetError, Network, RouterId, Routing, Tables, Topology};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeMap;

const MOST_ROUTERS: usize = 2_048;

/// WCMP: shortest paths, among which each next hop has a share of the layers that suits the capacity
/// behind it.
#[derive(Clone, Copy, Debug)]
pub struct Wcmp {
    /// The shares are multiples of one over this.
    pub layers: usize,
}

impl Wcmp {
    fn trees(self, network: &Network, dest: RouterId) -> Vec<Tree> {
        let ((order, lengths), count) = (network.nearest_first(dest), network.router_count());
        let (mut trees, mut capacities) =
            (vec![vec![None; count]; self.layers], vec![usize::MAX; count]);
        let mut random = ChaCha8Rng::seed_from_u64(dest.0.into());
        for &router in &order[1..] {
            let mut ways = BTreeMap::new();
            for (port, next) in network.nearer(router, &lengths) {
                let (_, weight) = ways.entry(next).or_insert((port, 0));
                *weight = capacities[next].min(*weight + 1);
            }
            let mut units =
                Vec::from_iter(ways.values().flat_map(|&(port, weight)| vec![port; weight]));
            capacities[router.index()] = units.len();
            // Where the shares do not come out even, the rest falls on other hops for each destination.
            units.rotate_left((router.index() + dest.index()) % capacities[router.index()]);
            let mut ports =
                Vec::from_iter((0..self.layers).map(|k| units[k * units.len() / self.layers]));
            ports.shuffle(&mut random);
            trees.iter_mut().zip(ports).for_each(|(tree, port)| tree[router.index()] = Some(port));
        }
        trees
    }
}

impl Routing for Wcmp {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        trees::check_size(network, "wcmp", MOST_ROUTERS, self.layers)?;
        let of_dest = |dest| {
            if network.endpoints(dest).is_empty() { Vec::new() } else { self.trees(network, dest) }
        };
        trees::tables(network, self.layers, &Vec::from_iter(network.routers().map(of_dest)), false)
    }
}
