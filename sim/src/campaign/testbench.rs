//! The loop of a run: steps any workloads on any engine until they are done and the fabric has drained.

use super::recorder::Recorder;
use crate::check::Packets;
use crate::check::diagnosis::{Ending, Outcome};
use crate::check::statistics::Statistics;
use crate::engine::Engine;
use crate::engine::injector::Injector;
use crate::run::{Experiment, NEVER};
use crate::workload::{Endpoints, Ports, State, Workload};
use flitsmith_base::{Error, Progress};
use rayon::prelude::*;
use std::ops::{DerefMut, Range};

/// The cycles between two looks at whether the run is over.
const STRIDE: u64 = 100;
/// Idle cycles are skipped in multiples of this, which keeps the phase of the routers' timers.
const SKIP: u64 = 256;
/// The steps of a stage whose workload tells its own progress.
const SHARES: f64 = 1e6;

/// Some workloads, each with its place among all those of the run.
struct Workloads<W>(Vec<(u8, W)>);

impl<'w, W: DerefMut<Target = dyn Workload + 'w>> Workloads<W> {
    fn each(
        &mut self,
        shards: &mut [Endpoints],
        now: u64,
        mut call: impl FnMut(&mut dyn Workload, &mut Ports) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.0
            .iter_mut()
            .try_for_each(|(owner, it)| call(&mut **it, &mut Ports { shards, now, owner: *owner }))
    }

    /// Hands over the messages that have arrived for them, and then carries out this cycle's resets.
    fn end_cycle(&mut self, shards: &mut [Endpoints], now: u64) -> Result<(), Error> {
        for (owner, workload) in &mut self.0 {
            for index in 0..shards.len() {
                let mut inbox = std::mem::take(&mut shards[index].inbox);
                for (_, message) in inbox.extract_if(.., |(to, _)| to == owner) {
                    workload.receive(message, &mut Ports { shards, now, owner: *owner })?;
                }
                shards[index].inbox = inbox;
            }
        }
        for shard in shards {
            for ids in resets(shard, now) {
                shard.reset(&ids);
                self.0.iter_mut().for_each(|(_, workload)| workload.reset(ids.clone()));
            }
        }
        Ok(())
    }

    fn states(&self, now: u64) -> impl Iterator<Item = State> {
        self.0.iter().map(move |(_, workload)| match workload.state(now) {
            State::IdleUntil(NEVER..) => State::Waiting,
            state => state,
        })
    }
}

/// The endpoints of each router in a shard that is reset in a cycle.
fn resets<'a>(shard: &Endpoints<'a>, now: u64) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let (Experiment { fabric, schedule, .. }, own) = (shard.experiment, shard.range.clone());
    let due = schedule.resets.iter().filter(move |(when, _)| *when == now);
    let ids = due.map(|(_, router)| fabric.network().endpoints(*router));
    ids.filter(move |ids| !ids.is_empty() && own.contains(&ids.start))
}

/// A run under way. Its times count from `start`.
pub(super) struct Testbench<'a, 'w, E> {
    experiment: &'a Experiment<'a>,
    /// By shard, as are the next two.
    engines: &'w mut [E],
    endpoints: Vec<Endpoints<'a>>,
    forks: Vec<Workloads<Box<dyn Workload + 'w>>>,
    /// Those that stand at all the endpoints, for which the shards meet after every cycle.
    whole: Workloads<&'w mut dyn Workload>,
    start: u64,
    now: u64,
    /// The idle cycles that the engines were spared.
    skipped: u64,
    recorder: Option<Recorder<'a>>,
}

