use crate::parts::Delay;
use crate::rtl::prelude::*;
use flitsmith_formats::{PhyKind, PhyParams, STEP_FRAMES};

/// The width of a count of frames in one step.
pub(super) const HIT_BITS: usize = STEP_FRAMES.ilog2() as usize;
/// A lane works if so many frames of a step begin where the one before did.
const LEAST_HITS: usize = STEP_FRAMES / 4;
/// The cycles from a word until its marks are known.
const LAG: usize = 2;

/// Finds where the frames of training begin on one lane. It then cuts the lane's bits into words from there, and delays those
/// until they are level with the other lanes'.
///
/// A word that needs neither passes in the same cycle. It has a register for each bit of the most skew.
///
/// With a SERDES, a word takes a cycle more.
#[derive(LogicBlock, Documented)]
pub(super) struct Lane {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The lane's next bits.
    pub(super) received: Wire<In>,
    /// Counts the words of a frame, from any of them.
    pub(super) tick: Wire<In>,
    /// It looks for frames.
    pub(super) measures: Bit<In>,
    /// The tick and the bit at which the last one began.
    pub(super) stamp: Wire<Out>,
    /// How many have begun where the one before did.
    pub(super) hits: Wire<Out>,
    /// Those are enough.
    pub(super) works: Bit<Out>,
    /// A frame begins in the next cycle.
    pub(super) is_due: Bit<Out>,
    /// Delays the lane by one more word.
    pub(super) slips: Bit<In>,
    /// It can be delayed no more.
    pub(super) is_longest: Bit<Out>,
    /// Takes that delay away.
    pub(super) hurries: Bit<In>,
    /// The lane's next word.
    pub(super) word: Wire<Out>,
    /// That begins with a mark.
    pub(super) is_marked: Bit<Out>,
    /// The words before, the newest highest; and those with `received`.
    history: Reg,
    recent: Wire<Local>,
    /// The bits of a word that equal the one before them, and the words since there were any.
    repeats: Reg,
    quiet: Reg,
    /// For such a bit: where the bit before it lies in two words.
    found: Wire<Local>,
    start_tick: Reg,
    start_bit: Reg,
    count: Reg,
    delay: Reg,
    pair: Wire<Local>,
    /// A word above the bit before it.
    aligned: Delay<Word>,
    shifts: Vec<Const>,
    /// By delay: where its two words lie in `recent`.
    pair_lows: Vec<Const>,
    word_bits: Const,
    last_bit: Const,
    history_bits: Const,
    least_quiet: Const,
    least_hits: Const,
    most_delay: Const,
    lead: Const,
    _word_bits: usize,
    _recent_bits: usize,
    _stamp_bits: usize,
    tick_bits: Const,
}

impl Lane {
    pub(super) fn new(sizes: PhyParams) -> Self {
        let (word_bits, tick_bits) = (sizes.kind.word_bits(), index_bits(sizes.frame_words()));
        let (most_delay, stages) = (sizes.most_delay(), usize::from(sizes.kind == PhyKind::Serdes));
        let history_bits = word_bits * (most_delay + 1).max(2);
        let least_quiet = sizes.frame_words() - sizes.lanes - 3;
        Self {
            about: About::of::<Self>("lane").with("a SERDES", stages > 0),
            clock: Wire::default(),
            received: Wire::new(word_bits),
            tick: Wire::new(tick_bits),
            measures: Bit::default(),
            stamp: Wire::new(Self::stamp_bits(sizes)),
            hits: Wire::new(HIT_BITS),
            works: Bit::default(),
            is_due: Bit::default(),
            slips: Bit::default(),
            is_longest: Bit::default(),
            hurries: Bit::default(),
            word: Wire::new(word_bits),
            is_marked: Bit::default(),
            history: Reg::data(&Word::zero(history_bits)),
            recent: Wire::new(history_bits + word_bits),
            repeats: Reg::new(word_bits),
            quiet: Reg::new(index_bits(least_quiet + 1)),
            found: Wire::new(index_bits(word_bits)),
            start_tick: Reg::new(tick_bits),
            start_bit: Reg::new(index_bits(word_bits)),
            count: Reg::new(HIT_BITS),
            delay: Reg::new(index_bits(most_delay + 1)),
            pair: Wire::new(2 * word_bits),
            aligned: Delay::new("aligned", &Word::zero(word_bits + 1), stages),
            shifts: (0..word_bits)
                .map(|bit| Const::new((bit + word_bits - 1) % word_bits))
                .collect(),
            pair_lows: (1..=most_delay + 1)
                .map(|words| Const::new(history_bits - words * word_bits))
                .collect(),
            word_bits: Const::new(word_bits),
            last_bit: Const::new(word_bits - 1),
            history_bits: Const::new(history_bits),
            least_quiet: Const::new(least_quiet),
            least_hits: Const::new(LEAST_HITS),
            most_delay: Const::new(most_delay),
            lead: Const::new(LAG + 1 - stages),
            _word_bits: word_bits,
            _recent_bits: history_bits + word_bits,
            _stamp_bits: Self::stamp_bits(sizes),
            tick_bits: Const::new(tick_bits),
        }
    }

