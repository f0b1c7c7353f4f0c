//! The collective engine, which sits beside a router's crossbar.

mod coder;
mod combiner;
mod engine;
mod float_adder;
mod mailbox;
mod member;
mod records;
mod reducer;
mod scheduler;
mod slot;
mod tap;

pub(crate) use engine::Engine;
pub(crate) use member::{Contribution, Outcome};
pub(crate) use records::Term;
