use super::crc::{Kinds, PacketCrc};
use crate::bundles::Upsets;
use crate::parts::Store;
use crate::rtl::prelude::*;
use flitsmith_formats::{
    FabricParams, Flit, FlitRecord, LinkSymbol, LinkWord, Memory, PACKET_CRC, PacketParams,
    RetryParams, link_state, symbol_kind,
};

/// Puts symbols together again. It keeps the flits of a packet until its CRC holds, and then offers one in each cycle.
///
/// The status is on show a cycle after the packet's last symbol, and the first flit a cycle after that. It has a RAM for
/// the flits of one packet.
#[derive(LogicBlock, Documented)]
pub(super) struct Unpacker {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// There is a `symbol`.
    pub(super) arrives: Bit<In>,
    /// From the far end.
    pub(super) symbol: Wire<In, LinkSymbol>,
    /// FEC has put that right.
    pub(super) was_wrong: Bit<In>,
    /// A packet has ended whose CRC holds.
    pub(super) good: Bit<Out>,
    /// FEC has put some of that right.
    pub(super) corrected: Bit<Out>,
    /// One has ended whose CRC fails.
    pub(super) garbled: Bit<Out>,
    /// The status in that packet. If it has none, the far end is up.
    pub(super) heard: Wire<Out, LinkWord>,
    /// It has one.
    pub(super) has_status: Bit<Out>,
    /// The far end's signature and the state of its tables, if it is not up.
    pub(super) far_hello: Wire<Out>,
    /// Both ends are up, or this one is about to be, and `good` is high.
    pub(super) live: Bit<In>,
    /// This end is up.
    pub(super) is_up: Bit<In>,
    /// There is an `offer`.
    pub(super) offers: Bit<Out>,
    /// For the receiver: a sequence number, an epoch, and a flit or zero.
    pub(super) offer: Wire<Out, LinkWord>,
    /// The ECC errors that were found in this cycle.
    pub(super) upsets: Wire<Out, Upsets>,

    /// The last payloads, the newest lowest; the kind of that one; and the symbols of its record so far.
    window: Reg,
    newest: Reg,
    length: Reg,
    is_new: Reg<bool>,
    has_correction: Reg<bool>,
    crc: Reg,
    next_crc: PacketCrc,
    /// The flit that has ended, and the head of one that would follow it.
    record: Wire<Local, FlitRecord>,
    expected: Reg<FlitRecord>,
    status: Wire<Local>,
    is_judged: Bit<Local>,

    /// It has the flits from `fetched` to `written`. Those up to `checked` are good.
    flits: Store,
    written: Reg,
    checked: Reg,
    fetched: Reg,
    stores: Bit<Local>,
    next_fetched: Wire<Local>,
    has_flits: Bit<Local>,
    has_checked: Bit<Local>,
    stored: Wire<Local, FlitRecord>,
    flit: Wire<Local, Flit>,

    flit_symbols: Const,
    tail_symbols: Const,
    most_flits: Const,
    payload_bits: Const,
    status_low: Const,
    body: Const,
    inherited: Const,
    first_crc: Const,
    up: Const,
    block_ram: Const<bool>,
    ecc: Const<bool>,
    kind: Kinds,
    _record_bits: usize,
    _word_bits: usize,
}

impl Unpacker {
    pub(super) fn new(fabric: &FabricParams, retry: &RetryParams, sizes: &PacketParams) -> Self {
        let (word, record) = (LinkWord::shape(fabric, retry), FlitRecord::shape(fabric, retry));
        let (payload_bits, longest) =
            (sizes.payload_bits, sizes.flit_symbols.max(sizes.tail_symbols()));
        let depth = (sizes.most_flits + 2).next_power_of_two();
        let (memory, pointer) = (fabric.replay_memory(depth), || Reg::new(index_bits(depth)));
        let payload = fabric.router.ecc.then_some(1..1 + record.body_bits());
        Self {
            about: About::of::<Self>("unpacker"),
            clock: Wire::default(),
            arrives: Bit::default(),
            symbol: Wire::like(&sizes.symbol()),
            was_wrong: Bit::default(),
            good: Bit::default(),
            corrected: Bit::default(),
            garbled: Bit::default(),
            heard: Wire::like(&word),
            has_status: Bit::default(),
            far_hello: Wire::new(retry.hello_bits(fabric)),
            live: Bit::default(),
            is_up: Bit::default(),
            offers: Bit::default(),
            offer: Wire::like(&word),
            upsets: Wire::like(&Upsets::NONE),
            window: Reg::data(&Word::zero(longest * payload_bits)),
            newest: Reg::reset_to(&bits(usize::from(symbol_kind::END), symbol_kind::BITS)),
            length: Reg::new(index_bits(longest + 2)),
            is_new: Reg::default(),
            has_correction: Reg::default(),
            crc: Reg::data(&Word::zero(PACKET_CRC.bits)),
            next_crc: PacketCrc::new(sizes),
            record: Wire::like(&record),
            expected: Reg::data(&record),
            status: Wire::new(sizes.status_symbols * payload_bits),
            is_judged: Bit::default(),
            flits: Store::new(memory, depth, 1 + record.bits(), payload),
            written: pointer(),
            checked: pointer(),
            fetched: pointer(),
            stores: Bit::default(),
            next_fetched: Wire::new(index_bits(depth)),
            has_flits: Bit::default(),
            has_checked: Bit::default(),
            stored: Wire::like(&record),
            flit: Wire::like(&Flit::on_link(fabric)),
            flit_symbols: Const::new(sizes.flit_symbols),
            tail_symbols: Const::new(sizes.tail_symbols()),
            most_flits: Const::new(sizes.most_flits),
            payload_bits: Const::new(payload_bits),
            status_low: Const::new(sizes.crc_symbols() * payload_bits),
            body: Const::new(!(!Word::zero(record.bits()) << record.body_bits())),
            inherited: Const::new(record.inherited()),
            first_crc: Const::new(PacketCrc::first()),
            up: Const::new(usize::from(link_state::UP)),
            block_ram: Const::new(memory == Memory::Block),
            ecc: Const::new(fabric.router.ecc),
            kind: Kinds::new(symbol_kind::BITS),
            _record_bits: record.bits(),
            _word_bits: 1 + record.bits(),
        }
    }
}

