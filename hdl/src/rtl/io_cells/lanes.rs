use crate::rtl::basics::*;
use flitsmith_formats::{DELAY_STEPS, PhyParams};

/// The model has a wire `taps`, with this many bits for each lane's delay. Verilator leaves it to a bench to apply those.
pub const TAP_BITS: usize = 7;

/// The cells at the pins of a link with a forwarded clock. Under `SYNTHESIS` they are the ECP5's. Otherwise they are
/// Flitsmith's own models of those. Each input has a delay line, in steps of 25 ps.
///
/// With DDR, a word of two bits takes three cycles to leave and one to arrive.
///
/// With gearing, a word has four bits, and each direction has an edge clock and a divider.
#[derive(LogicBlock, Documented)]
pub(crate) struct LaneCells {
    about: About,
    /// The clock that is forwarded. Bits leave at both of its edges.
    pub(crate) clk: Bit<In>,
    /// Stops the edge clocks.
    pub(crate) stop: Wire<In>,
    /// Resets the dividers and the gears. The edge clocks must be stopped.
    pub(crate) reset: Wire<In>,
    /// The clock of `sent`.
    pub(crate) tx_clk: Bit<Out>,
    /// A word for each lane, whose lowest bit leaves first.
    pub(crate) sent: Wire<In>,
    /// To the pins, with the clock in bit 0.
    pub(crate) tx: Wire<Out>,
    /// From the pins, with the clock in bit 0.
    pub(crate) rx: Wire<In>,
    /// The clock of `received`.
    pub(crate) rx_clk: Bit<Out>,
    /// A word from each lane.
    pub(crate) received: Wire<Out>,
    /// Sets each delay to the middle of its range.
    pub(crate) centre: Bit<In>,
    /// By lane: the delay moves a step as this falls.
    pub(crate) nudge: Wire<In>,
    /// By lane: that step shortens it.
    pub(crate) down: Wire<In>,
}

impl LaneCells {
    pub(crate) fn new(sizes: PhyParams) -> Self {
        let (is_geared, lanes) = (sizes.kind.has_link_clock(), sizes.lanes);
        Self {
            about: About::of::<Self>(format!("{}_cells", sizes.kind.name()))
                .with("DDR", !is_geared)
                .with("gearing", is_geared),
            clk: Bit::default(),
            stop: Wire::new(is_geared.into()),
            reset: Wire::new(is_geared.into()),
            tx_clk: Bit::default(),
            sent: Wire::new(lanes * sizes.kind.word_bits()),
            tx: Wire::new(lanes + 1),
            rx: Wire::new(lanes + 1),
            rx_clk: Bit::default(),
            received: Wire::new(lanes * sizes.kind.word_bits()),
            centre: Bit::default(),
            nudge: Wire::new(lanes),
            down: Wire::new(lanes),
        }
    }
}

impl Logic for LaneCells {
    fn update(&mut self) {}

    fn hdl(&self) -> ast::Verilog {
        let is_geared = self.stop.val().bits() > 0;
        let gears = if is_geared { include_str!("geared.v") } else { include_str!("ddr.v") };
        let numbers = [("LANES", self.down.val().bits()), ("MIDDLE", DELAY_STEPS + 1)];
        super::body(&numbers, &[include_str!("delays.v"), gears])
    }
}
