//! What a link with retry sends in each cycle, and the sizes that follow from it.

use crate::flit::Flit;
use crate::params::{Crc, FabricParams, Fec, GAP_CYCLES, LinkParams, RetryParams, SYMBOL_CYCLES};
use crate::record::Value;
use crate::sideband::Sideband;
use crate::word::{Word, index_bits};

/// The cycles from a grant until its flit is on the link, and until a full link stops the grants.
const ROUTER_CYCLES: usize = 2;
const READY_CYCLES: usize = 3;
/// The flits that a serial link sends before the first is acknowledged, between unlike clocks too.
const SERIAL_FLITS: usize = 6;

crate::record! {
    /// What crosses the link in one cycle. On the wires, its inverted CRC lies below it.
    LinkWord {
        /// One of [`link_state`](crate::link_state).
        state: Word,
        /// The sequence number of this flit, or of the next if there is none.
        seq: Word,
        /// The last `nak` that was acted on.
        epoch: bool,
        /// The sequence number that the sender of this word expects next.
        ack: Word,
        /// Toggles to ask for all flits from `ack` on again.
        nak: bool,
        /// A packed [`Sideband`].
        sideband: Word,
        /// A packed [`Flit`], or zero. During bring-up it holds [`RetryParams::hello`].
        payload: Word,
    }
}

impl LinkWord {
    /// The widths of its fields.
    pub fn shape(fabric: &FabricParams, retry: &RetryParams) -> Self {
        Self {
            state: Word::zero(2),
            seq: Word::zero(retry.seq_bits()),
            epoch: false,
            ack: Word::zero(retry.seq_bits()),
            nak: false,
            sideband: Word::zero(Sideband::shape(fabric, Some(retry)).bits()),
            payload: Word::zero(Flit::on_link(fabric).bits()),
        }
    }
}

impl LinkParams {
    /// The sizes of its link layer, if it has one.
    pub fn layer(self, fabric: &FabricParams) -> Option<RetryParams> {
        let acknowledged_after = self.retry? + 2;
        let in_engine = fabric.collective.map_or(ROUTER_CYCLES, |sizes| sizes.depth(sizes.radix));
        let slack = in_engine + READY_CYCLES;
        let unacknowledged = if self.lanes > 0 { SERIAL_FLITS } else { acknowledged_after };
        let replay_flits = (unacknowledged + slack).next_power_of_two();
        let slots = fabric.slots(self.buffer_flits, true);
        let fields = Flit::on_link(fabric).fields().into_iter().map(|field| field.width);
        let sizes = [slots.vcs, slots.own, slots.shared, replay_flits, fabric.hint_bits()];
        let sizes = sizes.into_iter().chain(fabric.collective.map(|it| it.buffer_flits));
        let copies = fabric.multicast.map(|it| it.slots);
        let sizes = sizes.chain(copies).chain(fabric.multicast.map(|it| it.frame_flits));
        let hash = |hash: u64, size: usize| {
            (hash ^ size as u64).wrapping_mul(0x100_0000_01b3).rotate_left(23)
        };
        // A serial word also waits for its turn at each end.
        let acknowledged_after = acknowledged_after * if self.lanes > 0 { 3 } else { 1 };
        let mut retry = RetryParams {
            period: 1,
            has_fec: self.fec,
            replay_flits,
            slack,
            total_bits: index_bits((slots.own + slots.shared).max(copies.unwrap_or(0)) + 1),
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
    /// The width of a link word on the wires.
    pub fn cable_bits(&self, fabric: &FabricParams) -> usize {
        self.fec(fabric).map_or(self.checked_bits(fabric), Fec::bits)
    }

    /// Its forward error correction, if it has any.
    pub fn fec(&self, fabric: &FabricParams) -> Option<Fec> {
        self.has_fec.then(|| Fec { word_bits: self.checked_bits(fabric) })
    }

    /// Its width with its CRC alone.
    pub fn checked_bits(&self, fabric: &FabricParams) -> usize {
        LinkWord::shape(fabric, self).bits() + self.crc(fabric).bits
    }

    /// The check on each link word.
    pub fn crc(&self, fabric: &FabricParams) -> Crc {
        Crc::for_message(LinkWord::shape(fabric, self).bits())
    }
}
