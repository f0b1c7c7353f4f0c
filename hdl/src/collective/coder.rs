//! Words climb in a code that leaves little to combine: integers are widened so that a sum cannot
//! overflow, every `min` and `max` becomes an unsigned minimum, and `and` becomes `or`.

use super::records::UpTag;
use crate::rtl::prelude::*;
use flitsmith_formats::trees::{CollectiveParams, op, status};
use flitsmith_formats::{FabricParams, Term};

/// Decodes what a word's operation and type mean for its bits.
///
/// It is combinational, and grows with the width of a word.
#[derive(LogicBlock, Documented)]
struct OpDecoder {
    about: About,
    code: Ops,
    /// The code of the operation.
    op: Wire<In>,
    /// The code of the type.
    datatype: Wire<In>,
    /// The word.
    data: Wire<In>,
    /// The bits that the type has.
    ones: Wire<Out>,
    /// The highest of them.
    top: Wire<Out>,
    /// The word is an integer that is to be added.
    widens: Bit<Out>,
    /// Its type is a signed integer.
    is_signed: Bit<Out>,
    /// It is compared, and has a sign.
    orders_signed: Bit<Out>,
    /// It is compared, and is a float.
    orders_float: Bit<Out>,
    /// Its bits are inverted, so that a maximum becomes a minimum and an AND an OR.
    inverts: Bit<Out>,
    /// Its highest bit is set.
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

symbols! {
    /// The codes of the operations that the bodies tell apart.
    Ops {
        broadcast = op::BROADCAST,
        sum = op::SUM,
        min = op::MIN,
        max = op::MAX,
        minloc = op::MINLOC,
        maxloc = op::MAXLOC,
        and = op::AND,
        xor = op::XOR,
    }
}

// The bodies take the faults as the lowest three bits of a status.
const _: () = assert!(status::FAULTS == 7);

pub(super) const COMPARISONS: [u8; 4] = [op::MIN, op::MAX, op::MINLOC, op::MAXLOC];

impl OpDecoder {
    fn new(sizes: &CollectiveParams) -> Self {
        let width = sizes.value_bits();
        Self {
            code: Ops::new(4),
            about: About::of::<Self>("op_decoder").inline(),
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

impl Logic for OpDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.ones.next = self.wide.val();
        if self.has_narrow.val()
            && !self.datatype.val().get_bit(0)
            && self.op.val() != self.code.broadcast.val()
        {
            self.ones.next = self.narrow.val();
        }
        self.top.next = self.ones.val() ^ (self.ones.val() >> 1);
        self.is_negative.next = (self.data.val() & self.top.val()).any();
        self.is_signed.next = !self.datatype.val().get_bits::<2>(1).any();
        self.widens.next = self.adds.val()
            && self.op.val() == self.code.sum.val()
            && !self.datatype.val().get_bit(2);
        self.is_ordered.next = self.compares.val()
            && self.op.val() >= self.code.min.val()
            && self.op.val() <= self.code.maxloc.val();
        self.orders_signed.next = self.is_ordered.val() && !self.datatype.val().get_bit(1);
        self.orders_float.next =
            self.compares_floats.val() && self.is_ordered.val() && self.datatype.val().get_bit(2);
        self.inverts.next = self.has_inverses.val()
            && (self.op.val() == self.code.max.val()
                || self.op.val() == self.code.maxloc.val()
                || self.op.val() == self.code.and.val());
    }
}

/// Prepares an endpoint's word for combining: it widens an integer that is added, and turns every
/// comparison into an unsigned minimum.
///
/// It is combinational, and grows with the width of a word.
#[derive(LogicBlock, Documented)]
pub(super) struct Encoder {
    about: About,
    code: Ops,
    /// The word as the endpoint gave it.
    pub(super) plain: Wire<In, Term>,
    /// The word as it is combined.
    pub(super) coded: Wire<Out, Term>,
    kind: OpDecoder,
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
            code: Ops::new(4),
            about: About::of::<Self>("collective_encoder"),
            plain: Wire::like(&term),
            coded: Wire::like(&term),
            kind: OpDecoder::new(sizes),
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
        self.kind.op.next = self.plain.val().op;
        self.kind.datatype.next = self.plain.val().datatype;
        self.kind.data.next = self.plain.val().data;
        self.value.next = self.plain.val().data & self.kind.ones.val();
        self.key.next = self.value.val();
        if self.kind.orders_float.val() && self.kind.is_negative.val() {
            self.key.next = self.value.val() ^ self.kind.ones.val();
        } else if self.kind.orders_signed.val() {
            self.key.next = self.value.val() ^ self.kind.top.val();
        }

