use super::bursts::Bursts;
use super::records::{Datum, Ending, Job};
use crate::interface::bus::{Command, Response, WriteBeat};
use crate::parts::{Arbiter, OneHotMux};
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{MEMORY_BUS, WORD_BYTES};

/// Writes memory for one client at a time, and moves the bytes to the lanes of their address. From a
/// damaged word on it writes no byte, and takes no more words.
///
/// It takes a word a cycle. A job ends a cycle after the memory has answered.
#[derive(LogicBlock, Documented)]
pub(super) struct Writer {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// What one client asks for.
    pub(super) job: Vec<Wire<In, Job>>,
    /// Its next word.
    pub(super) word: Vec<Wire<In, Datum>>,
    /// By client: that word is taken at this edge.
    pub(super) taken: Vec<Bit<Out>>,
    /// The end of one client's job.
    pub(super) ending: Vec<Wire<Out, Ending>>,
    /// The address of a write.
    pub(super) aw: Wire<Out, Command>,
    /// It is taken at this edge.
    pub(super) awready: Bit<In>,
    /// Write data.
    pub(super) w: Wire<Out, WriteBeat>,
    /// It is taken at this edge.
    pub(super) wready: Bit<In>,
    /// The answer to a write, which is always taken.
    pub(super) b: Wire<In, Response>,
    arbiter: Arbiter,
    job_mux: OneHotMux<Job>,
    word_mux: OneHotMux<Datum>,
    bursts: Bursts,
    wants: Vec<Bit<Local>>,
    /// One-hot: the client that is being served.
    owner: Reg,
    /// The next word of memory and the job's last byte, both from the multiple of 2,048 below its first.
    place: Reg,
    limit: Reg,
    has_more: Reg<bool>,
    /// The words that it has yet to take, less one, and whether there are any.
    left: Reg,
    needs: Reg<bool>,
    /// The first word gives no word of memory.
    is_priming: Reg<bool>,
    shift: Reg,
    first_lanes: Reg,
    previous: Reg,
    beat: Reg<WriteBeat>,
    unanswered: Reg,
    state: Reg<Ending>,
    no_ending: Wire<Local, Ending>,
    /// The word before, without its lowest byte, and the new one.
    pair: Vec<Wire<Local>>,
    lanes: Wire<Local>,
    begins: Bit<Local>,
    moves: Bit<Local>,
    takes: Bit<Local>,
    is_bad: Bit<Local>,
    is_final: Bit<Local>,
    ends: Bit<Local>,
    every_lane: Const,
}

impl Writer {
    pub(super) fn new(clients: usize) -> Self {
        Self {
            about: About::of::<Self>("rdma_writer"),
            clock: Wire::default(),
            job: many(clients, || Wire::like(&Job::shape())),
            word: many(clients, || Wire::like(&Datum::shape())),
            taken: many(clients, Bit::default),
            ending: many(clients, || Wire::like(&Ending::NONE)),
            aw: Wire::like(&Command::shape(MEMORY_BUS)),
            awready: Bit::default(),
            w: Wire::like(&WriteBeat::shape(WORD_BYTES)),
            wready: Bit::default(),
            b: Wire::like(&Response::of_write(MEMORY_BUS)),
            arbiter: Arbiter::new(clients),
            job_mux: OneHotMux::new(&Job::shape(), clients),
            word_mux: OneHotMux::new(&Datum::shape(), clients),
            bursts: Bursts::new(),
            wants: many(clients, Bit::default),
            owner: Reg::new(clients),
            place: Reg::new(9),
            limit: Reg::new(12),
            has_more: Reg::default(),
            left: Reg::new(9),
            needs: Reg::default(),
            is_priming: Reg::default(),
            shift: Reg::new(3),
            first_lanes: Reg::new(WORD_BYTES),
            previous: Reg::new(56),
            beat: Reg::reset_to(&WriteBeat::shape(WORD_BYTES)),
            unanswered: Reg::new(2),
            state: Reg::reset_to(&Ending::NONE),
            pair: [56, 64].map(Wire::new).into(),
            lanes: Wire::new(WORD_BYTES),
            begins: Bit::default(),
            no_ending: Wire::like(&Ending::NONE),
            moves: Bit::default(),
            takes: Bit::default(),
            is_bad: Bit::default(),
            is_final: Bit::default(),
            ends: Bit::default(),
            every_lane: Const::new(!Word::zero(WORD_BYTES)),
        }
    }
}

