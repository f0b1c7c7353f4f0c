use super::records::{Datum, Ending, Job, Ring, Ticket, Verdict};
use crate::rtl::prelude::*;
use flitsmith_formats::CompletionWord;
use flitsmith_formats::rdma::{ENTRY_BYTES, HALF_BITS};

/// Frees the slots in order. For an operation of the work queue it writes a completion, with the status of
/// the first packet that failed.
///
/// A slot without a completion takes one cycle.
#[derive(LogicBlock, Documented)]
pub(super) struct Retirer {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The completion queue.
    pub(super) completions: Wire<In, Ring>,
    /// The oldest slot, if it has ended.
    pub(super) oldest: Wire<In, Verdict>,
    /// Its packet.
    pub(super) ticket: Wire<In, Ticket>,
    /// It is freed at this edge.
    pub(super) retires: Bit<Out>,
    /// The end of a hello.
    pub(super) greeted: Wire<Out, Verdict>,
    /// The end of an access to a window.
    pub(super) short_verdict: Wire<Out, Verdict>,
    /// The completions that have been written.
    pub(super) completed: Wire<Out>,
    /// A packet of the oldest operation has failed.
    pub(super) has_failed: Bit<Out>,
    /// For the writer.
    pub(super) job: Wire<Out, Job>,
    /// The word for it.
    pub(super) word: Wire<Out, Datum>,
    /// From the writer.
    pub(super) ending: Wire<In, Ending>,
    count: Reg,
    status: Reg,
    is_writing: Reg<bool>,
    address: Reg,
    entry: Wire<Local, CompletionWord>,
    entry_len: Const,
}

impl Retirer {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("rdma_retirer"),
            clock: Wire::default(),
            completions: Wire::like(&Ring::shape()),
            oldest: Wire::like(&Verdict::shape()),
            ticket: Wire::like(&Ticket::shape()),
            retires: Bit::default(),
            greeted: Wire::like(&Verdict::shape()),
            short_verdict: Wire::like(&Verdict::shape()),
            completed: Wire::new(HALF_BITS),
            has_failed: Bit::default(),
            job: Wire::like(&Job::shape()),
            word: Wire::like(&Datum::shape()),
            ending: Wire::like(&Ending::NONE),
            count: Reg::new(HALF_BITS),
            status: Reg::new(4),
            is_writing: Reg::default(),
            address: Reg::new(29),
            entry: Wire::like(&CompletionWord::shape()),
            entry_len: Const::new(ENTRY_BYTES[1] - 1),
        }
    }
}

impl Logic for Retirer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count, status, is_writing, address);
        self.completed.next = self.count.q.val();
        self.has_failed.next = self.status.q.val().any();
        self.retires.next =
            self.ending.val().valid || (self.oldest.val().valid && !self.ticket.val().completes);
        self.greeted.next = self.oldest.val();
        self.greeted.next.valid = self.oldest.val().valid && self.ticket.val().is_hello;
        self.short_verdict.next = self.oldest.val();
        self.short_verdict.next.valid = self.oldest.val().valid && self.ticket.val().is_short;

        self.job.next.valid = self.is_writing.q.val();
        self.job.next.address = bits(self.address.q.val(), 32) << 3;
        self.job.next.len = self.entry_len.val();
        self.job.next.lane = 0.into();
        self.entry.next.id = self.ticket.val().id;
        self.entry.next.status = self.status.q.val();
        self.entry.next.serial = self.count.q.val() + 1;
        self.entry.next.spare = 0.into();
        self.word.next.valid = true;
        self.word.next.last = true;
        self.word.next.error = false;
        self.word.next.data = self.entry.val().into();

        self.address.d.next = self.completions.val().base.get_bits::<29>(3)
            + (self.count.q.val() & self.completions.val().mask);
        if self.ending.val().valid {
            self.is_writing.d.next = false;
            self.count.d.next = self.entry.val().serial;
            self.status.d.next = 0.into();
        } else if self.oldest.val().valid
            && !self.ticket.val().is_hello
            && !self.ticket.val().is_short
        {
            self.is_writing.d.next = self.ticket.val().completes;
            if !self.has_failed.val() {
                self.status.d.next = self.oldest.val().status;
            }
        }
    }
}
