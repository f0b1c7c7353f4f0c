use super::atomic::Atomic;
use super::history::{History, Served};
use super::inbox::Inbox;
use super::records::{Datum, Ending, Job, Ops, Posting, Refusals, RegionWrite, Ring};
use super::regions::Regions;
use super::table::PeerTable;
use crate::interface::edge::Beat;
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{HALF_BITS, RdmaParams};
use flitsmith_formats::{ExtentWord, ReceiptWord, ReplyWord, RequestWord};

symbols! {
    /// What the responder is doing.
    Phases {
        idle = 0,
        extent = 1,
        choosing = 2,
        finding = 3,
        checking = 4,
        operand = 5,
        comparand = 6,
        loading = 7,
        weighing = 8,
        combining = 9,
        writing = 10,
        notifying = 11,
        replying = 12,
        reading = 13,
        old_value = 14,
    }
}

record! {
    /// What a target keeps of each source.
    Source {
        /// It is in the middle of a send.
        is_sending: bool,
        /// Its packets so far.
        served: Served,
        /// The receive that has that.
        receive: Word,
        /// What its last atomic found.
        old: Word,
    }
}

/// Serves the requests of other endpoints, one at a time. It checks each against its region or its receive
/// before it touches memory. One that it has served before gets the same reply again, and changes nothing.
///
/// A put's first word is on offer to the memory six cycles after its frame begins.
#[derive(LogicBlock, Documented)]
pub(super) struct Responder {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A beat of a request.
    pub(super) received: Wire<In, Beat>,
    /// It is taken at this edge.
    pub(super) received_ready: Bit<Out>,
    /// From the registers.
    pub(super) region: Wire<In, RegionWrite>,
    /// The receive queue.
    pub(super) receives: Wire<In, Ring>,
    /// The receives that have been filled.
    pub(super) filled: Wire<Out>,
    /// It is serving a request.
    pub(super) is_serving: Bit<Out>,
    /// The memory refuses the end of a receive.
    pub(super) loses: Bit<Out>,
    /// For the reader.
    pub(super) read: Wire<Out, Job>,
    /// From the reader.
    pub(super) found: Wire<In, Datum>,
    /// For the writer.
    pub(super) write: Wire<Out, Job>,
    /// The next word for it.
    pub(super) word: Wire<Out, Datum>,
    /// That word is taken at this edge.
    pub(super) taken: Bit<In>,
    /// From the writer.
    pub(super) ending: Wire<In, Ending>,
    /// The outbox has room for a frame.
    pub(super) has_room: Bit<In>,
    /// For the outbox.
    pub(super) posting: Wire<Out, Posting>,
    inbox: Inbox,
    records: PeerTable<Source>,
    history: History,
    regions: Regions,
    atomic: Atomic,
    phase: Reg,
    request: Reg<RequestWord>,
    peer: Reg,
    offset: Reg,
    /// The end of its operation; and whether the packet goes beyond that.
    limit: Reg,
    overruns: Reg<bool>,
    base: Reg,
    size: Reg,
    address: Reg,
    status: Reg,
    /// Its reply is not to be recorded.
    is_known: Reg<bool>,
    /// The receives that sends have taken, and those that are filled.
    claimed: Reg,
    count: Reg,
    is_sending: Reg<bool>,
    receive: Reg,
    entry: Reg,
    /// `base` and `size` are those of the receive of this source's last send.
    has_receive: Reg<bool>,
    operand: Reg,
    compare: Reg,
    old: Reg,
    extent: Wire<Local, ExtentWord>,
    reply: Wire<Local, ReplyWord>,
    receipt: Wire<Local, ReceiptWord>,
    /// The next word of the frame, as an atomic takes it.
    value: Wire<Local>,
    verdict: Wire<Local>,
    is_atomic: Bit<Local>,
    is_wide: Bit<Local>,
    is_send: Bit<Local>,
    is_get: Bit<Local>,
    is_hello: Bit<Local>,
    is_done: Bit<Local>,
    at: Phases,
    op: Ops,
    refusal: Refusals,
}

