use crate::rtl::prelude::*;

/// Gives a clock that may be stopped its reset, and tells when that has acted. The reset is high at power-on.
///
/// Each way takes two or three cycles. It has five registers.
#[derive(LogicBlock, Documented)]
pub(super) struct ResetBridge {
    about: About,
    /// The fabric's clock.
    pub(super) clk: Bit<In>,
    /// From a register on that clock: low to ask for the reset.
    pub(super) runs: Bit<In>,
    /// On that clock: the reset has acted.
    pub(super) has_acted: Bit<Out>,
    /// The other clock.
    pub(super) foreign_clk: Bit<In>,
    /// That, with its reset.
    pub(super) other: Wire<Out, Clock>,
    request: Synchroniser,
    was_reset: Reg<bool>,
    answer: Synchroniser,
}

impl ResetBridge {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("reset_bridge"),
            clk: Bit::default(),
            runs: Bit::default(),
            has_acted: Bit::default(),
            foreign_clk: Bit::default(),
            other: Wire::default(),
            request: Synchroniser::new(1),
            was_reset: Reg::reset_to(&true).starting_at_zero(),
            answer: Synchroniser::new(1),
        }
    }
}

impl Logic for ResetBridge {
    #[hdl_gen]
    fn update(&mut self) {
        self.request.clk.next = self.foreign_clk.val();
        self.request.foreign.next = self.runs.val().into();
        self.other.next.clk = self.foreign_clk.val();
        self.other.next.rst = !self.request.safe.val().any();
        clock!(self, other, was_reset);
        self.was_reset.d.next = false;
        self.answer.clk.next = self.clk.val();
        self.answer.foreign.next = self.was_reset.q.val().into();
        self.has_acted.next = self.answer.safe.val().any();
    }
}
