use crate::rtl::prelude::*;
use flitsmith_formats::PhyParams;

/// Stands for the PHY of a link between boards where both ends are in one module. It takes symbols at that PHY's rate.
///
/// A symbol passes in the same cycle. It has one small counter.
#[derive(LogicBlock, Documented)]
pub(super) struct SymbolPacer {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The symbol that is next.
    pub(super) symbol: Wire<In>,
    /// That is taken at this edge.
    pub(super) takes: Bit<Out>,
    /// The symbol that is taken, below a one; or else zero.
    pub(super) sent: Wire<Out>,
    waited: Reg,
    has_waited: Bit<Local>,
    is_due: Reg<bool>,
    last_wait: Const,
    valid: Const,
}

impl SymbolPacer {
    pub(super) fn new(sizes: PhyParams) -> Self {
        Self {
            about: About::of::<Self>(format!("symbol_pacer_{}", sizes.symbol_cycles)),
            clock: Wire::default(),
            symbol: Wire::new(sizes.symbol_bits),
            takes: Bit::default(),
            sent: Wire::new(sizes.symbol_bits + 1),
            waited: Reg::new(index_bits(sizes.symbol_cycles)),
            has_waited: Bit::default(),
            is_due: Reg::default(),
            last_wait: Const::new(sizes.symbol_cycles - 1),
            valid: Const::new(bits(1, sizes.symbol_bits + 1) << sizes.symbol_bits),
        }
    }
}

impl Logic for SymbolPacer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, waited, is_due);
        self.has_waited.next = self.waited.q.val() == self.last_wait.val();
        self.is_due.d.next = self.has_waited.val();
        self.waited.d.next = self.waited.q.val() + 1;
        if self.has_waited.val() {
            self.waited.d.next = 0.into();
        }
        self.takes.next = self.is_due.q.val();
        self.sent.next = 0.into();
        if self.is_due.q.val() {
            self.sent.next = self.valid.val() | self.symbol.val();
        }
    }
}
