//! Flitsmith's hardware as Rust-HDL modules, and the Verilog emitter. It knows no topology.
//!
//! An [`Emitter`] gives each top module as a [`Module`]. The enums here tell its ports apart, so that
//! whoever wires it need not read their names.

mod bundles;
mod catalogue;
mod collective;
mod fixture;
mod interface;
mod link;
mod management;
mod multicast;
mod node;
mod parts;
mod router;
mod routing;
mod rtl;
mod self_test;

pub use bundles::StreamSignal;
pub use collective::CollectiveSignal;
pub use fixture::FixturePort;
pub use interface::bus::{BusPort, BusSignal};
pub use interface::edge::{BeatField, StagePort};
pub use interface::rdma::RdmaPort;
pub use link::{BenchPort, CablePort, PhyPort};
pub use management::BridgePort;
pub use node::NodePort;
pub use router::StatusPort;
pub use rtl::emit::{ASSERTIONS, Emitter, Module, ModulePort, port_list};
pub use rtl::{ClockField, ECP5_CELLS, TAP_BITS};
pub use self_test::{PowerOnPort, SelfTestPort};
