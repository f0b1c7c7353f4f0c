use crate::bundles::Upsets;
use crate::parts::Corrector;
use crate::rtl::prelude::*;
use flitsmith_formats::{Entry, FabricParams};

/// One routing table. An entry that does not leave by a link defers to the next table.
///
/// It is combinational, and grows with the entries. A constant table folds to a little logic.
#[derive(LogicBlock, Documented)]
pub(super) struct Lookup {
    about: About,
    /// A routing table, with an entry for each value of one digit of an address.
    pub(super) routes: Wire<In>,
    /// The digit that indexes it.
    pub(super) digit: Wire<In>,
    /// The table counts; otherwise it is passed over.
    pub(super) consulted: Bit<In>,
    /// What the next tables decide.
    pub(super) otherwise: Wire<In, Entry>,
    /// What this table and those decide.
    pub(super) decision: Wire<Out, Entry>,
    /// This table's entry decides.
    pub(super) leaves: Bit<Out>,
    /// The entry says so, or is beyond repair.
    pub(super) discards: Bit<Out>,
    /// The ECC errors that were found in this cycle.
    pub(super) upsets: Wire<Out, Upsets>,
    stored: Wire<Local>,
    repaired: Wire<Local>,
    corrector: Optional<Corrector>,
    entry: Wire<Local, Entry>,
    stride_bits: Const,
    _offset_bits: usize,
}

impl Lookup {
    pub(super) fn new(fabric: &FabricParams, entry: &Entry, digit_bits: usize) -> Self {
        let stride_bits = index_bits(entry.stride(fabric));
        Self {
            about: About::of::<Self>(format!("lookup_{}x{}", 1 << digit_bits, entry.bits()))
                .inline(),
            routes: Wire::new(entry.stride(fabric) << digit_bits),
            digit: Wire::new(digit_bits),
            consulted: Bit::default(),
            otherwise: Wire::like(entry),
            decision: Wire::like(entry),
            leaves: Bit::default(),
            discards: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            stored: Wire::new(entry.bits() + entry.check_bits(fabric)),
            repaired: Wire::new(entry.bits()),
            corrector: optional(entry.check_bits(fabric) > 0, || Corrector::new(entry.bits())),
            entry: Wire::like(entry),
            stride_bits: Const::new(stride_bits),
            _offset_bits: digit_bits + stride_bits,
        }
    }
}

impl Logic for Lookup {
    #[hdl_gen]
    fn update(&mut self) {
        self.stored.next = (self.routes.val()
            >> (bits(self.digit.val(), self._offset_bits) << self.stride_bits.val()))
        .get_bits::<FIT>(0);
        self.repaired.next = self.stored.val().get_bits::<FIT>(0);
        self.entry.next = bits_as(self.repaired.val(), &self.entry);
        self.upsets.next = bits_as(0, &self.upsets);
        self.leaves.next = self.consulted.val() && self.entry.val().leaves;
        self.discards.next = self.entry.val().discards.any();
        if self.corrector.present.val() {
            self.corrector.stored.next = self.stored.val();
            self.repaired.next = self.corrector.word.val();
            self.upsets.next = self.corrector.upsets.val();
            if self.upsets.val().failed {
                self.leaves.next = false;
                self.discards.next = true;
            }
        }
        self.decision.next = self.otherwise.val();
        if self.leaves.val() {
            self.decision.next = self.entry.val();
        }
    }
}
