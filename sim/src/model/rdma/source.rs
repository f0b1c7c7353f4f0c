//! What a target keeps of each source.

use flitsmith_formats::rdma::{SEQ_BITS, SLOTS};

const NUMBERS: u32 = 1 << SEQ_BITS;

#[derive(Clone, Default)]
pub(super) struct Source {
    /// The latest sequence number that has been served.
    pub latest: Option<u32>,
    /// The receive of the send that it is in the middle of.
    pub receive: Option<u16>,
    /// What its last atomic found.
    pub old: u64,
    /// By the rest of a sequence number: that number, and how its packet ended.
    outcomes: [Option<(u32, usize)>; SLOTS],
}

impl Source {
    /// How far a number lies behind the latest, unless it is ahead.
    fn age(&self, seq: u32) -> Option<u32> {
        Some(self.latest?.wrapping_sub(seq) % NUMBERS).filter(|&age| age < NUMBERS / 2)
    }

    pub fn is_stale(&self, seq: u32) -> bool {
        self.age(seq).is_some_and(|age| age >= SLOTS as u32)
    }

    /// How a packet ended that is not stale, if it has been served.
    pub fn outcome(&self, seq: u32) -> Option<usize> {
        let (own, status) = self.age(seq).and(self.outcomes[seq as usize % SLOTS])?;
        (own == seq).then_some(status)
    }

    pub fn record(&mut self, seq: u32, status: usize) {
        self.outcomes[seq as usize % SLOTS] = Some((seq, status));
        if self.age(seq).is_none() {
            self.latest = Some(seq);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packets_are_told_apart_across_the_wrap_of_their_numbers() {
        let mut source = Source::default();
        source.record(NUMBERS - 2, 3);
        source.record(1, 0);
        assert_eq!(
            [NUMBERS - 2, NUMBERS - 1, 1, 2].map(|it| source.outcome(it)),
            [Some(3), None, Some(0), None]
        );
        assert_eq!(
            [NUMBERS - 7, NUMBERS - 6, 100].map(|it| source.is_stale(it)),
            [true, false, false]
        );
    }
}