    pub(super) fn stamp_bits(sizes: PhyParams) -> usize {
        index_bits(sizes.frame_words()) + index_bits(sizes.kind.word_bits())
    }
}

impl Logic for Lane {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, history, repeats, quiet, start_tick, start_bit, count, delay);
        self.recent.next = (bits(self.received.val(), self._recent_bits)
            << self.history_bits.val())
            | self.history.q.val();
        self.history.d.next = self.recent.val().get_bits::<FIT>(self.word_bits.val().index());
        self.repeats.d.next = !bits(
            (self.history.q.val() ^ (self.history.q.val() << 1))
                >> (self.history_bits.val().index() - self.word_bits.val().index()),
            self._word_bits,
        );
        self.found.next = 0.into();
        for k in 0..self.shifts.len() {
            if self.repeats.q.val().get_bit(k) {
                self.found.next = self.shifts[k].val();
            }
        }
        if self.repeats.q.val().any() {
            self.quiet.d.next = 0.into();
        } else if self.quiet.q.val() != self.least_quiet.val() {
            self.quiet.d.next = self.quiet.q.val() + 1;
        }
        if !self.measures.val() {
            self.count.d.next = 0.into();
        } else if self.repeats.q.val().any() && self.quiet.q.val() == self.least_quiet.val() {
            self.start_tick.d.next = self.tick.val();
            self.start_bit.d.next = self.found.val();
            if self.start_tick.q.val() == self.tick.val()
                && self.start_bit.q.val() == self.found.val()
            {
                self.count.d.next = self.count.q.val() + 1;
            }
        }
        self.stamp.next = (bits(self.start_bit.q.val(), self._stamp_bits) << self.tick_bits.val())
            | self.start_tick.q.val();
        self.hits.next = self.count.q.val();
        self.works.next = self.count.q.val() >= self.least_hits.val();

        // A word that begins inside `received` ends in the next cycle.
        self.is_due.next = self.tick.val() + self.lead.val()
            == self.start_tick.q.val()
                + self.delay.q.val()
                + (self.start_bit.q.val() != self.last_bit.val());
        self.is_longest.next = self.delay.q.val() == self.most_delay.val();
        if self.hurries.val() {
            self.delay.d.next = 0.into();
        } else if self.slips.val() {
            self.delay.d.next = self.delay.q.val() + 1;
        }

        clock!(self, clock, aligned);
        self.pair.next = self.recent.val().get_bits::<FIT>(self.pair_lows[0].val().index());
        for k in 1..self.pair_lows.len() {
            if self.delay.q.val() == k {
                self.pair.next = self.recent.val().get_bits::<FIT>(self.pair_lows[k].val().index());
            }
        }
        self.aligned.entering.next = (self.pair.val() >> self.start_bit.q.val()).get_bits::<FIT>(0);
        self.word.next = self.aligned.leaving.val().get_bits::<FIT>(1);
        self.is_marked.next =
            self.aligned.leaving.val().get_bit(0) == self.aligned.leaving.val().get_bit(1);
    }
}
