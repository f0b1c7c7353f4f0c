use super::bundles::{Failures, Response};
use super::decoder::Target;
use crate::parts::{Fifo, Timeout};
use crate::rtl::prelude::*;
use flitsmith_formats::{BusParams, EPOCH_BITS, Memory};

/// Up to this many replies are kept in LUT RAM.
const MOST_LUT_BEATS: usize = 32;

record! {
    /// A transaction that has not been answered in full.
    Awaited {
        /// Its ID.
        id: Word,
        /// Its replies, less one.
        len: Word,
    }
}

record! {
    /// One reply.
    Reply {
        /// AXI's `resp`.
        resp: Word,
        /// The bytes that were read.
        data: Word,
    }
}

/// The replies to a manager's reads, or to its writes. A request is admitted only once there is room
/// for all its replies, so a slow manager holds nothing in the fabric. All that are awaited come from
/// one subordinate, so they come in order. Those of an address that nobody has are made here.
///
/// With a fabric that can lose frames, each reply names its place. One that is skipped, or that does
/// not come in time, is made here with SLVERR.
///
/// A reply that finds the buffer empty is on offer a cycle later, and any other two. The cost grows with the width.
#[derive(LogicBlock, Documented)]
pub(super) struct Replies {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// Where the next request would go.
    pub(super) target: Wire<In, Target>,
    /// That request.
    pub(super) request: Wire<In, Awaited>,
    /// It may be sent.
    pub(super) admits: Bit<Out>,
    /// Its tag.
    pub(super) tag: Wire<Out>,
    /// A request is on its way into the fabric.
    pub(super) is_sending: Bit<In>,
    /// Its replies are awaited from this edge on.
    pub(super) reserves: Bit<In>,
    /// The last request went to a subordinate.
    pub(super) was_mapped: Bit<Out>,
    /// The fabric offers a reply that is whole.
    pub(super) is_offered: Bit<In>,
    /// That reply.
    pub(super) offered: Wire<In, Reply>,
    /// Its tag.
    pub(super) offered_tag: Wire<In>,
    /// It is taken at this edge.
    pub(super) takes: Bit<Out>,
    /// For the manager.
    pub(super) response: Wire<Out, Response>,
    /// The manager takes it at this edge.
    pub(super) ready: Bit<In>,
    awaited: Optional<Fifo<Awaited>>,
    timeout: Optional<Timeout>,
    ram: Ram,
    /// These have a bit more than an address. Replies up to `reserved` are asked for.
    reserved: Reg,
    arrived: Reg,
    fetched: Reg,
    current: Reg<Target>,
    /// The RAM's output is on offer.
    showing: Reg<bool>,
    /// A reply that has gone past the RAM is on offer.
    has_direct: Reg<bool>,
    direct: Reg<Reply>,
    beat: Reg,
    /// It has given up on all that it awaits.
    failing: Reg<bool>,
    epoch: Reg,
    was_reset: Reg<bool>,
    /// Of the fabric's reply: its epoch, its place, and how many before it have not come.
    its_epoch: Wire<Local>,
    its_place: Wire<Local>,
    skipped: Wire<Local>,
    tag_parts: Vec<Wire<Local>>,
    is_pending: Bit<Local>,
    is_wanted: Bit<Local>,
    is_next: Bit<Local>,
    fills: Bit<Local>,
    is_free: Bit<Local>,
    is_empty: Bit<Local>,
    bypasses: Bit<Local>,
    stores: Bit<Local>,
    fetch: Bit<Local>,
    ends: Bit<Local>,
    pops: Bit<Local>,
    oldest: Wire<Local, Awaited>,
    stored: Wire<Local, Reply>,
    shown: Wire<Local, Reply>,
    failure: Failures,
    /// A request is admitted while the replies that are held or awaited fit in so many bits.
    room_bits: Const,
    epoch_bits: Const,
}

