use crate::rtl::prelude::*;
use flitsmith_formats::{DRAW_BITS, NodeParams};

/// Draws one of a set of ports with even odds, and gives the one after it too.
///
/// It is combinational. Its size and its depth grow with the ports that a set can have.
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
    /// By port: how many of the set lie below it.
    below: Vec<Wire<Local>>,
    count: Wire<Local>,
    scaled: Wire<Local>,
    first_rank: Wire<Local>,
    second_rank: Wire<Local>,
    radix: Const,
    draw_bits: Const,
    _scaled_bits: usize,
}

impl Select {
    pub(super) fn new(node: &NodeParams) -> Self {
        let count_bits = index_bits(node.radix() + 1);
        Self {
            about: About::of::<Self>(format!("select_{}", node.radix())),
            ports: Wire::new(node.radix()),
            draw: Wire::new(DRAW_BITS),
            first: Wire::new(node.port_bits()),
            second: Wire::new(node.port_bits()),
            below: many(node.radix() + 1, || Wire::new(count_bits)),
            count: Wire::new(count_bits),
            scaled: Wire::new(count_bits + DRAW_BITS),
            first_rank: Wire::new(count_bits),
            second_rank: Wire::new(count_bits),
            radix: Const::new(node.radix()),
            draw_bits: Const::new(DRAW_BITS),
            _scaled_bits: count_bits + DRAW_BITS,
        }
    }
}

impl Logic for Select {
    #[hdl_gen]
    fn update(&mut self) {
        self.count.next = self.below[self.radix.val().index()].val();
        self.scaled.next = bits(self.count.val(), self._scaled_bits) * self.draw.val();
        self.first_rank.next = self.scaled.val().get_bits::<FIT>(self.draw_bits.val().index());
        self.second_rank.next = self.first_rank.val() + 1;
        if self.first_rank.val() + 1 == self.count.val() {
            self.second_rank.next = 0.into();
        }
        self.below[0].next = 0.into();
        self.first.next = 0.into();
        self.second.next = 0.into();
        for p in 0..self.radix.val().index() {
            self.below[p + 1].next = self.below[p].val() + self.ports.val().get_bit(p);
            if self.ports.val().get_bit(p) && self.below[p].val() == self.first_rank.val() {
                self.first.next = p.into();
            }
            if self.ports.val().get_bit(p) && self.below[p].val() == self.second_rank.val() {
                self.second.next = p.into();
            }
        }
    }
}
