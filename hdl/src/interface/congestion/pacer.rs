use super::Notice;
use super::flow::Flow;
use crate::bundles::{StreamIn, StreamSource};
use crate::interface::edge::Beat;
use crate::parts::OneHotMux;
use crate::rtl::prelude::*;
use flitsmith_formats::{CongestionParams, FabricParams, Header, LEAST_WINDOW};
use flitsmith_formats::{TRACKED_FLOWS, verdict};

/// The source's half of congestion control. It holds a frame whose destination has had all that it
/// allowed, and puts this endpoint's own notices between the frames.
///
/// A frame is never held if its destination was not in `held` when it was first offered, or a cycle
/// before that.
///
/// A beat passes one register. Its cost grows with the flows that it tracks.
#[derive(LogicBlock, Documented)]
pub(crate) struct Pacer {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// An AXI4-Stream into the fabric.
    pub(crate) s_axis: StreamIn,
    /// To the ingress.
    pub(crate) onward: StreamSource,
    /// The fields of its beat's header that are congestion control's.
    pub(crate) marks: Wire<Out, Header>,
    /// A notice that has come for this source.
    pub(crate) heard: Wire<In, Notice>,
    /// The next notice that this endpoint has to send.
    pub(crate) told: Wire<In, Notice>,
    /// That notice leaves at this edge.
    pub(crate) tells: Bit<Out>,
    flow: Vec<Flow>,
    staged: Reg<Beat>,
    beat: Wire<Local, Beat>,
    /// The frame that is offered, and the staged one, were offered while their destination was open.
    admitted: Reg<bool>,
    passes: Reg<bool>,
    is_admitted: Bit<Local>,
    /// A frame is open before the register, and after it.
    entering: Reg<bool>,
    leaving: Reg<bool>,
    window: Reg,
    /// One-hot: the flow that is replaced next, as in the clock algorithm.
    hand: Reg,
    were_held: Reg,
    /// By flow, as are the next: it is that of the offered frame, of the staged one, and of the notice.
    is_offered: Vec<Bit<Local>>,
    is_staged: Vec<Bit<Local>>,
    is_heard: Vec<Bit<Local>>,
    is_held: Vec<Bit<Local>>,
    is_paced: Vec<Bit<Local>>,
    asks: Vec<Bit<Local>>,
    shown: Vec<Wire<Local>>,
    early: OneHotMux<Word>,
    delay: Wire<Local>,
    /// A notice's verdict and its delay.
    payload: Vec<Wire<Local>>,
    may_go: Bit<Local>,
    has_notice: Bit<Local>,
    moves: Bit<Local>,
    takes: Bit<Local>,
    is_grant: Bit<Local>,
    /// A grant, or else a frame, has no flow yet.
    grant_is_new: Bit<Local>,
    frame_is_new: Bit<Local>,
    least_window: Const,
    most_window: Const,
    keep: Const,
    grow: Const,
    is_shown: Const,
    data_bits: Const,
    last_flow: Const,
    endpoints: Const,
}

