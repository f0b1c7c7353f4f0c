//! The modules that can be emitted on their own.

use crate::interface::{bus, edge, rdma};
use crate::rtl::emit::{Emitter, Module};
use crate::{collective, fixture, interface, link, management, node, parts, router, self_test};
use flitsmith_base::Error;
use flitsmith_formats::rdma::RdmaParams;
use flitsmith_formats::{
    BeatShape, BusParams, BusShape, BusStage, CollectiveParams, FabricParams, LinkParams,
    ManagementParams, NodeParams, PhyParams, RetryParams, Stage, self_test_map,
};

impl Emitter {
    /// Adds a node: a router with its endpoint adapters and link pipelines.
    pub fn node(
        &mut self,
        fabric: &FabricParams,
        node: &NodeParams,
        instance: &str,
    ) -> Result<&Module, Error> {
        self.emit(&node::Node::new(fabric, node), instance)
    }

    /// Adds the AXI4-Lite port of a management chain that passes these routers, in rising order.
    pub fn bridge(
        &mut self,
        sizes: &ManagementParams,
        routers: &[usize],
    ) -> Result<&Module, Error> {
        self.emit(&management::Bridge::new(sizes, routers), "dut")
    }

    /// Adds a stage of a user's stream, for beats that arrive in `shape`.
    pub fn stage(
        &mut self,
        stage: &Stage,
        shape: BeatShape,
        instance: &str,
    ) -> Result<&Module, Error> {
        match *stage {
            Stage::Renumber(ref numbers) => {
                self.emit(&edge::Renumberer::new(shape, numbers), instance)
            }
            Stage::Widen(ratio) => self.emit(&edge::Widener::new(shape, ratio), instance),
            Stage::Narrow(ratio) => self.emit(&edge::Narrower::new(shape, ratio), instance),
            Stage::Cross { waits } => self.emit(&edge::Crossing::new(shape, waits), instance),
            Stage::Spread(lane_bytes) => {
                self.emit(&edge::UserSpreader::new(shape, lane_bytes), instance)
            }
            Stage::Drain(timeout) => self.emit(&edge::Drain::new(shape, timeout), instance),
            Stage::Merge => self.emit(&edge::UserMerger::new(shape), instance),
            Stage::Buffer(bytes, memory) => {
                self.emit(&edge::ReceiveBuffer::new(shape, bytes, memory), instance)
            }
            Stage::Store(largest, memory) => {
                self.emit(&edge::FrameStore::new(shape, largest, memory), instance)
            }
        }
    }

    /// Adds a stage of a user's bus, between buses of these widths.
    pub fn bus_stage(
        &mut self,
        buses: &BusParams,
        stage: &BusStage,
        [from, to]: [BusShape; 2],
        instance: &str,
    ) -> Result<&Module, Error> {
        let transactions = buses.transactions;
        match *stage {
            BusStage::Manager { ref windows, timeout } => {
                self.emit(&bus::ManagerInterface::new(buses, from, windows, timeout), instance)
            }
            BusStage::Subordinate { window, timeout } => {
                self.emit(&bus::SubordinateInterface::new(buses, to, window, timeout), instance)
            }
            BusStage::Upsize => self.emit(&bus::Upsizer::new(from, to, transactions), instance),
            BusStage::Downsize => self.emit(&bus::Downsizer::new(from, to, transactions), instance),
            BusStage::FromWishbone { is_pipelined } => {
                self.emit(&bus::WishboneManager::new(to, is_pipelined, transactions), instance)
            }
            BusStage::ToWishbone { is_pipelined } => {
                self.emit(&bus::WishboneSubordinate::new(from, is_pipelined), instance)
            }
            BusStage::WholeWords => self.emit(&bus::WholeWords::new(from), instance),
        }
    }

    /// Adds an RDMA interface that first sends again after `timeout` cycles, a power of two.
    pub fn rdma(
        &mut self,
        sizes: &RdmaParams,
        timeout: usize,
        instance: &str,
    ) -> Result<&Module, Error> {
        self.emit(&rdma::Rdma::new(sizes, timeout), instance)
    }

    /// Adds the PHY of a link between boards, or those of the links on the `channels` of one `dual` of the SERDES.
    pub fn phy(
        &mut self,
        fabric: &FabricParams,
        links: &[PhyParams],
        (dual, channels): (usize, &[usize]),
        instance: &str,
    ) -> Result<&Module, Error> {
        self.emit(link::Phy::new(links, (dual, channels), fabric.has_flips).module(), instance)
    }

    /// Adds one end of a link between boards, with its PHY.
    pub fn bench_end(
        &mut self,
        fabric: &FabricParams,
        link: LinkParams,
        sizes: PhyParams,
    ) -> Result<&Module, Error> {
        self.emit(&link::BenchEnd::new(fabric, link.before_phy(), sizes), "dut")
    }

    /// Adds the logic that tests a fabric on a board.
    pub fn self_test(
        &mut self,
        fabric: &FabricParams,
        sizes: &self_test_map::SelfTestParams,
    ) -> Result<&Module, Error> {
        self.emit(&self_test::SelfTest::new(fabric, sizes), "dut")
    }

    /// Adds the source of a board's reset.
    pub fn power_on(&mut self, button_rests_high: bool) -> Result<&Module, Error> {
        self.emit(&self_test::PowerOn::new(button_rests_high), "dut")
    }

    /// Adds the driver of a pin that stays at one level.
    pub fn held(&mut self, is_high: bool) -> Result<&Module, Error> {
        self.emit(&self_test::Held::new(is_high), "dut")
    }

    /// Adds a shift register that drives `inputs` bits, and a fold of `outputs` bits into one.
    pub fn fixture(&mut self, inputs: usize, outputs: usize) -> Result<&Module, Error> {
        self.emit(&fixture::Fixture::new(inputs, outputs), "dut")
    }

    /// Adds a router's collective engine alone.
    pub fn engine(
        &mut self,
        fabric: &FabricParams,
        sizes: &CollectiveParams,
        node: &NodeParams,
    ) -> Result<&Module, Error> {
        self.emit(&collective::Engine::new(fabric, sizes, node), "dut")
    }

    /// Adds an arbiter alone.
    pub fn arbiter(&mut self, requesters: usize) -> Result<&Module, Error> {
        self.emit(parts::Arbiter::new(requesters).module(), "dut")
    }

    /// Adds the adapters of one endpoint alone.
    pub fn adapters(&mut self, fabric: &FabricParams, node: &NodeParams) -> Result<&Module, Error> {
        self.emit(&interface::Adapters::new(fabric, node, 0), "dut")
    }

    /// Adds the two halves of link retry: the sender, and the receiver.
    pub fn retry(&mut self, fabric: &FabricParams, sizes: &RetryParams) -> Result<&Module, Error> {
        self.emit(&link::Sender::new(fabric, sizes), "dut")?;
        self.emit(&link::Receiver::new(fabric, sizes), "dut")
    }

    /// Adds a router alone.
    pub fn router(&mut self, fabric: &FabricParams, node: &NodeParams) -> Result<&Module, Error> {
        self.emit(&router::Router::new(fabric, node), "dut")
    }
}
