//! Flitsmith's hardware: the router and its endpoint adapters as Rust-HDL modules, their parameters
//! and wire formats, and the Verilog emitter. It knows no topology.
//!
//! This crate serves the other Flitsmith crates. Programs use `flitsmith-gen`.
#![doc(hidden)]

mod bundles;
mod collective;
mod edge;
mod endpoint;
mod fixture;
pub mod format;
mod link;
mod management;
mod node;
mod params;
mod parts;
mod router;
mod routing;
mod rtl;
mod self_test;

pub use params::edge::{BeatShape, CROSSING_BEATS, Stage, buffered_beats, stored_beats};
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

    /// Adds the AXI4-Lite port of a management chain that passes these routers, in rising order.
    pub fn bridge(
        &mut self,
        sizes: &ManagementParams,
        routers: &[usize],
    ) -> Result<&Module, ElaborationError> {
        self.emit(&management::Bridge::new(sizes, routers))
    }

    /// Adds a stage of a user's stream, for beats that arrive in `shape`.
    pub fn stage(&mut self, stage: Stage, shape: BeatShape) -> Result<&Module, ElaborationError> {
        match stage {
            Stage::Widen(ratio) => self.emit(&edge::Widener::new(shape, ratio)),
            Stage::Narrow(ratio) => self.emit(&edge::Narrower::new(shape, ratio)),
            Stage::Cross { waits } => self.emit(&edge::Crossing::new(shape, waits)),
            Stage::Spread(lane_bytes) => self.emit(&edge::UserSpreader::new(shape, lane_bytes)),
            Stage::Merge => self.emit(&edge::UserMerger::new(shape)),
            Stage::Buffer(bytes, memory) => {
                self.emit(&edge::ReceiveBuffer::new(shape, bytes, memory))
            }
            Stage::Store(largest, memory) => {
                self.emit(&edge::FrameStore::new(shape, largest, memory))
            }
        }
    }

    /// Adds the physical layer of a link between boards.
    pub fn serial(&mut self, cable_bits: usize, lanes: usize) -> Result<&Module, ElaborationError> {
        self.emit(&link::Serial::new(cable_bits, lanes))
    }

    /// Adds the logic that tests a fabric on a board.
    pub fn self_test(
        &mut self,
        fabric: &FabricParams,
        sizes: &self_test_map::SelfTestParams,
    ) -> Result<&Module, ElaborationError> {
        self.emit(&self_test::SelfTest::new(fabric, sizes))
    }

    /// Adds the source of a board's reset.
    pub fn power_on(&mut self, button_rests_high: bool) -> Result<&Module, ElaborationError> {
        self.emit(&self_test::PowerOn::new(button_rests_high))
    }

    /// Adds the driver of a pin that stays at one level.
    pub fn held(&mut self, is_high: bool) -> Result<&Module, ElaborationError> {
        self.emit(&self_test::Held::new(is_high))
    }

    /// Adds a shift register that drives `inputs` bits, and a fold of `outputs` bits into one.
    pub fn fixture(&mut self, inputs: usize, outputs: usize) -> Result<&Module, ElaborationError> {
        self.emit(&fixture::Fixture::new(inputs, outputs))
    }

    /// Adds a router's collective engine alone.
    pub fn engine(
        &mut self,
        fabric: &FabricParams,
        sizes: &CollectiveParams,
        node: &NodeParams,
    ) -> Result<&Module, ElaborationError> {
        self.emit(&collective::Engine::new(fabric, sizes, node))
    }

    /// Adds an arbiter alone.
    pub fn arbiter(&mut self, requesters: usize) -> Result<&Module, ElaborationError> {
        self.emit(&parts::Arbiter::new(requesters))
    }

    /// Adds the adapters of one endpoint alone.
    pub fn adapters(
        &mut self,
        fabric: &FabricParams,
        buffer_flits: usize,
    ) -> Result<&Module, ElaborationError> {
        self.emit(&endpoint::Adapters::new(fabric, buffer_flits))
    }

    /// Adds the two halves of link retry: the sender, and the receiver.
    pub fn retry(
        &mut self,
        fabric: &FabricParams,
        sizes: &RetryParams,
    ) -> Result<&Module, ElaborationError> {
        self.emit(&link::Sender::new(fabric, sizes))?;
        self.emit(&link::Receiver::new(fabric, sizes))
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
