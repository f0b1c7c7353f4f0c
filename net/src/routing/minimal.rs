use super::shortest::{self, Paths};
use super::{one_port, structured};
use crate::{NetError, Network, Routing, Tables, Topology};

/// One shortest path for each pair of routers: the family's own, or else one that needs few VCs.
#[derive(Clone, Copy, Debug)]
pub struct Minimal;

impl Routing for Minimal {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let Some(structure) = topology.structure() else {
            return shortest::tables(network, Paths::One);
        };
        let choose = |entry, router, _, digit| one_port(entry, router, digit);
        structured(structure, network, structure.classes(), choose)
    }
}
