use super::egress::Egress;
use super::ingress::Ingress;
use super::merger::Merger;
use crate::bundles::{CopyPort, Rx, StreamIn, StreamOut, StreamStatus, Tx, Upsets};
use crate::interface::congestion::{Pacer, Scheduler};
use crate::parts::{Arbiter, ClassPriority, OneHotMux};
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit, Header, NodeParams};

/// The stream interface of one endpoint: an ingress that makes flits of beats, and an egress that
/// makes beats of flits.
///
/// With several message classes, each has a pair of its own. They share the router's port flit by
/// flit.
///
/// A beat takes one cycle on the way in, and a flit up to two on the way out. The cost grows with the
/// width.
#[derive(LogicBlock, Documented)]
pub(crate) struct Adapters {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The endpoint's number. Tie it to a constant.
    pub(crate) id: Wire<In>,
    /// An AXI4-Stream into the fabric.
    pub(crate) s_axis: Vec<StreamIn>,
    /// An AXI4-Stream out of the fabric.
    pub(crate) m_axis: Vec<StreamOut>,
    /// To the router's input.
    pub(crate) tx: Tx,
    /// From the router's output.
    pub(crate) rx: Rx,
    /// One message class's way to the multicast engine.
    pub(crate) copies: Vec<CopyPort>,
    /// A bit for each message class that returns a credit, in place of the credit of `rx`.
    pub(crate) freed: Wire<Out>,
    /// One-hot: the message class that goes first in this cycle.
    pub(crate) turn: Wire<In>,
    /// By message class: no new frame is taken.
    pub(crate) paused: Wire<In>,
    /// For the management registers.
    pub(crate) status: Wire<Out, StreamStatus>,
    /// The frames from and to this endpoint are discarded.
    pub(crate) isolated: Wire<In>,
    /// A frame from this endpoint is open in the fabric.
    pub(crate) mid_frame: Bit<Out>,
    /// It holds no flit for the router, and has all its credits.
    pub(crate) settled: Bit<Out>,
    /// The ECC errors that were found in this cycle.
    pub(crate) upsets: Wire<Out, Upsets>,
    /// For one message class, a bit for each input of the router that stored a flit for it a cycle ago.
    pub(crate) stored: Vec<Wire<In>>,
    ingress: Vec<Ingress>,
    egress: Vec<Egress>,
    /// These exist only with congestion control.
    pacer: Vec<Pacer>,
    scheduler: Vec<Scheduler>,
    no_marks: Const<Header>,
    merger: Vec<Merger>,
    /// These three exist only with several classes.
    class_priority: Optional<ClassPriority>,
    arbiter: Optional<Arbiter>,
    mux: Optional<OneHotMux<Flit>>,
    /// By class, as are all below.
    wants: Vec<Bit<Local>>,
    is_mid_frame: Vec<Bit<Local>>,
    is_settled: Vec<Bit<Local>>,
    starved: Vec<Bit<Local>>,
    refused: Vec<Bit<Local>>,
    dropped_in: Vec<Bit<Local>>,
    dropped_out: Vec<Bit<Local>>,
    corrected: Vec<Bit<Local>>,
    failed: Vec<Bit<Local>>,
    credits: Vec<Bit<Local>>,
    first_vc: Vec<Const>,
    own_bit: Vec<Const>,
    /// The arriving flit, as each class sees it and as the other classes do.
    arriving: Vec<Wire<Local, Flit>>,
    idle: Wire<Local, Flit>,
}

