//! Decides from what a run left behind whether it was saturated, and whether it failed.

use crate::check::scoreboard::Sent;
use crate::check::statistics::Statistics;
use crate::check::{JobsOutcome, Packets, Records, Recovery};
use crate::engine::monitor::{Counts, ports};
use crate::run::Experiment;
use crate::run::Injection;
use flitsmith_gen::Stall;
use flitsmith_net::EndpointId;
use serde::Serialize;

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

const LOCKSTEP: &str =
    "run `flitsmith verify` with the same arguments to find the first wrong cycle";

/// Why the loop of a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Drained,
    /// Nothing comes out any more, but some credit is not back.
    Unsettled,
    Stuck,
    /// The fabric is empty, and a workload waits for a message.
    Starved,
    /// A workload has found a fault.
    Failed,
    /// At a mismatch, or because more came out than went in.
    Stopped,
}

/// What an open loop asked of the fabric.
pub(crate) struct Demand {
    /// By endpoint: it makes packets.
    pub senders: Vec<bool>,
    /// For a trace: the cycle by which a fabric that is always ready would have taken it.
    pub end: Option<u64>,
}

/// What a run leaves behind.
pub(crate) struct Outcome<'a> {
    pub experiment: &'a Experiment<'a>,
    pub ending: Ending,
    pub packets: Packets,
    pub missing: Vec<Sent>,
    pub statistics: Statistics,
    /// By shard.
    pub links: Vec<Counts>,
    pub recovery: Option<Recovery>,
    pub demand: Option<Demand>,
    /// The sinks that their workloads were holding at the end.
    pub held: usize,
    pub jobs: Option<JobsOutcome>,
    pub records: Records,
}

