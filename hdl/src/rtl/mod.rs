//! Run-time widths over rust-hdl, and the Verilog emitter.
//!
//! This is the only folder that touches rust-hdl's internals. A hardware module imports
//! [`prelude`] and is an ordinary `#[derive(LogicBlock)]` struct with a `#[hdl_gen]` body.

mod about;
mod ecp5_gate;
mod ecp5_mux;
pub(crate) mod emit;
mod io_cells;
mod marks;
mod optional;
mod ram;
mod register;
mod synchroniser;
#[cfg(test)]
pub(crate) mod tests;
mod wire;

pub use ecp5_mux::ECP5_CELLS;
pub use io_cells::TAP_BITS;
pub use register::ClockField;

/// What the primitives of this folder need in scope, the macros' unqualified paths included.
mod basics {
    pub(crate) use super::about::{About, Described, Documented};
    pub(crate) use super::wire::{Bit, Const, Gather, Wire, bits_as};
    pub(crate) use flitsmith_formats::word::{FIT, Word, bits, index_bits};
    pub(crate) use flitsmith_formats::{Doc, Value, record};
    pub(crate) use flitsmith_hdl_macros::{Documented, SharedPorts};
    pub(crate) use rust_hdl_core::direction::{In, Local, Out};
    pub(crate) use rust_hdl_core::logic::{Logic, LogicJoin, LogicLink};
    pub(crate) use rust_hdl_core::{ast, block, logic, probe};
    pub(crate) use rust_hdl_macros::{LogicBlock, LogicInterface, hdl_gen};
}

/// Everything that a hardware module needs in scope.
pub(crate) mod prelude {
    pub(crate) use super::basics::*;
    pub(crate) use super::ecp5_gate::{Ecp5Gate, GATE_INPUTS};
    pub(crate) use super::ecp5_mux::{ECP5_MUX_LEVELS, Ecp5Mux};
    pub(crate) use super::io_cells::{LaneCells, SerdesCells};
    pub(crate) use super::marks::{Assertion, Symbol, symbols};
    pub(crate) use super::optional::{Optional, Variant, optional};
    pub(crate) use super::ram::Ram;
    pub(crate) use super::register::{Clock, Reg, clock, dff_setup};
    pub(crate) use super::synchroniser::Synchroniser;

    /// `count` signals or blocks, each made by `make`.
    pub(crate) fn many<T>(count: usize, make: impl FnMut() -> T) -> Vec<T> {
        std::iter::repeat_with(make).take(count).collect()
    }
}
