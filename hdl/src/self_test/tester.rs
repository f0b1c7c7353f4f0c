use super::checker::{Checker, Sink};
use super::contributor::{Contributor, Member};
use super::generator::{Generator, Source};
use super::pattern::stamp_bits;
use super::tally::Tally;
use crate::FabricParams;
use crate::rtl::prelude::*;
use crate::self_test_map::{COUNT_BITS, COUNTER_NAMES, FRAME_COUNTERS, SelfTestParams};

const ABOUT: &str = "All that tests one endpoint, and its counters.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Tester {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) id: Wire<In>,
    pub(super) now: Wire<In>,
    pub(super) rate: Wire<In>,
    pub(super) plant: Bit<In>,
    pub(super) clear: Bit<In>,
    pub(super) source: Source,
    pub(super) sink: Sink,
    pub(super) member: Vec<Member>,
    /// A counter, a cycle after its number.
    pub(super) counter: Wire<In>,
    pub(super) value: Wire<Out>,
    pub(super) random: Wire<Out>,
    /// Pulses.
    pub(super) began: Bit<Out>,
    pub(super) arrived: Bit<Out>,
    pub(super) reduced: Bit<Out>,
    pub(super) erred: Bit<Out>,
    generator: Generator,
    frames: Checker,
    contributor: Vec<Contributor>,
    tally: Vec<Tally>,
    /// By counter.
    counts: Vec<Bit<Local>>,
    shown: Reg,
}

impl Tester {
    pub(super) fn new(fabric: &FabricParams, sizes: &SelfTestParams) -> Self {
        let trees = || {
            fabric.collective.iter().flat_map(|it| sizes.trees.iter().map(move |tree| (it, tree)))
        };
        let tally = |name: &&str| match *name {
            "latency" => Tally::new(stamp_bits(fabric), 32),
            "damaged" | "flagged" | "misordered" | "wrong" | "faults" => Tally::new(1, 8),
            _ => Tally::new(1, COUNT_BITS),
        };
        Self {
            about: About::new("tester", ABOUT),
            clock: Wire::default(),
            id: Wire::new(fabric.id_bits()),
            now: Wire::new(stamp_bits(fabric)),
            rate: Wire::new(9),
            plant: Bit::default(),
            clear: Bit::default(),
            source: Source::new(fabric),
            sink: Sink::new(fabric),
            member: trees().map(|(sizes, _)| Member::new(sizes)).collect(),
            counter: Wire::new(4),
            value: Wire::new(32),
            random: Wire::new(16),
            began: Bit::default(),
            arrived: Bit::default(),
            reduced: Bit::default(),
            erred: Bit::default(),
            generator: Generator::new(fabric),
            frames: Checker::new(fabric, &sizes.endpoints),
            contributor: trees().map(|(sizes, tree)| Contributor::new(sizes, tree)).collect(),
            tally: COUNTER_NAMES
                [..if sizes.trees.is_empty() { FRAME_COUNTERS } else { COUNTER_NAMES.len() }]
                .iter()
                .map(tally)
                .collect(),
            counts: many(COUNTER_NAMES.len(), Bit::default),
            shown: Reg::data(&Word::zero(32)),
        }
    }
}

impl Logic for Tester {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, generator, frames, shown);
        Source::link(&mut self.source, &mut self.generator.source);
        Sink::link(&mut self.sink, &mut self.frames.sink);
        self.generator.id.next = self.id.val();
        self.generator.now.next = self.now.val();
        self.generator.rate.next = self.rate.val();
        self.generator.plant.next = self.plant.val();
        self.frames.clear.next = self.clear.val();
        self.frames.id.next = self.id.val();
        self.frames.now.next = self.now.val();
        self.random.next = self.generator.random.val();

        self.counts[0].next = self.generator.began.val();
        self.counts[1].next = self.frames.good.val();
        self.counts[2].next = self.frames.moved.val();
        self.counts[3].next = self.frames.damaged.val();
        self.counts[4].next = self.frames.flagged.val();
        self.counts[5].next = self.frames.timed.val();
        self.counts[6].next = self.frames.timed.val();
        self.counts[7].next = self.frames.misordered.val();
        self.counts[8].next = false;
        self.counts[9].next = false;
        self.counts[10].next = false;
        for t in 0..self.contributor.len() {
            clock!(self, clock, contributor[t]);
            Member::link(&mut self.member[t], &mut self.contributor[t].member);
            self.contributor[t].id.next = bits(self.id.val(), 16);
            self.contributor[t].random.next = self.generator.random.val();
            if self.contributor[t].right.val() {
                self.counts[8].next = true;
            }
            if self.contributor[t].wrong.val() {
                self.counts[9].next = true;
            }
            if self.contributor[t].fault.val() {
                self.counts[10].next = true;
            }
        }
        self.began.next = self.counts[0].val();
        self.arrived.next = self.counts[1].val();
        self.reduced.next = self.counts[8].val();
        self.erred.next = self.counts[3].val() || self.counts[7].val() || self.counts[9].val();

        self.shown.d.next = 0.into();
        for k in 0..self.tally.len() {
            clock!(self, clock, tally[k]);
            self.tally[k].clear.next = self.clear.val();
            self.tally[k].counts.next = self.counts[k].val();
            self.tally[k].step.next = 1.into();
            if self.counter.val() == k {
                self.shown.d.next = self.tally[k].value.val();
            }
        }
        self.tally[5].step.next = self.frames.latency.val();
        self.value.next = self.shown.q.val();
    }
}
