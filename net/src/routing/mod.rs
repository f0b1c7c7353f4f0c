//! Routing algorithms: each fills the tables of a network.

mod minimal;
mod shortest;

pub use minimal::Minimal;

use crate::{NetError, Network, Tables, Topology};

/// A routing algorithm. Its tables are proven before they are used, so it cannot cause a deadlock.
pub trait Routing {
    /// The tables for `network`, which `topology` built. `vcs` is what each port has, if the user
    /// has fixed that.
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError>;
}
