use super::hop::Way;
use crate::rtl::prelude::*;

const ABOUT: &str = "The load of a way times its hops, and a bias. It shifts and adds, as a \
multiplier block is slower for so few bits. Combinational.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Cost {
    about: About,
    pub(super) way: Wire<In, Way>,
    pub(super) bias: Wire<In>,
    pub(super) total: Wire<Out>,
    hops: Wire<Local>,
    load: Wire<Local>,
    term: Vec<Wire<Local>>,
    sum: Vec<Wire<Local>>,
    more_hops: Const,
    steps: Const,
}

impl Cost {
    pub(super) fn new(way: &Way, more_hops: usize, width: usize) -> Self {
        let hop_bits = index_bits((1 << way.hops.bits()) + more_hops);
        Self {
            about: About::new("cost", ABOUT),
            way: Wire::like(way),
            bias: Wire::new(width),
            total: Wire::new(width),
            hops: Wire::new(hop_bits),
            load: Wire::new(width),
            term: many(hop_bits, || Wire::new(width)),
            sum: many(hop_bits + 1, || Wire::new(width)),
            more_hops: Const::new(bits(more_hops, hop_bits)),
            steps: Const::new(hop_bits),
        }
    }
}

impl Logic for Cost {
    #[hdl_gen]
    fn update(&mut self) {
        self.hops.next = self.more_hops.val() + self.way.val().hops;
        self.load.next = self.way.val().load;
        self.sum[0].next = self.bias.val();
        for k in 0..self.term.len() {
            self.term[k].next = 0.into();
            if self.hops.val().get_bit(k) {
                self.term[k].next = self.load.val() << k;
            }
            self.sum[k + 1].next = self.sum[k].val() + self.term[k].val();
        }
        self.total.next = self.sum[self.steps.val().index()].val();
    }
}
