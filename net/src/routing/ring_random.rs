use super::refusal;
use crate::{Entry, LayerChoice, Level, NetError, Network, RouterId, Routing, Tables, Topology};
use crate::{VcClasses, limits};

/// The most dimensions whose directions are drawn apart from each other.
const MOST_COINS: usize = 4;
/// The layers share out pairs of VC classes, whose datelines lie apart, so that each link uses its VCs evenly.
const MOST_DATELINES: usize = 4;

/// Dimension order on a torus, in a random direction round each ring.
#[derive(Clone, Copy, Debug)]
pub enum RingRandom {
    /// Each direction has even odds. A layer has a bit for each dimension.
    Uniform,
    /// The way of x hops round a ring of k routers has the chance 1 - x / k. A layer does without one link of
    /// each ring.
    Weighted,
}

impl RingRandom {
    fn layers(self, levels: &[Level], pairs: usize) -> usize {
        let fits = |count: &usize| levels.iter().all(|level| count.is_multiple_of(level.radix));
        match self {
            Self::Uniform => pairs << levels.len().min(MOST_COINS),
            Self::Weighted => (1..limits::PATH_LAYERS).find(fits).unwrap_or(limits::PATH_LAYERS),
        }
    }
}

impl Routing for RingRandom {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let step = |level: Level, router: RouterId, by: usize| {
            network.ports_to(router, level.with(router, (level.digit(router) + by) % level.radix))
        };
        let are_rings = |levels: &Vec<Level>| {
            levels.iter().all(|&level| network.routers().all(|it| !step(level, it, 1).is_empty()))
        };
        let levels =
            topology.structure().filter(|it| it.has_independent_levels()).map(|it| it.levels());
        let refuse = || refusal("routing in a random direction needs a ring or a torus", "valiant");
        let levels = levels.filter(are_rings).ok_or_else(refuse)?;
        let pairs = vcs.map_or(2, |vcs| (vcs / 2).clamp(1, MOST_DATELINES));
        let count = self.layers(&levels, pairs);
        let column = |layer: usize, index: usize, there: usize| {
            let (level, radix) = (levels[index], levels[index].radix);
            let entry = |router| {
                let here = level.digit(router);
                let ahead = |digit| (digit + radix - here) % radix;
                let rises = match self {
                    Self::Uniform => (layer / pairs) >> (index % MOST_COINS) & 1 == 0,
                    Self::Weighted => ahead(layer * radix / count) >= ahead(there),
                };
                // A packet is in the lower class of its pair while it has yet to cross that pair's dateline.
                let place = |digit| (digit + layer % pairs * radix / pairs) % radix;
                let class =
                    (2 * (layer % pairs)) as u8 + u8::from(rises == (place(here) < place(there)));
                (here != there).then(|| {
                    Entry::new(step(level, router, if rises { 1 } else { radix - 1 }), class)
                })
            };
            network.routers().map(entry).collect()
        };
        let tables = Tables::with_path_layers(
            network,
            levels.clone(),
            VcClasses::layered(2 * pairs),
            count,
            column,
        )?;
        Ok(tables.with_layer_choice(LayerChoice::Random))
    }
}
