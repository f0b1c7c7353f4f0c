use super::{Minimal, Valiant, refusal, trees};
use crate::{LayerChoice, NetError, Network, RouterId, Routing, Tables, Topology};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

const MOST_ROUTERS: usize = 1_024;

/// ROMM: by way of a random router in the box between source and destination, in dimension order on both
/// legs. A source has a via for each layer, and these spread evenly along each side of the box.
#[derive(Clone, Copy, Debug)]
pub struct Romm {
    /// How many vias each pair has.
    pub layers: usize,
}

impl Routing for Romm {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let grid = topology.structure().filter(|it| it.has_independent_levels());
        let levels = grid
            .ok_or_else(|| refusal("`romm` needs a mesh, a torus or a HyperX", "valiant"))?
            .levels();
        trees::check_size(network, "romm", MOST_ROUTERS, self.layers)?;
        let (minimal, mut random) =
            (Minimal.tables(topology, network, vcs)?, ChaCha8Rng::seed_from_u64(1));
        let vias = |source: RouterId, dest: RouterId| {
            let mut vias = vec![source; self.layers];
            for level in &levels {
                let corner = level.with(source, level.digit(dest));
                let side =
                    minimal.path(network, 0, [source, corner]).map(|it| it.0).chain([corner]);
                let mut side = Vec::from_iter(side);
                side.shuffle(&mut random);
                vias.iter_mut()
                    .zip(side.iter().cycle())
                    .for_each(|(via, at)| *via = level.with(*via, level.digit(*at)));
                vias.shuffle(&mut random);
            }
            vias
        };
        let column =
            |_, _, dest| network.routers().map(minimal.towards(RouterId::at(dest))).collect();
        let (flat, classes) = (trees::flat(network), minimal.classes.clone());
        let tables = Tables::with_path_layers(network, flat, classes, self.layers, column)?;
        let tables = Valiant::ALWAYS.add_detours(network, tables, None)?;
        Ok(tables.with_vias(network, vias).with_layer_choice(LayerChoice::Random))
    }
}
