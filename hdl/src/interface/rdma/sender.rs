use super::records::{Datum, Faults, Job, Ops, Order, Posting, Transfer, Verdict};
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{RdmaParams, SLOTS};
use flitsmith_formats::{ExtentWord, RequestWord};

symbols! {
    /// The word that the sender makes next.
    Phases {
        request = 0,
        extent = 1,
        memory = 2,
        inline = 3,
        comparand = 4,
    }
}

/// Makes a request of each slot in turn, a word a cycle. It reads the data of a put or a send each time
/// that it sends them.
#[derive(LogicBlock, Documented)]
pub(super) struct Sender {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The slot that is sent next.
    pub(super) slot: Wire<In>,
    /// It is filled, and has not ended.
    pub(super) is_due: Bit<In>,
    /// Its packet.
    pub(super) order: Wire<In, Order>,
    /// The rest of that.
    pub(super) transfer: Wire<In, Transfer>,
    /// What a compare-swap expects.
    pub(super) compare: Wire<In>,
    /// Its frame has begun.
    pub(super) is_sending: Bit<Out>,
    /// It is sent at this edge.
    pub(super) is_sent: Bit<Out>,
    /// It ends unsent.
    pub(super) unsent: Wire<Out, Verdict>,
    /// For the reader.
    pub(super) job: Wire<Out, Job>,
    /// From the reader.
    pub(super) word: Wire<In, Datum>,
    /// The outbox has room for a frame.
    pub(super) has_room: Bit<In>,
    /// For the outbox.
    pub(super) posting: Wire<Out, Posting>,
    phase: Reg,
    bytes: Reg<Job>,
    request: Wire<Local, RequestWord>,
    extent: Wire<Local, ExtentWord>,
    has_data: Bit<Local>,
    reads: Bit<Local>,
    at: Phases,
    op: Ops,
    status: Faults,
}

impl Sender {
    pub(super) fn new(sizes: &RdmaParams) -> Self {
        Self {
            about: About::of::<Self>("rdma_sender"),
            clock: Wire::default(),
            slot: Wire::new(index_bits(SLOTS)),
            is_due: Bit::default(),
            order: Wire::like(&Order::shape()),
            transfer: Wire::like(&Transfer::shape(sizes)),
            compare: Wire::new(64),
            is_sending: Bit::default(),
            is_sent: Bit::default(),
            unsent: Wire::like(&Verdict::shape()),
            job: Wire::like(&Job::shape()),
            word: Wire::like(&Datum::shape()),
            has_room: Bit::default(),
            posting: Wire::like(&Posting::shape(sizes)),
            phase: Reg::new(3),
            bytes: Reg::qualified(&Job::shape()),
            request: Wire::like(&RequestWord::shape()),
            extent: Wire::like(&ExtentWord::shape()),
            has_data: Bit::default(),
            reads: Bit::default(),
            at: Phases::new(3),
            op: Ops::new(4),
            status: Faults::new(4),
        }
    }
}

impl Logic for Sender {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, bytes);
        self.request.next.slot = self.slot.val();
        self.request.next.seq = self.transfer.val().seq;
        self.request.next.op = self.order.val().op;
        self.request.next.first = self.order.val().first;
        self.request.next.last = self.order.val().last;
        self.request.next.lane = self.transfer.val().local.get_bits::<3>(0);
        self.request.next.len = self.transfer.val().len;
        self.request.next.key = self.order.val().key;
        self.request.next.spare = false;
        self.extent.next.offset = self.order.val().offset;
        self.extent.next.span = self.order.val().span;
        self.has_data.next =
            self.order.val().op != self.op.get.val() && !self.transfer.val().is_hello;
        self.reads.next = self.has_data.val() && !self.order.val().is_inline;
        self.job.next = self.bytes.q.val();
        self.is_sending.next = self.phase.q.val() != self.at.request.val();
        self.is_sent.next = self.posting.val().valid && self.posting.val().last;
        self.unsent.next.valid = false;
        self.unsent.next.status = self.order.val().fault;

        self.posting.next.valid = true;
        self.posting.next.last = false;
        self.posting.next.commits = !self.reads.val();
        self.posting.next.aborts = false;
        self.posting.next.peer = self.transfer.val().target;
        self.posting.next.data = self.request.val().into();
        if !self.is_sending.val() {
            self.unsent.next.valid = self.is_due.val() && self.order.val().fault.any();
            self.posting.next.valid =
                self.is_due.val() && self.has_room.val() && !self.order.val().fault.any();
            self.bytes.d.next.valid = self.posting.val().valid && self.reads.val();
            self.bytes.d.next.address = self.transfer.val().local;
            self.bytes.d.next.len = self.transfer.val().len;
            self.bytes.d.next.lane = 0.into();
            if self.posting.val().valid {
                self.phase.d.next = self.at.extent.val();
            }
        } else if self.phase.q.val() == self.at.extent.val() {
            self.posting.next.data = self.extent.val().into();
            self.posting.next.last = !self.has_data.val();
            self.phase.d.next = self.at.inline.val();
            if self.reads.val() {
                self.phase.d.next = self.at.memory.val();
            }
        } else if self.phase.q.val() == self.at.memory.val() {
            self.posting.next.valid = self.word.val().valid;
            self.posting.next.data = self.word.val().data;
            self.posting.next.last = self.word.val().last;
            self.posting.next.commits = self.word.val().last;
            self.posting.next.aborts = self.word.val().last && self.word.val().error;
            self.unsent.next.valid = self.word.val().valid && self.posting.val().aborts;
            self.unsent.next.status = self.status.local_memory.val();
        } else if self.phase.q.val() == self.at.inline.val() {
            self.posting.next.data = self.order.val().data;
            self.posting.next.last = !self.order.val().op.get_bit(3);
            self.phase.d.next = self.at.comparand.val();
        } else {
            self.posting.next.data = self.compare.val();
            self.posting.next.last = true;
        }
        if self.is_sent.val() {
            self.phase.d.next = self.at.request.val();
            self.bytes.d.next.valid = false;
        }
    }
}
