use super::records::{Ask, Offer};
use crate::rtl::prelude::*;
use flitsmith_formats::HOLD_FLITS;

/// A bank's half of pipelined switch allocation. In one cycle it chooses a candidate among its
/// queues, in the next the candidate asks for its output, and in the third its flits start to
/// leave. The next candidate asks while the last flit of a frame is leaving. If that is the same
/// queue, it asks for the flit behind, so no cycle is idle between frames.
///
/// Its cost grows with the queues and with the outputs.
#[derive(LogicBlock, Documented)]
pub(crate) struct Requester {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// By queue: it may become the candidate.
    pub(crate) rivals: Wire<In>,
    /// The head flit of one queue.
    pub(crate) offers: Vec<Wire<In, Offer>>,
    /// What the head flit of one queue would ask for.
    pub(crate) first: Vec<Wire<In, Ask>>,
    /// What the flit behind that would ask for.
    pub(crate) second: Vec<Wire<In, Ask>>,
    /// By queue: in the next cycle, its head flit has the next of its frame behind it.
    pub(crate) will_continue: Vec<Bit<In>>,
    /// By queue: that one does not end the frame.
    pub(crate) will_linger: Vec<Bit<In>>,
    /// One-hot: the queue that a flit enters in this cycle.
    pub(crate) arrives: Wire<In>,
    /// One-hot: the queue that the watchdog wants first.
    pub(crate) favour: Wire<In>,
    /// By output and VC: a new frame that asks now may take that VC.
    pub(crate) may_start: Wire<In>,
    /// By output and VC: the frame that has that VC may ask now.
    pub(crate) may_continue: Wire<In>,
    /// One-hot: the output that the candidate asks for.
    pub(crate) request: Vec<Bit<Out>>,
    /// One-hot: the candidate.
    pub(crate) asking: Vec<Bit<Out>>,
    /// Some output is connected to this bank.
    pub(crate) granted: Bit<In>,
    /// The flit of `offer` leaves its queue at this edge.
    pub(crate) taken: Bit<Out>,
    /// One-hot: that queue.
    pub(crate) pick: Vec<Bit<Out>>,
    /// The flit that is leaving.
    pub(crate) offer: Wire<Out, Offer>,
    /// Its frame has two more flits to send, and the first of them is at hand.
    pub(crate) lingers: Bit<Out>,
    /// The queue that is in mid-frame or else asks. If a flit leaves in the next cycle, it is that one's.
    pub(crate) current: Wire<Out>,
    /// A flit is leaving, and the next of its frame is at hand.
    pub(crate) is_mid_frame: Bit<Out>,
    /// These two are worked out a cycle ahead, as every other bank's choice waits for them.
    continuing: Reg<bool>,
    lingering: Reg<bool>,
    may_go_on: Bit<Local>,
    longest_run: Const,
    candidate: Reg,
    picked: Reg,
    discarding: Reg,
    /// Flits sent under this grant so far.
    run: Reg,

    ask: Wire<Local, Ask>,
    asks: Bit<Local>,
    wanted_vc: Wire<Local>,
    /// By output: the VCs that the candidate could take.
    open: Vec<Wire<Local>>,
    /// By queue: it is a rival and is not sending; it also comes before the round robin wraps.
    waits: Vec<Bit<Local>>,
    is_lower: Vec<Bit<Local>>,
    /// The queues of which the highest becomes the candidate.
    shortlist: Wire<Local>,
    number: Vec<Const>,
    output_vcs: Const,
    limits_holds: Const<bool>,
}

