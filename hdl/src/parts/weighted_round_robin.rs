use crate::rtl::prelude::*;
use flitsmith_formats::WEIGHT_CYCLES;

/// Weighted round robin among message classes: each in turn goes first for a stretch of cycles that
/// is as long as its weight says.
///
/// Its output comes from a register. It has one counter, and a comparison for each class.
#[derive(LogicBlock, Documented)]
pub(crate) struct WeightedRoundRobin {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// One-hot: the message class that goes first in this cycle.
    pub(crate) turn: Wire<Out>,
    whose: Reg,
    cycles: Reg,
    /// By class: the value of `cycles` at the end of its turn, and the turn that follows.
    ends: Vec<Const>,
    following: Vec<Const>,
}

impl WeightedRoundRobin {
    pub(crate) fn new(weights: &[usize]) -> Self {
        let (count, longest) =
            (weights.len(), weights.iter().max().map_or(0, |most| most * WEIGHT_CYCLES));
        Self {
            about: About::of::<Self>("weighted_round_robin"),
            clock: Wire::default(),
            turn: Wire::new(count),
            whose: Reg::reset_to(&bits(1, count)),
            cycles: Reg::new(index_bits(longest)),
            ends: weights.iter().map(|weight| Const::new(weight * WEIGHT_CYCLES - 1)).collect(),
            following: (1..=count).map(|class| Const::new(1usize << (class % count))).collect(),
        }
    }
}

impl Logic for WeightedRoundRobin {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, whose, cycles);
        self.turn.next = self.whose.q.val();
        self.cycles.d.next = self.cycles.q.val() + 1;
        for c in 0..self.ends.len() {
            if self.whose.q.val().get_bit(c) && self.cycles.q.val() == self.ends[c].val() {
                self.cycles.d.next = 0.into();
                self.whose.d.next = self.following[c].val();
            }
        }
    }
}
