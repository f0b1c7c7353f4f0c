use crate::rtl::prelude::*;

const ABOUT: &str = "Counts the free slots of a buffer at the far end of a channel. A \
    credit that is spent or returned shows in the next cycle.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct CreditCounter {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// Only while `available`.
    pub(crate) spent: Bit<In>,
    pub(crate) returned: Bit<In>,
    /// There is a credit.
    pub(crate) available: Bit<Out>,
    /// There are at least two.
    pub(crate) several: Bit<Out>,
    /// None is out.
    pub(crate) full: Bit<Out>,
    /// One less than the credits, so that its sign says that none is left.
    spare: Reg,
    sign: Const,
    most_spare: Const,
}

impl CreditCounter {
    pub(crate) fn new(slots: usize) -> Self {
        let sign = index_bits(slots);
        Self {
            about: About::new(format!("credit_counter_{slots}"), ABOUT),
            clock: Wire::default(),
            spent: Bit::default(),
            returned: Bit::default(),
            available: Bit::default(),
            several: Bit::default(),
            full: Bit::default(),
            most_spare: Const::new(slots - 1),
            spare: Reg::reset_to(&bits(slots - 1, sign + 1)),
            sign: Const::new(sign),
        }
    }
}

impl Logic for CreditCounter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, spare);
        self.available.next = !self.spare.q.val().get_bit(self.sign.val().index());
        self.several.next = self.available.val() && self.spare.q.val().any();
        self.full.next = self.spare.q.val() == self.most_spare.val();
        // `spent` comes late, so it only enables the register.
        if self.spent.val() != self.returned.val() {
            if self.returned.val() {
                self.spare.d.next = self.spare.q.val() + 1;
            } else {
                self.spare.d.next = self.spare.q.val() - 1;
            }
        }
    }
}
