use super::shortest::{self, Paths};
use super::{one_neighbour, structured};
use crate::{NetError, Network, Routing, Selection, Tables, Topology};

/// One shortest path for each pair of routers: the family's own, or else one that needs few VCs.
/// Parallel cables on it share the destinations.
#[derive(Clone, Copy, Debug)]
pub struct Minimal;

impl Routing for Minimal {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let choose = |entry, router, _, digit| one_neighbour(network, entry, router, digit);
        let tables = match topology.structure() {
            Some(structure) => structured(structure, network, structure.classes(), choose),
            None => shortest::tables(network, Paths::One),
        };
        Ok(tables?.with_selection(Selection::Destination))
    }
}
