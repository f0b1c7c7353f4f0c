use super::cable_meter::CableMeter;
use super::checker::Sink;
use super::console::Console;
use super::contributor::{Contributing, Listening};
use super::generator::Source;
use super::master::{Lite, Master};
use super::pattern::stamp_bits;
use super::rounds::Rounds;
use super::tester::Tester;
use super::uart::DIVISOR_BITS;
use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;
use flitsmith_formats::self_test_map::*;

symbols! {
    /// The self-test's own registers.
    Words {
        run = RUN,
        rate = RATE,
        clear = CLEAR,
        status = STATUS,
        spoil = SPOIL,
        plant = PLANT,
    }
}

// The body takes bits of an address by their numbers.
const _: () =
    assert!(DESCRIPTION == 1 << 12 && COUNTERS == 512 << 4 && OWN == 1 << 30 && NOISE == 1 << 16);

flitsmith_formats::field_names! {
    /// The ports of the self-test.
    SelfTestPort: clock, bit_cycles, uart_rx, uart_tx, dark, leds, s_axis, m_axis, s_coll, m_coll,
        s_axil, flip, up, arrived, faulty, lanes
}

/// Tests a fabric from its ports. LED 0 is lit once it has passed, and flashes if it has failed or
/// a link is not up. LED 1 says so too, LED 2 is a heartbeat, and LED 3 shows traffic. A host
/// reaches its registers and the fabric's through the UART.
///
/// One of its own registers answers in four cycles. The cost grows with the endpoints times the
/// width.
#[derive(LogicBlock, Documented)]
pub(crate) struct SelfTest {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The cycles of one bit on the UART, less one; at least 3.
    bit_cycles: Wire<In>,
    /// From the host.
    uart_rx: Bit<In>,
    /// To the host.
    uart_tx: Bit<Out>,
    /// The level of each LED's pin when it is dark. A constant.
    dark: Wire<In>,
    /// To the LEDs' pins.
    leds: Wire<Out>,
    /// An AXI4-Stream into the fabric.
    s_axis: Vec<Source>,
    /// An AXI4-Stream out of the fabric.
    m_axis: Vec<Sink>,
    /// An endpoint's contributions to one tree.
    s_coll: Vec<Contributing>,
    /// That tree's results for the endpoint.
    m_coll: Vec<Listening>,
    /// To the management registers.
    s_axil: Optional<Lite>,
    /// Spoils the CRC of one link's next word.
    flip: Vec<Wire<Out>>,
    /// One link is up.
    up: Vec<Wire<In>>,
    /// A symbol arrives from another board.
    arrived: Vec<Wire<In>>,
    /// A packet from there has wrong bits.
    faulty: Vec<Wire<In>>,
    /// A bit for each lane that such a link receives on.
    lanes: Vec<Wire<In>>,
    meter: Vec<CableMeter>,
    first_cable: Const,
    console: Console,
    master: Optional<Master>,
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
    register: Words,
    _stamp_bits: usize,
}

impl SelfTest {
    pub(crate) fn new(fabric: &FabricParams, sizes: &SelfTestParams) -> Self {
        let count = sizes.endpoints.len();
        let members = || fabric.collective.iter().cycle().take(count * fabric.trees());
        let words = sizes.description.len().next_power_of_two();
        let word =
            |index: usize| bits(sizes.description.get(index).map_or(0, |&word| word as usize), 32);
        Self {
            about: About::of::<Self>("self_test"),
            clock: Wire::default(),
            bit_cycles: Wire::new(DIVISOR_BITS),
            uart_rx: Bit::default(),
            uart_tx: Bit::default(),
            dark: Wire::new(4),
            leds: Wire::new(4),
            s_axis: many(count, || Source::new(fabric)),
            m_axis: many(count, || Sink::new(fabric)),
            s_coll: members().map(Contributing::new).collect(),
            m_coll: members().map(Listening::new).collect(),
            register: Words::new(14),
            s_axil: fabric.management.as_ref().map(Lite::new).into(),
            flip: many(sizes.links, || Wire::new(1)),
            console: Console::new(),
            master: fabric.management.as_ref().map(Master::new).into(),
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
            arrived: many(sizes.cables.len(), || Wire::new(1)),
            faulty: many(sizes.cables.len(), || Wire::new(1)),
            lanes: sizes.cables.iter().copied().map(Wire::new).collect(),
            meter: sizes.cables.iter().copied().map(CableMeter::new).collect(),
            first_cable: Const::new(CABLES as usize / 4),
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
        if self.master.present.val() {
            clock!(self, clock, master);
            Lite::link(&mut *self.s_axil, &mut self.master.lite);
            self.master.pending.next = self.console.pending.val() && !self.is_own.val();
            self.master.writes.next = self.console.writes.val();
            self.master.address.next = self.console.address.val().get_bits::<FIT>(0);
            self.master.data.next = self.console.data.val();
            if !self.is_own.val() {
                self.console.done.next = self.master.done.val();
                self.console.okay.next = self.master.okay.val();
                self.console.result.next = self.master.result.val();
            }
        }

        self.sets.next =
            self.waited.q.val().all() && self.is_own.val() && self.console.writes.val();
        self.rounds.start.next = self.sets.val() && self.word.val() == self.register.run.val();
        self.rounds.cycles.next = self.console.data.val().get_bits::<FIT>(0);
        self.rounds.clear.next = self.clearing.q.val();
        self.clearing.d.next = self.sets.val() && self.word.val() == self.register.clear.val();
        self.planting.d.next = self.sets.val() && self.word.val() == self.register.plant.val();
        if self.sets.val() && self.word.val() == self.register.rate.val() {
            self.rate.d.next = self.console.data.val().get_bits::<FIT>(0);
        }
        if self.sets.val() && self.word.val() == self.register.spoil.val() {
            self.spoil.d.next = self.console.data.val().get_bits::<FIT>(0);
        }

        self.place.next = self.word.val().get_bits::<FIT>(0);
        self.value.d.next = 0.into();
        if self.word.val().get_bit(12) {
            self.value.d.next = self.description[self.place.val().index()].val();
        } else if self.word.val() == self.register.run.val() {
            self.value.d.next = self.rounds.remaining.val();
        } else if self.word.val() == self.register.spoil.val() {
            self.value.d.next = self.spoil.q.val();
        } else if self.word.val() == self.register.status.val() {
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
                Contributing::link(
                    &mut self.s_coll[e * self.trees.val().index() + t],
                    &mut self.tester[e].s_coll[t],
                );
                Listening::link(
                    &mut self.m_coll[e * self.trees.val().index() + t],
                    &mut self.tester[e].m_coll[t],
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
        for c in 0..self.meter.len() {
            clock!(self, clock, meter[c]);
            self.meter[c].clear.next = self.clearing.q.val();
            self.meter[c].running.next = self.rounds.running.val();
            self.meter[c].arrived.next = self.arrived[c].val().any();
            self.meter[c].faulty.next = self.faulty[c].val().any();
            self.meter[c].lanes.next = self.lanes[c].val();
            self.meter[c].word.next = self.word.val().get_bits::<FIT>(0);
            if self.word.val() >> 2 == self.first_cable.val().index() + c {
                self.value.d.next = self.meter[c].value.val();
            }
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
