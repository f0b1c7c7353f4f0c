//! FPGA boards as data, the pin constraints that follow from them, and the settings of their PLLs.
//!
//! This crate serves `flitsmith-fpga`. Users describe a board in a TOML file.

#![allow(missing_docs)]

mod board;
mod links;
mod pins;
mod pll;
mod token;

pub use board::{Active, BUILT_IN, Board, BoardError, Family, Pull};
pub use links::{LinkTiming, SerdesLane, Wire, Wires, link_constraints};
pub use pins::Pin;
pub use pll::{ClockSource, Pll};