impl Replies {
    /// `response` is the shape of the manager's channel.
    pub(super) fn new(
        buses: &BusParams,
        response: &Response,
        len_bits: usize,
        timeout: usize,
    ) -> Self {
        let awaited = Awaited { id: response.id.clone(), len: Word::zero(len_bits) };
        let reply = Reply { resp: response.resp.clone(), data: response.data.clone() };
        let (depth, target) = (buses.reply_beats(len_bits), Target::shape(buses.sent.peer));
        let place_bits = index_bits(depth) + 1;
        let [epoch_bits, tagged_bits] =
            [EPOCH_BITS, place_bits].map(|width| if buses.is_lossy() { width } else { 0 });
        let kind = if reply.data.bits() > 0 { "read" } else { "write" };
        Self {
            about: About::of::<Self>(format!("{kind}_replies")).with("a fabric", buses.is_lossy()),
            clock: Wire::default(),
            target: Wire::like(&target),
            request: Wire::like(&awaited),
            admits: Bit::default(),
            tag: Wire::new(epoch_bits + tagged_bits),
            is_sending: Bit::default(),
            reserves: Bit::default(),
            was_mapped: Bit::default(),
            is_offered: Bit::default(),
            offered: Wire::like(&reply),
            offered_tag: Wire::new(epoch_bits + tagged_bits),
            takes: Bit::default(),
            response: Wire::like(response),
            ready: Bit::default(),
            awaited: optional(awaited.bits() > 0, || Fifo::new(&awaited, buses.transactions)),
            timeout: optional(buses.is_lossy(), || Timeout::new(1, timeout)),
            ram: match buses.memory.beyond(MOST_LUT_BEATS, depth) {
                Memory::Lut => Ram::registered(depth, reply.bits()),
                Memory::Block => Ram::new(Memory::Block, depth, reply.bits()),
            },
            reserved: Reg::new(place_bits),
            arrived: Reg::new(place_bits),
            fetched: Reg::new(place_bits),
            current: Reg::reset_to(&target),
            showing: Reg::default(),
            has_direct: Reg::default(),
            direct: Reg::data(&reply),
            beat: Reg::new(len_bits),
            failing: Reg::default(),
            epoch: Reg::data(&Word::zero(epoch_bits)).starting_at_zero(),
            was_reset: Reg::reset_to(&true).starting_at_zero(),
            its_epoch: Wire::new(epoch_bits),
            its_place: Wire::new(tagged_bits),
            skipped: Wire::new(tagged_bits),
            tag_parts: [epoch_bits, tagged_bits].map(Wire::new).into(),
            is_pending: Bit::default(),
            is_wanted: Bit::default(),
            is_next: Bit::default(),
            fills: Bit::default(),
            is_free: Bit::default(),
            is_empty: Bit::default(),
            bypasses: Bit::default(),
            stores: Bit::default(),
            fetch: Bit::default(),
            ends: Bit::default(),
            pops: Bit::default(),
            oldest: Wire::like(&awaited),
            stored: Wire::like(&reply),
            shown: Wire::like(&reply),
            failure: Failures::new(2),
            room_bits: Const::new(index_bits(depth) - usize::from(len_bits > 0)),
            epoch_bits: Const::new(epoch_bits),
        }
    }
}

