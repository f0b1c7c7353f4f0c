use super::crossbar::LARGEST_PAIRED;
use super::fetch::Fetch;
use super::queue::Queue;
use super::records::Descriptor;
use crate::bundles::Upsets;
use crate::parts::{Store, UpsetMask};
use crate::rtl::prelude::*;
use flitsmith_formats::registers::UPSET_PLACE_BITS;
use flitsmith_formats::{Contents, FabricParams, Memory};

record! {
    /// A place in a [`Buffer`].
    Address {
        /// The slot within its VC's ring, or within the pool.
        slot: Word,
        /// The VC whose ring it is in.
        vc: Word,
    }
}

/// The RAM that all the queues of one bank share: a narrow one for descriptors, which is read
/// ahead, and a wide one for the flits' contents.
///
/// Contents come out one cycle after their address, or at once if the switch has no stage of its
/// own. Its cost grows with the slots times the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct Buffer {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// Stores a descriptor at this edge.
    pub(crate) write_descriptor: Bit<In>,
    /// Stores a flit's contents at this edge.
    pub(crate) write: Bit<In>,
    /// Where the descriptor goes.
    pub(crate) descriptor_to: Wire<In, Address>,
    /// The descriptor to store.
    pub(crate) descriptor_in: Wire<In, Descriptor>,
    /// Where the contents go.
    pub(crate) contents_to: Wire<In, Address>,
    /// The contents to store.
    pub(crate) contents_in: Wire<In, Contents>,
    /// The place of the flit that the bank offers.
    pub(crate) read_from: Wire<In, Address>,
    /// The place of the flit that it will offer in the next cycle, if allocation is pipelined.
    pub(crate) will_read_from: Wire<In, Address>,
    /// The place of the next descriptor that its queue needs.
    pub(crate) descriptor_from: Wire<In, Address>,
    /// The descriptor there: in the same cycle from LUT RAM, one or two later from block RAM.
    pub(crate) descriptor: Wire<Out, Descriptor>,
    /// The flit that is offered is the one that is being written.
    pub(crate) bypass: Bit<In>,
    has_bypass: Const<bool>,
    /// That flit's contents, with `error` set if they are beyond repair.
    pub(crate) contents: Wire<Out, Contents>,
    /// The flit at `read_from` is taken.
    pub(crate) take: Bit<In>,
    /// The descriptor at `descriptor_from` is taken too.
    pub(crate) take_descriptor: Bit<In>,
    /// The ECC errors that were found in this cycle.
    pub(crate) upsets: Wire<Out, Upsets>,
    /// Two places in the arriving contents, each plus one, at which it is to be written wrong.
    pub(crate) upset: Wire<In>,
    descriptor_ram: Optional<Store>,
    descriptor_upsets: Wire<Local, Upsets>,
    read_descriptor: Wire<Local>,
    given_descriptor: Wire<Local>,
    contents_ram: Store,
    /// What was taken a cycle ago.
    took_descriptor: Reg<bool>,
    took_contents: Reg<bool>,
    read_contents: Wire<Local, Contents>,
    mask: UpsetMask,
    ecc: Const<bool>,
    was_read: Reg<Address>,
    descriptors_are_late: Const<bool>,
    late_descriptor: Optional<Reg>,
    is_prompt: Const<bool>,
    /// The register is behind the contents's RAM, not before its address.
    reads_early: Const<bool>,
    /// Block RAM gives its word late in the cycle. Pipelined allocation knows the address a cycle sooner,
    /// so a register can follow it.
    reads_ahead: Const<bool>,
    fetched: Reg<Contents>,
    found: Reg<Upsets>,
    contents_upsets: Wire<Local, Upsets>,
}

