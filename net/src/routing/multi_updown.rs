use super::{shortest, trees, updown};
use crate::{Entry, NetError, Network, RouterId, Routing, Tables, Topology, VcClasses};

const MOST_ROUTERS: usize = 1_024;
const DEFAULT_LAYERS: usize = 4;

/// Up/down routes in several orders, whose roots lie far apart. Each is a layer with a VC of its own, and a
/// source takes those in which its path is shortest.
#[derive(Clone, Copy, Debug)]
pub struct MultiUpDown {
    /// By default there are as many as VCs, or else four.
    pub layers: Option<usize>,
}

impl Routing for MultiUpDown {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let count = self.layers.or(vcs).unwrap_or(DEFAULT_LAYERS);
        trees::check_size(network, "multi-updown", MOST_ROUTERS, count)?;
        let mut roots = vec![RouterId(0)];
        while roots.len() < count {
            roots.extend(network.breadth_first_from(roots.clone()).0.last());
        }
        let order = |&root| {
            let from_top = network.breadth_first(root).0;
            (shortest::places(network, &from_top), from_top)
        };
        let orders = Vec::from_iter(roots.iter().map(order));
        let column = |layer: usize, _, dest| {
            let entries =
                updown::column(network, &orders[layer].0, &orders[layer].1, RouterId::at(dest));
            entries.into_iter().map(|it| Some(Entry::new(it?.ports, layer as u8))).collect()
        };
        let (levels, classes) = (trees::flat(network), VcClasses::layered(count));
        let tables = Tables::with_path_layers(network, levels, classes, count, column)?;
        Ok(trees::preferring_short(network, tables, 0))
    }
}
