//! Words climb in a code that leaves little to combine: integers are widened so that a sum cannot
//! overflow, every `min` and `max` becomes an unsigned minimum, and `and` becomes `or`.

use super::records::{Climb, Term};
use crate::FabricParams;
use crate::rtl::prelude::*;
use crate::trees::{CollectiveParams, op, status};

/// What a word's operation and type mean for its bits.
#[derive(LogicBlock)]
struct Meaning {
    about: About,
    op: Wire<In>,
    datatype: Wire<In>,
    data: Wire<In>,
    /// The bits that the type has, and the highest of them.
    ones: Wire<Out>,
    top: Wire<Out>,
    /// The word is an integer to be added, with these bits above its own if it is negative.
    widens: Bit<Out>,
    is_signed: Bit<Out>,
    /// It is compared, and has a sign that is a two's complement one, or a float's.
    orders_signed: Bit<Out>,
    orders_float: Bit<Out>,
    inverts: Bit<Out>,
    is_negative: Bit<Out>,
    is_ordered: Bit<Local>,
    narrow: Const,
    wide: Const,
    has_narrow: Const<bool>,
    adds: Const<bool>,
    compares: Const<bool>,
    compares_floats: Const<bool>,
    has_inverses: Const<bool>,
}

// The bodies compare operations with literals.
const _: () = assert!(
    op::BROADCAST == 1
        && op::SUM == 2
        && op::MIN == 3
        && op::MAX == 4
        && op::MINLOC == 5
        && op::MAXLOC == 6
        && op::AND == 7
        && op::XOR == 9
        && status::FAULTS == 7
);

pub(super) const COMPARISONS: [u8; 4] = [op::MIN, op::MAX, op::MINLOC, op::MAXLOC];

impl Meaning {
    fn new(sizes: &CollectiveParams) -> Self {
        let width = sizes.value_bits();
        Self {
            about: About::new(
                "collective_meaning",
                "What an operation and a type mean for a word.",
            ),
            op: Wire::new(4),
            datatype: Wire::new(3),
            data: Wire::new(width),
            ones: Wire::new(width),
            top: Wire::new(width),
            widens: Bit::default(),
            is_signed: Bit::default(),
            orders_signed: Bit::default(),
            orders_float: Bit::default(),
            inverts: Bit::default(),
            is_negative: Bit::default(),
            is_ordered: Bit::default(),
            narrow: Const::new(bits(u32::MAX as usize, width)),
            wide: Const::new(!Word::zero(width)),
            has_narrow: Const::new(sizes.types & 0b01_0101 != 0),
            adds: Const::new(sizes.has_any(&[op::SUM], 0..4)),
            compares: Const::new(sizes.has_any(&COMPARISONS, 0..6)),
            compares_floats: Const::new(sizes.has_any(&COMPARISONS, 4..6)),
            has_inverses: Const::new(sizes.has_any(&[op::MAX, op::MAXLOC, op::AND], 0..6)),
        }
    }
}

impl Logic for Meaning {
    #[hdl_gen]
    fn update(&mut self) {
        self.ones.next = self.wide.val();
        if self.has_narrow.val() && !self.datatype.val().get_bit(0) && self.op.val() != 1 {
            self.ones.next = self.narrow.val();
        }
        self.top.next = self.ones.val() ^ (self.ones.val() >> 1);
        self.is_negative.next = (self.data.val() & self.top.val()).any();
        self.is_signed.next = !self.datatype.val().get_bits::<2>(1).any();
        self.widens.next = self.adds.val() && self.op.val() == 2 && !self.datatype.val().get_bit(2);
        self.is_ordered.next = self.compares.val() && self.op.val() >= 3 && self.op.val() <= 6;
        self.orders_signed.next = self.is_ordered.val() && !self.datatype.val().get_bit(1);
        self.orders_float.next =
            self.compares_floats.val() && self.is_ordered.val() && self.datatype.val().get_bit(2);
        self.inverts.next = self.has_inverses.val()
            && (self.op.val() == 4 || self.op.val() == 6 || self.op.val() == 7);
    }
}