impl Requester {
    /// `limits_holds` says that other frames could use an output while this bank holds it.
    pub(crate) fn new(offer: &Offer, queues: usize, outputs: usize, limits_holds: bool) -> Self {
        let (each, output_vcs) = (|| many(queues, Bit::default), 1 << offer.vc.bits());
        let ask = Ask::shape(offer);
        Self {
            about: About::of::<Self>("requester").inline(),
            clock: Wire::default(),
            rivals: Wire::new(queues),
            offers: many(queues, || Wire::like(offer)),
            first: many(queues, || Wire::like(&ask)),
            second: many(queues, || Wire::like(&ask)),
            arrives: Wire::new(queues),
            favour: Wire::new(queues),
            may_start: Wire::new(output_vcs << offer.port.bits()),
            may_continue: Wire::new(output_vcs << offer.port.bits()),
            request: many(outputs, Bit::default),
            asking: each(),
            granted: Bit::default(),
            taken: Bit::default(),
            pick: each(),
            offer: Wire::like(offer),
            candidate: Reg::new(index_bits(queues)),
            picked: Reg::new(index_bits(queues)),
            discarding: Reg::new(offer.discards.bits()),
            run: Reg::new(if limits_holds { index_bits(HOLD_FLITS) } else { 0 }),
            will_continue: many(queues, Bit::default),
            will_linger: many(queues, Bit::default),
            lingers: Bit::default(),
            continuing: Reg::data(&false),
            lingering: Reg::data(&false),
            may_go_on: Bit::default(),
            longest_run: Const::new(HOLD_FLITS - 2),
            is_mid_frame: Bit::default(),
            current: Wire::new(index_bits(queues)),
            ask: Wire::like(&ask),
            asks: Bit::default(),
            wanted_vc: Wire::like(&offer.vc),
            open: many(outputs, || Wire::new(output_vcs)),
            waits: many(queues, Bit::default),
            is_lower: many(queues, Bit::default),
            shortlist: Wire::new(queues),
            number: (0..queues).map(|queue| Const::new(bits(queue, index_bits(queues)))).collect(),
            output_vcs: Const::new(output_vcs),
            limits_holds: Const::new(limits_holds),
        }
    }
}

impl Logic for Requester {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, discarding, run, picked, continuing, lingering);
        dff_setup!(self, clock, candidate);
        self.taken.next = self.granted.val() || self.discarding.q.val().any();
        self.offer.next = self.offers[self.picked.q.val().index()].val();
        self.offer.next.continues = self.continuing.q.val();
        self.lingers.next = self.lingering.q.val();
        self.is_mid_frame.next = self.granted.val() && self.continuing.q.val();
        self.run.d.next = 0.into();
        self.current.next = self.candidate.q.val();
        if self.is_mid_frame.val() {
            self.run.d.next = self.run.q.val() + 1;
            self.current.next = self.picked.q.val();
        }
        self.picked.d.next = self.current.val();
        self.may_go_on.next = self.will_continue[self.current.val().index()].val();
        if self.limits_holds.val()
            && self.is_mid_frame.val()
            && self.run.q.val() == self.longest_run.val()
        {
            self.may_go_on.next = false;
        }
        self.continuing.d.next = self.may_go_on.val();
        self.lingering.d.next =
            self.may_go_on.val() && self.will_linger[self.current.val().index()].val();

        self.ask.next = self.first[self.candidate.q.val().index()].val();
        if self.taken.val() && self.picked.q.val() == self.candidate.q.val() {
            self.ask.next = self.second[self.candidate.q.val().index()].val();
        }
        self.asks.next = self.ask.val().valid && !self.is_mid_frame.val();
        self.wanted_vc.next = self.ask.val().vc;
        self.discarding.d.next = 0.into();
        if self.asks.val() {
            self.discarding.d.next = self.ask.val().discards;
        }
        for o in 0..self.request.len() {
            self.open[o].next =
                self.may_start.val().get_bits::<FIT>(o * self.output_vcs.val().index());
            if self.ask.val().is_started {
                self.open[o].next =
                    self.may_continue.val().get_bits::<FIT>(o * self.output_vcs.val().index());
            }
            self.request[o].next = self.asks.val()
                && !self.ask.val().discards.any()
                && self.ask.val().port == o
                && self.open[o].val().get_bit(self.wanted_vc.val().index());
        }

        // The round robin counts down from the current queue, so it needs no state of its own.
        self.shortlist.next = self.arrives.val();
        if (self.waits.val() & self.favour.val()).any() {
            self.shortlist.next = self.favour.val();
        } else if self.is_lower.val().any() {
            self.shortlist.next = self.is_lower.val();
        } else if self.waits.val().any() {
            self.shortlist.next = self.waits.val();
        } else if self.rivals.val().any() {
            self.shortlist.next = self.rivals.val();
        }
        for q in 0..self.offers.len() {
            self.pick[q].next = self.picked.q.val() == q;
            self.asking[q].next = self.candidate.q.val() == q;
            self.waits[q].next =
                self.rivals.val().get_bit(q) && !(self.taken.val() && self.pick[q].val());
            self.is_lower[q].next =
                self.waits[q].val() && self.current.val() > self.number[q].val();
            if self.shortlist.val().get_bit(q) {
                self.candidate.d.next = self.number[q].val();
            }
        }
    }
}
