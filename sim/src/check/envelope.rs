//! What the scoreboard carries beside each frame of a job's message.

use std::sync::atomic::{AtomicU64, Ordering};

/// What the destination of a message does with it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose {
    /// It matches a receive. `sequence` counts the sends between its two ranks.
    Receive { tag: u64, sequence: u64 },
    /// It is of one round of an exchange.
    Round { exchange: u32, round: u64 },
    /// Nothing waits for it.
    Flow,
}

/// One message, which all its frames share.
#[derive(Debug)]
pub(crate) struct Envelope {
    pub job: u16,
    /// The ranks that it is from and for.
    pub ranks: [u32; 2],
    pub bytes: u64,
    /// The cycle in which it was sent.
    pub start: u64,
    pub purpose: Purpose,
    /// Its flits that have not arrived.
    pub missing: AtomicU64,
}

impl Envelope {
    /// Takes any one of its frames, and says whether the message is whole.
    pub fn add_frame(&self, flits: u32) -> bool {
        self.missing.fetch_sub(flits.into(), Ordering::Relaxed) == u64::from(flits)
    }
}

/// Two messages are never the same.
impl PartialEq for Envelope {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Envelope {}
