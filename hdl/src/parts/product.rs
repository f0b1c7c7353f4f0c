use crate::rtl::prelude::*;

/// Multiplies by shifts and sums, and adds an offset. A multiplier block is slower for so few bits.
///
/// It is combinational, and grows with the width of the total times that of the narrow factor.
#[derive(LogicBlock, Documented)]
pub(crate) struct Product {
    about: About,
    /// One factor, as wide as the total.
    pub(crate) wide: Wire<In>,
    /// The other.
    pub(crate) narrow: Wire<In>,
    /// What is added.
    pub(crate) offset: Wire<In>,
    /// The result.
    pub(crate) total: Wire<Out>,
    term: Vec<Wire<Local>>,
    sum: Vec<Wire<Local>>,
    steps: Const,
}

impl Product {
    pub(crate) fn new(width: usize, narrow_bits: usize) -> Self {
        Self {
            about: About::of::<Self>("product").inline(),
            wide: Wire::new(width),
            narrow: Wire::new(narrow_bits),
            offset: Wire::new(width),
            total: Wire::new(width),
            term: many(narrow_bits, || Wire::new(width)),
            sum: many(narrow_bits + 1, || Wire::new(width)),
            steps: Const::new(narrow_bits),
        }
    }
}

impl Logic for Product {
    #[hdl_gen]
    fn update(&mut self) {
        self.sum[0].next = self.offset.val();
        for k in 0..self.term.len() {
            self.term[k].next = 0.into();
            if self.narrow.val().get_bit(k) {
                self.term[k].next = self.wide.val() << k;
            }
            self.sum[k + 1].next = self.sum[k].val() + self.term[k].val();
        }
        self.total.next = self.sum[self.steps.val().index()].val();
    }
}
