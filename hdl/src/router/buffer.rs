use super::records::{Cargo, Step};
use crate::Memory;
use crate::rtl::prelude::*;

const ABOUT: &str = "The RAM that all the queues of one input share: a narrow one for routes, read \
    one flit ahead, and a wide one for the rest. Cargo comes out one cycle after its address, in \
    both forms of RAM.";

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
    pub(crate) cargo: Wire<Out>,
    steps: Ram,
    cargoes: Ram,
    was_read: Reg<Address>,
    block_ram: Const<bool>,
}

impl Buffer {
    /// Each VC takes a power of two of slots, so that an address needs no adder.
    pub(crate) fn new(
        step: &Step,
        cargo: &Cargo,
        vcs: usize,
        slot_bits: usize,
        memory: Memory,
    ) -> Self {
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
            steps: Ram::new(memory, vcs << slot_bits, step.bits()),
            cargoes: Ram::new(memory, vcs << slot_bits, cargo.bits()),
            was_read: Reg::data(&address),
            block_ram: Const::new(memory == Memory::Block),
        }
    }
}

impl Logic for Buffer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, was_read);
        self.steps.clk.next = self.clock.val().clk;
        self.steps.write.next = self.write_step.val();
        self.steps.write_address.next = self.step_to.val().into();
        self.steps.write_data.next = self.step_in.val().into();
        self.steps.read.next = 1.into();
        self.steps.read_address.next = self.read_from.val().into();
        self.step.next = bits_as(self.steps.read_data.val(), &self.step);

        self.was_read.d.next = self.read_from.val();
        self.cargoes.clk.next = self.clock.val().clk;
        self.cargoes.write.next = self.write.val();
        self.cargoes.write_address.next = self.cargo_to.val().into();
        self.cargoes.write_data.next = self.cargo_in.val().into();
        self.cargoes.read.next = 1.into();
        self.cargoes.read_address.next = self.was_read.q.val().into();
        if self.block_ram.val() {
            self.cargoes.read_address.next = self.read_from.val().into();
        }
        self.cargo.next = self.cargoes.read_data.val();
    }
}
