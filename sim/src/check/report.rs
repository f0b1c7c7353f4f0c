//! The figures of a run.

use super::recovery::describe;
use super::{Latency, Packets, Status};
use crate::check::diagnosis::{Ending, Outcome};
use crate::check::{Details, JobFigures, JobsOutcome, Messages, Records, Recovery, WaitingRank};
use crate::engine::monitor::Counts;
use crate::run::Injection;
use flitsmith_base::{Error, ErrorKind};
use serde::Serialize;
use std::fmt;

/// The figures of one message class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassFigures {
    /// In flits per endpoint per cycle.
    pub accepted: f64,
    /// See [`Latency`].
    pub latency: Latency,
}

/// The result of a run. Serialised, its fields are the JSON keys of `sim`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The load that was asked for, in flits per endpoint per cycle.
    pub offered: f64,
    /// The load that was delivered in the measured cycles.
    pub accepted: f64,
    /// The same for the source that got least through.
    pub accepted_min_source: f64,
    /// And for the one that got most.
    pub accepted_max_source: f64,
    /// Whether the fabric kept up.
    pub status: Status,
    /// Whether the run was long enough to be sure of that and, if it is stable, of the mean latency.
    pub settled: bool,
    /// Half the width of the mean latency's confidence interval, at 95%, if there were packets enough.
    pub latency_ci: Option<f64>,
    /// The cycles that the figures are of.
    pub measured_cycles: u64,
    /// See [`Latency`].
    pub latency: Latency,
    /// By message class, if there are several.
    pub classes: Vec<ClassFigures>,
    /// Router-to-router links crossed per packet.
    pub mean_hops: f64,
    /// The share of packets that took a detour.
    pub nonminimal_fraction: f64,
    /// See [`Packets`].
    pub packets: Packets,
    /// Replays on links.
    pub retries: u64,
    /// Injected errors that a link's CRC missed.
    pub undetectable_errors: u64,
    /// If the run had faults and the fabric has registers.
    pub recovery: Option<Recovery>,
    /// Cycles until the last flit arrived, warm-up included.
    pub total_cycles: u64,
    /// Whether the fabric was empty at the end.
    pub drained: bool,
    /// When the last operation of the run's programs ended, if it had any and all came to their ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion_cycles: Option<u64>,
    /// Those of all the jobs.
    pub messages: Messages,
    /// In the order of their file.
    pub jobs: Vec<JobFigures>,
    /// Up to 1,000 of the ranks that can never finish.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<WaitingRank>,
    /// See [`Records`].
    #[serde(skip)]
    pub records: Records,
    /// See [`Details`].
    #[serde(skip)]
    pub details: Details,
    #[serde(skip)]
    problem: Option<(String, &'static str)>,
}

