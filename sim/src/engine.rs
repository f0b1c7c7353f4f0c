//! What the driver needs of a simulator, be it the model or the RTL.

use flitsmith_gen::Error;
use std::ops::Range;

/// One beat of an AXI4-Stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Beat {
    /// See [`Payload`](crate::payload::Payload).
    pub word: u64,
    /// `tdest` on the way in, `tid` on the way out.
    pub peer: u32,
    pub last: bool,
    /// The bits outside `word` are those that follow from it.
    pub intact: bool,
}

/// One endpoint's two streams in one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pins {
    /// Into the fabric: the beat on `s_axis`, and `m_axis_tready`.
    pub offered: Option<Beat>,
    pub sink_ready: bool,
    /// Out of it: `s_axis_tready`, `s_axis_dropped`, and the beat on `m_axis`.
    pub fabric_ready: bool,
    pub dropped: bool,
    pub shown: Option<Beat>,
}

/// What crossed the router-to-router links.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkCounts {
    /// The last flits of frames.
    pub tails: u64,
}

/// A fabric, or a shard of one that can run for some cycles without the others.
pub(crate) trait Engine: Send + Sized {
    /// The endpoints that it has.
    fn endpoints(&self) -> Range<usize>;

    /// Runs one cycle: reads the inputs in `pins`, writes the outputs there, and takes the clock edge.
    fn step(&mut self, cycle: u64, pins: &mut [Pins]) -> Result<(), Error>;

    /// The counts since this was last called.
    fn take_counts(&mut self) -> LinkCounts;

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
