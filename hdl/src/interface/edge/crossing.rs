use super::Beat;
use crate::parts::Store;
use crate::rtl::prelude::*;
use flitsmith_formats::{BeatShape, CROSSING_BEATS};

/// An asynchronous FIFO between two clocks. Its pointers cross in Gray code, through synchronisers,
/// and a word of its RAM is read only once its pointer has crossed.
///
/// Either side may be reset alone, for any time, as no reset moves a pointer. After the writer's
/// reset, one more beat closes the frame that was cut, with the error bit. After the reader's, all
/// that was written before is discarded, to the end of its frame.
///
/// A beat is on offer three or four of the reader's cycles after it is taken. The RAM holds 16
/// beats.
#[derive(LogicBlock, Documented)]
pub(crate) struct Crossing {
    about: About,
    /// The side that beats come from.
    writer: Wire<In, Clock>,
    /// The side that they go to.
    reader: Wire<In, Clock>,
    /// The beat that is offered. It is taken at an edge at which `from_ready` is high.
    from: Wire<In, Beat>,
    /// The stage takes a beat at this edge. It does not depend on `from`.
    from_ready: Bit<Out>,
    /// The beat that the stage offers. It stays until it is taken.
    to: Wire<Out, Beat>,
    /// The next stage takes that beat at this edge.
    to_ready: Bit<In>,
    crossing_ram: Store,
    /// A word of it: it begins a frame; it only closes one; and the beat without its valid bit.
    word: Vec<Wire<Local>>,

    /// Each side does nothing before its first reset, when its inputs mean nothing.
    writer_is_alive: Reg<bool>,
    written: Reg,
    written_gray: Reg,
    next_written: Wire<Local>,
    to_writer: Synchroniser,
    reset_to_writer: Synchroniser,
    /// A frame has begun in the RAM; the writer has been reset since.
    open: Reg<bool>,
    cut: Reg<bool>,
    /// The reader has not been out of reset since the writer's own.
    starting: Reg<bool>,
    has_room: Bit<Local>,
    takes: Bit<Local>,
    closes: Bit<Local>,

    reader_is_alive: Reg<bool>,
    fetched: Reg,
    fetched_gray: Reg,
    next_fetched: Wire<Local>,
    to_reader: Synchroniser,
    /// It is discarding up to `stale_gray`; then, up to the start of a frame.
    stale: Reg<bool>,
    stale_gray: Reg,
    hunting: Reg<bool>,
    shown: Reg<Beat>,
    head: Wire<Local, Beat>,
    is_first: Bit<Local>,
    pops: Bit<Local>,
    shows: Bit<Local>,
    spoilt: Reg<bool>,

    /// How the Gray codes of a full queue differ.
    lap: Const,
    waits: Const<bool>,
    ecc: Const<bool>,
}

impl Crossing {
    /// With `waits` it takes no beat while the reader is in reset; without, that holds only at the start.
    pub(crate) fn new(shape: BeatShape, waits: bool) -> Self {
        let (beat, width) = (Beat::shape(shape), index_bits(CROSSING_BEATS) + 1);
        let (word_bits, payload) = (beat.bits() + 1, beat.place(|it| &mut it.user));
        let payload = shape.ecc.then_some(payload.start + 1..word_bits);
        let lasting = || Reg::data(&Word::zero(width)).starting_at_zero();
        let way = if waits { "in" } else { "out" };
        Self {
            about: About::of::<Self>(format!("crossing_{way}_{}", 8 * shape.bytes)),
            writer: Wire::default(),
            reader: Wire::default(),
            from: Wire::like(&beat),
            from_ready: Bit::default(),
            to: Wire::like(&beat),
            to_ready: Bit::default(),
            crossing_ram: Store::in_ram(CROSSING_BEATS, word_bits, payload, |bits| {
                Ram::between_clocks(CROSSING_BEATS, bits)
            }),
            word: [1, 1, beat.bits() - 1].map(Wire::new).into(),
            writer_is_alive: Reg::reset_to(&true).starting_at_zero(),
            written: lasting(),
            written_gray: lasting(),
            next_written: Wire::new(width),
            to_writer: Synchroniser::new(width),
            reset_to_writer: Synchroniser::new(1),
            open: Reg::data(&false).starting_at_zero(),
            cut: Reg::reset_to(&true),
            starting: Reg::reset_to(&true),
            has_room: Bit::default(),
            takes: Bit::default(),
            closes: Bit::default(),
            reader_is_alive: Reg::reset_to(&true).starting_at_zero(),
            fetched: lasting(),
            fetched_gray: lasting(),
            next_fetched: Wire::new(width),
            to_reader: Synchroniser::new(width),
            stale: Reg::reset_to(&true).starting_at_zero(),
            stale_gray: Reg::data(&Word::zero(width)),
            hunting: Reg::reset_to(&true),
            shown: Reg::qualified(&beat),
            head: Wire::like(&beat),
            is_first: Bit::default(),
            pops: Bit::default(),
            shows: Bit::default(),
            spoilt: Reg::default(),
            lap: Const::new(3 * CROSSING_BEATS / 2),
            waits: Const::new(waits),
            ecc: Const::new(shape.ecc),
        }
    }
}

