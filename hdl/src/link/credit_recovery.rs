use crate::parts::{Arbiter, Incrementer};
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
    /// The totals come from a good link word.
    pub(super) live: Bit<In>,
    /// From the far end: one VC's total.
    pub(super) report: Wire<In, CreditTotal>,
    /// From the far end: those of all the VCs.
    pub(super) every_total: Wire<In>,
    total_vc: Wire<Local>,
    /// To the router's output.
    pub(super) credit: Wire<Out, Credit>,
    /// By VC: the far end's last total, and what the router has had of that. A discarded flit is taken off the second.
    heard: Vec<Reg>,
    paid: Vec<Reg>,
    next_paid: Vec<Incrementer>,
    /// By VC: all the credits that the router has out, negated; and the same after this cycle.
    lacking: Vec<Reg>,
    next_lacking: Vec<Incrementer>,
    will_lack: Vec<Wire<Local>>,
    /// By VC: the router spends a credit; it does so on a flit that is discarded.
    spends: Vec<Bit<Local>>,
    loses: Vec<Bit<Local>>,
    owes: Vec<Bit<Local>>,
    arbiter: Arbiter,
    total_bits: Const,
    has_every_total: Const<bool>,
}

impl CreditRecovery {
    pub(super) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let vcs = fabric.link_vcs();
        let counters = || many(vcs, || Reg::new(retry.total_bits));
        let incrementers = || many(vcs, || Incrementer::new(retry.total_bits));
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
            paid: counters(),
            next_paid: incrementers(),
            lacking: counters(),
            next_lacking: incrementers(),
            will_lack: many(vcs, || Wire::new(retry.total_bits)),
            spends: many(vcs, Bit::default),
            loses: many(vcs, Bit::default),
            owes: many(vcs, Bit::default),
            arbiter: Arbiter::new(vcs),
            every_total: Wire::new(vcs * retry.total_bits),
            total_bits: Const::new(retry.total_bits),
            has_every_total: Const::new(retry.has_every_total),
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
        for v in 0..self.paid.len() {
            dff_setup!(self, clock, heard[v], paid[v], lacking[v]);
            self.loses[v].next = self.discarded.val() && self.vc.val() == v;
            self.spends[v].next = (self.sent.val() || self.discarded.val()) && self.vc.val() == v;
            self.next_lacking[v].value.next = self.lacking[v].q.val();
            self.next_lacking[v].down.next = !self.arbiter.grant.val().get_bit(v);
            self.will_lack[v].next = self.lacking[v].q.val();
            if self.spends[v].val() != self.arbiter.grant.val().get_bit(v) {
                self.will_lack[v].next = self.next_lacking[v].result.val();
            }
            self.lacking[v].d.next = self.will_lack[v].val();

            self.next_paid[v].value.next = self.paid[v].q.val();
            self.next_paid[v].down.next = self.loses[v].val();
            if self.loses[v].val() != self.arbiter.grant.val().get_bit(v) {
                self.paid[v].d.next = self.next_paid[v].result.val();
            }
            if self.is_down.val() {
                self.paid[v].d.next = self.will_lack[v].val();
                self.heard[v].d.next = 0.into();
            } else if self.has_every_total.val() {
                if self.live.val() {
                    self.heard[v].d.next =
                        self.every_total.val().get_bits::<FIT>(v * self.total_bits.val().index());
                }
            } else if self.live.val() && self.total_vc.val() == v {
                self.heard[v].d.next = self.report.val().total;
            }
            self.owes[v].next = self.paid[v].q.val() != self.heard[v].q.val();
            if self.arbiter.grant.val().get_bit(v) {
                self.credit.next.vc = v.into();
            }
        }
    }
}
