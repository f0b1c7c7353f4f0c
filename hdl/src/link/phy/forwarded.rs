//! The PHYs whose clock has a wire of its own.

use super::PhyPorts;
use super::coding::Coding;
use crate::rtl::prelude::*;
use flitsmith_formats::PhyParams;

/// The physical layer of a link between boards, for any FPGA. Each lane sends one bit in each cycle, beside the inverted
/// clock. The far end takes it at a rising edge of that, or at a falling one if the lane's skew makes that safer.
///
/// Its cost grows with the lanes.
#[derive(LogicBlock, Documented)]
pub(super) struct SdrPhy {
    about: About,
    io: PhyPorts,
    coding: Coding,
    launched: Reg,
    /// The pins at each edge of the far end's clock, and the second of those at the next rising edge.
    at_rise: Reg,
    at_fall: Reg,
    after_fall: Reg,
    rising: Wire<Local, Clock>,
    falling: Wire<Local, Clock>,
    _port_bits: usize,
}

impl SdrPhy {
    pub(super) fn new(io: PhyPorts, sizes: PhyParams) -> Self {
        let bits = || Reg::data(&Word::zero(sizes.lanes));
        Self {
            about: About::of::<Self>("sdr_phy"),
            io,
            coding: Coding::new(sizes),
            launched: bits(),
            at_rise: bits(),
            at_fall: bits(),
            after_fall: bits(),
            rising: Wire::default(),
            falling: Wire::default(),
            _port_bits: sizes.port_bits(),
        }
    }
}

impl Logic for SdrPhy {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, coding, launched);
        self.coding.leaving.next = self.leaving[0].val();
        self.taken[0].next = self.coding.taken.val().into();
        self.arriving[0].next = self.coding.arriving.val();
        self.coding.progress.next = self.progress[0].val().any();
        self.lanes[0].next = self.coding.lanes.val().get_bits::<FIT>(0);

        self.coding.tx_clk.next = self.clock.val().clk;
        self.launched.d.next = self.coding.sent.val();
        self.tx[0].next =
            (bits(self.launched.q.val(), self._port_bits) << 1) | !self.clock.val().clk;

        self.rising.next.clk = self.rx[0].val().get_bit(0);
        self.rising.next.rst = false;
        self.falling.next.clk = !self.rx[0].val().get_bit(0);
        self.falling.next.rst = false;
        clock!(self, rising, at_rise, after_fall);
        clock!(self, falling, at_fall);
        self.at_rise.d.next = self.rx[0].val().get_bits::<FIT>(1);
        self.at_fall.d.next = self.rx[0].val().get_bits::<FIT>(1);
        self.after_fall.d.next = self.at_fall.q.val();
        self.coding.rx_clk.next = self.rising.val().clk;
        self.coding.received.next = (self.at_rise.q.val() & !self.coding.is_shifted.val())
            | (self.after_fall.q.val() & self.coding.is_shifted.val());
    }
}

/// The physical layer of a link between boards, for the ECP5. Each lane sends a bit at both edges of the forwarded clock. The
/// far end moves each lane's delay away from the edges of its bits.
///
/// With DDR, that clock is `clk`.
///
/// With gearing, it is `link_clk`.
///
/// Its cost grows with the lanes.
#[derive(LogicBlock, Documented)]
pub(super) struct DdrPhy {
    about: About,
    io: PhyPorts,
    coding: Coding,
    cells: LaneCells,
    is_geared: Const<bool>,
}

impl DdrPhy {
    pub(super) fn new(io: PhyPorts, sizes: PhyParams) -> Self {
        let is_geared = sizes.kind.has_link_clock();
        Self {
            about: About::of::<Self>(format!("{}_phy", sizes.kind.name()))
                .with("DDR", !is_geared)
                .with("gearing", is_geared),
            io,
            coding: Coding::new(sizes),
            cells: LaneCells::new(sizes),
            is_geared: Const::new(is_geared),
        }
    }
}

impl Logic for DdrPhy {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, coding);
        self.coding.leaving.next = self.leaving[0].val();
        self.taken[0].next = self.coding.taken.val().into();
        self.arriving[0].next = self.coding.arriving.val();
        self.coding.progress.next = self.progress[0].val().any();
        self.lanes[0].next = self.coding.lanes.val().get_bits::<FIT>(0);

        self.cells.clk.next = self.clock.val().clk;
        if self.is_geared.val() {
            self.cells.clk.next = self.link_clk.val().any();
        }
        self.cells.stop.next = self.coding.stops_gears.val().into();
        self.cells.reset.next = self.coding.resets_gears.val().into();
        self.coding.tx_clk.next = self.cells.tx_clk.val();
        self.cells.sent.next = self.coding.sent.val();
        self.tx[0].next = self.cells.tx.val();
        self.cells.rx.next = self.rx[0].val();
        self.coding.rx_clk.next = self.cells.rx_clk.val();
        self.coding.received.next = self.cells.received.val();
        self.cells.centre.next = self.coding.centre.val();
        self.cells.nudge.next = self.coding.nudge.val();
        self.cells.down.next = self.coding.is_early.val();
    }
}
