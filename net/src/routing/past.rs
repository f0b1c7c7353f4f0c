use super::lmc::{MOST_ROUTERS, least_used};
use super::trees::{self, Form, hops};
use crate::{LayerChoice, NetError, Network, RouterId, Routing, Tables, Topology, limits};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// PAST: a breadth-first tree for each destination endpoint, which leans to the links that earlier trees
/// use least. A layer is a port of the destination's router.
#[derive(Clone, Copy, Debug)]
pub struct Past {
    /// Each tree grows from a random router, so that its paths are detours.
    pub has_random_roots: bool,
}

impl Routing for Past {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let ports = network.routers().map(|router| network.endpoints(router).len()).max();
        let count = ports.unwrap_or(1).min(limits::PATH_LAYERS);
        trees::check_size(network, "past", MOST_ROUTERS, count)?;
        let (mut uses, mut random) =
            (vec![0; 2 * network.link_count()], ChaCha8Rng::seed_from_u64(1));
        let mut tree = |dest: RouterId| {
            let drawn = RouterId::at(random.random_range(0..network.router_count()));
            let mut tree = least_used(
                network,
                if self.has_random_roots { drawn } else { dest },
                None,
                &mut uses,
            );
            for (router, port) in Vec::from_iter(hops(network, &tree, dest)) {
                let link = network.channel_links()[network.channel(router, port)];
                tree[link.peer.index()] = Some(link.peer_port);
            }
            tree[dest.index()] = None;
            tree
        };
        let of_dest = |dest| {
            (0..count).filter(|_| !network.endpoints(dest).is_empty()).map(|_| tree(dest)).collect()
        };
        let tables = trees::tables(
            network,
            count,
            &Vec::from_iter(network.routers().map(of_dest)),
            Form::Plain,
        )?;
        Ok(tables.with_layer_choice(LayerChoice::Destination))
    }
}
