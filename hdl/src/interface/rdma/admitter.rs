use super::records::{Faults, Ops, Order, Packet, Ticket, Transfer, Verdict};
use super::table::PeerTable;
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{RdmaParams, SEQ_BITS, SLOTS};

symbols! {
    /// What the admitter is doing.
    Phases {
        idle = 0,
        looking = 1,
        waiting = 2,
        greeting = 3,
    }
}

/// Gives each packet a slot and a sequence number. The windows go before the work queue. It greets a
/// target before the first packet, so that the numbers go on where those from before a reset ended.
///
/// An atomic, a load from a window, and each end of a send are outstanding alone. So a target needs to
/// remember only one result for each source.
///
/// A packet takes two cycles.
#[derive(LogicBlock, Documented)]
pub(super) struct Admitter {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// From the windows.
    pub(super) short_packet: Wire<In, Packet>,
    /// It is taken at this edge.
    pub(super) short_taken: Bit<Out>,
    /// From the work queue.
    pub(super) queued: Wire<In, Packet>,
    /// It is taken at this edge.
    pub(super) queued_taken: Bit<Out>,
    /// A slot is free, and none is being sent again.
    pub(super) has_room: Bit<In>,
    /// All are free.
    pub(super) is_empty: Bit<In>,
    /// Some target has not answered, so all are to be greeted again.
    pub(super) gives_up: Bit<In>,
    /// The end of a hello.
    pub(super) greeted: Wire<In, Verdict>,
    /// The sequence number that its reply had.
    pub(super) latest: Wire<In>,
    /// A slot is filled at this edge.
    pub(super) fills: Bit<Out>,
    /// With this for the sender.
    pub(super) order: Wire<Out, Order>,
    /// With this for the sender and the collector.
    pub(super) transfer: Wire<Out, Transfer>,
    /// With this for the retirer.
    pub(super) ticket: Wire<Out, Ticket>,
    /// What the last compare-swap expects.
    pub(super) compare: Wire<Out>,
    /// By target: it has answered a hello; and the sequence number of its next packet.
    opened: PeerTable<Word>,
    numbers: PeerTable<Word>,
    phase: Reg,
    is_short: Reg<bool>,
    is_known: Reg<bool>,
    is_unreachable: Reg<bool>,
    /// The last packet must be outstanding alone.
    is_locked: Reg<bool>,
    comparand: Reg,
    packet: Wire<Local, Packet>,
    target: Wire<Local>,
    fault: Wire<Local>,
    greets: Bit<Local>,
    is_alone: Bit<Local>,
    takes: Bit<Local>,
    at: Phases,
    op: Ops,
    status: Faults,
    peers: Const,
    peer_bits: Const,
    gap: Const,
    _peer_bits: usize,
}

impl Admitter {
    pub(super) fn new(sizes: &RdmaParams) -> Self {
        let peers = Word::concat(sizes.peers.iter().map(|&is_peer| is_peer.into()));
        Self {
            about: About::of::<Self>("rdma_admitter"),
            clock: Wire::default(),
            short_packet: Wire::like(&Packet::shape()),
            short_taken: Bit::default(),
            queued: Wire::like(&Packet::shape()),
            queued_taken: Bit::default(),
            has_room: Bit::default(),
            is_empty: Bit::default(),
            gives_up: Bit::default(),
            greeted: Wire::like(&Verdict::shape()),
            latest: Wire::new(SEQ_BITS),
            fills: Bit::default(),
            order: Wire::like(&Order::shape()),
            transfer: Wire::like(&Transfer::shape(sizes)),
            ticket: Wire::like(&Ticket::shape()),
            compare: Wire::new(64),
            opened: PeerTable::new(&Word::zero(1), 1, sizes),
            numbers: PeerTable::new(&Word::zero(SEQ_BITS), SEQ_BITS, sizes),
            phase: Reg::new(2),
            is_short: Reg::default(),
            is_known: Reg::default(),
            is_unreachable: Reg::default(),
            is_locked: Reg::default(),
            comparand: Reg::new(64),
            packet: Wire::like(&Packet::shape()),
            target: Wire::like(&Packet::shape().target),
            fault: Wire::new(4),
            greets: Bit::default(),
            is_alone: Bit::default(),
            takes: Bit::default(),
            at: Phases::new(2),
            op: Ops::new(4),
            status: Faults::new(4),
            peers: Const::new(bits(peers, 1 << sizes.sent.peer)),
            peer_bits: Const::new(sizes.sent.peer),
            gap: Const::new(2 * SLOTS),
            _peer_bits: sizes.sent.peer,
        }
    }
}

