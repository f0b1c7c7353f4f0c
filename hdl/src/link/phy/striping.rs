use crate::rtl::prelude::*;
use flitsmith_formats::PhyParams;

/// Deals the words of a symbol, lowest first, to the lanes that are in use. Each symbol begins on the first of those.
///
/// It follows a change of the lanes a cycle later. It has a small adder for each lane.
#[derive(LogicBlock, Documented)]
pub(super) struct Striping {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A bit for each lane that is in use.
    pub(super) used: Wire<In>,
    /// How many those are.
    pub(super) count: Wire<Out>,
    /// Symbols are crossing.
    pub(super) runs: Bit<In>,
    /// For one lane: which word of the symbol it has in this cycle. Beyond the last, it has none.
    pub(super) place: Vec<Wire<Out>>,
    /// The symbol ends in this cycle.
    pub(super) is_last: Bit<Out>,
    /// By lane, and then for all: the lanes below it that are in use.
    below: Vec<Wire<Local>>,
    rank: Vec<Reg>,
    width: Reg,
    /// The words of the symbol that have crossed.
    crossed: Reg,
    after: Wire<Local>,
    words: Const,
    lanes: Const,
}

impl Striping {
    pub(super) fn new(sizes: PhyParams) -> Self {
        let (count_bits, place_bits) = (index_bits(sizes.lanes + 1), Self::place_bits(sizes));
        let count = || Reg::data(&Word::zero(count_bits));
        Self {
            about: About::of::<Self>("striping"),
            clock: Wire::default(),
            used: Wire::new(sizes.lanes),
            count: Wire::new(count_bits),
            runs: Bit::default(),
            place: many(sizes.lanes, || Wire::new(place_bits)),
            is_last: Bit::default(),
            below: many(sizes.lanes + 1, || Wire::new(count_bits)),
            rank: many(sizes.lanes, count),
            width: count(),
            crossed: Reg::data(&Word::zero(place_bits)),
            after: Wire::new(place_bits),
            words: Const::new(sizes.symbol_words()),
            lanes: Const::new(sizes.lanes),
        }
    }

    fn place_bits(sizes: PhyParams) -> usize {
        index_bits(sizes.symbol_words() + sizes.lanes)
    }
}

impl Logic for Striping {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, width, crossed);
        self.below[0].next = 0.into();
        for l in 0..self.rank.len() {
            clock!(self, clock, rank[l]);
            self.below[l + 1].next = self.below[l].val() + self.used.val().get_bit(l);
            self.rank[l].d.next = self.below[l].val();
            self.place[l].next = self.crossed.q.val() + self.rank[l].q.val();
        }
        self.width.d.next = self.below[self.lanes.val().index()].val();
        self.count.next = self.width.q.val();
        self.after.next = self.crossed.q.val() + self.width.q.val();
        self.is_last.next = self.runs.val() && self.after.val() >= self.words.val();
        self.crossed.d.next = 0.into();
        if self.runs.val() && !self.is_last.val() {
            self.crossed.d.next = self.after.val();
        }
    }
}