impl Logic for Replies {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, reserved, arrived, fetched, current, showing, beat);
        dff_setup!(self, clock, has_direct, direct);
        dff_setup!(self, clock, failing, epoch, was_reset);
        self.is_pending.next = self.arrived.q.val() != self.reserved.q.val();
        self.admits.next =
            !((self.reserved.q.val() - self.fetched.q.val()) >> self.room_bits.val()).any()
                && (!self.is_pending.val()
                    || self.target.val().to_bits() == self.current.q.val().to_bits());
        self.was_mapped.next = self.current.q.val().is_mapped;
        if self.reserves.val() {
            self.reserved.d.next = self.reserved.q.val() + self.request.val().len + 1;
            self.current.d.next = self.target.val();
        }
        self.tag_parts[0].next = self.epoch.q.val();
        self.tag_parts[1].next = self.reserved.q.val();
        self.tag.next = self.tag_parts.val();

        self.its_epoch.next = self.offered_tag.val().get_bits::<FIT>(0);
        self.its_place.next = self.offered_tag.val().get_bits::<FIT>(self.epoch_bits.val().index());
        self.skipped.next = self.its_place.val() - self.arrived.q.val();
        self.is_wanted.next = self.is_offered.val();
        self.is_next.next = self.is_wanted.val() && !self.skipped.val().any();
        self.fills.next = self.is_pending.val() && !self.current.q.val().is_mapped;
        if self.timeout.present.val() {
            clock!(self, clock, timeout);
            self.is_wanted.next = self.is_offered.val()
                && self.current.q.val().is_mapped
                && !self.failing.q.val()
                && self.its_epoch.val() == self.epoch.q.val()
                && self.skipped.val() < self.reserved.q.val() - self.arrived.q.val();
            if self.is_pending.val()
                && (self.failing.q.val() || (self.is_wanted.val() && !self.is_next.val()))
            {
                self.fills.next = true;
            }
            self.timeout.moves.next = (!self.is_pending.val()
                || self.is_sending.val()
                || self.is_next.val()
                || self.fills.val())
            .into();
            self.failing.d.next = self.failing.q.val() && self.is_pending.val();
            self.was_reset.d.next = false;
            if self.timeout.ends.val() && self.timeout.still.val().any() {
                self.failing.d.next = true;
            }
            if !self.clock.val().rst
                && (self.was_reset.q.val()
                    || (self.timeout.ends.val() && self.timeout.still.val().any()))
            {
                self.epoch.d.next = self.epoch.q.val() + 1;
            }
            if self.failing.q.val() || self.was_reset.q.val() {
                self.admits.next = false;
            }
        }

        self.takes.next = !self.is_wanted.val() || self.is_next.val();
        self.stores.next = self.is_next.val() || self.fills.val();
        self.stored.next = self.offered.val();
        if !self.current.q.val().is_mapped {
            self.stored.next.resp = self.failure.decerr.val();
        } else if self.fills.val() {
            self.stored.next.resp = self.failure.slverr.val();
        }
        self.ram.clk.next = self.clock.val().clk;
        self.ram.write.next = self.stores.val();
        self.ram.write_address.next = self.arrived.q.val().get_bits::<FIT>(0);
        self.ram.write_data.next = self.stored.val().into();
        if self.stores.val() {
            self.arrived.d.next = self.arrived.q.val() + 1;
        }

        self.is_free.next = self.ready.val() || !self.response.val().valid;
        self.is_empty.next = self.fetched.q.val() == self.arrived.q.val();
        self.fetch.next = self.is_free.val() && !self.is_empty.val();
        self.bypasses.next = self.is_free.val() && self.is_empty.val() && self.is_next.val();
        self.ram.read.next = self.fetch.val().into();
        self.ram.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
        if self.fetch.val() || self.bypasses.val() {
            self.fetched.d.next = self.fetched.q.val() + 1;
        }
        if self.is_free.val() {
            self.showing.d.next = self.fetch.val();
            self.has_direct.d.next = self.bypasses.val();
            self.direct.d.next = self.offered.val();
        }

        self.shown.next = self.direct.q.val();
        if self.showing.q.val() {
            self.shown.next = bits_as(self.ram.read_data.val(), &self.shown);
        }
        self.response.next.valid = self.showing.q.val() || self.has_direct.q.val();
        self.response.next.resp = self.shown.val().resp;
        self.response.next.data = self.shown.val().data;
        if self.shown.val().resp.get_bit(1) {
            self.response.next.data = 0.into();
        }
        self.response.next.last = self.ends.val().into();
        self.response.next.id = self.oldest.val().id;
        self.ends.next = self.beat.q.val() == self.oldest.val().len;
        self.oldest.next = bits_as(0, &self.oldest);
        self.pops.next = self.response.val().valid && self.ready.val() && self.ends.val();
        if self.awaited.present.val() {
            clock!(self, clock, awaited);
            self.awaited.push.next = self.reserves.val();
            self.awaited.entering.next = self.request.val();
            self.awaited.pop.next = self.pops.val();
            self.oldest.next = self.awaited.head.val();
            if !self.awaited.has_room.val() {
                self.admits.next = false;
            }
        }
        if self.response.val().valid && self.ready.val() {
            self.beat.d.next = self.beat.q.val() + 1;
            if self.ends.val() {
                self.beat.d.next = 0.into();
            }
        }
    }
}
