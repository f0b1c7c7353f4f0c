use super::bundles::{AxiIn, Command, Response};
use super::decoder::Decoder;
use super::replies::Replies;
use crate::interface::edge::{Beat, FrameStore};
use crate::rtl::prelude::*;
use flitsmith_formats::{BeatShape, BusParams, BusShape, ReplyMarks, RequestHeader, Window};

/// The network interface of a manager. It turns each transaction into a frame for the subordinate that
/// has its address, and the replies into read data and write responses. Reads and writes take turns,
/// and neither waits for the other's replies. A write leaves only once all its data is here, so a
/// manager that pauses holds nothing in the fabric.
///
/// A read is offered to the fabric in the cycle that it comes, and is taken from the manager in the
/// next. The buffers hold two of the longest bursts each.
#[derive(LogicBlock, Documented)]
pub(crate) struct ManagerInterface {
    about: About,
    clock: Wire<In, Clock>,
    /// The bus from the manager.
    from: AxiIn,
    /// A beat of a request.
    sent: Wire<Out, Beat>,
    /// The fabric takes that beat at this edge.
    sent_ready: Bit<In>,
    /// A reply.
    received: Wire<In, Beat>,
    /// That reply is taken at this edge.
    received_ready: Bit<Out>,
    decoder: Decoder,
    reads: Replies,
    writes: Replies,
    /// Without bursts, the manager holds the one beat of a write itself.
    store: Optional<FrameStore>,
    serves_writes: Reg<bool>,
    /// The words of the header that have gone before its lowest.
    words_sent: Reg,
    in_data: Reg<bool>,
    /// The address of a read, that of a write, and a beat without a store, have been passed on.
    read_is_sent: Reg<bool>,
    write_is_sent: Reg<bool>,
    beat_is_sent: Reg<bool>,
    command: Wire<Local, Command>,
    header: Wire<Local, RequestHeader>,
    /// The header's words, the highest first.
    words: Vec<Wire<Local>>,
    /// The bit that says that more words follow, and the word.
    flit: Vec<Wire<Local>>,
    /// Write data as the manager offers it, and as it can leave.
    offered: Wire<Local, Beat>,
    beat: Wire<Local, Beat>,
    marks: Wire<Local, ReplyMarks>,
    is_whole: Bit<Local>,
    can_read: Bit<Local>,
    can_write: Bit<Local>,
    asks: Bit<Local>,
    has_more: Bit<Local>,
    /// A word of the header leaves; so does its lowest; a beat of data; the last of the request.
    word_leaves: Bit<Local>,
    reserves: Bit<Local>,
    beat_leaves: Bit<Local>,
    finishes: Bit<Local>,
    /// By word: its lowest bit in the header.
    word_start: Vec<Const>,
    last_word: Const,
    word_bits: Const,
    data_bits: Const,
    full_size: Const,
}

impl ManagerInterface {
    pub(crate) fn new(
        buses: &BusParams,
        bus: BusShape,
        windows: &[Window],
        timeout: usize,
    ) -> Self {
        let (words, word_bits) = (RequestHeader::words(buses), buses.word_bits());
        let stored = BeatShape { bytes: bus.bytes, ..BeatShape::default() };
        let beats = 2 << bus.len_bits;
        Self {
            about: About::of::<Self>("manager_interface").keeping(if words > 1 {
                &["command", "has_more", "asks"]
            } else {
                &[]
            }),
            clock: Wire::default(),
            from: AxiIn::new(bus),
            sent: Wire::like(&Beat::shape(buses.sent)),
            sent_ready: Bit::default(),
            received: Wire::like(&Beat::shape(buses.received)),
            received_ready: Bit::default(),
            decoder: Decoder::new(windows, bus.address_bits, buses.sent.peer),
            reads: Replies::new(buses, &Response::of_read(bus), bus.len_bits, timeout),
            writes: Replies::new(buses, &Response::of_write(bus), 0, timeout),
            store: optional(bus.len_bits > 0, || {
                FrameStore::screening(stored, beats, buses.memory)
            }),
            serves_writes: Reg::default(),
            words_sent: Reg::new(index_bits(words)),
            in_data: Reg::default(),
            read_is_sent: Reg::default(),
            write_is_sent: Reg::default(),
            beat_is_sent: Reg::default(),
            command: Wire::like(&Command::shape(bus)),
            header: Wire::like(&RequestHeader::shape(buses)),
            words: many(words, || Wire::new(word_bits)),
            flit: [1, word_bits].map(Wire::new).into(),
            offered: Wire::like(&Beat::shape(stored)),
            beat: Wire::like(&Beat::shape(stored)),
            marks: Wire::like(&ReplyMarks::shape()),
            is_whole: Bit::default(),
            can_read: Bit::default(),
            can_write: Bit::default(),
            asks: Bit::default(),
            has_more: Bit::default(),
            word_leaves: Bit::default(),
            reserves: Bit::default(),
            beat_leaves: Bit::default(),
            finishes: Bit::default(),
            word_start: (0..words).rev().map(|word| Const::new(word * word_bits)).collect(),
            last_word: Const::new(words - 1),
            word_bits: Const::new(word_bits),
            data_bits: Const::new(8 * bus.bytes),
            full_size: Const::new(bits(bus.size(), 3)),
        }
    }
}

