use crate::rtl::prelude::*;
use flitsmith_formats::SYMBOL_CYCLES;

flitsmith_formats::field_names! {
    /// The ports of a serialiser.
    SerialPort: clock, leaving, arriving, tx, rx
}

/// The physical layer of a link between boards. A link word leaves as symbols of three cycles, on
/// data wires beside a strobe that toggles once in each. The far end samples all the wires with its
/// own clock, which may be up to 5/3 as fast or as slow. A pause of the strobe marks the end of a
/// word.
///
/// Nothing is passed on until three more words have had the right length than the wrong one. A word
/// of the wrong length is passed on as one whose CRC fails.
///
/// A word takes three cycles for each bit on a wire. It has two registers for each bit of a word.
#[derive(LogicBlock, Documented)]
pub(crate) struct Serial {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// From the link layer: a link word, or zero between two.
    leaving: Wire<In>,
    /// To the link layer: the same.
    arriving: Wire<Out>,
    /// To the pins, with the strobe in bit 0.
    tx: Wire<Out>,
    /// From the pins, with the strobe in bit 0. It needs no relation to the clock.
    rx: Wire<In>,
    unsent: Reg,
    symbols_left: Reg,
    phase: Reg,
    strobe: Reg<bool>,
    sampler: Synchroniser,
    last_strobe: Reg<bool>,
    word: Reg,
    symbols_seen: Reg,
    /// Cycles since the strobe moved.
    still: Reg,
    score: Reg,
    trained: Reg<bool>,
    complete: Reg<bool>,
    garbled: Reg<bool>,
    symbols: Const,
    lanes: Const,
    top_lane: Const,
    last_phase: Const,
    _word_bits: usize,
}

impl Serial {
    pub(crate) fn new(cable_bits: usize, lanes: usize) -> Self {
        let symbols = cable_bits.div_ceil(lanes);
        Self {
            about: About::of::<Self>(format!("serial_{lanes}")),
            clock: Wire::default(),
            leaving: Wire::new(cable_bits),
            arriving: Wire::new(cable_bits),
            tx: Wire::new(lanes + 1),
            rx: Wire::new(lanes + 1),
            unsent: Reg::new(symbols * lanes),
            symbols_left: Reg::new(index_bits(symbols + 1)),
            phase: Reg::new(2),
            strobe: Reg::default(),
            sampler: Synchroniser::new(lanes + 1),
            last_strobe: Reg::default(),
            word: Reg::data(&Word::zero(symbols * lanes)),
            symbols_seen: Reg::new(index_bits(symbols + 2)),
            still: Reg::new(3),
            score: Reg::new(2),
            trained: Reg::default(),
            complete: Reg::default(),
            garbled: Reg::default(),
            symbols: Const::new(symbols),
            lanes: Const::new(lanes),
            top_lane: Const::new((symbols - 1) * lanes),
            last_phase: Const::new(SYMBOL_CYCLES - 1),
            _word_bits: symbols * lanes + 1,
        }
    }
}

impl Logic for Serial {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unsent, symbols_left, phase, strobe);
        self.tx.next = ((bits(self.unsent.q.val(), self._word_bits) << 1) | self.strobe.q.val())
            .get_bits::<FIT>(0);
        self.phase.d.next = 0.into();
        if !self.symbols_left.q.val().any() {
            self.unsent.d.next = self.leaving.val();
            if self.leaving.val().any() {
                self.symbols_left.d.next = self.symbols.val();
            }
        } else if self.phase.q.val() == self.last_phase.val() {
            self.unsent.d.next = self.unsent.q.val() >> self.lanes.val();
            self.symbols_left.d.next = self.symbols_left.q.val() - 1;
        } else {
            self.phase.d.next = self.phase.q.val() + 1;
            self.strobe.d.next = self.strobe.q.val() ^ !self.phase.q.val().any();
        }

        dff_setup!(self, clock, last_strobe, word, symbols_seen, still, score, trained, complete);
        self.sampler.clk.next = self.clock.val().clk;
        self.sampler.foreign.next = self.rx.val();
        self.last_strobe.d.next = self.sampler.safe.val().get_bit(0);
        self.complete.d.next = false;
        clock!(self, clock, garbled);
        self.garbled.d.next = false;
        if self.sampler.safe.val().get_bit(0) != self.last_strobe.q.val() {
            self.word.d.next = ((self.word.q.val() >> self.lanes.val())
                | (bits(self.sampler.safe.val() >> 1, self._word_bits) << self.top_lane.val()))
            .get_bits::<FIT>(0);
            self.symbols_seen.d.next = self.symbols_seen.q.val() + !self.symbols_seen.q.val().all();
            self.complete.d.next =
                self.trained.q.val() && self.symbols_seen.q.val() + 1 == self.symbols.val();
            self.still.d.next = 0.into();
        } else if self.still.q.val() == 6 {
            self.still.d.next = 7.into();
            self.symbols_seen.d.next = 0.into();
            if self.symbols_seen.q.val() == self.symbols.val() {
                self.score.d.next = self.score.q.val() + !self.score.q.val().all();
            } else {
                self.score.d.next = self.score.q.val() - self.score.q.val().any();
                self.garbled.d.next = self.symbols_seen.q.val().any();
            }
        } else {
            self.still.d.next = self.still.q.val() + !self.still.q.val().all();
        }
        self.trained.d.next =
            self.score.q.val().all() || (self.trained.q.val() && self.score.q.val().any());
        self.arriving.next = self.garbled.q.val().into();
        if self.complete.q.val() {
            self.arriving.next = self.word.q.val().get_bits::<FIT>(0);
        }
    }
}
