//! The collective engine, which sits beside a router's crossbar.

mod coder;
mod combiner;
mod engine;
mod float_adder;
mod link_mux;
mod member;
mod records;
mod reducer;
mod scheduler;
mod slot;
mod tree_queue;

pub(crate) use engine::Engine;
pub use member::CollectiveSignal;
pub(crate) use member::{Contribution, Outcome};
