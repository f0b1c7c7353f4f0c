use super::Incrementer;
use crate::rtl::prelude::*;

/// Counts the free slots of a buffer at the far end of a channel.
///
/// A credit that is spent or returned shows in the next cycle. Its size grows with the logarithm of
/// the slots.
#[derive(LogicBlock, Documented)]
pub(crate) struct CreditCounter {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// A flit is sent. Raise it only while `available` is high.
    pub(crate) spent: Bit<In>,
    /// A credit comes back.
    pub(crate) returned: Bit<In>,
    /// There is a credit.
    pub(crate) available: Bit<Out>,
    /// There are at least two credits.
    pub(crate) several: Bit<Out>,
    /// One less than the credits, in two's complement.
    pub(crate) beyond_one: Wire<Out>,
    /// No credit is out.
    pub(crate) full: Bit<Out>,
    /// One less than the credits, so that its sign says that none is left.
    spare: Reg,
    sign: Const,
    step: Incrementer,
    /// This has a register of its own, as allocation starts from it.
    has_several: Reg<bool>,
    /// No flit is sent without a credit.
    never_overdrawn: Assertion,
    /// No more credits return than were spent.
    never_overpaid: Assertion,
    most_spare: Const,
}

impl CreditCounter {
    pub(crate) fn new(slots: usize) -> Self {
        let sign = index_bits(slots);
        Self {
            about: About::of::<Self>(format!("credit_counter_{slots}")).inline(),
            clock: Wire::default(),
            spent: Bit::default(),
            returned: Bit::default(),
            available: Bit::default(),
            several: Bit::default(),
            full: Bit::default(),
            beyond_one: Wire::new(sign + 1),
            most_spare: Const::new(slots - 1),
            spare: Reg::reset_to(&bits(slots - 1, sign + 1)),
            sign: Const::new(sign),
            step: Incrementer::new(sign + 1),
            has_several: Reg::reset_to(&(slots > 1)),
            never_overdrawn: Assertion::default(),
            never_overpaid: Assertion::default(),
        }
    }
}

impl Logic for CreditCounter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, spare, has_several);
        self.available.next = !self.spare.q.val().get_bit(self.sign.val().index());
        self.beyond_one.next = self.spare.q.val();
        self.several.next = self.has_several.q.val();
        self.full.next = self.spare.q.val() == self.most_spare.val();
        self.never_overdrawn.holds.next = self.available.val() || !self.spent.val();
        self.never_overpaid.holds.next =
            self.spare.q.val() != self.most_spare.val() || self.spent.val() || !self.returned.val();
        self.step.value.next = self.spare.q.val();
        self.step.down.next = !self.returned.val();
        // `spent` comes late, so it only enables the register.
        if self.spent.val() != self.returned.val() {
            self.spare.d.next = self.step.result.val();
            self.has_several.d.next = (self.spare.q.val() >> 1).any();
            if self.returned.val() {
                self.has_several.d.next = self.available.val();
            }
        }
    }
}
