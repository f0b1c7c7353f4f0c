use super::address::Address;
use crate::FabricParams;
use crate::bundles::{Flit, StreamIn, Tx};
use crate::parts::{CreditCounter, VcHash};
use crate::rtl::prelude::*;

const ABOUT: &str = "Turns an AXI4-Stream into flits, one for each beat, through one register. \
    The first beat's tdest sets the address and VC of the whole frame. A frame for an endpoint \
    that does not exist is taken and dropped. tready depends on registers only.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Ingress {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// This endpoint's number.
    pub(crate) id: Wire<In>,
    pub(crate) s_axis: StreamIn,
    pub(crate) tx: Tx,
    decoder: Address,
    vc_hash: VcHash,
    credits: Vec<CreditCounter>,
    flit: Reg<Flit>,
    in_frame: Reg<bool>,
    /// The frame that has begun is for an endpoint that exists.
    wanted: Reg<bool>,
    dropped: Reg<bool>,
    vc: Wire<Local>,
    send: Bit<Local>,
    ready: Bit<Local>,
}

impl Ingress {
    pub(crate) fn new(fabric: &FabricParams, buffer_flits: usize) -> Self {
        let (flit, every_vc) = (Flit::shape(fabric), 0..fabric.vcs);
        Self {
            about: About::new("ingress", ABOUT),
            clock: Wire::default(),
            id: Wire::new(fabric.id_bits()),
            s_axis: StreamIn::new(fabric),
            tx: Tx::new(&flit),
            decoder: Address::new(fabric),
            vc_hash: VcHash::new("ingress", fabric, &[every_vc]),
            credits: many(fabric.vcs, || CreditCounter::new(buffer_flits)),
            flit: Reg::qualified(&flit),
            in_frame: Reg::default(),
            wanted: Reg::default(),
            dropped: Reg::default(),
            vc: Wire::new(fabric.vc_bits()),
            send: Bit::default(),
            ready: Bit::default(),
        }
    }
}

impl Logic for Ingress {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, flit, in_frame, wanted, dropped);
        self.vc.next = self.flit.q.val().vc;
        self.send.next =
            self.flit.q.val().valid && self.credits[self.vc.val().index()].available.val();
        for v in 0..self.credits.len() {
            clock!(self, clock, credits[v]);
            self.credits[v].spent.next = self.send.val() && self.vc.val() == v;
            self.credits[v].returned.next =
                self.tx.credit.val().valid && self.tx.credit.val().vc == v;
        }
        self.tx.flit.next = self.flit.q.val();
        self.tx.flit.next.valid = self.send.val();
        self.tx.flit.next.src = self.id.val();

        self.decoder.number.next = self.s_axis.tdest.val();
        self.vc_hash.src.next = self.id.val();
        self.vc_hash.dest.next = self.decoder.address.val();
        self.vc_hash.vc_class.next = 0.into();

        self.ready.next = self.send.val() || !self.flit.q.val().valid;
        self.s_axis.tready.next = self.ready.val();
        self.s_axis.dropped.next = self.dropped.q.val();
        self.dropped.d.next = false;
        if self.ready.val() {
            self.flit.d.next.valid = self.s_axis.tvalid.val() && self.wanted.q.val();
            self.flit.d.next.last = self.s_axis.tlast.val();
            self.flit.d.next.keep = self.s_axis.tkeep.val();
            self.flit.d.next.data = self.s_axis.tdata.val();
            if !self.in_frame.q.val() {
                self.flit.d.next.valid = self.s_axis.tvalid.val() && self.decoder.exists.val();
                self.flit.d.next.dest = self.decoder.address.val();
                self.flit.d.next.vc = self.vc_hash.vc.val();
                self.wanted.d.next = self.decoder.exists.val();
                self.dropped.d.next = self.s_axis.tvalid.val() && !self.decoder.exists.val();
            }
            if self.s_axis.tvalid.val() {
                self.in_frame.d.next = !self.s_axis.tlast.val();
            }
        }
    }
}
