use crate::bundles::Upsets;
use crate::parts::Store;
use crate::rtl::prelude::*;
use flitsmith_formats::Memory;

/// The free slots of a pooled buffer, as a queue. On its first lap a slot is its own place in the
/// queue, so the RAM needs no reset.
///
/// A freed slot can be taken two cycles later. For n slots it has a RAM of n log n bits.
#[derive(LogicBlock, Documented)]
pub(crate) struct FreeList {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// A free slot.
    pub(crate) slot: Wire<Out>,
    /// That slot is taken at this edge. Credits see to it that there is one.
    pub(crate) take: Bit<In>,
    /// A slot is given back at this edge.
    pub(crate) free: Bit<In>,
    /// Which one.
    pub(crate) freed_slot: Wire<In>,
    /// The ECC errors that were found in this cycle.
    pub(crate) upsets: Wire<Out, Upsets>,
    ram: Store,
    taken: Reg,
    freed: Reg,
    lapped: Reg<bool>,
    block_ram: Const<bool>,
}

impl FreeList {
    pub(crate) fn new(slot_bits: usize, memory: Memory, ecc: bool) -> Self {
        Self {
            about: About::of::<Self>(format!("free_list_{}", 1 << slot_bits)),
            clock: Wire::default(),
            slot: Wire::new(slot_bits),
            take: Bit::default(),
            free: Bit::default(),
            freed_slot: Wire::new(slot_bits),
            upsets: Wire::like(&Upsets::NONE),
            ram: Store::new(memory, 1 << slot_bits, slot_bits, ecc.then_some(0..0)),
            taken: Reg::new(slot_bits),
            freed: Reg::new(slot_bits),
            lapped: Reg::default(),
            block_ram: Const::new(memory == Memory::Block),
        }
    }
}

impl Logic for FreeList {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, taken, freed, lapped);
        self.ram.clk.next = self.clock.val().clk;
        self.ram.write.next = self.free.val();
        self.ram.write_address.next = self.freed.q.val();
        self.ram.write_data.next = self.freed_slot.val();
        if self.free.val() {
            self.freed.d.next = self.freed.q.val() + 1;
        }

        self.ram.flips.next = 0.into();
        self.ram.used.next = self.take.val() && self.lapped.q.val();
        self.upsets.next = self.ram.upsets.val();
        self.ram.read.next = true;
        self.ram.read_address.next = self.taken.q.val();
        if self.take.val() {
            self.taken.d.next = self.taken.q.val() + 1;
            self.lapped.d.next = self.lapped.q.val() || self.taken.q.val().all();
            if self.block_ram.val() {
                self.ram.read_address.next = self.taken.q.val() + 1;
            }
        }
        self.slot.next = self.taken.q.val();
        if self.lapped.q.val() {
            self.slot.next = self.ram.read_data.val();
        }
    }
}
