use super::records::{Datum, Faults, Job, Ops, Order, Packet, Ring};
use crate::rtl::prelude::*;
use flitsmith_formats::WorkWord;
use flitsmith_formats::rdma::{ENTRY_BYTES, HALF_BITS};

symbols! {
    /// What the fetcher is doing.
    Phases {
        idle = 0,
        reading = 1,
        adding = 2,
        checking = 3,
        offering = 4,
    }
}

/// Reads the work queue, and cuts each entry into packets. An operation starts only if the completion
/// queue has room for its end. One that has failed is not sent any further.
///
/// Its first packet is on offer three cycles after an entry has been read.
#[derive(LogicBlock, Documented)]
pub(super) struct Fetcher {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The work queue.
    pub(super) work: Wire<In, Ring>,
    /// The completions that software has taken.
    pub(super) consumed: Wire<In>,
    /// Those that have been written.
    pub(super) completed: Wire<In>,
    /// No further operation starts.
    pub(super) paused: Bit<In>,
    /// A packet of the oldest operation has failed.
    pub(super) has_failed: Bit<In>,
    /// The completion queue has no room for another.
    pub(super) is_full: Bit<Out>,
    /// Every operation that has started has ended.
    pub(super) is_idle: Bit<Out>,
    /// For the reader.
    pub(super) job: Wire<Out, Job>,
    /// From the reader.
    pub(super) word: Wire<In, Datum>,
    /// The next packet.
    pub(super) packet: Wire<Out, Packet>,
    /// It is taken at this edge.
    pub(super) taken: Bit<In>,
    phase: Reg,
    /// The entries that it has read, and the operations that have started.
    fetched: Reg,
    started: Reg,
    address: Reg,
    /// One-hot: the word that comes next.
    next_word: Reg,
    entry: Reg<WorkWord>,
    own: Reg,
    offset: Reg,
    /// The bytes of this piece that are in no packet yet, and those of the later pieces; or the operand.
    left: Reg,
    rest: Reg,
    compare: Reg,
    span: Reg,
    fault: Reg,
    /// The entry is no last piece; the packet is its first, and its last.
    is_continued: Reg<bool>,
    is_first: Reg<bool>,
    is_last: Reg<bool>,
    begins_send: Reg<bool>,
    operand: Vec<Wire<Local>>,
    order: Wire<Local, Order>,
    is_atomic: Bit<Local>,
    is_final: Bit<Local>,
    own_end: Wire<Local>,
    at: Phases,
    op: Ops,
    status: Faults,
    entry_len: Const,
}

impl Fetcher {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("rdma_fetcher"),
            clock: Wire::default(),
            work: Wire::like(&Ring::shape()),
            consumed: Wire::new(HALF_BITS),
            completed: Wire::new(HALF_BITS),
            paused: Bit::default(),
            has_failed: Bit::default(),
            is_full: Bit::default(),
            is_idle: Bit::default(),
            job: Wire::like(&Job::shape()),
            word: Wire::like(&Datum::shape()),
            packet: Wire::like(&Packet::shape()),
            taken: Bit::default(),
            phase: Reg::new(3),
            fetched: Reg::new(HALF_BITS),
            started: Reg::new(HALF_BITS),
            address: Reg::new(27),
            next_word: Reg::new(4),
            entry: Reg::reset_to(&WorkWord::shape()),
            own: Reg::new(32),
            offset: Reg::new(32),
            left: Reg::new(32),
            rest: Reg::new(32),
            compare: Reg::new(64),
            span: Reg::new(33),
            fault: Reg::new(4),
            is_continued: Reg::default(),
            is_first: Reg::default(),
            is_last: Reg::default(),
            begins_send: Reg::default(),
            order: Wire::like(&Order::shape()),
            operand: many(2, || Wire::new(32)),
            is_atomic: Bit::default(),
            is_final: Bit::default(),
            at: Phases::new(3),
            op: Ops::new(4),
            status: Faults::new(4),
            entry_len: Const::new(ENTRY_BYTES[0] - 1),
            own_end: Wire::new(33),
        }
    }
}

