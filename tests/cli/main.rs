//! Tests of the binary as a user runs it.

mod bad_input;
mod board_sim;
mod booksim;
mod classes;
mod collective;
mod crossings;
mod docs;
mod drain;
mod faults;
mod folder;
mod integration;
mod lockstep;
mod mishaps;
mod proofs;
mod regress;
mod resets;
mod runs;
mod streams;
mod study;
mod sweep;
mod synth;
mod tables;
mod throughput;
mod traffic;
mod user;
mod verilog;
