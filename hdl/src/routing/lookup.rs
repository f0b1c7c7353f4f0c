use crate::bundles::Entry;
use crate::rtl::prelude::*;

const ABOUT: &str = "One routing table. An entry that does not leave defers to the next table. \
    Combinational; a constant table folds to a little logic.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Lookup {
    about: About,
    pub(super) routes: Wire<In>,
    pub(super) digit: Wire<In>,
    /// Without this the table is passed over.
    pub(super) consulted: Bit<In>,
    pub(super) otherwise: Wire<In, Entry>,
    pub(super) decision: Wire<Out, Entry>,
    pub(super) leaves: Bit<Out>,
    entry: Wire<Local, Entry>,
    stride_bits: Const,
    _offset_bits: usize,
}

impl Lookup {
    pub(super) fn new(entry: &Entry, digit_bits: usize) -> Self {
        let stride_bits = index_bits(entry.stride());
        Self {
            about: About::new(format!("lookup_{}x{}", 1 << digit_bits, entry.bits()), ABOUT),
            routes: Wire::new(entry.stride() << digit_bits),
            digit: Wire::new(digit_bits),
            consulted: Bit::default(),
            otherwise: Wire::like(entry),
            decision: Wire::like(entry),
            leaves: Bit::default(),
            entry: Wire::like(entry),
            stride_bits: Const::new(stride_bits),
            _offset_bits: digit_bits + stride_bits,
        }
    }
}

impl Logic for Lookup {
    #[hdl_gen]
    fn update(&mut self) {
        self.entry.next = bits_as(
            self.routes.val()
                >> (bits(self.digit.val(), self._offset_bits) << self.stride_bits.val()),
            &self.entry,
        );
        self.leaves.next = self.consulted.val() && self.entry.val().leaves;
        self.decision.next = self.otherwise.val();
        if self.leaves.val() {
            self.decision.next = self.entry.val();
        }
    }
}
