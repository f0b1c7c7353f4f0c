use super::Beat;
use crate::parts::Store;
use crate::rtl::prelude::*;
use flitsmith_formats::{BeatShape, Memory, MemoryChoice};

/// A RAM of beats with its reading side. Its owner says where to write, and how far it may read.
/// Pointers have a bit more than an address, to tell full from empty.
///
/// With ECC, a beat that is beyond repair has the error bit, as has the rest of its frame.
///
/// A beat is on offer a cycle after it may be read. The cost grows with the depth times the width.
#[derive(LogicBlock, Documented)]
pub(in crate::interface) struct BeatQueue {
    about: About,
    pub(in crate::interface) clock: Wire<In, Clock>,
    /// The beat that is offered. It is taken at an edge at which `from_ready` is high.
    pub(in crate::interface) from: Wire<In, Beat>,
    /// The stage takes a beat at this edge. It does not depend on `from`.
    pub(in crate::interface) from_ready: Bit<Out>,
    /// Where the next beat goes.
    pub(in crate::interface) written: Wire<In>,
    /// The end of the beats that may leave.
    pub(in crate::interface) readable: Wire<In>,
    /// The beat that the stage offers. It stays until it is taken.
    pub(in crate::interface) to: Wire<Out, Beat>,
    /// The next stage takes that beat at this edge.
    pub(in crate::interface) to_ready: Bit<In>,
    ram: Store,
    fetched: Reg,
    showing: Reg<bool>,
    /// LUT RAM has no output register of its own.
    shown: Reg,
    /// The beat on offer is damaged, in LUT RAM; one before it in its frame was.
    damaged: Reg<bool>,
    spoilt: Reg<bool>,
    is_spoilt: Bit<Local>,
    fetch: Bit<Local>,
    /// The valid bit of `to`, and the rest.
    parts: Vec<Wire<Local>>,
    depth: Const,
    block_ram: Const<bool>,
    ecc: Const<bool>,
}

impl BeatQueue {
    pub(in crate::interface) fn new(shape: BeatShape, depth: usize, memory: MemoryChoice) -> Self {
        let (beat, memory) = (Beat::shape(shape), memory.for_words(depth));
        let (width, payload) = (beat.bits() - 1, beat.place(|it| &mut it.user));
        Self {
            about: About::of::<Self>(format!("beat_queue_{depth}")).with("ECC", shape.ecc),
            clock: Wire::default(),
            from: Wire::like(&beat),
            from_ready: Bit::default(),
            written: Wire::new(index_bits(depth) + 1),
            readable: Wire::new(index_bits(depth) + 1),
            to: Wire::like(&beat),
            to_ready: Bit::default(),
            ram: Store::new(memory, depth, width, shape.ecc.then_some(payload.start - 1..width)),
            fetched: Reg::new(index_bits(depth) + 1),
            showing: Reg::default(),
            shown: Reg::data(&Word::zero(width)),
            damaged: Reg::default(),
            spoilt: Reg::default(),
            is_spoilt: Bit::default(),
            fetch: Bit::default(),
            parts: [1, width].map(Wire::new).into(),
            depth: Const::new(depth),
            block_ram: Const::new(memory == Memory::Block),
            ecc: Const::new(shape.ecc),
        }
    }
}

impl Logic for BeatQueue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, fetched, showing, shown, damaged, spoilt);
        self.from_ready.next = (self.written.val() ^ self.fetched.q.val()) != self.depth.val();
        self.ram.clk.next = self.clock.val().clk;
        self.ram.write.next = self.from.val().valid && self.from_ready.val();
        self.ram.write_address.next = self.written.val().get_bits::<FIT>(0);
        self.ram.write_data.next = self.from.val().to_bits().get_bits::<FIT>(1);
        self.ram.flips.next = 0.into();
        self.ram.used.next = false;

        self.fetch.next = self.fetched.q.val() != self.readable.val()
            && (self.to_ready.val() || !self.showing.q.val());
        self.ram.read.next = self.fetch.val();
        self.ram.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
        self.showing.d.next = self.fetch.val() || (self.showing.q.val() && !self.to_ready.val());
        if self.fetch.val() {
            self.fetched.d.next = self.fetched.q.val() + 1;
            self.shown.d.next = self.ram.read_data.val();
            self.damaged.d.next = self.ram.is_damaged.val();
        }
        self.parts[0].next = self.showing.q.val().into();
        self.parts[1].next = self.shown.q.val();
        self.is_spoilt.next = self.spoilt.q.val() || self.damaged.q.val();
        if self.block_ram.val() {
            self.parts[1].next = self.ram.read_data.val();
            self.is_spoilt.next = self.spoilt.q.val() || self.ram.is_damaged.val();
        }
        self.to.next = bits_as(self.parts.val(), &self.to);
        if self.ecc.val() && self.is_spoilt.val() {
            self.to.next.error = 1.into();
        }
        if self.showing.q.val() && self.to_ready.val() {
            self.spoilt.d.next = self.is_spoilt.val() && !self.to.val().last;
        }
    }
}
