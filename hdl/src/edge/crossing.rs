use super::Beat;
use crate::params::edge::{BeatShape, CROSSING_BEATS};
use crate::rtl::prelude::*;

const ABOUT: &str = "A queue between two clocks. Its pointers cross in Gray code, through \
    synchronisers, and a word of its RAM is read only once its pointer has crossed. Hold both \
    resets together for four cycles of the slower clock.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Crossing {
    about: About,
    writer: Wire<In, Clock>,
    reader: Wire<In, Clock>,
    from: Wire<In, Beat>,
    from_ready: Bit<Out>,
    to: Wire<Out, Beat>,
    to_ready: Bit<In>,
    crossing_ram: Ram,
    /// These have a bit more than an address, to tell full from empty.
    written: Reg,
    written_gray: Reg,
    fetched: Reg,
    fetched_gray: Reg,
    to_reader: Synchroniser,
    to_writer: Synchroniser,
    showing: Reg<bool>,
    shown: Reg,
    next_written: Wire<Local>,
    next_fetched: Wire<Local>,
    /// The valid bit of `to`, and the rest.
    parts: Vec<Wire<Local>>,
    /// How the Gray codes of a full queue differ.
    lap: Const,
}

impl Crossing {
    pub(crate) fn new(shape: BeatShape) -> Self {
        let (beat, width) = (Beat::shape(shape), index_bits(CROSSING_BEATS) + 1);
        Self {
            about: About::new(format!("crossing_{}", 8 * shape.bytes), ABOUT),
            writer: Wire::default(),
            reader: Wire::default(),
            from: Wire::like(&beat),
            from_ready: Bit::default(),
            to: Wire::like(&beat),
            to_ready: Bit::default(),
            crossing_ram: Ram::between_clocks(CROSSING_BEATS, beat.bits() - 1),
            written: Reg::new(width),
            written_gray: Reg::new(width),
            fetched: Reg::new(width),
            fetched_gray: Reg::new(width),
            to_reader: Synchroniser::new(width),
            to_writer: Synchroniser::new(width),
            showing: Reg::default(),
            shown: Reg::data(&Word::zero(beat.bits() - 1)),
            next_written: Wire::new(width),
            next_fetched: Wire::new(width),
            parts: [1, beat.bits() - 1].map(Wire::new).into(),
            lap: Const::new(3 * CROSSING_BEATS / 2),
        }
    }
}

impl Logic for Crossing {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, writer, written, written_gray);
        self.to_writer.clk.next = self.writer.val().clk;
        self.to_writer.foreign.next = self.fetched_gray.q.val();
        self.from_ready.next =
            (self.written_gray.q.val() ^ self.to_writer.safe.val()) != self.lap.val();
        self.crossing_ram.clk.next = self.writer.val().clk;
        self.crossing_ram.write.next = self.from.val().valid && self.from_ready.val();
        self.crossing_ram.write_address.next = self.written.q.val().get_bits::<FIT>(0);
        self.crossing_ram.write_data.next = self.from.val().to_bits().get_bits::<FIT>(1);
        self.next_written.next = self.written.q.val() + 1;
        if self.from.val().valid && self.from_ready.val() {
            self.written.d.next = self.next_written.val();
            self.written_gray.d.next = self.next_written.val() ^ (self.next_written.val() >> 1);
        }

        dff_setup!(self, reader, fetched, fetched_gray, showing, shown);
        self.to_reader.clk.next = self.reader.val().clk;
        self.to_reader.foreign.next = self.written_gray.q.val();
        self.crossing_ram.read.next = 0.into();
        self.crossing_ram.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
        self.next_fetched.next = self.fetched.q.val() + 1;
        if self.to_ready.val() {
            self.showing.d.next = false;
        }
        if self.fetched_gray.q.val() != self.to_reader.safe.val()
            && (self.to_ready.val() || !self.showing.q.val())
        {
            self.showing.d.next = true;
            self.shown.d.next = self.crossing_ram.read_data.val();
            self.fetched.d.next = self.next_fetched.val();
            self.fetched_gray.d.next = self.next_fetched.val() ^ (self.next_fetched.val() >> 1);
        }
        self.parts[0].next = self.showing.q.val().into();
        self.parts[1].next = self.shown.q.val();
        self.to.next = bits_as(self.parts.val(), &self.to);
    }
}
