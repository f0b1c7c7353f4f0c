use crate::parts::PopCount;
use crate::rtl::prelude::*;

/// Counts events, any number of them in a cycle, and wraps.
///
/// An event shows in the next cycle. The cost grows with the sources and with the width.
#[derive(LogicBlock, Documented)]
pub(super) struct Counter {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A pulse from each source.
    pub(super) events: Wire<In>,
    /// The count.
    pub(super) value: Wire<Out>,
    pop_count: PopCount,
    total: Reg,
}

impl Counter {
    pub(super) fn new(sources: usize, width: usize) -> Self {
        Self {
            about: About::of::<Self>(format!("counter_{sources}")),
            clock: Wire::default(),
            events: Wire::new(sources),
            value: Wire::new(width),
            pop_count: PopCount::new(sources),
            total: Reg::new(width),
        }
    }
}

impl Logic for Counter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, total);
        self.pop_count.members.next = self.events.val();
        self.total.d.next = (self.total.q.val() + self.pop_count.count.val()).get_bits::<FIT>(0);
        self.value.next = self.total.q.val();
    }
}
