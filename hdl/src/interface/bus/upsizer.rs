use super::bundles::{AxiIn, AxiOut, Command};
use super::walker::{Burst, Outline, Walker};
use crate::parts::Fifo;
use crate::rtl::prelude::*;
use flitsmith_formats::BusShape;

/// Fits a bus to a wider one. Each transaction stays as it is, with its beats on the lanes that their
/// addresses name.
///
/// A write takes a cycle more, and a read none. The cost grows with the wider bus.
#[derive(LogicBlock, Documented)]
pub(crate) struct Upsizer {
    about: About,
    clock: Wire<In, Clock>,
    /// The narrower bus.
    from: AxiIn,
    /// The wider bus.
    to: AxiOut,
    /// It is valid until its address has left.
    write: Reg<Command>,
    has_data: Reg<bool>,
    write_outline: Outline,
    write_walker: Walker,
    write_lane: Wire<Local>,
    write_steps: Bit<Local>,
    read_outline: Outline,
    read_walker: Walker,
    reads: Fifo<Burst>,
    read_lane: Wire<Local>,
    read_steps: Bit<Local>,
    /// By lane.
    strobes: Vec<Wire<Local>>,
    write_data: Vec<Wire<Local>>,
    read_data: Vec<Wire<Local>>,
    lane_size: Const,
    lane_bits: Const,
}

impl Upsizer {
    pub(crate) fn new(from: BusShape, to: BusShape, transactions: usize) -> Self {
        let lanes = to.bytes / from.bytes;
        Self {
            about: About::of::<Self>(format!("upsize_{}_to_{}", 8 * from.bytes, 8 * to.bytes)),
            clock: Wire::default(),
            from: AxiIn::new(from),
            to: AxiOut::new(to),
            write: Reg::qualified(&Command::shape(from)),
            has_data: Reg::default(),
            write_outline: Outline::new(from, to.size()),
            write_walker: Walker::new(from, to, to.size()),
            write_lane: Wire::new(index_bits(lanes)),
            write_steps: Bit::default(),
            read_outline: Outline::new(from, to.size()),
            read_walker: Walker::new(from, to, to.size()),
            reads: Fifo::new(&Burst::shape(from, to.size()), transactions),
            read_lane: Wire::new(index_bits(lanes)),
            read_steps: Bit::default(),
            strobes: many(lanes, || Wire::new(from.bytes)),
            write_data: many(lanes, || Wire::new(8 * from.bytes)),
            read_data: many(lanes, || Wire::new(8 * from.bytes)),
            lane_size: Const::new(from.size()),
            lane_bits: Const::new(8 * from.bytes),
        }
    }
}

impl Logic for Upsizer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, write, has_data);
        clock!(self, clock, write_walker, read_walker, reads);
        self.to.aw.next = self.write.q.val();
        self.from.awready.next = !self.write.q.val().valid && !self.has_data.q.val();
        self.write_outline.command.next = self.write.q.val();
        self.write_walker.burst.next = self.write_outline.burst.val();
        self.write_walker.steps.next = self.write_steps.val();
        self.write_lane.next =
            self.write_walker.address.val().get_bits::<FIT>(self.lane_size.val().index());
        for k in 0..self.strobes.len() {
            self.write_data[k].next = self.from.w.val().data;
            self.strobes[k].next = 0.into();
            if self.write_lane.val() == k {
                self.strobes[k].next = self.from.w.val().strb;
            }
            self.read_data[k].next =
                self.to.r.val().data.get_bits::<FIT>(k * self.lane_bits.val().index());
        }
        self.to.w.next.valid = self.has_data.q.val() && self.from.w.val().valid;
        self.to.w.next.last = self.write_walker.ends_burst.val();
        self.to.w.next.strb = self.strobes.val();
        self.to.w.next.data = self.write_data.val();
        self.from.wready.next = self.has_data.q.val() && self.to.wready.val();
        self.write_steps.next = self.from.w.val().valid && self.from.wready.val();
        if self.to.awready.val() {
            self.write.d.next.valid = false;
        }
        if self.write_steps.val() && self.write_walker.ends_burst.val() {
            self.has_data.d.next = false;
        }
        if self.from.awready.val() {
            self.write.d.next = self.from.aw.val();
            self.has_data.d.next = self.from.aw.val().valid;
        }
        self.from.b.next = self.to.b.val();
        self.to.bready.next = self.from.bready.val();

        self.to.ar.next = self.from.ar.val();
        self.to.ar.next.valid = self.from.ar.val().valid && self.reads.has_room.val();
        self.from.arready.next = self.to.arready.val() && self.reads.has_room.val();
        self.read_outline.command.next = self.from.ar.val();
        self.reads.entering.next = self.read_outline.burst.val();
        self.reads.push.next = self.from.ar.val().valid && self.from.arready.val();
        self.read_walker.burst.next = self.reads.head.val();
        self.read_walker.steps.next = self.read_steps.val();
        self.read_lane.next =
            self.read_walker.address.val().get_bits::<FIT>(self.lane_size.val().index());
        self.to.rready.next = self.from.rready.val();
        self.read_steps.next =
            self.to.r.val().valid && self.from.rready.val() && self.reads.has_head.val();
        self.reads.pop.next = self.read_steps.val() && self.read_walker.ends_burst.val();
        self.from.r.next.valid = self.to.r.val().valid;
        self.from.r.next.last = self.to.r.val().last;
        self.from.r.next.resp = self.to.r.val().resp;
        self.from.r.next.id = self.reads.head.val().id;
        self.from.r.next.data = self.read_data[self.read_lane.val().index()].val();
    }
}
