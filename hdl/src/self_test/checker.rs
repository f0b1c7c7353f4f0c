use super::pattern::{Pattern, stamp_bits};
use super::sequence::{SEQUENCE_BITS, Sequences};
use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;

record! {
    /// A beat as it has arrived.
    Beat {
        /// There is a beat.
        valid: bool,
        /// It ends its frame.
        last: bool,
        /// The fabric has flagged it.
        error: bool,
        /// Its source.
        tid: Word,
        /// Its `tkeep`.
        keep: Word,
        /// Its `tdata`.
        data: Word,
    }
}

/// The user's side of a stream out of the fabric.
#[derive(LogicInterface, Documented)]
pub(super) struct Sink {
    /// The beat's bytes, the first in the lowest bits.
    tdata: Wire<In>,
    /// A bit for each byte of `tdata` that counts.
    tkeep: Wire<In>,
    /// A beat is offered. It must stay as it is until it is taken.
    tvalid: Bit<In>,
    /// A beat that is offered is taken at this edge.
    tready: Bit<Out>,
    /// The beat ends its frame.
    tlast: Bit<In>,
    /// The number of the source.
    tid: Wire<In>,
    /// The frame is damaged from this beat on.
    error: Wire<In>,
}

impl Sink {
    pub(super) fn new(fabric: &FabricParams) -> Self {
        let widths = [
            fabric.router.data_bits,
            fabric.keep_bits(),
            fabric.id_bits(),
            fabric.flags_errors().into(),
        ];
        let ([tdata, tkeep, tid, error], (tvalid, tready, tlast)) =
            (widths.map(Wire::new), Default::default());
        Self { tdata, tkeep, tvalid, tready, tlast, tid, error }
    }
}

/// Takes every beat that arrives, and checks the contents, the length, the order and both ends of
/// its frame.
///
/// Its verdict on a frame comes two cycles after the last beat. The cost grows with the width.
#[derive(LogicBlock, Documented)]
pub(super) struct Checker {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The endpoint's number. Tie it to a constant.
    pub(super) id: Wire<In>,
    /// A count of cycles, which wraps.
    pub(super) now: Wire<In>,
    /// Sets the counters and the verdict back to zero.
    pub(super) clear: Bit<In>,
    /// From the fabric.
    pub(super) sink: Sink,
    /// Pulses for each beat.
    pub(super) moved: Bit<Out>,
    /// Pulses for a frame that is right.
    pub(super) good: Bit<Out>,
    /// Pulses for a frame that is wrong, and not flagged.
    pub(super) damaged: Bit<Out>,
    /// Pulses for a frame that the fabric has flagged.
    pub(super) flagged: Bit<Out>,
    /// It is right, but neither it nor the one before it in its flow came in its turn.
    pub(super) misordered: Bit<Out>,
    /// That frame came from this board, so its latency is known.
    pub(super) timed: Bit<Out>,
    /// Its latency in cycles.
    pub(super) latency: Wire<Out>,
    pattern: Pattern,
    sequences: Sequences,
    is_second: Reg<bool>,
    flow: Reg,
    number: Reg,
    /// What a beat differs by from the pattern, and the sequence number that may explain it.
    excess: Wire<Local>,
    mark: Wire<Local>,
    is_adaptive: Const<bool>,
    beat: Reg<Beat>,
    in_frame: Reg<bool>,
    expected: Reg,
    stamp: Reg,
    left: Reg,
    is_bad: Reg<bool>,
    ended: Reg<bool>,
    was_flagged: Reg<bool>,
    was_local: Reg<bool>,
    took: Reg,
    state: Wire<Local>,
    source: Wire<Local>,
    differs: Bit<Local>,
    here: Const,
    _width: usize,
}

