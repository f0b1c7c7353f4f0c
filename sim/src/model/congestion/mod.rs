//! Congestion control at one stream of one endpoint.

mod pacer;
mod scheduler;

pub(super) use pacer::Pacer;
pub(super) use scheduler::Scheduler;

use flitsmith_formats::verdict;

/// What a destination tells one source.
#[derive(Clone, Copy)]
pub(super) struct Notice {
    /// The endpoint at the other end.
    peer: u32,
    verdict: usize,
    delay: usize,
}

impl Notice {
    fn unpacked(peer: u32, word: u64) -> Self {
        let word = word as usize;
        Self { peer, verdict: word % (1 << verdict::BITS), delay: word >> verdict::BITS }
    }

    fn packed(self) -> u64 {
        (self.delay << verdict::BITS | self.verdict) as u64
    }

    fn is_grant(self) -> bool {
        ![verdict::KEEP, verdict::GROW].contains(&self.verdict)
    }
}
