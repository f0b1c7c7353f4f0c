//! The primitive through which a signal enters a clock's domain.

use super::basics::*;

/// Two registers in a row for each bit, which bring it from another clock or from a pin. Bits that
/// change together may arrive a cycle apart. They hold zero at power-on.
#[derive(LogicBlock, Documented)]
pub(crate) struct Synchroniser {
    about: About,
    /// The clock that the bits are brought to.
    pub(crate) clk: Bit<In>,
    /// The bits, from anywhere.
    pub(crate) foreign: Wire<In>,
    /// The same, two cycles later.
    pub(crate) safe: Wire<Out>,
    _caught: Word,
    _was_high: bool,
}

impl Synchroniser {
    pub(crate) fn new(width: usize) -> Self {
        Self {
            about: About::of::<Self>(format!("synchroniser_{width}")),
            clk: Bit::default(),
            foreign: Wire::new(width),
            safe: Wire::new(width),
            _caught: Word::zero(width),
            _was_high: false,
        }
    }
}

impl Logic for Synchroniser {
    fn update(&mut self) {
        if self.clk.val() && !self._was_high {
            self.safe.next = std::mem::replace(&mut self._caught, self.foreign.val());
        }
        self._was_high = self.clk.val();
    }

    fn hdl(&self) -> ast::Verilog {
        let range = format!("[{}:0]", self.foreign.val().bits() - 1);
        ast::Verilog::Custom(format!(
            "(* ASYNC_REG = \"TRUE\" *) reg {range} sync_caught;\n\
             (* ASYNC_REG = \"TRUE\" *) reg {range} sync_settled;\n\
             initial sync_caught = 0;\ninitial sync_settled = 0;\n\
             always @(posedge clk) sync_caught <= foreign;\n\
             always @(posedge clk) sync_settled <= sync_caught;\n\
             assign safe = sync_settled;"
        ))
    }
}
