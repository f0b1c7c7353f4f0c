//! The jobs of a [`JobFile`](flitsmith_jobs::JobFile), side by side as one workload.

mod flows;
mod ledger;
mod mailbox;
mod placement;
mod plan;
mod rank;
mod sender;
mod sources;
mod tally;
mod trees;

pub(crate) use plan::Plan;

use super::rdma::{Carrier, News};
use super::{Ports, State, Workload};
use crate::check::JobsOutcome;
use crate::check::envelope::{Envelope, Purpose};
use crate::check::scoreboard::Arrived;
use crate::run::{Experiment, Injection, NEVER};
use flitsmith_base::Error;
use ledger::{Delivery, Ledger};
use rank::{Event, Rank, Surroundings, weight};
use rustc_hash::FxHashMap;
use sender::{Posted, RankId, Sender};
use sources::Sources;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

/// What the forks of [`Jobs`] share.
pub(crate) struct Shared<'a> {
    experiment: &'a Experiment<'a>,
    plan: &'a Plan<'a>,
    ledger: Mutex<Ledger<'a>>,
    /// The ledger's, which changes only at a meeting.
    stop: AtomicU64,
    /// By job and endpoint, for synthetic traffic, whose packets have no envelope.
    ranks: FxHashMap<(u16, u32), u32>,
}

impl<'a> Shared<'a> {
    pub fn new(experiment: &'a Experiment, plan: &'a Plan) -> Result<Self, Error> {
        let programs = plan.jobs.iter().filter_map(|placed| placed.program());
        let work =
            programs.flat_map(|it| it.ranks.iter().flatten().map(|own| weight(plan, it, own)));
        let ledger = Ledger::new(experiment, plan, work.sum())?;
        let steady = (0..).zip(&plan.jobs).filter(|(_, placed)| !placed.job.is_finite());
        let ranks = steady.flat_map(|(job, it)| {
            it.endpoints.iter().zip(0..).map(move |(&id, rank)| ((job, id), rank))
        });
        Ok(Self {
            experiment,
            plan,
            stop: ledger.stop.into(),
            ledger: Mutex::new(ledger),
            ranks: ranks.collect(),
        })
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger<'a>> {
        self.ledger.lock().expect("no holder panics")
    }

    fn stop(&self) -> u64 {
        self.stop.load(Ordering::Relaxed)
    }

    pub fn outcome(self) -> JobsOutcome {
        self.ledger.into_inner().expect("no holder panics").outcome()
    }
}

/// The ranks at some endpoints.
pub(crate) struct Jobs<'s, 'a> {
    shared: &'s Shared<'a>,
    ranks: FxHashMap<RankId, Rank<'a>>,
    sources: Sources<'a>,
    around: Surroundings<'a>,
    arrived: Vec<Arrived>,
    carrier: Carrier<'a, Posted>,
}

impl<'s, 'a> Jobs<'s, 'a> {
    pub fn new(shared: &'s Shared<'a>) -> Self {
        let sender = Sender::new(shared.plan, shared.experiment.run.seed);
        let (ranks, arrived, events, timers, contributions, gathered, entries) = Default::default();
        let around =
            Surroundings { now: 0, sender, events, timers, contributions, gathered, entries };
        let over_rdma =
            shared.plan.jobs.iter().filter(|it| it.is_rdma).flat_map(|it| it.endpoints.clone());
        let carrier = Carrier::new(shared.experiment, over_rdma);
        Self { carrier, shared, ranks, sources: Sources::new(shared.plan), around, arrived }
    }

    /// Carries out the events of this cycle, and all that follow from them.
    fn settle(&mut self) {
        while let Some((id, operation, event)) = self.around.events.pop_front() {
            if let Some(rank) = self.ranks.get_mut(&id) {
                rank.handle(operation, event, &mut self.around);
            }
        }
    }