impl Adapters {
    /// For the endpoint at `port` of a node.
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams, port: usize) -> Self {
        let egress = |class| Egress::new(fabric, fabric.is_always_ready(node, port, class));
        let (classes, flit) = (fabric.router.message_classes, Flit::shape(fabric));
        let each = || many(classes, Bit::default);
        let controlled = || fabric.congestion.iter().cycle().take(classes);
        Self {
            about: About::of::<Self>("endpoint").with("several", classes > 1),
            clock: Wire::default(),
            id: Wire::new(fabric.id_bits()),
            s_axis: many(classes, || StreamIn::new(fabric)),
            m_axis: many(classes, || StreamOut::new(fabric)),
            tx: Tx::new(&flit),
            rx: Rx::new(&Flit::ejected(fabric)),
            freed: Wire::new(fabric.rival_classes()),
            turn: Wire::new(fabric.router.turn_bits()),
            paused: Wire::new(fabric.management.map_or(0, |_| classes)),
            status: Wire::like(&StreamStatus::shape(fabric)),
            isolated: Wire::new(fabric.management.is_some().into()),
            mid_frame: Bit::default(),
            settled: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            ingress: many(classes, || Ingress::new(fabric, node)),
            stored: many(fabric.controlled_classes(), || Wire::new(node.radix())),
            pacer: controlled().map(|sizes| Pacer::new(fabric, sizes)).collect(),
            scheduler: controlled().map(|sizes| Scheduler::new(fabric, sizes, node)).collect(),
            no_marks: Const::new(flit.header.marks()),
            copies: many(fabric.multicast_classes(), || CopyPort::new(fabric)),
            merger: many(fabric.multicast_classes(), || Merger::new(fabric)),
            arriving: many(classes, || Wire::like(&Flit::ejected(fabric))),
            egress: (0..classes).map(egress).collect(),
            class_priority: optional(classes > 1, || ClassPriority::new(fabric, classes)),
            arbiter: optional(classes > 1, || Arbiter::new(classes)),
            mux: optional(classes > 1, || OneHotMux::new(&flit, classes)),
            wants: each(),
            is_mid_frame: each(),
            is_settled: each(),
            starved: each(),
            refused: each(),
            dropped_in: each(),
            dropped_out: each(),
            corrected: each(),
            failed: each(),
            credits: each(),
            idle: Wire::like(&Flit::ejected(fabric)),
            own_bit: (0..classes).map(|class| Const::new(1usize << class)).collect(),
            first_vc: (0..classes).map(|class| Const::new(class * fabric.ingress_vcs())).collect(),
        }
    }
}

