use super::bundles::{Bursts, Command};
use crate::rtl::prelude::*;
use flitsmith_formats::{BusShape, RUN_BITS};

record! {
    /// What it takes to follow a burst.
    Burst {
        /// Its ID.
        id: Word,
        /// The low bits of its address.
        addr: Word,
        /// Its beats, less one.
        len: Word,
        /// The bytes of a beat, as a power of two.
        size: Word,
        /// AXI's `burst`.
        kind: Word,
    }
}

impl Burst {
    pub(super) fn shape(bus: BusShape, address_bits: usize) -> Self {
        let [id, addr, len, size, kind] =
            [bus.id_bits, address_bits, bus.len_bits, 3, 2].map(Word::zero);
        Self { id, addr, len, size, kind }
    }
}

/// Takes from a transaction what a walker needs. It is only wires.
#[derive(LogicBlock, Documented)]
pub(super) struct Outline {
    about: About,
    /// The transaction.
    pub(super) command: Wire<In, Command>,
    /// Its burst.
    pub(super) burst: Wire<Out, Burst>,
}

impl Outline {
    pub(super) fn new(bus: BusShape, address_bits: usize) -> Self {
        Self {
            about: About::of::<Self>("burst_outline").inline(),
            command: Wire::like(&Command::shape(bus)),
            burst: Wire::like(&Burst::shape(bus, address_bits)),
        }
    }
}

impl Logic for Outline {
    #[hdl_gen]
    fn update(&mut self) {
        self.burst.next.id = self.command.val().id;
        self.burst.next.addr = self.command.val().addr.get_bits::<FIT>(0);
        self.burst.next.len = self.command.val().len;
        self.burst.next.size = self.command.val().size;
        self.burst.next.kind = self.command.val().burst;
    }
}

/// Steps through a burst piece by piece. A piece is a beat, or as much of one as a narrower bus takes.
/// A run is some pieces at rising addresses, as many as one burst of that bus can have.
///
/// Its outputs are for the piece that comes next, and follow `burst` in the same cycle. It has a
/// register for the low bits of an address.
#[derive(LogicBlock, Documented)]
pub(super) struct Walker {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The burst. It stays as it is until its last piece has passed.
    pub(super) burst: Wire<In, Burst>,
    /// The piece passes at this edge.
    pub(super) steps: Bit<In>,
    /// The low bits of its address.
    pub(super) address: Wire<Out>,
    /// Its bytes, as a power of two.
    pub(super) size: Wire<Out>,
    /// The pieces before it in its run.
    pub(super) place: Wire<Out>,
    /// It ends its beat.
    pub(super) ends_beat: Bit<Out>,
    /// It ends its run.
    pub(super) ends_run: Bit<Out>,
    /// It ends the burst.
    pub(super) ends_burst: Bit<Out>,
    has_begun: Reg<bool>,
    later_address: Reg,
    beat: Reg,
    pieces: Reg,
    rising_address: Wire<Local>,
    /// The address bits inside a piece, inside a beat, and inside a burst that wraps.
    piece_bits: Wire<Local>,
    beat_bits: Wire<Local>,
    wrap_bits: Wire<Local>,
    len: Wire<Local>,
    /// The address bits of the wider bus that are inside the beat and not yet ones.
    rest_of_beat: Wire<Local>,
    kind: Bursts,
    ones: Const,
    widest: Const,
    cuts: Const<bool>,
}

impl Walker {
    /// It follows `address_bits` of a burst that goes `from` one bus `to` another.
    pub(super) fn new(from: BusShape, to: BusShape, address_bits: usize) -> Self {
        let (low, run_bits) = (|| Wire::new(address_bits), to.len_bits.min(RUN_BITS));
        Self {
            about: About::of::<Self>("burst_walker"),
            clock: Wire::default(),
            burst: Wire::like(&Burst::shape(from, address_bits)),
            steps: Bit::default(),
            address: Wire::new(address_bits),
            size: Wire::new(3),
            place: Wire::new(run_bits),
            ends_beat: Bit::default(),
            ends_run: Bit::default(),
            ends_burst: Bit::default(),
            has_begun: Reg::default(),
            later_address: Reg::data(&Word::zero(address_bits)),
            beat: Reg::new(from.len_bits),
            pieces: Reg::new(run_bits),
            rising_address: low(),
            piece_bits: low(),
            beat_bits: low(),
            wrap_bits: low(),
            len: low(),
            rest_of_beat: Wire::new(if from.bytes > to.bytes { from.size() } else { 0 }),
            kind: Bursts::new(2),
            ones: Const::new(!Word::zero(address_bits)),
            widest: Const::new(bits(to.size(), 3)),
            cuts: Const::new(from.bytes > to.bytes),
        }
    }
}

impl Logic for Walker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_begun, later_address, beat, pieces);
        self.address.next = self.burst.val().addr;
        if self.has_begun.q.val() {
            self.address.next = self.later_address.q.val();
        }
        self.size.next = self.burst.val().size;
        if self.cuts.val() && self.burst.val().size > self.widest.val() {
            self.size.next = self.widest.val();
        }
        self.piece_bits.next = !(self.ones.val() << self.size.val());
        self.beat_bits.next = !(self.ones.val() << self.burst.val().size);
        self.len.next = bits(self.burst.val().len, 4).get_bits::<FIT>(0);
        self.wrap_bits.next = (self.len.val() << self.burst.val().size) | self.beat_bits.val();
        self.rising_address.next = (self.address.val() | self.piece_bits.val()) + 1;
        self.rest_of_beat.next = (self.beat_bits.val()
            & !(self.address.val() | self.piece_bits.val()))
        .get_bits::<FIT>(0);
        self.place.next = self.pieces.q.val();
        self.ends_beat.next = !self.rest_of_beat.val().any();
        self.ends_burst.next = self.ends_beat.val() && self.beat.q.val() == self.burst.val().len;
        self.ends_run.next = self.ends_burst.val()
            || self.pieces.q.val().all()
            || (self.ends_beat.val() && self.burst.val().kind != self.kind.incr.val());
        if self.steps.val() {
            self.has_begun.d.next = !self.ends_burst.val();
            self.later_address.d.next = self.rising_address.val();
            self.pieces.d.next = self.pieces.q.val() + 1;
            if self.ends_beat.val() {
                self.beat.d.next = self.beat.q.val() + 1;
                if self.burst.val().kind == self.kind.fixed.val() {
                    self.later_address.d.next = self.burst.val().addr;
                } else if self.burst.val().kind == self.kind.wrap.val() {
                    self.later_address.d.next = (self.burst.val().addr & !self.wrap_bits.val())
                        | (self.rising_address.val() & self.wrap_bits.val());
                }
            }
            if self.ends_run.val() {
                self.pieces.d.next = 0.into();
            }
            if self.ends_burst.val() {
                self.beat.d.next = 0.into();
            }
        }
    }
}
