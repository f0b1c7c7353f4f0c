use super::crossbar::LARGEST_ONE_HOT;
use super::records::{Cargo, Step};
use crate::bundles::Upsets;
use crate::parts::{Store, UpsetMask};
use crate::registers::UPSET_PLACE_BITS;
use crate::rtl::prelude::*;
use crate::{FabricParams, Memory};

const ABOUT: &str = "The RAM that all the queues of one input share: a narrow one for routes, read \
    one flit ahead, and a wide one for the rest. Cargo comes out one cycle after its address, in \
    both forms of RAM, or at once if the switch has no stage of its own.";

record! {
    /// A place in a [`Buffer`].
    Address {
        slot: Word,
        vc: Word,
    }
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Buffer {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) write_step: Bit<In>,
    pub(crate) write: Bit<In>,
    pub(crate) step_to: Wire<In, Address>,
    pub(crate) step_in: Wire<In, Step>,
    pub(crate) cargo_to: Wire<In, Address>,
    pub(crate) cargo_in: Wire<In, Cargo>,
    pub(crate) read_from: Wire<In, Address>,
    /// In the same cycle from LUT RAM, in the next from block RAM.
    pub(crate) step: Wire<Out, Step>,
    /// `cargo` is the one that is being written.
    pub(crate) bypass: Bit<In>,
    has_bypass: Const<bool>,
    /// With `error` set if it is beyond repair.
    pub(crate) cargo: Wire<Out>,
    /// The flit at `read_from` is taken, and so is the step of the one behind it.
    pub(crate) take: Bit<In>,
    pub(crate) take_step: Bit<In>,
    pub(crate) upsets: Wire<Out, Upsets>,
    /// Two places in the arriving cargo, each plus one, at which it is to be written wrong.
    pub(crate) upset: Wire<In>,
    steps: Store,
    cargoes: Store,
    /// What was taken a cycle ago.
    took_step: Reg<bool>,
    took_cargo: Reg<bool>,
    read_cargo: Wire<Local, Cargo>,
    mask: UpsetMask,
    ecc: Const<bool>,
    was_read: Reg<Address>,
    block_ram: Const<bool>,
    is_prompt: Const<bool>,
    /// The register is behind the cargo's RAM, not before its address.
    reads_early: Const<bool>,
}

impl Buffer {
    /// Each VC takes a power of two of slots, so that an address needs no adder. The way through a
    /// switch of a large `radix` takes a whole cycle, so its cargo comes from a register.
    pub(crate) fn new(
        step: &Step,
        cargo: &Cargo,
        (vcs, slot_bits): (usize, usize),
        radix: usize,
        memory: Memory,
        fabric: &FabricParams,
    ) -> Self {
        let (ecc, words) = (fabric.ecc, vcs << slot_bits);
        let is_registered =
            memory == Memory::Lut && fabric.pipeline.is_staged && radix > LARGEST_ONE_HOT;
        let cargoes =
            Store::new(memory, words, cargo.bits(), ecc.then(|| cargo.span("data", "check")));
        let address = Address { slot: Word::zero(slot_bits), vc: Word::zero(index_bits(vcs)) };
        Self {
            about: About::new(format!("buffer_{vcs}x{}", 1 << slot_bits), ABOUT),
            clock: Wire::default(),
            write_step: Bit::default(),
            write: Bit::default(),
            step_to: Wire::like(&address),
            step_in: Wire::like(step),
            cargo_to: Wire::like(&address),
            cargo_in: Wire::like(cargo),
            read_from: Wire::like(&address),
            step: Wire::like(step),
            cargo: Wire::new(cargo.bits()),
            steps: Store::new(memory, words, step.bits(), ecc.then_some(0..0)),
            mask: UpsetMask::new(&cargoes),
            cargoes: if is_registered {
                cargoes.in_ram(|bits| Ram::registered(words, bits))
            } else {
                cargoes
            },
            reads_early: Const::new(is_registered || memory == Memory::Block),
            take: Bit::default(),
            bypass: Bit::default(),
            has_bypass: Const::new(fabric.pipeline.has_bypass),
            take_step: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            upset: Wire::new(2 * UPSET_PLACE_BITS),
            took_step: Reg::default(),
            took_cargo: Reg::default(),
            read_cargo: Wire::like(cargo),
            ecc: Const::new(ecc),
            was_read: Reg::data(&address),
            is_prompt: Const::new(!fabric.pipeline.has_switch_stage),
            block_ram: Const::new(memory == Memory::Block),
        }
    }
}

impl Logic for Buffer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, was_read, took_step, took_cargo);
        self.steps.clk.next = self.clock.val().clk;
        self.steps.write.next = self.write_step.val();
        self.steps.write_address.next = self.step_to.val().into();
        self.steps.write_data.next = self.step_in.val().into();
        self.steps.read.next = true;
        self.steps.read_address.next = self.read_from.val().into();
        self.step.next = bits_as(self.steps.read_data.val(), &self.step);

        self.was_read.d.next = self.read_from.val();
        self.cargoes.clk.next = self.clock.val().clk;
        self.cargoes.write.next = self.write.val();
        self.cargoes.write_address.next = self.cargo_to.val().into();
        self.cargoes.write_data.next = self.cargo_in.val().into();
        self.cargoes.read.next = true;
        self.cargoes.read_address.next = self.was_read.q.val().into();
        if self.reads_early.val() || self.is_prompt.val() {
            self.cargoes.read_address.next = self.read_from.val().into();
        }
        self.read_cargo.next = bits_as(self.cargoes.read_data.val(), &self.read_cargo);
        self.cargo.next = self.read_cargo.val().into();
        if self.has_bypass.val() && self.bypass.val() {
            self.cargo.next = self.cargo_in.val().into();
        }

        self.took_step.d.next = self.take_step.val();
        self.took_cargo.d.next = self.take.val();
        self.cargoes.used.next = self.took_cargo.q.val();
        if self.is_prompt.val() {
            self.cargoes.used.next = self.take.val();
        }
        self.steps.used.next = self.take_step.val();
        if self.block_ram.val() {
            self.steps.used.next = self.took_step.q.val();
        }
        self.upsets.next =
            bits_as(self.steps.upsets.val().to_bits() | self.cargoes.upsets.val(), &self.upsets);
        if self.ecc.val() && self.cargoes.upsets.val().failed {
            self.read_cargo.next.error = 1.into();
        }

        self.mask.places.next = self.upset.val();
        self.cargoes.flips.next = self.mask.flips.val();
        self.steps.flips.next = 0.into();
    }
}
