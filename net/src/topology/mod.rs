//! Families of networks.

mod bcube;
mod benes;
mod butterfly;
mod clos;
mod crossbar;
mod dcell;
mod dragonfly;
mod fat_tree;
mod field;
mod flexfly;
mod galaxyfly;
mod grid;
mod groups;
mod hyperx;
mod megafly;
mod projective;
mod random;
mod skywalk;
mod slimfly;

pub use bcube::BCube;
pub use benes::Benes;
pub use butterfly::Butterfly;
pub use clos::Clos;
pub use crossbar::Crossbar;
pub use dcell::DCell;
pub use dragonfly::{Arrangement, Dragonfly};
pub use fat_tree::FatTree;
pub use flexfly::Flexfly;
pub use galaxyfly::Galaxyfly;
pub use grid::Grid;
pub use hyperx::HyperX;
pub use megafly::Megafly;
pub use projective::Projective;
pub use random::{RandomGraph, Recipe};
pub use skywalk::Skywalk;
pub use slimfly::SlimFly;

use crate::layout::Layout;
use crate::{Detours, Entry, Level, NetError, Network, RouterId, Scope, VcClasses};

/// A family of networks with its sizes chosen.
pub trait Topology: Sync {
    /// Builds the network. Call [`check_size`](crate::limits::check_size) before taking memory.
    fn network(&self) -> Result<Network, NetError>;

    /// The family's own addresses and routes. Without them it is routed like any graph, with a
    /// table entry for each destination router.
    fn structure(&self) -> Option<&dyn Structure> {
        None
    }

    /// How it is drawn, and put into cabinets.
    fn layout(&self) -> Layout {
        Layout::default()
    }
}

/// Addresses and minimal routes that follow from a family's regularity, and keep its tables small.
pub trait Structure: Sync {
    /// The digits of a router's number, in the order that a route puts them right.
    fn levels(&self) -> Vec<Level>;

    /// The VC classes that [`minimal`](Self::minimal) names.
    fn classes(&self) -> VcClasses;

    /// The next hop from `router` for a destination that has `digit` at `level`, where the router
    /// has another, and that agrees with it at all earlier levels.
    fn minimal(&self, network: &Network, router: RouterId, level: usize, digit: usize) -> Entry;

    /// Whether [`minimal`](Self::minimal) lists every route that multipath routing is to use.
    fn has_every_minimal_route(&self) -> bool {
        false
    }

    /// Whether the digits may be put right in any order.
    fn has_independent_levels(&self) -> bool {
        false
    }

    /// Whether routes move one way along each level, with no ring to close a cycle.
    fn is_mesh(&self) -> bool {
        false
    }

    /// The family's own form of detour. Without one, a via is a router, and layers double.
    fn detours(&self, _scope: Scope) -> Option<Detours> {
        None
    }

    /// A form of detour from the first router that spreads traffic better and takes more VCs, if it suits
    /// the `vcs` that the user has fixed.
    fn wider_detours(&self, _vcs: Option<usize>) -> Option<Detours> {
        None
    }
}

/// A network that is already built, such as an imported one.
impl Topology for Network {
    fn network(&self) -> Result<Network, NetError> {
        Ok(self.clone())
    }
}
