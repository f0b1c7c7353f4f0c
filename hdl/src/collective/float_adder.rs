use crate::rtl::prelude::*;
use flitsmith_formats::trees::status;

record! {
    /// A number in the interchange format.
    Float {
        /// The significand without its leading bit.
        fraction: Word,
        /// The biased exponent.
        exponent: Word,
        /// The number is negative.
        sign: bool,
    }
}

record! {
    /// What is known of a sum before its significands are added.
    SpecialCases {
        /// The sum is not a number.
        nan: bool,
        /// The addition is invalid.
        invalid: bool,
        /// An operand is infinite, or not a number.
        infinite: bool,
        /// The sign of the larger operand.
        sign: bool,
        /// The sign that an exact zero would have.
        zero_sign: bool,
    }
}

/// IEEE 754 adder: round to nearest even, with subnormals, infinities and flags. Every NaN gives
/// the positive quiet NaN. A significand here has three bits below it for rounding, and one above
/// for a carry.
///
/// It takes a pair in each cycle, and gives its sum two cycles later. For w bits its shifters grow
/// with w log w.
#[derive(LogicBlock, Documented)]
pub(super) struct FloatAdder {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The first operand.
    pub(super) a: Wire<In>,
    /// The second operand.
    pub(super) b: Wire<In>,
    /// The sum of the operands of two cycles ago.
    pub(super) sum: Wire<Out>,
    /// Its overflow, invalid and inexact flags, as the bits of a status.
    pub(super) flags: Wire<Out>,
    overflow: Bit<Local>,
    invalid: Bit<Local>,
    inexact: Bit<Local>,
    larger: Wire<Local, Float>,
    smaller: Wire<Local, Float>,
    /// Subnormals count as having the exponent 1.
    larger_scale: Wire<Local>,
    smaller_scale: Wire<Local>,
    distance: Wire<Local>,
    unaligned: Wire<Local>,
    larger_is_nan: Bit<Local>,
    smaller_is_nan: Bit<Local>,
    differ: Bit<Local>,
    special: Reg<SpecialCases>,
    subtracts: Reg<bool>,
    scale: Reg,
    augend: Reg,
    addend: Reg,
    /// In steps of falling size, shifted left as far as the leading zeros and the scale allow.
    shifted: Vec<Wire<Local>>,
    scales: Vec<Wire<Local>>,
    verdict: Reg<SpecialCases>,
    is_zero: Reg<bool>,
    final_scale: Reg,
    normal: Reg,
    rounds_up: Bit<Local>,
    magnitude: Wire<Local>,
    step: Vec<Const>,
    step_mask: Vec<Const>,
    steps: Const,
    fraction_bits: Const,
    hidden_bit: Const,
    sign_bit: Const,
    infinity: Const,
    quiet_nan: Const,
    _wide: usize,
    _magnitude_bits: usize,
}

const _: () =
    assert!(status::OVERFLOW == 1 << 3 && status::INVALID == 1 << 4 && status::INEXACT == 1 << 5);

impl FloatAdder {
    /// For `width` 32 or 64.
    pub(super) fn new(width: usize) -> Self {
        let (exponent_bits, fraction_bits) = if width == 32 { (8, 23) } else { (11, 52) };
        let [fraction, exponent] = [fraction_bits, exponent_bits].map(Word::zero);
        let float = Float { fraction, exponent: exponent.clone(), sign: false };
        let special = SpecialCases {
            nan: false,
            invalid: false,
            infinite: false,
            sign: false,
            zero_sign: false,
        };
        let wide = fraction_bits + 5;
        let steps = || (0..index_bits(wide)).rev().map(|step| 1usize << step);
        let infinity = bits(!exponent.clone(), width) << fraction_bits;
        Self {
            about: About::of::<Self>(format!("float_adder_{width}")),
            clock: Wire::default(),
            a: Wire::new(width),
            b: Wire::new(width),
            sum: Wire::new(width),
            flags: Wire::new(status::INEXACT.ilog2() as usize + 1),
            overflow: Bit::default(),
            invalid: Bit::default(),
            inexact: Bit::default(),
            larger: Wire::like(&float),
            smaller: Wire::like(&float),
            larger_scale: Wire::like(&exponent),
            smaller_scale: Wire::like(&exponent),
            distance: Wire::like(&exponent),
            unaligned: Wire::new(wide),
            larger_is_nan: Bit::default(),
            smaller_is_nan: Bit::default(),
            differ: Bit::default(),
            special: Reg::data(&special),
            subtracts: Reg::data(&false),
            scale: Reg::data(&exponent),
            augend: Reg::data(&Word::zero(wide)),
            addend: Reg::data(&Word::zero(wide)),
            shifted: many(steps().len() + 1, || Wire::new(wide)),
            scales: many(steps().len() + 1, || Wire::like(&exponent)),
            verdict: Reg::data(&special),
            is_zero: Reg::data(&false),
            final_scale: Reg::data(&exponent),
            normal: Reg::data(&Word::zero(wide)),
            rounds_up: Bit::default(),
            magnitude: Wire::new(width - 1),
            step: steps().map(Const::new).collect(),
            step_mask: steps().map(|step| Const::new(!(!Word::zero(wide) >> step))).collect(),
            steps: Const::new(steps().len()),
            fraction_bits: Const::new(fraction_bits),
            hidden_bit: Const::new(bits(1, wide) << (fraction_bits + 3)),
            sign_bit: Const::new(bits(1, width) << (width - 1)),
            quiet_nan: Const::new(infinity.clone() | bits(1, width) << (fraction_bits - 1)),
            infinity: Const::new(bits(infinity, width - 1)),
            _wide: wide,
            _magnitude_bits: width - 1,
        }
    }
}

