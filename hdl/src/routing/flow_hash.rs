use crate::rtl::prelude::*;
use flitsmith_formats::{DRAW_BITS, FabricParams, SEED_BITS, Selection};

/// The hash by which a flow chooses among an entry's ports. Each bit is a parity of source and
/// destination, keyed by the router's seed unless the hash is of the destination alone.
///
/// It is combinational, and grows with the width of an address.
#[derive(LogicBlock, Documented)]
pub(super) struct FlowHash {
    about: About,
    /// The router's seed.
    pub(super) seed: Wire<In>,
    /// The source's endpoint number.
    pub(super) src: Wire<In>,
    /// The destination's address.
    pub(super) dest: Wire<In>,
    /// The hash, as a fraction.
    pub(super) hash: Vec<Bit<Out>>,
    flow: Wire<Local>,
    key: Vec<Wire<Local>>,
    /// In place of the seed: the rows of Pascal's triangle, modulo 2.
    fixed_key: Vec<Const>,
    dest_bits: Const,
    _flow_bits: usize,
}

impl FlowHash {
    pub(super) fn new(fabric: &FabricParams) -> Self {
        let flow_bits = fabric.id_bits() + fabric.address_bits();
        let by_destination = fabric.routing.selection == Some(Selection::Destination);
        let row = |row: usize| {
            Const::new(Word::concat(
                (0..fabric.address_bits()).map(|bit| (bit & row == row).into()),
            ))
        };
        Self {
            about: About::of::<Self>("flow_hash"),
            seed: Wire::new(SEED_BITS),
            src: Wire::new(fabric.id_bits()),
            dest: Wire::new(fabric.address_bits()),
            hash: many(DRAW_BITS, Bit::default),
            flow: Wire::new(flow_bits),
            key: many(DRAW_BITS, || Wire::new(flow_bits)),
            fixed_key: (0..DRAW_BITS).rev().filter(|_| by_destination).map(row).collect(),
            dest_bits: Const::new(fabric.address_bits()),
            _flow_bits: flow_bits,
        }
    }
}

impl Logic for FlowHash {
    #[hdl_gen]
    fn update(&mut self) {
        self.flow.next =
            (bits(self.src.val(), self._flow_bits) << self.dest_bits.val()) | self.dest.val();
        for k in 0..self.hash.len() {
            self.key[k].next = self.seed.val().get_bits::<FIT>(k);
            self.hash[k].next = (self.flow.val() & self.key[k].val()).xor();
        }
        for k in 0..self.fixed_key.len() {
            self.key[k].next = self.fixed_key[k].val();
        }
    }
}
