//! Routing algorithms: each fills the tables of a network.

mod dal;
mod dimension_order;
mod fatpaths;
mod lash;
mod lmc;
mod looping;
mod minimal;
mod multi_updown;
mod multipath;
mod nue;
mod o1turn;
mod parx;
mod past;
mod rails;
mod ring_random;
mod romm;
mod shortest;
mod source;
mod spain;
mod trees;
mod updown;
mod valiant;
mod wcmp;

pub use dal::{ClosAd, Dal};
pub use dimension_order::DimensionOrder;
pub use fatpaths::FatPaths;
pub use lash::Lash;
pub use lmc::Lmc;
pub use looping::Looping;
pub use minimal::Minimal;
pub use multi_updown::MultiUpDown;
pub use multipath::Multipath;
pub use nue::Nue;
pub use o1turn::O1Turn;
pub use parx::Parx;
pub use past::Past;
pub use ring_random::RingRandom;
pub use romm::Romm;
pub use source::Source;
pub use spain::Spain;
pub use updown::UpDown;
pub use valiant::Valiant;
pub use wcmp::Wcmp;

use crate::{Entry, NetError, Network, Place, RouterId, Structure, Tables, Topology, VcClasses};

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

    /// Tables of the same kind for any graph, in as few VCs as there can be: the last resort when a
    /// damaged network is routed again.
    fn last_resort(&self, network: &Network) -> Result<Tables, NetError> {
        UpDown.tables(network, network, None)
    }
}

/// Says that an algorithm does not suit the topology, and names one that does.
fn refusal(problem: &str, instead: &str) -> NetError {
    NetError::new(problem, format!("use `{instead}` on this topology"))
        .at(Place::Key("routing.algorithm"))
}

/// A family's own routes. `change` may alter each entry, given its router, level and digit.
fn structured(
    structure: &dyn Structure,
    network: &Network,
    classes: VcClasses,
    change: impl Fn(Entry, RouterId, usize, usize) -> Entry + Sync,
) -> Result<Tables, NetError> {
    let levels = structure.levels();
    Tables::new(network, levels.clone(), classes, |level, digit| {
        let entry = |router| {
            let differs = levels[level].digit(router) != digit;
            let entry = differs.then(|| structure.minimal(network, router, level, digit))?;
            Some(change(entry, router, level, digit))
        };
        network.routers().map(entry).collect()
    })
}

/// Those of an entry's ports that lead to one neighbour, so parallel cables stay together. Successive
/// destinations take the neighbours in turn, from a start of the router's.
fn one_neighbour(network: &Network, entry: Entry, router: RouterId, dest: usize) -> Entry {
    let start = (u64::from(router.0).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
    let peer = |port| network.link(router, port).map(|link| link.peer);
    let chosen = entry.ports.iter().nth((start + dest) % entry.ports.len().max(1)).map(peer);
    Entry {
        ports: entry.ports.iter().filter(|&port| Some(peer(port)) == chosen).collect(),
        ..entry
    }
}