impl<'a, 'w, E: Engine> Testbench<'a, 'w, E> {
    /// `engines` are empty, and about to take the cycle numbered `start`.
    pub fn new(
        experiment: &'a Experiment,
        workloads: impl Iterator<Item = &'w mut dyn Workload>,
        engines: &'w mut [E],
        start: u64,
    ) -> Result<Self, Error> {
        let Experiment { fabric, run, schedule, measured, .. } = experiment;
        for engine in engines.iter_mut() {
            engine.monitor().start(start + measured.start..start + measured.end);
            engine.monitor().departures = run.keeps_packets.then(Vec::new);
            if run.faults.touches_wires() {
                engine.arm(Injector::new(fabric, &run.faults, schedule, run.seed));
            }
        }
        E::exchange(engines);
        let (forked, whole): (Vec<_>, _) =
            (0..).zip(workloads).partition(|(_, it)| it.fork().is_some());
        let forked: Vec<(u8, &'w dyn Workload)> =
            forked.into_iter().map(|(owner, it)| (owner, &*it)).collect();
        let forks = |engine: &E| {
            let wanted = forked.iter().filter(|_| !engine.endpoints().is_empty());
            Workloads(wanted.filter_map(|&(owner, it)| Some((owner, it.fork()?))).collect())
        };
        Ok(Self {
            experiment,
            endpoints: engines
                .iter()
                .map(|it| Endpoints::new(experiment, it.endpoints()))
                .collect(),
            forks: engines.iter().map(forks).collect(),
            whole: Workloads(whole),
            engines,
            start,
            now: 0,
            skipped: 0,
            recorder: Recorder::new(experiment)?,
        })
    }

    /// Also gives the cycle that the engines take next.
    pub fn run(mut self, progress: &dyn Progress) -> Result<(Outcome<'a>, u64), Error> {
        let end = self.experiment.end;
        self.call_all(|workload, ports| workload.start(ports))?;
        let is_timed = end > 1 && self.whole.states(0).all(State::is_over);
        let (mut shown, steps) = (0, self.shares_done().map_or(0, |_| SHARES as u64));
        progress.stage("simulating", if is_timed { end } else { steps });
        let mut ending = loop {
            if is_timed && (self.now..self.now + STRIDE).contains(&end) {
                progress.stage("draining", 0);
            }
            let ending = self.advance()?.or_else(|| self.ending());
            self.skip_idle_cycles();
            let done = self.shares_done().filter(|_| !is_timed).unwrap_or(self.now).max(shown);
            progress.advance(done - std::mem::replace(&mut shown, done));
            if progress.is_cancelled() {
                return Err(Error::input("the run was cancelled", "start it again"));
            } else if let Some(ending) = ending {
                break ending;
            }
        };
        self.endpoints.iter_mut().for_each(|it| it.is_closed = true);
        self.call_all(|workload, ports| {
            workload.finish(ports);
            Ok(())
        })?;
        if ending == Ending::Drained {
            ending = self.settle()?;
        } else if ending == Ending::Starved {
            // The manager has yet to count what the faults took.
            self.settle()?;
        }
        let records = self.recorder.take().map(|it| it.finish(self.engines, self.now));
        let all = || self.endpoints.iter();
        let outcome = Outcome {
            experiment: self.experiment,
            ending,
            packets: all().map(|it| it.scoreboard.packets).fold(Packets::default(), Packets::plus),
            missing: all().flat_map(|it| it.scoreboard.missing().cloned()).collect(),
            held: all().map(Endpoints::held).sum(),
            links: self.engines.iter_mut().map(|it| it.monitor().counts.clone()).collect(),
            statistics: (self.endpoints.into_iter().map(|it| it.statistics))
                .reduce(Statistics::plus)
                .expect("there is a shard"),
            recovery: None,
            demand: None,
            jobs: None,
            records: records.unwrap_or_default(),
        };
        Ok((outcome, self.start + self.now - self.skipped))
    }

    fn shares_done(&self) -> Option<u64> {
        let whole = self.whole.0.iter().map(|(_, it)| it.progress());
        let forks = self.forks.iter().find(|it| !it.0.is_empty()).into_iter().flat_map(|it| &it.0);
        let share = whole.chain(forks.map(|(_, it)| it.progress())).flatten().next()?;
        Some((share.min(1.0) * SHARES) as u64)
    }

    fn call_all(
        &mut self,
        call: impl Fn(&mut dyn Workload, &mut Ports) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        self.whole.each(&mut self.endpoints, self.now, &call)?;
        let shards = self.forks.par_iter_mut().zip(self.endpoints.par_chunks_mut(1));
        shards.try_for_each(|(forks, endpoints)| forks.each(endpoints, self.now, &call))
    }

    /// Runs one stride, and says so if the run cannot go on.
    fn advance(&mut self) -> Result<Option<Ending>, Error> {
        let (end, has_whole) = (self.now + STRIDE, !self.whole.0.is_empty());
        let window = self
            .engines
            .iter()
            .map(E::lookahead)
            .fold(if has_whole { 1 } else { STRIDE }, u64::min);
        while self.now < end {
            let now = self.now;
            self.whole.each(&mut self.endpoints, now, |workload, ports| workload.step(ports))?;
            let is_prolonged = !self.whole.states(now).all(State::is_over);
            self.endpoints.iter_mut().for_each(|it| it.is_prolonged = is_prolonged);
            let due = self.recorder.as_ref().map_or(end, |recorder| recorder.due(now));
            self.now = end.min(now + window).min(due);
            self.run_shards(now..self.now)?;
            if has_whole {
                self.whole.end_cycle(&mut self.endpoints, now)?;
            }
            if let Some(recorder) = &mut self.recorder {
                let lead = self.skipped.wrapping_sub(self.start);
                recorder.meet(self.engines, &mut self.endpoints, (self.now, lead))?;
            }
            if self.engines.iter().any(E::has_stopped) {
                return Ok(Some(Ending::Stopped));
            }
        }
        self.whole.each(&mut self.endpoints, end, |workload, ports| workload.meet(ports))?;
        for (forks, own) in self.forks.iter_mut().zip(self.endpoints.chunks_mut(1)) {
            forks.each(own, end, |workload, ports| workload.meet(ports))?;
        }
        if self.states().any(|state| state == State::Failed) {
            return Ok(Some(Ending::Failed));
        }
        let is_lost =
            self.engines.iter_mut().any(|engine| engine.monitor().counts.unfollowed.is_some());
        let is_inventing = self.sum(|it| it.statistics.delivered)
            > self.sum(|it| it.statistics.taken + it.statistics.copied);
        Ok((is_lost || is_inventing).then_some(Ending::Stopped))
    }

    /// Runs each shard alone, and then lets them meet.
    fn run_shards(&mut self, cycles: Range<u64>) -> Result<(), Error> {
        let (start, skipped) = (self.start, self.skipped);
        let run = |engine: &mut E,
                   own: &mut [Endpoints],
                   forks: &mut Workloads<Box<dyn Workload + 'w>>| {
            for now in cycles.clone() {
                forks.each(own, now, |workload, ports| workload.step(ports))?;
                own[0].offer(now);
                engine.step(start + now - skipped, &mut own[0].pins)?;
                own[0].observe(now);
                forks.end_cycle(own, now)?;

                if engine.has_stopped() {
                    break;
                }
            }
            Ok(())
        };
        if let ([engine], [forks]) = (&mut *self.engines, &mut self.forks[..]) {
            return run(engine, &mut self.endpoints, forks);
        }
        let shards = (&mut *self.engines, self.endpoints.par_chunks_mut(1), &mut self.forks);
        shards.into_par_iter().try_for_each(|(engine, own, forks)| run(engine, own, forks))?;
        E::exchange(self.engines);
        share_packets(&mut self.endpoints, cycles.end - cycles.start > 1);
        Ok(())
    }

