use super::Minimal;
use crate::{NetError, Network, Place, Routing, Tables, Topology};

/// Dimension order on a grid or a HyperX, with the dimensions in this order. Those of one router are not counted.
#[derive(Clone, Debug)]
pub struct DimensionOrder(pub Vec<usize>);

impl Routing for DimensionOrder {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let (tables, mut sorted) = (Minimal.tables(topology, network, vcs)?, self.0.clone());
        let mut levels = tables.levels().to_vec();
        levels.sort_by_key(|level| level.stride);
        sorted.sort_unstable();
        let error = if !topology.structure().is_some_and(|it| it.has_independent_levels()) {
            NetError::new(
                "an order of dimensions needs a mesh, a torus or a HyperX",
                "remove the key",
            )
        } else if !sorted.into_iter().eq(0..levels.len()) {
            let all = Vec::from_iter((0..levels.len()).rev());
            NetError::new(
                "this order does not name each dimension once",
                format!("give one such as {all:?}"),
            )
        } else {
            let order = Vec::from_iter(self.0.iter().map(|&dimension| levels[dimension]));
            let column = |index: usize, digit| {
                let own = tables.levels().iter().take_while(|it| **it != order[index]).count();
                network.routers().map(|router| tables.entry(router, own, digit)).collect()
            };
            let ordered = Tables::new(network, order.clone(), tables.classes.clone(), column)?;
            return Ok(ordered.with_selection(tables.selection()));
        };
        Err(error.at(Place::Key("routing.dimension_order")))
    }
}
