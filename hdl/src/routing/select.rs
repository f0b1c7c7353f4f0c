use crate::parts::{PopCount, Product, numbers_by_bit};
use crate::rtl::prelude::*;
use flitsmith_formats::{DRAW_BITS, NodeParams};

/// Draws one of a set of links with even odds, and gives the one after it too. It finds the first by
/// halving the set.
///
/// It is combinational. Its size grows with the links, and its depth with the square of their logarithm.
#[derive(LogicBlock, Documented)]
pub(super) struct Select {
    about: About,
    /// A bit for each port of the set.
    pub(super) ports: Wire<In>,
    /// A random fraction.
    pub(super) draw: Wire<In>,
    /// The port that is drawn.
    pub(super) first: Wire<Out>,
    /// The next port of the set.
    pub(super) second: Wire<Out>,
    /// By step: the part of the set that has the drawn port, and how many of that lie below it.
    part: Vec<Wire<Local>>,
    rank: Vec<Wire<Local>>,
    /// By step: the members of the lower half, its size, and the bit of a port's number that it decides.
    lower: Vec<PopCount>,
    half: Vec<Const>,
    bit: Vec<Const>,
    /// By bit of the drawn port's number.
    is_upper: Vec<Bit<Local>>,
    whole: PopCount,
    scaled: Product,
    links: Wire<Local>,
    /// The links above the drawn one, or all if there are none; and the lowest of those.
    above: Wire<Local>,
    rest: Wire<Local>,
    next_link: Wire<Local>,
    has_bit: Vec<Const>,
    second_bit: Vec<Bit<Local>>,
    is_link: Const,
    all_but_lowest: Const,
    draw_bits: Const,
}

impl Select {
    pub(super) fn new(node: &NodeParams) -> Self {
        let (radix, steps) = (node.radix(), node.port_bits());
        let halves = || (0..steps).rev().map(|bit| 1usize << bit);
        let count_bits = index_bits(node.links.len() + 1);
        Self {
            about: About::of::<Self>(format!("select_{radix}"))
                .qualified(format!("with_{}_endpoints", node.endpoints))
                .inline_if(node.links.len() < 2),
            ports: Wire::new(radix),
            draw: Wire::new(DRAW_BITS),
            first: Wire::new(steps),
            second: Wire::new(steps),
            part: (0..=steps).rev().map(|bits| Wire::new(1 << bits)).collect(),
            rank: (0..=steps).rev().map(Wire::new).collect(),
            lower: halves().map(PopCount::new).collect(),
            half: halves().map(Const::new).collect(),
            bit: (0..steps).rev().map(Const::new).collect(),
            is_upper: many(steps, Bit::default),
            whole: PopCount::new(radix),
            scaled: Product::new(steps + DRAW_BITS, count_bits),
            links: Wire::new(radix),
            above: Wire::new(radix),
            rest: Wire::new(radix),
            next_link: Wire::new(radix),
            has_bit: numbers_by_bit(radix, steps),
            second_bit: many(steps, Bit::default),
            is_link: Const::new(!Word::zero(radix) << node.endpoints),
            all_but_lowest: Const::new(!bits(1, radix)),
            draw_bits: Const::new(DRAW_BITS),
        }
    }
}

impl Logic for Select {
    #[hdl_gen]
    fn update(&mut self) {
        self.links.next = self.ports.val() & self.is_link.val();
        self.whole.members.next = self.links.val();
        self.scaled.wide.next = self.draw.val();
        self.scaled.narrow.next = self.whole.count.val().get_bits::<FIT>(0);
        self.scaled.offset.next = 0.into();
        self.part[0].next = self.links.val();
        self.rank[0].next = self.scaled.total.val().get_bits::<FIT>(self.draw_bits.val().index());
        self.first.next = 0.into();
        self.second.next = 0.into();
        for k in 0..self.lower.len() {
            self.lower[k].members.next = self.part[k].val().get_bits::<FIT>(0);
            self.is_upper[self.bit[k].val().index()].next = false;
            self.part[k + 1].next = self.part[k].val().get_bits::<FIT>(0);
            self.rank[k + 1].next = self.rank[k].val().get_bits::<FIT>(0);
            if self.rank[k].val() >= self.lower[k].count.val() {
                self.is_upper[self.bit[k].val().index()].next = true;
                self.part[k + 1].next =
                    self.part[k].val().get_bits::<FIT>(self.half[k].val().index());
                self.rank[k + 1].next =
                    (self.rank[k].val() - self.lower[k].count.val()).get_bits::<FIT>(0);
            }
            self.second_bit[k].next = (self.next_link.val() & self.has_bit[k].val()).any();
            self.first.next = self.is_upper.val();
            self.second.next = self.second_bit.val();
        }

        self.above.next = self.links.val() & (self.all_but_lowest.val() << self.first.val());
        self.rest.next = self.links.val();
        if self.above.val().any() {
            self.rest.next = self.above.val();
        }
        self.next_link.next = self.rest.val() & !(self.rest.val() - 1);
    }
}
