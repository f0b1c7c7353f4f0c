//! Run-time widths over rust-hdl, and the Verilog emitter.
//!
//! This is the only folder that touches rust-hdl's internals. A hardware module imports
//! [`prelude`] and is an ordinary `#[derive(LogicBlock)]` struct with a `#[hdl_gen]` body.

mod ecp5_mux;
pub(crate) mod emit;
mod ram;
mod register;
mod synchroniser;
#[cfg(test)]
pub(crate) mod tests;
mod value;
mod wire;
mod word;

/// Everything that a hardware module needs in scope, the macros' unqualified paths included.
pub(crate) mod prelude {
    pub(crate) use super::ecp5_mux::{ECP5_MUX_LEVELS, Ecp5Mux};
    pub(crate) use super::ram::Ram;
    pub(crate) use super::register::{Clock, Reg, clock, dff_setup};
    pub(crate) use super::synchroniser::Synchroniser;
    pub(crate) use super::value::{Value, record};
    pub(crate) use super::wire::{About, Bit, Const, Gather, Wire, bits_as};
    pub(crate) use super::word::{FIT, Word, bits, index_bits};
    pub(crate) use rust_hdl_core::direction::{In, Local, Out};
    pub(crate) use rust_hdl_core::logic::{Logic, LogicJoin, LogicLink};
    pub(crate) use rust_hdl_core::{ast, block, logic, probe};
    pub(crate) use rust_hdl_macros::{LogicBlock, LogicInterface, hdl_gen};

    /// `count` signals or blocks, each made by `make`.
    pub(crate) fn many<T>(count: usize, make: impl FnMut() -> T) -> Vec<T> {
        std::iter::repeat_with(make).take(count).collect()
    }

    /// A block that exists only if `present`; a loop over it is the `if` of a hardware body.
    pub(crate) fn optional<T>(present: bool, make: impl FnMut() -> T) -> Vec<T> {
        many(present.into(), make)
    }
}
