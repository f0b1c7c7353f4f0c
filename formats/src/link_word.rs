//! What a link with retry sends in each cycle, and the sizes that follow from it.

use crate::flit::Flit;
use crate::packet::PacketParams;
use crate::params::{Crc, FabricParams, Fec, LinkParams, RetryParams};
use crate::record::Value;
use crate::sideband::Sideband;
use crate::word::{Word, index_bits};

/// The cycles from a grant until its flit is on the link, and until a full link stops the grants.
const ROUTER_CYCLES: usize = 2;
const READY_CYCLES: usize = 3;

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

    /// The bits below its payload.
    pub fn status_bits(&self) -> usize {
        self.bits() - self.payload.bits()
    }
}

impl LinkParams {
    /// The sizes of its link layer, if it has one.
    pub fn layer(self, fabric: &FabricParams) -> Option<RetryParams> {
        let acknowledged_after = self.retry? + 2;
        let in_engine = fabric.collective.map_or(ROUTER_CYCLES, |sizes| sizes.depth(sizes.radix));
        let slack = in_engine + READY_CYCLES;
        let (data_bits, latency) = (fabric.router.data_bits, self.retry? / 2);
        let packed =
            self.board.map(|it| (it, it.most_flits(data_bits, latency, self.buffer_flits)));
        let replay_flits = match packed {
            // A packet is acknowledged only after the next has gone.
            Some((board, flits)) => {
                board.loop_flits(data_bits, latency, flits).max(2 * (flits + 1) + slack)
            }
            None => acknowledged_after + slack,
        }
        .next_power_of_two();
        let slots = fabric.slots(self.buffer_flits, true);
        let fields = Flit::on_link(fabric).fields().into_iter().map(|field| field.width);
        let sizes = [slots.vcs, slots.own, slots.shared, replay_flits, fabric.hint_bits()];
        let sizes = sizes.into_iter().chain(fabric.collective.map(|it| it.buffer_flits));
        let copies = fabric.multicast.map(|it| it.slots);
        let sizes = sizes.chain(copies).chain(fabric.multicast.map(|it| it.frame_flits));
        let hash = |hash: u64, size: usize| {
            (hash ^ size as u64).wrapping_mul(0x100_0000_01b3).rotate_left(23)
        };

        let mut retry = RetryParams {
            packets: None,
            has_every_total: self.board.is_some(),
            has_fec: self.fec,
            replay_flits,
            slack,
            total_bits: index_bits((slots.own + slots.shared).max(copies.unwrap_or(0)) + 1),
            hold_cycles: acknowledged_after,
            timeout: (16 * acknowledged_after).next_power_of_two().max(256),
            signature: fields.chain(sizes).chain(fabric.digits.clone()).fold(1, hash) >> 32,
        };
        if let Some((board, flits)) = packed {
            let packets = PacketParams::new(fabric, &retry, board, flits);
            let round_trip = 2 * packets.slowest_cycles() + 2 * acknowledged_after;
            let tail = packets.tail_symbols() * packets.phy.symbol_cycles;
            retry.hold_cycles += flits + 2 * (tail + packets.phy.latency());
            retry.timeout = (packets.phy.recovery_cycles() + round_trip).next_power_of_two();
            retry.packets = Some(packets);
        }
        Some(retry)
    }

    /// The sizes of its packets, if it joins two boards.
    pub fn packets(self, fabric: &FabricParams) -> Option<PacketParams> {
        self.board.and_then(|_| self.layer(fabric)?.packets)
    }

    /// The least and the most cycles that a flit takes to cross it while it is idle.
    pub fn crossing_cycles(self, fabric: &FabricParams) -> [usize; 2] {
        let in_packet = self.packets(fabric).map_or([0; 2], |it| it.first_flit_cycles());
        in_packet.map(|cycles| cycles + self.latency + self.added_round_trip() / 2)
    }

    /// The rate of one flow of long frames while both directions are busy, if it joins two boards.
    pub fn flits_per_cycle(self, fabric: &FabricParams) -> Option<f64> {
        let slots = fabric.slots(self.buffer_flits, true);
        Some(self.packets(fabric)?.flits_per_cycle_with(slots.own + slots.shared, self.latency))
    }
}

impl RetryParams {
    /// The width of a link word, or of a symbol, on the wires.
    pub fn cable_bits(&self, fabric: &FabricParams) -> usize {
        self.fec(fabric).map_or(self.checked_bits(fabric), Fec::bits)
    }

    /// Its forward error correction, if it has any.
    pub fn fec(&self, fabric: &FabricParams) -> Option<Fec> {
        self.has_fec.then(|| Fec { word_bits: self.checked_bits(fabric) })
    }

    /// Its width without that.
    pub fn checked_bits(&self, fabric: &FabricParams) -> usize {
        match self.packets {
            Some(packets) => packets.symbol_bits(),
            None => LinkWord::shape(fabric, self).bits() + self.crc(fabric).bits,
        }
    }

    /// The bits of [`hello`](Self::hello) that are sent. In a packet's status, they begin at the upper bit of its state.
    pub fn hello_bits(&self, fabric: &FabricParams) -> usize {
        self.packets
            .map_or(Flit::on_link(fabric).bits(), |it| it.status_symbols * it.payload_bits - 1)
    }

    /// The check on each link word.
    pub fn crc(&self, fabric: &FabricParams) -> Crc {
        Crc::for_message(LinkWord::shape(fabric, self).bits())
    }
}
