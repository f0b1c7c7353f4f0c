//! The figures of each job of a run.

use super::{Latency, Timeline};
use flitsmith_base::Spool;
use serde::Serialize;
use std::fmt;

/// The messages that arrived whole. Packets of synthetic traffic are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Messages {
    /// How many.
    pub count: u64,
    /// The sum of their sizes.
    pub bytes: u64,
}

/// How long a pattern took with one size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SizeFigures {
    /// The size.
    pub bytes: u64,
    /// The mean for one operation, without its compute time: one way of a ping-pong, or one message of a window.
    pub cycles: f64,
    /// The first over the second.
    pub bytes_per_cycle: f64,
}

/// The times of some flows, each over that of its quickest path at full rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Slowdown {
    /// They are no larger than this, and larger than those of the row before.
    pub bytes_up_to: u64,
    /// How many there were.
    pub flows: u64,
    /// The median.
    pub p50: f64,
    /// The 99th percentile.
    pub p99: f64,
}

/// What congestors cost a job: each of its figures over the same without them, so that 1 is no effect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Impact {
    /// Of its time, or for a job without an end of the inverse of its throughput.
    pub time: f64,
    /// Of the mean time of its messages, or else of its packets.
    pub mean: f64,
    /// Of their 99th percentile.
    pub p99: f64,
}

impl Impact {
    pub(crate) fn new(loaded: &JobFigures, quiet: &JobFigures) -> Self {
        let [with, without] = [loaded, quiet].map(|job| job.message_cycles.unwrap_or(job.latency));
        Self {
            time: quiet.accepted / loaded.accepted,
            mean: with.mean / without.mean,
            p99: with.p99 as f64 / without.p99 as f64,
        }
    }
}

/// The result of one job. Serialised, its fields are JSON keys.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JobFigures {
    /// As its file gives it.
    pub name: String,
    /// The endpoint of each rank.
    pub endpoints: Vec<u32>,
    /// Flits delivered for each of its endpoints in each cycle: of the measurement, or until it ended.
    pub accepted: f64,
    /// The same for the source that got least through, among those that send.
    pub accepted_min_source: f64,
    /// And for the one that got most.
    pub accepted_max_source: f64,
    /// That of its packets. A frame of a message counts from its turn at the source.
    pub latency: Latency,
    /// When its last operation ended, if it is finite and came to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion_cycles: Option<u64>,
    /// See [`Messages`].
    pub messages: Messages,
    /// From the send of a message until it is whole, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_cycles: Option<Latency>,
    /// Messages that no receive took.
    pub unmatched: u64,
    /// For a built-in pattern.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sizes: Vec<SizeFigures>,
    /// For flows: a row for each tenth of their distribution.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub slowdown: Vec<Slowdown>,
    /// Beside congestors, unless it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impact: Option<Impact>,
}

/// A rank that can never finish.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct WaitingRank {
    /// The name of its job.
    pub job: String,
    /// Its number there.
    pub rank: u32,
    /// In words, with the place in the file.
    pub waits_for: String,
}

/// What the jobs of a run leave behind.
#[derive(Default)]
pub(crate) struct JobsOutcome {
    pub figures: Vec<JobFigures>,
    /// The load that the jobs without an end asked for, over all the endpoints.
    pub offered: f64,
    pub completion: Option<u64>,
    /// When the programs ended, the jobs beside them had fallen behind.
    pub is_behind: bool,
    /// The programs ended too soon to tell.
    pub is_brief: bool,
    pub waiting: Vec<WaitingRank>,
    /// Why they could not finish, and what to do about that.
    pub problem: Option<(String, &'static str)>,
    pub timelines: Vec<Timeline>,
    pub messages: Option<Spool>,
}

impl fmt::Display for JobFigures {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, accepted, latency, messages: Messages { count, bytes }, .. } = self;
        write!(
            out,
            "job        \"{}\", on {} endpoints",
            name.escape_debug(),
            self.endpoints.len()
        )?;
        self.completion_cycles.iter().try_for_each(|end| write!(out, ", done in {end} cycles"))?;
        writeln!(
            out,
            "\n           accepted {accepted:.3} (worst source {:.3}), latency mean {:.1}, p99 {}",
            self.accepted_min_source, latency.mean, latency.p99
        )?;
        if let Some(Latency { p50, p99, .. }) = self.message_cycles {
            writeln!(
                out,
                "{:11}{count} messages of {bytes} bytes in all; cycles: median {p50}, p99 {p99}",
                ""
            )?;
        }
        if let Some(Impact { time, mean, p99 }) = self.impact {
            writeln!(
                out,
                "{:11}congestion impact: time {time:.2}, latency mean {mean:.2}, p99 {p99:.2}",
                ""
            )?;
        }
        if self.unmatched > 0 {
            writeln!(out, "{:11}{} of them matched no receive", "", self.unmatched)?;
        }
        for SizeFigures { bytes, cycles, bytes_per_cycle } in &self.sizes {
            writeln!(
                out,
                "{bytes:21} bytes: {cycles:.1} cycles, {bytes_per_cycle:.3} bytes a cycle"
            )?;
        }
        self.slowdown.iter().try_for_each(|Slowdown { bytes_up_to, flows, p50, p99 }| {
            writeln!(out, "{:11}up to {bytes_up_to:10} bytes: {flows} flows, slowdown median {p50:.2}, p99 {p99:.2}", "")
        })
    }
}
