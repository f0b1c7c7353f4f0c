//! Gathers what the forks have done whenever they meet, and decides when the jobs are over.

use super::plan::{Driver, Plan};
use super::sender::RankId;
use super::tally::Tally;
use crate::check::envelope::{Envelope, Purpose};
use crate::check::{JobsOutcome, WaitingRank};
use crate::run::{Experiment, Injection, NEVER};
use flitsmith_base::{Error, Spool, csv_cell};
use std::ops::Range;
use std::sync::Arc;

/// How many waiting ranks an error names, and how many a result lists.
const NAMED: usize = 8;
const LISTED: usize = 1_000;
/// Beside other jobs, the programs are given up after so many of the fabric's longest silences.
const SILENCES: u64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    Computing,
    Sending,
}

/// A frame that has arrived.
pub(super) struct Delivery {
    pub source: RankId,
    pub flits: u32,
    /// Whether its flits count, and its latency if that does.
    pub counts: bool,
    pub latency: Option<u64>,
}

/// What a fork has done since the last meeting.
#[derive(Default)]
pub(super) struct Entries {
    pub frames: Vec<Delivery>,
    /// The job of each message that a program sent, and each message that became whole, with the cycle after.
    pub begun: Vec<u16>,
    pub messages: Vec<(u64, Arc<Envelope>)>,
    pub activities: Vec<(RankId, Activity, Range<u64>)>,
    /// A job, an exchange, and when a member was through with that.
    pub exchanges: Vec<(u16, u32, u64)>,
    pub finished: Vec<(RankId, u64)>,
    /// See [`weight`](super::rank::weight).
    pub work: f64,
    /// Some rank is busy with other things than messages.
    pub is_working: bool,
}