impl Responder {
    pub(super) fn new(sizes: &RdmaParams) -> Self {
        let [receive, old] = [HALF_BITS, 64].map(Word::zero);
        let source = Source { served: Served::shape(), is_sending: false, receive, old };
        Self {
            about: About::of::<Self>("rdma_responder"),
            clock: Wire::default(),
            received: Wire::like(&Beat::shape(sizes.received)),
            received_ready: Bit::default(),
            region: Wire::like(&RegionWrite::shape()),
            receives: Wire::like(&Ring::shape()),
            filled: Wire::new(HALF_BITS),
            is_serving: Bit::default(),
            loses: Bit::default(),
            read: Wire::like(&Job::shape()),
            found: Wire::like(&Datum::shape()),
            write: Wire::like(&Job::shape()),
            word: Wire::like(&Datum::shape()),
            taken: Bit::default(),
            ending: Wire::like(&Ending::NONE),
            has_room: Bit::default(),
            posting: Wire::like(&Posting::shape(sizes)),
            inbox: Inbox::new(sizes),
            records: PeerTable::new(
                &source,
                source.place(|it| &mut it.served.outcomes).start,
                sizes,
            ),
            history: History::new(),
            regions: Regions::new(),
            atomic: Atomic::new(),
            phase: Reg::new(4),
            request: Reg::reset_to(&RequestWord::shape()),
            peer: Reg::new(sizes.received.peer),
            offset: Reg::new(32),
            limit: Reg::new(33),
            overruns: Reg::default(),
            base: Reg::new(32),
            size: Reg::new(32),
            address: Reg::new(32),
            status: Reg::new(3),
            is_known: Reg::default(),
            claimed: Reg::new(HALF_BITS),
            count: Reg::new(HALF_BITS),
            is_sending: Reg::default(),
            receive: Reg::new(HALF_BITS),
            entry: Reg::new(28),
            has_receive: Reg::default(),
            operand: Reg::new(64),
            compare: Reg::new(64),
            old: Reg::new(64),
            extent: Wire::like(&ExtentWord::shape()),
            reply: Wire::like(&ReplyWord::shape()),
            receipt: Wire::like(&ReceiptWord::shape()),
            value: Wire::new(64),
            verdict: Wire::new(3),
            is_atomic: Bit::default(),
            is_wide: Bit::default(),
            is_send: Bit::default(),
            is_get: Bit::default(),
            is_hello: Bit::default(),
            is_done: Bit::default(),
            at: Phases::new(4),
            op: Ops::new(4),
            refusal: Refusals::new(3),
        }
    }
}

