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
    /// Into the fabric: the beat on `s_axis`, `s_axis_ordered`, and `m_axis_tready`.
    pub offered: Option<Beat>,
    pub ordered: bool,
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
    /// Frames that reached their last router after a detour.
    pub detours: u64,
    /// The cycles in which `flits` are counted.
    pub measured: Range<u64>,
    /// By router and port, endpoints' ports included.
    pub flits: Vec<u64>,
}

impl LinkCounts {
    pub fn new(ports: usize) -> Self {
        Self { flits: vec![0; ports], ..Self::default() }
    }

    #[inline]
    pub fn add(&mut self, port: usize, cycle: u64, is_last: bool) {
        self.tails += u64::from(is_last);
        self.flits[port] += u64::from(self.measured.contains(&cycle));
    }
}

/// A fabric, or a shard of one that can run for some cycles without the others.
pub(crate) trait Engine: Send + Sized {
    /// The endpoints that it has.
    fn endpoints(&self) -> Range<usize>;

    /// Runs one cycle: reads the inputs in `pins`, writes the outputs there, and takes the clock edge.
    fn step(&mut self, cycle: u64, pins: &mut [Pins]) -> Result<(), Error>;

    fn counts(&mut self) -> &mut LinkCounts;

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
