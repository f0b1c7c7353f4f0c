//! The map of the management registers.

use crate::word::index_bits;

/// One register of a router, or of each of its ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// Its name.
    pub name: &'static str,
    /// Its place among the router's words, or among a port's.
    pub index: usize,
    /// `r`, `w` or `rw`.
    pub access: &'static str,
    /// What it means.
    pub about: &'static str,
}

macro_rules! registers {
    ($(#[$doc:meta])* $list:ident: $($index:literal $name:ident $access:literal $about:literal)+) => {
        $(
            #[doc = $about]
            pub const $name: Register =
                Register { name: stringify!($name), index: $index, access: $access, about: $about };
        )+
        $(#[$doc])*
        pub const $list: &[Register] = &[$($name),+];
    };
}

registers! {
    /// The registers that a router has once.
    OF_ROUTER:
    0 ID "rw" "The router's number, with bit 31 set. Bit 30 is a mark that can be written and that a reset clears, by which a host tells that the counters have started again."
    1 PAUSE "rw" "Bit 0: the router's endpoints finish their frames and begin no other. Bit 8 + c: the same for message class c alone."
    2 BUSY "r" "Bit 0: since the last read of this, a frame was under way or a credit was out."
    3 ALARM "rw" "As ID if a link has died or come back, an error could not be corrected, or an endpoint is stalled; else 0. A write clears it."
    4 MID_FRAME "r" "The number of the last endpoint that is in mid-frame, with bit 31 set; else 0."
    5 BIAS "rw" "16 bits: what a detour must save, in flits times hops."
    6 UPSET "w" "With ECC, flips bits of the next flit stored at the port in bits 0 to 6, or with bit 7 of the next collective word there. Bits 8 to 19 and 20 to 31 each hold a bit's place plus one, or 0."
    7 DETOURS "r" "Frames that began their first detour here."
    8 UNROUTABLE "r" "Frames discarded because their table entry says so, or is damaged."
    9 CORRECTED "r" "Words that were read with one wrong bit."
    10 UNCORRECTED "r" "Words that were read with two."
    11 FLUSH "rw" "With writable trees, a bit for each tree: its words are thrown away, and its operations end with a timeout."
    12 TREES_BUSY "r" "A bit for each tree that has words on their way to a queue."
    13 TABLES "rw" "With writable tables or trees, write their state: 0 as built, 1 loading, 2 loaded. A reset gives 0, and a router at 0 ignores 2. A link comes up only if both ends are at 0, or both at 2. Reads as ID at 0; else 0."
    14 STALLED "r" "A stream that has not moved for `management.stall_timeout` cycles: bit 31, with bit 30 for a sink, the message class in bits 24 to 26 and the endpoint below. A source that stopped in mid-frame comes first, then the lowest class. Else 0."
    15 WAITING "r" "A bit for each message class in which a sink is not taking the beat that it is offered."
}

registers! {
    /// The registers that each port has.
    OF_PORT:
    0 FLITS "r" "Flits that left by the port."
    1 STALLS "r" "Cycles in which one of its VCs had no credit."
    2 LINK "r" "With retry. Bits 0 and 1: down, hello, ready or up. Bit 2: declared dead. Bit 3: the far end has other parameters, or none of its words can be read. Bit 4: its TABLES is in another state. With FEC, from bit 8: the link words that arrived wrong and were put right."
    3 CRC_ERRORS "r" "Damaged or missing link words while the link was up."
    4 RETRIES "r" "Replays that the far end asked for."
    5 DROPS "r" "Frames discarded because the link was dead, or the endpoint isolated. At an endpoint's port, also its frames for no endpoint."
    6 FRAMES_OUT "r" "Frames given to the link, dropped ones included."
    7 FRAMES_IN "r" "Frames that arrived whole. The far end's FRAMES_OUT less this is the frames lost."
    2 ISOLATE "rw" "At an endpoint's port, in place of LINK. Bit 0: a frame that it has begun is closed with `error`, and all others from and to it are discarded."
}

/// The word at which port 0's registers start, and the words that each port has.
pub const FIRST_PORT: usize = 16;
/// See [`FIRST_PORT`].
pub const PORT_WORDS: usize = 8;
/// The bit of [`LINK`] that says that the link is dead.
pub const DEAD: u32 = 4;
/// The bit of [`LINK`] that says that the far end was built otherwise.
pub const MISMATCHED: u32 = 8;
/// The bit of [`LINK`] that says that the link waits for a manager to load tables.
pub const OTHER_TABLES: u32 = 16;
/// The lowest bit of the count of corrections in [`LINK`], below which is the link's state.
pub const CORRECTIONS_BIT: usize = 8;
/// The bit of [`ID`] that a host sets, and a reset clears.
pub const MARK: u32 = 1 << 30;
/// The lowest of the bits of [`PAUSE`] for single message classes.
pub const FIRST_CLASS_BIT: usize = 8;
/// The bit of [`STALLED`] for a sink.
pub const SINK: u32 = 1 << 30;
/// The lowest bit of the message class in [`STALLED`].
pub const STALLED_CLASS_BIT: usize = 24;
/// The counters of faults, which have 32 bits whatever the others have.
pub const FAULT_COUNTERS: [Register; 5] = [UNROUTABLE, CORRECTED, UNCORRECTED, CRC_ERRORS, DROPS];

/// The values of [`TABLES`].
pub mod tables {
    /// The width of one.
    pub const BITS: usize = 2;
    /// The router has the tables and trees that it was built with.
    pub const BUILT: u8 = 0;
    /// A manager is about to load it.
    pub const LOADING: u8 = 1;
    /// It has what the manager has given all the routers.
    pub const LOADED: u8 = 2;
}

/// The responses of the AXI4-Lite port.
pub mod response {
    /// The access was made.
    pub const OKAY: u8 = 0;
    /// Its address is no whole word, or a router's reset swallowed the read.
    pub const SLVERR: u8 = 2;
    /// Its router is not on the chain.
    pub const DECERR: u8 = 3;
}

/// Marks a value that names a router or an endpoint.
pub const NAMED: u32 = 1 << 31;
/// The width of the bias register.
pub const BIAS_BITS: usize = 16;
/// The bit of [`UPSET`] that aims it at a port's collective queues.
pub const UPSET_TREES: usize = 128;
/// The width of each of the two places in the upset register.
pub const UPSET_PLACE_BITS: usize = 12;

/// The sizes of the management registers.
#[derive(Clone, Copy, Debug)]
pub struct ManagementParams {
    /// The routers of the fabric.
    pub routers: usize,
    /// The most ports that one has.
    pub radix: usize,
    /// The width of a counter of traffic, which wraps.
    pub counter_bits: usize,
    /// The cycles between the ticks by which a stream is found to be stalled.
    pub stall_timeout: usize,
    /// The most words that a routing table has; 0 unless tables are writable.
    pub table_words: usize,
    /// The words of all the trees; 0 unless they are writable.
    pub tree_words: usize,
    /// The words of the multicast groups; 0 unless they are writable.
    pub group_words: usize,
}

impl ManagementParams {
    /// The width of a counter.
    pub fn bits_of(&self, counter: Register) -> usize {
        if FAULT_COUNTERS.contains(&counter) { 32 } else { self.counter_bits }
    }

    /// The word at which a routing table starts.
    pub fn first_table_word(&self) -> usize {
        FIRST_PORT + PORT_WORDS * self.radix
    }

    /// The word at which the trees start.
    pub fn first_tree_word(&self) -> usize {
        self.first_table_word() + self.table_words
    }

    /// The word at which the multicast groups start.
    pub fn first_group_word(&self) -> usize {
        self.first_tree_word() + self.tree_words
    }

    /// The words that a router has.
    pub fn end_word(&self) -> usize {
        self.first_group_word() + self.group_words
    }

    /// The width of a word's number within its router.
    pub fn word_bits(&self) -> usize {
        index_bits(self.end_word())
    }

    /// The width of a router's number. The number with every bit set stands for all routers.
    pub fn router_bits(&self) -> usize {
        index_bits(self.routers + 1)
    }

    /// The width of a byte address.
    pub fn address_bits(&self) -> usize {
        self.router_bits() + self.word_bits() + 2
    }

    /// The byte address of a word in one router, or in all.
    pub fn address(&self, router: Option<usize>, word: usize) -> u32 {
        let router = router.unwrap_or((1 << self.router_bits()) - 1);
        ((router << self.word_bits() | word) << 2) as u32
    }
}

impl Register {
    /// Its word for one port.
    pub fn at(self, port: usize) -> usize {
        FIRST_PORT + PORT_WORDS * port + self.index
    }
}
