//! The numbers that size a link.

use super::BoardParams;
use super::packet::PacketParams;
use crate::word::index_bits;

/// The states of a link with retry, as its link words carry them.
pub mod link_state {
    /// It is clearing up after a failure or a reset.
    pub const DOWN: u8 = 0;
    /// It sends its signature.
    pub const HELLO: u8 = 1;
    /// It has heard the same signature from the far end.
    pub const READY: u8 = 2;
    /// It carries flits.
    pub const UP: u8 = 3;
}

/// At least once in this many cycles, a link word repeats the total of the next VC; a power of two.
pub const REFRESH_PERIOD: usize = 32;

/// One end of a router-to-router link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LinkParams {
    /// Flits per VC, the same at both ends.
    pub buffer_flits: usize,
    /// Cycles from the far router to this one; 1 is the far router's output register.
    pub latency: usize,
    /// The far router wants to hear of this one's loads.
    pub reports: bool,
    /// If it has a link layer: the sum of the latencies of both directions.
    pub retry: Option<usize>,
    /// Its link layer corrects errors, which takes one of the cycles of `latency`.
    pub fec: bool,
    /// It joins two boards.
    pub board: Option<BoardParams>,
}

/// The sizes of a link layer.
#[derive(Clone, Copy, Debug)]
pub struct RetryParams {
    /// The depth of the replay buffer; a power of two.
    pub replay_flits: usize,
    /// The flits that can still come after it has stopped being ready.
    pub slack: usize,
    /// The width of a running total of credits.
    pub total_bits: usize,
    /// The least cycles that it stays down, so that link words from before have left the cable.
    pub hold_cycles: usize,
    /// Cycles without progress until it is declared down; a power of two.
    pub timeout: usize,
    /// A hash of all that the two ends must agree on. The state of their tables goes below it.
    pub signature: u64,
    /// Between boards, packets take the place of link words.
    pub packets: Option<PacketParams>,
    /// A link word has the credit total of every VC, and not of one.
    pub has_every_total: bool,
    /// Link words or symbols have forward error correction.
    pub has_fec: bool,
}

impl LinkParams {
    /// The credits that a busy link has out although nothing waits at its far end.
    pub fn in_flight(self) -> usize {
        let round_trip = 2 * self.latency + 5 + self.added_round_trip();
        (if self.board.is_some() { 1 } else { round_trip }).min(self.buffer_flits)
    }

    /// The same with a PHY in place of the registers that stand for its latency, if it joins two boards.
    pub fn before_phy(self) -> Self {
        let Some(board) = self.board else { return self };
        Self {
            latency: 1 + usize::from(self.fec),
            board: Some(BoardParams { has_phy: true, ..board }),
            ..self
        }
    }

    /// The cycles that a link layer adds to the credit loop.
    pub fn added_round_trip(self) -> usize {
        self.retry.map_or(0, |_| 4)
    }
}

impl RetryParams {
    /// The payload of a link word before the link is up, from a router whose tables are in this state.
    pub fn hello(&self, tables: u8) -> usize {
        ((self.signature as usize) << super::registers::tables::BITS | usize::from(tables)) << 1
    }

    /// The width of a sequence number.
    pub fn seq_bits(&self) -> usize {
        index_bits(self.replay_flits) + 1
    }
}
