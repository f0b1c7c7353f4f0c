use crate::rtl::prelude::*;

const ABOUT: &str = "A counter that can be cleared. It wraps, or if it is narrow stays at its \
top.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Tally {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) clear: Bit<In>,
    pub(super) counts: Bit<In>,
    pub(super) step: Wire<In>,
    pub(super) value: Wire<Out>,
    total: Reg,
    saturates: Const<bool>,
}

impl Tally {
    pub(super) fn new(step_bits: usize, width: usize) -> Self {
        Self {
            about: About::new(format!("tally_{width}"), ABOUT),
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

impl Logic for Tally {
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
