//! The stages between a user's memory-mapped bus and the fabric's streams.

use super::{BeatShape, MemoryChoice};
use crate::word::index_bits;

/// The reads, and the writes, that one interface can have in flight.
pub const TRANSACTIONS: usize = 8;
/// The most beats that a manager's interface keeps room for: two of the longest bursts.
const MOST_REPLY_BEATS: usize = 512;
/// The width of `len` in AXI4, and in the bursts that a downsizer makes.
pub const LEN_BITS: usize = 8;
/// See [`LEN_BITS`].
pub const RUN_BITS: usize = 4;
/// No burst crosses a multiple of two to this power.
pub const PAGE_BITS: usize = 12;
/// The width of the count of timeouts and resets, by which a manager's interface knows a late reply.
pub const EPOCH_BITS: usize = 3;

/// The values of AXI's `burst`.
pub mod burst {
    /// Every beat has the same address.
    pub const FIXED: u8 = 0;
    /// The address rises.
    pub const INCR: u8 = 1;
    /// It rises, and wraps at a multiple of the burst's length.
    pub const WRAP: u8 = 2;
}

/// The widths of an AXI4 bus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BusShape {
    /// Of its data, in bytes; a power of two.
    pub bytes: usize,
    /// Of its addresses.
    pub address_bits: usize,
    /// Of its IDs.
    pub id_bits: usize,
    /// Of `len`; 0 if every transaction is one beat.
    pub len_bits: usize,
}

impl BusShape {
    /// The `size` of a beat that fills it.
    pub fn size(self) -> usize {
        index_bits(self.bytes)
    }
}

/// The addresses of one subordinate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// Its endpoint.
    pub endpoint: usize,
    /// Its first address.
    pub base: usize,
    /// In bytes.
    pub size: usize,
}

impl Window {
    /// Its last address.
    pub fn last(self) -> usize {
        self.base + (self.size - 1)
    }

    /// The low bits in which its addresses differ. Only those travel.
    pub fn offset_bits(self) -> usize {
        (usize::BITS - (self.base ^ self.last()).leading_zeros()) as usize
    }
}

/// What all the bus interfaces of a fabric have in common.
#[derive(Clone, Copy, Debug)]
pub struct BusParams {
    /// The beats that an interface gives to the fabric.
    pub sent: BeatShape,
    /// Those that it gets. They have `error` if the fabric can lose or damage a frame.
    pub received: BeatShape,
    /// The most [`Window::offset_bits`].
    pub offset_bits: usize,
    /// The most [`BusShape::len_bits`] at any manager's interface.
    pub len_bits: usize,
    /// The most [`BusShape::id_bits`] of a manager, if AXI4 managers can meet AXI4 subordinates.
    pub id_bits: Option<usize>,
    /// Some beats are narrower than a flit.
    pub has_narrow_beats: bool,
    /// See [`TRANSACTIONS`].
    pub transactions: usize,
    /// The form of the buffers.
    pub memory: MemoryChoice,
}

impl BusParams {
    /// Whether replies can fail to come, so that they are numbered and timed.
    pub fn is_lossy(&self) -> bool {
        self.received.error > 0
    }

    /// The beats that a manager's interface has room for, if its `len` has this width.
    pub fn reply_beats(&self, len_bits: usize) -> usize {
        (self.transactions << len_bits).min(MOST_REPLY_BEATS)
    }

    /// The width of a request's tag: an epoch, and above it the place of its first reply.
    pub fn tag_bits(&self) -> usize {
        let place_bits = index_bits(self.reply_beats(self.len_bits)) + 1;
        if self.is_lossy() { EPOCH_BITS + place_bits } else { 0 }
    }

    /// The bits of a request's header that one flit carries, beside the one that says that more follow.
    pub fn word_bits(&self) -> usize {
        9 * self.sent.bytes - 1
    }
}

/// What a stage does. Requests pass from its first bus to its second.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BusStage {
    /// Turns a manager's transactions into frames.
    Manager {
        /// The subordinates that it reaches.
        windows: Vec<Window>,
        /// In cycles; a power of two.
        timeout: usize,
    },
    /// Turns frames into a subordinate's transactions.
    Subordinate {
        /// Its own addresses.
        window: Window,
        /// In cycles; a power of two.
        timeout: usize,
    },
    /// Puts each beat on its lanes of a wider bus.
    Upsize,
    /// Cuts beats to a bus that is no wider, and bursts to what its `len` can say.
    Downsize,
    /// Turns a Wishbone manager's transfers into transactions.
    FromWishbone {
        /// It has `stall`.
        is_pipelined: bool,
    },
    /// Turns transactions of one beat into transfers of a Wishbone subordinate.
    ToWishbone {
        /// It has `stall`.
        is_pipelined: bool,
    },
    /// Passes on only the writes that have every strobe, for a subordinate that has none.
    WholeWords,
}
