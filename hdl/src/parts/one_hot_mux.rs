use crate::rtl::prelude::*;

/// For each of the lowest `bits`, the numbers below `count` that have it set. These encode a one-hot word.
pub(crate) fn numbers_by_bit(count: usize, bits: usize) -> Vec<Const> {
    let has_bit = |bit| Word::concat((0..count).map(|number| (number >> bit & 1 == 1).into()));
    (0..bits).map(|bit: usize| Const::new(has_bit(bit))).collect()
}

/// One-hot multiplexer: a tree of ORs over the selected option.
///
/// It is combinational, and grows with the options times the width. An option whose select is
/// constant zero costs nothing.
#[derive(LogicBlock, Documented)]
pub(crate) struct OneHotMux<T: Value> {
    about: About,
    /// One-hot: the option to pass.
    pub(crate) select: Wire<In>,
    /// One of the options.
    pub(crate) option: Vec<Wire<In, T>>,
    /// Zero if nothing is selected.
    pub(crate) chosen: Wire<Out, T>,
    /// A binary heap: `k` joins `2k + 1` and `2k + 2`, and the options are the leaves.
    tree: Vec<Wire<Local>>,
    joins: Const,
}

impl<T: Value> OneHotMux<T> {
    pub(crate) fn new(shape: &T, options: usize) -> Self {
        Self {
            about: About::of::<Self>("one_hot_mux").inline(),
            select: Wire::new(options),
            option: many(options, || Wire::like(shape)),
            chosen: Wire::like(shape),
            tree: many(2 * options - 1, || Wire::new(shape.bits())),
            joins: Const::new(options - 1),
        }
    }
}

impl<T: Value> Logic for OneHotMux<T> {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.option.len() {
            self.tree[k + self.joins.val().index()].next = 0.into();
            if self.select.val().get_bit(k) {
                self.tree[k + self.joins.val().index()].next = self.option[k].val().into();
            }
        }
        for k in 0..self.joins.val().index() {
            self.tree[k].next = self.tree[2 * k + 1].val() | self.tree[2 * k + 2].val();
        }
        self.chosen.next = bits_as(self.tree[0].val(), &self.chosen);
    }
}
