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
    /// If each lane of this many bytes has a `tuser` of its own, and not the beat one in all.
    pub lane_bytes: Option<usize>,
    /// RAMs that hold such beats have ECC.
    pub ecc: bool,
}

impl BeatShape {
    /// How many values of `tuser` a beat has.
    pub fn lanes(self) -> usize {
        self.lane_bytes.map_or(1, |lane_bytes| self.bytes / lane_bytes)
    }
}

/// How a stage changes the number of a beat's endpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Renumbering {
    /// Each number that it knows, and what it makes of that. Any other becomes all ones.
    pub pairs: Vec<[usize; 2]>,
    /// The width of the result.
    pub bits: usize,
}

/// What a stage does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Joins this many beats into one.
    Widen(usize),
    /// Cuts a beat into this many.
    Narrow(usize),
    /// Gives each lane of this many bytes the beat's `tuser`.
    Spread(usize),
    /// Gives the beat the OR of its lanes' `tuser`.
    Merge,
    /// Passes beats to another clock.
    Cross {
        /// Beats wait while the far side is in reset. Otherwise they are discarded.
        waits: bool,
    },
    /// Holds at least this many bytes for a slow sink.
    Buffer(usize, MemoryChoice),
    /// Passes on only whole frames, of up to this many bytes.
    Store(usize, MemoryChoice),
    /// Discards the frames for a sink that has taken nothing for this many cycles, a power of two.
    Drain(usize),
    /// Changes `tdest` or `tid`.
    Renumber(Renumbering),
}

impl Stage {
    /// The shape of a beat that leaves it.
    pub fn after(&self, shape: BeatShape) -> BeatShape {
        match *self {
            Self::Renumber(Renumbering { bits, .. }) => BeatShape { peer: bits, ..shape },
            Self::Widen(ratio) => BeatShape { bytes: shape.bytes * ratio, ..shape },
            Self::Narrow(ratio) => BeatShape { bytes: shape.bytes / ratio, ..shape },
            Self::Spread(lane_bytes) => BeatShape { lane_bytes: Some(lane_bytes), ..shape },
            Self::Merge => BeatShape { lane_bytes: None, ..shape },
            Self::Cross { .. } | Self::Store(..) | Self::Buffer(..) | Self::Drain(_) => shape,
        }
    }
}

/// The beats in a receive buffer of `capacity` bytes.
pub fn buffered_beats(capacity: usize, bytes: usize) -> usize {
    capacity.div_ceil(bytes).next_power_of_two().max(2)
}

/// The beats in the buffer for frames of `largest` bytes: room for one to arrive while one leaves.
pub fn stored_beats(largest: usize, bytes: usize) -> usize {
    (2 * largest.div_ceil(bytes)).next_power_of_two()
}
