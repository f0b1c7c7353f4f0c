use super::bundles::{AxiOut, Bursts, Command, WishboneIn, WriteBeat};
use crate::rtl::prelude::*;
use flitsmith_formats::BusShape;

/// Turns a Wishbone manager's transfers into transactions of one beat, as narrow as `sel` allows. With no
/// byte selected a beat is whole. Reads and writes keep their order. If the manager gives up, its transfers still happen, and their answers are discarded.
///
/// A transfer and its answer each pass one register. The cost grows with the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct WishboneManager {
    about: About,
    clock: Wire<In, Clock>,
    /// The bus from the manager.
    from: WishboneIn,
    /// The same as AXI4.
    to: AxiOut,
    /// The transfer that was taken last. Each part is valid until it has left.
    command: Reg<Command>,
    beat: Reg<WriteBeat>,
    writes: Reg<bool>,
    /// The transfers that have left and have no answer, and whether those are writes.
    unanswered: Reg,
    were_writes: Reg<bool>,
    is_abandoned: Reg<bool>,
    ack: Reg<bool>,
    err: Reg<bool>,
    data: Reg,
    is_holding: Bit<Local>,
    is_busy: Bit<Local>,
    stalls: Bit<Local>,
    is_wanted: Bit<Local>,
    may_leave: Bit<Local>,
    leaves: Bit<Local>,
    is_answered: Bit<Local>,
    has_failed: Bit<Local>,
    lane: Wire<Local>,
    narrowest: Wire<Local>,
    /// For each narrow beat, the widest first: the bytes outside it, its first byte and its size.
    outside: Vec<Const>,
    first_lane: Vec<Const>,
    beat_size: Vec<Const>,
    kind: Bursts,
    size: Const,
    is_pipelined: Const<bool>,
}

impl WishboneManager {
    pub(crate) fn new(bus: BusShape, is_pipelined: bool, transactions: usize) -> Self {
        let of_size =
            |size: usize| (0..bus.bytes).step_by(1usize << size).map(move |lane| (lane, size));
        let beats = || (0..bus.size()).rev().flat_map(of_size);
        let inside =
            |(lane, size): (usize, usize)| bits(((1usize << (1 << size)) - 1) << lane, bus.bytes);
        Self {
            about: About::of::<Self>("from_wishbone"),
            lane: Wire::new(bus.size()),
            narrowest: Wire::new(3),
            outside: beats().map(|beat| Const::new(!inside(beat))).collect(),
            first_lane: beats().map(|(lane, _)| Const::new(lane)).collect(),
            beat_size: beats().map(|(_, size)| Const::new(size)).collect(),
            clock: Wire::default(),
            from: WishboneIn::new(bus, is_pipelined),
            to: AxiOut::new(bus),
            command: Reg::qualified(&Command::shape(bus)),
            beat: Reg::qualified(&WriteBeat::shape(bus.bytes)),
            writes: Reg::default(),
            unanswered: Reg::new(if is_pipelined { index_bits(transactions + 1) } else { 1 }),
            were_writes: Reg::default(),
            is_abandoned: Reg::default(),
            ack: Reg::default(),
            err: Reg::default(),
            data: Reg::new(8 * bus.bytes),
            is_holding: Bit::default(),
            is_busy: Bit::default(),
            stalls: Bit::default(),
            is_wanted: Bit::default(),
            may_leave: Bit::default(),
            leaves: Bit::default(),
            is_answered: Bit::default(),
            has_failed: Bit::default(),
            kind: Bursts::new(2),
            size: Const::new(bus.size()),
            is_pipelined: Const::new(is_pipelined),
        }
    }
}

