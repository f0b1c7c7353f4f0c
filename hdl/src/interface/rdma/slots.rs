use super::records::{Faults, Order, Ticket, Transfer, Verdict, count_bits};
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{RETRIES, RdmaParams, SLOTS};

/// The packets that are outstanding, in a ring, and their timer. If the oldest has had no reply for a whole
/// timeout, all that have had none are sent again, and the timeout doubles. After six times they fail.
///
/// It has three RAMs of eight words, one for each reader.
#[derive(LogicBlock, Documented)]
pub(super) struct Slots {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A slot is filled at this edge.
    pub(super) fills: Bit<In>,
    /// With this for the sender.
    pub(super) order: Wire<In, Order>,
    /// With this for the sender and the collector.
    pub(super) transfer: Wire<In, Transfer>,
    /// With this for the retirer.
    pub(super) ticket: Wire<In, Ticket>,
    /// A slot is free, and none is being sent again.
    pub(super) has_room: Bit<Out>,
    /// All are free.
    pub(super) is_empty: Bit<Out>,
    /// The slot that is sent next.
    pub(super) due: Wire<Out>,
    /// It is filled, and has not ended.
    pub(super) is_due: Bit<Out>,
    /// Its packet.
    pub(super) due_order: Wire<Out, Order>,
    /// The rest of that.
    pub(super) due_transfer: Wire<Out, Transfer>,
    /// The sender is at work on it.
    pub(super) is_sending: Bit<In>,
    /// It is sent at this edge.
    pub(super) is_sent: Bit<In>,
    /// It ends unsent.
    pub(super) unsent: Wire<In, Verdict>,
    /// The slot that a reply names.
    pub(super) named: Wire<In>,
    /// That has not ended.
    pub(super) is_awaited: Bit<Out>,
    /// Its packet.
    pub(super) named_transfer: Wire<Out, Transfer>,
    /// It ends by that reply.
    pub(super) answered: Wire<In, Verdict>,
    /// No word waits to leave, and none has come.
    pub(super) is_quiet: Bit<In>,
    /// All that have not ended fail at this edge.
    pub(super) gives_up: Bit<Out>,
    /// The oldest slot, if it has ended.
    pub(super) oldest: Wire<Out, Verdict>,
    /// Its packet.
    pub(super) oldest_ticket: Wire<Out, Ticket>,
    /// It is freed at this edge.
    pub(super) retires: Bit<In>,
    for_sender: Ram,
    for_collector: Ram,
    for_retirer: Ram,
    /// These count slots, with a bit more than a slot's number.
    filled: Reg,
    sent: Reg,
    retired: Reg,
    is_waiting: Vec<Reg<bool>>,
    status: Vec<Reg>,
    /// The slots that `filled` and `retired` stand for.
    newest: Wire<Local>,
    first: Wire<Local>,
    halves: Vec<Wire<Local>>,
    waited: Reg,
    tries: Reg,
    is_timed: Bit<Local>,
    expires: Bit<Local>,
    fault: Faults,
    slots: Const,
    order_bits: Const,
    timeout_bits: Const,
    retries: Const,
}

impl Slots {
    /// `timeout` is a power of two.
    pub(super) fn new(sizes: &RdmaParams, timeout: usize) -> Self {
        let (order, transfer, ticket) = (Order::shape(), Transfer::shape(sizes), Ticket::shape());
        let number = || Wire::new(index_bits(SLOTS));
        Self {
            about: About::of::<Self>("rdma_slots").qualified(format!("with_timeout_{timeout}")),
            clock: Wire::default(),
            fills: Bit::default(),
            order: Wire::like(&order),
            transfer: Wire::like(&transfer),
            ticket: Wire::like(&ticket),
            has_room: Bit::default(),
            is_empty: Bit::default(),
            due: Wire::new(index_bits(SLOTS)),
            is_due: Bit::default(),
            due_order: Wire::like(&order),
            due_transfer: Wire::like(&transfer),
            is_sending: Bit::default(),
            is_sent: Bit::default(),
            unsent: Wire::like(&Verdict::shape()),
            named: Wire::new(index_bits(SLOTS)),
            is_awaited: Bit::default(),
            named_transfer: Wire::like(&transfer),
            answered: Wire::like(&Verdict::shape()),
            is_quiet: Bit::default(),
            gives_up: Bit::default(),
            oldest: Wire::like(&Verdict::shape()),
            oldest_ticket: Wire::like(&ticket),
            retires: Bit::default(),
            for_sender: Ram::small(SLOTS, order.bits() + transfer.bits()),
            for_collector: Ram::small(SLOTS, transfer.bits()),
            for_retirer: Ram::small(SLOTS, ticket.bits()),
            filled: Reg::new(count_bits()),
            sent: Reg::new(count_bits()),
            retired: Reg::new(count_bits()),
            is_waiting: many(SLOTS, Reg::default),
            status: many(SLOTS, || Reg::new(4)),
            newest: number(),
            first: number(),
            halves: [order.bits(), transfer.bits()].map(Wire::new).into(),
            waited: Reg::new(index_bits(timeout) + RETRIES + 1),
            tries: Reg::new(index_bits(RETRIES + 1)),
            is_timed: Bit::default(),
            expires: Bit::default(),
            fault: Faults::new(4),
            slots: Const::new(SLOTS),
            order_bits: Const::new(order.bits()),
            timeout_bits: Const::new(index_bits(timeout)),
            retries: Const::new(RETRIES),
        }
    }
}

