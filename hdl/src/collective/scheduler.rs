use crate::parts::Arbiter;
use crate::rtl::prelude::*;
use flitsmith_formats::trees::{CollectiveParams, FALL_CYCLES, REST_PERIOD};

/// Picks a tree to send up and one to send down, each by round robin, and reserves the ports that
/// their words are bound for. A result waits for a port that a rising word has, and nothing starts
/// up in the next cycle. It rests for two cycles in each period, which leaves ordinary traffic one.
///
/// It picks in the same cycle. The cost grows with the trees and with the radix.
#[derive(LogicBlock, Documented)]
pub(super) struct Scheduler {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// By tree: it has words to send up.
    pub(super) wants_up: Vec<Bit<In>>,
    /// By tree: it has a result to send down.
    pub(super) wants_down: Vec<Bit<In>>,
    /// One-hot: the port by which one tree sends up, with the loop as the highest.
    pub(super) up_to: Vec<Wire<In>>,
    /// A bit for each port by which one tree sends down.
    pub(super) down_to: Vec<Wire<In>>,
    /// One-hot: the tree that sends up at this edge.
    pub(super) goes_up: Wire<Out>,
    /// One-hot: the tree that sends down at this edge.
    pub(super) goes_down: Wire<Out>,
    /// The number of the tree whose turn it is to send up.
    pub(super) up_tree: Wire<Out>,
    /// The number of the tree whose turn it is to send down.
    pub(super) down_tree: Wire<Out>,
    /// By port: its link has failed.
    pub(super) dead: Wire<In>,
    /// By port: a word will leave in two or three cycles.
    pub(super) reserved: Wire<Out>,
    /// A word will enter the loop in the next cycle.
    pub(super) nears_loop: Bit<Out>,
    /// By port: a rising word leaves now.
    pub(super) rises_to: Wire<Out>,
    /// By port: a result leaves now.
    pub(super) falls_to: Wire<Out>,
    /// Pulses once in each timeout.
    pub(super) tick: Bit<Out>,
    /// Pulses every 32 cycles.
    pub(super) quick_tick: Bit<Out>,
    up: Arbiter,
    down: Arbiter,
    rising: Vec<Reg>,
    falling: Vec<Reg>,
    phase: Reg,
    timer: Reg,
    yields: Reg<bool>,
    alive: Wire<Local>,
    rests: Bit<Local>,
    clashes: Bit<Local>,
    last_stage: Const,
    /// The stage three before that.
    warning: Const,
    /// The stage whose word would meet one that starts down now.
    rival: Const,
    last_cycle: Const,
    the_loop: Const,
    has_rivals: Const<bool>,
    _ports: usize,
}

const _: () = assert!(FALL_CYCLES == 4);

impl Scheduler {
    pub(super) fn new(sizes: &CollectiveParams, radix: usize) -> Self {
        let (trees, depth) = (sizes.trees, sizes.depth(radix));
        Self {
            about: About::of::<Self>(format!("collective_scheduler_{radix}")),
            clock: Wire::default(),
            wants_up: many(trees, Bit::default),
            wants_down: many(trees, Bit::default),
            up_to: many(trees, || Wire::new(radix + 1)),
            down_to: many(trees, || Wire::new(radix)),
            goes_up: Wire::new(trees),
            goes_down: Wire::new(trees),
            up_tree: Wire::new(index_bits(trees)),
            down_tree: Wire::new(index_bits(trees)),
            dead: Wire::new(radix),
            reserved: Wire::new(radix + 1),
            nears_loop: Bit::default(),
            rises_to: Wire::new(radix + 1),
            falls_to: Wire::new(radix),
            tick: Bit::default(),
            quick_tick: Bit::default(),
            up: Arbiter::new(trees),
            down: Arbiter::new(trees),
            rising: many(depth, || Reg::new(radix + 1)),
            falling: many(FALL_CYCLES, || Reg::new(radix)),
            phase: Reg::new(index_bits(REST_PERIOD)),
            timer: Reg::new(index_bits(sizes.timeout)),
            yields: Reg::default(),
            alive: Wire::new(radix + 1),
            rests: Bit::default(),
            clashes: Bit::default(),
            last_stage: Const::new(depth - 1),
            warning: Const::new(depth - 4),
            rival: Const::new(depth - FALL_CYCLES - 1),
            last_cycle: Const::new(sizes.timeout - 1),
            the_loop: Const::new(radix),
            has_rivals: Const::new(trees > 1),
            _ports: radix + 1,
        }
    }
}

impl Logic for Scheduler {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, up, down, phase, timer, yields, rising[0], falling[0]);
        self.phase.d.next = self.phase.q.val() + 1;
        self.quick_tick.next = self.phase.q.val().all();
        self.rests.next = (self.phase.q.val() | 1).all();
        self.tick.next = self.timer.q.val() == self.last_cycle.val();
        self.timer.d.next = self.timer.q.val() + 1;
        if self.tick.val() {
            self.timer.d.next = 0.into();
        }

        self.up.request.next = self.wants_up.val();
        self.up.favour.next = 0.into();
        self.up.served.next = self.goes_up.val().any();
        self.down.request.next = self.wants_down.val();
        self.down.favour.next = 0.into();
        self.down.served.next = self.goes_down.val().any();
        self.up_tree.next = 0.into();
        self.down_tree.next = 0.into();
        for t in 0..self.wants_up.len() {
            if self.up.grant.val().get_bit(t) {
                self.up_tree.next = t.into();
            }
            if self.down.grant.val().get_bit(t) {
                self.down_tree.next = t.into();
            }
        }
        self.clashes.next = self.has_rivals.val()
            && self.wants_down.val().any()
            && (self.rising[self.rival.val().index()].q.val()
                & self.down_to[self.down_tree.val().index()].val())
            .any();
        self.yields.d.next = self.clashes.val();

        self.alive.next = !bits(self.dead.val(), self._ports);
        self.goes_up.next = 0.into();
        self.goes_down.next = 0.into();
        self.rising[0].d.next = 0.into();
        self.falling[0].d.next = 0.into();
        if !self.rests.val() && !self.yields.q.val() {
            self.goes_up.next = self.up.grant.val();
        }
        if !self.rests.val() && !self.clashes.val() {
            self.goes_down.next = self.down.grant.val();
        }
        if self.goes_up.val().any() {
            self.rising[0].d.next = self.up_to[self.up_tree.val().index()].val() & self.alive.val();
        }
        if self.goes_down.val().any() {
            self.falling[0].d.next =
                self.down_to[self.down_tree.val().index()].val() & !self.dead.val();
        }
        for k in 0..self.last_stage.val().index() {
            clock!(self, clock, rising[k + 1]);
            self.rising[k + 1].d.next = self.rising[k].q.val() & self.alive.val();
        }
        for k in 0..3 {
            clock!(self, clock, falling[k + 1]);
            self.falling[k + 1].d.next = self.falling[k].q.val() & !self.dead.val();
        }
        self.reserved.next = self.rising[self.warning.val().index()].q.val()
            | self.rising[self.warning.val().index() + 1].q.val()
            | self.falling[0].q.val()
            | self.falling[1].q.val();
        self.nears_loop.next = self.rising[self.warning.val().index() + 2]
            .q
            .val()
            .get_bit(self.the_loop.val().index());
        self.rises_to.next = self.rising[self.last_stage.val().index()].q.val();
        self.falls_to.next = self.falling[3].q.val();
    }
}
