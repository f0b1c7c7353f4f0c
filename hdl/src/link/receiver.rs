use crate::bundles::{Flit, Tx};
use crate::rtl::prelude::*;
use crate::{FabricParams, REFRESH_PERIOD, RetryParams};

const ABOUT: &str = "Passes on the flit that is next in sequence, and asks once for a replay when it \
    sees a gap. It keeps each VC's running total of credits. When the link goes down it ends each \
    open frame with a flagged flit, as soon as that VC has room.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Receiver {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) tx: Tx,
    pub(super) is_down: Bit<In>,
    /// From the far end.
    pub(super) live: Bit<In>,
    pub(super) offered: Wire<In, Flit>,
    pub(super) seq: Wire<In>,
    pub(super) epoch: Bit<In>,
    /// For the next frame.
    pub(super) is_due: Bit<In>,
    pub(super) ack: Wire<Out>,
    pub(super) nak: Bit<Out>,
    pub(super) total_vc: Wire<Out>,
    pub(super) total: Wire<Out>,
    pub(super) frame_ends: Bit<Out>,
    pub(super) busy: Bit<Out>,
    flit: Reg<Flit>,
    expected: Reg,
    asked: Reg<bool>,
    /// By VC: a frame has begun; the flits in the router; the credits since the link came up.
    open: Vec<Reg<bool>>,
    held: Vec<Reg>,
    freed: Vec<Reg>,
    /// The VC whose total is repeated next, and the cycles since one had to be.
    turn: Reg,
    phase: Reg,
    takes: Bit<Local>,
    passed: Wire<Local, Flit>,
    /// That flit takes a slot of its VC.
    fills: Bit<Local>,
    in_use: Vec<Bit<Local>>,
    credited: Vec<Bit<Local>>,
    totals: Vec<Wire<Local>>,
    last_vc: Const,
    is_serial: Const<bool>,
}

impl Receiver {
    pub(crate) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let (flit, vcs) = (Flit::shape(fabric), fabric.vcs);
        Self {
            about: About::new("link_receiver", ABOUT),
            clock: Wire::default(),
            tx: Tx::new(&flit),
            is_down: Bit::default(),
            live: Bit::default(),
            offered: Wire::like(&flit),
            seq: Wire::new(retry.seq_bits()),
            epoch: Bit::default(),
            is_due: Bit::default(),
            is_serial: Const::new(retry.period > 1),
            ack: Wire::new(retry.seq_bits()),
            nak: Bit::default(),
            total_vc: Wire::like(&flit.vc),
            total: Wire::new(retry.total_bits),
            frame_ends: Bit::default(),
            busy: Bit::default(),
            flit: Reg::qualified(&flit),
            expected: Reg::new(retry.seq_bits()),
            asked: Reg::default(),
            open: many(vcs, Reg::default),
            held: many(vcs, || Reg::new(retry.total_bits)),
            freed: many(vcs, || Reg::new(retry.total_bits)),
            turn: Reg::new(fabric.vc_bits()),
            phase: Reg::new(index_bits(REFRESH_PERIOD)),
            takes: Bit::default(),
            passed: Wire::like(&flit),
            fills: Bit::default(),
            in_use: many(vcs, Bit::default),
            credited: many(vcs, Bit::default),
            totals: many(vcs, || Wire::new(retry.total_bits)),
            last_vc: Const::new(vcs - 1),
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, flit, expected, asked, turn, phase);
        self.takes.next =
            self.live.val() && self.offered.val().valid && self.seq.val() == self.expected.q.val();
        self.frame_ends.next =
            self.takes.val() && self.offered.val().last && !self.offered.val().collective.any();
        self.expected.d.next = self.expected.q.val() + self.takes.val();
        if self.live.val()
            && self.seq.val() != self.expected.q.val()
            && self.epoch.val() == self.asked.q.val()
        {
            self.asked.d.next = !self.asked.q.val();
        }
        self.ack.next = self.expected.q.val();
        self.nak.next = self.asked.q.val();

        self.passed.next = self.offered.val();
        self.passed.next.valid = self.takes.val();
        if self.is_down.val() {
            self.expected.d.next = 0.into();
            self.asked.d.next = false;
            self.passed.next = bits_as(0, &self.passed);
            self.passed.next.last = true;
            self.passed.next.error = 1.into();
            for v in 0..self.open.len() {
                if self.open[v].q.val() && !self.held[v].q.val().any() {
                    self.passed.next.valid = true;
                    self.passed.next.vc = v.into();
                }
            }
        }
        self.flit.d.next = self.passed.val();
        self.fills.next = self.passed.val().valid && !self.passed.val().collective.any();
        self.tx.flit.next = self.flit.q.val();

        for v in 0..self.open.len() {
            dff_setup!(self, clock, open[v], held[v], freed[v]);
            self.credited[v].next = self.tx.credit.val().valid && self.tx.credit.val().vc == v;
            self.held[v].d.next = self.held[v].q.val() - self.credited[v].val()
                + (self.fills.val() && self.passed.val().vc == v);
            if self.fills.val() && self.passed.val().vc == v {
                self.open[v].d.next = !self.passed.val().last;
            }
            self.in_use[v].next = self.open[v].q.val() || self.held[v].q.val().any();
            self.totals[v].next = self.freed[v].q.val() + self.credited[v].val();
            self.freed[v].d.next = self.totals[v].val();
            if self.is_down.val() {
                self.freed[v].d.next = 0.into();
            }
        }
        self.busy.next = self.in_use.val().any();

        self.phase.d.next = self.phase.q.val() + 1;
        self.total_vc.next = self.tx.credit.val().vc;
        if self.is_serial.val() || !self.tx.credit.val().valid || self.phase.q.val().all() {
            self.total_vc.next = self.turn.q.val();
            self.turn.d.next = 0.into();
            if self.turn.q.val() != self.last_vc.val() {
                self.turn.d.next = self.turn.q.val() + 1;
            }
        }
        if self.is_serial.val() && !self.is_due.val() {
            self.turn.d.next = self.turn.q.val();
        }
        self.total.next = self.totals[self.total_vc.val().index()].val();
    }
}