impl Logic for ManagerInterface {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, serves_writes, words_sent, in_data);
        dff_setup!(self, clock, read_is_sent, write_is_sent, beat_is_sent);
        clock!(self, clock, reads, writes);
        self.offered.next = bits_as(0, &self.offered);
        self.offered.next.valid = self.from.w.val().valid;
        self.offered.next.last = self.from.w.val().last;
        self.offered.next.keep = self.from.w.val().strb;
        self.offered.next.data = self.from.w.val().data;
        self.beat.next = self.offered.val();
        self.beat.next.valid = self.from.w.val().valid && !self.beat_is_sent.q.val();
        self.beat.next.last = true;
        self.from.wready.next = self.beat_is_sent.q.val();
        if self.store.present.val() {
            clock!(self, clock, store);
            self.store.from.next = self.offered.val();
            self.store.to_ready.next = self.beat_leaves.val();
            self.from.wready.next = self.store.from_ready.val();
            self.beat.next = self.store.to.val();
        }

        self.command.next = self.from.ar.val();
        if self.serves_writes.q.val() {
            self.command.next = self.from.aw.val();
        }
        self.decoder.address.next = self.command.val().addr;
        self.header.next.writes = self.serves_writes.q.val();
        self.header.next.len = self.command.val().len;
        self.header.next.prot = self.command.val().prot;
        self.header.next.cache = self.command.val().cache;
        self.header.next.offset = self.command.val().addr.get_bits::<FIT>(0);
        self.header.next.shrink =
            (self.full_size.val() - self.command.val().size).get_bits::<FIT>(0);
        self.header.next.mode = self.command.val().burst ^ 1;
        self.header.next.lock = self.command.val().lock.into();
        self.header.next.id = 0.into();
        if self.command.val().lock {
            self.header.next.id = self.command.val().id;
        }
        for k in 0..self.words.len() {
            self.words[k].next =
                self.header.val().to_bits().get_bits::<FIT>(self.word_start[k].val().index());
        }
        self.has_more.next = self.words_sent.q.val() != self.last_word.val()
            && (self.header.val().to_bits() >> self.word_bits.val()).any();
        self.flit[0].next = self.has_more.val().into();
        self.flit[1].next = self.words[self.last_word.val().index()].val();
        for k in 0..self.last_word.val().index() {
            if self.has_more.val() && self.words_sent.q.val() == k {
                self.flit[1].next = self.words[k].val();
            }
        }

        self.can_read.next = self.from.ar.val().valid && !self.read_is_sent.q.val();
        self.can_write.next =
            self.from.aw.val().valid && !self.write_is_sent.q.val() && self.beat.val().valid;
        self.asks.next = self.can_read.val() && self.reads.admits.val();
        self.sent.next.user = self.reads.tag.val();
        if self.serves_writes.q.val() {
            self.asks.next =
                self.can_write.val() && self.writes.admits.val() && !self.in_data.q.val();
            self.sent.next.user = self.writes.tag.val();
        }
        self.word_leaves.next =
            self.asks.val() && (self.sent_ready.val() || !self.decoder.target.val().is_mapped);
        self.reserves.next = self.word_leaves.val() && !self.has_more.val();
        self.beat_leaves.next =
            self.in_data.q.val() && (self.sent_ready.val() || !self.writes.was_mapped.val());
        self.sent.next.valid = self.asks.val() && self.decoder.target.val().is_mapped;
        self.sent.next.last = !self.has_more.val() && !self.serves_writes.q.val();
        self.sent.next.ordered = 1.into();
        self.sent.next.error = 0.into();
        self.sent.next.peer = self.decoder.target.val().endpoint;
        self.sent.next.data = self.flit.val().get_bits::<FIT>(0);
        self.sent.next.keep = self.flit.val().get_bits::<FIT>(self.data_bits.val().index());
        self.finishes.next = self.reserves.val() && !self.serves_writes.q.val();
        if self.in_data.q.val() {
            self.sent.next.valid = self.writes.was_mapped.val();
            self.sent.next.last = self.beat.val().last;
            self.sent.next.data = self.beat.val().data;
            self.sent.next.keep = self.beat.val().keep;
            self.finishes.next = self.beat_leaves.val() && self.beat.val().last;
            self.in_data.d.next = !self.finishes.val();
        } else if self.reserves.val() {
            self.words_sent.d.next = 0.into();
            self.in_data.d.next = self.serves_writes.q.val();
        } else if self.word_leaves.val() {
            self.words_sent.d.next = self.words_sent.q.val() + 1;
        }
        if self.finishes.val() || !(self.asks.val() || self.in_data.q.val()) {
            self.serves_writes.d.next = self.can_write.val();
            if self.serves_writes.q.val() {
                self.serves_writes.d.next = self.from.aw.val().valid && !self.can_read.val();
            }
        }
        self.read_is_sent.d.next = self.reserves.val() && !self.serves_writes.q.val();
        self.write_is_sent.d.next = self.reserves.val() && self.serves_writes.q.val();
        self.beat_is_sent.d.next = self.beat_leaves.val();
        self.from.arready.next = self.read_is_sent.q.val();
        self.from.awready.next = self.write_is_sent.q.val();

        self.marks.next = bits_as(self.received.val().keep, &self.marks);
        self.is_whole.next = self.received.val().valid && !self.received.val().error.any();
        self.received_ready.next = self.reads.takes.val() && self.writes.takes.val();

        self.reads.target.next = self.decoder.target.val();
        self.reads.request.next.id = self.from.ar.val().id;
        self.reads.request.next.len = self.from.ar.val().len;
        self.reads.is_sending.next = self.asks.val() && !self.serves_writes.q.val();
        self.reads.reserves.next = self.reserves.val() && !self.serves_writes.q.val();
        self.reads.is_offered.next = self.is_whole.val() && !self.marks.val().writes;
        self.reads.offered.next.resp = self.marks.val().resp;
        self.reads.offered.next.data = self.received.val().data;
        self.reads.offered_tag.next = self.received.val().user.get_bits::<FIT>(0);
        self.reads.ready.next = self.from.rready.val();
        self.from.r.next = self.reads.response.val();

        self.writes.target.next = self.decoder.target.val();
        self.writes.request.next.id = self.from.aw.val().id;
        self.writes.request.next.len = 0.into();
        self.writes.is_sending.next =
            (self.asks.val() && self.serves_writes.q.val()) || self.in_data.q.val();
        self.writes.reserves.next = self.reserves.val() && self.serves_writes.q.val();
        self.writes.is_offered.next = self.is_whole.val() && self.marks.val().writes;
        self.writes.offered.next.resp = self.marks.val().resp;
        self.writes.offered.next.data = 0.into();
        self.writes.offered_tag.next = self.received.val().user.get_bits::<FIT>(0);
        self.writes.ready.next = self.from.bready.val();
        self.from.b.next = self.writes.response.val();
    }
}
