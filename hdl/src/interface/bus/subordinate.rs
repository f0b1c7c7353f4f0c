use super::bundles::AxiOut;
use super::issuer::Issuer;
use super::responder::Responder;
use crate::interface::edge::{Beat, FrameStore};
use crate::parts::Timeout;
use crate::rtl::prelude::*;
use flitsmith_formats::{BusParams, BusShape, RequestHeader, Window};

/// The network interface of a subordinate. It passes requests on in the order that they come, and
/// sends the replies back. A subordinate that does nothing for a whole timeout is dead: each request
/// for it gets SLVERR, until it has finished all that it was given. If only its reads or only its
/// writes stand still, it gets no more requests, so that this shows.
///
/// With a fabric that can damage frames, a request waits until it is whole, and a damaged one is
/// discarded.
///
/// It adds no cycle to a read that need not wait. The cost grows with the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct SubordinateInterface {
    about: About,
    clock: Wire<In, Clock>,
    /// The bus to the subordinate.
    to: AxiOut,
    /// A reply.
    sent: Wire<Out, Beat>,
    /// The fabric takes that reply at this edge.
    sent_ready: Bit<In>,
    /// A beat of a request.
    received: Wire<In, Beat>,
    /// That beat is taken at this edge.
    received_ready: Bit<Out>,
    screen: Optional<FrameStore>,
    issuer: Issuer,
    responder: Responder,
    timeout: Timeout,
    /// The transactions that the subordinate has been given, and has not finished.
    unfinished: Reg,
    is_dead: Reg<bool>,
    is_overdue: Reg<bool>,
    is_idle: Bit<Local>,
    begins: Bit<Local>,
    finishes: Bit<Local>,

    /// For its reads, its writes, and either.
    moves: Vec<Bit<Local>>,
}

impl SubordinateInterface {
    pub(crate) fn new(buses: &BusParams, bus: BusShape, window: Window, timeout: usize) -> Self {
        let longest = RequestHeader::screened_beats(buses);
        Self {
            about: About::of::<Self>("subordinate_interface").with("a fabric", buses.is_lossy()),
            clock: Wire::default(),
            to: AxiOut::new(bus),
            sent: Wire::like(&Beat::shape(buses.sent)),
            sent_ready: Bit::default(),
            received: Wire::like(&Beat::shape(buses.received)),
            received_ready: Bit::default(),
            screen: optional(buses.is_lossy(), || {
                FrameStore::screening(buses.received, longest, buses.memory)
            }),
            issuer: Issuer::new(buses, bus, window),
            responder: Responder::new(buses, bus),
            timeout: Timeout::new(3, timeout),
            unfinished: Reg::new(index_bits(2 * buses.transactions + 1)),
            is_dead: Reg::default(),
            is_overdue: Reg::default(),
            is_idle: Bit::default(),
            begins: Bit::default(),
            finishes: Bit::default(),
            moves: many(3, Bit::default),
        }
    }
}

impl Logic for SubordinateInterface {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unfinished, is_dead, is_overdue);
        clock!(self, clock, issuer, responder, timeout);
        self.issuer.received.next = self.received.val();
        self.received_ready.next = self.issuer.received_ready.val();
        if self.screen.present.val() {
            clock!(self, clock, screen);
            self.screen.from.next = self.received.val();
            self.received_ready.next = self.screen.from_ready.val();
            self.issuer.received.next = self.screen.to.val();
            self.screen.to_ready.next = self.issuer.received_ready.val();
        }
        self.is_idle.next = !self.unfinished.q.val().any();
        self.issuer.may_admit.next = self.responder.has_room.val() && !self.is_overdue.q.val();
        if self.is_dead.q.val() {
            self.issuer.may_admit.next = self.responder.has_room.val() && !self.is_idle.val();
        }
        self.issuer.is_idle.next = self.is_idle.val();
        self.issuer.is_dead.next = self.is_dead.q.val();
        self.issuer.arready.next = self.to.arready.val();
        self.issuer.awready.next = self.to.awready.val();
        self.issuer.wready.next = self.to.wready.val();
        self.to.ar.next = self.issuer.ar.val();
        self.to.aw.next = self.issuer.aw.val();
        self.to.w.next = self.issuer.w.val();

        self.responder.requester.next = self.issuer.requester.val();
        self.responder.writes.next = self.issuer.writes.val();
        self.responder.admits.next = self.issuer.admits.val();
        self.responder.is_dead.next = self.is_dead.q.val();
        self.responder.r.next = self.to.r.val();
        self.responder.b.next = self.to.b.val();
        self.responder.sent_ready.next = self.sent_ready.val();
        self.to.rready.next = self.responder.rready.val();
        self.to.bready.next = self.responder.bready.val();
        self.sent.next = self.responder.sent.val();

        self.begins.next = self.issuer.admits.val() && !self.is_dead.q.val();
        self.finishes.next = !self.is_idle.val()
            && ((self.to.r.val().valid && self.to.rready.val() && self.to.r.val().last.any())
                || (self.to.b.val().valid && self.to.bready.val()));
        self.unfinished.d.next = self.unfinished.q.val() + self.begins.val() - self.finishes.val();

        for k in 0..2 {
            self.moves[k].next = self.responder.is_answered.val().get_bit(k)
                || !self.responder.is_owed.val().get_bit(k);
        }
        self.moves[2].next = self.responder.is_answered.val().any()
            || !self.responder.is_owed.val().any()
            || self.issuer.moves.val();
        self.timeout.moves.next = self.moves.val();
        if self.timeout.ends.val() {
            self.is_overdue.d.next = self.timeout.still.val().any();
            if self.timeout.still.val().get_bit(2) {
                self.is_dead.d.next = true;
            }
        }
        if self.is_idle.val() && !self.responder.is_owed.val().any() {
            self.is_dead.d.next = false;
            self.is_overdue.d.next = false;
        }
    }
}
