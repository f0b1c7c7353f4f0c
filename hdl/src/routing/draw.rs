use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;

/// Turns a random fraction into the digits of a via, with even odds for each place. It multiplies
/// by a constant for each digit, with shifts and sums, since a multiplier block lies too far away.
///
/// It is combinational, and grows with the width of a via.
#[derive(LogicBlock, Documented)]
pub(super) struct DrawVia {
    about: About,
    /// The random fraction.
    pub(super) fraction: Wire<In>,
    /// The via.
    pub(super) via: Wire<Out>,
    /// By digit: the fraction that is left for it, and that times its radix.
    rest: Vec<Wire<Local>>,
    scaled: Vec<Wire<Local>>,
    digit: Vec<Wire<Local>>,
    /// By digit, then bit of its radix: the product so far.
    sums: Vec<Vec<Wire<Local>>>,
    radix_bits: Const,
    /// As wide as `scaled`.
    radix: Vec<Const>,
    fraction_bits: Const,
}

impl DrawVia {
    pub(super) fn new(fabric: &FabricParams) -> Self {
        let (digits, width) = (fabric.via_digits(), fabric.via_draw_bits());
        let radix =
            |(radix, field): &(usize, std::ops::Range<usize>)| bits(*radix, width + field.len());
        let radix_bits = digits.iter().map(|(_, field)| field.len() + 1).max().unwrap_or(0);
        Self {
            about: About::of::<Self>("draw_via").inline(),
            fraction: Wire::new(width),
            sums: digits
                .iter()
                .map(|digit| many(radix_bits + 1, || Wire::new(radix(digit).bits())))
                .collect(),
            radix_bits: Const::new(radix_bits),
            via: Wire::new(fabric.via_bits()),
            rest: many(digits.len() + 1, || Wire::new(width)),
            scaled: digits.iter().map(|digit| Wire::new(radix(digit).bits())).collect(),
            digit: digits.iter().map(|(_, field)| Wire::new(field.len())).collect(),
            radix: digits.iter().map(|digit| Const::new(radix(digit))).collect(),
            fraction_bits: Const::new(width),
        }
    }
}

impl Logic for DrawVia {
    #[hdl_gen]
    fn update(&mut self) {
        self.rest[0].next = self.fraction.val();
        for k in 0..self.digit.len() {
            self.sums[k][0].next = 0.into();
            for b in 0..self.radix_bits.val().index() {
                self.sums[k][b + 1].next = self.sums[k][b].val();
                if self.radix[k].val().get_bit(b) {
                    self.sums[k][b + 1].next =
                        self.sums[k][b].val() + ((self.rest[k].val() | self.sums[k][0].val()) << b);
                }
            }
            self.scaled[k].next = self.sums[k][self.radix_bits.val().index()].val();
            self.digit[k].next =
                self.scaled[k].val().get_bits::<FIT>(self.fraction_bits.val().index());
            self.rest[k + 1].next = self.scaled[k].val().get_bits::<FIT>(0);
        }
        self.via.next = self.digit.val();
    }
}
