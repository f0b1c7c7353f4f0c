//! The order of the message classes in each cycle.

use flitsmith_formats::FabricParams;
use std::iter::repeat_n;

#[derive(Clone)]
pub(super) struct Classes {
    /// By cycle, over and over: the class that goes first whatever its priority.
    turns: Vec<Option<u8>>,
    priorities: Vec<u8>,
    first_cycle: u64,
}

impl Classes {
    /// `None` with one class.
    pub fn new(params: &FabricParams, first_cycle: u64) -> Option<Self> {
        let cycles =
            |(class, cycles): (Option<usize>, _)| repeat_n(class.map(|it| it as u8), cycles);
        (params.router.message_classes > 1).then(|| Self {
            turns: params.router.turns().into_iter().flat_map(cycles).collect(),
            priorities: params.router.classes().map(|class| class.priority as u8).collect(),
            first_cycle,
        })
    }

    /// A lower rank goes first.
    pub fn rank(&self, now: u64, class: usize) -> u8 {
        let cycle = ((now - self.first_cycle) as usize).checked_rem(self.turns.len());
        match cycle.and_then(|cycle| self.turns[cycle]) == Some(class as u8) {
            true => 0,
            false => 1 + self.priorities[class],
        }
    }
}
