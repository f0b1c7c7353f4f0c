//! Where packets go and when they are made.

mod demand;
mod pattern;
mod source;
mod trace;
mod worst_case;

pub use demand::demand;
pub(crate) use pattern::Pattern;
pub(crate) use source::{Packet, Source};
pub use trace::Trace;

use crate::Run;
use flitsmith_gen::{Error, Fabric};

/// A run's traffic, fitted to a fabric.
pub(crate) struct Traffic {
    pattern: Pattern,
    /// By source, oldest first. It replaces all that would be invented.
    trace: Option<Vec<Vec<Packet>>>,
    /// By message class: the chance that a source begins a packet, or a burst, in a cycle.
    chances: Vec<f64>,
    burst: f64,
    lengths: Vec<u32>,
    ordered: f64,
    seed: u64,
    /// The share of packets for an endpoint that does not exist, and its number.
    strays: Option<(f64, u32)>,
}

impl Traffic {
    pub fn new(fabric: &Fabric, run: &Run) -> Result<Self, Error> {
        let params = &fabric.hardware().fabric;
        let highest = (1 << params.id_bits()) - 1;
        let flits = run.mean_packet_flits();
        let chance = |load: f64| match run.burst > 1.0 {
            true => load / (load + run.burst * flits * (1.0 - load)),
            false => load / flits,
        };
        Ok(Self {
            pattern: Pattern::new(&run.traffic, fabric, run.seed)?,
            trace: run.trace.as_ref().map(|trace| trace.by_source(params.endpoints)).transpose()?,
            chances: run.loads(params.message_classes)?.into_iter().map(chance).collect(),
            burst: run.burst,
            lengths: run.packet_flits.clone(),
            ordered: if fabric.tables().keeps_order() { 2.0 } else { run.ordered },
            seed: run.seed,
            strays: (run.strays > 0.0 && highest >= params.endpoints)
                .then_some((run.strays, highest as u32)),
        })
    }

    /// Whether a source makes any packets.
    pub fn sends(&self, source: usize) -> bool {
        self.trace.as_ref().map_or(self.pattern.sends(source as u32), |all| !all[source].is_empty())
    }
}
