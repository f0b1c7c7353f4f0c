use crate::FabricParams;
use crate::rtl::prelude::*;

const ABOUT: &str = "Turns an endpoint number into the digits of its address. A radix that is a \
    power of two costs nothing, any other a small divider. Where routers have unequal numbers of \
    endpoints it is a table. Combinational.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Address {
    about: About,
    pub(crate) number: Wire<In>,
    /// Whether the fabric has such an endpoint, and it receives; if not, `address` means nothing.
    pub(crate) exists: Bit<Out>,
    pub(crate) address: Wire<Out>,
    divider: Vec<Divider>,
    /// The number without its lower digits.
    rest: Vec<Wire<Local>>,
    digit: Vec<Wire<Local>>,
    /// Padded to a power of two, so that every number has an entry.
    addresses: Vec<Const>,
    has_table: Const<bool>,
    endpoints: Const,
    send_only: Vec<Const>,
    top: Const,
}

impl Address {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        let (top, address_bits) = (fabric.digits.len() - 1, fabric.address_bits());
        let rest_bits = |digit| {
            let below: usize = fabric.digits[..digit].iter().product();
            index_bits(fabric.endpoints.div_ceil(below))
        };
        let divider = |k| Divider::new(rest_bits(k), fabric.digits[k], rest_bits(k + 1));
        let table = fabric.addresses.iter().flat_map(|table| {
            let entry = |n: usize| table.get(n).map_or(0, |&address| address as usize);
            (0..1 << fabric.id_bits()).map(move |n| Const::new(bits(entry(n), address_bits)))
        });
        Self {
            about: About::new("address", ABOUT),
            number: Wire::new(fabric.id_bits()),
            exists: Bit::default(),
            address: Wire::new(address_bits),
            divider: (0..top).map(divider).collect(),
            rest: (0..=top).map(|k| Wire::new(rest_bits(k))).collect(),
            digit: (0..=top).map(|k| Wire::new(fabric.digit_field(k).len())).collect(),
            addresses: table.collect(),
            has_table: Const::new(fabric.addresses.is_some()),
            endpoints: Const::new(fabric.endpoints),
            send_only: fabric.send_only.iter().map(|&id| Const::new(id)).collect(),
            top: Const::new(top),
        }
    }
}

impl Logic for Address {
    #[hdl_gen]
    fn update(&mut self) {
        self.exists.next = self.number.val() < self.endpoints.val();
        for k in 0..self.send_only.len() {
            if self.number.val() == self.send_only[k].val() {
                self.exists.next = false;
            }
        }
        self.rest[0].next = self.number.val();
        for k in 0..self.divider.len() {
            self.divider[k].dividend.next = self.rest[k].val();
            self.digit[k].next = self.divider[k].remainder.val();
            self.rest[k + 1].next = self.divider[k].quotient.val();
        }
        self.digit[self.top.val().index()].next = self.rest[self.top.val().index()].val();
        if self.has_table.val() {
            self.address.next = self.addresses[self.number.val().index()].val();
        } else {
            self.address.next = self.digit.val();
        }
    }
}

/// Long division by a constant.
#[derive(LogicBlock)]
struct Divider {
    about: About,
    dividend: Wire<In>,
    quotient: Wire<Out>,
    remainder: Wire<Out>,
    /// By bit of the dividend: what is left after it, and before the divisor is taken off.
    left: Vec<Wire<Local>>,
    trial: Vec<Wire<Local>>,
    /// Zero, as wide as a trial.
    blank: Const,
    divisor: Const,
    shift: Const,
    is_shift: Const<bool>,
    steps: Const,
    /// Words, not bits: as one vector they would look like a loop to Verilator.
    goes_in: Vec<Wire<Local>>,
}

impl Divider {
    fn new(dividend_bits: usize, divisor: usize, quotient_bits: usize) -> Self {
        let remainder_bits = index_bits(divisor);
        let steps = if divisor.is_power_of_two() { 0 } else { dividend_bits };
        Self {
            about: About::new(format!("divide_by_{divisor}"), "Long division by a constant."),
            dividend: Wire::new(dividend_bits),
            quotient: Wire::new(quotient_bits),
            remainder: Wire::new(remainder_bits),
            left: many(steps + 1, || Wire::new(remainder_bits)),
            trial: many(steps, || Wire::new(remainder_bits + 1)),
            blank: Const::new(Word::zero(remainder_bits + 1)),
            divisor: Const::new(divisor),
            shift: Const::new(remainder_bits),
            is_shift: Const::new(steps == 0),
            steps: Const::new(steps),
            goes_in: many(steps, || Wire::new(1)),
        }
    }
}

impl Logic for Divider {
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
        if self.is_shift.val() {
            self.quotient.next = self.dividend.val().get_bits::<FIT>(self.shift.val().index());
            self.remainder.next = self.dividend.val().get_bits::<FIT>(0);
        } else {
            self.quotient.next = self.goes_in.val().get_bits::<FIT>(0);
            self.remainder.next = self.left[0].val();
        }
    }
}