    fn states(&self) -> impl Iterator<Item = State> {
        self.whole.states(self.now).chain(self.forks.iter().flat_map(|it| it.states(self.now)))
    }

    fn sum(&self, count: fn(&Endpoints) -> u64) -> u64 {
        self.endpoints.iter().map(count).sum()
    }

    fn active_until(&self) -> u64 {
        self.endpoints.iter().map(|it| it.statistics.active_until).max().unwrap_or(0)
    }

    fn has_sent_all(&self) -> bool {
        self.endpoints.iter().all(|it| it.has_sent_all(self.now))
    }

    /// Passes over most of a gap in which nothing is sent. How much depends on the gap alone, so it is
    /// the same for each engine.
    fn skip_idle_cycles(&mut self) {
        let quiet = self.active_until() + self.experiment.longest_silence();
        let may_skip = self.now >= quiet
            && !self.experiment.run.faults.touches_wires()
            && self.sum(|it| it.scoreboard.packets.lost) == 0
            && self.has_sent_all()
            && !self.states().any(|state| matches!(state, State::Busy | State::Serving));
        if !may_skip {
            return;
        }
        let until = |state| if let State::IdleUntil(cycle) = state { Some(cycle) } else { None };
        let due = self.states().filter_map(until).min().unwrap_or(self.experiment.end);
        let cycles = due.saturating_sub(self.now.max(quiet + STRIDE)) / SKIP * SKIP;
        if let Some(recorder) = self.recorder.as_mut().filter(|_| cycles > 0) {
            recorder.skip_to(self.engines, self.now..self.now + cycles);
        }
        self.engines.iter_mut().for_each(|engine| engine.monitor().skip(cycles));
        (self.now, self.skipped) = (self.now + cycles, self.skipped + cycles);
    }

