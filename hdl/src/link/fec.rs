//! Forward error correction for link words: interleaved codes, each of which puts one wrong bit right.

use crate::parts::{Corrector, Parities};
use crate::rtl::prelude::*;
use flitsmith_formats::Fec;

/// For each code, and each of its bits with its checks last: the place of that in a link word.
fn places(fec: Fec) -> Vec<Vec<Const>> {
    let of_code = |code| (0..fec.code_bits()).map(|bit| Const::new(fec.place(code, bit))).collect();
    (0..Fec::CODES).map(of_code).collect()
}

/// Adds the check bits of forward error correction to a link word.
///
/// It is combinational. For w bits its size grows with w log w.
#[derive(LogicBlock, Documented)]
pub(super) struct FecEncoder {
    about: About,
    /// A link word above its CRC.
    pub(super) word: Wire<In>,
    /// The same, below its check bits.
    pub(super) coded: Vec<Bit<Out>>,

    parities: Vec<Parities>,
    /// The word, with a zero above it.
    padded: Wire<Local>,
    /// By code: its bits of the word, and its checks.
    message: Vec<Vec<Bit<Local>>>,
    check: Vec<Wire<Local>>,
    place: Vec<Vec<Const>>,
    word_bits: Const,
    message_bits: Const,
    /// By check bit on the wires: its place among the checks of all the codes.
    source: Vec<Const>,
}

impl FecEncoder {
    pub(super) fn new(fec: Fec) -> Self {
        let (message_bits, check_bits) = (fec.message_bits(), fec.code_bits() - fec.message_bits());
        Self {
            about: About::of::<Self>("fec_encoder"),
            word: Wire::new(fec.word_bits),
            coded: many(fec.bits(), Bit::default),
            parities: many(Fec::CODES, || Parities::secded(message_bits)),
            padded: Wire::new(fec.bits() + 1),
            message: many(Fec::CODES, || many(message_bits, Bit::default)),
            check: many(Fec::CODES, || Wire::new(check_bits)),
            place: places(fec),
            word_bits: Const::new(fec.word_bits),
            message_bits: Const::new(message_bits),
            source: (fec.word_bits..fec.bits())
                .map(|bit| {
                    Const::new(bit % Fec::CODES * check_bits + (bit - fec.word_bits) / Fec::CODES)
                })
                .collect(),
        }
    }
}

impl Logic for FecEncoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.padded.next = self.word.val();
        for k in 0..self.word_bits.val().index() {
            self.coded[k].next = self.word.val().get_bit(k);
        }
        for c in 0..self.parities.len() {
            for k in 0..self.message_bits.val().index() {
                self.message[c][k].next = self.padded.val().get_bit(self.place[c][k].val().index());
            }
            self.parities[c].word.next = self.message[c].val();
            self.check[c].next = self.parities[c].check.val();
        }
        for k in 0..self.source.len() {
            self.coded[k + self.word_bits.val().index()].next =
                self.check.val().get_bit(self.source[k].val().index());
        }
    }
}

/// Puts right one wrong bit in each of the codes of a link word. The word's CRC finds what is left.
///
/// It takes one cycle. For w bits its size grows with w log w.
#[derive(LogicBlock, Documented)]
pub(super) struct FecDecoder {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A link word, below its check bits.
    pub(super) coded: Wire<In>,
    /// The word of the cycle before, corrected.
    pub(super) word: Wire<Out>,
    /// Some of its checks had failed.
    pub(super) was_wrong: Bit<Out>,

    corrector: Vec<Corrector>,
    padded: Wire<Local>,
    /// By code: its bits as they came, those of the word as they are corrected, and whether a check failed.
    received: Vec<Vec<Bit<Local>>>,
    message: Vec<Wire<Local>>,
    fails: Vec<Bit<Local>>,
    corrected: Vec<Bit<Local>>,
    last_word: Reg,
    last_wrong: Reg<bool>,
    place: Vec<Vec<Const>>,
    /// By bit of the word: its code, and its place in that.
    code: Vec<Const>,
    rank: Vec<Const>,
}

impl FecDecoder {
    pub(super) fn new(fec: Fec) -> Self {
        Self {
            about: About::of::<Self>("fec_decoder"),
            clock: Wire::default(),
            coded: Wire::new(fec.bits()),
            word: Wire::new(fec.word_bits),
            was_wrong: Bit::default(),
            corrector: many(Fec::CODES, || Corrector::new(fec.message_bits())),
            padded: Wire::new(fec.bits() + 1),
            received: many(Fec::CODES, || many(fec.code_bits(), Bit::default)),
            message: many(Fec::CODES, || Wire::new(fec.message_bits())),
            fails: many(Fec::CODES, Bit::default),
            corrected: many(fec.word_bits, Bit::default),
            last_word: Reg::new(fec.word_bits),
            last_wrong: Reg::default(),
            place: places(fec),
            code: (0..fec.word_bits).map(|bit| Const::new(bit % Fec::CODES)).collect(),
            rank: (0..fec.word_bits).map(|bit| Const::new(bit / Fec::CODES)).collect(),
        }
    }
}

impl Logic for FecDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, last_word, last_wrong);
        self.padded.next = self.coded.val();
        for c in 0..self.corrector.len() {
            for k in 0..self.received[0].len() {
                self.received[c][k].next =
                    self.padded.val().get_bit(self.place[c][k].val().index());
            }
            self.corrector[c].stored.next = self.received[c].val();
            self.message[c].next = self.corrector[c].word.val();
            self.fails[c].next = self.corrector[c].upsets.val().to_bits().any();
        }
        for k in 0..self.corrected.len() {
            self.corrected[k].next =
                self.message[self.code[k].val().index()].val().get_bit(self.rank[k].val().index());
        }
        self.last_word.d.next = self.corrected.val();
        self.last_wrong.d.next = self.fails.val().any();
        self.word.next = self.last_word.q.val();
        self.was_wrong.next = self.last_wrong.q.val();
    }
}