    /// Takes the frames that arrived in the cycle before.
    fn take_frames(&mut self, ports: &mut Ports) {
        let (Shared { experiment, plan, ranks, .. }, stop) = (self.shared, self.shared.stop());
        let (mut arrived, now) = (std::mem::take(&mut self.arrived), ports.now());
        ports.take_arrived(&mut arrived);
        self.around.now = now;
        for Arrived { sent, cycle } in arrived.drain(..) {
            let (job, envelope) = (sent.job.unwrap_or_default(), sent.envelope);
            let rank =
                envelope.as_ref().map_or_else(|| ranks[&(job, sent.source)], |it| it.ranks[0]);
            let counts = plan.jobs[usize::from(job)].job.is_finite()
                || (experiment.measured.start..stop).contains(&cycle);
            let latency = sent.measured.then_some(cycle - sent.created);
            self.around.entries.frames.push(Delivery {
                source: (job, rank),
                flits: sent.flits,
                counts,
                latency,
            });
            let Some(envelope) = envelope else { continue };
            self.add_frame(envelope, sent.flits, cycle, ports);
        }
        self.arrived = arrived;
    }

    /// Counts flits of a message that came in `cycle`, and delivers it if it is whole.
    fn add_frame(&mut self, envelope: Arc<Envelope>, flits: u32, cycle: u64, ports: &mut Ports) {
        if let Purpose::Receive { .. } = envelope.purpose {
            self.around.entries.work += f64::from(flits);
        }
        if !envelope.add_frame(flits) {
            return;
        }
        match self.ranks.get_mut(&(envelope.job, envelope.ranks[1])) {
            Some(rank) => rank.deliver(&envelope, &mut self.around),
            None => ports.statistics().backlog.arrive(envelope.start, cycle),
        }
        self.around.entries.messages.push((ports.now(), envelope));
        self.settle();
    }

    /// Takes a cycle of the RDMA interfaces.
    fn step_carrier(&mut self, ports: &mut Ports) -> Result<(), Error> {
        let (Shared { experiment, plan, .. }, now) = (self.shared, ports.now());
        for posted in std::mem::take(&mut self.around.sender.posted) {
            let Envelope { job, ranks, bytes, .. } = *posted.0;
            self.carrier.send(
                ranks.map(|rank| self.endpoint((job, rank)) as u32),
                bytes,
                posted,
            )?;
        }
        for news in self.carrier.step(ports)? {
            match news {
                News::Sent((it, operation)) => {
                    self.around
                        .events
                        .extend(operation.map(|own| ((it.job, it.ranks[0]), own, Event::Sent)));
                }
                News::Arrived((it, _)) => {
                    let (source, flits) = ((it.job, it.ranks[0]), plan.flits(it.bytes) as u32);
                    let counts = plan.jobs[usize::from(it.job)].job.is_finite()
                        || (experiment.measured.start..self.shared.stop()).contains(&now);
                    let latency =
                        Some(now - it.start).filter(|_| it.start >= experiment.measured.start);
                    self.around.entries.frames.push(Delivery { source, flits, counts, latency });
                    self.add_frame(it, flits, now, ports);
                }
            }
        }
        Ok(())
    }

    fn endpoint(&self, (job, rank): RankId) -> usize {
        self.shared.plan.jobs[usize::from(job)].endpoints[rank as usize] as usize
    }

    /// Ends the calls of trees that were answered in the cycle before.
    fn take_answers(&mut self, ports: &mut Ports) -> Result<(), Error> {
        for index in (0..self.around.contributions.len()).rev() {
            let (id, operation, own) = &self.around.contributions[index];
            if own.observe(ports.member(self.endpoint(*id), own.call.tree))? {
                self.around.events.push_back((*id, *operation, Event::Sent));
                self.around.contributions.swap_remove(index);
            }
        }
        self.around.events.make_contiguous().sort_unstable();
        Ok(())
    }
}

impl Workload for Jobs<'_, '_> {
    fn start(&mut self, ports: &mut Ports) -> Result<(), Error> {
        let Shared { experiment, plan, .. } = self.shared;
        for (job, placed) in (0..).zip(&plan.jobs) {
            let ranks = (0..).zip(&placed.endpoints);
            for (rank, _) in ranks.filter(|(_, id)| ports.endpoints().contains(&(**id as usize))) {
                let (id, stream) = ((job, rank), self.around.sender.stream((job, rank)));
                match Rank::new(plan, id, stream, &mut self.around) {
                    Some(rank) => drop(self.ranks.insert(id, rank)),
                    None => self.sources.add(id, stream, experiment.run.seed),
                }
            }
        }
        self.settle();
        Ok(())
    }

