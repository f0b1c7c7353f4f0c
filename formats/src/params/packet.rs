//! The numbers that size the packets of a link between boards, and the rate and latency that follow from them.

use super::board::{BoardParams, PhyKind, PhyParams};
use super::codes::{CRCS, Crc};

/// What a symbol ends.
pub mod symbol_kind {
    /// Nothing.
    pub const MORE: u8 = 0;
    /// A flit that is not the last of its frame.
    pub const BEAT: u8 = 1;
    /// A flit that is.
    pub const LAST: u8 = 2;
    /// A packet.
    pub const END: u8 = 3;
    /// The width of those.
    pub const BITS: usize = 2;
}

/// The check on each packet. It covers [`CRC_PREFIX`], then each payload, and after that of a flit's last symbol whether that
/// is `LAST`. An error in a kind moves the bits after it, and is missed by chance alone, so this is the widest check.
pub const PACKET_CRC: Crc = CRCS[CRCS.len() - 1].0;
/// It is neither 0 nor 1, which are what a packet leaves behind if its `END` is taken for the end of a flit.
pub const CRC_PREFIX: u8 = 0b101;

/// What the routers and the link layers add to a credit's way round; and that with the heads and tails of packets.
const ROUTER_CYCLES: usize = 12;
const TURN_CYCLES: usize = ROUTER_CYCLES + 16;

impl BoardParams {
    /// The flits in a packet at which its overhead is small.
    fn wanted_flits(self, data_bits: usize) -> usize {
        let (bits, flits) = if self.kind == PhyKind::Serdes { (1_792, 56) } else { (768, 24) };
        usize::div_ceil(bits, data_bits).clamp(2, flits)
    }

    /// The flits that it sends while a credit goes round, if both directions are full of packets of so many flits.
    /// `latency` is that of one direction.
    pub(crate) fn loop_flits(self, data_bits: usize, latency: usize, flits: usize) -> usize {
        let beat_bits = (data_bits + data_bits / 8).max(self.bits_per_cycle());
        2 * flits + (flits + 2 * latency + TURN_CYCLES) * self.bits_per_cycle() / beat_bits
    }

    /// The depth of a VC's buffer at which one flow fills it, over a cable of so many cycles.
    pub fn buffer_flits(self, data_bits: usize, cable: usize) -> usize {
        let flits = 2 * self.wanted_flits(data_bits) / 3;
        self.loop_flits(data_bits, cable + self.kind.usual_latency(), flits).next_power_of_two()
    }

    /// The most flits in a packet. The next packet can follow at once, if the buffer is deep enough for that.
    pub(crate) fn most_flits(self, data_bits: usize, latency: usize, buffer_flits: usize) -> usize {
        let wanted = self.wanted_flits(data_bits);
        let fitting =
            (1..=wanted).rfind(|&it| self.loop_flits(data_bits, latency, it) <= buffer_flits);
        fitting.unwrap_or(1).max(buffer_flits / 3).min(wanted)
    }
}

/// The sizes of a link's packets.
#[derive(Clone, Copy, Debug)]
pub struct PacketParams {
    /// The width of a symbol's payload.
    pub payload_bits: usize,
    /// The symbols of a flit without its head.
    pub body_symbols: usize,
    /// Those of one with it.
    pub flit_symbols: usize,
    /// Those of the status.
    pub status_symbols: usize,
    /// The most flits in a packet.
    pub most_flits: usize,
    /// What carries the symbols.
    pub phy: PhyParams,
}

impl PacketParams {
    /// Its width, without the check bits of FEC.
    pub fn symbol_bits(&self) -> usize {
        symbol_kind::BITS + self.payload_bits
    }

    /// The symbols of the CRC, which has zeros below it.
    pub fn crc_symbols(&self) -> usize {
        PACKET_CRC.bits.div_ceil(self.payload_bits)
    }

    /// Those of the status and the CRC.
    pub fn tail_symbols(&self) -> usize {
        self.status_symbols + self.crc_symbols()
    }

    /// A packet with so many flits ends with its frame. The half of a frame would hold the far router's output until the next.
    pub fn enough_flits(&self) -> usize {
        (2 * self.most_flits).div_ceil(3)
    }

    /// The symbols of a full packet in which so many flits have a head.
    fn symbols(&self, heads: usize) -> usize {
        let flits = heads * self.flit_symbols + (self.most_flits - heads) * self.body_symbols;
        flits + self.tail_symbols() + usize::from(self.phy.drops_gaps())
    }

    /// The rate of long frames, while credits last.
    pub fn flits_per_cycle(&self) -> f64 {
        self.most_flits as f64 / (self.symbols(1) * self.phy.symbol_cycles) as f64
    }

    /// The rate while both directions are busy, if a VC has so many credits. `latency` is that of one direction.
    pub(crate) fn flits_per_cycle_with(&self, credits: usize, latency: usize) -> f64 {
        let packets = 2 * self.symbols(1) * self.phy.symbol_cycles;
        let round = 2 * latency + ROUTER_CYCLES + packets + self.most_flits / 2;
        self.flits_per_cycle().min(credits as f64 / round as f64)
    }

    /// The cycles of the longest packet on the fewest lanes.
    pub fn slowest_cycles(&self) -> usize {
        self.symbols(self.most_flits) * self.phy.slowest_symbol_cycles()
    }

    /// The cycles that a flit takes in a run of frames of one flit.
    pub fn flit_cycles(&self) -> usize {
        (self.symbols(self.most_flits) * self.phy.symbol_cycles).div_ceil(self.most_flits)
    }

    /// The least and the most cycles by which a packet delays a flit that finds the link idle. It waits for the symbol
    /// that is leaving and for a gap, or for a CRC.
    pub fn first_flit_cycles(&self) -> [usize; 2] {
        let least = (self.flit_symbols + self.crc_symbols()) * self.phy.symbol_cycles + 2;
        [least, least + self.crc_symbols().max(2) * self.phy.symbol_cycles.max(2)]
    }
}