impl Buffer {
    /// Each VC takes a power of two of slots, so that an address needs no adder. The way through a
    /// switch of a large `radix` takes a whole cycle, so its contents comes from a register.
    pub(crate) fn new(
        descriptor: &Descriptor,
        contents: &Contents,
        (vcs, slot_bits): (usize, usize),
        radix: usize,
        (fetch, memory): (Fetch, Memory),
        fabric: &FabricParams,
    ) -> Self {
        let (ecc, words) = (fabric.router.ecc, vcs << slot_bits);
        let descriptor_memory = if fetch == Fetch::AtOnce { Memory::Lut } else { Memory::Block };
        let is_registered =
            memory == Memory::Lut && fabric.router.pipeline.is_pipelined && radix > LARGEST_PAIRED;
        let ram = |bits| {
            if is_registered { Ram::registered(words, bits) } else { Ram::new(memory, words, bits) }
        };
        let contents_ram =
            Store::in_ram(words, contents.bits(), ecc.then(|| contents.payload()), ram);
        let address = Address { slot: Word::zero(slot_bits), vc: Word::zero(index_bits(vcs)) };
        Self {
            about: About::of::<Self>(format!("buffer_{vcs}x{}", 1 << slot_bits)).inline(),
            clock: Wire::default(),
            write_descriptor: Bit::default(),
            write: Bit::default(),
            descriptor_to: Wire::like(&address),
            descriptor_in: Wire::like(descriptor),
            contents_to: Wire::like(&address),
            contents_in: Wire::like(contents),
            read_from: Wire::like(&address),
            descriptor_from: Wire::like(&address),
            descriptor: Wire::like(descriptor),
            contents: Wire::like(contents),
            descriptor_ram: optional(
                Queue::needs_ram(slot_bits, fetch, fabric.router.pipeline.is_pipelined),
                || Store::new(descriptor_memory, words, descriptor.bits(), ecc.then_some(0..0)),
            ),
            descriptor_upsets: Wire::like(&Upsets::NONE),
            read_descriptor: Wire::new(descriptor.bits()),
            given_descriptor: Wire::new(descriptor.bits()),
            mask: UpsetMask::new(&contents_ram),
            contents_ram,
            reads_early: Const::new(is_registered || memory == Memory::Block),
            reads_ahead: Const::new(memory == Memory::Block && fabric.router.pipeline.is_pipelined),
            will_read_from: Wire::like(&address),
            fetched: Reg::data(contents),
            found: Reg::reset_to(&Upsets::NONE),
            contents_upsets: Wire::like(&Upsets::NONE),
            take: Bit::default(),
            bypass: Bit::default(),
            has_bypass: Const::new(fabric.router.pipeline.has_bypass),
            take_descriptor: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            upset: Wire::new(2 * UPSET_PLACE_BITS),
            took_descriptor: Reg::default(),
            took_contents: Reg::default(),
            read_contents: Wire::like(contents),
            ecc: Const::new(ecc),
            was_read: Reg::data(&address),
            is_prompt: Const::new(!fabric.router.pipeline.has_switch_stage),
            late_descriptor: optional(fetch == Fetch::Registered, || Reg::data(&descriptor.word())),
            descriptors_are_late: Const::new(descriptor_memory == Memory::Block),
        }
    }
}

impl Logic for Buffer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, was_read, took_descriptor, took_contents, fetched, found);
        self.descriptor.next = bits_as(self.given_descriptor.val(), &self.descriptor);
        self.given_descriptor.next = self.read_descriptor.val();
        if self.late_descriptor.present.val() {
            clock!(self, clock, late_descriptor);
            self.late_descriptor.d.next = self.read_descriptor.val();
            self.given_descriptor.next = self.late_descriptor.q.val();
        }
        self.read_descriptor.next = 0.into();
        self.descriptor_upsets.next = bits_as(0, &self.upsets);
        if self.descriptor_ram.present.val() {
            self.descriptor_ram.clk.next = self.clock.val().clk;
            self.descriptor_ram.write.next = self.write_descriptor.val();
            self.descriptor_ram.write_address.next = self.descriptor_to.val().into();
            self.descriptor_ram.write_data.next = self.descriptor_in.val().into();
            self.descriptor_ram.read.next = true;
            self.descriptor_ram.read_address.next = self.descriptor_from.val().into();
            self.read_descriptor.next = self.descriptor_ram.read_data.val();
            self.descriptor_ram.flips.next = 0.into();
            self.descriptor_ram.used.next = self.take_descriptor.val();
            if self.descriptors_are_late.val() {
                self.descriptor_ram.used.next = self.took_descriptor.q.val();
            }
            self.descriptor_upsets.next = self.descriptor_ram.upsets.val();
        }

        self.was_read.d.next = self.read_from.val();
        self.contents_ram.clk.next = self.clock.val().clk;
        self.contents_ram.write.next = self.write.val();
        self.contents_ram.write_address.next = self.contents_to.val().into();
        self.contents_ram.write_data.next = self.contents_in.val().into();
        self.contents_ram.read.next = true;
        self.contents_ram.read_address.next = self.was_read.q.val().into();
        if self.reads_early.val() || self.is_prompt.val() {
            self.contents_ram.read_address.next = self.read_from.val().into();
        }
        self.read_contents.next = bits_as(self.contents_ram.read_data.val(), &self.read_contents);
        self.contents.next = self.read_contents.val();
        if self.has_bypass.val() && self.bypass.val() {
            self.contents.next = self.contents_in.val();
        }

        self.took_descriptor.d.next = self.take_descriptor.val();
        self.took_contents.d.next = self.take.val();
        self.contents_ram.used.next = self.took_contents.q.val();
        if self.is_prompt.val() {
            self.contents_ram.used.next = self.take.val();
        }
        self.fetched.d.next = self.read_contents.val();
        self.found.d.next = self.contents_ram.upsets.val();
        self.contents_upsets.next = self.contents_ram.upsets.val();
        if self.reads_ahead.val() {
            self.contents_ram.read_address.next = self.will_read_from.val().into();
            self.contents_ram.used.next = self.take.val();
            self.contents.next = self.fetched.q.val();
            self.contents_upsets.next = self.found.q.val();
        }
        self.upsets.next = bits_as(
            self.descriptor_upsets.val().to_bits() | self.contents_upsets.val(),
            &self.upsets,
        );
        if self.ecc.val() && self.contents_ram.upsets.val().failed {
            self.read_contents.next.header.error = 1.into();
        }

        self.mask.places.next = self.upset.val();
        self.contents_ram.flips.next = self.mask.flips.val();
    }
}