    fn step(&mut self, ports: &mut Ports) -> Result<(), Error> {
        let (now, Experiment { measured, end, .. }) = (ports.now(), self.shared.experiment);

        self.take_frames(ports);
        self.take_answers(ports)?;
        self.step_carrier(ports)?;
        let Surroundings { sender, events, timers, .. } = &mut self.around;
        sender.sent(ports, |rank, operation| events.push_back((rank, operation, Event::Sent)));
        while let Some(&Reverse((_, rank, event, operation))) =
            timers.peek().filter(|it| it.0.0 <= now)
        {
            events.push_back((rank, operation, event));
            timers.pop();
        }
        self.settle();

        let is_open = now < self.shared.stop();
        if now == measured.start.midpoint(*end) {
            self.sources.note_lags(now);
        }
        if is_open {
            self.sources.make(&mut self.around.sender, ports);
        }
        let packet = |source, ports: &mut Ports| {
            if is_open { self.sources.send(source, ports) } else { (false, false) }
        };
        self.around.sender.feed(ports, packet);
        for index in 0..self.around.contributions.len() {
            let endpoint = self.endpoint(self.around.contributions[index].0);
            let (own, stalls) = (&mut self.around.contributions[index].2, ports.stalls(endpoint));
            own.offer(ports.member(endpoint, own.call.tree), stalls);
        }
        Ok(())
    }

    fn meet(&mut self, ports: &mut Ports) -> Result<(), Error> {
        self.take_frames(ports);
        let (around, mut ledger) = (&mut self.around, self.shared.ledger());
        around.entries.is_working = !around.timers.is_empty() || !around.contributions.is_empty();
        ledger.enter(&mut around.entries, ports.now());
        if ports.endpoints().end == self.shared.experiment.endpoint_count {
            ledger.close_meeting(ports.now())?;
            self.shared.stop.store(ledger.stop, Ordering::Relaxed);
        }
        Ok(())
    }

    fn reset(&mut self, endpoints: std::ops::Range<usize>) {
        self.carrier.reset(endpoints);
    }

    fn finish(&mut self, ports: &mut Ports) {
        let (Shared { experiment, plan, .. }, mut ledger) = (self.shared, self.shared.ledger());
        ledger.oldest_unsent = ledger.oldest_unsent.min(self.sources.oldest_packet());
        if experiment.injection == Injection::Steady {
            self.sources.abandon(experiment, ports);
        }
        self.sources = Sources::new(plan);
        let mut ranks = Vec::from_iter(&self.ranks);
        ranks.sort_by_key(|(id, _)| **id);
        for (&id, rank) in ranks {
            let program = plan.jobs[usize::from(id.0)].program();
            let describe = |(what, operation): (String, _)| {
                move || match program.and_then(|it| it.place(id.1 as usize, operation)) {
                    Some(place) => format!("{what} ({place})"),
                    None => what.clone(),
                }
            };
            ledger.close_rank(id, rank.unmatched(), rank.waits_for().map(describe));
        }
    }

    fn state(&self, now: u64) -> State {
        let (around, stop) = (&self.around, self.shared.stop());
        let timer = around.timers.peek().map_or(NEVER, |timer| timer.0.0);
        let next = if now < stop { timer.min(self.sources.next()).min(stop) } else { timer };
        if around.sender.is_busy() || self.carrier.is_busy() || !around.contributions.is_empty() {
            State::Busy
        } else if next < NEVER {
            State::IdleUntil(next)
        } else if self.shared.ledger().has_messages_on_their_way() {
            State::Waiting
        } else {
            State::Done
        }
    }

    fn progress(&self) -> Option<f64> {
        let [all, done] = self.shared.ledger().work;
        (all > 0.0).then(|| done / all)
    }

    fn fork(&self) -> Option<Box<dyn Workload + '_>> {
        let fork = || Box::new(Self::new(self.shared)) as Box<dyn Workload>;
        (!self.shared.plan.is_coupled()).then(fork)
    }
}