impl Pacer {
    pub(crate) fn new(fabric: &FabricParams, sizes: &CongestionParams) -> Self {
        let (beat, notice) = (Beat::inbound(fabric), Notice::shape(fabric, sizes));
        let (id_bits, each) = (fabric.id_bits(), || many(TRACKED_FLOWS, Bit::default));
        let least_window = bits(LEAST_WINDOW, index_bits(sizes.most_window() + 1));
        Self {
            about: About::of::<Self>("pacer"),
            clock: Wire::default(),
            s_axis: StreamIn::new(fabric),
            beat: Wire::like(&beat),
            marks: Wire::like(&Header::shape(fabric).marks()),
            onward: StreamSource::new(fabric),
            heard: Wire::like(&notice),
            told: Wire::like(&notice),
            tells: Bit::default(),
            flow: many(TRACKED_FLOWS, || Flow::new(fabric, sizes)),
            staged: Reg::qualified(&beat),
            admitted: Reg::default(),
            passes: Reg::data(&false),
            is_admitted: Bit::default(),
            entering: Reg::default(),
            leaving: Reg::default(),
            window: Reg::reset_to(&least_window),
            hand: Reg::reset_to(&bits(1, TRACKED_FLOWS)),
            were_held: Reg::new(TRACKED_FLOWS),
            is_offered: each(),
            is_staged: each(),
            is_heard: each(),
            is_held: each(),
            is_paced: each(),
            asks: each(),
            shown: many(TRACKED_FLOWS, || Wire::new(id_bits + 1)),
            early: OneHotMux::new(&Word::zero(index_bits(sizes.round_trip)), TRACKED_FLOWS),
            delay: Wire::new(sizes.delay_bits() + 1),
            payload: [&notice.verdict, &notice.delay].map(Wire::like).into(),
            may_go: Bit::default(),
            has_notice: Bit::default(),
            moves: Bit::default(),
            takes: Bit::default(),
            is_grant: Bit::default(),
            grant_is_new: Bit::default(),
            frame_is_new: Bit::default(),
            least_window: Const::new(least_window),
            most_window: Const::new(index_bits(sizes.most_window())),
            keep: Const::new(verdict::KEEP),
            grow: Const::new(verdict::GROW),
            is_shown: Const::new(bits(1usize << id_bits, id_bits + 1)),
            data_bits: Const::new(fabric.router.data_bits.min(sizes.notice_bits())),
            last_flow: Const::new(TRACKED_FLOWS - 1),
            endpoints: Const::new(fabric.endpoints),
        }
    }
}

