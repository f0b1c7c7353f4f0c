//! The primitive for the two-way multiplexers of an ECP5 tile.

use super::basics::*;

/// The level of a tree from which on a tile has no multiplexer of its own.
pub(crate) const ECP5_MUX_LEVELS: usize = 4;

/// The Verilog macro under which large multiplexers and parities name the ECP5's own cells.
pub const ECP5_CELLS: &str = "FLITSMITH_ECP5";

/// A two-way multiplexer for each bit. Under `FLITSMITH_ECP5` it is that family's own cell. It is combinational.
#[derive(LogicBlock, Documented)]
pub(crate) struct Ecp5Mux {
    about: About,
    /// Chooses `high`.
    pub(crate) select: Bit<In>,
    /// The option for 0.
    pub(crate) low: Wire<In>,
    /// The option for 1.
    pub(crate) high: Wire<In>,
    /// The option that is selected.
    pub(crate) chosen: Wire<Out>,
    _cell: [&'static str; 2],
}

impl Ecp5Mux {
    /// Level 0 is a LUT. Both inputs of a higher one must come from the level below it.
    pub(crate) fn new(level: usize, width: usize) -> Self {
        let (name, cell) = match level {
            0 => ("lut", ["LUT4 #(.INIT(16'hcaca))", ".A(low), .B(high), .D(1'b0), .C"]),
            1 => ("slice", ["PFUMX", ".BLUT(low), .ALUT(high), .C0"]),
            _ => ("tile", ["L6MUX21", ".D0(low), .D1(high), .SD"]),
        };
        Self {
            about: About::of::<Self>(format!("{name}_mux_{width}")),
            select: Bit::default(),
            low: Wire::new(width),
            high: Wire::new(width),
            chosen: Wire::new(width),
            _cell: cell,
        }
    }
}

impl Logic for Ecp5Mux {
    fn update(&mut self) {
        self.chosen.next = if self.select.val() { self.high.val() } else { self.low.val() };
    }

    fn hdl(&self) -> ast::Verilog {
        let ([cell, pins], top) = (self._cell, self.low.val().bits() - 1);
        ast::Verilog::Custom(format!(
            "`ifdef {ECP5_CELLS}\n{cell} cells [{top}:0] ({pins}(select), .Z(chosen));\n\
             `else\nassign chosen = select ? high : low;\n`endif"
        ))
    }
}