pub(crate) struct Ledger<'a> {
    experiment: &'a Experiment<'a>,
    plan: &'a Plan<'a>,
    tallies: Vec<Tally>,
    /// Of this meeting.
    messages: Vec<(u64, Arc<Envelope>)>,
    is_working: bool,
    /// The messages of programs that are on their way, and the last meeting before which a program moved.
    in_flight: i64,
    moved_at: u64,
    /// From this cycle on, the jobs that have no end of their own make nothing.
    pub(super) stop: u64,
    has_given_up: bool,
    /// When the oldest packet was made that its source never began.
    pub(super) oldest_unsent: u64,
    /// That of all the programs, and so far.
    pub(super) work: [f64; 2],
    waiting: Vec<(RankId, String)>,
    waiting_count: usize,
    file: Option<Spool>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(
        experiment: &'a Experiment,
        plan: &'a Plan,
        work: f64,
    ) -> Result<Self, Error> {
        let (keeps_records, header) = (
            experiment.run.keeps_records,
            "job,source,dest,source_rank,dest_rank,tag,bytes,start,end,cycles\n",
        );
        Ok(Self {
            experiment,
            plan,
            tallies: plan
                .jobs
                .iter()
                .enumerate()
                .map(|(job, it)| Tally::new(job, it, keeps_records))
                .collect(),
            messages: Vec::new(),
            is_working: false,
            in_flight: 0,
            moved_at: 0,
            stop: if experiment.injection == Injection::Steady { experiment.end } else { NEVER },
            has_given_up: false,
            oldest_unsent: NEVER,
            work: [work, 0.0],
            waiting: Vec::new(),
            waiting_count: 0,
            file: keeps_records.then(|| Spool::new(header)).transpose()?,
        })
    }

    pub(super) fn has_messages_on_their_way(&self) -> bool {
        self.in_flight > 0
    }

    /// Takes the entries of one fork.
    pub(super) fn enter(&mut self, entries: &mut Entries, now: u64) {
        for Delivery { source: (job, rank), flits, counts, latency } in entries.frames.drain(..) {
            let tally = &mut self.tallies[usize::from(job)];
            tally.flits[rank as usize] += u64::from(flits) * u64::from(counts);
            latency.into_iter().for_each(|cycles| tally.latencies.record(cycles));
            if self.plan.jobs[usize::from(job)].job.is_finite() {
                self.moved_at = now;
            }
        }
        for ((job, rank), activity, cycles) in entries.activities.drain(..) {
            match (self.tallies[usize::from(job)].row(rank), activity) {
                (Some((it, row)), Activity::Computing) => it.computing.spread(row, cycles, 1),
                (Some((it, row)), Activity::Sending) => it.sending.spread(row, cycles, 1),
                (None, _) => {}
            }
        }
        for (job, exchange, cycle) in entries.exchanges.drain(..) {
            let end = &mut self.tallies[usize::from(job)].exchange_ends[exchange as usize];
            *end = cycle.max(*end);
        }
        for ((job, rank), cycle) in entries.finished.drain(..) {
            let tally = &mut self.tallies[usize::from(job)];
            (tally.finished, tally.end) = (tally.finished + 1, tally.end.max(cycle));
            tally.row(rank).into_iter().for_each(|(it, row)| it.ends[row] = Some(cycle));
        }
        self.messages.append(&mut entries.messages);
        self.in_flight += entries.begun.len() as i64;
        entries.begun.drain(..).for_each(|job| self.tallies[usize::from(job)].begun += 1);
        self.work[1] += std::mem::take(&mut entries.work);
        self.is_working |= entries.is_working;
    }

    /// Follows the entries of the last fork of a meeting.
    pub(super) fn close_meeting(&mut self, now: u64) -> Result<(), Error> {
        let mut messages = std::mem::take(&mut self.messages);
        if self.file.is_some() {
            messages.sort_by_key(|(end, it)| (*end, it.job, it.ranks));
        }
        messages.drain(..).try_for_each(|(end, envelope)| self.record(end, &envelope))?;
        self.messages = messages;
        if std::mem::take(&mut self.is_working) {
            self.moved_at = now;
        } else if self.stop == NEVER {
            let has_others = self.plan.jobs.iter().any(|placed| !placed.job.is_finite());
            let is_overdue =
                has_others && now > self.moved_at + SILENCES * self.experiment.longest_silence();
            if self.in_flight == 0 || is_overdue {
                (self.stop, self.has_given_up) = (now, self.in_flight > 0);
            }
        }
        Ok(())
    }

    fn record(&mut self, end: u64, envelope: &Envelope) -> Result<(), Error> {
        let Envelope { job, ranks, bytes, start, purpose, .. } = *envelope;
        let (placed, tally) =
            (&self.plan.jobs[usize::from(job)], &mut self.tallies[usize::from(job)]);
        let (ends, cycles) = (ranks.map(|rank| placed.endpoints[rank as usize]), end - start);
        (tally.messages.count, tally.messages.bytes) =
            (tally.messages.count + 1, tally.messages.bytes + bytes);
        (tally.end, tally.late) = (tally.end.max(end), tally.late + u64::from(end > self.stop));
        self.in_flight -= i64::from(placed.job.is_finite());
        if start >= self.experiment.measured.start {
            tally.message_cycles.record(cycles);
            if let Some(slowdowns) = &mut tally.slowdowns {
                slowdowns.record(self.experiment, ends, (bytes, self.plan.flits(bytes)), cycles);
            }
        }
        let Some(file) = &self.file else { return Ok(()) };
        let tag = if let Purpose::Receive { tag, .. } = purpose {
            (tag as i64).to_string()
        } else {
            String::new()
        };
        let ([source, dest], [from, to], name) = (ends, ranks, csv_cell(&placed.job.name));
        file.add(format_args!(
            "{name},{source},{dest},{from},{to},{tag},{bytes},{start},{end},{cycles}\n"
        ))
    }

    /// Takes the state of a rank at the end of the run. `waits_for` is called only if it is listed.
    pub(super) fn close_rank(
        &mut self,
        id: RankId,
        unmatched: u64,
        waits_for: Option<impl Fn() -> String>,
    ) {
        self.tallies[usize::from(id.0)].unmatched += unmatched;
        let Some(waits_for) = waits_for else { return };
        self.waiting_count += 1;
        let place = self.waiting.partition_point(|(other, _)| *other < id);
        if place < LISTED {
            self.waiting.insert(place, (id, waits_for()));
            self.waiting.truncate(LISTED);
        }
    }

    pub fn outcome(mut self) -> JobsOutcome {
        let (jobs, Experiment { measured, endpoint_count, .. }) =
            (&self.plan.jobs, self.experiment);
        let stop = if self.stop == NEVER { self.moved_at } else { self.stop };
        let cycles = stop.saturating_sub(measured.start);
        let figures: Vec<_> =
            self.tallies.iter().zip(jobs).map(|(tally, it)| tally.figures(it, cycles)).collect();
        let finite = figures.iter().zip(jobs).filter(|(_, placed)| placed.job.is_finite());
        let ends: Option<Vec<_>> = finite.map(|(figures, _)| figures.completion_cycles).collect();
        let steady = jobs.iter().filter(|placed| !matches!(placed.driver, Driver::Program(..)));
        let waiting = self.waiting.iter().map(|((job, rank), what)| WaitingRank {
            job: jobs[usize::from(*job)].job.name.clone(),
            rank: *rank,
            waits_for: what.clone(),
        });
        let waiting: Vec<_> = waiting.collect();
        let transit = 4 * self.experiment.fabric.crossing_cycles() as u64;
        JobsOutcome {
            is_brief: stop / 20 < transit && jobs.iter().any(|placed| !placed.job.is_finite()),
            is_behind: stop.saturating_sub(self.oldest_unsent) > stop / 20 + transit
                || self.tallies.iter().zip(jobs).any(|(tally, it)| tally.is_behind(it, transit)),
            offered: steady.map(|it| it.load * it.endpoints.len() as f64).sum::<f64>()
                / *endpoint_count as f64,
            completion: ends.and_then(|ends| ends.into_iter().max()),
            problem: self.problem(&waiting),
            timelines: self.tallies.iter_mut().filter_map(|tally| tally.timeline.take()).collect(),
            messages: self.file,
            figures,
            waiting,
        }
    }

    fn problem(&self, waiting: &[WaitingRank]) -> Option<(String, &'static str)> {
        if self.has_given_up && !self.experiment.run.faults.may_lose() {
            let (from, to) = (self.moved_at.min(self.stop), self.stop);
            let problem =
                format!("beside the other jobs, no program has moved from cycle {from} to {to}");
            return Some((problem, "lower their load, or give the program a better class"));
        } else if waiting.is_empty() && self.in_flight == 0 {
            return None;
        }
        let mut problem = String::from("the workload can never finish:");
        if self.in_flight > 0 {
            problem += &format!("\n{} of its messages never arrived", self.in_flight);
        }
        for WaitingRank { job, rank, waits_for } in waiting.iter().take(NAMED) {
            problem += &format!("\nrank {rank} of {job:?} waits for {waits_for}");
        }
        if self.waiting_count > NAMED {
            problem += &format!("\nand {} more ranks wait", self.waiting_count - NAMED);
        }
        let fix = match self.in_flight {
            0 => "give each receive a send, and let no operations wait for each other in a circle",
            _ => {
                "a fault has taken or stopped their frames, and a program does not send them again"
            }
        };
        Some((problem, fix))
    }
}
