//! The figures of a run.

use crate::judge::{Ending, Evidence};
use crate::monitor::Counts;
use crate::{Details, Recovery};
use flitsmith_base::{Error, ErrorKind};
use serde::Serialize;
use std::fmt;

/// How a fabric coped with its load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Its backlog did not keep growing.
    Stable,
    /// Its backlog kept growing, and drained afterwards.
    Saturated,
    /// It holds packets and has stopped moving.
    Deadlock,
}

/// Cycles from a packet's creation to the arrival of its last flit, over the packets that were
/// begun in the measured cycles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Latency {
    /// The mean.
    pub mean: f64,
    /// The median.
    pub p50: u64,
    /// The 99th percentile.
    pub p99: u64,
    /// The longest.
    pub max: u64,
}

/// What the scoreboard saw over a whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Packets {
    /// Begun by their sources.
    pub injected: u64,
    /// Arrived intact.
    pub delivered: u64,
    /// Never arrived intact, and was not taken for good either.
    pub lost: u64,
    /// Frames that arrived with their error output high. Their packets count as lost.
    pub flagged: u64,
    /// Arrived again.
    pub duplicated: u64,
    /// Arrived damaged, or at the wrong endpoint.
    pub corrupted: u64,
    /// Arrived after a later packet between the same two endpoints.
    pub reordered: u64,
    /// Did so although both were promised order. Only this kind of overtaking is a fault.
    pub misordered: u64,
}

impl Packets {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            injected: self.injected + other.injected,
            delivered: self.delivered + other.delivered,
            lost: self.lost + other.lost,
            flagged: self.flagged + other.flagged,
            duplicated: self.duplicated + other.duplicated,
            corrupted: self.corrupted + other.corrupted,
            reordered: self.reordered + other.reordered,
            misordered: self.misordered + other.misordered,
        }
    }
}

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
    /// See [`Details`].
    #[serde(skip)]
    pub details: Details,
    #[serde(skip)]
    problem: Option<(String, &'static str)>,
}

impl Report {
    pub(crate) fn new(evidence: &Evidence) -> Self {
        let Evidence { driver, tally, links, packets, .. } = evidence;
        let measured_cycles = driver.measured_cycles(tally.active_until);
        let (cycles, (status, settled)) = (measured_cycles as f64, evidence.status());
        let endpoint_cycles = cycles * driver.endpoint_count as f64;
        let total = |count: fn(&Counts) -> u64| links.iter().map(count).sum::<u64>();
        let each = |count| total(count) as f64 / packets.injected.max(1) as f64;
        let senders = || {
            let sources = tally.accepted.iter().enumerate();
            sources.filter(|(source, _)| driver.traffic.sends(*source)).map(|(_, flits)| *flits)
        };
        Self {
            offered: match driver.run.trace {
                Some(_) => {
                    let offering = driver.measured_cycles(driver.traffic.trace_end().unwrap_or(0));
                    tally.created as f64 / offering as f64 / driver.endpoint_count as f64
                }
                None if driver.run.class_loads.is_empty() => driver.run.load,
                None => driver.run.class_loads.iter().sum(),
            },
            accepted: tally.accepted.iter().sum::<u64>() as f64 / endpoint_cycles,
            accepted_min_source: senders().min().unwrap_or(0) as f64 / cycles,
            accepted_max_source: senders().max().unwrap_or(0) as f64 / cycles,
            status,
            settled,
            latency_ci: tally.backlog.latency_interval().map(|(_, half_width)| half_width),
            measured_cycles,
            latency: tally.latencies.summary(),
            classes: tally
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
            recovery: evidence.recovery.clone(),
            total_cycles: tally.active_until.max(driver.end),
            drained: evidence.ending == Ending::Drained,
            details: Details::new(driver, tally, links),
            problem: evidence.problem(),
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
        let drained = if self.drained { "drained" } else { "not drained" };
        write!(out, "cycles     {}, {drained}", self.total_cycles)
    }
}

fn describe(recovery: &Recovery, out: &mut fmt::Formatter) -> fmt::Result {
    for reroute in &recovery.reroutes {
        let links: Vec<_> = reroute.dead_links.iter().map(|[a, b]| format!("{a}:{b}")).collect();
        let links = if links.is_empty() { "none".into() } else { links.join(", ") };
        let (from, to) = (reroute.paused_at, reroute.resumed_at);
        let way = if reroute.updown { ", by up/down routing" } else { "" };
        writeln!(out, "reroute    cycles {from} to {to}{way}; dead links: {links}")?;
        if !reroute.cut_off.is_empty() {
            writeln!(out, "cut off    endpoints {:?}", reroute.cut_off)?;
        }
    }
    for stall in &recovery.isolated {
        writeln!(out, "isolated   in cycle {}: {stall}", stall.found_at)?;
    }
    let Recovery { dropped, corrected, uncorrected, .. } = recovery;
    writeln!(
        out,
        "counters   {dropped} frames dropped, {corrected} words corrected, {uncorrected} uncorrected"
    )
}
