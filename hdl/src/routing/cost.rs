use super::hop::Way;
use crate::parts::Product;
use crate::rtl::prelude::*;

/// The cost of a route: its load times its hops, plus a bias.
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
    product: Product,
    more_hops: Const,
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
            product: Product::new(width, hop_bits),
            more_hops: Const::new(bits(more_hops, hop_bits)),
        }
    }
}

impl Logic for Cost {
    #[hdl_gen]
    fn update(&mut self) {
        self.product.wide.next = self.way.val().load;
        self.product.narrow.next = self.more_hops.val() + self.way.val().hops;
        self.product.offset.next = self.bias.val();
        self.total.next = self.product.total.val();
    }
}
