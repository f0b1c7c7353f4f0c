use crate::parts::Incrementer;
use crate::rtl::prelude::*;
use flitsmith_formats::{Credit, CreditTotal, FabricParams, REFRESH_PERIOD, RetryParams};

/// Turns a router's credits into a running total for each VC, so that a lost link word loses none.
///
/// With room for one total, it reports the VC that has just had a credit, and otherwise each in turn.
///
/// A credit is in the total of the same cycle. It has a counter for each VC.
#[derive(LogicBlock, Documented)]
pub(super) struct CreditTotals {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// From the router's input.
    pub(super) credit: Wire<In, Credit>,
    /// The link is down, so the totals start again.
    pub(super) is_down: Bit<In>,

    /// For the next link word.
    pub(super) report: Wire<Out, CreditTotal>,
    /// The totals of all the VCs.
    pub(super) every_total: Wire<Out>,
    /// By VC: the credits since the link came up, before this cycle and with it.
    freed: Vec<Reg>,
    totals: Vec<Wire<Local>>,
    next_freed: Vec<Incrementer>,
    next_phase: Incrementer,
    /// The VC whose total is repeated next, and the cycles since one had to be.
    turn: Reg,
    phase: Reg,
    vc: Wire<Local>,
    last_vc: Const,
}

impl CreditTotals {
    pub(super) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        Self {
            about: About::of::<Self>("credit_totals").with("room", !retry.has_every_total),
            clock: Wire::default(),
            credit: Wire::like(&Credit::shape(fabric.link_vcs())),
            is_down: Bit::default(),
            every_total: Wire::new(fabric.link_vcs() * retry.total_bits),
            report: Wire::like(&CreditTotal::shape(fabric, retry)),
            freed: many(fabric.link_vcs(), || Reg::new(retry.total_bits)),
            totals: many(fabric.link_vcs(), || Wire::new(retry.total_bits)),
            next_freed: many(fabric.link_vcs(), || Incrementer::new(retry.total_bits)),
            next_phase: Incrementer::new(index_bits(REFRESH_PERIOD)),
            turn: Reg::new(index_bits(fabric.link_vcs())),
            phase: Reg::new(index_bits(REFRESH_PERIOD)),
            vc: Wire::new(index_bits(fabric.link_vcs())),
            last_vc: Const::new(fabric.link_vcs() - 1),
        }
    }
}

impl Logic for CreditTotals {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, turn, phase);
        for v in 0..self.freed.len() {
            clock!(self, clock, freed[v]);
            self.next_freed[v].value.next = self.freed[v].q.val();
            self.next_freed[v].down.next = false;
            self.totals[v].next = self.freed[v].q.val();
            if self.credit.val().valid && self.credit.val().vc == v {
                self.totals[v].next = self.next_freed[v].result.val();
            }
            self.freed[v].d.next = self.totals[v].val();
            if self.is_down.val() {
                self.freed[v].d.next = 0.into();
            }
        }

        self.next_phase.value.next = self.phase.q.val();
        self.next_phase.down.next = false;
        self.phase.d.next = self.next_phase.result.val();
        self.vc.next = self.credit.val().vc;
        if !self.credit.val().valid || self.phase.q.val().all() {
            self.vc.next = self.turn.q.val();
            self.turn.d.next = 0.into();
            if self.turn.q.val() != self.last_vc.val() {
                self.turn.d.next = self.turn.q.val() + 1;
            }
        }
        self.every_total.next = self.totals.val();
        self.report.next.vc = self.vc.val();
        self.report.next.total = self.totals[self.vc.val().index()].val();
    }
}
