//! What a run of collectives showed.

use crate::check::Report;
use crate::engine::Answer;
use crate::engine::bits::mix;
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::trees::{STATUSES, status};
use serde::Serialize;
use std::fmt;

/// A status that ended operations, and how often members got it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CollectiveFault {
    /// The slot of the tree.
    pub tree: usize,
    /// The names of the bits of the status.
    pub status: Vec<&'static str>,
    /// For a timeout: the router that gave up.
    pub router: Option<u32>,
    /// The port of the child that it was missing.
    pub port: Option<u8>,
    /// The beats that said so.
    pub count: u64,
}

/// What is gathered during the run.
#[derive(Default)]
pub(super) struct Figures {
    /// The cycles and the words of each round without a fault.
    pub(super) rounds: Vec<(u64, u64)>,
    /// The quickest allreduce among the endpoints, and the cycles that it took each time.
    pub(super) baseline: Option<super::allreduce::Algorithm>,
    pub(super) baselines: Vec<u64>,
    pub(super) operations: u64,
    /// The last cycle in which a beat moved, or a round began.
    pub(super) active_at: u64,
    /// Beats with a fault.
    pub(super) failures: u64,
    checked: u64,
    wrong: u64,
    overflows: u64,
    digest: u64,
    faults: Vec<CollectiveFault>,
    pub problem: Option<String>,
}

impl Figures {
    /// `place` tells this beat from all others.
    pub(super) fn record(&mut self, place: u64, answer: Answer) {
        self.checked += 1;
        self.overflows += u64::from(answer.status & status::OVERFLOW != 0);
        self.digest =
            self.digest.wrapping_add(mix(place ^ mix(answer.data) ^ u64::from(answer.status)));
    }

    pub(super) fn fail(&mut self, problem: String) {
        self.wrong += 1;
        self.problem.get_or_insert(problem);
    }

    pub(super) fn fault(&mut self, tree: usize, answer: Answer) {
        let names = STATUSES.iter().enumerate().filter(|(bit, _)| answer.status >> bit & 1 == 1);
        let is_named = answer.status & status::TIMEOUT != 0 && answer.data as u32 != u32::MAX;
        let fault = CollectiveFault {
            tree,
            status: names.map(|(_, name)| *name).collect(),
            router: is_named.then_some((answer.data >> 8) as u32),
            port: Some(answer.data as u8).filter(|&port| is_named && port != u8::MAX),
            count: 1,
        };
        match self
            .faults
            .iter_mut()
            .find(|old| **old == CollectiveFault { count: old.count, ..fault.clone() })
        {
            Some(old) => old.count += 1,
            None => self.faults.push(fault),
        }
        self.failures += u64::from(answer.status & status::FAULTS != 0);
    }
}

/// The result of [`Collective::simulate`](crate::Collective::simulate). Serialised, its fields are
/// the JSON keys of `collective`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CollectiveReport {
    /// The mean cycles from the last member's first word until the last result is taken.
    pub latency_cycles: Option<f64>,
    /// The most.
    pub max_latency_cycles: Option<u64>,
    /// The same mean for the quickest allreduce that the first tree's members can do by themselves.
    pub baseline_latency_cycles: Option<f64>,
    /// Which that is: recursive doubling, recursive halving or a ring.
    pub baseline_algorithm: Option<&'static str>,
    /// The words that each member sent and got per cycle of that latency.
    pub flits_per_cycle: Option<f64>,
    /// Those that were completed, over all the trees.
    pub operations: u64,
    /// Beats at members, each compared with the host's arithmetic.
    pub results_checked: u64,
    /// Those that differed, or had a status that they should not.
    pub wrong: u64,
    /// Those that rightly reported an overflow.
    pub overflows: u64,
    /// A hash of all the results, which does not depend on when they came.
    pub digest: String,
    /// The faults that ended operations.
    pub faults: Vec<CollectiveFault>,
    /// The ordinary traffic.
    pub background: Report,
    #[serde(skip)]
    problem: Option<String>,
}

impl CollectiveReport {
    pub(super) fn new(figures: Figures, background: Report) -> Self {
        let ratio = |a: u64, b: u64| (b > 0).then(|| a as f64 / b as f64);
        let cycles = figures.rounds.iter().map(|round| round.0);
        Self {
            latency_cycles: ratio(cycles.clone().sum(), figures.rounds.len() as u64),
            max_latency_cycles: cycles.clone().max(),
            baseline_algorithm: figures.baseline.map(|algorithm| algorithm.name()),
            baseline_latency_cycles: ratio(
                figures.baselines.iter().sum(),
                figures.baselines.len() as u64,
            ),
            flits_per_cycle: ratio(figures.rounds.iter().map(|round| round.1).sum(), cycles.sum()),
            operations: figures.operations,
            results_checked: figures.checked,
            wrong: figures.wrong,
            overflows: figures.overflows,
            digest: format!("{:016x}", figures.digest),
            faults: figures.faults,
            background,
            problem: figures.problem,
        }
    }

    /// The first thing that was wrong, if anything was.
    pub fn failure(&self) -> Option<Error> {
        let Some(problem) = &self.problem else { return self.background.failure() };
        let fix = if problem.contains("recovered") {
            "set `management.writable_tables = true`, and keep each tree's members connected"
        } else if self.faults.iter().any(|fault| fault.status.contains(&"timeout")) {
            "raise `collective.timeout` above the delay between members"
        } else {
            "with bit errors, set `link.retry = true`; else add ‹lockstep› to find the first wrong cycle"
        };
        Some(Error::new(ErrorKind::Design, problem, fix))
    }
}

impl fmt::Display for CollectiveReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { operations, results_checked, wrong, overflows, .. } = self;
        if let (Some(mean), Some(most), Some(rate)) =
            (self.latency_cycles, self.max_latency_cycles, self.flits_per_cycle)
        {
            writeln!(
                out,
                "latency    mean {mean:.1}, max {most} cycles; {rate:.3} words per member per cycle"
            )?;
        }
        if let Some((baseline, own)) = self.baseline_latency_cycles.zip(self.latency_cycles) {
            writeln!(
                out,
                "baseline   {baseline:.1} cycles by {}, {:.2} times as long",
                self.baseline_algorithm.unwrap_or_default(),
                baseline / own
            )?;
        }
        for CollectiveFault { tree, status, router, port, count } in &self.faults {
            let place = router.map_or(String::new(), |router| format!(" at router {router}"));
            let child = port.map_or(String::new(), |port| format!(", missing port {port}"));
            writeln!(
                out,
                "fault      tree {tree}: {}{place}{child}; reported {count} times",
                status.join(" and ")
            )?;
        }
        write!(
            out,
            "results    {operations} operations, {results_checked} beats checked ({overflows} overflowed), {wrong} wrong"
        )
    }
}