/// Puts an endpoint's word into the code.
#[derive(LogicBlock)]
pub(super) struct Encoder {
    about: About,
    pub(super) plain: Wire<In, Term>,
    pub(super) coded: Wire<Out, Term>,
    meaning: Meaning,
    value: Wire<Local>,
    key: Wire<Local>,
    /// Of a float: its exponent's bits, and its fraction's.
    exponent: Wire<Local>,
    fraction: Wire<Local>,
    pair: Wire<Local>,
    /// A bit for each operation times 8 plus type that is built.
    built: Const,
    single: Const,
    double: Const,
    all_index: Const,
    unsupported: Const,
    invalid: Const,
    damaged: Const,
    was_damaged: Wire<Local>,
}

impl Encoder {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        let (term, width) = (Term::operand(fabric, sizes), sizes.value_bits());
        let built = (0..128).map(|pair| sizes.has(pair / 8, pair % 8).into());
        Self {
            about: About::new("collective_encoder", "Prepares an endpoint's word for combining."),
            plain: Wire::like(&term),
            coded: Wire::like(&term),
            meaning: Meaning::new(sizes),
            value: Wire::new(width),
            key: Wire::new(width),
            exponent: Wire::new(width),
            fraction: Wire::new(width),
            pair: Wire::new(7),
            built: Const::new(Word::concat(built)),
            single: Const::new(bits(0xff, width) << 23),
            double: Const::new(bits(0x7ff, width) << 52),
            all_index: Const::new(!term.index),
            unsupported: Const::new(usize::from(status::UNSUPPORTED)),
            invalid: Const::new(usize::from(status::INVALID)),
            damaged: Const::new(bits(usize::from(status::DAMAGED), fabric.status_bits())),
            was_damaged: Wire::new(fabric.status_bits()),
        }
    }
}

impl Logic for Encoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.meaning.op.next = self.plain.val().op;
        self.meaning.datatype.next = self.plain.val().datatype;
        self.meaning.data.next = self.plain.val().data;
        self.value.next = self.plain.val().data & self.meaning.ones.val();
        self.key.next = self.value.val();
        if self.meaning.orders_float.val() && self.meaning.is_negative.val() {
            self.key.next = self.value.val() ^ self.meaning.ones.val();
        } else if self.meaning.orders_signed.val() {
            self.key.next = self.value.val() ^ self.meaning.top.val();
        }

        self.coded.next = self.plain.val();
        self.coded.next.status = self.was_damaged.val();
        self.was_damaged.next = self.plain.val().status & self.damaged.val();
        self.coded.next.data = self.key.val();
        if self.meaning.inverts.val() {
            self.coded.next.data = self.key.val() ^ self.meaning.ones.val();
        }
        if self.meaning.widens.val() {
            self.coded.next.index = 0.into();
            if self.meaning.is_signed.val() && self.meaning.is_negative.val() {
                self.coded.next.data = self.value.val() | !self.meaning.ones.val();
                self.coded.next.index = self.all_index.val();
            }
        }

        // A NaN gets the least key, which decodes as a quiet NaN.
        self.exponent.next = self.single.val();
        if self.plain.val().datatype.get_bit(0) {
            self.exponent.next = self.double.val();
        }
        self.fraction.next = (self.meaning.ones.val() >> 1) ^ self.exponent.val();
        if self.meaning.orders_float.val()
            && (self.value.val() & self.exponent.val()) == self.exponent.val()
            && (self.value.val() & self.fraction.val()).any()
        {
            self.coded.next.data = 0.into();
            if !(self.value.val() & self.fraction.val() & (self.exponent.val() >> 1)).any() {
                self.coded.next.status = self.was_damaged.val() | self.invalid.val();
            }
        }

        if self.plain.val().op <= 1 {
            self.coded.next.datatype = 0.into();
        }
        self.pair.next = (bits(self.plain.val().op, 7) << 3) | self.plain.val().datatype;
        if !self.built.val().get_bit(self.pair.val().index()) {
            self.coded.next.status = self.was_damaged.val() | self.unsupported.val();
            self.coded.next.op = 0.into();
            self.coded.next.datatype = 0.into();
        }
        if !self.coded.val().op.any() {
            self.coded.next.data = 0.into();
            self.coded.next.index = 0.into();
        }
    }
}

