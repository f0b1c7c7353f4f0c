use super::records::Offer;
use crate::HOLD_FLITS;
use crate::parts::{Arbiter, OneHotMux};
use crate::rtl::prelude::*;

const ABOUT: &str = "The first half of switch allocation: picks the VC that an input offers in \
    this cycle, by round robin among those that could go. While an output holds the switch for \
    this input, it stays with the same VC.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Picker {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) eligible: Vec<Bit<In>>,
    pub(crate) offers: Vec<Wire<In, Offer>>,
    /// One-hot: the VC that the watchdog wants first.
    pub(crate) favour: Vec<Bit<In>>,
    /// By output: it holds the switch for the input that it granted last.
    pub(crate) held: Wire<In>,
    pub(crate) granted: Bit<In>,
    /// One-hot, or zero if there is nothing to offer.
    pub(crate) pick: Wire<Out>,
    pub(crate) pick_vc: Wire<Out>,
    pub(crate) offer: Wire<Out, Offer>,
    arbiter: Arbiter,
    mux: OneHotMux<Offer>,
    was_granted: Reg<bool>,
    last_pick: Reg,
    last_port: Reg,
    /// Flits sent under this grant, not counting the first.
    run: Reg,
    holding: Bit<Local>,
    several_vcs: Const<bool>,
    /// The value of `run` in the cycle of the last flit that one grant allows.
    longest_run: Const,
}

impl Picker {
    pub(crate) fn new(offer: &Offer, vcs: usize) -> Self {
        Self {
            about: About::new(format!("picker_{vcs}"), ABOUT),
            clock: Wire::default(),
            eligible: many(vcs, Bit::default),
            offers: many(vcs, || Wire::like(offer)),
            favour: many(vcs, Bit::default),
            held: Wire::new(1 << offer.port.bits()),
            granted: Bit::default(),
            pick: Wire::new(vcs),
            pick_vc: Wire::new(index_bits(vcs)),
            offer: Wire::like(offer),
            arbiter: Arbiter::with_favour(vcs),
            mux: OneHotMux::new("offer", offer, vcs),
            was_granted: Reg::default(),
            last_pick: Reg::data(&Word::zero(vcs)),
            last_port: Reg::data(&offer.port),
            run: Reg::new(index_bits(HOLD_FLITS)),
            holding: Bit::default(),
            several_vcs: Const::new(vcs > 1),
            longest_run: Const::new(HOLD_FLITS - 2),
        }
    }
}

impl Logic for Picker {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter, was_granted, last_pick, last_port, run);
        self.holding.next =
            self.was_granted.q.val() && self.held.val().get_bit(self.last_port.q.val().index());
        self.arbiter.request.next = self.eligible.val();
        self.arbiter.served.next = self.granted.val() && !self.holding.val();
        self.arbiter.favour.next = self.favour.val();

        self.pick.next = self.arbiter.grant.val();
        self.mux.select.next = self.pick.val();
        self.pick_vc.next = 0.into();
        for v in 0..self.offers.len() {
            self.mux.option[v].next = self.offers[v].val();
            if self.pick.val().get_bit(v) {
                self.pick_vc.next = v.into();
            }
        }
        self.offer.next = self.offers[0].val();
        self.run.d.next = 0.into();
        if self.several_vcs.val() {
            self.offer.next = self.mux.chosen.val();
            if self.holding.val() {
                self.pick.next = self.last_pick.q.val();
                self.run.d.next = self.run.q.val() + 1;
            }
            self.offer.next.continues =
                self.mux.chosen.val().continues && self.run.q.val() != self.longest_run.val();
        }
        self.was_granted.d.next = self.granted.val();
        self.last_pick.d.next = self.pick.val();
        self.last_port.d.next = self.offer.val().port;
    }
}
