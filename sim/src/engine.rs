//! What the driver needs of a simulator, be it the model or the RTL.

use crate::damage::Damage;
use crate::faults::Injector;
use crate::monitor::Monitor;
use flitsmith_base::Error;
use std::ops::Range;

/// One beat of an AXI4-Stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Beat {
    /// See [`Payload`](crate::payload::Payload).
    pub word: u64,
    /// `tdest` on the way in, `tid` on the way out.
    pub peer: u32,
    pub last: bool,
    /// Some bit is not what follows from `word`; `damage` has those that the model knows of.
    pub is_altered: bool,
    pub damage: Damage,
    /// `s_axis_error` or `m_axis_error`.
    pub error: bool,
}

/// The two streams of one endpoint and message class in one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pins {
    /// Into the fabric: the beat on `s_axis`, `s_axis_ordered`, and `m_axis_tready`.
    pub offered: Option<Beat>,
    pub ordered: bool,
    pub sink_ready: bool,
    /// Out of it: `s_axis_tready`, `s_axis_dropped`, and the beat on `m_axis`.
    pub fabric_ready: bool,
    pub dropped: bool,
    pub shown: Option<Beat>,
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

/// One endpoint's two streams on one tree in one cycle; see [`Pins`].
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

/// A fabric, or a shard of one that can run for some cycles without the others.
pub(crate) trait Engine: Send + Sized {
    /// The endpoints that it has.
    fn endpoints(&self) -> Range<usize>;

    /// Runs one cycle: reads the inputs in `pins`, writes the outputs there, and takes the clock edge.
    fn step(&mut self, cycle: u64, pins: &mut [Pins]) -> Result<(), Error>;

    fn monitor(&mut self) -> &mut Monitor;

    /// The management port, whose inputs `step` reads and whose outputs it writes.
    fn bus(&mut self) -> &mut BusPins;

    /// The same for the streams of the trees, by endpoint and then tree.
    fn members(&mut self) -> &mut [MemberPins];

    /// From now on, `injector` decides what goes wrong.
    fn arm(&mut self, injector: Injector);

    /// Whether every credit counter has its reset value, if the engine can tell.
    fn is_settled(&self) -> Option<bool> {
        None
    }

    /// How many cycles it can run between two calls of [`exchange`](Self::exchange).
    fn lookahead(&self) -> u64 {
        u64::MAX
    }

    /// Passes on what each shard has sent to the others.
    fn exchange(_shards: &mut [Self]) {}

    /// It has found a fault, and the run is to end.
    fn has_stopped(&self) -> bool {
        false
    }
}
