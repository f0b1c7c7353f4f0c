//! The RDMA interface, exact to the cycle.

mod admitter;
mod boxes;
mod collector;
mod fetcher;
mod memory;
mod packet;
mod registers;
mod responder;
mod sender;
mod source;
mod window;
pub(crate) mod words;

use crate::engine::rdma::{Inputs, Outputs};
use admitter::Admitter;
use boxes::Outbox;
use collector::{Collector, Retirer};
use fetcher::Fetcher;
use flitsmith_formats::rdma::{RdmaParams, state, status};
use memory::{Reader, Writer};
use packet::Owner;
use registers::{Registers, Shown};
use responder::Responder;
use sender::Sender;
use window::{Changes, Window};

pub(crate) struct Interface {
    registers: Registers,
    fetcher: Fetcher,
    admitter: Admitter,
    window: Window,
    sender: Sender,
    collector: Collector,
    retirer: Retirer,
    responder: Responder,
    /// For requests, and for replies.
    outboxes: [Outbox; 2],
    /// The clients of the first are the responder, the sender and the fetcher. Those of the second are
    /// the responder, the collector and the retirer.
    reader: Reader,
    writer: Writer,
}

impl Interface {
    /// As it is after a reset.
    pub fn new(sizes: &RdmaParams, timeout: usize) -> Self {
        let (registers, fetcher, sender, collector, retirer, outboxes, reader, writer) =
            Default::default();
        let (admitter, window, responder) =
            (Admitter::new(sizes), Window::new(timeout), Responder::new(sizes));
        Self {
            registers,
            fetcher,
            admitter,
            window,
            sender,
            collector,
            retirer,
            responder,
            outboxes,
            reader,
            writer,
        }
    }

    pub fn outputs(&self) -> Outputs {
        Outputs {
            read: self.reader.bursts.front().copied(),
            write: self.writer.bursts.front().copied(),
            written: self.writer.beat,
            is_ready: self.registers.is_ready(),
            answer: self.registers.answer,
            value: self.registers.value,
            irq: self.registers.irq,
            sent: self.outboxes.each_ref().map(|outbox| outbox.shown),
            received_ready: [&self.responder.inbox, &self.collector.inbox].map(|it| it.has_room()),
        }
    }

    /// Takes the clock edge. Each part reads the others as they were before it.
    pub fn step(&mut self, inputs: &Inputs) {
        let mut shown = self.shown();
        let (found, endings) =
            ([0, 1, 2].map(|it| self.reader.word(it)), [0, 1, 2].map(|it| self.writer.ending(it)));
        let (oldest, is_quiet) =
            (self.window.oldest(), self.outboxes[0].is_empty() && self.collector.is_idle());
        let has_room = self.outboxes.each_ref().map(Outbox::has_room);
        let arrivals = [(&self.responder.inbox, 0), (&self.collector.inbox, 1)]
            .map(|(inbox, stream)| inputs.received[stream].filter(|_| inbox.has_room()));
        let failing =
            (self.retirer.status != status::OK).then_some(self.retirer.completed.wrapping_add(1));
        self.step_memory(inputs);
        self.outboxes
            .iter_mut()
            .zip(inputs.sent_ready)
            .for_each(|(outbox, is_taken)| outbox.step(is_taken));

        let (settings, [requests, replies]) = (&self.registers.settings, &mut self.outboxes);
        let greeted =
            oldest.filter(|it| it.0.owner == Owner::Hello).map(|it| (it.1, self.collector.latest));
        let offers = [self.registers.packet(), self.fetcher.packet()];
        let (admitted, source) = self.admitter.step(offers, &self.window, greeted).unzip();
        shown.is_taken = source == Some(Some(0));
        self.fetcher.step(settings, found[2], source == Some(Some(1)), failing);
        let mut changes = Changes { admitted, ..Changes::default() };
        self.sender.step(&self.window, found[1], (requests, has_room[0]), &mut changes);
        changes.endings[0] = self.collector.step(&self.window, endings[1]);
        changes.retires = self.retirer.step(oldest, settings, endings[2].is_some());
        if self.window.step(changes, is_quiet) {
            self.admitter.forget();
        }
        self.responder.step(settings, (found[0], endings[0]), (replies, has_room[1]));
        self.responder.inbox.push(arrivals[0]);
        self.collector.inbox.push(arrivals[1]);
        self.registers.step(&shown, inputs);
    }

    fn shown(&self) -> Shown {
        let is_idle = self.fetcher.started == self.retirer.completed && self.window.is_empty();
        let bits = [
            (state::IDLE, is_idle),
            (state::FULL, self.fetcher.is_full(&self.registers.settings)),
            (state::SERVING, self.responder.is_serving()),
        ];
        let fails = |client| self.writer.ending(client).is_some_and(|it| it.has_failed);
        let is_short = |owner| matches!(owner, Owner::Store | Owner::Load);
        Shown {
            state: bits.into_iter().map(|(bit, is_set)| bit * usize::from(is_set)).sum(),
            loses: fails(2) || (fails(0) && self.responder.is_notifying()),
            completed: self.retirer.completed,
            filled: self.responder.filled,
            result: self.collector.result,
            is_taken: false,
            ended: self.window.oldest().filter(|it| is_short(it.0.owner)).map(|it| it.1),
        }
    }

    fn step_memory(&mut self, inputs: &Inputs) {
        self.reader.step([self.responder.read_job(), self.sender.job, self.fetcher.job()], inputs);
        let ((own, word), (completion, entry)) =
            (self.responder.write_job().unzip(), self.retirer.writing.unzip());
        let words = [word.flatten(), self.collector.inbox.peek(), entry];
        match self.writer.step([own, self.collector.job(), completion], words, inputs) {
            Some(0) => self.responder.advance(),
            Some(1) => drop(self.collector.inbox.take()),
            _ => {}
        }
    }
}
