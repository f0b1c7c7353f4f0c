use super::records::Ops;
use crate::rtl::prelude::*;

/// Works out what an atomic stores. A value of 32 bits stands in the upper half of a word, above zeros.
///
/// The result is right from the second cycle in which the inputs stand.
#[derive(LogicBlock, Documented)]
pub(super) struct Atomic {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The operation.
    pub(super) op: Wire<In>,
    /// What the memory has.
    pub(super) old: Wire<In>,
    /// The request's operand.
    pub(super) operand: Wire<In>,
    /// What a compare-swap expects.
    pub(super) compare: Wire<In>,
    /// What the memory is to have.
    pub(super) result: Wire<Out>,
    /// Every result is one sum. Its first term has the operand, inverted by the old value; its second has
    /// the old value, or the bits that both have. Each of these says whether that part counts.
    has_operand: Reg<bool>,
    inverts: Reg<bool>,
    has_old: Reg<bool>,
    has_common: Reg<bool>,
    first: Wire<Local>,
    second: Wire<Local>,
    keeps: Bit<Local>,
    is_less: Bit<Local>,
    code: Ops,
    sign: Const,
}

impl Atomic {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("rdma_atomic"),
            clock: Wire::default(),
            op: Wire::new(4),
            old: Wire::new(64),
            operand: Wire::new(64),
            compare: Wire::new(64),
            result: Wire::new(64),
            has_operand: Reg::default(),
            inverts: Reg::default(),
            has_old: Reg::default(),
            has_common: Reg::default(),
            first: Wire::new(64),
            second: Wire::new(64),
            keeps: Bit::default(),
            is_less: Bit::default(),
            code: Ops::new(4),
            sign: Const::new(1usize << 63),
        }
    }
}

impl Logic for Atomic {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, has_operand, inverts, has_old, has_common);
        self.is_less.next =
            (self.old.val() ^ self.sign.val()) < (self.operand.val() ^ self.sign.val());
        self.keeps.next = (self.op.val() == self.code.min.val() && self.is_less.val())
            || (self.op.val() == self.code.max.val() && !self.is_less.val())
            || (self.op.val() == self.code.compare_swap.val()
                && self.old.val() != self.compare.val());
        self.has_operand.d.next = !self.keeps.val() && self.op.val() != self.code.and.val();
        self.inverts.d.next =
            self.op.val() == self.code.or.val() || self.op.val() == self.code.xor.val();
        self.has_old.d.next = self.keeps.val() || self.op.val() == self.code.add.val();
        self.has_common.d.next =
            self.op.val() == self.code.and.val() || self.op.val() == self.code.or.val();

        self.first.next = 0.into();
        if self.inverts.q.val() {
            self.first.next = self.operand.val() ^ self.old.val();
        } else if self.has_operand.q.val() {
            self.first.next = self.operand.val();
        }
        self.second.next = 0.into();
        if self.has_old.q.val() {
            self.second.next = self.old.val();
        } else if self.has_common.q.val() {
            self.second.next = self.operand.val() & self.old.val();
        }
        self.result.next = self.first.val() + self.second.val();
    }
}
