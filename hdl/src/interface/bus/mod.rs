//! The interfaces of memory-mapped buses.
//!
//! The manager's and the subordinate's interface speak AXI4 at the width of a flit. The other stages
//! fit a user's protocol and width to that. Each takes requests at `from` and passes them on at `to`,
//! and relies on answers coming in the order of their requests. No path leads from an input of a bus
//! to an output of the same bus.

mod bundles;
mod decoder;
mod downsizer;
mod issuer;
mod manager;
mod replies;
mod responder;
mod runs;
mod subordinate;
mod upsizer;
mod walker;
mod whole_words;
mod wishbone_manager;
mod wishbone_subordinate;

pub(super) use bundles::{AxiIn, AxiOut, Bursts, Command, Failures, Response, WriteBeat};
pub use bundles::{BusPort, BusSignal};
pub(crate) use downsizer::Downsizer;
pub(crate) use manager::ManagerInterface;
pub(crate) use subordinate::SubordinateInterface;
pub(crate) use upsizer::Upsizer;
pub(crate) use whole_words::WholeWords;
pub(crate) use wishbone_manager::WishboneManager;
pub(crate) use wishbone_subordinate::WishboneSubordinate;
