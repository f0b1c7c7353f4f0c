//! Where packets go and when they are made.

mod pattern;
mod source;

pub(crate) use pattern::Pattern;
pub(crate) use source::{Packet, Source};

use crate::Run;
use flitsmith_gen::{Error, Fabric};

/// A run's traffic, fitted to a fabric.
pub(crate) struct Traffic {
    pattern: Pattern,
    /// The chance that a source makes a packet in a cycle.
    rate: f64,
    lengths: Vec<u32>,
    seed: u64,
    /// The share of packets for an endpoint that does not exist, and its number.
    strays: Option<(f64, u32)>,
}

impl Traffic {
    pub fn new(fabric: &Fabric, run: &Run) -> Result<Self, Error> {
        let params = &fabric.hardware().fabric;
        let highest = (1 << params.id_bits()) - 1;
        Ok(Self {
            pattern: Pattern::new(&run.traffic, fabric)?,
            rate: run.load / run.mean_packet_flits(),
            lengths: run.packet_flits.clone(),
            seed: run.seed,
            strays: (run.strays > 0.0 && highest >= params.endpoints)
                .then_some((run.strays, highest as u32)),
        })
    }
}
