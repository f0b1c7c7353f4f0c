use super::scrambler::Scrambler;
use super::striping::Striping;
use crate::rtl::prelude::*;
use flitsmith_formats::{PhyKind, PhyParams};

/// The sending half of a PHY. It sends frames of training on every lane until both ends have found their lanes. Then it sends
/// symbols on those that the far end hears.
///
/// A symbol's words leave in the cycles in which it is offered. The cost grows with the lanes times the words of a symbol.
///
/// With a SERDES, the words are scrambled, and leave a cycle later.
#[derive(LogicBlock, Documented)]
pub(super) struct Serialiser {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A bit for each lane that this end hears; zero until it has found them.
    pub(super) own_lanes: Wire<In>,
    /// The same for the far end.
    pub(super) far_lanes: Wire<In>,
    /// Its training has ended.
    pub(super) is_trained: Bit<Out>,
    /// The symbol that is next.
    pub(super) symbol: Wire<In>,
    /// That is taken at this edge.
    pub(super) takes: Bit<Out>,
    /// A word for each lane.
    pub(super) sent: Wire<Out>,
    /// The word of the frame, the marks of the words from there on, and the last bit that was sent.
    slot: Reg,
    marks: Reg,
    level: Reg<bool>,
    training: Wire<Local>,
    runs: Reg<bool>,
    used: Reg,
    striping: Striping,
    pieces: Vec<Wire<Local>>,
    words: Vec<Wire<Local>>,
    scrambler: Optional<Scrambler>,
    scrambled: Reg,
    alternating: Const,
    last_mark: Const,
    word_bits: Const,
    _mark_bits: usize,
}

impl Serialiser {
    pub(super) fn new(sizes: PhyParams) -> Self {
        let (lanes, word_bits, is_serdes) =
            (sizes.lanes, sizes.kind.word_bits(), sizes.kind == PhyKind::Serdes);
        Self {
            about: About::of::<Self>("serialiser").with("a SERDES", is_serdes),
            clock: Wire::default(),
            own_lanes: Wire::new(lanes),
            far_lanes: Wire::new(lanes),
            is_trained: Bit::default(),
            symbol: Wire::new(sizes.symbol_bits),
            takes: Bit::default(),
            sent: Wire::new(lanes * word_bits),
            slot: Reg::new(index_bits(sizes.frame_words())),
            marks: Reg::new(lanes + 2),
            level: Reg::default(),
            training: Wire::new(word_bits),
            runs: Reg::default(),
            used: Reg::new(lanes),
            striping: Striping::new(sizes),
            pieces: many(sizes.symbol_words(), || Wire::new(word_bits)),
            words: many(lanes, || Wire::new(word_bits)),
            scrambler: optional(is_serdes, || Scrambler::new(word_bits)),
            scrambled: Reg::data(&Word::zero(lanes * word_bits)),
            alternating: Const::new(bits(0x5555_5555, word_bits)),
            last_mark: Const::new(lanes + 1),
            word_bits: Const::new(word_bits),
            _mark_bits: lanes + 2,
        }
    }
}

impl Logic for Serialiser {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, slot, marks, level, runs, used, scrambled);
        self.slot.d.next = self.slot.q.val() + 1;
        self.marks.d.next = self.marks.q.val() >> 1;
        if self.slot.q.val().all() {
            self.marks.d.next =
                (bits(self.own_lanes.val().any() && self.far_lanes.val().any(), self._mark_bits)
                    << self.last_mark.val())
                    | (bits(self.own_lanes.val(), self._mark_bits) << 1)
                    | 1;
        }
        self.training.next = !self.alternating.val();
        if self.level.q.val() == self.marks.q.val().get_bit(0) {
            self.training.next = self.alternating.val();
        }
        self.level.d.next = self.training.val().get_bit(self.word_bits.val().index() - 1);
        // The bits of `far_lanes` may come a cycle apart, and have settled by then.
        if self.slot.q.val() == 1 && !self.runs.q.val() {
            self.used.d.next = self.far_lanes.val();
        }
        if self.slot.q.val() == self.last_mark.val() && self.marks.q.val().get_bit(0) {
            self.runs.d.next = true;
        }
        self.is_trained.next = self.runs.q.val();

        clock!(self, clock, striping);
        self.striping.used.next = self.used.q.val();
        self.striping.runs.next = self.runs.q.val();
        self.takes.next = self.striping.is_last.val();
        for k in 0..self.pieces.len() {
            self.pieces[k].next =
                self.symbol.val().get_bits::<FIT>(k * self.word_bits.val().index());
        }
        for l in 0..self.words.len() {
            self.words[l].next = self.training.val();
            for k in 0..self.pieces.len() {
                if self.runs.q.val() && self.striping.place[l].val() == k {
                    self.words[l].next = self.pieces[k].val();
                }
            }
        }
        self.sent.next = self.words.val();
        if self.scrambler.present.val() {
            clock!(self, clock, scrambler);
            self.scrambler.runs.next = self.runs.q.val();
            self.scrambled.d.next = self.words.val();
            if self.runs.q.val() {
                self.scrambled.d.next = self.words.val() ^ self.scrambler.noise.val();
            }
            self.sent.next = self.scrambled.q.val();
        }
    }
}
