//! The choice among the inputs that ask for one output.

use flitsmith_formats::TRANSIT_PASSES;

const NOBODY: u16 = u16::MAX;

/// Each pair is for the endpoints, then the links.
pub(super) struct Arbiter {
    /// The best rank that has asked, and how far past `first` the nearest request of that rank is.
    rank: u8,
    nearest: [u16; 2],
    /// The input that comes first in the round robin.
    first: [u8; 2],
    /// How often the endpoints have been passed over since one of them won.
    passed: u8,
}

impl Arbiter {
    pub fn new() -> Self {
        Self { rank: u8::MAX, nearest: [NOBODY; 2], first: [0; 2], passed: 0 }
    }

    #[inline(always)]
    pub fn request(&mut self, input: u8, is_link: bool, rank: Option<u8>) {
        match rank {
            Some(rank) if rank < self.rank => (self.rank, self.nearest) = (rank, [NOBODY; 2]),
            Some(rank) if rank > self.rank => return,
            _ => {}
        }
        let group = usize::from(is_link);
        self.nearest[group] = self.nearest[group].min(input.wrapping_sub(self.first[group]).into());
    }

    /// Whether an input that has asked in this cycle is the one that wins. That ends the round.
    #[inline(always)]
    pub fn grants(&mut self, input: u8, is_link: bool) -> bool {
        let (group, [has_endpoint, has_link]) =
            (usize::from(is_link), self.nearest.map(|distance| distance != NOBODY));
        let is_for_link = has_link & (!has_endpoint | (usize::from(self.passed) < TRANSIT_PASSES));
        let wins = (is_link == is_for_link)
            & (self.nearest[group] == u16::from(input.wrapping_sub(self.first[group])));
        if wins {
            (self.first[group], self.nearest, self.rank) = (input + 1, [NOBODY; 2], u8::MAX);
            self.passed = (self.passed + u8::from(has_endpoint)) * u8::from(is_for_link);
        }
        wins
    }
}
