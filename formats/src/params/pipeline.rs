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
    pub is_staged: bool,
}

impl Pipeline {
    /// For a hop of `cycles`, a link of one included: 1 to 5, or 4 to 6 if allocation is staged.
    pub fn of(cycles: usize, is_staged: bool) -> Self {
        let route_cuts = cycles.saturating_sub(3 + usize::from(is_staged));
        Self { route_cuts, has_switch_stage: cycles > 2, has_bypass: cycles == 1, is_staged }
    }

    /// The cycles from an endpoint's input to a link, less the latency of that.
    pub fn router_cycles(self) -> usize {
        1 + self.route_cuts + usize::from(self.has_switch_stage) + usize::from(self.is_staged)
    }

    /// The same from a link.
    pub fn transit_cycles(self) -> usize {
        self.router_cycles() - usize::from(self.has_bypass)
    }
}