impl Logic for Crossing {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, writer, writer_is_alive, written, written_gray, open, cut, starting);
        self.to_writer.clk.next = self.writer.val().clk;
        self.to_writer.foreign.next = self.fetched_gray.q.val();
        self.reset_to_writer.clk.next = self.writer.val().clk;
        self.reset_to_writer.foreign.next = self.stale.q.val().into();
        self.starting.d.next = self.starting.q.val() && self.reset_to_writer.safe.val().any();
        self.cut.d.next = self.cut.q.val() && self.open.q.val();
        self.has_room.next = self.writer_is_alive.q.val()
            && (self.written_gray.q.val() ^ self.to_writer.safe.val()) != self.lap.val();
        self.from_ready.next = self.has_room.val()
            && !self.cut.q.val()
            && !(self.reset_to_writer.safe.val().any()
                && (self.waits.val() || self.starting.q.val()));
        self.takes.next = self.from.val().valid && self.from_ready.val() && !self.writer.val().rst;
        self.closes.next = self.has_room.val() && self.cut.q.val() && self.open.q.val();
        self.word[0].next = (!self.open.q.val()).into();
        self.word[1].next = self.cut.q.val().into();
        self.word[2].next = self.from.val().to_bits().get_bits::<FIT>(1);
        self.crossing_ram.clk.next = self.writer.val().clk;
        self.crossing_ram.write.next = self.takes.val() || self.closes.val();
        self.crossing_ram.write_address.next = self.written.q.val().get_bits::<FIT>(0);
        self.crossing_ram.write_data.next = self.word.val();
        self.crossing_ram.flips.next = 0.into();
        self.next_written.next = self.written.q.val();
        if self.takes.val() || self.closes.val() {
            self.next_written.next = self.written.q.val() + 1;
            self.open.d.next = self.takes.val() && !self.from.val().last;
        }
        self.written.d.next = self.next_written.val();
        self.written_gray.d.next = self.next_written.val() ^ (self.next_written.val() >> 1);

        dff_setup!(self, reader, reader_is_alive, fetched, fetched_gray, stale, stale_gray);
        dff_setup!(self, reader, hunting, shown, spoilt);
        self.to_reader.clk.next = self.reader.val().clk;
        self.to_reader.foreign.next = self.written_gray.q.val();
        self.crossing_ram.read.next = false;
        self.crossing_ram.used.next = false;
        self.crossing_ram.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
        self.is_first.next = self.crossing_ram.read_data.val().get_bit(0);
        self.head.next = bits_as(self.crossing_ram.read_data.val() >> 1, &self.head);
        if self.reader.val().rst {
            self.stale_gray.d.next = self.to_reader.safe.val();
        }
        self.pops.next = false;
        self.shows.next = false;
        if self.stale.q.val() {
            self.pops.next = self.fetched_gray.q.val() != self.stale_gray.q.val();
            self.stale.d.next = self.pops.val();
        } else if self.reader_is_alive.q.val()
            && !self.reader.val().rst
            && self.fetched_gray.q.val() != self.to_reader.safe.val()
        {
            self.pops.next = self.to_ready.val() || !self.shown.q.val().valid;
            self.shows.next = self.pops.val() && (self.is_first.val() || !self.hunting.q.val());
        }
        self.next_fetched.next = self.fetched.q.val() + self.pops.val();
        self.fetched.d.next = self.next_fetched.val();
        self.fetched_gray.d.next = self.next_fetched.val() ^ (self.next_fetched.val() >> 1);

        if self.to_ready.val() {
            self.shown.d.next.valid = false;
        }
        // Where a beat has its valid bit, the head has the one that says that it only closes a frame.
        if self.shows.val() && self.head.val().valid {
            self.shown.d.next.valid = true;
            self.shown.d.next.last = true;
            self.shown.d.next.error = 1.into();
            self.shown.d.next.user = 0.into();
            self.shown.d.next.keep = 0.into();
        } else if self.shows.val() {
            self.hunting.d.next = false;
            self.shown.d.next = self.head.val();
            self.shown.d.next.valid = true;
            self.spoilt.d.next =
                self.crossing_ram.is_damaged.val() || (self.spoilt.q.val() && !self.is_first.val());
        }
        self.to.next = self.shown.q.val();
        if self.ecc.val() && self.spoilt.q.val() {
            self.to.next.error = 1.into();
        }
    }
}
