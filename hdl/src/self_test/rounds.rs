use crate::parts::PopCount;
use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;
use flitsmith_formats::self_test_map::{COUNT_BITS, SelfTestParams};

const ROUND_CYCLES: usize = 1_000;

/// Runs rounds of traffic until a host takes over, and checks each once the fabric is quiet.
///
/// With a part of a fabric, it cannot count lost frames, and does not wait for silence.
///
/// A round lasts 1,000 cycles and the silence after them. The cost grows with the endpoints.
#[derive(LogicBlock, Documented)]
pub(super) struct Rounds {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// By endpoint: a frame begins.
    pub(super) began: Vec<Bit<In>>,
    /// By endpoint: a good frame has arrived.
    pub(super) arrived: Vec<Bit<In>>,
    /// By endpoint: a right result has arrived.
    pub(super) reduced: Vec<Bit<In>>,
    /// By endpoint: something wrong has arrived.
    pub(super) erred: Vec<Bit<In>>,
    /// Sets the counters and the verdict back to zero.
    pub(super) clear: Bit<In>,
    /// The host asks for a run.
    pub(super) start: Bit<In>,
    /// The length of that run.
    pub(super) cycles: Wire<In>,
    /// The cycles that are left of the run.
    pub(super) remaining: Wire<Out>,
    /// The generators are to send.
    pub(super) running: Bit<Out>,
    /// Nothing has arrived for longer than a working fabric can be silent.
    pub(super) quiet: Bit<Out>,
    /// A round has passed, and nothing has failed.
    pub(super) passed: Bit<Out>,
    /// Something was wrong or lost.
    pub(super) failed: Bit<Out>,
    beginnings: PopCount,
    arrivals: PopCount,
    change: Reg,
    in_flight: Reg,
    left: Reg,
    is_running: Reg<bool>,
    has_host: Reg<bool>,
    silence: Reg,
    has_frames: Reg<bool>,
    has_results: Reg<bool>,
    has_passed: Reg<bool>,
    has_failed: Reg<bool>,
    round_cycles: Const,
    top: Const,
    is_whole: Const<bool>,
    has_trees: Const<bool>,
}

impl Rounds {
    pub(super) fn new(fabric: &FabricParams, sizes: &SelfTestParams) -> Self {
        let count = sizes.endpoints.len().max(1);
        Self {
            about: About::of::<Self>("rounds").with("a part", count != fabric.endpoints),
            clock: Wire::default(),
            began: many(count, Bit::default),
            arrived: many(count, Bit::default),
            reduced: many(count, Bit::default),
            erred: many(count, Bit::default),
            clear: Bit::default(),
            start: Bit::default(),
            cycles: Wire::new(COUNT_BITS),
            remaining: Wire::new(COUNT_BITS),
            running: Bit::default(),
            quiet: Bit::default(),
            passed: Bit::default(),
            failed: Bit::default(),
            beginnings: PopCount::new(count),
            arrivals: PopCount::new(count),
            change: Reg::new(16),
            in_flight: Reg::new(16),
            left: Reg::reset_to(&bits(ROUND_CYCLES, COUNT_BITS)),
            is_running: Reg::default(),
            has_host: Reg::default(),
            silence: Reg::new(index_bits(sizes.patience) + 1),
            has_frames: Reg::default(),
            has_results: Reg::default(),
            has_passed: Reg::default(),
            has_failed: Reg::default(),
            round_cycles: Const::new(ROUND_CYCLES),
            top: Const::new(index_bits(sizes.patience)),
            is_whole: Const::new(count == fabric.endpoints),
            has_trees: Const::new(!sizes.trees.is_empty()),
        }
    }
}

impl Logic for Rounds {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, change, in_flight, left, is_running, has_host, silence);
        dff_setup!(self, clock, has_frames, has_results, has_passed, has_failed);
        self.beginnings.members.next = self.began.val();
        self.arrivals.members.next = self.arrived.val();
        self.change.d.next = bits(self.beginnings.count.val(), 16) - self.arrivals.count.val();
        self.in_flight.d.next = self.in_flight.q.val() + self.change.q.val();
        self.has_frames.d.next = self.has_frames.q.val() || self.arrived.val().any();
        self.has_results.d.next = self.has_results.q.val() || self.reduced.val().any();

        self.is_running.d.next = self.left.q.val().any();
        self.quiet.next = self.silence.q.val().get_bit(self.top.val().index());
        self.silence.d.next = self.silence.q.val() + !self.quiet.val();
        if self.left.q.val().any() {
            self.left.d.next = self.left.q.val() - 1;
        }
        if self.start.val()
            || self.is_running.q.val()
            || (self.arrived.val().any() && (self.is_whole.val() || self.has_host.q.val()))
        {
            self.silence.d.next = 0.into();
        }
        if self.start.val() {
            self.left.d.next = self.cycles.val();
            self.has_host.d.next = true;
        } else if self.quiet.val() && !self.has_host.q.val() {
            self.left.d.next = self.round_cycles.val();
            self.silence.d.next = 0.into();
        }
        if self.quiet.val() && self.has_frames.q.val() {
            self.has_passed.d.next = true;
        }
        if self.erred.val().any()
            || (self.is_whole.val()
                && self.quiet.val()
                && (self.in_flight.q.val().any()
                    || (self.has_trees.val()
                        && self.has_frames.q.val()
                        && !self.has_results.q.val())))
        {
            self.has_failed.d.next = true;
        }
        if self.clear.val() {
            self.in_flight.d.next = 0.into();
            self.has_frames.d.next = false;
            self.has_results.d.next = false;
            self.has_passed.d.next = false;
            self.has_failed.d.next = false;
        }
        self.remaining.next = self.left.q.val();
        self.running.next = self.is_running.q.val();
        self.passed.next = self.has_passed.q.val() && !self.has_failed.q.val();
        self.failed.next = self.has_failed.q.val();
    }
}
