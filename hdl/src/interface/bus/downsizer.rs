use super::bundles::{AxiIn, AxiOut, Command, Response};
use super::runs::Runs;
use super::walker::{Burst, Outline, Walker};
use crate::parts::Fifo;
use crate::rtl::prelude::*;
use flitsmith_formats::BusShape;

record! {
    /// A run of a write that has not been answered.
    Unanswered {
        /// It is the last of its burst.
        is_last: bool,
        /// The ID of that burst.
        id: Word,
    }
}

/// Fits a bus to one that is narrower, or has no bursts. A burst becomes several, and their answers
/// become one: the worst.
///
/// An answer passes one register, and a burst takes a cycle more than its pieces. The cost grows
/// with the wider bus.
#[derive(LogicBlock, Documented)]
pub(crate) struct Downsizer {
    about: About,
    clock: Wire<In, Clock>,
    /// The wider bus.
    from: AxiIn,
    /// The narrower bus.
    to: AxiOut,
    write_runs: Runs,
    write_outline: Outline,
    write_walker: Walker,
    unanswered: Fifo<Unanswered>,
    /// It is valid until all its runs have left.
    write: Reg<Command>,
    has_data: Reg<bool>,
    b: Reg<Response>,
    /// `b` has the answers to some runs of a burst.
    is_merging: Reg<bool>,
    write_lane: Wire<Local>,
    /// By lane.
    strobes: Vec<Wire<Local>>,
    write_data: Vec<Wire<Local>>,
    write_steps: Bit<Local>,
    is_answered: Bit<Local>,

    read_runs: Runs,
    read_outline: Outline,
    read_walker: Walker,
    reads: Fifo<Burst>,
    read: Reg<Command>,
    /// All of a wide beat but its data.
    r: Reg<Response>,
    read_data: Vec<Reg>,
    gathered: Vec<Wire<Local>>,
    is_gathering: Reg<bool>,
    read_lane: Wire<Local>,
    read_steps: Bit<Local>,
    lane_size: Const,
    lane_bytes: Const,
}

impl Downsizer {
    pub(crate) fn new(from: BusShape, to: BusShape, transactions: usize) -> Self {
        let lanes = from.bytes / to.bytes;
        let unanswered = Unanswered { is_last: false, id: Word::zero(from.id_bits) };
        Self {
            about: About::of::<Self>(format!("downsize_{}_to_{}", 8 * from.bytes, 8 * to.bytes)),
            clock: Wire::default(),
            from: AxiIn::new(from),
            to: AxiOut::new(to),
            write_runs: Runs::new(from, to),
            write_outline: Outline::new(from, from.size()),
            write_walker: Walker::new(from, to, from.size()),
            unanswered: Fifo::new(&unanswered, transactions),
            write: Reg::qualified(&Command::shape(from)),
            has_data: Reg::default(),
            b: Reg::qualified(&Response::of_write(from)),
            is_merging: Reg::default(),
            write_lane: Wire::new(index_bits(lanes)),
            strobes: many(lanes, || Wire::new(to.bytes)),
            write_data: many(lanes, || Wire::new(8 * to.bytes)),
            write_steps: Bit::default(),
            is_answered: Bit::default(),
            read_runs: Runs::new(from, to),
            read_outline: Outline::new(from, from.size()),
            read_walker: Walker::new(from, to, from.size()),
            reads: Fifo::new(&Burst::shape(from, from.size()), transactions),
            read: Reg::qualified(&Command::shape(from)),
            r: Reg::qualified(&Response::of_read(BusShape { bytes: 0, ..from })),
            read_data: many(lanes, || Reg::data(&Word::zero(8 * to.bytes))),
            gathered: many(lanes, || Wire::new(8 * to.bytes)),
            is_gathering: Reg::default(),
            read_lane: Wire::new(index_bits(lanes)),
            read_steps: Bit::default(),
            lane_size: Const::new(to.size()),
            lane_bytes: Const::new(to.bytes),
        }
    }
}

