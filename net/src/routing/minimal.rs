use super::shortest;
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
        let Some(structure) = topology.structure() else { return shortest::tables(network) };
        let levels = structure.levels();
        Tables::new(network, levels.clone(), structure.classes(), |level, digit| {
            let entry = |router| {
                let differs = levels[level].digit(router) != digit;
                differs.then(|| structure.minimal(network, router, level, digit))
            };
            network.routers().map(entry).collect()
        })
    }
}
