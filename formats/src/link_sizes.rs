//! Chooses the sizes of a link layer and of its packets, from the widths of what they carry.

use crate::flit::Flit;
use crate::link_word::LinkWord;
use crate::packet::FlitRecord;
use crate::params::{
    BoardParams, CRCS, FabricParams, Fec, LinkParams, PacketParams, PhyKind, PhyParams,
    RetryParams, symbol_kind,
};
use crate::record::Value;
use crate::word::index_bits;

/// The cycles from a grant until its flit is on the link, and until a full link stops the grants.
const ROUTER_CYCLES: usize = 2;
const READY_CYCLES: usize = 3;

const PAYLOAD_BITS: std::ops::RangeInclusive<usize> = 8..=128;
/// A status has room for the state, that of the tables, and 12 bits of the signature.
const LEAST_STATUS_BITS: usize = 16;
/// A narrower symbol is taken if it gives this share of the best rate, as it costs less logic and less time.
const NEARLY: f64 = 0.97;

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

impl PacketParams {
    /// The narrowest symbols that fill whole cycles and carry long frames well.
    fn new(
        fabric: &FabricParams,
        retry: &RetryParams,
        board: BoardParams,
        most_flits: usize,
    ) -> Self {
        let record = FlitRecord::shape(fabric, retry);
        let status_bits = LinkWord::shape(fabric, retry).status_bits().max(LEAST_STATUS_BITS);
        let coded = |payload_bits: usize| {
            let word_bits = payload_bits + symbol_kind::BITS;
            if retry.has_fec { Fec { word_bits }.bits() } else { word_bits }
        };
        let sized = |symbol_cycles: usize| {
            let room = symbol_cycles * board.bits_per_cycle();
            let payload_bits = PAYLOAD_BITS.rev().find(|&bits| coded(bits) <= room)?;
            let [body_symbols, flit_symbols, status_symbols] =
                [record.body_bits(), record.bits(), status_bits]
                    .map(|bits| bits.div_ceil(payload_bits));
            let room = CRCS[CRCS.len() - 1].1 - status_symbols * payload_bits;
            let most_flits = most_flits.min(room / (flit_symbols * payload_bits + 1)).max(1);
            let BoardParams { kind, lanes, .. } = board;
            let mut sizes = Self {
                payload_bits,
                body_symbols,
                flit_symbols,
                status_symbols,
                most_flits,
                phy: PhyParams {
                    kind,
                    lanes,
                    symbol_bits: coded(payload_bits),
                    symbol_cycles,
                    patience: 0,
                },
            };
            // A replay waits for a packet in each direction, and its acknowledgement for one more.
            let replay =
                3 * sizes.slowest_cycles() + 2 * retry.hold_cycles + 4 * sizes.phy.latency();
            sizes.phy.patience = replay.next_power_of_two().max(1_024);
            Some(sizes)
        };
        // A far clock that is much faster must not bring more than a symbol a cycle.
        let least = if board.kind == PhyKind::Serdes { 1 } else { 2 };
        let most = coded(*PAYLOAD_BITS.end()).div_ceil(board.bits_per_cycle()).max(least);
        let choices = Vec::from_iter((least..=most).filter_map(sized));
        let best = choices.iter().map(Self::flits_per_cycle).fold(0.0, f64::max);
        let first = choices.into_iter().find(|it| it.flits_per_cycle() >= NEARLY * best);
        first.expect("the widest payload fits")
    }
}
