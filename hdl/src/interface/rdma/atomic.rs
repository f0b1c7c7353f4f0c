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
    keeps: Reg<bool>,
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
            keeps: Reg::default(),
            is_less: Bit::default(),
            code: Ops::new(4),
            sign: Const::new(1usize << 63),
        }
    }
}

impl Logic for Atomic {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, keeps);
        self.is_less.next =
            (self.old.val() ^ self.sign.val()) < (self.operand.val() ^ self.sign.val());
        self.keeps.d.next = (self.op.val() == self.code.min.val() && self.is_less.val())
            || (self.op.val() == self.code.max.val() && !self.is_less.val())
            || (self.op.val() == self.code.compare_swap.val()
                && self.old.val() != self.compare.val());
        self.result.next = self.operand.val();
        if self.op.val() == self.code.add.val() {
            self.result.next = self.old.val() + self.operand.val();
        } else if self.op.val() == self.code.and.val() {
            self.result.next = self.old.val() & self.operand.val();
        } else if self.op.val() == self.code.or.val() {
            self.result.next = self.old.val() | self.operand.val();
        } else if self.op.val() == self.code.xor.val() {
            self.result.next = self.old.val() ^ self.operand.val();
        } else if self.keeps.q.val() {
            self.result.next = self.old.val();
        }
    }
}
