use super::checker::{Checker, Sink};
use super::contributor::{Contributing, Contributor, Listening};
use super::event_counter::EventCounter;
use super::generator::{Generator, Source};
use super::pattern::stamp_bits;
use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;
use flitsmith_formats::self_test_map::{COUNT_BITS, COUNTER_NAMES, FRAME_COUNTERS, SelfTestParams};

/// All that tests one endpoint: a generator, a checker, and their counters.
///
/// A counter can be read in each cycle. The cost grows with the width and with the trees.
#[derive(LogicBlock, Documented)]
pub(super) struct Tester {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The endpoint's number. Tie it to a constant.
    pub(super) id: Wire<In>,
    /// A count of cycles, which wraps.
    pub(super) now: Wire<In>,
    /// The chance of beginning a frame, in 256ths.
    pub(super) rate: Wire<In>,
    /// One bit of the next first beat is to be wrong.
    pub(super) plant: Bit<In>,
    /// Sets the counters and the verdict back to zero.
    pub(super) clear: Bit<In>,
    /// To the fabric.
    pub(super) source: Source,
    /// From the fabric.
    pub(super) sink: Sink,
    /// To one tree.
    pub(super) s_coll: Vec<Contributing>,
    /// From one tree.
    pub(super) m_coll: Vec<Listening>,
    /// The number of a counter.
    pub(super) counter: Wire<In>,
    /// That counter, a cycle later.
    pub(super) value: Wire<Out>,
    /// Random bits, which are new in each cycle.
    pub(super) random: Wire<Out>,
    /// Pulses when a frame begins.
    pub(super) began: Bit<Out>,
    /// Pulses when a good frame has arrived.
    pub(super) arrived: Bit<Out>,
    /// Pulses when a right result has arrived.
    pub(super) reduced: Bit<Out>,
    /// Pulses when something wrong has arrived.
    pub(super) erred: Bit<Out>,
    generator: Generator,
    frames: Checker,
    contributor: Vec<Contributor>,
    event_counter: Vec<EventCounter>,
    /// By counter.
    counts: Vec<Bit<Local>>,
    shown: Reg,
}

impl Tester {
    pub(super) fn new(fabric: &FabricParams, sizes: &SelfTestParams) -> Self {
        let trees = || {
            fabric.collective.iter().flat_map(|it| sizes.trees.iter().map(move |tree| (it, tree)))
        };
        let event_counter = |name: &&str| match *name {
            "latency" => EventCounter::new(stamp_bits(fabric), 32),
            "damaged" | "flagged" | "misordered" | "wrong" | "faults" => EventCounter::new(1, 8),
            _ => EventCounter::new(1, COUNT_BITS),
        };
        Self {
            about: About::of::<Self>("tester"),
            clock: Wire::default(),
            id: Wire::new(fabric.id_bits()),
            now: Wire::new(stamp_bits(fabric)),
            rate: Wire::new(9),
            plant: Bit::default(),
            clear: Bit::default(),
            source: Source::new(fabric),
            sink: Sink::new(fabric),
            s_coll: trees().map(|(sizes, _)| Contributing::new(sizes)).collect(),
            m_coll: trees().map(|(sizes, _)| Listening::new(sizes)).collect(),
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
            event_counter: COUNTER_NAMES
                [..if sizes.trees.is_empty() { FRAME_COUNTERS } else { COUNTER_NAMES.len() }]
                .iter()
                .map(event_counter)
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
            Contributing::link(&mut self.s_coll[t], &mut self.contributor[t].s_coll);
            Listening::link(&mut self.m_coll[t], &mut self.contributor[t].m_coll);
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
        for k in 0..self.event_counter.len() {
            clock!(self, clock, event_counter[k]);
            self.event_counter[k].clear.next = self.clear.val();
            self.event_counter[k].counts.next = self.counts[k].val();
            self.event_counter[k].step.next = 1.into();
            if self.counter.val() == k {
                self.shown.d.next = self.event_counter[k].value.val();
            }
        }
        self.event_counter[5].step.next = self.frames.latency.val();
        self.value.next = self.shown.q.val();
    }
}
