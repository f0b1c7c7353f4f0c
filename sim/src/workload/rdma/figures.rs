//! What a run of RDMA showed.

use crate::check::{Mismatch, Report};
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::rdma::status;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// The result of a run of RDMA. Serialised, its fields are the JSON keys of `rdma`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RdmaReport {
    /// The mean from the start of an operation until its last byte is in the target's memory, or for a get or
    /// an atomic until its value is back.
    pub latency_cycles: f64,
    /// The mean until its source knows that it has ended.
    pub completion_cycles: f64,
    /// The mean over the senders, each from its first start to its last end.
    pub bytes_per_cycle: f64,
    /// The endpoints that did operations.
    pub senders: usize,
    /// The operations whose status and bytes were compared with the plain model's.
    pub results_checked: u64,
    /// Those that differed.
    pub wrong: u64,
    /// Those that ended with an error that the run had not asked for.
    pub failed: u64,
    /// How many ended with each status.
    pub statuses: BTreeMap<String, u64>,
    /// 0 or 1, as lockstep ends at the first.
    pub mismatches: u64,
    /// That one.
    pub mismatch: Option<Mismatch>,
    /// What the fabric saw.
    pub background: Report,
    #[serde(skip)]
    problem: Option<String>,
}

/// What is gathered during the run.
#[derive(Default)]
pub(super) struct Figures {
    /// The sums of the two times, each with its count.
    pub times: [(u64, u64); 2],
    /// By sender: its bytes, and the cycles of its first start and its last end.
    pub senders: BTreeMap<usize, (u64, [u64; 2])>,
    pub checked: u64,
    pub failed: u64,
    wrong: u64,
    statuses: BTreeMap<String, u64>,
    problem: Option<String>,
}

pub(super) fn status_name(code: usize) -> String {
    let known = status::ALL.iter().find(|it| it.1 == code);
    known.map_or(code.to_string(), |it| it.0.to_lowercase().replace('_', "-"))
}

impl Figures {
    pub fn time(&mut self, which: usize, cycles: u64) {
        self.times[which] = (self.times[which].0 + cycles, self.times[which].1 + 1);
    }

    pub fn count(&mut self, status: usize) {
        *self.statuses.entry(status_name(status)).or_default() += 1;
    }

    pub fn fail(&mut self, problem: String) {
        self.wrong += 1;
        self.problem.get_or_insert(problem);
    }

    pub fn report(self, background: Report, mismatch: Option<Mismatch>) -> RdmaReport {
        let [latency_cycles, completion_cycles] =
            self.times.map(|(sum, count)| sum as f64 / count.max(1) as f64);
        let rates = self
            .senders
            .values()
            .map(|&(bytes, [start, end])| bytes as f64 / (end - start).max(1) as f64);
        RdmaReport {
            latency_cycles,
            completion_cycles,
            bytes_per_cycle: rates.sum::<f64>() / self.senders.len().max(1) as f64,
            senders: self.senders.len(),
            results_checked: self.checked,
            wrong: self.wrong,
            failed: self.failed,
            statuses: self.statuses,
            mismatches: mismatch.is_some().into(),
            mismatch,
            background,
            problem: self.problem,
        }
    }
}

impl RdmaReport {
    /// What was found wrong, if anything. An error completion that a fault explains is nothing wrong.
    pub fn failure(&self) -> Option<Error> {
        let mismatch = self.mismatch.as_ref().map(|it| format!("mismatch at {it}"));
        let fix = "undo any edits to the Verilog, and give faults `link.retry`; or else please report it with the spec";
        let own = mismatch
            .or(self.problem.clone())
            .map(|problem| Error::new(ErrorKind::Design, problem, fix));
        own.or_else(|| self.background.failure())
    }
}

impl fmt::Display for RdmaReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { latency_cycles, completion_cycles, bytes_per_cycle, senders, .. } = self;
        writeln!(
            out,
            "latency    {latency_cycles:.1} cycles, and {completion_cycles:.1} until the source knows"
        )?;
        writeln!(
            out,
            "bandwidth  {bytes_per_cycle:.3} bytes a cycle, for each of {senders} senders"
        )?;
        let statuses =
            Vec::from_iter(self.statuses.iter().map(|(name, count)| format!("{count} {name}")));
        writeln!(out, "statuses   {}", statuses.join(", "))?;
        writeln!(
            out,
            "results    {} checked, {} wrong, {} failed",
            self.results_checked, self.wrong, self.failed
        )?;
        write!(out, "cycles     {}", self.background.total_cycles)
    }
}
