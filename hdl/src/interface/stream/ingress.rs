use super::address::Address;
use super::frame_crc::FrameCrc;
use crate::bundles::{StreamIn, Tx};
use crate::parts::{Arbiter, CreditCounter, VcHash};
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit, Header, NodeParams};

/// Turns an AXI4-Stream into flits, one for each beat. The first beat's `tdest` sets the address
/// and the VC of the whole frame. A frame for an endpoint that does not exist or only sends is
/// taken and dropped.
///
/// With adaptive routing, a frame that needs no order takes the next VC that has room.
///
/// With an injection limit, a frame begins only on a VC that has few flits waiting in the router.
///
/// With multicast, a frame for a group goes to the multicast engine. One that is too long is closed with
/// an error, and its rest is dropped.
///
/// A beat passes one register, and `tready` depends on registers only. The cost grows with the
/// width and the VCs.
#[derive(LogicBlock, Documented)]
pub(crate) struct Ingress {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The endpoint's number. Tie it to a constant.
    pub(crate) id: Wire<In>,
    /// An AXI4-Stream into the fabric.
    pub(crate) s_axis: StreamIn,
    /// The fields of the beat's header that are congestion control's.
    pub(crate) marks: Wire<In, Header>,
    /// To the router's input.
    pub(crate) tx: Tx,
    /// The same flit for the multicast engine, which is valid if it is for a group.
    pub(crate) offered: Wire<Out, Flit>,
    /// The engine takes it at this edge.
    pub(crate) taken: Wire<In>,
    /// No new frame is taken.
    pub(crate) paused: Wire<In>,
    /// The frame that has begun is closed with an error, and its rest and all others are dropped.
    pub(crate) isolated: Wire<In>,
    /// A frame is open in the fabric, and the source offers no beat although one would be taken.
    pub(crate) starved: Bit<Out>,
    /// The first VC of this message class. A constant.
    pub(crate) first_vc: Wire<In>,
    /// It has a flit and a credit for it.
    pub(crate) wants: Bit<Out>,
    /// No other message class has the router's port in this cycle.
    pub(crate) may_send: Bit<In>,
    has_rivals: Const<bool>,
    /// A frame is open in the fabric.
    pub(crate) mid_frame: Bit<Out>,
    /// It holds no flit and has all its credits.
    pub(crate) settled: Bit<Out>,
    frame_crc: Optional<FrameCrc>,
    number: Reg,
    full: Vec<Bit<Local>>,
    decoder: Address,
    vc_hash: VcHash,
    any_vc: Arbiter,
    credits: Vec<CreditCounter>,
    /// By VC: a frame may begin on it.
    has_room: Vec<Bit<Local>>,
    /// The last flit that was sent left its frame open.
    is_open: Reg<bool>,
    is_limited: Const<bool>,
    least_spare: Const,
    flit: Reg<Flit>,
    in_frame: Reg<bool>,
    /// The frame that has begun goes into the fabric; one that begins now would.
    wanted: Reg<bool>,
    admits: Bit<Local>,
    dropped: Reg<bool>,
    vc: Wire<Local>,
    returned_vc: Wire<Local>,
    send: Bit<Local>,
    ready: Bit<Local>,
    is_adaptive: Const<bool>,
    marks_errors: Const<bool>,
    /// The frame that is offered is for a group, and the flit is; the beats of its frame so far.
    names_group: Bit<Local>,
    is_copied: Reg,
    beats: Reg,
    /// The flit goes to the router or to the multicast engine.
    leaves: Bit<Local>,
    has_groups: Const<bool>,
    first_group: Const,
    end_group: Const,
    last_beat: Const,
}

