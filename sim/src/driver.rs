//! The loop of a run: warm up, measure, drain.

use crate::collective::{Figures, Users};
use crate::endpoints::Endpoints;
use crate::engine::Engine;
use crate::faults::{Host, Injector, Schedule};
use crate::judge::{Ending, Evidence};
use crate::payload::Payload;
use crate::report::{Packets, Report};
use crate::tally::Tally;
use crate::traffic::{Packet, Traffic};
use crate::{Collective, Run};
use flitsmith_base::{Error, Progress};
use flitsmith_gen::Fabric;
use rayon::prelude::*;
use std::ops::Range;

/// The most cycles between two looks at whether the run is over.
const LONGEST_STRIDE: u64 = 100;

/// Idle cycles are skipped in multiples of this, which keeps the phase of the routers' timers.
const SKIP: u64 = 256;

/// A run, fitted to a fabric.
pub(crate) struct Driver<'a> {
    pub fabric: &'a Fabric,
    pub run: &'a Run,
    pub traffic: Traffic,
    pub schedule: Schedule,
    pub payload: Payload,
    pub endpoint_count: usize,
    pub classes: usize,
    /// By endpoint, the flits a cycle that its port carries; empty if that is 1 for all.
    pub port_rates: Vec<f64>,
    /// A trace that lies inside the run's cycles is measured until its last packet arrives.
    pub measured: Range<u64>,
    /// The end of the run's cycles.
    pub end: u64,
    /// No packet is begun from this cycle on. A trace is sent to its end.
    pub closing: u64,
    /// What runs on the trees. Packets are begun for as long as it does.
    pub collective: Option<&'a Collective>,
}

/// What a run leaves.
pub(crate) struct Finish {
    pub report: Report,
    pub collectives: Figures,
    /// The cycle that the shards take next.
    pub next_cycle: u64,
}

impl<'a> Driver<'a> {
    pub fn new(fabric: &'a Fabric, run: &'a Run) -> Result<Self, Error> {
        run.check()?;
        let traffic = Traffic::new(fabric, run)?;
        fabric.check_deadlock_free()?;
        let (rates, end) = (fabric.port_rates(&run.clocks)?, run.warmup + run.cycles);
        let has_whole_trace = run.trace.as_ref().is_some_and(|trace| trace.cycles() <= end);
        Ok(Self {
            fabric,
            run,
            traffic,
            schedule: run.faults.schedule(fabric, run.warmup + run.cycles)?,
            payload: Payload::of(&fabric.hardware().fabric),
            endpoint_count: fabric.network().endpoint_count(),
            classes: fabric.hardware().fabric.router.message_classes,
            port_rates: if rates.iter().any(|&rate| rate < 1.0) { rates } else { Vec::new() },
            measured: run.warmup..if has_whole_trace { u64::MAX / 2 } else { end },
            end,
            closing: if run.trace.is_some() { u64::MAX } else { run.warmup + run.cycles },
            collective: None,
        })
    }

    /// Whether a source ends a packet with `error`, as the stages before it do with one that was cut.
    #[inline]
    pub fn aborts(&self, packet: &Packet) -> bool {
        self.run.probes
            && self.fabric.hardware().fabric.sources_flag_errors
            && (packet.key >> 32).is_multiple_of(16)
    }

    /// More cycles than the run can be silent. A stopped endpoint is found within two timeouts.
    pub fn longest_silence(&self) -> u64 {
        let sizes =
            self.fabric.hardware().fabric.management.filter(|_| !self.schedule.stops.is_empty());
        let slowest_port =
            self.port_rates.iter().map(|rate| 2 * rate.recip().ceil() as usize).max();
        (self.fabric.longest_silence()
            + slowest_port.unwrap_or(0)
            + sizes.map_or(0, |sizes| 2 * sizes.stall_timeout)) as u64
    }

    /// How many cycles were measured in a run that was active until this one.
    pub fn measured_cycles(&self, active_until: u64) -> u64 {
        active_until.clamp(self.end, self.measured.end) - self.measured.start
    }

