use crate::rtl::prelude::*;
use flitsmith_formats::RouterParams;

/// Weighted round robin among message classes: each in turn goes first for a stretch of cycles that
/// is as long as its weight or its least share says.
///
/// Its output comes from a register. It has one counter, and a comparison for each class.
#[derive(LogicBlock, Documented)]
pub(crate) struct WeightedRoundRobin {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// A bit for the message class that goes first in this cycle, if one does.
    pub(crate) turn: Wire<Out>,
    whose: Reg,
    cycles: Reg,
    /// By stretch: its value of `whose`, that of `cycles` at its end, and the turn that follows.
    own: Vec<Const>,
    ends: Vec<Const>,
    following: Vec<Const>,
}

impl WeightedRoundRobin {
    pub(crate) fn new(router: &RouterParams) -> Self {
        let (turns, count) = (router.turns(), router.turn_bits());
        let whose = |turn: usize| bits(turns[turn].0.map_or(0usize, |class| 1 << class), count);
        let longest = turns.iter().map(|(_, cycles)| *cycles).max().unwrap_or(0);
        Self {
            about: About::of::<Self>("weighted_round_robin"),
            clock: Wire::default(),
            turn: Wire::new(count),
            whose: Reg::reset_to(&whose(0)),
            cycles: Reg::new(index_bits(longest)),
            own: (0..turns.len()).map(|turn| Const::new(whose(turn))).collect(),
            ends: turns.iter().map(|(_, cycles)| Const::new(cycles - 1)).collect(),
            following: (1..=turns.len()).map(|it| Const::new(whose(it % turns.len()))).collect(),
        }
    }
}

impl Logic for WeightedRoundRobin {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, whose, cycles);
        self.turn.next = self.whose.q.val();
        self.cycles.d.next = self.cycles.q.val() + 1;
        for t in 0..self.ends.len() {
            if self.whose.q.val() == self.own[t].val() && self.cycles.q.val() == self.ends[t].val()
            {
                self.cycles.d.next = 0.into();
                self.whose.d.next = self.following[t].val();
            }
        }
    }
}
