use super::shortest::{self, Paths};
use super::structured;
use crate::{NetError, Network, Routing, Selection, Tables, Topology};

/// Unless the user sets the VCs, paths are added until they take this many layers.
const DEFAULT_LAYERS: usize = 4;

/// As many of the shortest paths as the VCs allow, and a way to choose among them.
#[derive(Clone, Copy, Debug)]
pub struct Multipath(pub Selection);

impl Routing for Multipath {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        if let Some(structure) = topology.structure().filter(|s| s.has_every_minimal_route()) {
            let tables =
                structured(structure, network, structure.classes(), |entry, _, _, _| entry);
            return Ok(tables?.with_selection(self.0));
        }
        let fewest = shortest::tables(network, Paths::Many { spare_layers: 0 })?;
        let tables = match vcs.unwrap_or(DEFAULT_LAYERS).saturating_sub(fewest.layers()) {
            0 => fewest,
            spare_layers => shortest::tables(network, Paths::Many { spare_layers })?,
        };
        Ok(tables.with_selection(self.0))
    }
}
