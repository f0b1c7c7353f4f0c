use super::records::{Ops, Refusals, RegionWrite};
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{HALF_BITS, REGIONS};

/// The regions that software has registered. A region allows nothing from a reset, or from a write of its
/// address or its size, until its key is written.
///
/// It answers in the same cycle. It has three RAMs of sixteen words.
#[derive(LogicBlock, Documented)]
pub(super) struct Regions {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// From the registers.
    pub(super) write: Wire<In, RegionWrite>,
    /// The key of a request.
    pub(super) key: Wire<In>,
    /// Its operation.
    pub(super) op: Wire<In>,
    /// The address of its region.
    pub(super) base: Wire<Out>,
    /// The size of that.
    pub(super) size: Wire<Out>,
    /// Why it is refused, or zero.
    pub(super) refusal: Wire<Out>,
    /// For the addresses, the sizes and the keys.
    ram: Vec<Ram>,
    is_valid: Vec<Reg<bool>>,
    index: Wire<Local>,
    stored: Wire<Local>,
    /// One-hot: the right that the operation needs.
    needed: Vec<Bit<Local>>,
    code: Ops,
    status: Refusals,
}

impl Regions {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("rdma_regions"),
            clock: Wire::default(),
            write: Wire::like(&RegionWrite::shape()),
            key: Wire::new(HALF_BITS),
            op: Wire::new(4),
            base: Wire::new(32),
            size: Wire::new(32),
            refusal: Wire::new(3),
            ram: [32, 32, 15].map(|width| Ram::small(REGIONS, width)).into(),
            is_valid: many(REGIONS, Reg::default),
            index: Wire::new(index_bits(REGIONS)),
            stored: Wire::new(15),
            needed: many(3, Bit::default),
            code: Ops::new(4),
            status: Refusals::new(3),
        }
    }
}

impl Logic for Regions {
    #[hdl_gen]
    fn update(&mut self) {
        self.index.next = self.key.val().get_bits::<FIT>(0);
        for k in 0..self.ram.len() {
            self.ram[k].clk.next = self.clock.val().clk;
            self.ram[k].write.next = self.write.val().to_bits().get_bit(k);
            self.ram[k].write_address.next = self.write.val().index;
            self.ram[k].read.next = 0.into();
            self.ram[k].read_address.next = self.index.val();
        }
        self.ram[0].write_data.next = self.write.val().data.get_bits::<32>(0);
        self.ram[1].write_data.next = self.write.val().data.get_bits::<32>(32);
        self.ram[2].write_data.next = self.write.val().data.get_bits::<15>(4);
        for r in 0..self.is_valid.len() {
            dff_setup!(self, clock, is_valid[r]);
            if self.write.val().to_bits().get_bits::<3>(0).any() && self.write.val().index == r {
                self.is_valid[r].d.next = self.write.val().key;
            }
        }
        self.base.next = self.ram[0].read_data.val();
        self.size.next = self.ram[1].read_data.val();
        self.stored.next = self.ram[2].read_data.val();
        self.needed[0].next = self.op.val() == self.code.get.val();
        self.needed[1].next = self.op.val() == self.code.put.val();
        self.needed[2].next = self.op.val().get_bit(3);
        self.refusal.next = 0.into();
        if !self.is_valid[self.index.val().index()].q.val()
            || self.stored.val().get_bits::<12>(0) != self.key.val().get_bits::<12>(4)
        {
            self.refusal.next = self.status.bad_key.val();
        } else if !(self.stored.val().get_bits::<3>(12) & self.needed.val()).any() {
            self.refusal.next = self.status.no_right.val();
        }
    }
}
