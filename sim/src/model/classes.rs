//! The order of the message classes in each cycle.

use flitsmith_formats::{FabricParams, WEIGHT_CYCLES};

#[derive(Clone)]
pub(super) struct Classes {
    /// By stretch of cycles: the class that goes first. Empty for strict priority.
    turns: Vec<usize>,
    first_cycle: u64,
}

impl Classes {
    /// `None` with one class.
    pub fn new(params: &FabricParams, first_cycle: u64) -> Option<Self> {
        let turns = params
            .router
            .class_weights
            .iter()
            .enumerate()
            .flat_map(|(class, &weight)| vec![class; weight]);
        (params.router.message_classes > 1).then(|| Self { turns: turns.collect(), first_cycle })
    }

    /// A lower rank goes first.
    pub fn rank(&self, now: u64, class: usize) -> u8 {
        match self.turns.len() {
            0 => class as u8,
            count => u8::from(
                self.turns[(now - self.first_cycle) as usize / WEIGHT_CYCLES % count] != class,
            ),
        }
    }
}
