//! The stages between a user's stream and the fabric's own.

use super::MemoryChoice;

/// The beats that a clock crossing holds; more than the round trip of its pointers.
pub const CROSSING_BEATS: usize = 16;

/// The widths of a stream's signals.
#[derive(Clone, Copy, Debug, Default)]
pub struct BeatShape {
    /// Of `tdata`, in bytes.
    pub bytes: usize,
    /// `tdest` or `tid`.
    pub peer: usize,
    /// 0 or 1, as is the next.
    pub ordered: usize,
    /// The flag for a damaged frame.
    pub error: usize,
    /// `tuser`.
    pub user: usize,
}

/// What a stage does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Joins this many beats into one.
    Widen(usize),
    /// Cuts a beat into this many.
    Narrow(usize),
    /// Passes beats to another clock.
    Cross,
    /// Passes on only whole frames, of up to this many bytes.
    Store(usize, MemoryChoice),
}

impl Stage {
    /// The bytes of a beat that leaves it.
    pub fn bytes_after(self, bytes: usize) -> usize {
        match self {
            Self::Widen(ratio) => bytes * ratio,
            Self::Narrow(ratio) => bytes / ratio,
            Self::Cross | Self::Store(..) => bytes,
        }
    }
}

/// The beats in the buffer for frames of `largest` bytes: room for one to arrive while one leaves.
pub fn stored_beats(largest: usize, bytes: usize) -> usize {
    (2 * largest.div_ceil(bytes)).next_power_of_two()
}