    /// Runs on `shards`, which are empty and about to take the cycle numbered `start`.
    pub fn drive<E: Engine>(
        &self,
        shards: &mut [E],
        start: u64,
        progress: &dyn Progress,
    ) -> Result<Finish, Error> {
        for shard in shards.iter_mut() {
            shard.monitor().start(start + self.measured.start..start + self.measured.end);
            if self.run.faults.touches_wires() {
                shard.arm(Injector::new(
                    self.fabric,
                    &self.run.faults,
                    &self.schedule,
                    self.run.seed,
                ));
            }
        }
        let sides = shards.iter().map(|shard| Endpoints::new(self, shard.endpoints())).collect();
        let stride = shards.iter().map(E::lookahead).fold(LONGEST_STRIDE, u64::min);
        let (host, users) = (Host::new(self), Users::new(self));
        let is_timed = users.is_none();
        let mut bench =
            Bench { driver: self, shards, sides, host, users, start, stride, now: 0, skipped: 0 };
        progress.stage("simulating", if is_timed { self.end } else { 0 });
        let mut ending = None;
        while ending.is_none() {
            if is_timed && (bench.now..bench.now + stride).contains(&self.end) {
                progress.stage("draining", 0);
            }
            ending = bench.advance()?.or_else(|| bench.ending());
            progress.advance(stride + bench.skip_idle_cycles());
        }
        let ending = match ending.unwrap_or(Ending::Stopped) {
            Ending::Drained => bench.settle()?,
            other => other,
        };
        let Bench { shards, mut sides, host, users, now, skipped, .. } = bench;
        sides.par_iter_mut().for_each(Endpoints::close);
        let packets = sides.iter().map(|side| side.scoreboard.packets).reduce(Packets::plus);
        let missing = sides.iter().flat_map(|side| side.scoreboard.missing().copied()).collect();
        let tally = sides.into_iter().map(|side| side.tally).reduce(Tally::plus);
        let (packets, tally) = packets.zip(tally).expect("there is a shard");
        let links = shards.iter_mut().map(|shard| shard.monitor().counts.clone()).collect();
        let recovery = host.and_then(|host| host.result).transpose()?;
        let evidence = Evidence { driver: self, ending, packets, missing, tally, links, recovery };
        let collectives = users.map(|users| users.figures).unwrap_or_default();
        Ok(Finish {
            report: Report::new(&evidence),
            collectives,
            next_cycle: start + now - skipped,
        })
    }
}

/// A run under way. Its times count from `start`.
struct Bench<'a, E> {
    driver: &'a Driver<'a>,
    shards: &'a mut [E],
    sides: Vec<Endpoints<'a>>,
    /// A fabric that has either is never cut into shards.
    host: Option<Host<'a>>,
    users: Option<Users<'a>>,
    start: u64,
    stride: u64,
    now: u64,
    /// The idle cycles that the shards were spared.
    skipped: u64,
}

