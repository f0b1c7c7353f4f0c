//! The choice among the inputs that ask for one output.

use flitsmith_formats::TRANSIT_PASSES;

const NOBODY: u16 = u16::MAX;

/// Each pair is for the endpoints, then the links.
#[derive(Clone)]
pub(super) struct Arbiter {
    /// The cycle of the requests, and their best rank.
    cycle: u32,
    /// How far past `first` the nearest request of that rank is.
    nearest: [u16; 2],
    rank: u8,
    /// The input that comes first in the round robin.
    first: [u8; 2],
    /// How often the endpoints have been passed over since one of them won.
    passed: u8,
}

impl Arbiter {
    pub fn new() -> Self {
        Self { cycle: u32::MAX, nearest: [NOBODY; 2], rank: 0, first: [0; 2], passed: 0 }
    }

    #[inline(always)]
    pub fn request(&mut self, now: u64, input: u8, is_link: bool, rank: u8) {
        let is_better = (self.cycle != now as u32) | (rank < self.rank);
        self.nearest = if is_better { [NOBODY; 2] } else { self.nearest };
        (self.cycle, self.rank) = (now as u32, if is_better { rank } else { self.rank });
        let distance = if rank == self.rank {
            input.wrapping_sub(self.first[usize::from(is_link)]).into()
        } else {
            NOBODY
        };
        self.nearest[usize::from(is_link)] = self.nearest[usize::from(is_link)].min(distance);
    }

    /// Gives the turn to the one input that asks.
    #[inline(always)]
    pub fn grant_alone(&mut self, input: u8, endpoints: u8) {
        self.first[usize::from(input >= endpoints)] = input + 1;
        self.passed *= u8::from(input >= endpoints);
    }

    /// Whether an input that has asked in this cycle is the one that wins. That takes its turn.
    #[inline(always)]
    pub fn grants(&mut self, input: u8, endpoints: u8) -> bool {
        let (group, [has_endpoint, has_link]) =
            (usize::from(input >= endpoints), self.nearest.map(|distance| distance != NOBODY));
        let is_for_link = has_link & (!has_endpoint | (usize::from(self.passed) < TRANSIT_PASSES));
        let wins = (group == usize::from(is_for_link))
            & (self.nearest[group] == u16::from(input.wrapping_sub(self.first[group])));
        if wins {
            (self.first[group], self.nearest) = (input + 1, [NOBODY; 2]);
            self.passed = (self.passed + u8::from(has_endpoint)) * u8::from(is_for_link);
        }
        wins
    }
}
