use crate::RetryParams;
use crate::bundles::Credit;
use crate::parts::Arbiter;
use crate::rtl::prelude::*;

const ABOUT: &str = "Turns the far end's running totals back into credits, one a cycle. It also \
    pays for a discarded flit, and for all that are out when the link goes down, so the router's \
    counters are always right.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Ledger {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The router's flit.
    pub(super) vc: Wire<In>,
    pub(super) sent: Bit<In>,
    pub(super) discarded: Bit<In>,
    pub(super) is_down: Bit<In>,
    /// From the far end.
    pub(super) live: Bit<In>,
    pub(super) total_vc: Wire<In>,
    pub(super) total: Wire<In>,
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

impl Ledger {
    pub(super) fn new(vcs: usize, retry: &RetryParams) -> Self {
        let counters = || many(vcs, || Reg::new(retry.total_bits));
        Self {
            about: About::new("link_ledger", ABOUT),
            clock: Wire::default(),
            vc: Wire::new(index_bits(vcs)),
            sent: Bit::default(),
            discarded: Bit::default(),
            is_down: Bit::default(),
            live: Bit::default(),
            total_vc: Wire::new(index_bits(vcs)),
            total: Wire::new(retry.total_bits),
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

impl Logic for Ledger {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter);
        self.arbiter.request.next = self.owes.val();
        self.arbiter.served.next = self.owes.val().any();
        self.arbiter.favour.next = 0.into();
        self.credit.next.valid = self.owes.val().any();
        self.credit.next.vc = 0.into();
        self.gain.next = self.total.val() - self.heard[self.total_vc.val().index()].q.val();
        for v in 0..self.owed.len() {
            dff_setup!(self, clock, heard[v], out[v], owed[v]);
            self.released[v].next = 0.into();
            if self.is_down.val() {
                self.released[v].next = self.out[v].q.val();
                self.heard[v].d.next = 0.into();
            } else if self.live.val() && self.total_vc.val() == v {
                self.released[v].next = self.gain.val();
                self.heard[v].d.next = self.total.val();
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
