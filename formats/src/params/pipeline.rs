//! The stages of a router.

/// How a hop is cut into cycles.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline {
    /// The cycles between a flit's arrival and its being stored, up to 2.
    pub route_cuts: usize,
    /// Crossing the switch has a cycle of its own, after the grant's.
    pub has_switch_stage: bool,
    /// A flit from a link can win the switch in the cycle that it arrives.
    pub has_bypass: bool,
    /// An output is granted a cycle before the flit leaves its queue.
    pub is_pipelined: bool,
}

impl Pipeline {
    /// The shortest hop with pipelined allocation.
    pub const DEFAULT_CYCLES: usize = 4;

    /// For a hop of 1 to 6 `cycles`, a link of one included.
    pub fn of(cycles: usize) -> Self {
        let is_pipelined = cycles >= Self::DEFAULT_CYCLES;
        let route_cuts = cycles.saturating_sub(Self::DEFAULT_CYCLES);
        Self { route_cuts, has_switch_stage: cycles > 2, has_bypass: cycles == 1, is_pipelined }
    }

    /// The cycles from when a flit is routed until it is on a link.
    pub(super) fn cycles_after_routing(self) -> usize {
        1 + usize::from(self.has_switch_stage) + usize::from(self.is_pipelined)
    }

    /// The cycles from one link to the next, less the latency of that.
    pub fn transit_cycles(self) -> usize {
        self.route_cuts + self.cycles_after_routing() - usize::from(self.has_bypass)
    }
}
