use super::trees::{self, Form, hops, lightest, peer};
use super::{Minimal, refusal};
use crate::{LayerChoice, NetError, Network, RouterId, Routing, Tables, Topology};

const MOST_ROUTERS: usize = 1_024;
const HALVES: usize = 4;

/// PARX, for a HyperX of two dimensions. Each of four layers does without the links inside one half: the
/// left, the right, the top or the bottom. Short frames take a pair's two shortest layers, and long ones its
/// two longest.
#[derive(Clone, Copy, Debug)]
pub struct Parx;

impl Routing for Parx {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let minimal = Minimal.tables(topology, network, vcs)?;
        let levels = minimal.levels();
        if levels.len() != 2 || crate::proof::indirect_entry(network, &minimal).is_some() {
            return Err(refusal("`parx` needs a HyperX of two dimensions", "fatpaths"));
        }
        trees::check_size(network, "parx", MOST_ROUTERS, HALVES)?;
        // The uses of a channel break ties among paths of one length.
        let (hop, mut uses) = (u64::from(u32::MAX), vec![0; 2 * network.link_count()]);
        let mut tree = |dest: RouterId, half: usize| {
            let level = levels[half / 2];
            let is_inside = |router| 2 * level.digit(router) / level.radix == half % 2;
            let tree = lightest(network, dest, |router, port, channel| {
                (!is_inside(router) || !is_inside(peer(network, router, port)))
                    .then(|| hop + uses[channel])
            });
            let all = network.routers().flat_map(|source| hops(network, &tree, source));
            all.for_each(|(router, port)| uses[network.channel(router, port)] += 1);
            tree
        };
        let of_dest = |dest| (0..HALVES).map(|half| tree(dest, half)).collect();
        let routes = trees::tables(
            network,
            HALVES,
            &Vec::from_iter(network.routers().map(of_dest)),
            Form::Plain,
        )?;
        let by_length = |source, dest| {
            let (lengths, mut layers) =
                (trees::lengths(network, &routes, [source, dest]), vec![0, 1, 2, 3]);
            layers.sort_by_key(|&layer| lengths[usize::from(layer)]);
            layers
        };
        Ok(routes
            .clone()
            .with_substitutes(network, by_length)
            .with_layer_choice(LayerChoice::Length))
    }
}
