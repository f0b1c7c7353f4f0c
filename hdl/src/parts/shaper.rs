use crate::rtl::prelude::*;
use flitsmith_formats::MOST_LEAD;

/// A leaky bucket, which keeps one message class to its most share of an output.
///
/// A flit shows in the next cycle. It has one counter.
#[derive(LogicBlock, Documented)]
pub(crate) struct Shaper {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// A flit of the class leaves.
    pub(crate) sent: Bit<In>,
    /// The class is so far ahead of its share that it gets no further grant.
    pub(crate) is_barred: Bit<Out>,
    /// How far it is ahead, in hundredths of a flit.
    lead: Reg,
    share: Const,
    rest: Const,
    top: Const,
    is_capped: Const<bool>,
}

impl Shaper {
    pub(crate) fn new(percent: usize) -> Self {
        let top = index_bits(MOST_LEAD);
        Self {
            about: About::of::<Self>(format!("shaper_{percent}")).inline(),
            clock: Wire::default(),
            sent: Bit::default(),
            is_barred: Bit::default(),
            lead: Reg::new(top + 1),
            share: Const::new(percent),
            rest: Const::new(100 - percent),
            top: Const::new(top),
            is_capped: Const::new(percent < 100),
        }
    }
}

impl Logic for Shaper {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, lead);
        self.is_barred.next =
            self.is_capped.val() && self.lead.q.val().get_bit(self.top.val().index());
        self.lead.d.next = 0.into();
        if self.sent.val() {
            self.lead.d.next = self.lead.q.val() + self.rest.val();
        } else if self.lead.q.val() > self.share.val() {
            self.lead.d.next = self.lead.q.val() - self.share.val();
        }
    }
}
