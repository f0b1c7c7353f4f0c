//! The figures of a run link by link, source by source and latency by latency.

use crate::check::statistics::Statistics;
use crate::engine::monitor::{Counts, ports};
use crate::run::Experiment;
use serde::Serialize;

/// One direction of a link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LinkLoad {
    /// The router that it leaves.
    pub router: u32,
    /// The port there.
    pub port: u8,
    /// The router that it reaches.
    pub peer: u32,
    /// The share of the measured cycles in which it carried a flit.
    pub load: f64,
}

/// What is too long for a summary.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Details {
    /// See [`LinkLoad`].
    pub link_load: Vec<LinkLoad>,
    /// Each latency that occurred, and how many measured packets had it.
    pub latency_histogram: Vec<(u64, u64)>,
    /// By source: its flits that were delivered in each measured cycle.
    pub accepted_by_source: Vec<f64>,
}

impl Details {
    /// The names of its [`files`](Self::files).
    pub const FILES: [&str; 3] = ["links.csv", "latency.csv", "sources.csv"];

    pub(crate) fn new(experiment: &Experiment, statistics: &Statistics, links: &[Counts]) -> Self {
        let cycles = experiment.measured_cycles(statistics.active_until) as f64;
        let (network, rate) = (experiment.fabric.network(), |n: &u64| *n as f64 / cycles);
        let ports = ports(network, network.routers());
        let flits = links.iter().flat_map(|counts| &counts.flits);
        let link_load = ports.zip(flits).filter_map(|((router, port), flits)| {
            let peer = network.link(router, port)?.peer.0;
            Some(LinkLoad { router: router.0, port: port.0, peer, load: rate(flits) })
        });
        Self {
            link_load: link_load.collect(),
            latency_histogram: statistics.latencies.counts(),
            accepted_by_source: statistics.accepted.iter().map(rate).collect(),
        }
    }

    /// The names and contents of three CSV files.
    pub fn files(&self) -> Vec<(String, String)> {
        let table = |index: usize, header: &str, rows: Vec<String>| {
            (Self::FILES[index].to_string(), format!("{header}\n{}", rows.concat()))
        };
        let link = |l: &LinkLoad| format!("{},{},{},{:.6}\n", l.router, l.port, l.peer, l.load);
        let latency = |(cycles, packets): &(u64, u64)| format!("{cycles},{packets}\n");
        let source = |(source, accepted)| format!("{source},{accepted:.6}\n");
        vec![
            table(0, "router,port,peer,load", self.link_load.iter().map(link).collect()),
            table(1, "cycles,packets", self.latency_histogram.iter().map(latency).collect()),
            table(
                2,
                "source,accepted",
                self.accepted_by_source.iter().enumerate().map(source).collect(),
            ),
        ]
    }
}