    fn ending(&self) -> Option<Ending> {
        let (experiment, pause) = (self.experiment, self.endpoints[0].pause);
        let active =
            self.endpoints.iter().map(|it| it.held_until).fold(self.active_until(), u64::max);
        let is_silent = pause.is_silent(self.now, active, experiment.longest_silence());
        if pause.since.is_some() && !is_silent {
            return None;
        }
        let has_all = self.sum(|it| it.scoreboard.packets.lost) == 0;
        // A packet that is flagged, or that a fault has taken, never arrives.
        let may_lose =
            experiment.run.faults.may_lose() || self.sum(|it| it.scoreboard.packets.flagged) > 0;
        if !self.has_sent_all() || !(has_all || (may_lose && is_silent)) {
            is_silent.then_some(Ending::Stuck)
        } else if self.states().all(State::is_over) {
            (self.now >= experiment.end).then_some(Ending::Drained)
        } else {
            self.states().all(|it| it.is_over() || it == State::Waiting).then_some(Ending::Starved)
        }
    }

    /// Runs a drained fabric on. Nothing may come out of it, and every credit must come home.
    fn settle(&mut self) -> Result<Ending, Error> {
        let mut deadline = self.now + self.experiment.longest_silence();
        loop {
            if let Some(ending) = self.advance()? {
                return Ok(ending);
            } else if self.states().any(|state| state == State::Busy) {
                deadline = self.now + self.experiment.longest_silence();
            } else if self.engines.iter().all(|engine| engine.is_settled() != Some(false)) {
                return Ok(Ending::Drained);
            } else if self.now > deadline {
                return Ok(Ending::Unsettled);
            }
        }
    }
}

/// Tells each scoreboard of the packets that other shards have sent its way. None has arrived yet.
fn share_packets(shards: &mut [Endpoints], are_many: bool) {
    let ends: Vec<_> = shards.iter().map(|shard| shard.range.end).collect();
    let mut inboxes = vec![Vec::new(); shards.len()];
    for sent in shards.iter_mut().flat_map(|shard| shard.outbox.drain(..)) {
        inboxes[ends.partition_point(|&end| end <= sent.dest as usize)].push(sent);
    }
    let shards =
        shards.par_iter_mut().zip(inboxes).with_min_len(if are_many { 1 } else { ends.len() });
    shards.for_each(|(shard, inbox)| inbox.into_iter().for_each(|it| shard.scoreboard.expect(it)));
}
