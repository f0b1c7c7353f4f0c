//! Flitsmith's hardware: the router and its endpoint adapters as Rust-HDL modules, their parameters
//! and wire formats, and the Verilog emitter. It knows no topology.
//!
//! This crate serves the other Flitsmith crates. Programs use `flitsmith-gen`.
#![doc(hidden)]

mod bundles;
mod collective;
mod endpoint;
pub mod format;
mod link;
mod management;
mod node;
mod params;
mod parts;
mod router;
mod routing;
mod rtl;

pub use params::*;
pub use rtl::emit::{ElaborationError, Emitter, Module, ModulePort, is_verilog_keyword};

impl Emitter {
    /// Adds a node: a router with its endpoint adapters and link pipelines.
    pub fn node(
        &mut self,
        fabric: &FabricParams,
        node: &NodeParams,
    ) -> Result<&Module, ElaborationError> {
        self.emit(&node::Node::new(fabric, node))
    }

    /// Adds the AXI4-Lite port of a management chain that passes `stages` routers.
    pub fn bridge(
        &mut self,
        sizes: &ManagementParams,
        stages: usize,
    ) -> Result<&Module, ElaborationError> {
        self.emit(&management::Bridge::new(sizes, stages))
    }

    /// Adds a router alone.
    pub fn router(
        &mut self,
        fabric: &FabricParams,
        node: &NodeParams,
    ) -> Result<&Module, ElaborationError> {
        self.emit(&router::Router::new(fabric, node))
    }
}
