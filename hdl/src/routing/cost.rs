use super::hop::Way;
use crate::rtl::prelude::*;

/// The cost of a route: its load times its hops, plus a bias. It shifts and adds, as a multiplier
/// block is slower for so few bits.
///
/// It is combinational, and grows with the width of a load times that of a hop count.
#[derive(LogicBlock, Documented)]
pub(super) struct Cost {
    about: About,
    /// The route.
    pub(super) way: Wire<In, Way>,
    /// What is added.
    pub(super) bias: Wire<In>,
    /// The cost.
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
            about: About::of::<Self>("cost").qualified(if more_hops > 0 {
                "of_detour"
            } else {
                "of_minimal_route"
            }),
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
