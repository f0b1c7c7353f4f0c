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
        self.beyond(MOST_LUT_WORDS, words)
    }

    /// The same, where block RAM pays above `most_lut_words`.
    pub fn beyond(self, most_lut_words: usize, words: usize) -> Memory {
        match self {
            Self::Always(memory) => memory,
            Self::Auto if words <= most_lut_words => Memory::Lut,
            Self::Auto => Memory::Block,
        }
    }
}

/// How an input keeps its flits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queueing {
    /// A queue for each VC.
    Vc,
    /// The VCs share their slots, and have a queue for each output.
    Voq,
    /// A RAM for each column of outputs, with a queue for each VC.
    Banked,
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
    /// By class: its share of a contended link. It may be empty.
    pub class_weights: Vec<usize>,
    /// By class, if the spec describes them. There are then no weights.
    pub traffic_classes: Vec<TrafficClass>,

    /// See [`Pipeline`].
    pub pipeline: Pipeline,
    /// The form of the buffers.
    pub memory: MemoryChoice,
    /// The watchdog's, if it is not to go by the radix.
    pub patience: Option<usize>,
    /// Buffers and writable tables correct one wrong bit in a word, and detect two.
    pub ecc: bool,
    /// Flits carry a check that the destination compares.
    pub end_to_end: bool,
}

/// The keys of one `[[class]]`.
#[derive(Clone, Copy, Debug)]
pub struct TrafficClass {
    /// A lower one goes first.
    pub priority: usize,
    /// The share of a link that it gets whatever its priority.
    pub least_percent: usize,
    /// The share that it gets at most, even of an idle link.
    pub most_percent: usize,
    /// What its detours must save beyond the router's bias.
    pub bias: usize,
}

impl TrafficClass {
    /// One that has only a priority.
    pub fn of_priority(priority: usize) -> Self {
        Self { priority, least_percent: 0, most_percent: 100, bias: 0 }
    }
}
