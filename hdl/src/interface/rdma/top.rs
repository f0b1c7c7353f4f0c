use super::admitter::Admitter;
use super::collector::Collector;
use super::fetcher::Fetcher;
use super::outbox::Outbox;
use super::reader::Reader;
use super::registers::Registers;
use super::responder::Responder;
use super::retirer::Retirer;
use super::sender::Sender;
use super::slots::Slots;
use super::writer::Writer;
use crate::interface::bus::{AxiIn, AxiOut};
use crate::interface::edge::Beat;
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{MEMORY_BUS, REGISTER_BUS, RdmaParams};

flitsmith_formats::field_names! {
    /// The ports of an RDMA interface. Those of its streams are for requests, and then for replies.
    RdmaPort: clock, control, memory, irq, sent, sent_ready, received, received_ready
}

/// The network interface of an RDMA endpoint. It does the puts, gets, sends and atomics that software posts,
/// each exactly once, and serves those of other endpoints.
///
/// No output depends on an input of the same cycle. It has a table entry for each endpoint, and its logic
/// hardly grows with them.
#[derive(LogicBlock, Documented)]
pub(crate) struct Rdma {
    about: About,
    clock: Wire<In, Clock>,
    /// The bus to its registers and windows.
    control: AxiIn,
    /// The bus to its memory.
    memory: AxiOut,
    /// High while software has a completion or a receive to take, if it has asked for that.
    irq: Bit<Out>,
    /// A beat for the fabric.
    sent: Vec<Wire<Out, Beat>>,
    /// That beat is taken at this edge.
    sent_ready: Vec<Wire<In>>,
    /// A beat from the fabric.
    received: Vec<Wire<In, Beat>>,
    /// That beat is taken at this edge.
    received_ready: Vec<Wire<Out>>,
    registers: Registers,
    fetcher: Fetcher,
    admitter: Admitter,
    slots: Slots,
    sender: Sender,
    collector: Collector,
    retirer: Retirer,
    responder: Responder,
    outbox: Vec<Outbox>,
    reader: Reader,
    writer: Writer,
    state: Vec<Bit<Local>>,
}

impl Rdma {
    /// `timeout` is a power of two.
    pub(crate) fn new(sizes: &RdmaParams, timeout: usize) -> Self {
        Self {
            about: About::of::<Self>("rdma").qualified(format!("with_timeout_{timeout}")),
            clock: Wire::default(),
            control: AxiIn::new(REGISTER_BUS),
            memory: AxiOut::new(MEMORY_BUS),
            irq: Bit::default(),
            sent: many(2, || Wire::like(&Beat::shape(sizes.sent))),
            sent_ready: many(2, || Wire::new(1)),
            received: many(2, || Wire::like(&Beat::shape(sizes.received))),
            received_ready: many(2, || Wire::new(1)),
            registers: Registers::new(),
            fetcher: Fetcher::new(),
            admitter: Admitter::new(sizes),
            slots: Slots::new(sizes, timeout),
            sender: Sender::new(sizes),
            collector: Collector::new(sizes),
            retirer: Retirer::new(),
            responder: Responder::new(sizes),
            outbox: many(2, || Outbox::new(sizes)),
            reader: Reader::new(3),
            writer: Writer::new(3),
            state: many(3, Bit::default),
        }
    }
}

