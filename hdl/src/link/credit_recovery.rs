use crate::parts::Arbiter;
use crate::rtl::prelude::*;
use flitsmith_formats::{Credit, RetryParams};
use flitsmith_formats::{CreditTotal, FabricParams};

/// Turns the far end's running totals back into credits, one a cycle. It also pays for a discarded
/// flit, and for all that are out when the link goes down, so the router's counters are always
/// right.
///
/// A credit comes out a cycle after its total arrives. It has three counters for each VC.
#[derive(LogicBlock, Documented)]
pub(super) struct CreditRecovery {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The VC of the router's flit.
    pub(super) vc: Wire<In>,
    /// That flit goes on to the link.
    pub(super) sent: Bit<In>,
    /// That flit is discarded.
    pub(super) discarded: Bit<In>,
    /// The link is down.
    pub(super) is_down: Bit<In>,
    /// `report` comes from a good link word.
    pub(super) live: Bit<In>,
    /// From the far end.
    pub(super) report: Wire<In, CreditTotal>,
    total_vc: Wire<Local>,
    /// To the router's output.
    pub(super) credit: Wire<Out, Credit>,
    /// By VC: the last total, the flits not yet in it, and the credits that the router is owed.
    heard: Vec<Reg>,
    out: Vec<Reg>,
    owed: Vec<Reg>,
    gain: Wire<Local>,
    released: Vec<Wire<Local>>,
    owes: Vec<Bit<Local>>,
    arbiter: Arbiter,
}

impl CreditRecovery {
    pub(super) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let vcs = fabric.vcs;
        let counters = || many(vcs, || Reg::new(retry.total_bits));
        Self {
            about: About::of::<Self>("credit_recovery"),
            clock: Wire::default(),
            vc: Wire::new(index_bits(vcs)),
            sent: Bit::default(),
            discarded: Bit::default(),
            is_down: Bit::default(),
            live: Bit::default(),
            total_vc: Wire::new(index_bits(vcs)),
            report: Wire::like(&CreditTotal::shape(fabric, retry)),
            credit: Wire::like(&Credit::shape(vcs)),
            heard: counters(),
            out: counters(),
            owed: counters(),
            gain: Wire::new(retry.total_bits),
            released: many(vcs, || Wire::new(retry.total_bits)),
            owes: many(vcs, Bit::default),
            arbiter: Arbiter::new(vcs),
        }
    }
}

impl Logic for CreditRecovery {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter);
        self.arbiter.request.next = self.owes.val();
        self.arbiter.served.next = self.owes.val().any();
        self.arbiter.favour.next = 0.into();
        self.credit.next.valid = self.owes.val().any();
        self.credit.next.vc = 0.into();
        self.total_vc.next = self.report.val().vc;
        self.gain.next = self.report.val().total - self.heard[self.total_vc.val().index()].q.val();
        for v in 0..self.owed.len() {
            dff_setup!(self, clock, heard[v], out[v], owed[v]);
            self.released[v].next = 0.into();
            if self.is_down.val() {
                self.released[v].next = self.out[v].q.val();
                self.heard[v].d.next = 0.into();
            } else if self.live.val() && self.total_vc.val() == v {
                self.released[v].next = self.gain.val();
                self.heard[v].d.next = self.report.val().total;
            }
            self.out[v].d.next = self.out[v].q.val() - self.released[v].val()
                + (self.sent.val() && self.vc.val() == v);
            self.owed[v].d.next = self.owed[v].q.val()
                + self.released[v].val()
                + (self.discarded.val() && self.vc.val() == v)
                - self.arbiter.grant.val().get_bit(v);
            self.owes[v].next = self.owed[v].q.val().any();
            if self.arbiter.grant.val().get_bit(v) {
                self.credit.next.vc = v.into();
            }
        }
    }
}
