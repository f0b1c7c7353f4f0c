use super::bundles::{Command, WriteBeat};
use super::responder::Requester;
use crate::interface::edge::Beat;
use crate::rtl::prelude::*;
use flitsmith_formats::{BusParams, BusShape, RequestHeader, Window};

/// Turns request frames into a subordinate's addresses and write data. All have one ID, so that they
/// are answered in order. Only an exclusive access has another, made of its manager's endpoint and its
/// own ID, and so it is alone at the subordinate. A write always gets all its beats, if need be
/// without strobes.
///
/// A read is on offer in the cycle that its frame ends, and a write in the next. It has a register for
/// one address and one beat.
#[derive(LogicBlock, Documented)]
pub(super) struct Issuer {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A beat of a request.
    pub(super) received: Wire<In, Beat>,
    /// That beat is taken at this edge.
    pub(super) received_ready: Bit<Out>,
    /// The request whose header is here.
    pub(super) requester: Wire<Out, Requester>,
    /// It is a write.
    pub(super) writes: Bit<Out>,
    /// A request of that kind may begin.
    pub(super) may_admit: Bit<In>,
    /// It begins at this edge.
    pub(super) admits: Bit<Out>,
    /// The subordinate has answered all that it was given.
    pub(super) is_idle: Bit<In>,
    /// Requests are taken, and not passed on.
    pub(super) is_dead: Bit<In>,
    /// The subordinate takes an address or a beat, or has to wait for a beat.
    pub(super) moves: Bit<Out>,
    /// The address of a read.
    pub(super) ar: Wire<Out, Command>,
    /// It is taken at this edge.
    pub(super) arready: Bit<In>,
    /// The address of a write.
    pub(super) aw: Wire<Out, Command>,
    /// It is taken at this edge.
    pub(super) awready: Bit<In>,
    /// Write data.
    pub(super) w: Wire<Out, WriteBeat>,
    /// It is taken at this edge.
    pub(super) wready: Bit<In>,
    /// The header's words above its lowest, which come first.
    upper: Reg,
    held: Reg<Command>,
    read_waits: Reg<bool>,
    write_waits: Reg<bool>,
    beat: Reg<WriteBeat>,
    /// The frame has more beats; the subordinate's burst has, and how many follow the next.
    in_data: Reg<bool>,
    owes_data: Reg<bool>,
    beats_left: Reg,
    /// A frame's `tdata` and `tkeep`; the header's lowest word and `upper`; a source and an ID.
    flit: Vec<Wire<Local>>,
    words: Vec<Wire<Local>>,
    exclusive_id: Vec<Wire<Local>>,
    header: Wire<Local, RequestHeader>,
    command: Wire<Local, Command>,
    /// The last request that was passed on was exclusive.
    was_exclusive: Reg<bool>,
    locks: Bit<Local>,
    has_more: Bit<Local>,
    issues: Bit<Local>,
    is_free: Bit<Local>,
    pads: Bit<Local>,
    loads: Bit<Local>,
    offset: Wire<Local>,
    /// The address bits above `offset`.
    base: Const,
    own_id: Const,
    id_bits: Const,
    can_lock: Const<bool>,
    full_size: Const,
}

impl Issuer {
    pub(super) fn new(buses: &BusParams, bus: BusShape, window: Window) -> Self {
        let (header, command) = (RequestHeader::shape(buses), Command::shape(bus));
        let upper_bits = header.bits().saturating_sub(buses.word_bits());
        let base = window.base >> window.offset_bits() << window.offset_bits();
        Self {
            about: About::of::<Self>("issuer").keeping(if upper_bits > 0 {
                &["command", "has_more"]
            } else {
                &[]
            }),
            clock: Wire::default(),
            received: Wire::like(&Beat::shape(buses.received)),
            received_ready: Bit::default(),
            requester: Wire::like(&Requester::shape(buses, buses.len_bits)),
            writes: Bit::default(),
            may_admit: Bit::default(),
            admits: Bit::default(),
            is_idle: Bit::default(),
            is_dead: Bit::default(),
            moves: Bit::default(),
            ar: Wire::like(&command),
            arready: Bit::default(),
            aw: Wire::like(&command),
            awready: Bit::default(),
            w: Wire::like(&WriteBeat::shape(bus.bytes)),
            wready: Bit::default(),
            upper: Reg::new(upper_bits),
            held: Reg::data(&command),
            read_waits: Reg::default(),
            write_waits: Reg::default(),
            beat: Reg::qualified(&WriteBeat::shape(bus.bytes)),
            in_data: Reg::default(),
            owes_data: Reg::default(),
            beats_left: Reg::data(&header.len),
            flit: [8 * bus.bytes, bus.bytes].map(Wire::new).into(),
            words: [buses.word_bits(), upper_bits].map(Wire::new).into(),
            exclusive_id: [buses.received.peer, header.id.bits()].map(Wire::new).into(),
            header: Wire::like(&header),
            command: Wire::like(&command),
            was_exclusive: Reg::default(),
            locks: Bit::default(),
            has_more: Bit::default(),
            issues: Bit::default(),
            is_free: Bit::default(),
            pads: Bit::default(),
            loads: Bit::default(),
            offset: Wire::new(window.offset_bits().min(bus.address_bits)),
            base: Const::new(bits(base, bus.address_bits)),
            own_id: Const::new(bits(window.endpoint, bus.id_bits)),
            id_bits: Const::new(bus.id_bits),
            can_lock: Const::new(buses.id_bits.is_some() && bus.id_bits >= buses.received.peer),
            full_size: Const::new(bits(bus.size(), 3)),
        }
    }
}

