//! The primitive for a gate that fills one LUT.

use super::basics::*;
use super::ecp5_mux::ECP5_CELLS;

/// The inputs of a LUT.
pub(crate) const GATE_INPUTS: usize = 4;

/// Joins four words bit by bit, as its name says. Under `FLITSMITH_ECP5` each bit is one of that family's
/// LUTs, which synthesis cannot rearrange. It is combinational.
#[derive(LogicBlock, Documented)]
pub(crate) struct Ecp5Gate {
    about: About,
    /// One of the words.
    pub(crate) operand: Vec<Wire<In>>,
    /// What they give.
    pub(crate) result: Wire<Out>,
    _operator: &'static str,
    _join: fn(Word, Word) -> Word,
}

impl Ecp5Gate {
    pub(crate) fn xor(width: usize) -> Self {
        Self::new(format!("xor_{width}"), width, " ^ ", |a, b| a ^ b)
    }

    pub(crate) fn and(width: usize) -> Self {
        Self::new(format!("and_{width}"), width, " & ", |a, b| a & b)
    }

    fn new(
        name: String,
        width: usize,
        operator: &'static str,
        join: fn(Word, Word) -> Word,
    ) -> Self {
        Self {
            about: About::of::<Self>(name),
            operand: (0..GATE_INPUTS).map(|_| Wire::new(width)).collect(),
            result: Wire::new(width),
            _operator: operator,
            _join: join,
        }
    }
}

impl Logic for Ecp5Gate {
    fn update(&mut self) {
        self.result.next =
            self.operand.iter().map(Wire::val).reduce(self._join).unwrap_or(0.into());
    }

    fn hdl(&self) -> ast::Verilog {
        let columns = [0xaaaa, 0xcccc, 0xf0f0, 0xff00].map(|column: usize| bits(column, 16));
        let table = columns.into_iter().reduce(self._join).map_or(0, |table| table.index());
        let operands = ["operand_0", "operand_1", "operand_2", "operand_3"].join(self._operator);
        ast::Verilog::Custom(format!(
            "`ifdef {ECP5_CELLS}\nLUT4 #(.INIT(16'h{table:04x})) cells [{}:0] (\n    \
             .A(operand_0), .B(operand_1), .C(operand_2), .D(operand_3), .Z(result));\n\
             `else\nassign result = {operands};\n`endif",
            self.result.val().bits() - 1
        ))
    }
}
