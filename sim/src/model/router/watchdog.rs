//! The guard against starvation: it visits each queue of a column in turn, and stays until its head has left.

use super::queue::Queue;
use crate::model::flit::Step;
use std::ops::Range;

pub(super) struct Watchdog {
    /// The visited queue, and all of its column's.
    pub at: usize,
    queues: Range<usize>,
    passed_over: usize,
    patience: usize,
    next_cycle: u64,
    /// With pipelined allocation: the cycles in which it learns that its queue was eligible, that it had a
    /// claim, and that the claimed VC was free.
    pub eligible_for: u64,
    pub claimed_for: u64,
    pub free_for: u64,
}

/// An output VC on which no frame may start in one cycle, but that of a watchdog's queue.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub column: usize,
    pub queue: usize,
    pub step: Step,
}

impl Watchdog {
    pub fn new(queues: Range<usize>, patience: usize, first_cycle: u64) -> Self {
        let [eligible_for, claimed_for, free_for] = [u64::MAX; 3];
        let (at, next_cycle) = (queues.start, first_cycle);
        Self {
            at,
            queues,
            passed_over: 0,
            patience,
            next_cycle,
            eligible_for,
            claimed_for,
            free_for,
        }
    }

    /// Takes one cycle, and accounts for those that its column was empty in. Gives the step to claim in the next.
    #[inline(always)]
    pub fn step(
        &mut self,
        now: u64,
        queues: &[Queue],
        is_eligible: impl FnOnce(&Queue) -> bool,
    ) -> Option<Step> {
        if now > self.next_cycle {
            let visits = self.at - self.queues.start + (now - self.next_cycle) as usize;
            (self.at, self.passed_over) = (self.queues.start + visits % self.queues.len(), 0);
        }
        self.next_cycle = now + 1;
        let queue = &queues[self.at];
        let (stays, is_overdue) = (queue.is_waiting(now), self.passed_over == self.patience);
        let passed_over = self.passed_over + usize::from(is_eligible(queue) & !is_overdue);
        self.passed_over = passed_over * usize::from(stays);
        self.at += usize::from(!stays);
        self.at = if self.at == self.queues.end { self.queues.start } else { self.at };
        (stays & is_overdue).then_some(queue.step)
    }

    /// It has just been round its column.
    pub fn is_at_start(&self) -> bool {
        self.at == self.queues.start
    }
}