impl Logic for Responder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, inbox, records, history, regions, atomic);
        dff_setup!(self, clock, phase, request, peer, offset, limit, overruns, base, size, address);
        dff_setup!(self, clock, status, is_known, claimed, count, is_sending, receive, entry);
        dff_setup!(self, clock, has_receive, operand, compare, old);
        self.is_atomic.next = self.request.q.val().op.get_bit(3);
        self.is_wide.next = self.request.q.val().len.get_bit(2);
        self.is_send.next = self.request.q.val().op == self.op.send.val();
        self.is_get.next = self.request.q.val().op == self.op.get.val();
        self.is_hello.next = self.request.q.val().op == self.op.hello.val();
        self.is_done.next = !self.status.q.val().any();
        self.is_serving.next = self.phase.q.val() != self.at.idle.val();
        self.filled.next = self.count.q.val();
        self.loses.next = false;

        self.inbox.received.next = self.received.val();
        self.received_ready.next = self.inbox.received_ready.val();
        self.inbox.is_between.next =
            !self.is_serving.val() && self.has_room.val() && !self.records.is_clearing.val();
        self.inbox.taken.next = self.taken.val()
            && self.phase.q.val() == self.at.writing.val()
            && !self.is_atomic.val();
        self.extent.next = bits_as(self.inbox.word.val().data, &self.extent);
        self.value.next = self.inbox.word.val().data << 32;
        if self.is_wide.val() {
            self.value.next = self.inbox.word.val().data;
        }
        self.records.clears.next = false;
        self.records.reads.next = self.inbox.begins.val();
        self.records.read_peer.next = self.inbox.peer.val();
        self.records.writes.next = false;
        self.records.written_peer.next = self.peer.q.val();
        self.records.written.next.served = self.history.updated.val();
        self.records.written.next.is_sending = self.is_sending.q.val();
        self.records.written.next.receive = self.receive.q.val();
        self.records.written.next.old = self.old.q.val();
        self.history.served.next = self.records.found.val().served;
        self.history.seq.next = self.request.q.val().seq;
        self.history.status.next = self.status.q.val();
        self.regions.write.next = self.region.val();
        self.regions.key.next = self.request.q.val().key;
        self.regions.op.next = self.request.q.val().op;
        self.atomic.op.next = self.request.q.val().op;
        self.atomic.old.next = self.old.q.val();
        self.atomic.operand.next = self.operand.q.val();
        self.atomic.compare.next = self.compare.q.val();

        self.read.next.valid = self.phase.q.val() == self.at.finding.val()
            || self.phase.q.val() == self.at.loading.val()
            || self.phase.q.val() == self.at.reading.val();
        self.read.next.address = self.address.q.val();
        self.read.next.len = self.request.q.val().len;
        self.read.next.lane = 0.into();
        if self.is_send.val() {
            self.read.next.address = bits(self.entry.q.val(), 32) << 4;
            self.read.next.len = 7.into();
        }
        self.write.next.valid = self.phase.q.val() == self.at.writing.val();
        self.write.next.address = self.address.q.val();
        self.write.next.len = self.request.q.val().len;
        self.write.next.lane = self.request.q.val().lane;
        self.word.next = self.inbox.word.val();
        self.receipt.next.bytes = self.limit.q.val().get_bits::<32>(0);
        self.receipt.next.source = self.peer.q.val();
        self.receipt.next.is_filled = 1.into();
        self.reply.next = bits_as(0, &self.reply);
        self.reply.next.slot = self.request.q.val().slot;
        self.reply.next.seq = self.request.q.val().seq;
        self.reply.next.status = self.status.q.val();
        self.reply.next.is_hello = self.is_hello.val();
        if self.is_hello.val() {
            self.reply.next.latest = self.records.found.val().served.latest;
        } else if self.is_atomic.val() {
            self.reply.next.lane = bits(!self.is_wide.val(), 3) << 2;
        } else if self.is_get.val() && self.is_done.val() {
            self.reply.next.lane = self.address.q.val().get_bits::<3>(0);
        }
        if self.is_atomic.val() {
            self.write.next.lane = bits(!self.is_wide.val(), 3) << 2;
            self.word.next = bits_as((bits(self.operand.q.val(), 67) << 3) | 3, &self.word);
        } else if self.phase.q.val() == self.at.notifying.val() {
            self.write.next.valid = true;
            self.write.next.address = (bits(self.entry.q.val(), 32) << 4) | 8;
            self.write.next.len = 7.into();
            self.write.next.lane = 0.into();
            self.word.next = bits_as((bits(self.receipt.val(), 67) << 3) | 3, &self.word);
        }
        self.posting.next.valid = false;
        self.posting.next.last =
            !(self.is_done.val() && (self.is_get.val() || self.is_atomic.val()));
        self.posting.next.commits = !(self.is_done.val() && self.is_get.val());
        self.posting.next.aborts = false;
        self.posting.next.peer = self.peer.q.val();
        self.posting.next.data = self.reply.val().into();

        self.verdict.next = self.status.q.val();
        if self.is_hello.val() {
            self.verdict.next = 0.into();
        } else if self.history.is_repeat.val() && !self.is_get.val() {
            self.verdict.next = self.history.earlier.val();
        } else if self.is_done.val()
            && (self.overruns.q.val() || self.limit.q.val() > self.size.q.val())
        {
            self.verdict.next = self.refusal.out_of_bounds.val();
        } else if self.is_done.val()
            && self.is_atomic.val()
            && ((self.base.q.val() + self.offset.q.val()) & self.request.q.val().len)
                .get_bits::<3>(0)
                .any()
        {
            self.verdict.next = self.refusal.misaligned.val();
        }

        if self.inbox.begins.val() {
            self.request.d.next = bits_as(self.inbox.word.val().data, &self.request.d);
            self.peer.d.next = self.inbox.peer.val();
            self.has_receive.d.next =
                self.has_receive.q.val() && self.peer.q.val() == self.inbox.peer.val();
            self.phase.d.next = self.at.extent.val();
        }
        if self.phase.q.val() == self.at.extent.val() {
            self.inbox.taken.next = true;
            self.offset.d.next = self.extent.val().offset;
            self.limit.d.next = bits(self.extent.val().offset, 33) + self.extent.val().span;
            self.overruns.d.next = !(self.extent.val().span >> 11).any()
                && self.extent.val().span.get_bits::<11>(0) <= self.request.q.val().len;
            if !self.is_send.val() {
                self.base.d.next = self.regions.base.val();
                self.size.d.next = self.regions.size.val();
                self.has_receive.d.next = false;
            }
            self.status.d.next = self.regions.refusal.val();
            self.old.d.next = self.records.found.val().old;
            self.is_sending.d.next = self.records.found.val().is_sending;
            self.receive.d.next = self.claimed.q.val();
            if self.records.found.val().is_sending {
                self.receive.d.next = self.records.found.val().receive;
            }
            if self.inbox.word.val().valid {
                self.phase.d.next = self.at.checking.val();
                if self.inbox.word.val().error {
                    self.phase.d.next = self.at.idle.val();
                } else if self.is_send.val() {
                    self.phase.d.next = self.at.choosing.val();
                }
            }
        } else if self.phase.q.val() == self.at.choosing.val() {
            self.entry.d.next = self.receives.val().base.get_bits::<28>(4)
                + (self.receive.q.val() & self.receives.val().mask);
            self.status.d.next = self.refusal.no_receive.val();
            self.phase.d.next = self.at.checking.val();
            if self.is_sending.q.val() && self.has_receive.q.val() {
                self.status.d.next = 0.into();
            } else if self.is_sending.q.val()
                || (self.request.q.val().first && self.claimed.q.val() != self.receives.val().count)
            {
                self.phase.d.next = self.at.finding.val();
            }
        } else if self.phase.q.val() == self.at.checking.val() {
            self.address.d.next = self.base.q.val() + self.offset.q.val();
            self.status.d.next = self.verdict.val();
            self.is_known.d.next = self.is_hello.val() || self.history.is_repeat.val();
            self.phase.d.next = self.at.writing.val();
            if self.history.is_stale.val() && !self.is_hello.val() {
                self.phase.d.next = self.at.idle.val();
            } else if self.verdict.val().any()
                || self.is_hello.val()
                || self.history.is_repeat.val()
                || self.is_get.val()
            {
                self.phase.d.next = self.at.replying.val();
            } else if self.is_atomic.val() {
                self.phase.d.next = self.at.operand.val();
            }
        } else if self.phase.q.val() == self.at.operand.val()
            || self.phase.q.val() == self.at.comparand.val()
        {
            self.inbox.taken.next = true;
            self.compare.d.next = self.value.val();
            if self.phase.q.val() == self.at.operand.val() {
                self.operand.d.next = self.value.val();
            }
            if self.inbox.word.val().valid {
                self.phase.d.next = self.phase.q.val() + 1;
                if self.inbox.word.val().error {
                    self.phase.d.next = self.at.idle.val();
                }
            }
        } else if self.phase.q.val() == self.at.weighing.val() {
            self.phase.d.next = self.at.combining.val();
        } else if self.phase.q.val() == self.at.combining.val() {
            self.operand.d.next = self.atomic.result.val();
            self.phase.d.next = self.at.writing.val();
        } else if self.phase.q.val() == self.at.replying.val() {
            self.posting.next.valid = true;
            self.records.writes.next = !self.is_known.q.val();
            if self.is_send.val() && self.is_done.val() && !self.is_known.q.val() {
                self.records.written.next.is_sending = !self.request.q.val().last;
                self.claimed.d.next = self.claimed.q.val() + !self.is_sending.q.val();
            }
            self.phase.d.next = self.at.old_value.val();
            if self.posting.val().last {
                self.phase.d.next = self.at.idle.val();
            } else if self.is_get.val() {
                self.phase.d.next = self.at.reading.val();
            }
        } else if self.phase.q.val() == self.at.old_value.val() {
            self.posting.next.valid = true;
            self.posting.next.last = true;
            self.posting.next.data = self.old.q.val();
            self.phase.d.next = self.at.idle.val();
        } else if self.phase.q.val() == self.at.reading.val() {
            self.posting.next.valid = self.found.val().valid;
            self.posting.next.data = self.found.val().data;
            self.posting.next.last = self.found.val().last;
            self.posting.next.commits = self.found.val().last;
            self.posting.next.aborts = self.found.val().last && self.found.val().error;
        }

        if self.found.val().valid && self.found.val().last {
            self.status.d.next = 0.into();
            self.phase.d.next = self.at.idle.val();
            if self.is_send.val() {
                self.base.d.next = self.found.val().data.get_bits::<32>(0);
                self.size.d.next = self.found.val().data.get_bits::<32>(32);
                self.has_receive.d.next = !self.found.val().error;
                self.phase.d.next = self.at.checking.val();
            } else if self.is_atomic.val() {
                self.old.d.next = self.found.val().data;
                if !self.is_wide.val() {
                    self.old.d.next = self.found.val().data << 32;
                    if self.address.q.val().get_bit(2) {
                        self.old.d.next = (self.found.val().data >> 32) << 32;
                    }
                }
                self.phase.d.next = self.at.weighing.val();
            }
            if self.found.val().error {
                self.status.d.next = self.refusal.remote_memory.val();
                self.is_known.d.next = self.is_get.val();
                if !self.is_send.val() {
                    self.phase.d.next = self.at.replying.val();
                }
            }
        }
        if self.ending.val().valid {
            self.phase.d.next = self.at.replying.val();
            if self.phase.q.val() == self.at.notifying.val() {
                self.count.d.next = self.count.q.val() + 1;
                self.loses.next = self.ending.val().has_failed;
            } else if self.ending.val().is_spoilt {
                self.phase.d.next = self.at.idle.val();
            } else if self.ending.val().has_failed {
                self.status.d.next = self.refusal.remote_memory.val();
            } else if self.is_send.val() && self.request.q.val().last {
                self.phase.d.next = self.at.notifying.val();
            }
        }
    }
}