impl Outcome<'_> {
    /// The status, and whether a longer run would be unlikely to change it or the mean latency.
    pub fn status(&self) -> (Status, bool) {
        let Self { experiment, statistics, .. } = self;
        let (is_growing, is_settled) = match self.demand.as_ref().and_then(|it| it.end) {
            _ if [Ending::Stuck, Ending::Starved].contains(&self.ending)
                || self.jobs_problem().is_some() =>
            {
                return (Status::Deadlock, true);
            }
            _ if experiment.injection == Injection::ClosedLoop => self
                .jobs
                .as_ref()
                .map_or((false, true), |it| (it.is_behind, it.is_behind || !it.is_brief)),
            Some(end) => {
                let crossings = 4 * experiment.fabric.crossing_cycles() as u64;
                (statistics.active_until > end + end / 20 + crossings, true)
            }
            None => {
                let lost = self.missing.iter().map(|sent| sent.created);
                statistics.backlog.trend(
                    lost,
                    experiment.run.burst,
                    experiment.fabric.crossing_cycles() as u64,
                )
            }
        };
        (if is_growing { Status::Saturated } else { Status::Stable }, is_settled)
    }

    fn jobs_problem(&self) -> Option<&(String, &'static str)> {
        self.jobs.as_ref()?.problem.as_ref().filter(|_| self.ending != Ending::Stopped)
    }

    /// What is wrong, and what to do about it.
    pub fn problem(&self) -> Option<(String, &'static str)> {
        let Self { experiment, statistics, packets, .. } = self;
        let counts = [
            (self.unexplained_losses(), "lost"),
            (packets.duplicated, "duplicated"),
            (packets.corrupted, "corrupted"),
            (packets.misordered, "out of order"),
        ];
        let faults: Vec<_> =
            counts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")).collect();
        let listed = format!("packets: {}", faults.join(", "));
        if let Some(cycle) = self.links.iter().filter_map(|counts| counts.unfollowed).min() {
            let problem = format!(
                "in cycle {cycle} a link's CRC missed an error in the link's own fields or in a header, and the model cannot follow that"
            );
            return Some((
                problem,
                "see what comes of it on the RTL alone, or lower ‹ber› or ‹error_burst›",
            ));
        }
        let has_stopped = |stall: &&Stall| {
            experiment.schedule.stops.iter().any(|stop| stop.endpoint as usize == stall.endpoint)
        };
        if let Some(stall) =
            self.recovery.iter().flat_map(|it| &it.isolated).find(|it| !has_stopped(it))
        {
            let problem =
                format!("endpoint {} was cut off, although it was only slow", stall.endpoint);
            return Some((problem, "raise `management.stall_timeout`"));
        }
        let problem = match self.ending {
            Ending::Stuck if self.held > 0 && experiment.run.replies && experiment.classes == 1 => {
                let problem = format!(
                    "deadlock at the endpoints since cycle {}: {} of them wait to send a reply, behind requests that wait for them",
                    statistics.active_until, self.held
                );
                return Some((
                    problem,
                    "set `router.message_classes = 2`, which gives replies VCs of their own",
                ));
            }
            Ending::Stuck if self.held > 0 && experiment.injection == Injection::ClosedLoop => {
                let (cycle, held) = (statistics.active_until, self.held);
                let problem = format!(
                    "nothing has moved since cycle {cycle}, and the workload holds {held} of the sinks"
                );
                return Some((
                    problem,
                    "give a hold the cycle in which it ends, or give replies a message class of their own",
                ));
            }
            Ending::Stuck
                if !experiment.schedule.stops.is_empty() && self.jobs_problem().is_some() =>
            {
                return self.jobs_problem().cloned();
            }
            Ending::Stuck => {
                format!("nothing has moved since cycle {}; {listed}", statistics.active_until)
            }
            _ if !faults.is_empty() => {
                return Some((format!("the scoreboard found faulty {listed}"), self.remedy()));
            }
            _ if self.jobs_problem().is_some() => return self.jobs_problem().cloned(),
            Ending::Failed => {
                return Some((
                    "the workload has reported a fault".into(),
                    "see the workload's own results",
                ));
            }
            Ending::Starved => {
                let problem = format!(
                    "the workload waits for a message, and none has been on its way since cycle {}",
                    statistics.active_until
                );
                return Some((
                    problem,
                    "send each message that it waits for, and again if a fault takes it",
                ));
            }
            Ending::Stopped => "the run ended before the fabric had drained".into(),
            Ending::Unsettled => "the fabric has drained, but not every credit is back".into(),
            _ if self.recovery.as_ref().is_some_and(|recovery| !recovery.credits_restored) => {
                "the fabric has drained, but its registers say that it is busy".into()
            }
            _ if statistics.strays != statistics.drops
                && experiment.schedule.resets.is_empty()
                && experiment.schedule.stops.is_empty() =>
            {
                format!(
                    "{} frames named no endpoint, but {} were dropped",
                    statistics.strays, statistics.drops
                )
            }
            _ => return None,
        };
        Some((problem, LOCKSTEP))
    }

    fn remedy(&self) -> &'static str {
        let (faults, params) =
            (&self.experiment.run.faults, &self.experiment.fabric.hardware().fabric);
        let is_bare = |node: &flitsmith_formats::NodeParams| {
            node.links.iter().any(|link| link.retry.is_none())
        };
        if faults.ber > 0.0 && self.experiment.fabric.hardware().kinds.iter().any(is_bare) {
            "set `link.retry = true` to have links correct their errors"
        } else if self.links.iter().any(|counts| counts.unseen > 0) {
            "a link's CRC missed some errors; `router.end_to_end_crc = true` flags most of those"
        } else if !faults.fail_links.is_empty() && !params.has_writable_tables() {
            "set `management.writable_tables = true` to route round a dead link"
        } else if faults.ber + faults.drop_rate > 0.0 {
            "errors as frequent as these make links time out and go down; lower the rate"
        } else {
            LOCKSTEP
        }
    }

    /// A fault explains the loss of a packet that was begun before the fabric had recovered, or
    /// whose ends are cut apart or cut off. Where there are counters, they must have counted it too.
    fn unexplained_losses(&self) -> u64 {
        let (experiment, lost) = (self.experiment, self.packets.lost);
        let (faults, network) = (&experiment.run.faults, experiment.fabric.network());
        if !faults.may_lose() || self.ending == Ending::Stuck {
            return lost;
        }
        let reroute = self.recovery.as_ref().and_then(|recovery| recovery.reroutes.last());
        let ends =
            ports(network, network.routers()).zip(self.links.iter().flat_map(|it| &it.last_down));
        let down =
            ends.filter(|(end, _)| !experiment.schedule.is_lost(*end)).map(|(_, cycle)| *cycle);
        let resets = experiment.schedule.resets.iter().map(|(cycle, _)| *cycle);
        let recovered =
            down.chain(resets).chain(reroute.map(|it| it.resumed_at)).max().unwrap_or(0);
        let island = |endpoint| {
            let router = network.router_of(EndpointId(endpoint));
            reroute.and_then(|it| it.islands.iter().position(|island| island.contains(&router)))
        };
        let is_stopped = |sent: &Sent| {
            let stops = experiment
                .schedule
                .stops
                .iter()
                .filter(|stop| [sent.source, sent.dest].contains(&stop.endpoint));
            let let_back = self.recovery.as_ref().map_or(0, |it| it.let_back_at);
            { stops }.any(|stop| sent.begun <= stop.cycles.end.max(let_back))
        };
        let is_late = |sent: &&Sent| {
            sent.begun > recovered && island(sent.source) == island(sent.dest) && !is_stopped(sent)
        };
        let late = if faults.double_upsets > 0.0 {
            0
        } else {
            self.missing.iter().filter(is_late).count()
        };
        // A reset takes the packets inside the router, and its counters with them.
        let counted = self.recovery.as_ref().filter(|_| experiment.schedule.resets.is_empty());
        // Each stream of a stopped endpoint can hold one frame that no counter has seen.
        let held = (experiment.schedule.stops.len() * experiment.classes) as u64;
        // A multicast frame is counted once for all the copies that it would have had.
        let groups = experiment.fabric.groups().into_iter().flat_map(|groups| &groups.members);
        let copies = groups.map(Vec::len).max().unwrap_or(1) as u64;
        // No copy is made for a member that is cut off, so none is counted.
        let is_uncopied = |sent: &&Sent| {
            experiment.fabric.groups().is_some() && island(sent.source) != island(sent.dest)
        };
        let made = lost.saturating_sub(self.missing.iter().filter(is_uncopied).count() as u64);
        counted
            .map_or(0, |it| made.saturating_sub(copies * (it.dropped + it.uncorrected + held)))
            .max(late as u64)
    }
}
