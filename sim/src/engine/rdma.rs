//! The signals of one RDMA interface in one cycle.

/// An AXI4 burst of whole words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Burst {
    pub address: u32,
    pub words: u32,
}

/// A word that is written. Its bytes without a strobe are zero, on the bus to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Written {
    pub data: u64,
    pub strobes: u8,
    pub last: bool,
}

impl Written {
    /// The same with only the bytes that have a strobe.
    pub fn masked(self) -> Self {
        let mask = std::array::from_fn(|lane| (self.strobes >> lane & 1) * 0xff);
        Self { data: self.data & u64::from_le_bytes(mask), ..self }
    }
}

/// A word of a frame, or one that is read, which has no `peer`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Datum {
    pub data: u64,
    pub last: bool,
    pub error: bool,
    pub peer: u32,
}

/// What an interface drives. None of it depends on the inputs of its cycle. Its streams are for requests,
/// and then for replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Outputs {
    pub read: Option<Burst>,
    pub write: Option<Burst>,
    pub written: Option<Written>,
    /// On the bus to its registers: it takes the address of a write, its data, and the address of a read.
    pub is_ready: [bool; 3],
    /// Whether a write is refused; and what is read, with the same.
    pub answer: Option<bool>,
    pub value: Option<(u64, bool)>,
    pub irq: bool,
    pub sent: [Option<Datum>; 2],
    pub received_ready: [bool; 2],
}

/// What it is given.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Inputs {
    pub read_ready: bool,
    pub write_ready: bool,
    pub written_ready: bool,
    pub found: Option<Datum>,
    /// Whether a write to memory has failed.
    pub answer: Option<bool>,
    /// On the bus to its registers.
    pub store_address: Option<u16>,
    pub store: Option<Written>,
    pub load_address: Option<u16>,
    pub takes_answers: bool,
    pub sent_ready: [bool; 2],
    pub received: [Option<Datum>; 2],
}