impl Report {
    pub(crate) fn new(outcome: &Outcome) -> Self {
        let Outcome { experiment, statistics, links, packets, .. } = outcome;
        let measured_cycles = experiment.measured_cycles(statistics.active_until);
        let (cycles, (status, settled)) = (measured_cycles as f64, outcome.status());
        let terminals = experiment.fabric.network().terminal_count() as f64;
        let endpoint_cycles = cycles * terminals;
        let total = |count: fn(&Counts) -> u64| links.iter().map(count).sum::<u64>();
        let each = |count| match packets.injected {
            0 => 0.0,
            injected => total(count) as f64 / injected as f64,
        };
        let senders = || {
            let sources = statistics.accepted.iter().enumerate();
            let demand = outcome.demand.as_ref();
            sources
                .filter(move |&(id, flits)| demand.map_or(*flits > 0, |it| it.senders[id]))
                .map(|(_, flits)| *flits)
        };
        let (no_jobs, total_cycles) =
            (JobsOutcome::default(), statistics.active_until.max(experiment.end));
        let jobs = outcome.jobs.as_ref().unwrap_or(&no_jobs);
        let messages = || jobs.figures.iter().map(|job| job.messages);
        let mut records = Records {
            timelines: jobs.timelines.clone(),
            messages: jobs.messages.clone(),
            ..outcome.records.clone()
        };
        records.reach(total_cycles);
        Self {
            completion_cycles: jobs.completion,
            messages: Messages {
                count: messages().map(|it| it.count).sum(),
                bytes: messages().map(|it| it.bytes).sum(),
            },
            jobs: jobs.figures.clone(),
            waiting: jobs.waiting.clone(),
            records,
            offered: match experiment.injection {
                Injection::Trace | Injection::ClosedLoop => {
                    let end = outcome.demand.as_ref().and_then(|demand| demand.end);
                    let offering =
                        experiment.measured_cycles(end.unwrap_or(statistics.active_until));
                    statistics.created as f64 / offering as f64 / terminals
                }
                Injection::Steady if outcome.jobs.is_some() => jobs.offered,
                Injection::Steady if experiment.run.class_loads.is_empty() => experiment.run.load,
                Injection::Steady => experiment.run.class_loads.iter().sum(),
            },
            accepted: statistics.accepted.iter().sum::<u64>() as f64 / endpoint_cycles,
            accepted_min_source: senders().min().unwrap_or(0) as f64 / cycles,
            accepted_max_source: senders().max().unwrap_or(0) as f64 / cycles,
            status,
            settled,
            latency_ci: statistics.backlog.latency_interval().map(|(_, half_width)| half_width),
            measured_cycles,
            latency: statistics.latencies.summary(),
            classes: statistics
                .classes
                .iter()
                .map(|(flits, latencies)| ClassFigures {
                    accepted: *flits as f64 / endpoint_cycles,
                    latency: latencies.summary(),
                })
                .collect(),
            mean_hops: each(|counts| counts.tails),
            nonminimal_fraction: each(|counts| counts.detours),
            packets: *packets,
            retries: total(|counts| counts.retries),
            undetectable_errors: total(|counts| counts.unseen),
            recovery: outcome.recovery.clone(),
            total_cycles,
            drained: outcome.ending == Ending::Drained,
            details: Details::new(experiment, statistics, links),
            problem: outcome.problem(),
        }
    }

    /// What the scoreboard found wrong, if anything. Saturation is no failure, and nor is the loss
    /// of a packet that an injected fault explains.
    pub fn failure(&self) -> Option<Error> {
        self.problem.as_ref().map(|(problem, fix)| Error::new(ErrorKind::Design, problem, *fix))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Latency { mean, p50, p99, max } = self.latency;
        let Packets {
            injected,
            delivered,
            lost,
            flagged,
            duplicated,
            corrupted,
            reordered,
            misordered,
        } = self.packets;
        let doubt = if self.settled { "" } else { ", not settled" };
        writeln!(out, "status     {}{doubt}", format!("{:?}", self.status).to_lowercase())?;
        writeln!(out, "offered    {:.3} flits per endpoint per cycle", self.offered)?;
        writeln!(
            out,
            "accepted   {:.3} (worst source {:.3})",
            self.accepted, self.accepted_min_source
        )?;
        writeln!(out, "latency    mean {mean:.1}, median {p50}, p99 {p99}, max {max} cycles")?;
        for (class, ClassFigures { accepted, latency }) in self.classes.iter().enumerate() {
            writeln!(
                out,
                "class {class}    accepted {accepted:.3}, latency mean {:.1}, p99 {}",
                latency.mean, latency.p99
            )?;
        }
        writeln!(
            out,
            "hops       {:.2}, {:.1}% of packets by a detour",
            self.mean_hops,
            100.0 * self.nonminimal_fraction
        )?;
        writeln!(
            out,
            "packets    {injected} injected, {delivered} delivered, {reordered} overtaken"
        )?;
        writeln!(
            out,
            "faults     {lost} lost ({flagged} flagged), {duplicated} duplicated, {corrupted} corrupted, {misordered} out of order"
        )?;
        if self.retries + self.undetectable_errors > 0 {
            let unseen = self.undetectable_errors;
            writeln!(
                out,
                "links      {} retries, {unseen} errors that the CRC missed",
                self.retries
            )?;
        }
        self.recovery.iter().try_for_each(|recovery| describe(recovery, out))?;
        self.jobs.iter().try_for_each(|job| job.fmt(out))?;
        self.completion_cycles
            .iter()
            .try_for_each(|end| writeln!(out, "completion {end} cycles"))?;
        let drained = if self.drained { "drained" } else { "not drained" };
        write!(out, "cycles     {}, {drained}", self.total_cycles)
    }
}
