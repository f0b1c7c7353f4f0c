use super::checker::Sink;
use super::console::Console;
use super::contributor::Member;
use super::generator::Source;
use super::master::{Lite, Master};
use super::pattern::stamp_bits;
use super::rounds::Rounds;
use super::tester::Tester;
use super::uart::DIVISOR_BITS;
use crate::FabricParams;
use crate::rtl::prelude::*;
use crate::self_test_map::*;

const ABOUT: &str = "Tests a fabric from its ports. LED 0 is lit once it has passed and flashes \
if it has failed or a link is not up; LED 1 says so too, LED 2 is a heartbeat, and LED 3 shows traffic. A host \
reaches its registers and the fabric's through the UART.";

// The body names the words by their numbers.
const _: () = assert!(
    RUN == 0
        && RATE == 1
        && CLEAR == 2
        && STATUS == 3
        && SPOIL == 4
        && PLANT == 5
        && DESCRIPTION == 1 << 12
        && COUNTERS == 512 << 4
        && OWN == 1 << 30
        && NOISE == 1 << 16
);

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct SelfTest {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    bit_cycles: Wire<In>,
    uart_rx: Bit<In>,
    uart_tx: Bit<Out>,
    /// What an LED's pin is when it is dark.
    dark: Wire<In>,
    leds: Wire<Out>,
    s_axis: Vec<Source>,
    m_axis: Vec<Sink>,
    /// By endpoint, then tree.
    coll: Vec<Member>,
    s_axil: Vec<Lite>,
    flip: Vec<Wire<Out>>,
    up: Vec<Wire<In>>,
    console: Console,
    master: Vec<Master>,
    tester: Vec<Tester>,
    rounds: Rounds,
    now: Reg,
    rate: Reg,
    spoil: Reg,
    spoiling: Vec<Reg<bool>>,
    clearing: Reg<bool>,
    planting: Reg<bool>,
    lit: Reg,
    /// Cycles for which a request has waited, and the word that it reads.
    waited: Reg,
    value: Reg,
    is_own: Bit<Local>,
    sets: Bit<Local>,
    word: Wire<Local>,
    place: Wire<Local>,
    is_noisy: Bit<Local>,
    is_cut: Reg<bool>,
    lamps: Vec<Bit<Local>>,
    id: Vec<Const>,
    description: Vec<Const>,
    trees: Const,
    _stamp_bits: usize,
}

impl SelfTest {
    pub(crate) fn new(fabric: &FabricParams, sizes: &SelfTestParams) -> Self {
        let count = sizes.endpoints.len();
        let words = sizes.description.len().next_power_of_two();
        let word =
            |index: usize| bits(sizes.description.get(index).map_or(0, |&word| word as usize), 32);
        Self {
            about: About::new("self_test", ABOUT),
            clock: Wire::default(),
            bit_cycles: Wire::new(DIVISOR_BITS),
            uart_rx: Bit::default(),
            uart_tx: Bit::default(),
            dark: Wire::new(4),
            leds: Wire::new(4),
            s_axis: many(count, || Source::new(fabric)),
            m_axis: many(count, || Sink::new(fabric)),
            coll: fabric
                .collective
                .iter()
                .flat_map(|it| many(count * it.trees, || Member::new(it)))
                .collect(),
            s_axil: fabric.management.iter().map(Lite::new).collect(),
            flip: many(sizes.links, || Wire::new(1)),
            console: Console::new(),
            master: fabric.management.iter().map(Master::new).collect(),
            tester: many(count, || Tester::new(fabric, sizes)),
            rounds: Rounds::new(fabric, sizes),
            now: Reg::new(25),
            rate: Reg::reset_to(&bits(64, 9)),
            spoil: Reg::new(17),
            spoiling: many(sizes.links, Reg::default),
            clearing: Reg::reset_to(&true),
            planting: Reg::default(),
            lit: Reg::new(4),
            waited: Reg::new(2),
            value: Reg::data(&Word::zero(32)),
            is_own: Bit::default(),
            sets: Bit::default(),
            word: Wire::new(14),
            place: Wire::new(index_bits(words)),
            is_noisy: Bit::default(),
            is_cut: Reg::default(),
            up: many(sizes.links, || Wire::new(1)),
            lamps: many(4, Bit::default),
            id: sizes.endpoints.iter().map(|&id| Const::new(id)).collect(),
            description: (0..words).map(|index| Const::new(word(index))).collect(),
            trees: Const::new(fabric.trees()),
            _stamp_bits: stamp_bits(fabric),
        }
    }
}

