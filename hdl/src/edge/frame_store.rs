use super::Beat;
use crate::params::edge::{BeatShape, stored_beats};
use crate::rtl::prelude::*;
use crate::{Memory, MemoryChoice};

const ABOUT: &str = "Store and forward: a frame starts to leave only once its last beat is here, so \
    a source that pauses holds nothing in the fabric. A frame that is too long is taken and dropped.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct FrameStore {
    about: About,
    clock: Wire<In, Clock>,
    from: Wire<In, Beat>,
    from_ready: Bit<Out>,
    to: Wire<Out, Beat>,
    to_ready: Bit<In>,
    /// Pulses once for each frame that is too long.
    oversize: Bit<Out>,
    ram: Ram,
    /// These have a bit more than an address. `whole` is the end of the last complete frame.
    written: Reg,
    whole: Reg,
    fetched: Reg,
    dropping: Reg<bool>,
    dropped: Reg<bool>,
    showing: Reg<bool>,
    /// LUT RAM has no output register of its own.
    shown: Reg,
    fetch: Bit<Local>,
    /// The valid bit of `to`, and the rest.
    parts: Vec<Wire<Local>>,
    depth: Const,
    /// The number of a frame's last possible beat, and the bytes that it may keep.
    last_beat: Const,
    last_bytes: Const,
    block_ram: Const<bool>,
}

impl FrameStore {
    pub(crate) fn new(shape: BeatShape, largest: usize, memory: MemoryChoice) -> Self {
        let (beat, depth) = (Beat::shape(shape), stored_beats(largest, shape.bytes));
        let (memory, width) = (memory.for_words(depth), index_bits(depth) + 1);
        Self {
            about: About::new(format!("frame_store_{largest}"), ABOUT),
            clock: Wire::default(),
            from: Wire::like(&beat),
            from_ready: Bit::default(),
            to: Wire::like(&beat),
            to_ready: Bit::default(),
            oversize: Bit::default(),
            ram: Ram::new(memory, depth, beat.bits() - 1),
            written: Reg::new(width),
            whole: Reg::new(width),
            fetched: Reg::new(width),
            dropping: Reg::default(),
            dropped: Reg::default(),
            showing: Reg::default(),
            shown: Reg::data(&Word::zero(beat.bits() - 1)),
            fetch: Bit::default(),
            parts: [1, beat.bits() - 1].map(Wire::new).into(),
            depth: Const::new(depth),
            last_beat: Const::new((largest - 1) / shape.bytes),
            last_bytes: Const::new((largest - 1) % shape.bytes + 1),
            block_ram: Const::new(memory == Memory::Block),
        }
    }
}

impl Logic for FrameStore {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, whole, fetched, dropping, dropped, showing, shown);
        self.from_ready.next = (self.written.q.val() ^ self.fetched.q.val()) != self.depth.val();
        self.ram.clk.next = self.clock.val().clk;
        self.ram.write.next = self.from.val().valid && self.from_ready.val();
        self.ram.write_address.next = self.written.q.val().get_bits::<FIT>(0);
        self.ram.write_data.next = self.from.val().to_bits().get_bits::<FIT>(1);
        self.oversize.next = self.dropped.q.val();
        self.dropped.d.next = false;
        if self.from.val().valid && self.from_ready.val() {
            if self.dropping.q.val() {
                self.dropping.d.next = !self.from.val().last;
            } else if self.written.q.val() - self.whole.q.val() == self.last_beat.val()
                && (!self.from.val().last || (self.from.val().keep >> self.last_bytes.val()).any())
            {
                self.dropping.d.next = !self.from.val().last;
                self.dropped.d.next = true;
                self.written.d.next = self.whole.q.val();
            } else {
                self.written.d.next = self.written.q.val() + 1;
                if self.from.val().last {
                    self.whole.d.next = self.written.q.val() + 1;
                }
            }
        }

        self.fetch.next = self.fetched.q.val() != self.whole.q.val()
            && (self.to_ready.val() || !self.showing.q.val());
        self.ram.read.next = self.fetch.val().into();
        self.ram.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
        self.showing.d.next = self.fetch.val() || (self.showing.q.val() && !self.to_ready.val());
        if self.fetch.val() {
            self.fetched.d.next = self.fetched.q.val() + 1;
            self.shown.d.next = self.ram.read_data.val();
        }
        self.parts[0].next = self.showing.q.val().into();
        self.parts[1].next = self.shown.q.val();
        if self.block_ram.val() {
            self.parts[1].next = self.ram.read_data.val();
        }
        self.to.next = bits_as(self.parts.val(), &self.to);
    }
}