impl Ingress {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let (flit, slots) = (Flit::shape(fabric), fabric.ingress_slots(node));
        let has_rivals = fabric.router.message_classes > 1;
        let limit = fabric.injection_limit(node);
        let every_vc = 0..slots.vcs;
        let (has_groups, longest) =
            (fabric.groups() > 0, fabric.multicast.map_or(1, |it| it.frame_flits));
        Self {
            about: About::of::<Self>("ingress")
                .with("adaptive", fabric.routing.is_adaptive)
                .with("an injection", limit.is_some())
                .with("multicast", has_groups),
            offered: Wire::like(&Flit::on_link(fabric)),
            taken: Wire::new(has_groups.into()),
            names_group: Bit::default(),
            is_copied: Reg::data(&Word::zero(has_groups.into())),
            beats: Reg::data(&Word::zero(index_bits(longest))),
            leaves: Bit::default(),
            has_groups: Const::new(has_groups),
            first_group: Const::new(fabric.endpoints),
            end_group: Const::new(fabric.endpoints + fabric.groups()),
            last_beat: Const::new(longest - 1),
            is_open: Reg::default(),
            is_limited: Const::new(limit.is_some()),
            least_spare: Const::new(limit.map_or(0, |limit| slots.own - limit - 1)),
            clock: Wire::default(),
            id: Wire::new(fabric.id_bits()),
            s_axis: StreamIn { held: Wire::new(0), ..StreamIn::new(fabric) },
            marks: Wire::like(&flit.header.marks()),
            tx: Tx::new(&flit),
            paused: Wire::new(fabric.management.is_some().into()),
            mid_frame: Bit::default(),
            isolated: Wire::new(fabric.management.is_some().into()),
            starved: Bit::default(),
            admits: Bit::default(),
            marks_errors: Const::new(fabric.ingress_flags_errors()),
            first_vc: Wire::new(if has_rivals { fabric.vc_bits() } else { 0 }),
            wants: Bit::default(),
            may_send: Bit::default(),
            has_rivals: Const::new(has_rivals),
            settled: Bit::default(),
            frame_crc: fabric.end_to_end_crc().map(|crc| FrameCrc::new(fabric, crc)).into(),
            number: Reg::data(&Word::zero(fabric.id_bits())),
            full: many(slots.vcs, Bit::default),
            decoder: Address::new(fabric),
            vc_hash: VcHash::new(fabric, &[vec![every_vc]]),
            any_vc: Arbiter::new(slots.vcs),
            credits: many(slots.vcs, || CreditCounter::new(slots.own)),
            has_room: many(slots.vcs, Bit::default),
            flit: Reg::qualified(&flit),
            in_frame: Reg::default(),
            wanted: Reg::default(),
            dropped: Reg::default(),
            vc: Wire::new(index_bits(slots.vcs)),
            returned_vc: Wire::new(index_bits(if has_rivals { fabric.vcs } else { slots.vcs })),
            send: Bit::default(),
            ready: Bit::default(),
            is_adaptive: Const::new(fabric.routing.is_adaptive),
        }
    }
}

