use super::trees::{self, Form, Tree};
use crate::{NetError, Network, RouterId, Routing, Tables, Topology};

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
        // By router: a cable for each unit of its capacity towards the destination.
        let mut units = vec![Vec::new(); count];
        for &router in &order[1..] {
            let mut ways = Vec::from_iter(network.nearer(router, &lengths));
            // Where cables are left over, they are other ones for each destination.
            let turn = (router.index() + dest.index()) % ways.len();
            ways.rotate_left(turn);
            let mut taken = BTreeMap::new();
            ways.retain(|&(_, next)| {
                let taken = taken.entry(next).and_modify(|it| *it += 1).or_insert(1);
                next == dest.index() || *taken <= units[next].len()
            });
            units[router.index()] = ways;
        }
        // Each router deals out runs of layers, by the traffic that comes in each.
        let own = |router| vec![network.endpoints(router).len(); self.layers];
        let (mut traffic, mut trees) =
            (Vec::from_iter(network.routers().map(own)), vec![vec![None; count]; self.layers]);
        for router in order[1..].iter().rev().map(|it| it.index()) {
            let (total, mut before) = (traffic[router].iter().sum::<usize>(), 0);
            for (layer, tree) in trees.iter_mut().enumerate() {
                let (own, units) = (traffic[router][layer], &units[router]);
                let (port, next) = units[(2 * before + own) * units.len() / (2 * total + 1)];
                (tree[router], before) = (Some(port), before + own);
                traffic[next][layer] += own;
            }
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
        trees::tables(
            network,
            self.layers,
            &Vec::from_iter(network.routers().map(of_dest)),
            Form::OneCable,
        )
    }
}
