use super::coder::{COMPARISONS, Ops};
use super::float_adder::FloatAdder;
use crate::parts::Delay;
use crate::rtl::prelude::*;
use flitsmith_formats::trees::{CollectiveParams, op, status};
use flitsmith_formats::{FabricParams, Term};

/// Combines two coded words, or passes on the one that is there. The operation is the first word's.
/// A timeout keeps its data.
///
/// It takes a pair in each cycle. The cost grows with the width and with the operations that are
/// built.
#[derive(LogicBlock, Documented)]
pub(super) struct Combiner {
    about: About,
    code: Ops,
    pub(super) clock: Wire<In, Clock>,
    /// The first word.
    pub(super) a: Wire<In, Term>,
    /// The second word.
    pub(super) b: Wire<In, Term>,
    /// The two combined.
    pub(super) result: Wire<Out, Term>,
    /// The data with the index above it, and with the index below it.
    total: Wire<Local>,
    a_key: Wire<Local>,
    b_key: Wire<Local>,
    both: Bit<Local>,
    takes_b: Bit<Local>,
    computes: Bit<Local>,
    early: Wire<Local, Term>,
    /// Beside the floating-point adders.
    waiting: Delay<Term>,
    is_float: Delay<Word>,
    adder: Vec<FloatAdder>,
    /// The type that each adder is for.
    adder_type: Vec<Const>,
    late: Reg<Term>,
    width: Const,
    place_bits: Const,
    mismatch: Const,
    adds: Const<bool>,
    compares: Const<bool>,
    locates: Const<bool>,
    has_xor: Const<bool>,
    _total_bits: usize,
    _key_bits: usize,
}

impl Combiner {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        let (term, width) = (Term::operand(fabric, sizes), sizes.value_bits());
        let floats = || [4, 5].into_iter().filter(|&datatype| sizes.has(op::SUM, datatype));
        let place_bits = if sizes.locates() { term.index.bits() } else { 0 };
        let (total_bits, key_bits) = (width + term.index.bits(), width + place_bits);
        let cycles = sizes.level_cycles() - 1;
        Self {
            about: About::of::<Self>("collective_combiner")
                .noted(format!("Its latency in cycles is {}.", sizes.level_cycles())),
            clock: Wire::default(),
            code: Ops::new(4),
            a: Wire::like(&term),
            b: Wire::like(&term),
            result: Wire::like(&term),
            total: Wire::new(total_bits),
            a_key: Wire::new(key_bits),
            b_key: Wire::new(key_bits),
            both: Bit::default(),
            takes_b: Bit::default(),
            computes: Bit::default(),
            early: Wire::like(&term),
            waiting: Delay::of_flagged("term", &term, cycles),
            is_float: Delay::new("flag", &Word::zero(1), cycles),
            adder: floats().map(|datatype| FloatAdder::new(32 << (datatype - 4))).collect(),
            adder_type: floats().map(|datatype| Const::new(usize::from(datatype))).collect(),
            late: Reg::qualified(&term),
            width: Const::new(width),
            place_bits: Const::new(place_bits),
            mismatch: Const::new(usize::from(status::MISMATCH)),
            adds: Const::new(sizes.has_any(&[op::SUM], 0..4)),
            compares: Const::new(sizes.has_any(&COMPARISONS, 0..6)),
            locates: Const::new(sizes.locates()),
            has_xor: Const::new(sizes.has_any(&[op::XOR], 0..4)),
            _total_bits: total_bits,
            _key_bits: key_bits,
        }
    }
}

impl Logic for Combiner {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, waiting, is_float, late);
        self.total.next = ((bits(self.a.val().index, self._total_bits) << self.width.val())
            | self.a.val().data)
            + ((bits(self.b.val().index, self._total_bits) << self.width.val())
                | self.b.val().data);
        self.a_key.next = self.a.val().data;
        self.b_key.next = self.b.val().data;
        if self.locates.val() {
            self.a_key.next = (bits(self.a.val().data, self._key_bits) << self.place_bits.val())
                | self.a.val().index;
            self.b_key.next = (bits(self.b.val().data, self._key_bits) << self.place_bits.val())
                | self.b.val().index;
        }
        self.both.next = self.a.val().valid && self.b.val().valid;
        self.computes.next =
            self.both.val() && !self.a.val().status.get_bit(1) && !self.b.val().status.get_bit(1);
        self.takes_b.next = !self.a.val().valid
            || (self.both.val()
                && !self.a.val().status.get_bit(1)
                && self.b.val().status.get_bit(1));

        self.early.next = self.a.val();
        if self.takes_b.val() {
            self.early.next = self.b.val();
        }
        if self.both.val() {
            self.early.next.status = self.a.val().status | self.b.val().status;
        }
        if self.computes.val() {
            if self.a.val().op != self.b.val().op
                || self.a.val().datatype != self.b.val().datatype
                || self.a.val().last != self.b.val().last
            {
                self.early.next.status =
                    self.a.val().status | self.b.val().status | self.mismatch.val();
            }
            if self.adds.val()
                && self.a.val().op == self.code.sum.val()
                && !self.a.val().datatype.get_bit(2)
            {
                self.early.next.data = self.total.val().get_bits::<FIT>(0);
                self.early.next.index = self.total.val().get_bits::<FIT>(self.width.val().index());
            } else if self.compares.val()
                && self.a.val().op >= self.code.min.val()
                && self.a.val().op <= self.code.maxloc.val()
            {
                if self.b_key.val() < self.a_key.val() {
                    self.early.next.data = self.b.val().data;
                    self.early.next.index = self.b.val().index;
                }
            } else if self.has_xor.val() && self.a.val().op == self.code.xor.val() {
                self.early.next.data = self.a.val().data ^ self.b.val().data;
            } else {
                self.early.next.data = self.a.val().data | self.b.val().data;
            }
        }

        self.waiting.entering.next = self.early.val().into();
        self.is_float.entering.next =
            (self.computes.val() && self.a.val().op == self.code.sum.val()).into();
        self.late.d.next = self.waiting.leaving.val();
        for k in 0..self.adder.len() {
            clock!(self, clock, adder[k]);
            self.adder[k].a.next = self.a.val().data.get_bits::<FIT>(0);
            self.adder[k].b.next = self.b.val().data.get_bits::<FIT>(0);
            if self.is_float.leaving.val().any()
                && self.waiting.leaving.val().datatype == self.adder_type[k].val()
            {
                self.late.d.next.data = self.adder[k].sum.val();
                self.late.d.next.status =
                    self.waiting.leaving.val().status | self.adder[k].flags.val();
            }
        }
        self.result.next = self.late.q.val();
    }
}
