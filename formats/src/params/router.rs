//! The settings that go straight from a spec to the hardware and the model.

use super::pipeline::Pipeline;

/// Up to this many words, [`MemoryChoice::Auto`] takes LUT RAM.
const MOST_LUT_WORDS: usize = 128;

/// A form of RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// Read in the same cycle.
    Lut,
    /// Read on the clock edge.
    Block,
}

/// How buffers get their form of RAM. The fabric's timing is the same in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryChoice {
    /// LUT RAM for small buffers, block RAM for large ones.
    Auto,
    /// The same for every buffer.
    Always(Memory),
}

impl MemoryChoice {
    /// The form of a RAM of this depth.
    pub fn for_words(self, words: usize) -> Memory {
        match self {
            Self::Always(memory) => memory,
            Self::Auto if words <= MOST_LUT_WORDS => Memory::Lut,
            Self::Auto => Memory::Block,
        }
    }
}

/// The keys of `[router]` whose values do not depend on the network.
#[derive(Clone, Debug)]
pub struct RouterParams {
    /// The width of `tdata`.
    pub data_bits: usize,
    /// The width of a user's `tuser`.
    pub user_bits: usize,
    /// The streams of an endpoint in each direction. Each has an equal run of the VCs.
    pub message_classes: usize,
    /// By class: its share of a contended link. Empty if a lower class always goes first.
    pub class_weights: Vec<usize>,
    /// An input's VCs share their slots, and have a queue for each output.
    pub voq: bool,
    /// See [`Pipeline`].
    pub pipeline: Pipeline,
    /// The form of the buffers.
    pub memory: MemoryChoice,
    /// The crossbar is made of the multiplexers of ECP5 tiles.
    pub has_ecp5_muxes: bool,
    /// The watchdog's, if it is not to go by the radix.
    pub patience: Option<usize>,
    /// Buffers and writable tables correct one wrong bit in a word, and detect two.
    pub ecc: bool,
    /// Flits carry a check that the destination compares.
    pub end_to_end: bool,
}
