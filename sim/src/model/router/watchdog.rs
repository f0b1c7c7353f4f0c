//! The guard against starvation: it visits each input VC in turn, and stays until its head has left.

use crate::model::flit::Step;

/// The head flit of the visited VC, if it has been there since before this cycle's allocation.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    pub step: Step,
    pub eligible: bool,
}

/// With pipelined allocation: the cycles in which the watchdog learns that its queue was eligible, that it had a claim, and that
/// the claimed VC was free.
pub(super) struct Sightings {
    pub eligible_for: u64,
    pub claimed_for: u64,
    pub free_for: u64,
}

impl Sightings {
    pub const NONE: Self =
        Self { eligible_for: u64::MAX, claimed_for: u64::MAX, free_for: u64::MAX };
}

pub(super) struct Watchdog {
    /// The visited queue, counting port by port.
    pub at: usize,
    queues: usize,
    passed_over: usize,
    patience: usize,
    /// The output VC on which no frame may start.
    pub claim: Option<Step>,
    next_cycle: u64,
}

impl Watchdog {
    pub fn new(queues: usize, patience: usize, first_cycle: u64) -> Self {
        Self { at: 0, queues, passed_over: 0, patience, claim: None, next_cycle: first_cycle }
    }

    /// Accounts for the cycles before `now` that an empty router skipped.
    pub fn catch_up(&mut self, now: u64) {
        if now > self.next_cycle {
            self.at = (self.at + (now - self.next_cycle) as usize) % self.queues;
            self.passed_over = 0;
        }
        self.next_cycle = now + 1;
    }

    pub fn step(&mut self, waiting: Option<Waiting>) {
        let is_overdue = self.passed_over == self.patience;
        self.claim = waiting.filter(|_| is_overdue).map(|waiting| waiting.step);
        match waiting {
            Some(waiting) => self.passed_over += usize::from(waiting.eligible && !is_overdue),
            None => {
                self.passed_over = 0;
                self.at = if self.at + 1 == self.queues { 0 } else { self.at + 1 };
            }
        }
    }
}
