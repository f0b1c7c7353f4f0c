//! The numbers that size a link.

use super::{Crc, FabricParams};
use crate::rtl::prelude::{Value, index_bits};

/// The states of a link with retry, as its frames carry them.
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

/// The cycles from a grant until its flit is on the link, and until a full link stops the grants.
const ROUTER_CYCLES: usize = 2;
const READY_CYCLES: usize = 3;
/// At least once in this many cycles, a frame repeats the total of the next VC; a power of two.
pub const REFRESH_PERIOD: usize = 32;

/// The cycles for which a serial link holds each symbol, and those between two words.
pub const SYMBOL_CYCLES: usize = 3;
/// See [`SYMBOL_CYCLES`].
pub const GAP_CYCLES: usize = 12;
/// The flits that a serial link sends before the first is acknowledged, between unlike clocks too.
const SERIAL_FLITS: usize = 6;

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
    /// Between boards: the data wires in each direction. Otherwise 0.
    pub lanes: usize,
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
    /// The least cycles that it stays down, so that frames from before have left the cable.
    pub hold_cycles: usize,
    /// Cycles without progress until it is declared down; a power of two.
    pub timeout: usize,
    /// A hash of all that the two ends must agree on. The state of their tables goes below it.
    pub signature: u64,
    /// The cycles from one frame to the next.
    pub period: usize,
}

impl LinkParams {
    /// The credits that a busy link has out although nothing waits at its far end.
    pub fn in_flight(self) -> usize {
        let round_trip = 2 * self.latency + 5 + self.added_round_trip();
        (if self.lanes > 0 { 1 } else { round_trip }).min(self.buffer_flits)
    }

    /// The cycles that a link layer adds to the credit loop.
    pub fn added_round_trip(self) -> usize {
        self.retry.map_or(0, |_| 4)
    }

    /// The sizes of its link layer, if it has one.
    pub fn layer(self, fabric: &FabricParams) -> Option<RetryParams> {
        let acknowledged_after = self.retry? + 2;
        let in_engine = fabric.collective.map_or(ROUTER_CYCLES, |sizes| sizes.depth(sizes.radix));
        let slack = in_engine + READY_CYCLES;
        let unacknowledged = if self.lanes > 0 { SERIAL_FLITS } else { acknowledged_after };
        let replay_flits = (unacknowledged + slack).next_power_of_two();
        let slots = fabric.slots(self.buffer_flits, true);
        let fields = crate::format::flit(fabric).into_iter().map(|field| field.width);
        let sizes = [slots.vcs, slots.own, slots.shared, replay_flits, fabric.hint_bits()];
        let sizes = sizes.into_iter().chain(fabric.collective.map(|it| it.buffer_flits));
        let hash = |hash: u64, size: usize| {
            (hash ^ size as u64).wrapping_mul(0x100_0000_01b3).rotate_left(23)
        };
        // A serial frame also waits for its turn at each end.
        let acknowledged_after = acknowledged_after * if self.lanes > 0 { 3 } else { 1 };
        let mut retry = RetryParams {
            period: 1,
            replay_flits,
            slack,
            total_bits: index_bits(slots.total() + 1),
            hold_cycles: acknowledged_after,
            timeout: (16 * acknowledged_after).next_power_of_two().max(256),
            signature: fields.chain(sizes).chain(fabric.digits.clone()).fold(1, hash) >> 32,
        };
        if self.lanes > 0 {
            retry.period =
                SYMBOL_CYCLES * retry.cable_bits(fabric).div_ceil(self.lanes) + GAP_CYCLES;
        }
        Some(retry)
    }

    /// The cycles that its serialiser and the far end's deserialiser add to the latency.
    pub fn serial_latency(self, fabric: &FabricParams) -> usize {
        let layer = self.layer(fabric).filter(|_| self.lanes > 0);
        layer.map_or(0, |retry| retry.period - GAP_CYCLES + 2)
    }
}

impl RetryParams {
    /// The payload of a frame before the link is up, from a router whose tables are in this state.
    pub fn hello(&self, tables: u8) -> usize {
        ((self.signature as usize) << super::registers::tables::BITS | usize::from(tables)) << 1
    }

    /// The width of a sequence number.
    pub fn seq_bits(&self) -> usize {
        index_bits(self.replay_flits) + 1
    }

    /// The width of a frame with its check.
    pub fn cable_bits(&self, fabric: &FabricParams) -> usize {
        crate::link::Frame::shape(fabric, self).bits() + self.crc(fabric).bits
    }

    /// The check on each frame.
    pub fn crc(&self, fabric: &FabricParams) -> Crc {
        Crc::for_message(crate::link::Frame::shape(fabric, self).bits())
    }
}
