use super::bundles::{AxiIn, Failures, WishboneOut};
use crate::rtl::prelude::*;
use flitsmith_formats::BusShape;

/// Turns transactions of one beat into a Wishbone subordinate's transfers, one at a time. Reads and
/// writes take turns. A write without strobes makes no transfer, as not every subordinate heeds `sel`.
///
/// A transfer starts a cycle after it comes, and its answer passes one register. The cost grows with
/// the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct WishboneSubordinate {
    about: About,
    clock: Wire<In, Clock>,
    /// The transactions, as AXI4.
    from: AxiIn,
    /// The bus to the subordinate.
    to: WishboneOut,
    /// A transaction is being served; its transfer is under way; that is still on offer.
    is_serving: Reg<bool>,
    cyc: Reg<bool>,
    stb: Reg<bool>,
    writes: Reg<bool>,
    has_answer: Reg<bool>,
    has_failed: Reg<bool>,
    data: Reg,
    address: Wire<Local>,
    /// The bytes of a read: the first, the last, and a bit for each.
    first_lane: Wire<Local>,
    last_lane: Wire<Local>,
    is_read: Vec<Bit<Local>>,
    will_write: Bit<Local>,
    ends: Bit<Local>,
    is_taken: Bit<Local>,
    failure: Failures,
    size: Const,
    last_of_all: Const,
    is_pipelined: Const<bool>,
}

impl WishboneSubordinate {
    pub(crate) fn new(bus: BusShape, is_pipelined: bool) -> Self {
        Self {
            about: About::of::<Self>("to_wishbone"),
            clock: Wire::default(),
            from: AxiIn::new(bus),
            to: WishboneOut::new(bus, is_pipelined),
            is_serving: Reg::default(),
            cyc: Reg::default(),
            stb: Reg::default(),
            writes: Reg::default(),
            has_answer: Reg::default(),
            has_failed: Reg::default(),
            data: Reg::data(&Word::zero(8 * bus.bytes)),
            address: Wire::new(bus.address_bits),
            will_write: Bit::default(),
            ends: Bit::default(),
            is_taken: Bit::default(),
            failure: Failures::new(2),
            size: Const::new(bus.size()),
            last_of_all: Const::new(!Word::zero(bus.size())),
            first_lane: Wire::new(bus.size()),
            last_lane: Wire::new(bus.size()),
            is_read: many(bus.bytes, Bit::default),
            is_pipelined: Const::new(is_pipelined),
        }
    }
}

impl Logic for WishboneSubordinate {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_serving, cyc, stb, writes, has_answer, has_failed, data);
        self.to.cyc.next = self.cyc.q.val();
        self.to.stb.next = self.stb.q.val();
        self.to.we.next = self.writes.q.val();
        self.address.next = self.from.ar.val().addr;
        self.first_lane.next = self.from.ar.val().addr.get_bits::<FIT>(0);
        self.last_lane.next =
            self.first_lane.val() | !(self.last_of_all.val() << self.from.ar.val().size);
        for k in 0..self.is_read.len() {
            self.is_read[k].next = self.first_lane.val() <= k && self.last_lane.val() >= k;
        }
        self.to.sel.next = self.is_read.val();
        if self.writes.q.val() {
            self.address.next = self.from.aw.val().addr;
            self.to.sel.next = self.from.w.val().strb;
        }
        self.to.adr.next = (self.address.val() >> self.size.val()) << self.size.val();
        self.to.dat_w.next = self.from.w.val().data;

        self.ends.next = self.is_serving.q.val()
            && (!self.cyc.q.val() || self.to.ack.val() || self.to.err.val());
        self.from.arready.next = self.ends.val() && !self.writes.q.val();
        self.from.awready.next = self.ends.val() && self.writes.q.val();
        self.from.wready.next = self.from.awready.val();
        self.is_taken.next = self.from.rready.val();
        if self.writes.q.val() {
            self.is_taken.next = self.from.bready.val();
        }
        self.will_write.next = self.from.aw.val().valid
            && self.from.w.val().valid
            && !(self.from.ar.val().valid && self.writes.q.val());
        if self.is_pipelined.val() && !self.to.stall.val().any() {
            self.stb.d.next = false;
        }
        if self.ends.val() {
            self.is_serving.d.next = false;
            self.cyc.d.next = false;
            self.stb.d.next = false;
            self.has_answer.d.next = true;
            self.has_failed.d.next = self.cyc.q.val() && self.to.err.val();
            self.data.d.next = self.to.dat_r.val();
        } else if !self.is_serving.q.val() && (self.is_taken.val() || !self.has_answer.q.val()) {
            self.has_answer.d.next = false;
            if self.will_write.val() || self.from.ar.val().valid {
                self.is_serving.d.next = true;
                self.writes.d.next = self.will_write.val();
                self.cyc.d.next = !self.will_write.val() || self.from.w.val().strb.any();
                self.stb.d.next = !self.will_write.val() || self.from.w.val().strb.any();
            }
        }

        self.from.b.next.valid = self.has_answer.q.val() && self.writes.q.val();
        self.from.b.next.last = 0.into();
        self.from.b.next.id = 0.into();
        self.from.b.next.data = 0.into();
        self.from.b.next.resp = 0.into();
        if self.has_failed.q.val() {
            self.from.b.next.resp = self.failure.slverr.val();
        }
        self.from.r.next.valid = self.has_answer.q.val() && !self.writes.q.val();
        self.from.r.next.last = 1.into();
        self.from.r.next.id = 0.into();
        self.from.r.next.resp = self.from.b.val().resp;
        self.from.r.next.data = self.data.q.val();
    }
}