impl Logic for Ingress {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, flit, in_frame, wanted, dropped, number);
        self.vc.next = self.flit.q.val().vc.get_bits::<FIT>(0);
        self.returned_vc.next = self.tx.credit.val().vc.get_bits::<FIT>(0);
        self.wants.next =
            self.flit.q.val().valid && self.credits[self.vc.val().index()].available.val();
        dff_setup!(self, clock, is_open);
        if self.send.val() {
            self.is_open.d.next = !self.flit.q.val().last;
        }
        if self.is_limited.val() && !self.is_open.q.val() {
            self.wants.next = self.flit.q.val().valid && self.has_room[self.vc.val().index()].val();
        }
        dff_setup!(self, clock, is_copied, beats);
        if self.is_copied.q.val().any() {
            self.wants.next = false;
        }
        self.send.next = self.wants.val();
        self.leaves.next = self.send.val() || self.taken.val().any();
        for v in 0..self.credits.len() {
            clock!(self, clock, credits[v]);
            self.credits[v].spent.next = self.send.val() && self.vc.val() == v;
            self.credits[v].returned.next =
                self.tx.credit.val().valid && self.returned_vc.val() == v;
            self.full[v].next = self.credits[v].full.val();
            self.has_room[v].next = self.credits[v].available.val()
                && (!self.is_limited.val()
                    || self.credits[v].beyond_one.val() >= self.least_spare.val());
        }
        self.tx.flit.next = self.flit.q.val();
        self.tx.flit.next.valid = self.send.val();
        if self.has_rivals.val() {
            self.send.next = self.wants.val() && self.may_send.val();
            self.returned_vc.next = self.tx.credit.val().vc - self.first_vc.val();
            self.tx.flit.next.vc = self.first_vc.val() + self.vc.val();
        }
        if !self.marks_errors.val() {
            self.tx.flit.next.header.error = 0.into();
        }
        if self.frame_crc.present.val() {
            clock!(self, clock, frame_crc);
            self.frame_crc.passes.next = self.leaves.val();
            self.frame_crc.data.next = self.flit.q.val().data;
            self.frame_crc.keep.next = self.flit.q.val().keep;
            self.frame_crc.user.next = self.flit.q.val().user;
            self.frame_crc.last.next = self.flit.q.val().last;
            self.frame_crc.dest.next = self.number.q.val();
            self.frame_crc.src.next = self.id.val();
            self.tx.flit.next.check = self.frame_crc.check.val();
        }
        self.tx.flit.next.header.leg = 0.into();
        self.tx.flit.next.header.via = 0.into();
        self.tx.flit.next.header.layer = 0.into();
        self.tx.flit.next.header.route = 0.into();
        self.tx.flit.next.header.src = self.id.val();
        self.offered.next = bits_as(0, &self.offered);
        if self.has_groups.val() {
            self.offered.next.valid = self.flit.q.val().valid && self.is_copied.q.val().any();
            self.offered.next.last = self.flit.q.val().last;
            self.offered.next.header.error = self.flit.q.val().header.error;
            self.offered.next.header.src = self.id.val();
            self.offered.next.group =
                (self.number.q.val() - self.first_group.val()).get_bits::<FIT>(0);
            self.offered.next.check = self.tx.flit.val().check;
            self.offered.next.user = self.flit.q.val().user;
            self.offered.next.keep = self.flit.q.val().keep;
            self.offered.next.data = self.flit.q.val().data;
        }
        self.names_group.next = self.has_groups.val()
            && self.s_axis.tdest.val() >= self.first_group.val()
            && self.s_axis.tdest.val() < self.end_group.val();

        self.decoder.number.next = self.s_axis.tdest.val();
        self.vc_hash.src.next = self.id.val();
        self.vc_hash.dest.next = self.decoder.address.val();
        self.vc_hash.takes_any.next = false;
        self.vc_hash.random.next = 0.into();
        self.vc_hash.leg.next = 0.into();
        self.vc_hash.vc_class.next = 0.into();
        clock!(self, clock, any_vc);
        self.any_vc.request.next = self.has_room.val();
        self.any_vc.favour.next = 0.into();
        self.any_vc.served.next = false;

        self.ready.next = self.leaves.val() || !self.flit.q.val().valid;
        if self.paused.val().any() && !self.in_frame.q.val() {
            self.ready.next = false;
            self.flit.d.next.valid = self.flit.q.val().valid && !self.leaves.val();
        }
        self.mid_frame.next = self.in_frame.q.val() && self.wanted.q.val();
        self.starved.next = self.mid_frame.val() && self.ready.val() && !self.s_axis.tvalid.val();
        self.admits.next =
            (self.decoder.exists.val() || self.names_group.val() || self.marks.val().notice.any())
                && !self.isolated.val().any();
        self.s_axis.held.next = 0.into();
        self.settled.next = self.full.val().all() && !self.flit.q.val().valid;
        self.s_axis.tready.next = self.ready.val();
        self.s_axis.dropped.next = self.dropped.q.val();
        self.dropped.d.next = false;
        if self.ready.val() {
            self.flit.d.next.valid = self.s_axis.tvalid.val() && self.wanted.q.val();
            self.flit.d.next.last = self.s_axis.tlast.val();
            self.flit.d.next.header.error = self.s_axis.error.val();
            self.flit.d.next.header.notice = self.marks.val().notice;
            self.flit.d.next.header.spill = self.marks.val().spill;
            self.flit.d.next.header.asks = self.marks.val().asks;
            self.flit.d.next.header.paced = self.marks.val().paced;
            self.flit.d.next.user = self.s_axis.tuser.val();
            self.flit.d.next.keep = self.s_axis.tkeep.val();
            self.flit.d.next.data = self.s_axis.tdata.val();
            if !self.in_frame.q.val() {
                self.flit.d.next.valid = self.s_axis.tvalid.val() && self.admits.val();
                self.flit.d.next.header.dest = self.decoder.address.val();
                self.flit.d.next.vc = self.vc_hash.vc.val();
                self.number.d.next = self.s_axis.tdest.val();
                self.flit.d.next.header.ordered = self.s_axis.ordered.val();
                self.is_copied.d.next = self.names_group.val().into();
                self.beats.d.next = 1.into();
                if self.is_adaptive.val()
                    && !self.s_axis.ordered.val().any()
                    && !self.names_group.val()
                {
                    self.any_vc.served.next =
                        self.s_axis.tvalid.val() && self.admits.val() && self.has_room.val().any();
                    self.flit.d.next.vc = 0.into();
                    for v in 0..self.credits.len() {
                        if self.any_vc.grant.val().get_bit(v) {
                            self.flit.d.next.vc = v.into();
                        }
                    }
                }
                self.wanted.d.next = self.admits.val();
                self.dropped.d.next = self.s_axis.tvalid.val()
                    && !self.admits.val()
                    && !self.marks.val().notice.any();
            } else if self.isolated.val().any() && self.wanted.q.val() {
                self.flit.d.next.valid = true;
                self.flit.d.next.last = true;
                self.flit.d.next.header.error = 1.into();
                self.flit.d.next.header.asks = 0.into();
                self.flit.d.next.header.paced = 0.into();
                self.flit.d.next.user = 0.into();
                self.flit.d.next.keep = 0.into();
                self.flit.d.next.data = 0.into();
                self.wanted.d.next = false;
                self.dropped.d.next = true;
            } else if self.is_copied.q.val().any()
                && self.wanted.q.val()
                && self.s_axis.tvalid.val()
            {
                self.beats.d.next = self.beats.q.val() + 1;
                if self.beats.q.val() == self.last_beat.val() && !self.s_axis.tlast.val() {
                    self.flit.d.next.last = true;
                    self.flit.d.next.header.error = 1.into();
                    self.wanted.d.next = false;
                    self.dropped.d.next = true;
                }
            }
            if self.s_axis.tvalid.val() {
                self.in_frame.d.next = !self.s_axis.tlast.val();
            }
        }
    }
}
