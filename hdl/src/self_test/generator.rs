use super::pattern::{Pattern, stamp_bits};
use super::sequence::{SEQUENCE_BITS, Sequences};
use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;

/// The user's side of a stream into the fabric.
#[derive(LogicInterface, Documented)]
pub(super) struct Source {
    /// The beat's bytes, the first in the lowest bits.
    tdata: Wire<Out>,
    /// A bit for each byte of `tdata` that counts.
    tkeep: Wire<Out>,
    /// A beat is offered. It must stay as it is until it is taken.
    tvalid: Bit<Out>,
    /// A beat that is offered is taken at this edge.
    tready: Bit<In>,
    /// The beat ends its frame.
    tlast: Bit<Out>,
    /// The number of the destination. It is read with a frame's first beat.
    tdest: Wire<Out>,
    /// With a frame's first beat: keep it in order with its flow.
    ordered: Wire<Out>,
}

impl Source {
    pub(super) fn new(fabric: &FabricParams) -> Self {
        let widths = [
            fabric.router.data_bits,
            fabric.keep_bits(),
            fabric.id_bits(),
            fabric.routing.is_adaptive.into(),
        ];
        let ([tdata, tkeep, tdest, ordered], (tvalid, tready, tlast)) =
            (widths.map(Wire::new), Default::default());
        Self { tdata, tkeep, tvalid, tready, tlast, tdest, ordered }
    }
}

/// Sends frames of 2 to 5 beats to every endpoint, at random times. The second beat of a frame that
/// must arrive in order carries its sequence number, twice.
///
/// It can send a beat in every cycle. The cost grows with the width.
#[derive(LogicBlock, Documented)]
pub(super) struct Generator {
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
    /// To the fabric.
    pub(super) source: Source,
    /// Pulses when a frame begins.
    pub(super) began: Bit<Out>,
    /// Random bits, which are new in each cycle.
    pub(super) random: Wire<Out>,
    pattern: Pattern,
    sequences: Sequences,
    /// The frame is to arrive in order.
    is_ordered: Reg<bool>,
    is_first: Reg<bool>,
    is_numbered: Bit<Local>,
    /// What the next beat differs by from the pattern.
    mark: Reg,
    is_adaptive: Const<bool>,
    lfsr: Reg,
    mixed: Vec<Wire<Local>>,
    wants: Reg<bool>,
    /// Counts through the endpoints, at a random pace.
    wheel: Reg,
    dest: Reg,
    state: Reg,
    left: Reg,
    valid: Reg<bool>,
    fresh: Reg<bool>,
    armed: Reg<bool>,
    wrong: Reg<bool>,
    last_id: Const,
}

impl Generator {
    pub(super) fn new(fabric: &FabricParams) -> Self {
        let (width, id_bits) = (stamp_bits(fabric), fabric.id_bits());
        Self {
            about: About::of::<Self>("generator"),
            clock: Wire::default(),
            id: Wire::new(id_bits),
            now: Wire::new(width),
            rate: Wire::new(9),
            plant: Bit::default(),
            source: Source::new(fabric),
            began: Bit::default(),
            random: Wire::new(16),
            pattern: Pattern::new(fabric),
            sequences: Sequences::new(fabric, false),
            is_ordered: Reg::default(),
            is_first: Reg::default(),
            is_numbered: Bit::default(),
            mark: Reg::new(SEQUENCE_BITS),
            is_adaptive: Const::new(fabric.routing.is_adaptive),
            lfsr: Reg::data(&Word::zero(16)),
            mixed: many(2, || Wire::new(16)),
            wants: Reg::default(),
            wheel: Reg::data(&Word::zero(id_bits)),
            dest: Reg::data(&Word::zero(id_bits)),
            state: Reg::data(&Word::zero(width)),
            left: Reg::new(3),
            valid: Reg::default(),
            fresh: Reg::default(),
            armed: Reg::default(),
            wrong: Reg::default(),
            last_id: Const::new(fabric.endpoints - 1),
        }
    }
}

impl Logic for Generator {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, lfsr, wants, wheel, dest, state, left, valid, fresh, armed, wrong);
        self.mixed[0].next = self.lfsr.q.val() ^ (self.lfsr.q.val() << 7);
        self.mixed[1].next = self.mixed[0].val() ^ (self.mixed[0].val() >> 9);
        self.lfsr.d.next = self.mixed[1].val() ^ (self.mixed[1].val() << 8);
        self.random.next = self.lfsr.q.val();
        self.wants.d.next = bits(self.lfsr.q.val(), 8) < self.rate.val();
        if self.clock.val().rst {
            self.lfsr.d.next = (bits(self.id.val(), 16) << 3) | 5;
            self.wheel.d.next = self.id.val();
        } else if self.lfsr.q.val().get_bit(12) {
            self.wheel.d.next = self.wheel.q.val() + 1;
            if self.wheel.q.val() == self.last_id.val() {
                self.wheel.d.next = 0.into();
            }
        }

        self.pattern.state.next = self.state.q.val();
        self.pattern.src.next = self.id.val();
        self.pattern.dest.next = self.dest.q.val();
        dff_setup!(self, clock, is_ordered, is_first, mark);
        clock!(self, clock, sequences);
        self.sequences.flow.next = self.id.val() ^ self.dest.q.val();
        self.sequences.counts.next = self.is_numbered.val();
        self.is_numbered.next = self.valid.q.val()
            && self.source.tready.val()
            && self.is_first.q.val()
            && self.is_ordered.q.val();
        self.sequences.clear.next = false;
        self.sequences.seen.next = self.sequences.expected.val();
        if self.source.tready.val() {
            self.is_first.d.next = false;
            self.mark.d.next = 0.into();
        }
        if self.is_numbered.val() {
            self.mark.d.next = self.sequences.expected.val();
        }
        self.source.tdata.next = self.pattern.data.val()
            ^ self.wrong.q.val()
            ^ self.mark.q.val()
            ^ (bits(self.mark.q.val(), 6) << 3);
        self.source.tkeep.next = self.pattern.keep.val();
        self.source.tvalid.next = self.valid.q.val();
        self.source.tlast.next = !self.left.q.val().any();
        self.source.tdest.next = self.dest.q.val();
        self.source.ordered.next = self.is_ordered.q.val().into();
        self.began.next = self.fresh.q.val();

        self.fresh.d.next = false;
        self.armed.d.next = self.plant.val() || (self.armed.q.val() && !self.wrong.q.val());
        if !self.valid.q.val() || (self.source.tready.val() && !self.left.q.val().any()) {
            self.valid.d.next = self.wants.q.val();
            self.fresh.d.next = self.wants.q.val();
            self.is_first.d.next = true;
            self.is_ordered.d.next = !self.is_adaptive.val() || self.now.val().get_bit(0);
            self.wrong.d.next = self.wants.q.val() && self.armed.q.val();
            self.state.d.next = self.now.val();
            self.dest.d.next = self.wheel.q.val();
            self.left.d.next =
                bits((self.now.val() ^ (self.now.val() >> 2) ^ (self.now.val() >> 4)) & 3, 3) + 1;
        } else if self.source.tready.val() {
            self.state.d.next = self.pattern.following.val();
            self.left.d.next = self.left.q.val() - 1;
            self.wrong.d.next = false;
        }
    }
}
