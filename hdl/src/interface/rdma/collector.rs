use super::inbox::Inbox;
use super::records::{Datum, Ending, Faults, Job, Transfer, Verdict};
use crate::interface::edge::Beat;
use crate::rtl::prelude::*;
use flitsmith_formats::ReplyWord;
use flitsmith_formats::rdma::{RdmaParams, SEQ_BITS, SLOTS};

symbols! {
    /// What the collector is doing.
    Phases {
        idle = 0,
        matching = 1,
        writing = 2,
        loading = 3,
    }
}

/// Takes replies, stores their data, and ends their slots. A reply that no slot waits for is discarded, and
/// one that is damaged ends nothing.
///
/// A reply without data takes two cycles.
#[derive(LogicBlock, Documented)]
pub(super) struct Collector {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A beat of a reply.
    pub(super) received: Wire<In, Beat>,
    /// It is taken at this edge.
    pub(super) received_ready: Bit<Out>,
    /// The slot that the reply names.
    pub(super) named: Wire<Out>,
    /// That has not ended.
    pub(super) is_awaited: Bit<In>,
    /// Its packet.
    pub(super) transfer: Wire<In, Transfer>,
    /// It ends.
    pub(super) answered: Wire<Out, Verdict>,
    /// It has no reply.
    pub(super) is_idle: Bit<Out>,
    /// For the writer.
    pub(super) job: Wire<Out, Job>,
    /// The next word for it.
    pub(super) word: Wire<Out, Datum>,
    /// That word is taken at this edge.
    pub(super) taken: Bit<In>,
    /// From the writer.
    pub(super) ending: Wire<In, Ending>,
    /// The sequence number in the last reply that a slot waited for.
    pub(super) latest: Wire<Out>,
    /// What the last load from a window gave. A value of 32 bits is in both halves.
    pub(super) result: Wire<Out>,
    inbox: Inbox,
    phase: Reg,
    reply: Reg<ReplyWord>,
    peer: Reg,
    bytes: Reg<Job>,
    heard: Reg,
    halves: Vec<Reg>,
    loaded: Vec<Wire<Local>>,
    at: Phases,
    status: Faults,
}

impl Collector {
    pub(super) fn new(sizes: &RdmaParams) -> Self {
        Self {
            about: About::of::<Self>("rdma_collector"),
            clock: Wire::default(),
            received: Wire::like(&Beat::shape(sizes.received)),
            received_ready: Bit::default(),
            named: Wire::new(index_bits(SLOTS)),
            is_awaited: Bit::default(),
            transfer: Wire::like(&Transfer::shape(sizes)),
            answered: Wire::like(&Verdict::shape()),
            is_idle: Bit::default(),
            job: Wire::like(&Job::shape()),
            word: Wire::like(&Datum::shape()),
            taken: Bit::default(),
            ending: Wire::like(&Ending::NONE),
            latest: Wire::new(SEQ_BITS),
            result: Wire::new(64),
            inbox: Inbox::new(sizes),
            phase: Reg::new(2),
            reply: Reg::reset_to(&ReplyWord::shape()),
            peer: Reg::new(sizes.received.peer),
            bytes: Reg::data(&Job::shape()),
            heard: Reg::new(SEQ_BITS),
            halves: many(2, || Reg::new(32)),
            loaded: many(2, || Wire::new(32)),
            at: Phases::new(2),
            status: Faults::new(4),
        }
    }
}

impl Logic for Collector {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, inbox);
        dff_setup!(self, clock, phase, reply, peer, bytes, heard);
        for k in 0..self.halves.len() {
            dff_setup!(self, clock, halves[k]);
            self.loaded[k].next = self.halves[k].q.val();
        }
        self.inbox.received.next = self.received.val();
        self.received_ready.next = self.inbox.received_ready.val();
        self.inbox.is_between.next = self.phase.q.val() == self.at.idle.val();
        self.inbox.taken.next = self.taken.val();
        self.is_idle.next = self.phase.q.val() == self.at.idle.val() && self.inbox.is_empty.val();
        self.named.next = self.reply.q.val().slot;
        self.latest.next = self.heard.q.val();
        self.result.next = self.loaded.val();
        self.job.next = self.bytes.q.val();
        self.job.next.valid = self.phase.q.val() == self.at.writing.val();
        self.word.next = self.inbox.word.val();
        self.answered.next.valid = false;
        self.answered.next.status = self.reply.q.val().status;

        if self.inbox.begins.val() {
            self.reply.d.next = bits_as(self.inbox.word.val().data, &self.reply.d);
            self.peer.d.next = self.inbox.peer.val();
            self.phase.d.next = self.at.matching.val();
        }
        if self.phase.q.val() == self.at.matching.val() {
            self.phase.d.next = self.at.idle.val();
            self.bytes.d.next.address = self.transfer.val().local;
            self.bytes.d.next.len = self.transfer.val().len;
            self.bytes.d.next.lane = self.reply.q.val().lane;
            if self.is_awaited.val()
                && self.transfer.val().seq == self.reply.q.val().seq
                && self.transfer.val().target == self.peer.q.val()
                && self.transfer.val().is_hello == self.reply.q.val().is_hello
            {
                self.heard.d.next = self.reply.q.val().latest;
                if self.transfer.val().to_memory && !self.reply.q.val().status.any() {
                    self.phase.d.next = self.at.writing.val();
                } else if self.transfer.val().to_register && !self.reply.q.val().status.any() {
                    self.phase.d.next = self.at.loading.val();
                } else {
                    self.answered.next.valid = true;
                }
            }
        } else if self.ending.val().valid {
            self.phase.d.next = self.at.idle.val();
            self.answered.next.valid = !self.ending.val().is_spoilt;
            if self.ending.val().has_failed {
                self.answered.next.status = self.status.local_memory.val();
            }
        } else if self.phase.q.val() == self.at.loading.val() && self.inbox.word.val().valid {
            self.phase.d.next = self.at.idle.val();
            self.answered.next.valid = !self.inbox.word.val().error;
            if self.answered.val().valid {
                self.halves[1].d.next = self.inbox.word.val().data.get_bits::<32>(32);
                self.halves[0].d.next = self.inbox.word.val().data.get_bits::<32>(32);
                if self.bytes.q.val().len.get_bit(2) {
                    self.halves[0].d.next = self.inbox.word.val().data.get_bits::<32>(0);
                }
            }
        }
    }
}