impl Logic for Writer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter, bursts);
        dff_setup!(self, clock, owner, place, limit, has_more, left, needs, is_priming, shift);
        dff_setup!(self, clock, first_lanes, previous, beat, unanswered, state);
        self.ends.next = self.state.q.val().valid && !self.unanswered.q.val().any();
        for c in 0..self.job.len() {
            self.wants[c].next = self.job[c].val().to_bits().get_bit(0);
            self.job_mux.option[c].next = self.job[c].val();
            self.word_mux.option[c].next = self.word[c].val();
            self.taken[c].next = self.takes.val() && self.owner.q.val().get_bit(c);
            self.ending[c].next = self.no_ending.val();
            if self.ends.val() && self.owner.q.val().get_bit(c) {
                self.ending[c].next = self.state.q.val();
            }
        }
        self.no_ending.next = self.state.q.val();
        self.no_ending.next.valid = false;
        self.begins.next = !self.state.q.val().valid && self.wants.val().any();
        self.arbiter.request.next = self.wants.val();
        self.arbiter.served.next = self.begins.val();
        self.arbiter.favour.next = 0.into();
        self.job_mux.select.next = self.arbiter.grant.val();
        self.bursts.job.next = self.job_mux.chosen.val();
        self.bursts.begins.next = self.begins.val();
        self.bursts.ready.next = self.awready.val();
        self.aw.next = self.bursts.command.val();
        self.w.next = self.beat.q.val();

        self.word_mux.select.next = 0.into();
        if self.needs.q.val() {
            self.word_mux.select.next = self.owner.q.val();
        }
        self.moves.next = self.has_more.q.val()
            && (self.wready.val() || !self.beat.q.val().valid)
            && (self.word_mux.chosen.val().valid || !self.needs.q.val());
        self.takes.next = self.moves.val() && self.needs.q.val();
        self.is_bad.next = self.state.q.val().is_spoilt
            || self.word_mux.chosen.val().error
            || (self.word_mux.chosen.val().last && self.left.q.val().any());
        self.pair[0].next = self.previous.q.val();
        self.pair[1].next = self.word_mux.chosen.val().data;
        self.is_final.next = self.place.q.val() == self.limit.q.val().get_bits::<9>(3);
        self.lanes.next = self.first_lanes.q.val();
        if self.is_bad.val() {
            self.lanes.next = 0.into();
        } else if self.is_final.val() {
            self.lanes.next = self.first_lanes.q.val()
                & (self.every_lane.val() >> !self.limit.q.val().get_bits::<3>(0));
        }
        if self.wready.val() {
            self.beat.d.next.valid = false;
        }
        if self.takes.val() {
            self.previous.d.next = self.word_mux.chosen.val().data.get_bits::<56>(8);
            self.left.d.next = self.left.q.val() - 1;
            self.needs.d.next = self.left.q.val().any() && !self.is_bad.val();
            self.state.d.next.is_spoilt = self.is_bad.val();
            self.is_priming.d.next = false;
        }
        if self.moves.val() && !self.is_priming.q.val() {
            self.beat.d.next.valid = true;
            self.beat.d.next.last =
                self.is_final.val() || self.place.q.val().get_bits::<8>(0).all();
            self.beat.d.next.strb = self.lanes.val();
            self.beat.d.next.data =
                (self.pair.val() >> (bits(self.shift.q.val(), 6) << 3)).get_bits::<64>(0);
            self.first_lanes.d.next = self.every_lane.val();
            self.place.d.next = self.place.q.val() + 1;
            self.has_more.d.next = !self.is_final.val();
        }
        if self.b.val().valid {
            self.unanswered.d.next = self.unanswered.q.val() - 1;
            self.state.d.next.has_failed =
                self.state.q.val().has_failed || self.b.val().resp.get_bit(1);
        }
        if self.begins.val() {
            self.owner.d.next = self.arbiter.grant.val();
            self.state.d.next = bits_as(1, &self.state.d);
            self.place.d.next = self.job_mux.chosen.val().address.get_bits::<8>(3);
            self.limit.d.next = self.bursts.limit.val();
            self.has_more.d.next = true;
            self.left.d.next = (bits(self.job_mux.chosen.val().len, 12)
                + self.job_mux.chosen.val().lane)
                .get_bits::<9>(3);
            self.needs.d.next = true;
            self.is_priming.d.next =
                self.job_mux.chosen.val().lane > self.job_mux.chosen.val().address.get_bits::<3>(0);
            self.shift.d.next = self.job_mux.chosen.val().lane
                + !self.job_mux.chosen.val().address.get_bits::<3>(0);
            self.first_lanes.d.next =
                self.every_lane.val() << self.job_mux.chosen.val().address.get_bits::<3>(0);
            self.unanswered.d.next = bits(1, 2) << self.bursts.limit.val().get_bits::<1>(11);
        } else if self.ends.val() {
            self.state.d.next.valid = false;
        }
    }
}
