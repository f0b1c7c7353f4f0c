use super::divider::Divider;
use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;

/// Turns an endpoint number into the digits of its address. Where routers have unequal numbers of
/// endpoints it is a table.
///
/// It is combinational. A radix that is a power of two costs nothing, and any other a small
/// divider.
#[derive(LogicBlock, Documented)]
pub(crate) struct Address {
    about: About,
    /// The endpoint's number.
    pub(crate) number: Wire<In>,
    /// Whether the fabric has such an endpoint, and it receives; if not, `address` means nothing.
    pub(crate) exists: Bit<Out>,
    /// Its address.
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
            about: About::of::<Self>("address").inline(),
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
        self.rest[0].next = self.number.val().get_bits::<FIT>(0);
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
