use super::lane::Lane;
use super::scrambler::Scrambler;
use super::striping::Striping;
use super::tuner::{STEP_BITS, Steps, Tuner};
use crate::rtl::prelude::*;
use flitsmith_formats::{DELAY_STEPS, PhyKind, PhyParams, STEP_FRAMES};

/// The receiving half of a PHY. It scans the lanes until all work, or until the same ones have worked twice. It makes those
/// level, and reads the far end's frames until one says that symbols follow. Then it puts the symbols together.
///
/// A symbol is on show in the cycle of its last word. The cost grows with the lanes times the words of a symbol.
#[derive(LogicBlock, Documented)]
pub(super) struct Deserialiser {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The next bits of each lane.
    pub(super) received: Wire<In>,
    /// By lane: it is not to be sampled at its middle point.
    pub(super) is_shifted: Vec<Bit<Out>>,
    /// By lane: its delay is to be shortened.
    pub(super) is_early: Wire<Out>,
    /// Sets each delay to the middle of its range.
    pub(super) centre: Bit<Out>,
    /// By lane: its delay moves a step as this falls.
    pub(super) nudge: Wire<Out>,
    /// A bit for each lane that this end hears; zero until it has found them.
    pub(super) own_lanes: Wire<Out>,
    /// The same for the far end.
    pub(super) far_lanes: Wire<Out>,
    /// The far end's training has ended.
    pub(super) is_trained: Bit<Out>,
    /// There is a `symbol`.
    pub(super) has_symbol: Bit<Out>,
    /// From the far end.
    pub(super) symbol: Wire<Out>,

    lane: Vec<Lane>,
    tuner: Vec<Tuner>,
    step: Reg,
    timer: Reg,
    is_scanning: Bit<Local>,
    /// It gives up, and scans again.
    fails: Bit<Local>,
    /// By lane.
    works: Vec<Bit<Local>>,
    due: Vec<Bit<Local>>,
    longest: Vec<Bit<Local>>,
    marked: Vec<Bit<Local>>,
    early: Vec<Bit<Local>>,
    used: Reg,
    is_level: Bit<Local>,
    has_mark: Bit<Local>,
    /// The word of the frame, and the marks so far.
    slot: Reg,
    marks: Reg,
    /// These leave for another clock, or for the cells, so no logic follows them.
    found: Reg,
    told: Reg,
    runs: Reg<bool>,
    is_centring: Reg<bool>,
    nudging: Reg,
    shortening: Reg,

    striping: Striping,
    scrambler: Optional<Scrambler>,
    noise: Wire<Local>,
    pieces: Vec<Reg>,
    whole: Vec<Wire<Local>>,
    first_step: Const,
    last_nudge: Const,
    settled: Const,
    least_lanes: Const,
    last_mark: Const,
    last_lane: Const,
    word_bits: Const,
    steps: Steps,
    _lanes: usize,
}

impl Deserialiser {
    pub(super) fn new(sizes: PhyParams) -> Self {
        let (lanes, word_bits, frame_words) =
            (sizes.lanes, sizes.kind.word_bits(), sizes.frame_words());
        let steps = Steps::new(STEP_BITS);
        let first_step = match sizes.kind {
            PhyKind::Sdr => steps.early.val(),
            PhyKind::Ddr | PhyKind::Geared => steps.middle.val(),
            PhyKind::Serdes => steps.chosen.val(),
        };
        let last_nudge = 2 * DELAY_STEPS + 1;
        Self {
            about: About::of::<Self>("deserialiser"),
            clock: Wire::default(),
            received: Wire::new(lanes * word_bits),
            is_shifted: many(lanes, Bit::default),
            is_early: Wire::new(lanes),
            centre: Bit::default(),
            nudge: Wire::new(lanes),
            own_lanes: Wire::new(lanes),
            far_lanes: Wire::new(lanes),
            is_trained: Bit::default(),
            has_symbol: Bit::default(),
            symbol: Wire::new(sizes.symbol_bits),
            lane: many(lanes, || Lane::new(sizes)),
            tuner: many(lanes, || Tuner::new(sizes)),
            step: Reg::reset_to(&first_step),
            timer: Reg::new(index_bits(STEP_FRAMES * frame_words)),
            is_scanning: Bit::default(),
            fails: Bit::default(),
            works: many(lanes, Bit::default),
            due: many(lanes, Bit::default),
            longest: many(lanes, Bit::default),
            marked: many(lanes, Bit::default),
            early: many(lanes, Bit::default),
            used: Reg::new(lanes),
            is_level: Bit::default(),
            has_mark: Bit::default(),
            slot: Reg::new(index_bits(frame_words)),
            marks: Reg::data(&Word::zero(lanes)),
            found: Reg::new(lanes),
            told: Reg::new(lanes),
            runs: Reg::default(),
            is_centring: Reg::default(),
            nudging: Reg::new(lanes),
            shortening: Reg::new(lanes),
            striping: Striping::new(sizes),
            scrambler: optional(sizes.kind == PhyKind::Serdes, || Scrambler::new(word_bits)),
            noise: Wire::new(word_bits),
            pieces: many(sizes.symbol_words(), || Reg::data(&Word::zero(word_bits))),
            whole: many(sizes.symbol_words(), || Wire::new(word_bits)),
            first_step: Const::new(first_step),
            last_nudge: Const::new(last_nudge),
            settled: Const::new(if sizes.kind.has_delays() {
                last_nudge
            } else {
                2 * frame_words - 1
            }),
            least_lanes: Const::new(sizes.least_lanes()),
            last_mark: Const::new(lanes + 1),
            last_lane: Const::new(lanes - 1),
            word_bits: Const::new(word_bits),
            steps,
            _lanes: lanes,
        }
    }
}