impl Logic for Unpacker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, window, newest, length, is_new, has_correction, crc, expected);
        self.is_new.d.next = self.arrives.val();
        self.next_crc.symbol.next = self.symbol.val();
        self.next_crc.earlier.next = self.crc.q.val();
        if self.newest.q.val() == self.kind.end.val() {
            self.next_crc.earlier.next = self.first_crc.val();
        }
        if self.arrives.val() {
            self.window.d.next =
                (self.window.q.val() << self.payload_bits.val()) | self.symbol.val().payload;
            self.newest.d.next = self.symbol.val().kind;
            self.crc.d.next = self.next_crc.later.val();
            self.has_correction.d.next = self.was_wrong.val()
                || (self.has_correction.q.val() && self.newest.q.val() != self.kind.end.val());
            self.length.d.next = 1.into();
            if self.newest.q.val() == self.kind.more.val() {
                self.length.d.next = self.length.q.val() + !self.length.q.val().all();
            }
        }

        dff_setup!(self, clock, written, checked, fetched);
        self.record.next = bits_as(self.window.q.val(), &self.record);
        if self.length.q.val() != self.flit_symbols.val() {
            self.record.next = bits_as(
                (bits(self.window.q.val(), self._record_bits) & self.body.val())
                    | self.expected.q.val().to_bits(),
                &self.record,
            );
        }
        self.flits.clk.next = self.clock.val().clk;
        self.stores.next = self.is_new.q.val()
            && (self.newest.q.val() == self.kind.beat.val()
                || self.newest.q.val() == self.kind.last.val())
            && self.written.q.val() - self.checked.q.val() != self.most_flits.val();
        self.flits.write.next = self.stores.val();
        self.flits.write_address.next = self.written.q.val();
        self.flits.write_data.next = (bits(self.record.val(), self._word_bits) << 1)
            | (self.newest.q.val() == self.kind.last.val());
        self.flits.flips.next = 0.into();
        if self.stores.val() {
            self.written.d.next = self.written.q.val() + 1;
            self.expected.d.next =
                bits_as(self.record.val().to_bits() & self.inherited.val(), &self.record);
            self.expected.d.next.seq = self.record.val().seq + 1;
        }

        self.has_flits.next = self.written.q.val() != self.checked.q.val();
        self.has_status.next = self.length.q.val() == self.tail_symbols.val();
        self.is_judged.next = self.is_new.q.val()
            && self.newest.q.val() == self.kind.end.val()
            && (self.has_flits.val() || self.has_status.val());
        self.good.next = self.is_judged.val() && !self.crc.q.val().any();
        self.garbled.next = self.is_judged.val() && self.crc.q.val().any();
        self.corrected.next = self.good.val() && self.has_correction.q.val();
        self.status.next = self.window.q.val().get_bits::<FIT>(self.status_low.val().index());
        self.far_hello.next = self.status.val().get_bits::<FIT>(1);
        self.heard.next = bits_as(self.status.val(), &self.heard);
        if !self.has_status.val() {
            self.heard.next.state = self.up.val();
        }
        if self.live.val() {
            self.checked.d.next = self.written.q.val();
        } else if self.is_judged.val() {
            self.written.d.next = self.checked.q.val();
        }

        self.has_checked.next = self.fetched.q.val() != self.checked.q.val();
        self.next_fetched.next = self.fetched.q.val() + self.has_checked.val();
        self.fetched.d.next = self.next_fetched.val();
        self.flits.read.next = true;
        self.flits.read_address.next = self.fetched.q.val();
        if self.block_ram.val() {
            self.flits.read_address.next = self.next_fetched.val();
        }
        self.flits.used.next = self.has_checked.val();
        self.upsets.next = self.flits.upsets.val();
        self.stored.next = bits_as(self.flits.read_data.val() >> 1, &self.stored);
        self.flit.next.valid = self.has_checked.val();
        self.flit.next.last = self.flits.read_data.val().get_bit(0);
        self.flit.next.data = self.stored.val().data;
        self.flit.next.user = self.stored.val().user;
        self.flit.next.check = self.stored.val().check;
        self.flit.next.vc = self.stored.val().vc;
        self.flit.next.header = self.stored.val().header;
        self.flit.next.keep = self.stored.val().keep;
        self.flit.next.reduction = self.stored.val().reduction;
        self.flit.next.group = self.stored.val().group;
        if self.ecc.val() && self.upsets.val().failed {
            self.flit.next.header.error = 1.into();
        }

        // The number in a status shows a gap only once the flits before it have passed.
        self.offers.next = self.live.val() && !self.has_flits.val();
        self.offer.next = self.heard.val();
        self.offer.next.payload = self.flit.val().into();
        if self.has_checked.val() {
            self.offers.next = self.is_up.val();
            self.offer.next.seq = self.stored.val().seq;
            self.offer.next.epoch = self.stored.val().epoch;
        }
    }
}
