//! The counts of one job, and its figures from those.

use super::flows::Slowdowns;
use super::plan::{Driver, Placed};
use crate::check::statistics::Latencies;
use crate::check::{JobFigures, Messages, Series, SizeFigures, Timeline};
use crate::workload::open_loop::Arrivals;
use flitsmith_jobs::{Job, Work};

/// The most rows of a timeline.
const MOST_ROWS: usize = 256;

pub(super) struct Tally {
    /// By rank: its flits that were delivered and count.
    pub flits: Vec<u64>,
    pub latencies: Latencies,
    pub messages: Messages,
    pub message_cycles: Latencies,
    /// The messages that its program has sent.
    pub begun: u64,
    pub unmatched: u64,
    /// Its messages that arrived after the sources had stopped.
    pub late: u64,
    /// The ranks that have finished, and the last cycle in which one did or a message arrived.
    pub finished: usize,
    pub end: u64,
    /// By exchange: when its last member was through.
    pub exchange_ends: Vec<u64>,
    pub slowdowns: Option<Slowdowns>,
    pub timeline: Option<Timeline>,
}

impl Tally {
    pub fn new(job: usize, placed: &Placed, keeps_records: bool) -> Self {
        let ranks = placed.endpoints.len();
        let step = ranks.div_ceil(MOST_ROWS);
        let timeline = || {
            let (ends, empty) =
                (vec![None; ranks.div_ceil(step)], Series::new(ranks.div_ceil(step)));
            Timeline { job, step, computing: empty.clone(), sending: empty, ends }
        };
        Self {
            flits: vec![0; ranks],
            latencies: Latencies::new(),
            messages: Messages::default(),
            message_cycles: Latencies::new(),
            unmatched: 0,
            begun: 0,
            late: 0,
            finished: 0,
            end: 0,
            exchange_ends: vec![0; placed.program().map_or(0, |it| it.exchanges.len())],
            slowdowns: match &placed.driver {
                Driver::Flows(flows) => Some(Slowdowns::new(flows.sizes)),
                _ => None,
            },
            timeline: (keeps_records && placed.job.is_finite()).then(timeline),
        }
    }

    /// The timeline and a rank's row in it, if it has one.
    pub fn row(&mut self, rank: u32) -> Option<(&mut Timeline, usize)> {
        let timeline =
            self.timeline.as_mut().filter(|it| (rank as usize).is_multiple_of(it.step))?;
        let row = rank as usize / timeline.step;
        Some((timeline, row))
    }

    /// Whether more of its flows were left at the stop than a stable fabric holds, if it takes `transit` cycles.
    pub fn is_behind(&self, placed: &Placed, transit: u64) -> bool {
        let Driver::Flows(flows) = &placed.driver else { return false };
        let usual = placed.endpoints.len() as f64 * (4.0 + transit as f64 / flows.interval);
        self.late > self.messages.count / 20 + usual as u64
    }

    /// A job that has not come to an end was measured for `cycles`.
    pub fn figures(&self, placed: &Placed, cycles: u64) -> JobFigures {
        let has_ended = self.finished == self.flits.len() && self.begun == self.messages.count;
        let completion_cycles = (placed.job.is_finite() && has_ended).then_some(self.end);
        let cycles =
            completion_cycles.unwrap_or(cycles).saturating_sub(placed.job.start_cycle).max(1)
                as f64;
        let sends = |&(rank, &flits): &(usize, &u64)| match &placed.driver {
            Driver::Traffic(traffic) => traffic.sends(rank),
            Driver::Flows(_) => true,
            Driver::Program(..) => flits > 0,
        };
        let senders = || self.flits.iter().enumerate().filter(sends).map(|(_, flits)| *flits);

        JobFigures {
            name: placed.job.name.clone(),
            endpoints: placed.endpoints.clone(),
            accepted: self.flits.iter().sum::<u64>() as f64 / cycles / self.flits.len() as f64,
            accepted_min_source: senders().min().unwrap_or(0) as f64 / cycles,
            accepted_max_source: senders().max().unwrap_or(0) as f64 / cycles,
            latency: self.latencies.summary(),
            completion_cycles,
            messages: self.messages,
            message_cycles: (self.messages.count > 0).then(|| self.message_cycles.summary()),
            unmatched: self.unmatched,
            impact: None,
            sizes: completion_cycles.map(|_| self.sizes(placed.job)).unwrap_or_default(),
            slowdown: self.slowdowns.as_ref().map(Slowdowns::figures).unwrap_or_default(),
        }
    }

    fn sizes(&self, job: &Job) -> Vec<SizeFigures> {
        let Work::Pattern(pattern) = &job.work else { return Vec::new() };
        let starts = std::iter::once(&job.start_cycle).chain(&self.exchange_ends);
        let row = |((&bytes, start), end): ((&u64, &u64), &u64)| {
            let cycles = pattern.cycles_each(end - start);
            SizeFigures { bytes, cycles, bytes_per_cycle: bytes as f64 / cycles }
        };
        pattern.sizes.iter().zip(starts).zip(&self.exchange_ends).map(row).collect()
    }
}