impl Logic for Admitter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, opened, numbers);
        dff_setup!(self, clock, phase, is_short, is_known, is_unreachable, is_locked, comparand);
        self.packet.next = self.queued.val();
        if self.is_short.q.val() {
            self.packet.next = self.short_packet.val();
        }
        self.target.next = self.packet.val().target;
        if self.phase.q.val() == self.at.idle.val() {
            self.is_short.d.next = self.short_packet.val().valid;
            self.target.next = self.queued.val().target;
            if self.short_packet.val().valid {
                self.target.next = self.short_packet.val().target;
            }
        }
        self.is_known.d.next = !(self.target.val() >> self.peer_bits.val()).any()
            && (self.peers.val() >> bits(self.target.val(), self._peer_bits)).get_bit(0);
        self.opened.clears.next = self.gives_up.val();
        self.opened.reads.next = !self.phase.q.val().get_bit(1);
        self.opened.read_peer.next = self.target.val().get_bits::<FIT>(0);
        self.numbers.clears.next = self.gives_up.val();
        self.numbers.reads.next = !self.phase.q.val().get_bit(1);
        self.numbers.read_peer.next = self.target.val().get_bits::<FIT>(0);

        self.fault.next = self.packet.val().order.fault;
        if !self.packet.val().order.fault.any() && !self.is_known.q.val() {
            self.fault.next = self.status.no_target.val();
        } else if !self.packet.val().order.fault.any() && self.is_unreachable.q.val() {
            self.fault.next = self.status.timeout.val();
        }
        self.greets.next = !self.fault.val().any() && !self.opened.found.val().any();
        self.is_alone.next = self.greets.val()
            || self.packet.val().order.op.get_bit(3)
            || self.packet.val().order.first
            || self.packet.val().order.last
            || self.packet.val().to_register;
        self.fills.next = self.phase.q.val() == self.at.waiting.val()
            && !self.opened.is_clearing.val()
            && self.has_room.val()
            && (self.is_empty.val()
                || !(self.is_alone.val() || self.is_locked.q.val() || self.packet.val().is_fenced));
        self.takes.next = self.fills.val() && !self.greets.val();
        self.short_taken.next = self.takes.val() && self.is_short.q.val();
        self.queued_taken.next = self.takes.val() && !self.is_short.q.val();
        self.compare.next = self.comparand.q.val();

        self.order.next = self.packet.val().order;
        self.order.next.fault = self.fault.val();
        self.transfer.next.target = self.packet.val().target.get_bits::<FIT>(0);
        self.transfer.next.seq = self.numbers.found.val();
        self.transfer.next.local = self.packet.val().local;
        self.transfer.next.len = self.packet.val().len;
        self.transfer.next.is_hello = self.greets.val();
        self.transfer.next.to_memory = self.packet.val().to_memory && !self.greets.val();
        self.transfer.next.to_register = self.packet.val().to_register && !self.greets.val();
        self.ticket.next = self.packet.val().ticket;
        if self.greets.val() {
            self.order.next.op = self.op.hello.val();
            self.ticket.next.completes = false;
            self.ticket.next.is_short = false;
            self.ticket.next.is_hello = true;
        }

        self.opened.writes.next = self.greeted.val().valid && !self.greeted.val().status.any();
        self.opened.written_peer.next = self.packet.val().target.get_bits::<FIT>(0);
        self.opened.written.next = 1.into();
        self.numbers.writes.next = self.takes.val() && !self.fault.val().any();
        self.numbers.written_peer.next = self.packet.val().target.get_bits::<FIT>(0);
        self.numbers.written.next = self.numbers.found.val() + 1;
        if self.phase.q.val() == self.at.greeting.val() {
            self.numbers.written.next = self.latest.val() + self.gap.val();
            if self.greeted.val().valid {
                self.numbers.writes.next = !self.greeted.val().status.any();
                self.is_unreachable.d.next = self.greeted.val().status.any();
                self.phase.d.next = self.at.looking.val();
            }
        } else if self.opened.is_clearing.val() {
            if self.phase.q.val() == self.at.waiting.val() {
                self.phase.d.next = self.at.looking.val();
            }
        } else if self.fills.val() {
            self.is_locked.d.next = self.is_alone.val();
            self.is_unreachable.d.next = false;
            self.comparand.d.next = self.packet.val().compare;
            self.phase.d.next = self.at.idle.val();
            if self.greets.val() {
                self.phase.d.next = self.at.greeting.val();
            }
        } else if self.short_packet.val().valid || self.queued.val().valid {
            self.phase.d.next = self.at.waiting.val();
        }
    }
}
