//! The figures of a run.

use crate::Details;
use crate::driver::Driver;
use crate::engine::LinkCounts;
use crate::tally::Tally;
use flitsmith_gen::{Error, ErrorKind};
use serde::Serialize;
use std::fmt;

/// How a fabric coped with its load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It delivered what was offered.
    Stable,
    /// It delivered less, and drained afterwards.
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
    /// Never arrived.
    pub lost: u64,
    /// Arrived again.
    pub duplicated: u64,
    /// Arrived damaged, or at the wrong endpoint.
    pub corrupted: u64,
    /// Overtook an earlier packet between the same two endpoints.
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
            duplicated: self.duplicated + other.duplicated,
            corrupted: self.corrupted + other.corrupted,
            reordered: self.reordered + other.reordered,
            misordered: self.misordered + other.misordered,
        }
    }
}

/// Why the loop of a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Drained,
    Stuck,
    /// At a mismatch, or because more came out than went in.
    Stopped,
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
    /// See [`Latency`].
    pub latency: Latency,
    /// Router-to-router links crossed per packet.
    pub mean_hops: f64,
    /// The share of packets that took a detour.
    pub nonminimal_fraction: f64,
    /// See [`Packets`].
    pub packets: Packets,
    /// Replays on links.
    pub retries: u64,
    /// Cycles until the last flit arrived, warm-up included.
    pub total_cycles: u64,
    /// Whether the fabric was empty at the end.
    pub drained: bool,
    /// See [`Details`].
    #[serde(skip)]
    pub details: Details,
    #[serde(skip)]
    problem: Option<String>,
    /// The cycle that the engine takes next.
    #[serde(skip)]
    pub(crate) next_cycle: NextCycle,
}

/// Depends on how often the shards met, so it is no part of a comparison of reports.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NextCycle(pub u64);

impl PartialEq for NextCycle {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Report {
    pub(crate) fn new(
        driver: &Driver,
        ending: Ending,
        packets: Packets,
        tally: &Tally,
        links: &[LinkCounts],
        next_cycle: u64,
    ) -> Self {
        let (cycles, accepted) = (driver.run.cycles as f64, tally.accepted.iter().sum::<u64>());
        let tails: u64 = links.iter().map(|counts| counts.tails).sum();
        let detours: u64 = links.iter().map(|counts| counts.detours).sum();
        let senders = || {
            let sources = tally.accepted.iter().enumerate();
            sources.filter(|(source, _)| driver.traffic.sends(*source)).map(|(_, flits)| *flits)
        };
        let endpoint_cycles = cycles * driver.endpoint_count as f64;
        let status = match ending {
            Ending::Stuck => Status::Deadlock,
            _ if is_saturated(driver, tally, accepted) => Status::Saturated,
            _ => Status::Stable,
        };
        Self {
            offered: match driver.run.trace {
                Some(_) => tally.created as f64 / endpoint_cycles,
                None => driver.run.load,
            },
            accepted: accepted as f64 / endpoint_cycles,
            accepted_min_source: senders().min().unwrap_or(0) as f64 / cycles,
            accepted_max_source: senders().max().unwrap_or(0) as f64 / cycles,
            status,
            latency: tally.latencies.summary(),
            mean_hops: tails as f64 / packets.injected.max(1) as f64,
            nonminimal_fraction: detours as f64 / packets.injected.max(1) as f64,
            packets,
            retries: 0,
            total_cycles: tally.active_until.max(driver.measured.end),
            drained: ending == Ending::Drained,
            details: Details::new(driver, tally, links),
            problem: problem(ending, packets, tally),
            next_cycle: NextCycle(next_cycle),
        }
    }

    /// What the scoreboard found wrong, if anything. Saturation is no failure.
    pub fn failure(&self) -> Option<Error> {
        let fix = "run `flitsmith verify` with the same arguments to find the first wrong cycle";
        self.problem.as_ref().map(|problem| Error::new(ErrorKind::Design, problem, fix))
    }
}

/// Whether more was made than delivered, or one source fell far behind, by more than chance.
fn is_saturated(driver: &Driver, tally: &Tally, accepted: u64) -> bool {
    let (endpoints, flits) = (driver.endpoint_count as f64, driver.run.mean_packet_flits());
    let created = tally.created as f64;
    let packets_each = created / flits / endpoints;
    let burst = driver.run.burst;
    created - accepted as f64 > 0.015 * created + 4.0 * burst * flits * endpoints.sqrt()
        || tally.longest_backlog as f64 > 50.0 * burst + 0.1 * packets_each
}

fn problem(ending: Ending, packets: Packets, tally: &Tally) -> Option<String> {
    let Packets { lost, duplicated, corrupted, misordered, .. } = packets;
    let counts = [
        (lost, "lost"),
        (duplicated, "duplicated"),
        (corrupted, "corrupted"),
        (misordered, "out of order"),
    ];
    let faults = counts.iter().filter(|(count, _)| *count > 0);
    let faults: Vec<_> = faults.map(|(count, what)| format!("{count} {what}")).collect();
    let faults = format!("packets: {}", faults.join(", "));
    if ending == Ending::Stuck {
        Some(format!("nothing has moved since cycle {}; {faults}", tally.active_until))
    } else if lost + duplicated + corrupted + misordered > 0 {
        Some(format!("the scoreboard found faulty {faults}"))
    } else if ending == Ending::Stopped {
        Some("the run ended before the fabric had drained".into())
    } else if tally.strays != tally.drops {
        Some(format!("{} frames named no endpoint, but {} were dropped", tally.strays, tally.drops))
    } else {
        None
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Latency { mean, p50, p99, max } = self.latency;
        let Packets { injected, delivered, lost, duplicated, corrupted, reordered, misordered } =
            self.packets;
        writeln!(out, "status     {}", format!("{:?}", self.status).to_lowercase())?;
        writeln!(out, "offered    {:.3} flits per endpoint per cycle", self.offered)?;
        writeln!(
            out,
            "accepted   {:.3} (worst source {:.3})",
            self.accepted, self.accepted_min_source
        )?;
        writeln!(out, "latency    mean {mean:.1}, median {p50}, p99 {p99}, max {max} cycles")?;
        writeln!(
            out,
            "hops       {:.2}, {:.1}% of packets by a detour",
            self.mean_hops,
            100.0 * self.nonminimal_fraction
        )?;
        writeln!(
            out,
            "packets    {injected} injected, {delivered} delivered, {reordered} overtook another"
        )?;
        writeln!(
            out,
            "faults     {lost} lost, {duplicated} duplicated, {corrupted} corrupted, {misordered} out of order"
        )?;
        let drained = if self.drained { "drained" } else { "not drained" };
        write!(out, "cycles     {}, {drained}", self.total_cycles)
    }
}