impl Logic for FloatAdder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, special, subtracts, scale, augend, addend);
        clock!(self, clock, verdict, is_zero, final_scale, normal);
        self.larger.next = bits_as(self.a.val(), &self.larger);
        self.smaller.next = bits_as(self.b.val(), &self.smaller);
        if bits(self.a.val(), self._magnitude_bits) < bits(self.b.val(), self._magnitude_bits) {
            self.larger.next = bits_as(self.b.val(), &self.larger);
            self.smaller.next = bits_as(self.a.val(), &self.smaller);
        }
        self.larger_is_nan.next =
            self.larger.val().exponent.all() && self.larger.val().fraction.any();
        self.smaller_is_nan.next =
            self.smaller.val().exponent.all() && self.smaller.val().fraction.any();
        self.differ.next = self.larger.val().sign != self.smaller.val().sign;
        self.subtracts.d.next = self.differ.val();
        self.special.d.next.infinite = self.larger.val().exponent.all();
        self.special.d.next.sign = self.larger.val().sign;
        self.special.d.next.zero_sign = self.larger.val().sign && self.smaller.val().sign;
        self.special.d.next.nan = self.smaller.val().exponent.all() && self.differ.val();
        self.special.d.next.invalid = self.smaller.val().exponent.all() && self.differ.val();
        if self.larger_is_nan.val() {
            self.special.d.next.nan = true;
            self.special.d.next.invalid = !self
                .larger
                .val()
                .fraction
                .get_bit(self.fraction_bits.val().index() - 1)
                || (self.smaller_is_nan.val()
                    && !self.smaller.val().fraction.get_bit(self.fraction_bits.val().index() - 1));
        }

        self.larger_scale.next = 1.into();
        self.augend.d.next = bits(self.larger.val().fraction, self._wide) << 3;
        if self.larger.val().exponent.any() {
            self.larger_scale.next = self.larger.val().exponent;
            self.augend.d.next =
                self.hidden_bit.val() | (bits(self.larger.val().fraction, self._wide) << 3);
        }
        self.smaller_scale.next = 1.into();
        self.unaligned.next = bits(self.smaller.val().fraction, self._wide) << 3;
        if self.smaller.val().exponent.any() {
            self.smaller_scale.next = self.smaller.val().exponent;
            self.unaligned.next =
                self.hidden_bit.val() | (bits(self.smaller.val().fraction, self._wide) << 3);
        }
        self.scale.d.next = self.larger_scale.val();
        self.distance.next = self.larger_scale.val() - self.smaller_scale.val();
        self.addend.d.next = (self.unaligned.val() >> self.distance.val())
            | (self.unaligned.val() & !(!bits(0, self._wide) << self.distance.val())).any();

        self.scales[0].next = self.scale.q.val();
        self.shifted[0].next = self.augend.q.val() + self.addend.q.val();
        if self.subtracts.q.val() {
            self.shifted[0].next = self.augend.q.val() - self.addend.q.val();
        }
        for k in 0..self.step.len() {
            self.shifted[k + 1].next = self.shifted[k].val();
            self.scales[k + 1].next = self.scales[k].val();
            if !(self.shifted[k].val() & self.step_mask[k].val()).any()
                && self.scales[k].val() >= self.step[k].val()
            {
                self.shifted[k + 1].next = self.shifted[k].val() << self.step[k].val();
                self.scales[k + 1].next = self.scales[k].val() - self.step[k].val();
            }
        }
        self.verdict.d.next = self.special.q.val();
        self.is_zero.d.next = !self.shifted[0].val().any();
        self.normal.d.next = self.shifted[self.steps.val().index()].val();
        self.final_scale.d.next = self.scales[self.steps.val().index()].val();

        // The leading one, if there is one, carries into the exponent.
        self.rounds_up.next = self.normal.q.val().get_bit(3)
            && (self.normal.q.val().get_bit(4) || self.normal.q.val().get_bits::<3>(0).any());
        self.magnitude.next = (bits(self.final_scale.q.val(), self._magnitude_bits)
            << self.fraction_bits.val())
            + (self.normal.q.val() >> 4)
            + self.rounds_up.val();
        self.invalid.next = self.verdict.q.val().invalid;
        self.overflow.next = !self.verdict.q.val().infinite
            && !self.is_zero.q.val()
            && (self.magnitude.val() & self.infinity.val()) == self.infinity.val();
        self.inexact.next = self.overflow.val()
            || (!self.verdict.q.val().infinite && self.normal.q.val().get_bits::<4>(0).any());
        self.flags.next = (bits(self.overflow.val(), 6) << 3)
            | (bits(self.invalid.val(), 6) << 4)
            | (bits(self.inexact.val(), 6) << 5);
        self.sum.next = self.magnitude.val();
        if self.verdict.q.val().sign {
            self.sum.next = self.sign_bit.val() | self.magnitude.val();
        }
        if self.verdict.q.val().nan {
            self.sum.next = self.quiet_nan.val();
        } else if self.verdict.q.val().infinite || self.overflow.val() {
            self.sum.next = self.infinity.val();
            if self.verdict.q.val().sign {
                self.sum.next = self.sign_bit.val() | self.infinity.val();
            }
        } else if self.is_zero.q.val() {
            self.sum.next = 0.into();
            if self.verdict.q.val().zero_sign {
                self.sum.next = self.sign_bit.val();
            }
        }
    }
}
