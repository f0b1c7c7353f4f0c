//! A run, fitted to a fabric.

use super::faults::Schedule;
use super::{MOST_CYCLES, Run};
use flitsmith_base::Error;
use flitsmith_gen::Fabric;
use std::ops::Range;

/// Later than any run ends.
pub(crate) const NEVER: u64 = u64::MAX / 2;

/// What makes the packets of a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Injection {
    /// A random process at each source, at a steady load.
    Steady,
    Trace,
    /// A program that reacts to what arrives, until it is done.
    ClosedLoop,
}

pub(crate) struct Experiment<'a> {
    pub fabric: &'a Fabric,
    pub run: &'a Run,
    pub injection: Injection,
    /// A user's own workload runs, whose messages may have bytes.
    pub carries_bytes: bool,
    pub schedule: Schedule,
    pub endpoint_count: usize,
    pub classes: usize,
    /// By endpoint, the flits a cycle that its port carries; empty if that is 1 for all.
    pub port_rates: Vec<f64>,
    /// A program, or a trace that lies inside the run's cycles, is measured until its last packet arrives.
    pub measured: Range<u64>,
    /// The run lasts at least until this cycle.
    pub end: u64,
}

impl<'a> Experiment<'a> {
    pub fn new(fabric: &'a Fabric, run: &'a Run, injection: Injection) -> Result<Self, Error> {
        run.check()?;
        fabric.check_deadlock_free()?;
        let (rates, end) = (fabric.port_rates(&run.clocks)?, run.warmup + run.cycles);
        let has_whole_trace = run.trace.as_ref().is_some_and(|trace| trace.cycles() <= end);
        let (measured, end, last_fault) = match injection {
            Injection::ClosedLoop => (0..NEVER, 1, MOST_CYCLES),
            Injection::Trace if has_whole_trace => (run.warmup..NEVER, end, end),
            Injection::Trace | Injection::Steady => (run.warmup..end, end, end),
        };
        Ok(Self {
            fabric,
            run,
            injection,
            carries_bytes: false,
            schedule: run.faults.schedule(fabric, last_fault)?,
            endpoint_count: fabric.network().endpoint_count(),
            classes: fabric.hardware().fabric.router.message_classes,
            port_rates: if rates.iter().any(|&rate| rate < 1.0) { rates } else { Vec::new() },
            measured,
            end,
        })
    }

    /// More cycles than the run can be silent. A stopped endpoint is found within two timeouts.
    pub fn longest_silence(&self) -> u64 {
        let sizes =
            self.fabric.hardware().fabric.management.filter(|_| !self.schedule.stops.is_empty());
        let slowest_port =
            self.port_rates.iter().map(|rate| 2 * rate.recip().ceil() as usize).max();
        (self.fabric.longest_silence()
            + self.fabric.longest_hold()
            + slowest_port.unwrap_or(0)
            + sizes.map_or(0, |sizes| 2 * sizes.stall_timeout)) as u64
    }

    /// How many cycles were measured in a run that was active until this one.
    pub fn measured_cycles(&self, active_until: u64) -> u64 {
        active_until.clamp(self.end, self.measured.end) - self.measured.start
    }
}
