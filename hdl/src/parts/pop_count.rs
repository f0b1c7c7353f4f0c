use crate::rtl::prelude::*;

/// Counts the bits that are set, in a tree of adders.
///
/// It is combinational, and grows with the number of bits.
#[derive(LogicBlock, Documented)]
pub(crate) struct PopCount {
    about: About,
    /// The bits to count.
    pub(crate) members: Wire<In>,
    /// How many of them are set.
    pub(crate) count: Wire<Out>,
    /// A binary heap, with the members as its leaves.
    sum: Vec<Wire<Local>>,
    joins: Const,
    _members: usize,
}

impl PopCount {
    pub(crate) fn new(members: usize) -> Self {
        Self {
            about: About::of::<Self>(format!("pop_count_{members}")).inline_if(members == 1),
            members: Wire::new(members),
            count: Wire::new(index_bits(members + 1)),
            sum: many(2 * members - 1, || Wire::new(index_bits(members + 1))),
            joins: Const::new(members - 1),
            _members: members,
        }
    }
}

impl Logic for PopCount {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self._members {
            self.sum[k + self.joins.val().index()].next = self.members.val().get_bit(k).into();
        }
        for k in 0..self.joins.val().index() {
            self.sum[k].next = self.sum[2 * k + 1].val() + self.sum[2 * k + 2].val();
        }
        self.count.next = self.sum[0].val();
    }
}