impl Logic for Pacer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, staged, admitted, passes, entering, leaving, window, hand);
        clock!(self, clock, were_held);
        self.were_held.d.next = self.is_held.val();
        self.s_axis.held.next = self.shown.val();
        self.s_axis.dropped.next = self.onward.dropped.val();

        self.takes.next = self.moves.val() || !self.staged.q.val().valid;
        self.s_axis.tready.next = self.takes.val();
        self.is_admitted.next = self.admitted.q.val()
            || !(self.is_offered.val() & self.is_held.val() & self.were_held.q.val()).any();
        self.admitted.d.next =
            self.s_axis.tvalid.val() && !self.takes.val() && self.is_admitted.val();
        if self.takes.val() {
            self.staged.d.next.valid = self.s_axis.tvalid.val();
            self.staged.d.next.last = self.s_axis.tlast.val();
            self.staged.d.next.error = self.s_axis.error.val();
            self.staged.d.next.user = self.s_axis.tuser.val();
            self.staged.d.next.keep = self.s_axis.tkeep.val();
            self.staged.d.next.data = self.s_axis.tdata.val();
            if !self.entering.q.val() {
                self.staged.d.next.peer = self.s_axis.tdest.val();
                self.staged.d.next.ordered = self.s_axis.ordered.val();
                self.passes.d.next = self.is_admitted.val();
            }
            if self.s_axis.tvalid.val() {
                self.entering.d.next = !self.s_axis.tlast.val();
            }
        }

        self.may_go.next = self.staged.q.val().valid
            && (self.leaving.q.val()
                || self.passes.q.val()
                || !(self.is_staged.val() & self.is_held.val()).any());
        self.has_notice.next = self.told.val().valid && !self.leaving.q.val();
        self.tells.next = self.has_notice.val() && self.onward.tready.val();
        self.moves.next = self.may_go.val() && !self.has_notice.val() && self.onward.tready.val();
        if self.moves.val() {
            self.leaving.d.next = !self.staged.q.val().last;
        }
        self.payload[0].next = self.told.val().verdict;
        self.payload[1].next = self.told.val().delay;
        self.beat.next = self.staged.q.val();
        self.beat.next.valid = self.may_go.val();
        self.onward.tvalid.next = self.beat.val().valid;
        self.onward.tlast.next = self.beat.val().last;
        self.onward.tdest.next = self.beat.val().peer;
        self.onward.ordered.next = self.beat.val().ordered;
        self.onward.error.next = self.beat.val().error;
        self.onward.tuser.next = self.beat.val().user;
        self.onward.tkeep.next = self.beat.val().keep;
        self.onward.tdata.next = self.beat.val().data;
        self.marks.next = bits_as(0, &self.marks);
        self.marks.next.asks = self.asks.val().any().into();
        if self.has_notice.val() {
            self.beat.next = bits_as(1, &self.beat);
            self.beat.next.last = true;
            self.beat.next.peer = self.told.val().peer;
            self.beat.next.ordered = 1.into();
            self.beat.next.data = self.payload.val().get_bits::<FIT>(0);
            self.marks.next.notice = 1.into();
            self.marks.next.spill =
                self.payload.val().get_bits::<FIT>(self.data_bits.val().index());
        } else if self.moves.val() {
            self.marks.next.paced = (self.is_staged.val() & self.is_paced.val()).any().into();
        }

        self.is_grant.next = self.heard.val().valid && self.heard.val().verdict < self.keep.val();
        self.grant_is_new.next = self.is_grant.val() && !self.is_heard.val().any();
        self.frame_is_new.next = self.moves.val()
            && !self.leaving.q.val()
            && !self.is_staged.val().any()
            && self.staged.q.val().peer < self.endpoints.val()
            && !self.heard.val().valid;
        if self.grant_is_new.val() || self.frame_is_new.val() {
            self.hand.d.next =
                (self.hand.q.val() << 1) | (self.hand.q.val() >> self.last_flow.val());
        }
        if self.is_grant.val() && !(self.is_heard.val() & self.is_paced.val()).any() {
            self.window.d.next = self.least_window.val();
        } else if self.is_heard.val().any()
            && self.heard.val().verdict == self.grow.val()
            && !self.window.q.val().get_bit(self.most_window.val().index())
        {
            self.window.d.next = self.window.q.val() << 1;
        }
        self.early.select.next = self.is_heard.val();
        self.delay.next = bits_as(self.heard.val().delay, &self.delay) + self.early.chosen.val();

        for f in 0..self.flow.len() {
            clock!(self, clock, flow[f]);
            self.is_offered[f].next = self.flow[f].dest.val() == self.s_axis.tdest.val();
            self.is_staged[f].next =
                self.flow[f].valid.val() && self.flow[f].dest.val() == self.staged.q.val().peer;
            self.is_heard[f].next = self.heard.val().valid
                && self.flow[f].valid.val()
                && self.flow[f].dest.val() == self.heard.val().peer;
            self.is_held[f].next = self.flow[f].is_held.val();
            self.is_paced[f].next = self.flow[f].is_paced.val();
            self.asks[f].next = self.flow[f].asks.val();
            self.early.option[f].next = self.flow[f].early.val();
            self.shown[f].next = 0.into();
            if self.is_held[f].val() {
                self.shown[f].next = self.is_shown.val() | self.flow[f].dest.val();
            }

            self.flow[f].sends.next = self.moves.val() && self.is_staged[f].val();
            self.flow[f].is_first.next = !self.leaving.q.val();
            self.flow[f].is_last.next = self.staged.q.val().last;
            self.flow[f].window.next = self.window.q.val();
            self.flow[f].is_spared.next = self.frame_is_new.val() && self.hand.q.val().get_bit(f);
            self.flow[f].opens.next = self.frame_is_new.val()
                && self.hand.q.val().get_bit(f)
                && self.flow[f].is_spare.val();
            self.flow[f].opened_dest.next = self.staged.q.val().peer;
            self.flow[f].hears.next = self.is_heard[f].val()
                || (self.grant_is_new.val()
                    && self.hand.q.val().get_bit(f)
                    && !self.is_paced[f].val());
            self.flow[f].heard_from.next = self.heard.val().peer;
            self.flow[f].is_granted.next = self.is_grant.val();
            self.flow[f].delay.next = self.delay.val();
            self.flow[f].allowed.next = self.window.q.val();
            if self.is_grant.val() {
                self.flow[f].allowed.next = self.least_window.val() << self.heard.val().verdict;
            }
        }
    }
}