impl Checker {
    pub(super) fn new(fabric: &FabricParams, local: &[usize]) -> Self {
        let (width, id_bits) = (stamp_bits(fabric), fabric.id_bits());
        let [tid, keep, data] =
            [id_bits, fabric.keep_bits(), fabric.router.data_bits].map(Word::zero);
        Self {
            about: About::of::<Self>("frame_checker"),
            clock: Wire::default(),
            id: Wire::new(id_bits),
            now: Wire::new(width),
            sink: Sink::new(fabric),
            clear: Bit::default(),
            moved: Bit::default(),
            good: Bit::default(),
            damaged: Bit::default(),
            flagged: Bit::default(),
            timed: Bit::default(),
            latency: Wire::new(width),
            pattern: Pattern::new(fabric),
            misordered: Bit::default(),
            sequences: Sequences::new(fabric, true),
            is_second: Reg::default(),
            flow: Reg::data(&Word::zero(id_bits)),
            number: Reg::data(&Word::zero(SEQUENCE_BITS)),
            excess: Wire::new(fabric.router.data_bits),
            mark: Wire::new(SEQUENCE_BITS),
            is_adaptive: Const::new(fabric.routing.is_adaptive),
            beat: Reg::qualified(&Beat {
                valid: false,
                last: false,
                error: false,
                tid,
                keep,
                data,
            }),
            in_frame: Reg::default(),
            expected: Reg::data(&Word::zero(width)),
            stamp: Reg::data(&Word::zero(width)),
            left: Reg::new(3),
            is_bad: Reg::default(),
            ended: Reg::default(),
            was_flagged: Reg::default(),
            was_local: Reg::default(),
            took: Reg::data(&Word::zero(width)),
            state: Wire::new(width),
            source: Wire::new(id_bits),
            differs: Bit::default(),
            here: Const::new(Word::concat((0..1 << id_bits).map(|id| local.contains(&id).into()))),
            _width: width,
        }
    }
}

impl Logic for Checker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            beat,
            in_frame,
            expected,
            stamp,
            left,
            is_bad,
            ended,
            was_flagged,
            was_local,
            took
        );
        self.sink.tready.next = true;
        self.beat.d.next.valid = self.sink.tvalid.val();
        self.beat.d.next.last = self.sink.tlast.val();
        self.beat.d.next.error = self.sink.error.val().any();
        self.beat.d.next.tid = self.sink.tid.val();
        self.beat.d.next.keep = self.sink.tkeep.val();
        self.beat.d.next.data = self.sink.tdata.val();

        self.source.next = self.beat.q.val().tid;
        self.pattern.src.next = self.source.val();
        self.pattern.dest.next = self.id.val();
        self.state.next = self.expected.q.val();
        if !self.in_frame.q.val() {
            self.state.next = bits(self.beat.q.val().data, self._width) ^ self.pattern.key.val();
        }
        self.pattern.state.next = self.state.val();
        dff_setup!(self, clock, is_second, flow, number);
        self.excess.next = self.beat.q.val().data ^ self.pattern.data.val();
        self.mark.next = 0.into();
        if self.is_second.q.val() {
            self.mark.next = self.excess.val().get_bits::<FIT>(0);
            self.number.d.next = self.mark.val();
        }
        self.differs.next = (self.excess.val() ^ self.mark.val() ^ (bits(self.mark.val(), 6) << 3))
            .any()
            || self.beat.q.val().keep != self.pattern.keep.val()
            || self.beat.q.val().last != (self.in_frame.q.val() && !self.left.q.val().any());
        self.ended.d.next = self.beat.q.val().valid && self.beat.q.val().last;
        if self.beat.q.val().valid {
            self.in_frame.d.next = !self.beat.q.val().last;
            self.is_second.d.next = !self.in_frame.q.val() && !self.beat.q.val().last;
            self.expected.d.next = self.pattern.following.val();
            self.is_bad.d.next =
                self.differs.val() || (self.in_frame.q.val() && self.is_bad.q.val());
            self.left.d.next = self.left.q.val() - 1;
            if !self.in_frame.q.val() {
                self.stamp.d.next = self.state.val();
                self.left.d.next = bits(
                    (self.state.val() ^ (self.state.val() >> 2) ^ (self.state.val() >> 4)) & 3,
                    3,
                );
            }
        }
        self.was_flagged.d.next = self.beat.q.val().error;
        self.was_local.d.next = self.here.val().get_bit(self.source.val().index());
        // The stamp is of the cycle before the first beat, and the last beat came a cycle ago.
        self.took.d.next = self.now.val() - self.stamp.q.val() - 2;

        self.moved.next = self.beat.q.val().valid;
        self.flagged.next = self.ended.q.val() && self.was_flagged.q.val();
        self.damaged.next = self.ended.q.val() && !self.was_flagged.q.val() && self.is_bad.q.val();
        self.good.next = self.ended.q.val() && !self.was_flagged.q.val() && !self.is_bad.q.val();
        clock!(self, clock, sequences);
        self.flow.d.next = self.source.val() ^ self.id.val();
        self.sequences.flow.next = self.flow.q.val();
        self.sequences.clear.next = self.clear.val();
        self.sequences.seen.next = self.number.q.val();
        self.sequences.counts.next =
            self.good.val() && (!self.is_adaptive.val() || self.stamp.q.val().get_bit(0));
        self.misordered.next = self.sequences.misordered.val();
        self.timed.next = self.good.val() && self.was_local.q.val();
        self.latency.next = self.took.q.val();
    }
}
