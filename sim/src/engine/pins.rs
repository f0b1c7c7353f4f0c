//! The signals at a fabric's edge in one cycle, as a typed bundle for each kind of interface.

use super::payload::Contents;
use flitsmith_formats::FabricParams;
use std::ops::Range;

/// The bundles of a fabric, or of a shard.
#[derive(Clone, Default)]
pub(crate) struct Pins {
    /// By endpoint, then message class.
    pub streams: Vec<StreamPins>,
    /// By endpoint, then tree.
    pub members: Vec<MemberPins>,
    /// The first shard has the management port.
    pub bus: BusPins,
}

impl Pins {
    pub fn new(params: &FabricParams, endpoints: usize) -> Self {
        Self {
            streams: vec![StreamPins::default(); endpoints * params.router.message_classes],
            members: vec![MemberPins::default(); endpoints * params.trees()],
            bus: BusPins::default(),
        }
    }

    /// Takes back what some endpoints, counted from the shard's first, were offering.
    pub fn reset(&mut self, params: &FabricParams, Range { start, end }: Range<usize>) {
        let (classes, trees) = (params.router.message_classes, params.trees());
        self.streams[start * classes..end * classes].fill(StreamPins::default());
        self.members[start * trees..end * trees].fill(MemberPins::default());
    }

    /// The beats that sinks take in this cycle.
    pub fn beats_taken(&self) -> usize {
        self.streams.iter().filter(|it| it.sink_ready && it.shown.is_some()).count()
            + self.members.iter().filter(|it| it.sink_ready && it.shown.is_some()).count()
    }
}

/// One beat of an AXI4-Stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Beat {
    pub contents: Contents,
    /// `tdest` on the way in, `tid` on the way out.
    pub peer: u32,
    pub last: bool,

    /// `s_axis_error` or `m_axis_error`.
    pub error: bool,
}

/// The two streams of one endpoint and message class in one cycle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct StreamPins {
    /// Into the fabric: the beat on `s_axis`, `s_axis_ordered`, and `m_axis_tready`.
    pub offered: Option<Beat>,
    pub ordered: bool,
    pub sink_ready: bool,
    /// Out of it: `s_axis_tready`, `s_axis_dropped`, and the beat on `m_axis`.
    pub fabric_ready: bool,
    pub dropped: bool,
    pub shown: Option<Beat>,
    /// The destinations in `s_axis_held`.
    pub held: Vec<u32>,
}

/// One word that a member gives to a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Offer {
    pub data: u64,
    pub last: bool,
    pub op: u8,
    pub datatype: u8,
    pub passive: bool,
}

/// One word that a tree gives to a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Answer {
    pub data: u64,
    pub index: u32,
    pub last: bool,
    pub status: u8,
}

/// One endpoint's two streams on one tree in one cycle; see [`StreamPins`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MemberPins {
    pub offered: Option<Offer>,
    pub sink_ready: bool,
    pub fabric_ready: bool,
    pub restarted: bool,
    pub shown: Option<Answer>,
}

/// The AXI4-Lite port in one cycle. The host offers an address and its data together, and is always
/// ready for a response.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BusPins {
    /// Into the fabric.
    pub write: Option<(u32, u32)>,
    pub read: Option<u32>,
    /// Out of it. `written` is a response, and an answer is the data and a response.
    pub write_ready: bool,
    pub written: Option<u8>,
    pub read_ready: bool,
    pub answer: Option<(u32, u8)>,
    pub irq: bool,
}
