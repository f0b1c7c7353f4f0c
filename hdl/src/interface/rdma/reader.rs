use super::bursts::Bursts;
use super::records::{Datum, Job};
use crate::interface::bus::{Command, Response};
use crate::parts::{Arbiter, OneHotMux};
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::MEMORY_BUS;

/// Reads memory for one client at a time. A client has room for all that it asks for, so the memory
/// never waits.
///
/// A word is passed on a cycle after it comes.
#[derive(LogicBlock, Documented)]
pub(super) struct Reader {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// What one client asks for.
    pub(super) job: Vec<Wire<In, Job>>,
    /// A word for one client.
    pub(super) word: Vec<Wire<Out, Datum>>,
    /// The address of a read.
    pub(super) ar: Wire<Out, Command>,
    /// It is taken at this edge.
    pub(super) arready: Bit<In>,
    /// Read data, which is always taken.
    pub(super) r: Wire<In, Response>,
    arbiter: Arbiter,
    mux: OneHotMux<Job>,
    bursts: Bursts,
    wants: Vec<Bit<Local>>,
    /// One-hot: the client that is being served.
    owner: Reg,
    has_second: Reg<bool>,
    got: Reg<Datum>,
    no_word: Wire<Local, Datum>,
    begins: Bit<Local>,
}

impl Reader {
    pub(super) fn new(clients: usize) -> Self {
        Self {
            about: About::of::<Self>("rdma_reader"),
            clock: Wire::default(),
            job: many(clients, || Wire::like(&Job::shape())),
            word: many(clients, || Wire::like(&Datum::shape())),
            ar: Wire::like(&Command::shape(MEMORY_BUS)),
            arready: Bit::default(),
            r: Wire::like(&Response::of_read(MEMORY_BUS)),
            arbiter: Arbiter::new(clients),
            mux: OneHotMux::new(&Job::shape(), clients),
            bursts: Bursts::new(),
            wants: many(clients, Bit::default),
            owner: Reg::new(clients),
            has_second: Reg::default(),
            got: Reg::reset_to(&Datum::shape()),
            begins: Bit::default(),
            no_word: Wire::like(&Datum::shape()),
        }
    }
}

impl Logic for Reader {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter, bursts);
        dff_setup!(self, clock, owner, has_second, got);
        for c in 0..self.job.len() {
            self.wants[c].next = self.job[c].val().to_bits().get_bit(0);
            self.mux.option[c].next = self.job[c].val();
            self.word[c].next = self.no_word.val();
            if self.owner.q.val().get_bit(c) {
                self.word[c].next = self.got.q.val();
            }
        }
        self.no_word.next = self.got.q.val();
        self.no_word.next.valid = false;
        self.begins.next = !self.owner.q.val().any() && self.wants.val().any();
        self.arbiter.request.next = self.wants.val();
        self.arbiter.served.next = self.begins.val();
        self.arbiter.favour.next = 0.into();
        self.mux.select.next = self.arbiter.grant.val();
        self.bursts.job.next = self.mux.chosen.val();
        self.bursts.begins.next = self.begins.val();
        self.bursts.ready.next = self.arready.val();
        self.ar.next = self.bursts.command.val();

        self.got.d.next.valid = self.r.val().valid;
        if self.r.val().valid {
            self.got.d.next.data = self.r.val().data;
            self.got.d.next.last = self.r.val().last.any() && !self.has_second.q.val();
            self.got.d.next.error = self.got.q.val().error || self.r.val().resp.get_bit(1);
            self.has_second.d.next = self.has_second.q.val() && !self.r.val().last.any();
        }
        if self.begins.val() {
            self.owner.d.next = self.arbiter.grant.val();
            self.has_second.d.next = self.bursts.limit.val().get_bit(11);
            self.got.d.next.error = false;
        } else if self.got.q.val().valid && self.got.q.val().last {
            self.owner.d.next = 0.into();
        }
    }
}
