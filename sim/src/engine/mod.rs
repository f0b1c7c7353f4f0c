//! What the model and the RTL have in common: the pins that a testbench drives, the bits on the
//! links, and what watches those and injects faults.

pub(crate) mod bits;
pub(crate) mod checksum;
pub(crate) mod fec;
pub(crate) mod injector;
pub(crate) mod layout;
pub(crate) mod monitor;
pub(crate) mod payload;
mod pins;
pub(crate) mod rdma;
pub(crate) mod symbols;

pub(crate) use pins::{Answer, Beat, BusPins, MemberPins, Offer, Pins, StreamPins};

use flitsmith_base::Error;
use injector::Injector;
use monitor::Monitor;
use std::ops::Range;

/// A simulator of a fabric, or of a shard of one that can run for some cycles without the others.
pub(crate) trait Engine: Send + Sized {
    /// The endpoints that it has.
    fn endpoints(&self) -> Range<usize>;

    /// Runs one cycle: reads the inputs in `pins`, writes the outputs there, and takes the clock edge.
    fn step(&mut self, cycle: u64, pins: &mut Pins) -> Result<(), Error>;

    fn monitor(&mut self) -> &mut Monitor;

    /// Before the first cycle: `injector` is to decide what goes wrong.
    fn arm(&mut self, injector: Injector);

    /// Whether every credit counter has its reset value, if the engine can tell.
    fn is_settled(&self) -> Option<bool> {
        None
    }

    /// By port: the flits that are queued for its output, if the engine can tell.
    fn queued(&self) -> Option<Vec<u32>> {
        None
    }

    /// How many cycles it can run between two calls of [`exchange`](Self::exchange), while the
    /// management port is idle.
    fn lookahead(&self) -> u64 {
        u64::MAX
    }

    /// Passes on what each shard has sent to the others.
    fn exchange(_shards: &mut [Self]) {}

    /// It has found a fault, and may take no further step.
    fn has_stopped(&self) -> bool {
        false
    }
}
