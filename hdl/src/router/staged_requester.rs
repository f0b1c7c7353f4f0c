use super::records::Offer;
use crate::parts::Arbiter;
use crate::rtl::prelude::*;
use flitsmith_formats::HOLD_FLITS;

/// An input's half of staged switch allocation. In one cycle it chooses a candidate among its
/// queues, in the next the candidate asks for its output, and in the third its flits start to
/// leave. The next candidate asks while the last flit of a frame is leaving.
///
/// Its cost grows with the queues and with the radix.
#[derive(LogicBlock, Documented)]
pub(crate) struct StagedRequester {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// By queue: it could send, and is not sending.
    pub(crate) rivals: Vec<Bit<In>>,
    /// The head flit of one queue.
    pub(crate) offers: Vec<Wire<In, Offer>>,
    /// By queue: it has a flit.
    pub(crate) occupied: Vec<Bit<In>>,
    /// By queue: the frame at its head has its output VC.
    pub(crate) started: Vec<Bit<In>>,
    /// By queue: a flit enters it in this cycle.
    pub(crate) arrives: Vec<Bit<In>>,
    /// One-hot: the queue that the watchdog wants first.
    pub(crate) favour: Vec<Bit<In>>,
    /// By output and VC: a new frame may take that VC in the next cycle.
    pub(crate) may_start: Wire<In>,
    /// By output and VC: the frame that has that VC may send in the next cycle.
    pub(crate) may_continue: Wire<In>,
    /// One-hot: the output that the candidate asks for.
    pub(crate) request: Vec<Bit<Out>>,
    /// One-hot: the candidate.
    pub(crate) asking: Vec<Bit<Out>>,
    /// Some output is connected to this input.
    pub(crate) granted: Bit<In>,
    /// The flit of `offer` leaves its queue at this edge.
    pub(crate) taken: Bit<Out>,
    /// One-hot: that queue.
    pub(crate) pick: Vec<Bit<Out>>,
    /// The flit that is leaving.
    pub(crate) offer: Wire<Out, Offer>,
    arbiter: Arbiter,
    candidate: Reg,
    picked: Reg,
    discarding: Reg,
    /// Flits sent under this grant so far.
    run: Reg,
    asked_for: Wire<Local, Offer>,
    wanted_vc: Wire<Local>,
    leaving: Wire<Local, Offer>,
    is_mid_frame: Bit<Local>,
    asks: Bit<Local>,
    /// By output: the VCs that the candidate could take.
    open: Vec<Wire<Local>>,
    number: Vec<Const>,
    output_vcs: Const,
    several_queues: Const<bool>,
}

impl StagedRequester {
    pub(crate) fn new(offer: &Offer, queues: usize, radix: usize) -> Self {
        let (each, output_vcs) = (|| many(queues, Bit::default), 1 << offer.vc.bits());
        Self {
            about: About::of::<Self>(format!("staged_requester_{queues}")),
            clock: Wire::default(),
            rivals: each(),
            asking: many(queues, Bit::default),
            offers: many(queues, || Wire::like(offer)),
            occupied: each(),
            started: each(),
            arrives: each(),
            favour: each(),
            may_start: Wire::new(output_vcs << offer.port.bits()),
            may_continue: Wire::new(output_vcs << offer.port.bits()),
            request: many(radix, Bit::default),
            granted: Bit::default(),
            taken: Bit::default(),
            pick: many(queues, Bit::default),
            offer: Wire::like(offer),
            arbiter: Arbiter::with_favour(queues),
            candidate: Reg::new(index_bits(queues)),
            picked: Reg::new(index_bits(queues)),
            discarding: Reg::new(offer.discards.bits()),
            run: Reg::new(index_bits(HOLD_FLITS)),
            asked_for: Wire::like(offer),
            wanted_vc: Wire::like(&offer.vc),
            leaving: Wire::like(offer),
            is_mid_frame: Bit::default(),
            asks: Bit::default(),

            open: many(radix, || Wire::new(output_vcs)),
            number: (0..queues).map(|queue| Const::new(bits(queue, index_bits(queues)))).collect(),
            output_vcs: Const::new(output_vcs),
            several_queues: Const::new(queues > 1),
        }
    }
}

impl Logic for StagedRequester {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter, discarding, run);
        dff_setup!(self, clock, candidate, picked);
        self.taken.next = self.granted.val() || self.discarding.q.val().any();
        self.leaving.next = self.offers[self.picked.q.val().index()].val();
        self.is_mid_frame.next = self.taken.val() && !self.leaving.val().last;
        self.offer.next = self.leaving.val();
        self.offer.next.continues = self.leaving.val().continues && !self.run.q.val().all();
        self.run.d.next = 0.into();
        if self.is_mid_frame.val() {
            self.run.d.next = self.run.q.val() + 1;
        } else {
            self.picked.d.next = self.candidate.q.val();
        }

        self.asked_for.next = self.offers[self.candidate.q.val().index()].val();
        self.wanted_vc.next = self.asked_for.val().vc;
        self.asks.next = self.occupied[self.candidate.q.val().index()].val()
            && !self.is_mid_frame.val()
            && !(self.taken.val() && self.picked.q.val() == self.candidate.q.val());
        self.discarding.d.next = 0.into();
        if self.asks.val() {
            self.discarding.d.next = self.asked_for.val().discards;
        }
        for o in 0..self.request.len() {
            self.open[o].next =
                self.may_start.val().get_bits::<FIT>(o * self.output_vcs.val().index());
            if self.started[self.candidate.q.val().index()].val() {
                self.open[o].next =
                    self.may_continue.val().get_bits::<FIT>(o * self.output_vcs.val().index());
            }
            self.request[o].next = self.asks.val()
                && !self.asked_for.val().discards.any()
                && self.asked_for.val().port == o
                && self.open[o].val().get_bit(self.wanted_vc.val().index());
        }

        self.arbiter.request.next = self.rivals.val();
        self.arbiter.served.next = self.rivals.val().any();
        self.arbiter.favour.next = self.favour.val();
        for q in 0..self.offers.len() {
            self.pick[q].next = self.picked.q.val() == q;
            self.asking[q].next = self.candidate.q.val() == q;
            if self.several_queues.val()
                && (self.arbiter.grant.val().get_bit(q)
                    || (self.arrives[q].val() && !self.rivals.val().any()))
            {
                self.candidate.d.next = self.number[q].val();
            }
        }
    }
}