impl Logic for Issuer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, upper, held, read_waits, write_waits, was_exclusive);
        dff_setup!(self, clock, beat, in_data, owes_data, beats_left);
        self.flit[0].next = self.received.val().data;
        self.flit[1].next = self.received.val().keep;
        self.has_more.next = self.flit.val().get_bit(0);
        self.words[0].next = self.flit.val().get_bits::<FIT>(1);
        self.words[1].next = self.upper.q.val();
        self.header.next = bits_as(self.words.val(), &self.header);
        self.writes.next = self.header.val().writes;
        self.requester.next.endpoint = self.received.val().peer;
        self.requester.next.len = self.header.val().len;
        self.requester.next.tag = self.received.val().user.get_bits::<FIT>(0);

        self.exclusive_id[0].next = self.received.val().peer;
        self.exclusive_id[1].next = self.header.val().id;
        self.locks.next = self.can_lock.val()
            && self.header.val().lock.any()
            && !(self.exclusive_id.val() >> self.id_bits.val()).any();
        self.offset.next = self.header.val().offset.get_bits::<FIT>(0);
        self.command.next.valid = self.issues.val() && !self.writes.val();
        self.command.next.id = self.own_id.val();
        if self.locks.val() {
            self.command.next.id = self.exclusive_id.val().get_bits::<FIT>(0);
        }
        self.command.next.addr = self.base.val() | self.offset.val();
        self.command.next.len = self.header.val().len;
        self.command.next.size = self.full_size.val() - self.header.val().shrink;
        self.command.next.burst = bits(self.header.val().mode, 2) ^ 1;
        self.command.next.lock = self.locks.val();
        self.command.next.cache = self.header.val().cache;
        self.command.next.prot = self.header.val().prot;

        self.is_free.next =
            !self.read_waits.q.val() && !self.write_waits.q.val() && !self.owes_data.q.val();
        if self.can_lock.val()
            && (self.locks.val() || self.was_exclusive.q.val())
            && !self.is_idle.val()
        {
            self.is_free.next = false;
        }
        self.admits.next = self.received.val().valid
            && !self.in_data.q.val()
            && !self.has_more.val()
            && self.may_admit.val()
            && (self.is_free.val() || self.is_dead.val());
        self.issues.next = self.admits.val() && !self.is_dead.val();
        self.ar.next = self.command.val();
        if self.read_waits.q.val() {
            self.ar.next = self.held.q.val();
            self.ar.next.valid = true;
        }
        self.aw.next = self.held.q.val();
        self.aw.next.valid = self.write_waits.q.val();
        self.read_waits.d.next = self.ar.val().valid && !self.arready.val();
        self.write_waits.d.next = self.write_waits.q.val() && !self.awready.val();

        self.w.next = self.beat.q.val();
        self.pads.next = self.is_dead.val() || !self.in_data.q.val();
        self.loads.next = self.owes_data.q.val()
            && (self.wready.val() || !self.beat.q.val().valid)
            && (self.received.val().valid || self.pads.val());
        self.beat.d.next.valid =
            self.loads.val() || (self.beat.q.val().valid && !self.wready.val());
        if self.loads.val() {
            self.beat.d.next.last = !self.beats_left.q.val().any();
            self.beat.d.next.strb = self.received.val().keep;
            self.beat.d.next.data = self.received.val().data;
            if self.pads.val() {
                self.beat.d.next.strb = 0.into();
                self.beat.d.next.data = 0.into();
            }
            self.beats_left.d.next = self.beats_left.q.val() - 1;
            self.owes_data.d.next = self.beats_left.q.val().any();
        }
        if self.issues.val() {
            self.held.d.next = self.command.val();
            self.was_exclusive.d.next = self.locks.val();
            self.write_waits.d.next = self.writes.val();
            self.owes_data.d.next = self.writes.val();
            self.beats_left.d.next = self.header.val().len;
        }

        self.received_ready.next =
            self.received.val().valid && (self.has_more.val() || self.admits.val());
        if self.in_data.q.val() {
            self.received_ready.next = self.received.val().valid
                && (self.loads.val() || self.is_dead.val() || !self.owes_data.q.val());
            self.in_data.d.next = !(self.received_ready.val() && self.received.val().last);
        } else if self.admits.val() {
            self.in_data.d.next = !self.received.val().last;
            self.upper.d.next = 0.into();
        } else if self.received_ready.val() {
            self.upper.d.next = self.words.val().get_bits::<FIT>(0);
        }
        self.moves.next = (self.ar.val().valid && self.arready.val())
            || (self.write_waits.q.val() && self.awready.val())
            || (self.beat.q.val().valid && self.wready.val())
            || (self.owes_data.q.val() && !self.beat.q.val().valid);
    }
}
