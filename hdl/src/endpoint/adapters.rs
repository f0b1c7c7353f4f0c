use super::egress::Egress;
use super::ingress::Ingress;
use crate::FabricParams;
use crate::bundles::{Flit, Rx, StreamIn, StreamOut, StreamStatus, Tx, Upsets};
use crate::parts::{Arbiter, OneHotMux, Precedence};
use crate::rtl::prelude::*;

const ABOUT: &str = "One endpoint: an ingress and an egress for each message class. They share the \
    router's port flit by flit.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Adapters {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) id: Wire<In>,
    /// By class.
    pub(crate) s_axis: Vec<StreamIn>,
    pub(crate) m_axis: Vec<StreamOut>,
    pub(crate) tx: Tx,
    pub(crate) rx: Rx,
    /// With several classes, this takes the place of the credit of `rx`: a bit for each.
    pub(crate) freed: Wire<Out>,
    pub(crate) turn: Wire<In>,
    /// By class.
    pub(crate) paused: Wire<In>,
    pub(crate) status: Wire<Out, StreamStatus>,
    /// See [`Ingress`] and [`Egress`]; these are for all the classes together.
    pub(crate) isolated: Wire<In>,
    pub(crate) mid_frame: Bit<Out>,
    pub(crate) settled: Bit<Out>,
    pub(crate) upsets: Wire<Out, Upsets>,
    ingress: Vec<Ingress>,
    egress: Vec<Egress>,
    /// These three exist only with several classes.
    precedence: Vec<Precedence>,
    arbiter: Vec<Arbiter>,
    mux: Vec<OneHotMux<Flit>>,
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
    /// The arriving flit, as the other classes see it.
    idle: Wire<Local, Flit>,
}

impl Adapters {
    pub(crate) fn new(fabric: &FabricParams, buffer_flits: usize) -> Self {
        let (classes, flit) = (fabric.message_classes, Flit::shape(fabric));
        let each = || many(classes, Bit::default);
        Self {
            about: About::new("endpoint", ABOUT),
            clock: Wire::default(),
            id: Wire::new(fabric.id_bits()),
            s_axis: many(classes, || StreamIn::new(fabric)),
            m_axis: many(classes, || StreamOut::new(fabric)),
            tx: Tx::new(&flit),
            rx: Rx::new(&Flit::ejected(fabric)),
            freed: Wire::new(fabric.rival_classes()),
            turn: Wire::new(fabric.class_weights.len()),
            paused: Wire::new(fabric.management.map_or(0, |_| classes)),
            status: Wire::like(&StreamStatus::shape(fabric)),
            isolated: Wire::new(fabric.management.is_some().into()),
            mid_frame: Bit::default(),
            settled: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            ingress: many(classes, || Ingress::new(fabric, buffer_flits)),
            egress: many(classes, || Egress::new(fabric)),
            precedence: optional(classes > 1, || Precedence::new(fabric, classes)),
            arbiter: optional(classes > 1, || Arbiter::new(classes)),
            mux: optional(classes > 1, || OneHotMux::new("flit", &flit, classes)),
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
            self.ingress[c].tx.credit.next = self.tx.credit.val();
            self.egress[c].id.next = self.id.val();
            self.egress[c].rx.flit.next = self.rx.flit.val();
            self.wants[c].next = self.ingress[c].wants.val();
            self.is_mid_frame[c].next = self.ingress[c].mid_frame.val();
            self.is_settled[c].next = self.ingress[c].settled.val();
            self.corrected[c].next = self.egress[c].upsets.val().to_bits().get_bit(0);
            self.failed[c].next = self.egress[c].upsets.val().to_bits().get_bit(1);
            self.credits[c].next = self.egress[c].rx.credit.val().to_bits().get_bit(0);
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
        self.rx.credit.next = self.egress[0].rx.credit.val();
        self.freed.next = self.credits.val();
        self.idle.next = self.rx.flit.val();
        self.idle.next.valid = false;
        for _m in 0..self.mux.len() {
            clock!(self, clock, arbiter[0]);
            self.precedence[0].request.next = self.wants.val();
            self.precedence[0].turn.next = self.turn.val();
            self.arbiter[0].request.next = self.precedence[0].kept.val();
            self.arbiter[0].served.next = self.wants.val().any();
            self.arbiter[0].favour.next = 0.into();
            self.mux[0].select.next = self.arbiter[0].grant.val();
            self.tx.flit.next = self.mux[0].chosen.val();
            for c in 0..self.ingress.len() {
                self.precedence[0].of_class[c].next = self.own_bit[c].val();
                self.ingress[c].may_send.next = self.arbiter[0].grant.val().get_bit(c);
                self.mux[0].option[c].next = self.ingress[c].tx.flit.val();
                if self.rx.flit.val().vc != c {
                    self.egress[c].rx.flit.next = self.idle.val();
                }
            }
        }
    }
}
