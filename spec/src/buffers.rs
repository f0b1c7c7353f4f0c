//! How inputs queue their flits, and how many they hold. The defaults depend on the network.

use crate::Spec;
use crate::reader::{self, Reader};
use flitsmith_formats::{BLOCK_RAM_WORDS, Memory, MemoryChoice, Queueing};
use flitsmith_net::Network;

const FLITS: std::ops::RangeInclusive<usize> = 2..=1024;
const KINDS: [(&str, Queueing); 3] =
    [("vc", Queueing::Vc), ("banked", Queueing::Banked), ("voq", Queueing::Voq)];
const QUEUEING: &str = "router.queueing";
const BOARD_FLITS: &str = "link.board.buffer_flits";

/// The depth that fills LUT RAM, and the depths at which banks pay.
const SHALLOW: usize = 16;
const DEEP: [usize; 2] = [64, 256];
/// Banks are a default from this radix.
const LEAST_BANKED_RADIX: usize = 13;

#[derive(Clone, Copy)]
pub(crate) struct Buffers {
    pub queueing: Queueing,
    /// Flits for each VC at an input from an endpoint, a local link, a global link and another board.
    pub flits: [usize; 4],
    /// `routing.bias`, whose default grows with the buffers.
    pub bias: usize,
}

impl Buffers {
    /// With the defaults of a small router.
    pub fn read(reader: &mut Reader) -> Self {
        Self::read_with(reader, KINDS, SHALLOW)
    }

    /// The first of `kinds` is the default.
    fn read_with(reader: &mut Reader, kinds: [(&str, Queueing); 3], depth: usize) -> Self {
        let own = reader.number_or("router.buffer_flits", FLITS, depth);
        let [local, global, board] = ["local", "global", "board"]
            .map(|class| reader.number_or(&format!("link.{class}.buffer_flits"), FLITS, own));
        Self {
            queueing: reader.choice(QUEUEING, &kinds),
            flits: [own, local, global, board],
            bias: reader.number_or("routing.bias", 0..=65_535, 16 + own / 2),
        }
    }
}

impl Spec {
    /// Fills in the VCs that were chosen, and the queueing and the depth that suit `network`.
    pub fn fit(&mut self, network: &Network, vcs: usize) {
        reader::insert(&mut self.resolved, "router.vcs", vcs.into());
        let is_banked = match self.has_key(QUEUEING) {
            true => self.buffers.queueing == Queueing::Banked,
            false => self.gains_from_banks(network),
        };
        if is_banked {
            let [vc, banked, voq] = KINDS;
            let depth = (BLOCK_RAM_WORDS / vcs.next_power_of_two()).clamp(DEEP[0], DEEP[1]);
            self.buffers = Reader::amend(&self.entries, &mut self.resolved, |reader| {
                Buffers::read_with(reader, [banked, vc, voq], depth)
            });
        }
        if self.boards.parts.len() > 1 && !self.has_key(BOARD_FLITS) {
            let enough =
                self.boards.phy.buffer_flits(self.router.data_bits, self.boards.link.latency);
            self.buffers.flits[3] = enough.clamp(self.buffers.flits[0], *FLITS.end());
            reader::insert(&mut self.resolved, BOARD_FLITS, self.buffers.flits[3].into());
        }
    }

    /// One router's banks take most of an FPGA's block RAM. So a network of several has them only if
    /// its spec asks for deep buffers. The same holds with buses, whose frames go to one endpoint at a
    /// time. Format 1 and BookSim have no banks.
    fn gains_from_banks(&self, network: &Network) -> bool {
        let is_deep = match self.has_key("router.buffer_flits") {
            true => self.buffers.flits[0] >= DEEP[0],
            false => network.router_count() == 1 && self.streams.buses().next().is_none(),
        };
        is_deep
            && network.max_radix() >= LEAST_BANKED_RADIX
            && self.router.pipeline.is_pipelined
            && self.router.memory != MemoryChoice::Always(Memory::Lut)
            && self.format != Some(1)
            && self.booksim.is_none()
    }
}