impl Logic for Downsizer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, write, has_data, b, is_merging);
        clock!(self, clock, write_runs, write_walker, unanswered);
        self.write_runs.whole.next = self.write.q.val();
        self.write_runs.is_active.next = self.write.q.val().valid && self.unanswered.has_room.val();
        self.write_runs.run_ready.next = self.to.awready.val();
        self.to.aw.next = self.write_runs.run.val();
        self.write_outline.command.next = self.write.q.val();
        self.write_walker.burst.next = self.write_outline.burst.val();
        self.write_walker.steps.next = self.write_steps.val();
        self.write_lane.next =
            self.write_walker.address.val().get_bits::<FIT>(self.lane_size.val().index());
        for k in 0..self.strobes.len() {
            self.strobes[k].next =
                self.from.w.val().strb.get_bits::<FIT>(k * self.lane_bytes.val().index());
            self.write_data[k].next =
                self.from.w.val().data.get_bits::<FIT>(8 * k * self.lane_bytes.val().index());
        }
        self.to.w.next.valid = self.has_data.q.val() && self.from.w.val().valid;
        self.to.w.next.last = self.write_walker.ends_run.val();
        self.to.w.next.strb = self.strobes[self.write_lane.val().index()].val();
        self.to.w.next.data = self.write_data[self.write_lane.val().index()].val();
        self.write_steps.next = self.to.w.val().valid && self.to.wready.val();
        self.from.wready.next =
            self.has_data.q.val() && self.to.wready.val() && self.write_walker.ends_beat.val();
        self.from.awready.next = !self.write.q.val().valid && !self.has_data.q.val();
        if self.write_runs.ends.val() {
            self.write.d.next.valid = false;
        }
        if self.write_steps.val() && self.write_walker.ends_burst.val() {
            self.has_data.d.next = false;
        }
        if self.from.awready.val() {
            self.write.d.next = self.from.aw.val();
            self.has_data.d.next = self.from.aw.val().valid;
        }

        self.unanswered.push.next = self.to.aw.val().valid && self.to.awready.val();
        self.unanswered.entering.next.is_last = self.write_runs.is_last.val();
        self.unanswered.entering.next.id = self.write.q.val().id;
        self.to.bready.next = self.unanswered.has_head.val() && !self.b.q.val().valid;
        self.is_answered.next = self.to.b.val().valid && self.to.bready.val();
        self.unanswered.pop.next = self.is_answered.val();
        self.from.b.next = self.b.q.val();
        if self.is_answered.val() {
            self.b.d.next.valid = self.unanswered.head.val().is_last;
            self.b.d.next.id = self.unanswered.head.val().id;
            self.is_merging.d.next = !self.unanswered.head.val().is_last;
            if !self.is_merging.q.val() || self.to.b.val().resp > self.b.q.val().resp {
                self.b.d.next.resp = self.to.b.val().resp;
            }
        } else if self.from.bready.val() {
            self.b.d.next.valid = false;
        }

        dff_setup!(self, clock, read, r, is_gathering);
        clock!(self, clock, read_runs, read_walker, reads);
        self.from.arready.next = !self.read.q.val().valid && self.reads.has_room.val();
        self.read_runs.whole.next = self.read.q.val();
        self.read_runs.is_active.next = self.read.q.val().valid;
        self.read_runs.run_ready.next = self.to.arready.val();
        self.to.ar.next = self.read_runs.run.val();
        if self.from.arready.val() {
            self.read.d.next = self.from.ar.val();
        } else if self.read_runs.ends.val() {
            self.read.d.next.valid = false;
        }
        self.reads.push.next = self.from.ar.val().valid && self.from.arready.val();
        self.read_outline.command.next = self.from.ar.val();
        self.reads.entering.next = self.read_outline.burst.val();

        self.read_walker.burst.next = self.reads.head.val();
        self.read_walker.steps.next = self.read_steps.val();
        self.to.rready.next =
            self.reads.has_head.val() && (self.from.rready.val() || !self.r.q.val().valid);
        self.read_steps.next = self.to.r.val().valid && self.to.rready.val();
        self.reads.pop.next = self.read_steps.val() && self.read_walker.ends_burst.val();
        self.read_lane.next =
            self.read_walker.address.val().get_bits::<FIT>(self.lane_size.val().index());
        if self.read_steps.val() {
            self.r.d.next.valid = self.read_walker.ends_beat.val();
            self.r.d.next.last = self.read_walker.ends_burst.val().into();
            self.r.d.next.id = self.reads.head.val().id;
            self.is_gathering.d.next = !self.read_walker.ends_beat.val();
            if !self.is_gathering.q.val() || self.to.r.val().resp > self.r.q.val().resp {
                self.r.d.next.resp = self.to.r.val().resp;
            }
        } else if self.from.rready.val() {
            self.r.d.next.valid = false;
        }
        // A beat's first piece fills every lane, so that none shows what another manager has read.
        for k in 0..self.read_data.len() {
            dff_setup!(self, clock, read_data[k]);
            if self.read_steps.val() && (!self.is_gathering.q.val() || self.read_lane.val() == k) {
                self.read_data[k].d.next = self.to.r.val().data;
            }
            self.gathered[k].next = self.read_data[k].q.val();
        }
        self.from.r.next = self.r.q.val();
        self.from.r.next.data = self.gathered.val();
    }
}