        self.coded.next = self.plain.val();
        self.coded.next.status = self.was_damaged.val();
        self.was_damaged.next = self.plain.val().status & self.damaged.val();
        self.coded.next.data = self.key.val();
        if self.kind.inverts.val() {
            self.coded.next.data = self.key.val() ^ self.kind.ones.val();
        }
        if self.kind.widens.val() {
            self.coded.next.index = 0.into();
            if self.kind.is_signed.val() && self.kind.is_negative.val() {
                self.coded.next.data = self.value.val() | !self.kind.ones.val();
                self.coded.next.index = self.all_index.val();
            }
        }

        // A NaN gets the least key, which decodes as a quiet NaN.
        self.exponent.next = self.single.val();
        if self.plain.val().datatype.get_bit(0) {
            self.exponent.next = self.double.val();
        }
        self.fraction.next = (self.kind.ones.val() >> 1) ^ self.exponent.val();
        if self.kind.orders_float.val()
            && (self.value.val() & self.exponent.val()) == self.exponent.val()
            && (self.value.val() & self.fraction.val()).any()
        {
            self.coded.next.data = 0.into();
            if !(self.value.val() & self.fraction.val() & (self.exponent.val() >> 1)).any() {
                self.coded.next.status = self.was_damaged.val() | self.invalid.val();
            }
        }

        if self.plain.val().op <= self.code.broadcast.val() {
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

/// Makes the word that leaves upwards: a combined one, or one that names a timeout. At the root it
/// turns the result back into its type.
///
/// It is combinational, and grows with the width of a word.
#[derive(LogicBlock, Documented)]
pub(super) struct Decoder {
    about: About,
    code: Ops,
    /// What the children's words have come to.
    pub(super) combined: Wire<In, Term>,
    /// What has come with them.
    pub(super) up_tag: Wire<In, UpTag>,
    /// This router is the root, so the word is the result.
    pub(super) is_final: Bit<In>,
    /// The router's number, for a timeout to name.
    pub(super) router: Wire<In>,
    /// The word that leaves.
    pub(super) term: Wire<Out, Term>,
    kind: OpDecoder,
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
            code: Ops::new(4),
            about: About::of::<Self>("collective_decoder"),
            combined: Wire::like(&Term::operand(fabric, sizes)),
            up_tag: Wire::like(&UpTag::shape(sizes.trees)),
            is_final: Bit::default(),
            router: Wire::new(index_bits(sizes.routers + 1)),
            term: Wire::like(&term),
            kind: OpDecoder::new(sizes),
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
        self.kind.op.next = self.combined.val().op;
        self.kind.datatype.next = self.combined.val().datatype;
        self.kind.data.next = self.key.val();
        self.key.next = self.combined.val().data & self.kind.ones.val();
        if self.kind.inverts.val() {
            self.key.next = !self.combined.val().data & self.kind.ones.val();
        }
        self.fills.next = self.kind.is_signed.val() && self.kind.is_negative.val();
        self.fits.next = !(self.combined.val().data & !self.kind.ones.val()).any()
            && !self.combined.val().index.any();
        if self.fills.val() {
            self.fits.next = (self.combined.val().data | self.kind.ones.val()).all()
                && self.combined.val().index == self.all_index.val();
        }

        self.term.next = bits_as(self.combined.val(), &self.term);
        if self.is_final.val() {
            if self.combined.val().op != self.code.minloc.val()
                && self.combined.val().op != self.code.maxloc.val()
            {
                self.term.next.index = 0.into();
            }
            if self.combined.val().status.get_bits::<3>(0).any() {
                self.term.next.index = 0.into();
                self.term.next.status = self.combined.val().status.get_bits::<3>(0);
                if !self.combined.val().status.get_bit(1) {
                    self.term.next.data = 0.into();
                }
            } else if self.kind.orders_float.val() && !self.kind.is_negative.val() {
                self.term.next.data = self.key.val() ^ self.kind.ones.val();
            } else if self.kind.orders_signed.val() {
                self.term.next.data = self.key.val() ^ self.kind.top.val();
            } else {
                self.term.next.data = self.key.val();
                if self.kind.widens.val() && !self.fits.val() {
                    self.term.next.status = self.combined.val().status | self.overflow.val();
                }
            }
        }
        if self.up_tag.val().alarm {
            self.term.next = bits_as(0, &self.term);
            self.term.next.status = self.timeout.val();
            self.term.next.data =
                (bits(self.router.val(), self._width) << 8) | self.up_tag.val().missing;
        }
        self.term.next.valid = true;
        self.term.next.era = self.up_tag.val().era;
        self.term.next.tree = self.up_tag.val().tree;
    }
}
