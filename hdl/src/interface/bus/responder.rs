use super::bundles::{Failures, Response};
use crate::interface::edge::Beat;
use crate::parts::Fifo;
use crate::rtl::prelude::*;
use flitsmith_formats::{BusParams, BusShape, EPOCH_BITS, ReplyMarks};

record! {
    /// Who waits for the replies to a request.
    Requester {
        /// The manager's endpoint.
        endpoint: Word,
        /// The replies, less one.
        len: Word,
        /// The tag of the first.
        tag: Word,
    }
}

impl Requester {
    pub(super) fn shape(buses: &BusParams, len_bits: usize) -> Self {
        let [endpoint, len, tag] = [buses.sent.peer, len_bits, buses.tag_bits()].map(Word::zero);
        Self { endpoint, len, tag }
    }
}

/// Turns each beat of read data and each write response into a frame of one flit, so a subordinate
/// that pauses holds nothing in the fabric. The two take turns. For a dead subordinate it answers
/// SLVERR itself, and discards what that one still says.
///
/// Read data is offered to the fabric in the cycle that it comes, and a write response in the next.
/// It has a short queue for each.
#[derive(LogicBlock, Documented)]
pub(super) struct Responder {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The next request.
    pub(super) requester: Wire<In, Requester>,
    /// It is a write.
    pub(super) writes: Bit<In>,
    /// There is room for it.
    pub(super) has_room: Bit<Out>,
    /// It begins at this edge.
    pub(super) admits: Bit<In>,
    /// The subordinate has timed out.
    pub(super) is_dead: Bit<In>,
    /// For reads and then for writes: a request waits for a reply.
    pub(super) is_owed: Wire<Out>,
    /// For each likewise: a reply to it is here.
    pub(super) is_answered: Wire<Out>,
    /// Read data.
    pub(super) r: Wire<In, Response>,
    /// It is taken at this edge.
    pub(super) rready: Bit<Out>,
    /// The answer to a write.
    pub(super) b: Wire<In, Response>,
    /// It is taken at this edge.
    pub(super) bready: Bit<Out>,
    /// A reply.
    pub(super) sent: Wire<Out, Beat>,
    /// The fabric takes it at this edge.
    pub(super) sent_ready: Bit<In>,
    readers: Fifo<Requester>,
    writers: Fifo<Requester>,
    serves_writes: Reg<bool>,
    beat: Reg,
    owed: Vec<Bit<Local>>,
    answered: Vec<Bit<Local>>,
    /// `beat`, as it adds to a tag.
    step: Vec<Wire<Local>>,
    marks: Wire<Local, ReplyMarks>,
    read_leaves: Bit<Local>,
    ends: Bit<Local>,
    failure: Failures,
    is_lossy: Const<bool>,
}

impl Responder {
    pub(super) fn new(buses: &BusParams, bus: BusShape) -> Self {
        let reader = Requester::shape(buses, buses.len_bits);
        Self {
            about: About::of::<Self>("responder"),
            clock: Wire::default(),
            requester: Wire::like(&reader),
            writes: Bit::default(),
            has_room: Bit::default(),
            admits: Bit::default(),
            is_dead: Bit::default(),
            is_owed: Wire::new(2),
            is_answered: Wire::new(2),
            r: Wire::like(&Response::of_read(bus)),
            rready: Bit::default(),
            b: Wire::like(&Response::of_write(bus)),
            bready: Bit::default(),
            sent: Wire::like(&Beat::shape(buses.sent)),
            sent_ready: Bit::default(),
            readers: Fifo::new(&reader, buses.transactions),
            writers: Fifo::new(&Requester::shape(buses, 0), buses.transactions),
            serves_writes: Reg::default(),
            beat: Reg::new(buses.len_bits),
            owed: many(2, Bit::default),
            answered: many(2, Bit::default),
            step: [EPOCH_BITS, buses.len_bits].map(Wire::new).into(),
            marks: Wire::like(&ReplyMarks::shape()),
            read_leaves: Bit::default(),
            ends: Bit::default(),
            failure: Failures::new(2),
            is_lossy: Const::new(buses.is_lossy()),
        }
    }
}

impl Logic for Responder {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, serves_writes, beat);
        clock!(self, clock, readers, writers);
        self.readers.entering.next = self.requester.val();
        self.writers.entering.next.endpoint = self.requester.val().endpoint;
        self.writers.entering.next.len = 0.into();
        self.writers.entering.next.tag = self.requester.val().tag;
        self.readers.push.next = self.admits.val() && !self.writes.val();
        self.writers.push.next = self.admits.val() && self.writes.val();
        self.has_room.next = self.readers.has_room.val();
        if self.writes.val() {
            self.has_room.next = self.writers.has_room.val();
        }
        self.owed[0].next = self.readers.has_head.val();
        self.owed[1].next = self.writers.has_head.val();
        self.answered[0].next = self.owed[0].val() && (self.r.val().valid || self.is_dead.val());
        self.answered[1].next = self.owed[1].val() && (self.b.val().valid || self.is_dead.val());
        self.is_owed.next = self.owed.val();
        self.is_answered.next = self.answered.val();

        self.rready.next = !self.serves_writes.q.val()
            && (self.is_dead.val() || (self.sent_ready.val() && self.owed[0].val()));
        self.bready.next =
            self.serves_writes.q.val() && (self.is_dead.val() || self.sent_ready.val());
        self.read_leaves.next =
            !self.serves_writes.q.val() && self.answered[0].val() && self.sent_ready.val();
        self.ends.next = self.beat.q.val() == self.readers.head.val().len;
        self.readers.pop.next = self.read_leaves.val() && self.ends.val();
        self.writers.pop.next =
            self.serves_writes.q.val() && self.answered[1].val() && self.sent_ready.val();
        if self.read_leaves.val() {
            self.beat.d.next = self.beat.q.val() + 1;
            if self.ends.val() {
                self.beat.d.next = 0.into();
            }
        }
        if self.serves_writes.q.val() {
            self.serves_writes.d.next = self.answered[1].val() && !self.sent_ready.val();
        } else if self.sent_ready.val() || !self.answered[0].val() {
            self.serves_writes.d.next =
                self.answered[1].val() || (self.is_dead.val() && self.b.val().valid);
        }

        self.step[0].next = 0.into();
        self.step[1].next = self.beat.q.val();
        self.marks.next.writes = self.serves_writes.q.val();
        self.marks.next.resp = self.r.val().resp;
        self.sent.next.valid = self.answered[0].val();
        self.sent.next.last = true;
        self.sent.next.ordered = 1.into();
        self.sent.next.error = 0.into();
        self.sent.next.peer = self.readers.head.val().endpoint;
        self.sent.next.user = 0.into();
        if self.is_lossy.val() {
            self.sent.next.user = self.readers.head.val().tag + self.step.val();
        }
        self.sent.next.keep = self.marks.val().into();
        self.sent.next.data = self.r.val().data;
        if self.serves_writes.q.val() {
            self.marks.next.resp = self.b.val().resp;
            self.sent.next.valid = self.answered[1].val();
            self.sent.next.peer = self.writers.head.val().endpoint;
            self.sent.next.user = self.writers.head.val().tag;
        }
        if self.is_dead.val() {
            self.marks.next.resp = self.failure.slverr.val();
        }
        // Nobody reads this data, but in a simulator an unknown bit would spoil a CRC.
        if self.is_lossy.val() && (self.is_dead.val() || self.serves_writes.q.val()) {
            self.sent.next.data = 0.into();
        }
    }
}
