use super::crc::{Kinds, PacketCrc};
use crate::rtl::prelude::*;
use flitsmith_formats::{
    FabricParams, Flit, FlitRecord, LinkSymbol, LinkWord, PACKET_CRC, PacketParams, RetryParams,
    symbol_kind,
};

symbols! {
    /// The parts of a packet, and what lies between two.
    Parts {
        gap = 0,
        flit = 1,
        status = 2,
        crc = 3,
    }
}

/// Gathers flits into packets, and cuts those into symbols. A packet goes on while a flit is at hand, up to a limit, or to
/// the end of a frame near that. With no flit to send, it sends the status alone, over and over.
///
/// A flit that finds the link idle cuts such a packet short, and goes with nothing but its CRC. The first flit of a replay
/// also ends its packet, so that a noisy link still makes progress.
///
/// A flit's first symbol is on show a cycle after it is taken. It has a register for a flit or the status.
#[derive(LogicBlock, Documented)]
pub(super) struct Packer {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// What the link layer has to say. Its payload is a flit or zero.
    pub(super) told: Wire<In, LinkWord>,
    /// The link is up.
    pub(super) is_up: Bit<In>,
    /// What it says until then.
    pub(super) hello: Wire<In>,
    /// The flit in `told`, if there is one, is taken at this edge.
    pub(super) takes: Bit<Out>,
    /// Spoils the CRC of the packet.
    pub(super) flip: Wire<In>,
    /// The symbol that is next.
    pub(super) symbol: Wire<Out, LinkSymbol>,
    /// That is taken at this edge.
    pub(super) is_taken: Bit<In>,

    /// The record that is being sent, and the symbols of it that follow this one.
    held: Reg,
    left: Reg,
    sending: Reg,
    pieces: Vec<Wire<Local>>,
    ends_frame: Reg<bool>,
    /// The flits in this packet; no more may join them; it has no status.
    count: Reg,
    is_closed: Reg<bool>,
    is_bare: Reg<bool>,
    /// The status has gone by itself since the last flit, before this cycle and with it.
    was_idle: Reg<bool>,
    is_idle: Bit<Local>,
    last_epoch: Reg<bool>,
    spoils: Reg,
    crc: Reg,
    next_crc: PacketCrc,
    flit: Wire<Local, Flit>,
    record: Wire<Local, FlitRecord>,
    needs_head: Bit<Local>,
    /// A flit can follow this symbol: in the same packet; as the first of the next.
    is_open: Bit<Local>,
    is_between: Bit<Local>,

    /// The last values of `left`.
    body_left: Const,
    flit_left: Const,
    status_left: Const,
    crc_left: Const,
    last_count: Const,
    enough_count: Const,
    inherited: Const,
    compared: Const,
    first_crc: Const,
    payload_bits: Const,
    crc_bits: Const,
    has_gaps: Const<bool>,
    has_long_crc: Const<bool>,
    part: Parts,
    kind: Kinds,
    _record_bits: usize,
    _status_bits: usize,
    _held_bits: usize,
    _sum_bits: usize,
    _payload_bits: usize,
}

impl Packer {
    pub(super) fn new(fabric: &FabricParams, retry: &RetryParams, sizes: &PacketParams) -> Self {
        let (word, record) = (LinkWord::shape(fabric, retry), FlitRecord::shape(fabric, retry));
        let (payload_bits, held_symbols) =
            (sizes.payload_bits, sizes.flit_symbols.max(sizes.status_symbols));
        let left_bits = index_bits(held_symbols.max(sizes.crc_symbols()));
        let head_low = record.body_bits() + record.seq.bits();
        Self {
            about: About::of::<Self>("packer"),
            clock: Wire::default(),
            told: Wire::like(&word),
            is_up: Bit::default(),
            hello: Wire::new(retry.hello_bits(fabric)),
            takes: Bit::default(),
            flip: Wire::new(fabric.has_flips.into()),
            symbol: Wire::like(&sizes.symbol()),
            is_taken: Bit::default(),
            held: Reg::data(&Word::zero(held_symbols * payload_bits)),
            left: Reg::new(left_bits),
            sending: Reg::new(2),
            pieces: many(1 << left_bits, || Wire::new(payload_bits)),
            ends_frame: Reg::data(&false),
            count: Reg::new(index_bits(sizes.most_flits + 1)),
            is_closed: Reg::data(&false),
            is_bare: Reg::data(&false),
            was_idle: Reg::default(),
            is_idle: Bit::default(),
            last_epoch: Reg::default(),
            spoils: Reg::new(fabric.has_flips.into()),
            crc: Reg::data(&Word::zero(PACKET_CRC.bits)),
            next_crc: PacketCrc::new(sizes),
            flit: Wire::like(&Flit::on_link(fabric)),
            record: Wire::like(&record),
            needs_head: Bit::default(),
            is_open: Bit::default(),
            is_between: Bit::default(),
            body_left: Const::new(sizes.body_symbols - 1),
            flit_left: Const::new(sizes.flit_symbols - 1),
            status_left: Const::new(sizes.status_symbols - 1),
            crc_left: Const::new(sizes.crc_symbols() - 1),
            last_count: Const::new(sizes.most_flits - 1),
            enough_count: Const::new(sizes.enough_flits() - 1),
            inherited: Const::new(record.inherited()),
            compared: Const::new(!Word::zero(record.bits()) << head_low),
            first_crc: Const::new(PacketCrc::first()),
            payload_bits: Const::new(payload_bits),
            crc_bits: Const::new(PACKET_CRC.bits),
            has_gaps: Const::new(sizes.phy.drops_gaps()),
            has_long_crc: Const::new(sizes.crc_symbols() > 1),
            part: Parts::new(2),
            kind: Kinds::new(symbol_kind::BITS),
            _record_bits: record.bits(),
            _status_bits: word.status_bits(),
            _held_bits: held_symbols * payload_bits,
            _sum_bits: PACKET_CRC.bits + payload_bits,
            _payload_bits: payload_bits,
        }
    }
}

