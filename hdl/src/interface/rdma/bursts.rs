use super::records::Job;
use crate::interface::bus::{Bursts as Kinds, Command};
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::MEMORY_BUS;

/// Asks for the bytes of a job in one burst, or in two if they cross a multiple of 2,048.
///
/// The first is offered a cycle after the job begins.
#[derive(LogicBlock, Documented)]
pub(super) struct Bursts {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The bytes.
    pub(super) job: Wire<In, Job>,
    /// That job begins at this edge.
    pub(super) begins: Bit<In>,
    /// Its last byte, counted from the multiple of 2,048 below its first.
    pub(super) limit: Wire<Out>,
    /// The next burst.
    pub(super) command: Wire<Out, Command>,
    /// It is taken at this edge.
    pub(super) ready: Bit<In>,
    is_offered: Reg<bool>,
    /// The next burst's first word, and the job's last.
    word: Reg,
    last: Reg,
    crosses: Reg<bool>,
    kind: Kinds,
}

impl Bursts {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("rdma_bursts"),
            clock: Wire::default(),
            job: Wire::like(&Job::shape()),
            begins: Bit::default(),
            limit: Wire::new(12),
            command: Wire::like(&Command::shape(MEMORY_BUS)),
            ready: Bit::default(),
            is_offered: Reg::default(),
            word: Reg::new(29),
            last: Reg::new(8),
            crosses: Reg::default(),
            kind: Kinds::new(2),
        }
    }
}

impl Logic for Bursts {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_offered, word, last, crosses);
        self.limit.next = bits(self.job.val().address.get_bits::<11>(0), 12) + self.job.val().len;
        self.command.next = bits_as(0, &self.command);
        self.command.next.valid = self.is_offered.q.val();
        self.command.next.addr = bits(self.word.q.val(), 32) << 3;
        self.command.next.len = self.last.q.val() - self.word.q.val().get_bits::<8>(0);
        if self.crosses.q.val() {
            self.command.next.len = !self.word.q.val().get_bits::<8>(0);
        }
        self.command.next.size = 3.into();
        self.command.next.burst = self.kind.incr.val();
        if self.begins.val() {
            self.is_offered.d.next = true;
            self.word.d.next = self.job.val().address.get_bits::<29>(3);
            self.last.d.next = self.limit.val().get_bits::<8>(3);
            self.crosses.d.next = self.limit.val().get_bit(11);
        } else if self.is_offered.q.val() && self.ready.val() {
            self.is_offered.d.next = self.crosses.q.val();
            self.word.d.next = (self.word.q.val() | 255) + 1;
            self.crosses.d.next = false;
        }
    }
}
