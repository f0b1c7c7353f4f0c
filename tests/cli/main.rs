//! Tests of the binary as a user runs it.

mod bad_input;
mod booksim;
mod collective;
mod docs;
mod drain;
mod faults;
mod folder;
mod lockstep;
mod runs;
mod streams;
mod sweep;
mod throughput;
mod traffic;
mod user;
mod verilog;
