use crate::FabricParams;
use crate::rtl::prelude::*;

const ABOUT: &str = "Turns a random fraction into the digits of a via, with even odds for each \
    place. Combinational: a multiplication by a constant for each digit.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct DrawVia {
    about: About,
    pub(super) fraction: Wire<In>,
    pub(super) via: Wire<Out>,
    /// By digit: the fraction that is left for it, and that times its radix.
    rest: Vec<Wire<Local>>,
    scaled: Vec<Wire<Local>>,
    digit: Vec<Wire<Local>>,
    /// As wide as `scaled`.
    radix: Vec<Const>,
    fraction_bits: Const,
}

impl DrawVia {
    pub(super) fn new(fabric: &FabricParams) -> Self {
        let (digits, width) = (fabric.via_digits(), fabric.via_draw_bits());
        let radix =
            |(radix, field): &(usize, std::ops::Range<usize>)| bits(*radix, width + field.len());
        Self {
            about: About::new("draw_via", ABOUT),
            fraction: Wire::new(width),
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
            self.scaled[k].next = self.rest[k].val() * self.radix[k].val();
            self.digit[k].next =
                self.scaled[k].val().get_bits::<FIT>(self.fraction_bits.val().index());
            self.rest[k + 1].next = self.scaled[k].val().get_bits::<FIT>(0);
        }
        self.via.next = self.digit.val();
    }
}
