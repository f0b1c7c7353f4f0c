use super::Minimal;
use crate::{NetError, Network, Place, Routing, Tables, Topology};

/// O1TURN: each packet puts its coordinates right in rising or in falling order, at random. In two
/// dimensions that is XY or YX. Each order has VCs of its own.
#[derive(Clone, Copy, Debug)]
pub struct O1Turn;

impl Routing for O1Turn {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        if !topology.structure().is_some_and(|structure| structure.has_independent_levels()) {
            let problem = "`o1turn` needs a mesh, a torus or a HyperX";
            let error = NetError::new(problem, "use `spray`, which suits any topology");
            return Err(error.at(Place::Key("routing.algorithm")));
        }
        Ok(Minimal.tables(topology, network, vcs)?.in_both_orders())
    }
}
