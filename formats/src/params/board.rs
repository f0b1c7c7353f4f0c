//! The numbers that size the physical layer (PHY) of a link between boards.
//!
//! A lane moves one *word* in each cycle of its word clock, lowest bit first. A symbol is cut into such words, which
//! go over the lanes that work.

/// How bits cross a cable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PhyKind {
    /// Beside a forwarded clock, one bit a lane and cycle.
    Sdr,
    /// The same with two, through the ECP5's DDR cells.
    Ddr,
    /// The same with four, through its gearing cells.
    Geared,
    /// One lane of its SERDES.
    Serdes,
}

impl PhyKind {
    /// Each, by its name in a spec.
    pub const ALL: [(&str, Self); 4] = [
        ("sdr", Self::Sdr),
        ("ddr", Self::Ddr),
        ("geared", Self::Geared),
        ("serdes", Self::Serdes),
    ];

    /// Its name in a spec.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// The width of a lane's word.
    pub fn word_bits(self) -> usize {
        [1, 2, 4, 20][self as usize]
    }

    /// The words that a lane moves in a cycle of the fabric.
    pub fn words_per_cycle(self) -> usize {
        if self == Self::Serdes { 2 } else { 1 }
    }

    /// [`PhyParams::latency`] with the symbols of 32-bit data, by which buffers are sized.
    pub fn usual_latency(self) -> usize {
        [5, 9, 22, 15][self as usize]
    }

    /// It needs `link_clk`, at twice the fabric's rate, and sends on a clock that it makes from that.
    pub fn has_link_clock(self) -> bool {
        self >= Self::Geared
    }

    /// Each lane has a delay line at its input.
    pub fn has_delays(self) -> bool {
        matches!(self, Self::Ddr | Self::Geared)
    }

    /// The most by which the clocks of its two ends may differ, as a ratio.
    pub fn most_ratio(self) -> f64 {
        if self == Self::Serdes { 1.001 } else { 5.0 / 3.0 }
    }
}

/// What a link between boards has that others lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BoardParams {
    /// How its bits cross.
    pub kind: PhyKind,
    /// The data lanes in each direction.
    pub lanes: usize,
    /// A PHY takes its symbols. Without one, a counter and registers give it the same rate and latency.
    pub has_phy: bool,
}

impl BoardParams {
    /// The bits that its lanes move in a cycle of the fabric.
    pub fn bits_per_cycle(self) -> usize {
        self.lanes * self.kind.word_bits() * self.kind.words_per_cycle()
    }

    /// The wires or pairs in each direction.
    pub fn wires(self) -> usize {
        self.lanes + usize::from(self.kind != PhyKind::Serdes)
    }
}

/// The most bit times between the first lane and the last that training takes out.
pub const MOST_SKEW: usize = 4;
/// The steps from the middle of a delay line to either end.
pub const DELAY_STEPS: usize = 63;
/// The frames in one step of training, and the steps of a scan: three sampling points, the best, and the alignment.
pub const STEP_FRAMES: usize = 16;
/// See [`STEP_FRAMES`].
pub const SCAN_STEPS: usize = 5;

/// The cycles in which a queue's pointer crosses to another clock, and the answer comes back.
const POINTER_CYCLES: usize = 8;

/// The sizes of a PHY.
///
/// In training, a lane's bits alternate, except that a word may begin with a *mark*: a repeated bit. A frame has a mark
/// in its first word. The next words have one for each lane that the sender hears, and then one if data follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PhyParams {
    /// How its bits cross.
    pub kind: PhyKind,
    /// The data lanes in each direction.
    pub lanes: usize,
    /// The width of a symbol, with any check bits of FEC.
    pub symbol_bits: usize,
    /// The cycles of the fabric that a symbol takes on all the lanes.
    pub symbol_cycles: usize,
    /// The cycles without progress after which it trains again; a power of two.
    pub patience: usize,
}

impl PhyParams {
    /// The words that a symbol is cut into.
    pub fn symbol_words(self) -> usize {
        self.symbol_bits
            .div_ceil(self.kind.word_bits())
            .next_multiple_of(self.kind.words_per_cycle())
    }

    /// The depth of the queue before a sender with a clock of its own. Its symbols last while its pointers cross and come back.
    pub fn tx_queue_symbols(self) -> Option<usize> {
        let depth = POINTER_CYCLES.div_ceil(self.symbol_cycles).next_power_of_two().max(2);
        self.kind.has_link_clock().then_some(depth)
    }

    /// The cycles from the one in which it takes a symbol until the far end has that. That queue is always full.
    pub fn latency(self) -> usize {
        let queued = self.tx_queue_symbols().map_or(0, |depth| (depth + 1) * self.symbol_cycles);
        [5, 9, 7, 6][self.kind as usize] + queued
    }

    /// The fewest lanes that it goes on with.
    pub fn least_lanes(self) -> usize {
        self.lanes.div_ceil(3)
    }

    /// The cycles that a symbol takes on those.
    pub fn slowest_symbol_cycles(self) -> usize {
        self.symbol_words().div_ceil(self.least_lanes() * self.kind.words_per_cycle())
    }

    /// The width of `_tx` and of `_rx`, whose bit 0 is the clock. Those of a SERDES have a whole word.
    pub fn port_bits(self) -> usize {
        1 + if self.kind == PhyKind::Serdes { self.kind.word_bits() } else { self.lanes }
    }

    /// The words in a frame of training; a power of two. Over half of them never have a mark.
    pub fn frame_words(self) -> usize {
        (2 * self.lanes + 8).next_power_of_two()
    }

    /// The cycles of one scan of the lanes.
    pub fn scan_cycles(self) -> usize {
        SCAN_STEPS * STEP_FRAMES * self.frame_words() / self.kind.words_per_cycle()
    }

    /// The most words by which a lane waits for the others. The choice of a sampling point can add a bit time to the skew.
    pub fn most_delay(self) -> usize {
        if self.lanes > 1 { (MOST_SKEW + 1).div_ceil(self.kind.word_bits()) } else { 0 }
    }

    /// The cycles in which both ends notice a failed lane and go on without it.
    pub fn recovery_cycles(self) -> usize {
        2 * self.patience + 4 * self.scan_cycles()
    }

    /// A symbol arrives in every cycle of the far end, so the gaps between packets are left out to allow for its clock.
    pub fn drops_gaps(self) -> bool {
        self.symbol_cycles == 1
    }
}