impl Logic for Adapters {
    #[hdl_gen]
    fn update(&mut self) {
        for c in 0..self.ingress.len() {
            clock!(self, clock, ingress[c], egress[c]);
            StreamIn::link(&mut self.s_axis[c], &mut self.ingress[c].s_axis);
            StreamOut::link(&mut self.m_axis[c], &mut self.egress[c].m_axis);
            self.ingress[c].id.next = self.id.val();
            self.ingress[c].paused.next = self.paused.val().get_bits::<FIT>(c);
            self.ingress[c].isolated.next = self.isolated.val();
            self.egress[c].isolated.next = self.isolated.val();
            self.starved[c].next = self.ingress[c].starved.val();
            self.refused[c].next = self.egress[c].refused.val();
            self.dropped_in[c].next = self.ingress[c].s_axis.dropped.val();
            self.dropped_out[c].next = self.egress[c].dropped.val();
            self.ingress[c].first_vc.next = self.first_vc[c].val();
            self.ingress[c].may_send.next = true;
            self.ingress[c].taken.next = 0.into();
            self.ingress[c].tx.credit.next = self.tx.credit.val();
            self.egress[c].id.next = self.id.val();
            self.ingress[c].marks.next = self.no_marks.val();
            self.arriving[c].next = self.rx.flit.val();
            self.egress[c].rx.flit.next = self.arriving[c].val();
            self.wants[c].next = self.ingress[c].wants.val();
            self.is_mid_frame[c].next = self.ingress[c].mid_frame.val();
            self.is_settled[c].next = self.ingress[c].settled.val();
            self.corrected[c].next = self.egress[c].upsets.val().to_bits().get_bit(0);
            self.failed[c].next = self.egress[c].upsets.val().to_bits().get_bit(1);
            self.credits[c].next = self.egress[c].rx.credit.val().to_bits().get_bit(0);
        }
        for c in 0..self.pacer.len() {
            clock!(self, clock, pacer[c], scheduler[c]);
            StreamIn::link(&mut self.s_axis[c], &mut self.pacer[c].s_axis);
            self.pacer[c].heard.next = self.scheduler[c].heard.val();
            self.pacer[c].told.next = self.scheduler[c].told.val();
            self.ingress[c].marks.next = self.pacer[c].marks.val();
            StreamIn::join(&mut self.ingress[c].s_axis, &mut self.pacer[c].onward);

            self.scheduler[c].rx.flit.next = self.arriving[c].val();
            Rx::join(&mut self.egress[c].rx, &mut self.scheduler[c].tx);
            self.credits[c].next = self.scheduler[c].rx.credit.val().to_bits().get_bit(0);
            self.scheduler[c].stored.next = self.stored[c].val();
            self.scheduler[c].tells.next = self.pacer[c].tells.val();
            self.scheduler[c].refused.next = self.egress[c].refused.val();
            self.scheduler[c].is_shown.next = self.egress[c].m_axis.tvalid.val();
            self.scheduler[c].shown_last.next = self.egress[c].m_axis.tlast.val();
            self.scheduler[c].is_shared.next =
                self.rx.flit.val().valid && self.rx.flit.val().vc != c;
        }
        for c in 0..self.merger.len() {
            clock!(self, clock, merger[c]);
            self.copies[c].offered.next = self.ingress[c].offered.val();
            self.ingress[c].taken.next = self.copies[c].taken.val().into();
            self.merger[c].copy.next = self.copies[c].copy.val();
            self.merger[c].arrives.next = self.copies[c].arrives.val();
            self.copies[c].freed.next = self.merger[c].freed.val();
            StreamOut::link(&mut self.m_axis[c], &mut self.merger[c].m_axis);
            StreamOut::join(&mut self.egress[c].m_axis, &mut self.merger[c].unicast);
            self.merger[c].isolated.next = self.isolated.val();
            self.refused[c].next = self.m_axis[c].tvalid.val() && !self.m_axis[c].tready.val();
            self.dropped_out[c].next = self.egress[c].dropped.val() || self.merger[c].dropped.val();
            self.corrected[c].next =
                (self.egress[c].upsets.val().to_bits() | self.merger[c].upsets.val()).get_bit(0);
            self.failed[c].next =
                (self.egress[c].upsets.val().to_bits() | self.merger[c].upsets.val()).get_bit(1);
        }
        self.mid_frame.next = self.is_mid_frame.val().any();
        self.settled.next = self.is_settled.val().all();
        self.status.next.starved = self.starved.val();
        self.status.next.refused = self.refused.val();
        self.status.next.dropped_in = self.dropped_in.val();
        self.status.next.dropped_out = self.dropped_out.val();
        self.upsets.next.corrected = self.corrected.val().any();
        self.upsets.next.failed = self.failed.val().any();
        self.tx.flit.next = self.ingress[0].tx.flit.val();
        self.rx.credit.next.vc = 0.into();
        self.rx.credit.next.valid = self.credits[0].val();
        self.freed.next = self.credits.val();
        self.idle.next = self.rx.flit.val();
        self.idle.next.valid = false;
        if self.mux.present.val() {
            clock!(self, clock, arbiter);
            self.class_priority.request.next = self.wants.val();
            self.class_priority.turn.next = self.turn.val();
            self.arbiter.request.next = self.class_priority.kept.val();
            self.arbiter.served.next = self.wants.val().any();
            self.arbiter.favour.next = 0.into();
            self.mux.select.next = self.arbiter.grant.val();
            self.tx.flit.next = self.mux.chosen.val();
            for c in 0..self.ingress.len() {
                self.class_priority.of_class[c].next = self.own_bit[c].val();
                self.ingress[c].may_send.next = self.arbiter.grant.val().get_bit(c);
                self.mux.option[c].next = self.ingress[c].tx.flit.val();
                if self.rx.flit.val().vc != c {
                    self.arriving[c].next = self.idle.val();
                }
            }
        }
    }
}
