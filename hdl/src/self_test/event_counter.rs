use crate::rtl::prelude::*;

/// A counter that can be cleared. It wraps, or if it has no more than 8 bits stays at its top.
///
/// A step shows in the next cycle. The cost grows with its width.
#[derive(LogicBlock, Documented)]
pub(super) struct EventCounter {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// Sets the counters and the verdict back to zero.
    pub(super) clear: Bit<In>,
    /// Adds `step` at this edge.
    pub(super) counts: Bit<In>,
    /// What is added.
    pub(super) step: Wire<In>,
    /// The count.
    pub(super) value: Wire<Out>,
    total: Reg,
    saturates: Const<bool>,
}

impl EventCounter {
    pub(super) fn new(step_bits: usize, width: usize) -> Self {
        Self {
            about: About::of::<Self>(format!("event_counter_{width}")),
            clock: Wire::default(),
            clear: Bit::default(),
            counts: Bit::default(),
            step: Wire::new(step_bits),
            value: Wire::new(width),
            total: Reg::data(&Word::zero(width)),
            saturates: Const::new(width <= 8),
        }
    }
}

impl Logic for EventCounter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, total);
        self.value.next = self.total.q.val();
        if self.clear.val() {
            self.total.d.next = 0.into();
        } else if self.counts.val() && !(self.saturates.val() && self.total.q.val().all()) {
            self.total.d.next = self.total.q.val() + self.step.val();
        }
    }
}