impl Logic for Fetcher {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, fetched, started, address, next_word, entry, own, offset);
        dff_setup!(self, clock, left, rest, compare, span, fault, is_continued, is_first, is_last);
        dff_setup!(self, clock, begins_send);
        self.is_full.next =
            ((self.started.q.val() - self.consumed.val()) & !self.work.val().mask).any();
        self.is_idle.next = self.started.q.val() == self.completed.val();
        self.job.next.valid = self.phase.q.val() == self.at.reading.val();
        self.job.next.address = bits(self.address.q.val(), 32) << 5;
        self.job.next.len = self.entry_len.val();
        self.job.next.lane = 0.into();

        self.is_atomic.next = self.entry.q.val().op.get_bit(3);
        self.is_final.next = self.is_last.q.val() || self.fault.q.val().any();
        self.own_end.next = bits(self.own.q.val(), 33) + self.left.q.val();
        self.operand[0].next = self.left.q.val();
        self.operand[1].next = self.rest.q.val();
        self.packet.next = bits_as(0, &self.packet);
        self.packet.next.valid = self.phase.q.val() == self.at.offering.val();
        self.packet.next.is_fenced = self.is_first.q.val() && self.entry.q.val().flags.get_bit(2);
        self.packet.next.target = self.entry.q.val().target;
        self.packet.next.local = self.own.q.val();
        self.packet.next.len = !bits(0, 11);
        if self.is_atomic.val() {
            self.packet.next.len = self.span.q.val().get_bits::<11>(0) - 1;
        } else if self.is_last.q.val() {
            self.packet.next.len = self.left.q.val().get_bits::<11>(0) - 1;
        }
        self.packet.next.to_memory = self.entry.q.val().op == self.op.get.val()
            || (self.is_atomic.val() && self.entry.q.val().flags.get_bit(0));
        self.packet.next.compare = self.compare.q.val();
        self.order.next.op = self.entry.q.val().op.get_bits::<4>(0);
        self.order.next.fault = self.fault.q.val();
        self.order.next.first = self.is_first.q.val() && self.begins_send.q.val();
        self.order.next.last = self.entry.q.val().op == self.op.send.val()
            && self.is_last.q.val()
            && !self.is_continued.q.val();
        self.order.next.is_inline = self.is_atomic.val();
        self.order.next.key = self.entry.q.val().key;
        self.order.next.offset = self.offset.q.val();
        self.order.next.span = self.span.q.val().get_bits::<32>(0);
        self.order.next.data = self.operand.val();
        self.packet.next.order = self.order.val();
        self.packet.next.ticket.id = self.entry.q.val().id;
        self.packet.next.ticket.completes = self.is_final.val() && !self.is_continued.q.val();

        if self.phase.q.val() == self.at.idle.val() {
            self.address.d.next = self.work.val().base.get_bits::<27>(5)
                + (self.fetched.q.val() & self.work.val().mask);
            self.next_word.d.next = 1.into();
            if self.fetched.q.val() != self.work.val().count
                && (self.is_continued.q.val() || !(self.paused.val() || self.is_full.val()))
            {
                self.phase.d.next = self.at.reading.val();
                self.fetched.d.next = self.fetched.q.val() + 1;
                self.started.d.next = self.started.q.val() + !self.is_continued.q.val();
            }
        } else if self.phase.q.val() == self.at.adding.val() {
            self.phase.d.next = self.at.checking.val();
            self.span.d.next = bits(self.left.q.val(), 33) + self.rest.q.val();
            if self.is_atomic.val() {
                self.span.d.next = bits(4, 4) << self.entry.q.val().flags.get_bits::<1>(1);
            }
            if self.entry.q.val().op.get_bits::<4>(4).any()
                || !(self.is_atomic.val()
                    || (self.entry.q.val().op.any() && !self.entry.q.val().op.get_bit(2)))
            {
                self.fault.d.next = self.status.invalid.val();
            }
        } else if self.phase.q.val() == self.at.checking.val() {
            self.phase.d.next = self.at.offering.val();
            self.is_continued.d.next =
                !self.fault.q.val().any() && !self.is_atomic.val() && self.rest.q.val().any();
            self.is_first.d.next = true;
            self.is_last.d.next = self.is_atomic.val()
                || !(self.left.q.val() >> 11).any()
                || self.left.q.val() == 2048;
            self.begins_send.d.next =
                self.entry.q.val().op == self.op.send.val() && !self.offset.q.val().any();
            if self.fault.q.val().any()
                || (!self.is_atomic.val()
                    && (!self.left.q.val().any()
                        || (self.own_end.val().get_bit(32)
                            && self.own_end.val().get_bits::<32>(0).any())))
            {
                self.fault.d.next = self.status.invalid.val();
            } else if (bits(self.span.q.val(), 34) + self.offset.q.val()).get_bits::<2>(32).any() {
                self.fault.d.next = self.status.out_of_bounds.val();
            }
        } else if self.taken.val() {
            self.is_first.d.next = false;
            self.is_last.d.next = !(self.left.q.val() >> 12).any() || self.left.q.val() == 4096;
            self.own.d.next = self.own.q.val() + 2048;
            self.offset.d.next = self.offset.q.val() + 2048;
            self.left.d.next = self.left.q.val() - 2048;
            self.span.d.next = self.span.q.val() - 2048;
            if self.is_final.val() {
                self.phase.d.next = self.at.idle.val();
            }
        } else if self.packet.val().valid
            && self.has_failed.val()
            && self.started.q.val() == self.completed.val() + 1
        {
            self.fault.d.next = self.status.invalid.val();
        }

        if self.word.val().valid {
            self.next_word.d.next = self.next_word.q.val() << 1;
            if self.next_word.q.val().get_bit(0) {
                self.entry.d.next = bits_as(self.word.val().data, &self.entry.d);
            }
            if self.next_word.q.val().get_bit(1) {
                self.own.d.next = self.word.val().data.get_bits::<32>(0);
                self.offset.d.next = self.word.val().data.get_bits::<32>(32);
            }
            if self.next_word.q.val().get_bit(2) {
                self.left.d.next = self.word.val().data.get_bits::<32>(0);
                self.rest.d.next = self.word.val().data.get_bits::<32>(32);
            }
            if self.word.val().last {
                self.compare.d.next = self.word.val().data;
                self.phase.d.next = self.at.adding.val();
                self.fault.d.next = 0.into();
                if self.word.val().error {
                    self.fault.d.next = self.status.invalid.val();
                }
            }
        }
    }
}