impl Logic for SelfTest {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, console, rounds, lit, value);
        dff_setup!(self, clock, now, rate, spoil, clearing, planting, waited, is_cut);
        self.now.d.next = self.now.q.val() + 1;
        self.console.bit_cycles.next = self.bit_cycles.val();
        self.console.rx.next = self.uart_rx.val();
        self.uart_tx.next = self.console.tx.val();
        self.is_own.next = self.console.address.val().get_bit(30);
        self.word.next = self.console.address.val().get_bits::<FIT>(0);
        self.waited.d.next = 0.into();
        if self.console.pending.val() {
            self.waited.d.next = self.waited.q.val() + 1;
        }
        self.console.done.next = self.waited.q.val().all();
        self.console.okay.next = self.is_own.val();
        self.console.result.next = self.value.q.val();
        for _m in 0..self.master.len() {
            clock!(self, clock, master[0]);
            Lite::link(&mut self.s_axil[0], &mut self.master[0].lite);
            self.master[0].pending.next = self.console.pending.val() && !self.is_own.val();
            self.master[0].writes.next = self.console.writes.val();
            self.master[0].address.next = self.console.address.val().get_bits::<FIT>(0);
            self.master[0].data.next = self.console.data.val();
            if !self.is_own.val() {
                self.console.done.next = self.master[0].done.val();
                self.console.okay.next = self.master[0].okay.val();
                self.console.result.next = self.master[0].result.val();
            }
        }

        self.sets.next =
            self.waited.q.val().all() && self.is_own.val() && self.console.writes.val();
        self.rounds.start.next = self.sets.val() && self.word.val() == 0;
        self.rounds.cycles.next = self.console.data.val().get_bits::<FIT>(0);
        self.rounds.clear.next = self.clearing.q.val();
        self.clearing.d.next = self.sets.val() && self.word.val() == 2;
        self.planting.d.next = self.sets.val() && self.word.val() == 5;
        if self.sets.val() && self.word.val() == 1 {
            self.rate.d.next = self.console.data.val().get_bits::<FIT>(0);
        }
        if self.sets.val() && self.word.val() == 4 {
            self.spoil.d.next = self.console.data.val().get_bits::<FIT>(0);
        }

        self.place.next = self.word.val().get_bits::<FIT>(0);
        self.value.d.next = 0.into();
        if self.word.val().get_bit(12) {
            self.value.d.next = self.description[self.place.val().index()].val();
        } else if self.word.val() == 0 {
            self.value.d.next = self.rounds.remaining.val();
        } else if self.word.val() == 4 {
            self.value.d.next = self.spoil.q.val();
        } else if self.word.val() == 3 {
            self.value.d.next = (bits(self.is_cut.q.val(), 4) << 3)
                | (bits(self.rounds.quiet.val(), 3) << 2)
                | (bits(self.rounds.failed.val(), 2) << 1)
                | self.rounds.passed.val();
        }

        self.is_noisy.next = self.now.q.val().get_bits::<5>(0).all();
        self.rounds.began[0].next = false;
        self.rounds.arrived[0].next = false;
        self.rounds.reduced[0].next = false;
        self.rounds.erred[0].next = false;
        for e in 0..self.tester.len() {
            clock!(self, clock, tester[e]);
            Source::link(&mut self.s_axis[e], &mut self.tester[e].source);
            Sink::link(&mut self.m_axis[e], &mut self.tester[e].sink);
            for t in 0..self.trees.val().index() {
                Member::link(
                    &mut self.coll[e * self.trees.val().index() + t],
                    &mut self.tester[e].member[t],
                );
            }
            self.tester[e].id.next = self.id[e].val();
            self.tester[e].now.next = bits(self.now.q.val(), self._stamp_bits);
            self.tester[e].rate.next = 0.into();
            if self.rounds.running.val() {
                self.tester[e].rate.next = self.rate.q.val();
            }
            self.tester[e].plant.next = false;
            self.tester[0].plant.next = self.planting.q.val();
            self.tester[e].clear.next = self.clearing.q.val();
            self.tester[e].counter.next = self.word.val().get_bits::<FIT>(0);
            if self.word.val() >> 4 == 512 + e {
                self.value.d.next = self.tester[e].value.val();
            }
            self.rounds.began[e].next = self.tester[e].began.val();
            self.rounds.arrived[e].next = self.tester[e].arrived.val();
            self.rounds.reduced[e].next = self.tester[e].reduced.val();
            self.rounds.erred[e].next = self.tester[e].erred.val();
            self.is_noisy.next = (self.tester[0].random.val() & 31) == 0;
        }
        self.is_cut.d.next = false;
        for l in 0..self.flip.len() {
            if self.up[l].val() == 0 {
                self.is_cut.d.next = true;
            }
            clock!(self, clock, spoiling[l]);
            self.spoiling[l].d.next = (self.spoil.q.val().get_bit(16) && self.is_noisy.val())
                || (self.spoil.q.val() & 65535) == l + 1;
            self.flip[l].next = self.spoiling[l].q.val().into();
        }

        self.lamps[1].next = self.rounds.failed.val() || self.is_cut.q.val();
        self.lamps[0].next = self.rounds.passed.val();
        if self.lamps[1].val() {
            self.lamps[0].next = self.now.q.val().get_bit(22);
        }
        self.lamps[2].next = self.now.q.val().get_bit(24);
        self.lamps[3].next = self.rounds.running.val();
        self.lit.d.next = self.lamps.val();
        self.leds.next = self.lit.q.val() ^ self.dark.val();
    }
}
