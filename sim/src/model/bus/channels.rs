//! What a bus and a network interface's streams carry in one cycle.

/// Each byte of a beat, and whether it counts.
pub(crate) type Bytes = Vec<(u8, bool)>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Command {
    pub id: u64,
    pub address: u64,
    pub len: usize,
    pub size: usize,
    pub burst: u8,
    pub lock: bool,
    pub cache: u64,
    pub prot: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct WriteBeat {
    pub bytes: Bytes,
    pub last: bool,
}

/// A beat of read data, or the answer to a write, which has no data and is always the last.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Response {
    pub id: u64,
    pub resp: u8,
    pub last: bool,
    pub data: Vec<u8>,
}

/// A Wishbone transfer. The bytes of a read are zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Transfer {
    pub writes: bool,
    pub address: u64,
    pub bytes: Bytes,
}

/// What a manager drives, on AXI or on Wishbone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Requests {
    pub aw: Option<Command>,
    pub w: Option<WriteBeat>,
    pub ar: Option<Command>,
    pub b_ready: bool,
    pub r_ready: bool,
    pub cyc: bool,
    pub transfer: Option<Transfer>,
}

/// What a subordinate drives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Answers {
    pub aw_ready: bool,
    pub w_ready: bool,
    pub ar_ready: bool,
    pub b: Option<Response>,
    pub r: Option<Response>,
    /// The end of a Wishbone transfer: whether it has failed, and `dat_r`.
    pub ending: Option<(bool, Vec<u8>)>,
    pub stall: bool,
}

/// A beat between a network interface and the fabric.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FrameBeat {
    pub bytes: Bytes,
    pub last: bool,
    pub error: bool,
    /// `None` where nobody reads it.
    pub peer: Option<u64>,
    pub tag: u64,
    /// Its data may be anything.
    pub is_blank: bool,
}

/// What a stage reads.
pub(crate) struct Inputs<'a> {
    pub from: &'a Requests,
    pub to: &'a Answers,
    pub received: Option<&'a FrameBeat>,
    pub sent_ready: bool,
}

/// What it drives.
#[derive(Debug, Default)]
pub(crate) struct Outputs {
    pub from: Answers,
    pub to: Requests,
    pub sent: Option<FrameBeat>,
    pub received_ready: bool,
}