impl Logic for Packer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, left, sending, ends_frame, count, is_closed, is_bare);
        dff_setup!(self, clock, was_idle, last_epoch, spoils, crc);
        for k in 0..self.pieces.len() {
            self.pieces[k].next =
                self.held.q.val().get_bits::<FIT>(k * self.payload_bits.val().index());
        }
        self.symbol.next.payload = self.pieces[self.left.q.val().index()].val();
        self.symbol.next.kind = self.kind.end.val();
        if self.sending.q.val() == self.part.gap.val() {
            self.symbol.next.payload = !bits(0, self._payload_bits);
        } else if self.sending.q.val() == self.part.crc.val() {
            self.symbol.next.payload = bits(
                (bits(self.crc.q.val(), self._sum_bits) << self.payload_bits.val())
                    >> self.crc_bits.val(),
                self._payload_bits,
            ) ^ self.spoils.q.val();
        } else if self.ends_frame.q.val() {
            self.symbol.next.kind = self.kind.last.val();
        } else {
            self.symbol.next.kind = self.kind.beat.val();
        }
        if self.left.q.val().any() || self.sending.q.val() == self.part.status.val() {
            self.symbol.next.kind = self.kind.more.val();
        }
        self.next_crc.earlier.next = self.crc.q.val();
        self.next_crc.symbol.next = self.symbol.val();

        self.flit.next = bits_as(self.told.val().payload, &self.flit);
        self.record.next.data = self.flit.val().data;
        self.record.next.user = self.flit.val().user;
        self.record.next.check = self.flit.val().check;
        self.record.next.seq = self.told.val().seq;
        self.record.next.epoch = self.told.val().epoch;
        self.record.next.vc = self.flit.val().vc;
        self.record.next.header = self.flit.val().header;
        self.record.next.keep = self.flit.val().keep;
        self.record.next.reduction = self.flit.val().reduction;
        self.record.next.group = self.flit.val().group;
        // Only a replay breaks the sequence, and that changes the epoch.
        self.needs_head.next = self.flit.val().reduction.collective.any()
            || (self.record.val().to_bits() & self.compared.val())
                != (bits(self.held.q.val(), self._record_bits) & self.inherited.val());

        self.is_open.next = self.sending.q.val() == self.part.flit.val()
            && !self.left.q.val().any()
            && !self.is_closed.q.val();
        self.is_between.next = self.sending.q.val() == self.part.gap.val()
            || (self.symbol.val().kind == self.kind.end.val() && !self.has_gaps.val());
        self.is_idle.next = self.was_idle.q.val()
            || (self.sending.q.val() == self.part.crc.val()
                && !self.left.q.val().any()
                && !self.count.q.val().any());
        self.takes.next = self.is_taken.val() && (self.is_open.val() || self.is_between.val());

        if self.is_taken.val() {
            self.was_idle.d.next = self.is_idle.val();
            self.crc.d.next = self.next_crc.later.val();
            if self.symbol.val().kind == self.kind.end.val() {
                self.crc.d.next = self.first_crc.val();
                self.count.d.next = 0.into();
            }
            if self.takes.val() && self.flit.val().valid {
                self.sending.d.next = self.part.flit.val();
                self.held.d.next = self.record.val().into();
                self.ends_frame.d.next = self.flit.val().last;
                self.left.d.next = self.flit_left.val();
                self.count.d.next = 1.into();
                self.is_closed.d.next = self.last_count.val() == 0;
                if self.is_open.val() {
                    self.count.d.next = self.count.q.val() + 1;
                    self.is_closed.d.next = self.count.q.val() == self.last_count.val()
                        || (self.flit.val().last && self.count.q.val() >= self.enough_count.val());
                    if !self.needs_head.val() {
                        self.left.d.next = self.body_left.val();
                    }
                }
                if self.is_idle.val() || self.told.val().epoch != self.last_epoch.q.val() {
                    self.is_closed.d.next = true;
                }
                self.is_bare.d.next = self.is_idle.val();
                self.was_idle.d.next = false;
                self.last_epoch.d.next = self.told.val().epoch;
            } else if self.sending.q.val() == self.part.status.val()
                && self.was_idle.q.val()
                && self.flit.val().valid
                && (self.left.q.val().any() || self.has_long_crc.val())
            {
                self.sending.d.next = self.part.gap.val();
                self.left.d.next = 0.into();
            } else if self.left.q.val().any() {
                self.left.d.next = self.left.q.val() - 1;
            } else if self.sending.q.val() == self.part.status.val()
                || (self.sending.q.val() == self.part.flit.val() && self.is_bare.q.val())
            {
                self.sending.d.next = self.part.crc.val();
                self.left.d.next = self.crc_left.val();
                self.spoils.d.next = self.flip.val();
            } else if self.sending.q.val() == self.part.crc.val() && self.has_gaps.val() {
                self.sending.d.next = self.part.gap.val();
            } else {
                self.sending.d.next = self.part.status.val();
                self.left.d.next = self.status_left.val();
                self.held.d.next = bits(self.told.val(), self._status_bits);
                if !self.is_up.val() {
                    self.held.d.next =
                        (bits(self.hello.val(), self._held_bits) << 1) | self.told.val().state;
                }
            }
        }
    }
}