impl<E: Engine> Bench<'_, E> {
    /// Runs one stride, and says so if the run cannot go on.
    fn advance(&mut self) -> Result<Option<Ending>, Error> {
        let (driver, start, cycles) = (self.driver, self.start, self.now..self.now + self.stride);
        let skipped = self.skipped;
        let run = |shard: &mut E,
                   side: &mut Endpoints,
                   mut host: Option<&mut Host>,
                   mut users: Option<&mut Users>| {
            for now in cycles.clone() {
                if let Some(users) = &mut users {
                    let manager = host.as_deref().map(Host::activity).unwrap_or_default();
                    users.step(now, shard.members(), side, manager);
                    side.closing = if users.is_done(now) { driver.closing } else { u64::MAX };
                }
                side.offer(now);
                host.iter_mut().for_each(|host| host.step(now, shard.bus()));
                shard.step(start + now - skipped, &mut side.pins)?;
                side.observe(now);
                for (_, router) in driver.schedule.resets.iter().filter(|(when, _)| *when == now) {
                    let ids = driver.fabric.network().endpoints(*router);
                    users.iter_mut().for_each(|users| users.reset(ids.clone(), shard.members()));
                    side.reset(ids);
                }
                if shard.has_stopped() {
                    break;
                }
            }
            Ok::<_, Error>(())
        };
        if let ([shard], [side]) = (&mut *self.shards, &mut self.sides[..]) {
            run(shard, side, self.host.as_mut(), self.users.as_mut())?;
        } else {
            let pairs = self.shards.par_iter_mut().zip(&mut self.sides);
            pairs.try_for_each(|(shard, side)| run(shard, side, None, None))?;
            E::exchange(self.shards);
            share_packets(&mut self.sides);
        }
        self.now = cycles.end;
        let has_failed = self.host.as_ref().is_some_and(|host| matches!(host.result, Some(Err(_))))
            || self.users.as_ref().is_some_and(|users| users.figures.problem.is_some());
        let is_inventing =
            self.sum(|side| side.tally.delivered) > self.sum(|side| side.tally.taken);
        Ok((has_failed || is_inventing || self.shards.iter().any(E::has_stopped))
            .then_some(Ending::Stopped))
    }

    /// Passes over most of a gap in a trace, and says how much. That depends on the gap alone, so it
    /// is the same for each engine.
    fn skip_idle_cycles(&mut self) -> u64 {
        let driver = self.driver;
        if !driver.run.skips_idle_cycles() || self.host.is_some() || self.users.is_some() {
            return 0;
        }
        let active = self.sides.iter().map(|side| side.tally.active_until).max().unwrap_or(0);
        let quiet = active + driver.longest_silence();
        let is_empty = self.sum(|side| side.scoreboard.packets.lost) == 0
            && self.sides.iter().all(|side| side.has_sent_all(self.now));
        if !is_empty || !(quiet..quiet + self.stride).contains(&self.now) {
            return 0;
        }
        let is_spent = self.sides.iter().all(Endpoints::is_spent);
        let due = self.sides.iter().map(Endpoints::next_due).min().filter(|_| !is_spent);
        let cycles = due.unwrap_or(driver.end).saturating_sub(quiet + LONGEST_STRIDE) / SKIP * SKIP;
        self.shards.iter_mut().for_each(|shard| shard.monitor().skip(cycles));
        (self.now, self.skipped) = (self.now + cycles, self.skipped + cycles);
        cycles
    }

    fn sum(&self, count: fn(&Endpoints) -> u64) -> u64 {
        self.sides.iter().map(count).sum()
    }

    fn ending(&mut self) -> Option<Ending> {
        let (driver, now) = (self.driver, self.now);
        let manager = self.host.as_ref().map(Host::activity).unwrap_or_default();
        let active = self.sides.iter().map(|side| side.tally.active_until).max();
        let is_silent = manager.is_silent(now, active.unwrap_or(0), driver.longest_silence());
        if manager.busy_since.is_some() && !is_silent {
            return None;
        }
        let has_all = self.sum(|side| side.scoreboard.packets.lost) == 0;
        // A packet that is flagged, or that a fault has taken, never arrives.
        let may_lose =
            driver.run.faults.may_lose() || self.sum(|side| side.scoreboard.packets.flagged) > 0;
        let is_sent = self.sides.iter().all(|side| side.has_sent_all(now));
        if is_sent && (has_all || (may_lose && is_silent)) {
            let is_spent = now >= driver.end && self.sides.iter().all(Endpoints::is_spent);
            let is_busy = self.users.as_ref().is_some_and(|users| !users.is_done(now));
            ((now >= driver.closing || is_spent) && !is_busy).then_some(Ending::Drained)
        } else {
            is_silent.then_some(Ending::Stuck)
        }
    }

    /// Runs a drained fabric on. Nothing may come out of it, and every credit must come home.
    fn settle(&mut self) -> Result<Ending, Error> {
        self.host.iter().for_each(Host::finish);
        let mut deadline = self.now + self.driver.longest_silence();
        loop {
            if let Some(ending) = self.advance()? {
                return Ok(ending);
            } else if self.host.as_ref().is_some_and(|host| host.result.is_none()) {
                deadline = self.now + self.driver.longest_silence();
            } else if self.shards.iter().all(|shard| shard.is_settled() != Some(false)) {
                return Ok(Ending::Drained);
            } else if self.now > deadline {
                return Ok(Ending::Unsettled);
            }
        }
    }
}

/// Tells each scoreboard of the packets that other shards have sent its way. None has arrived yet.
fn share_packets(sides: &mut [Endpoints]) {
    let ends: Vec<_> = sides.iter().map(|side| side.range.end).collect();
    let mut inboxes = vec![Vec::new(); sides.len()];
    for sent in sides.iter_mut().flat_map(|side| side.outbox.drain(..)) {
        inboxes[ends.partition_point(|&end| end <= sent.dest as usize)].push(sent);
    }
    sides
        .par_iter_mut()
        .zip(inboxes)
        .for_each(|(side, inbox)| inbox.into_iter().for_each(|sent| side.scoreboard.expect(sent)));
}
