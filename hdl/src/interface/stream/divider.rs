//! Division by a constant.

use crate::rtl::prelude::*;

#[derive(SharedPorts, Documented)]
pub(crate) struct DividerPorts {
    /// The number to divide.
    pub(crate) dividend: Wire<In>,
    /// How often the divisor goes into it.
    pub(crate) quotient: Wire<Out>,
    /// What is left.
    pub(crate) remainder: Wire<Out>,
}

pub(crate) type Divider = Variant<DividerPorts>;

impl Divider {
    pub(crate) fn new(dividend_bits: usize, divisor: usize, quotient_bits: usize) -> Self {
        let remainder_bits = index_bits(divisor);
        let io = DividerPorts {
            dividend: Wire::new(dividend_bits),
            quotient: Wire::new(quotient_bits),
            remainder: Wire::new(remainder_bits),
        };
        if divisor.is_power_of_two() {
            let about = About::of::<Shift>("shift").inline();
            return Self::of(Shift { about, io, shift: Const::new(remainder_bits) });
        }
        Self::of(LongDivision {
            about: About::of::<LongDivision>(format!("divide_{dividend_bits}_bits_by_{divisor}")),
            io,
            left: many(dividend_bits + 1, || Wire::new(remainder_bits)),
            trial: many(dividend_bits, || Wire::new(remainder_bits + 1)),
            blank: Const::new(Word::zero(remainder_bits + 1)),
            divisor: Const::new(divisor),
            steps: Const::new(dividend_bits),
            goes_in: many(dividend_bits, || Wire::new(1)),
        })
    }
}

/// Division by a power of two. It is only wires.
#[derive(LogicBlock, Documented)]
struct Shift {
    about: About,
    io: DividerPorts,
    shift: Const,
}

impl Logic for Shift {
    #[hdl_gen]
    fn update(&mut self) {
        self.quotient.next = self.dividend.val().get_bits::<FIT>(self.shift.val().index());
        self.remainder.next = self.dividend.val().get_bits::<FIT>(0);
    }
}

/// Long division by a constant. It is combinational, with a comparison and a subtraction for each bit of
/// the dividend.
#[derive(LogicBlock, Documented)]
struct LongDivision {
    about: About,
    io: DividerPorts,
    /// By bit of the dividend: what is left after it, and before the divisor is taken off.
    left: Vec<Wire<Local>>,
    trial: Vec<Wire<Local>>,
    /// Zero, as wide as a trial.
    blank: Const,
    divisor: Const,
    steps: Const,
    /// Words, not bits: as one vector they would look like a loop to Verilator.
    goes_in: Vec<Wire<Local>>,
}

impl Logic for LongDivision {
    #[hdl_gen]
    fn update(&mut self) {
        self.left[self.steps.val().index()].next = 0.into();
        for k in 0..self.trial.len() {
            self.trial[k].next =
                ((self.left[k + 1].val() | self.blank.val()) << 1) | self.dividend.val().get_bit(k);
            self.goes_in[k].next = (self.trial[k].val() >= self.divisor.val()).into();
            self.left[k].next = self.trial[k].val().get_bits::<FIT>(0);
            if self.goes_in[k].val().any() {
                self.left[k].next = (self.trial[k].val() - self.divisor.val()).get_bits::<FIT>(0);
            }
        }
        self.quotient.next = self.goes_in.val().get_bits::<FIT>(0);
        self.remainder.next = self.left[0].val();
    }
}