impl Logic for Rdma {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, registers, fetcher, admitter, slots, sender, collector, retirer);
        clock!(self, clock, responder, reader, writer);
        AxiIn::link(&mut self.control, &mut self.registers.bus);
        self.irq.next = self.registers.irq.val();
        self.state[0].next = self.fetcher.is_idle.val() && self.slots.is_empty.val();
        self.state[1].next = self.fetcher.is_full.val();
        self.state[2].next = self.responder.is_serving.val();
        self.registers.state.next = self.state.val();
        self.registers.loses.next =
            self.responder.loses.val() || self.writer.ending[2].val().to_bits() == 5;
        self.registers.completed.next = self.retirer.completed.val();
        self.registers.filled.next = self.responder.filled.val();
        self.registers.taken.next = self.admitter.short_taken.val();
        self.registers.ended.next = self.retirer.short_verdict.val();
        self.registers.result.next = self.collector.result.val();

        self.fetcher.work.next = self.registers.work.val();
        self.fetcher.consumed.next = self.registers.completions.val().count;
        self.fetcher.completed.next = self.retirer.completed.val();
        self.fetcher.paused.next = self.registers.paused.val();
        self.fetcher.has_failed.next = self.retirer.has_failed.val();
        self.fetcher.taken.next = self.admitter.queued_taken.val();

        self.admitter.short_packet.next = self.registers.packet.val();
        self.admitter.queued.next = self.fetcher.packet.val();
        self.admitter.has_room.next = self.slots.has_room.val();
        self.admitter.is_empty.next = self.slots.is_empty.val();
        self.admitter.gives_up.next = self.slots.gives_up.val();
        self.admitter.greeted.next = self.retirer.greeted.val();
        self.admitter.latest.next = self.collector.latest.val();

        self.slots.fills.next = self.admitter.fills.val();
        self.slots.order.next = self.admitter.order.val();
        self.slots.transfer.next = self.admitter.transfer.val();
        self.slots.ticket.next = self.admitter.ticket.val();
        self.slots.is_sending.next = self.sender.is_sending.val();
        self.slots.is_sent.next = self.sender.is_sent.val();
        self.slots.unsent.next = self.sender.unsent.val();
        self.slots.named.next = self.collector.named.val();
        self.slots.answered.next = self.collector.answered.val();
        self.slots.is_quiet.next = self.outbox[0].is_empty.val() && self.collector.is_idle.val();
        self.slots.retires.next = self.retirer.retires.val();

        self.sender.slot.next = self.slots.due.val();
        self.sender.is_due.next = self.slots.is_due.val();
        self.sender.order.next = self.slots.due_order.val();
        self.sender.transfer.next = self.slots.due_transfer.val();
        self.sender.compare.next = self.admitter.compare.val();
        self.sender.has_room.next = self.outbox[0].has_room.val();
        self.outbox[0].posting.next = self.sender.posting.val();

        self.collector.received.next = self.received[1].val();
        self.received_ready[1].next = self.collector.received_ready.val().into();
        self.collector.is_awaited.next = self.slots.is_awaited.val();
        self.collector.transfer.next = self.slots.named_transfer.val();

        self.retirer.completions.next = self.registers.completions.val();
        self.retirer.oldest.next = self.slots.oldest.val();
        self.retirer.ticket.next = self.slots.oldest_ticket.val();

        self.responder.received.next = self.received[0].val();
        self.received_ready[0].next = self.responder.received_ready.val().into();
        self.responder.region.next = self.registers.region.val();
        self.responder.receives.next = self.registers.receives.val();
        self.responder.has_room.next = self.outbox[1].has_room.val();
        self.outbox[1].posting.next = self.responder.posting.val();
        for k in 0..self.outbox.len() {
            clock!(self, clock, outbox[k]);
            self.sent[k].next = self.outbox[k].sent.val();
            self.outbox[k].sent_ready.next = self.sent_ready[k].val().any();
        }

        self.reader.job[0].next = self.responder.read.val();
        self.reader.job[1].next = self.sender.job.val();
        self.reader.job[2].next = self.fetcher.job.val();
        self.responder.found.next = self.reader.word[0].val();
        self.sender.word.next = self.reader.word[1].val();
        self.fetcher.word.next = self.reader.word[2].val();
        self.memory.ar.next = self.reader.ar.val();
        self.reader.arready.next = self.memory.arready.val();
        self.reader.r.next = self.memory.r.val();
        self.memory.rready.next = true;

        self.writer.job[0].next = self.responder.write.val();
        self.writer.job[1].next = self.collector.job.val();
        self.writer.job[2].next = self.retirer.job.val();
        self.writer.word[0].next = self.responder.word.val();
        self.writer.word[1].next = self.collector.word.val();
        self.writer.word[2].next = self.retirer.word.val();
        self.responder.taken.next = self.writer.taken[0].val();
        self.collector.taken.next = self.writer.taken[1].val();
        self.responder.ending.next = self.writer.ending[0].val();
        self.collector.ending.next = self.writer.ending[1].val();
        self.retirer.ending.next = self.writer.ending[2].val();
        self.memory.aw.next = self.writer.aw.val();
        self.writer.awready.next = self.memory.awready.val();
        self.memory.w.next = self.writer.w.val();
        self.writer.wready.next = self.memory.wready.val();
        self.writer.b.next = self.memory.b.val();
        self.memory.bready.next = true;
    }
}