impl Logic for Deserialiser {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, timer, used, slot, marks, found, told, runs);
        clock!(self, clock, is_centring, nudging, shortening, striping);
        self.is_scanning.next = self.step.q.val() < self.steps.align.val();
        for l in 0..self.lane.len() {
            clock!(self, clock, lane[l], tuner[l]);
            self.lane[l].received.next =
                self.received.val().get_bits::<FIT>(l * self.word_bits.val().index());
            self.lane[l].tick.next = self.timer.q.val().get_bits::<FIT>(0);
            self.lane[l].measures.next =
                self.is_scanning.val() && self.timer.q.val() > self.settled.val();
            self.lane[l].slips.next = self.step.q.val() == self.steps.align.val()
                && self.due[l].val()
                && !self.is_level.val();
            self.lane[l].hurries.next = self.is_scanning.val()
                || (self.step.q.val() == self.steps.align.val()
                    && !self.is_level.val()
                    && (self.due.val() & self.longest.val()).any());
            self.works[l].next = self.lane[l].works.val();
            self.due[l].next = self.lane[l].is_due.val() && self.used.q.val().get_bit(l);
            self.longest[l].next = self.lane[l].is_longest.val();
            self.marked[l].next = self.lane[l].is_marked.val() || !self.used.q.val().get_bit(l);
            self.tuner[l].step.next = self.step.q.val();
            self.tuner[l].stamp.next = self.lane[l].stamp.val();
            self.tuner[l].hits.next = self.lane[l].hits.val();
            self.tuner[l].works.next = self.works[l].val();
            self.is_shifted[l].next = self.tuner[l].is_shifted.val();
            self.early[l].next = self.tuner[l].is_early.val();
        }
        self.is_centring.d.next = self.is_scanning.val() && !self.timer.q.val().any();
        self.nudging.d.next = 0.into();
        if self.is_scanning.val()
            && self.timer.q.val().get_bit(0)
            && self.timer.q.val() > 1
            && self.timer.q.val() <= self.last_nudge.val()
        {
            self.nudging.d.next = self.is_shifted.val();
        }
        self.shortening.d.next = self.early.val();
        self.centre.next = self.is_centring.q.val();
        self.nudge.next = self.nudging.q.val();
        self.is_early.next = self.shortening.q.val();

        self.timer.d.next = self.timer.q.val() + 1;
        self.slot.d.next = self.slot.q.val() + 1;
        self.is_level.next = self.due.val() == self.used.q.val();
        self.has_mark.next = self.marked.val().all();
        self.marks.d.next = (self.marks.q.val() >> 1)
            | (bits(self.has_mark.val(), self._lanes) << self.last_lane.val());
        self.fails.next = false;
        if self.is_scanning.val() {
            if self.timer.q.val().all() {
                self.step.d.next = self.step.q.val() + 1;
                if self.step.q.val() == self.steps.chosen.val() {
                    self.used.d.next = self.works.val();
                    self.fails.next = !self.works.val().all()
                        && (self.works.val() != self.used.q.val()
                            || self.striping.count.val() < self.least_lanes.val());
                }
            }
        } else if self.step.q.val() == self.steps.align.val() {
            self.fails.next = self.timer.q.val().all();
            self.slot.d.next = 0.into();
            if self.is_level.val() {
                self.step.d.next = self.steps.listen.val();
            }
        } else if self.step.q.val() == self.steps.listen.val() {
            self.fails.next = !self.slot.q.val().any() && !self.has_mark.val();
            self.found.d.next = self.used.q.val();
            if self.slot.q.val() == self.last_mark.val() {
                self.told.d.next = self.marks.q.val();
                if self.has_mark.val() {
                    self.step.d.next = self.steps.run.val();
                    self.runs.d.next = true;
                }
            }
        }
        if self.fails.val() {
            self.step.d.next = self.first_step.val();
            self.timer.d.next = 0.into();
            self.found.d.next = 0.into();
            self.told.d.next = 0.into();
        }
        self.own_lanes.next = self.found.q.val();
        self.far_lanes.next = self.told.q.val();
        self.is_trained.next = self.runs.q.val();

        self.noise.next = 0.into();
        if self.scrambler.present.val() {
            clock!(self, clock, scrambler);
            self.scrambler.runs.next = self.runs.q.val();
            self.noise.next = self.scrambler.noise.val();
        }
        self.striping.used.next = self.used.q.val();
        self.striping.runs.next = self.runs.q.val();
        for k in 0..self.pieces.len() {
            clock!(self, clock, pieces[k]);
            self.whole[k].next = self.pieces[k].q.val();
            for l in 0..self.lane.len() {
                if self.used.q.val().get_bit(l) && self.striping.place[l].val() == k {
                    self.whole[k].next = self.lane[l].word.val() ^ self.noise.val();
                }
            }
            self.pieces[k].d.next = self.whole[k].val();
        }
        self.symbol.next = self.whole.val().get_bits::<FIT>(0);
        self.has_symbol.next = self.striping.is_last.val();
    }
}
