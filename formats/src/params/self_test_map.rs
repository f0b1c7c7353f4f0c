//! The sizes of a board's self-test, its registers, and the commands that reach them.
//!
//! A request is `START | writes`, nine groups of seven bits, and a check. The groups hold 32 bits of
//! data and then the address, lowest first. A reply is `START | REPLY | okay`, five groups of data,
//! and a check.

/// Marks the first byte of a request or a reply, and no other.
pub const START: u8 = 0x80;
/// Tells a reply from the echo of a request.
pub const REPLY: u8 = 0x40;
/// Marks the address of a word of the self-test. Any other is a byte address of the management port.
pub const OWN: u32 = 1 << 30;
/// The first word of the description. It ends in the version of all that is here.
pub const MAGIC: u32 = 0x464c_5403;

/// Write: cycles of traffic to make, which ends the rounds that it runs by itself. Read: those left.
pub const RUN: u32 = 0;
/// Write: the chance, in 256ths, that an idle generator begins a frame.
pub const RATE: u32 = 1;
/// Write: clears the counters and the verdict.
pub const CLEAR: u32 = 2;
/// Read: a bit each for passed, failed, quiet, and a link that is not up.
pub const STATUS: u32 = 3;
/// Read and write: [`NOISE`], and one more than the index of a link whose every frame is to be spoilt.
pub const SPOIL: u32 = 4;
/// Write: the first endpoint sends one wrong bit.
pub const PLANT: u32 = 5;
/// Spoils one frame in 32 on every link with retry.
pub const NOISE: u32 = 1 << 16;
/// The first word for the links to other boards. Each has four: the symbols that have arrived in runs, the packets with wrong
/// bits among those, and a bit for each lane that it receives on.
pub const CABLES: u32 = 1 << 11;
/// The most such links that one board tests.
pub const MOST_CABLES: usize = 512;
/// The first word of [`SelfTestParams::description`].
pub const DESCRIPTION: u32 = 1 << 12;
/// The first word of the endpoints' counters.
pub const COUNTERS: u32 = 2 << 12;
/// The names of each endpoint's, which take 16 words.
pub const COUNTER_NAMES: [&str; 11] = [
    "sent",
    "received",
    "beats",
    "damaged",
    "flagged",
    "latency",
    "timed",
    "misordered",
    "results",
    "wrong",
    "faults",
];
/// How many of those there are without collective trees.
pub const FRAME_COUNTERS: usize = 8;
/// The width of those that count frames or beats, and of a run's cycles.
pub const COUNT_BITS: usize = 24;
/// The mean beats in a frame.
pub const MEAN_BEATS: f64 = 3.5;
/// The most endpoints that one board tests.
pub const MOST_ENDPOINTS: usize = 256;

/// The check of a request or a reply so far, after one more byte.
pub fn check(sum: u8, byte: u8) -> u8 {
    (sum << 1 | sum >> 6).wrapping_add(byte) & 0x7f
}

/// What a board's self-test needs to know.
#[derive(Clone, Debug)]
pub struct SelfTestParams {
    /// The endpoints on this board.
    pub endpoints: Vec<usize>,
    /// The ends of links with retry that it has.
    pub links: usize,
    /// For each of those that leads to another board: its lanes.
    pub cables: Vec<usize>,
    /// More cycles than a working fabric can be silent.
    pub patience: usize,
    /// By tree: its members.
    pub trees: Vec<Vec<usize>>,
    /// Words that a host can read.
    pub description: Vec<u32>,
}