impl Logic for WishboneManager {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, command, beat, writes, unanswered, were_writes, is_abandoned);
        dff_setup!(self, clock, ack, err, data);
        self.is_holding.next = self.command.q.val().valid || self.beat.q.val().valid;
        self.is_busy.next = self.is_holding.val() || self.unanswered.q.val().any();
        self.stalls.next = self.is_busy.val() || self.ack.q.val() || self.err.q.val();
        self.is_wanted.next = self.from.cyc.val() && self.from.stb.val();
        if self.is_pipelined.val() {
            self.stalls.next = self.is_holding.val() || self.is_abandoned.q.val();
            self.is_wanted.next = self.from.cyc.val();
        }
        self.from.stall.next = self.stalls.val().into();
        self.is_abandoned.d.next =
            self.is_busy.val() && (self.is_abandoned.q.val() || !self.is_wanted.val());

        self.may_leave.next = !self.unanswered.q.val().any()
            || (self.writes.q.val() == self.were_writes.q.val() && !self.unanswered.q.val().all());
        self.to.ar.next = self.command.q.val();
        self.to.ar.next.valid =
            self.command.q.val().valid && self.may_leave.val() && !self.writes.q.val();
        self.to.aw.next = self.command.q.val();
        self.to.aw.next.valid =
            self.command.q.val().valid && self.may_leave.val() && self.writes.q.val();
        self.to.w.next = self.beat.q.val();
        self.to.w.next.valid = self.beat.q.val().valid && self.may_leave.val();
        self.command.d.next.valid = self.command.q.val().valid
            && !(self.to.ar.val().valid && self.to.arready.val())
            && !(self.to.aw.val().valid && self.to.awready.val());
        self.beat.d.next.valid =
            self.beat.q.val().valid && !(self.to.w.val().valid && self.to.wready.val());
        self.leaves.next = self.is_holding.val()
            && (!self.command.q.val().valid
                || (self.to.ar.val().valid && self.to.arready.val())
                || (self.to.aw.val().valid && self.to.awready.val()))
            && (!self.beat.q.val().valid || (self.to.w.val().valid && self.to.wready.val()));
        if self.leaves.val() {
            self.were_writes.d.next = self.writes.q.val();
        }
        if self.from.cyc.val() && self.from.stb.val() && !self.stalls.val() {
            self.command.d.next.valid = true;
            self.command.d.next.addr =
                ((self.from.adr.val() >> self.size.val()) << self.size.val()) | self.lane.val();
            self.command.d.next.size = self.narrowest.val();
            self.beat.d.next.valid = self.from.we.val();
            self.beat.d.next.strb = self.from.sel.val();
            self.beat.d.next.data = self.from.dat_w.val();
            self.writes.d.next = self.from.we.val();
        }
        self.lane.next = 0.into();
        self.narrowest.next = self.size.val();
        for k in 0..self.outside.len() {
            if self.from.sel.val().any() && !(self.from.sel.val() & self.outside[k].val()).any() {
                self.lane.next = self.first_lane[k].val();
                self.narrowest.next = self.beat_size[k].val();
            }
        }
        self.command.d.next.burst = self.kind.incr.val();
        self.command.d.next.lock = false;
        self.command.d.next.cache = 0.into();
        self.command.d.next.prot = 0.into();
        self.beat.d.next.last = true;

        self.to.rready.next = true;
        self.to.bready.next = true;
        self.is_answered.next = self.to.r.val().valid || self.to.b.val().valid;
        self.unanswered.d.next =
            self.unanswered.q.val() + self.leaves.val() - self.is_answered.val();
        self.has_failed.next = self.to.b.val().resp.get_bit(1);
        if self.to.r.val().valid {
            self.has_failed.next = self.to.r.val().resp.get_bit(1);
            self.data.d.next = self.to.r.val().data;
        }
        self.ack.d.next = false;
        self.err.d.next = false;
        if self.is_answered.val() && self.is_wanted.val() && !self.is_abandoned.q.val() {
            self.ack.d.next = !self.has_failed.val();
            self.err.d.next = self.has_failed.val();
        }
        self.from.ack.next = self.ack.q.val();
        self.from.err.next = self.err.q.val();
        self.from.dat_r.next = self.data.q.val();
    }
}
