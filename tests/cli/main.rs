//! Tests of the binary as a user runs it.

mod bad_input;
mod docs;
mod folder;
mod lockstep;
mod runs;
mod streams;
mod user;
mod verilog;
