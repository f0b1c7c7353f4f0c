use super::records::Offer;
use crate::parts::{Arbiter, OneHotMux};
use crate::rtl::prelude::*;
use flitsmith_formats::HOLD_FLITS;

/// An input's half of single-cycle switch allocation. By round robin, it picks the queue that the
/// input offers among those that could go. While an output holds the switch for this input, it
/// stays with the same queue.
///
/// It picks in the same cycle. Its cost grows with the queues.
#[derive(LogicBlock, Documented)]
pub(crate) struct QueueArbiter {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// By queue: its head flit could go now.
    pub(crate) eligible: Vec<Bit<In>>,
    /// The head flit of one queue.
    pub(crate) offers: Vec<Wire<In, Offer>>,
    /// One-hot: the queue that the watchdog wants first.
    pub(crate) favour: Vec<Bit<In>>,
    /// By output: it holds the switch for the input that it granted last.
    pub(crate) held: Wire<In>,
    /// The offered flit leaves its queue at this edge.
    pub(crate) taken: Bit<In>,
    /// It does so by winning an output.
    pub(crate) granted: Bit<In>,
    /// One-hot: the queue that is offered; zero if there is none.
    pub(crate) pick: Wire<Out>,
    /// Its head flit.
    pub(crate) offer: Wire<Out, Offer>,
    arbiter: Arbiter,
    mux: OneHotMux<Offer>,
    was_granted: Reg<bool>,
    last_pick: Reg,
    last_port: Reg,
    /// Flits sent under this grant, not counting the first.
    run: Reg,
    holding: Bit<Local>,
    may_hold: Const<bool>,
    /// The value of `run` in the cycle of the last flit that one grant allows.
    longest_run: Const,
}

impl QueueArbiter {
    /// `may_hold` says that the outputs hold the switch. They then do so for a bank of one queue too.
    pub(crate) fn new(offer: &Offer, queues: usize, may_hold: bool) -> Self {
        Self {
            about: About::of::<Self>(format!("queue_arbiter_{queues}")).inline(),
            clock: Wire::default(),
            eligible: many(queues, Bit::default),
            offers: many(queues, || Wire::like(offer)),
            favour: many(queues, Bit::default),
            held: Wire::new(1 << offer.port.bits()),
            taken: Bit::default(),
            granted: Bit::default(),
            pick: Wire::new(queues),
            offer: Wire::like(offer),
            arbiter: Arbiter::with_favour(queues),
            mux: OneHotMux::new(offer, queues),
            was_granted: Reg::default(),
            last_pick: Reg::data(&Word::zero(queues)),
            last_port: Reg::data(&offer.port),
            run: Reg::new(index_bits(HOLD_FLITS)),
            holding: Bit::default(),
            may_hold: Const::new(may_hold),
            longest_run: Const::new(HOLD_FLITS - 2),
        }
    }
}

impl Logic for QueueArbiter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter, was_granted, last_pick, last_port, run);
        self.holding.next =
            self.was_granted.q.val() && self.held.val().get_bit(self.last_port.q.val().index());
        self.arbiter.request.next = self.eligible.val();
        self.arbiter.served.next = self.taken.val() && !self.holding.val();
        self.arbiter.favour.next = self.favour.val();

        self.pick.next = self.arbiter.grant.val();
        self.mux.select.next = self.pick.val();
        for v in 0..self.offers.len() {
            self.mux.option[v].next = self.offers[v].val();
        }
        self.offer.next = self.offers[0].val();
        self.run.d.next = 0.into();
        if self.may_hold.val() {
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
