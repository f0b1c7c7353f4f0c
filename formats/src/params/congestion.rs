//! The numbers that size congestion control.

use crate::word::index_bits;

/// The destinations that a source keeps account of at once.
pub const TRACKED_FLOWS: usize = 8;
/// The flits of a first window, and of a grant at level 0. Each level doubles that.
pub const LEAST_WINDOW: usize = 8;
/// A flow is held once it has fewer flits left than this. The rest covers the user's reaction time.
pub const RESERVE_FLITS: usize = 4;
/// The notices that can wait at a destination.
pub const NOTICE_QUEUE: usize = 16;
/// A destination's schedule leaves one cycle free after each two to this power.
pub const HEADROOM_BITS: usize = 5;

/// A cycle in which an endpoint is idle takes this many off the time that its backlog has lasted.
pub const IDLE_PENALTY: usize = 16;
/// A backlog of this many times the least is deep. It stretches the schedule by a whole cycle in each
/// cycle, where a lesser one may be chance and adds [`SHALLOW_STRETCH`] parts of one.
pub const DEEP_BACKLOGS: usize = 4;
/// See [`DEEP_BACKLOGS`].
pub const SHALLOW_STRETCH: usize = 2;
/// A destination tells its senders apart by a hash of this many bits.
pub const SENDER_HASH_BITS: usize = 5;
/// A backlog from this many senders is congestion after one period. Fewer may be bursts that meet by chance.
pub const CROWD: usize = 6;
/// The periods after which their backlog is congestion too; a power of two.
pub const LONG_PERIODS: usize = 8;

/// What the lowest bits of a notice say. Any other value is the level of a grant, whose delay is in
/// the bits above.
pub mod verdict {
    /// The width of one.
    pub const BITS: usize = 4;
    /// The destination is busy, and the source may send another window.
    pub const KEEP: usize = 14;
    /// It has room, and the source may double its window too.
    pub const GROW: usize = 15;
}

/// The sizes of congestion control.
#[derive(Clone, Copy, Debug)]
pub struct CongestionParams {
    /// At least the cycles to a far endpoint and back in the idle fabric; a power of two.
    pub round_trip: usize,
    /// The endpoints of the fabric.
    pub endpoints: usize,
    /// This many flits that wait for an endpoint in its router are a backlog.
    pub backlog: usize,
}

impl CongestionParams {
    /// `buffer_flits` is the depth of the smallest VC.
    pub fn new(round_trip: usize, endpoints: usize, buffer_flits: usize) -> Self {
        let round_trip = round_trip.next_power_of_two().clamp(32, 1 << 13);
        Self { round_trip, endpoints, backlog: buffer_flits.clamp(8, 64) }
    }

    /// The largest window. Half of it covers four round trips.
    pub fn most_window(&self) -> usize {
        8 * self.round_trip
    }

    /// The level whose grants would be as large, at which a destination stops scheduling.
    pub fn open_level(&self) -> usize {
        index_bits(self.most_window() / LEAST_WINDOW)
    }

    /// The period for which a backlog must last to be congestion.
    pub fn persistence(&self) -> usize {
        (2 * self.round_trip).max(256)
    }

    /// The cycles after which a source forgets a flow that has had no notice; a power of two. All
    /// the endpoints' first windows can be delivered in that time.
    pub fn timeout(&self) -> usize {
        (2 * LEAST_WINDOW * self.endpoints).max(16 * self.round_trip).next_power_of_two()
    }

    /// The width of a grant's delay. That has room for a frame of 256 flits from each endpoint.
    pub fn delay_bits(&self) -> usize {
        index_bits((256 * self.endpoints).max(self.timeout()))
    }

    /// The width of a notice.
    pub fn notice_bits(&self) -> usize {
        verdict::BITS + self.delay_bits()
    }
}