/// Makes the word that leaves upwards, and at the root takes it out of the code.
#[derive(LogicBlock)]
pub(super) struct Decoder {
    about: About,
    pub(super) combined: Wire<In, Term>,
    pub(super) climb: Wire<In, Climb>,
    pub(super) is_final: Bit<In>,
    pub(super) router: Wire<In>,
    pub(super) term: Wire<Out, Term>,
    meaning: Meaning,
    key: Wire<Local>,
    /// The bits above the type's in a sum that has not overflowed.
    fills: Bit<Local>,
    fits: Bit<Local>,
    all_index: Const,
    timeout: Const,
    overflow: Const,
    _width: usize,
}

impl Decoder {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        let term = Term::shape(fabric, sizes);
        Self {
            about: About::new(
                "collective_decoder",
                "Finishes a combined word, or names a timeout.",
            ),
            combined: Wire::like(&Term::operand(fabric, sizes)),
            climb: Wire::like(&Climb::shape(sizes.trees)),
            is_final: Bit::default(),
            router: Wire::new(index_bits(sizes.routers + 1)),
            term: Wire::like(&term),
            meaning: Meaning::new(sizes),
            key: Wire::new(sizes.value_bits()),
            fills: Bit::default(),
            fits: Bit::default(),
            all_index: Const::new(!term.index),
            timeout: Const::new(usize::from(status::TIMEOUT)),
            overflow: Const::new(usize::from(status::OVERFLOW)),
            _width: sizes.value_bits(),
        }
    }
}

impl Logic for Decoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.meaning.op.next = self.combined.val().op;
        self.meaning.datatype.next = self.combined.val().datatype;
        self.meaning.data.next = self.key.val();
        self.key.next = self.combined.val().data & self.meaning.ones.val();
        if self.meaning.inverts.val() {
            self.key.next = !self.combined.val().data & self.meaning.ones.val();
        }
        self.fills.next = self.meaning.is_signed.val() && self.meaning.is_negative.val();
        self.fits.next = !(self.combined.val().data & !self.meaning.ones.val()).any()
            && !self.combined.val().index.any();
        if self.fills.val() {
            self.fits.next = (self.combined.val().data | self.meaning.ones.val()).all()
                && self.combined.val().index == self.all_index.val();
        }

        self.term.next = bits_as(self.combined.val(), &self.term);
        if self.is_final.val() {
            if self.combined.val().op != 5 && self.combined.val().op != 6 {
                self.term.next.index = 0.into();
            }
            if self.combined.val().status.get_bits::<3>(0).any() {
                self.term.next.index = 0.into();
                self.term.next.status = self.combined.val().status.get_bits::<3>(0);
                if !self.combined.val().status.get_bit(1) {
                    self.term.next.data = 0.into();
                }
            } else if self.meaning.orders_float.val() && !self.meaning.is_negative.val() {
                self.term.next.data = self.key.val() ^ self.meaning.ones.val();
            } else if self.meaning.orders_signed.val() {
                self.term.next.data = self.key.val() ^ self.meaning.top.val();
            } else {
                self.term.next.data = self.key.val();
                if self.meaning.widens.val() && !self.fits.val() {
                    self.term.next.status = self.combined.val().status | self.overflow.val();
                }
            }
        }
        if self.climb.val().alarm {
            self.term.next = bits_as(0, &self.term);
            self.term.next.status = self.timeout.val();
            self.term.next.data =
                (bits(self.router.val(), self._width) << 8) | self.climb.val().missing;
        }
        self.term.next.valid = true;
        self.term.next.era = self.climb.val().era;
        self.term.next.tree = self.climb.val().tree;
    }
}