impl Logic for Slots {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, filled, sent, retired, waited, tries);
        self.newest.next = self.filled.q.val().get_bits::<FIT>(0);
        self.due.next = self.sent.q.val().get_bits::<FIT>(0);
        self.first.next = self.retired.q.val().get_bits::<FIT>(0);
        self.is_empty.next = self.filled.q.val() == self.retired.q.val();
        self.has_room.next = (self.filled.q.val() ^ self.retired.q.val()) != self.slots.val()
            && !self.tries.q.val().any();

        self.halves[0].next = self.order.val().into();
        self.halves[1].next = self.transfer.val().into();
        self.for_sender.clk.next = self.clock.val().clk;
        self.for_sender.write.next = self.fills.val();
        self.for_sender.write_address.next = self.newest.val();
        self.for_sender.write_data.next = self.halves.val();
        self.for_sender.read.next = 0.into();
        self.for_sender.read_address.next = self.due.val();
        self.due_order.next = bits_as(self.for_sender.read_data.val(), &self.due_order);
        self.due_transfer.next =
            bits_as(self.for_sender.read_data.val() >> self.order_bits.val(), &self.due_transfer);
        self.for_collector.clk.next = self.clock.val().clk;
        self.for_collector.write.next = self.fills.val();
        self.for_collector.write_address.next = self.newest.val();
        self.for_collector.write_data.next = self.transfer.val().into();
        self.for_collector.read.next = 0.into();
        self.for_collector.read_address.next = self.named.val();
        self.named_transfer.next =
            bits_as(self.for_collector.read_data.val(), &self.named_transfer);
        self.for_retirer.clk.next = self.clock.val().clk;
        self.for_retirer.write.next = self.fills.val();
        self.for_retirer.write_address.next = self.newest.val();
        self.for_retirer.write_data.next = self.ticket.val().into();
        self.for_retirer.read.next = 0.into();
        self.for_retirer.read_address.next = self.first.val();
        self.oldest_ticket.next = bits_as(self.for_retirer.read_data.val(), &self.oldest_ticket);

        self.is_due.next = self.sent.q.val() != self.filled.q.val()
            && self.is_waiting[self.due.val().index()].q.val();
        self.is_awaited.next = self.is_waiting[self.named.val().index()].q.val();
        self.oldest.next.valid = self.retired.q.val() != self.sent.q.val()
            && !self.is_waiting[self.first.val().index()].q.val();
        self.oldest.next.status = self.status[self.first.val().index()].q.val();
        self.is_timed.next = self.is_quiet.val()
            && self.sent.q.val() == self.filled.q.val()
            && self.is_waiting[self.first.val().index()].q.val();
        self.expires.next = self.is_timed.val()
            && ((self.waited.q.val() >> self.timeout_bits.val()) >> self.tries.q.val()).get_bit(0);
        self.gives_up.next = self.expires.val() && self.tries.q.val() == self.retries.val();

        self.filled.d.next = self.filled.q.val() + self.fills.val();
        self.retired.d.next = self.retired.q.val() + self.retires.val();
        if self.is_sent.val()
            || (self.sent.q.val() != self.filled.q.val()
                && !self.is_due.val()
                && !self.is_sending.val())
        {
            self.sent.d.next = self.sent.q.val() + 1;
        }
        if self.is_timed.val() {
            self.waited.d.next = self.waited.q.val() + 1;
        }
        if self.expires.val() && !self.gives_up.val() {
            self.sent.d.next = self.retired.q.val();
            self.tries.d.next = self.tries.q.val() + 1;
        } else if self.is_empty.val() {
            self.tries.d.next = 0.into();
        }
        if self.expires.val() || self.retires.val() {
            self.waited.d.next = 0.into();
        }
        for s in 0..self.status.len() {
            dff_setup!(self, clock, is_waiting[s], status[s]);
            if !self.is_waiting[s].q.val() {
                self.is_waiting[s].d.next = self.fills.val() && self.newest.val() == s;
            } else if self.answered.val().valid && self.named.val() == s {
                self.is_waiting[s].d.next = false;
                self.status[s].d.next = self.answered.val().status;
            } else if self.unsent.val().valid && self.due.val() == s {
                self.is_waiting[s].d.next = false;
                self.status[s].d.next = self.unsent.val().status;
            } else if self.gives_up.val() {
                self.is_waiting[s].d.next = false;
                self.status[s].d.next = self.fault.timeout.val();
            }
        }
    }
}
