//! The loop of a run: warm up, measure, drain.

use crate::Run;
use crate::endpoints::Endpoints;
use crate::engine::{Engine, LinkCounts};
use crate::payload::Payload;
use crate::report::{Ending, Packets, Report};
use crate::tally::Tally;
use crate::traffic::Traffic;
use flitsmith_gen::{Error, Fabric, Progress};
use rayon::prelude::*;
use std::ops::Range;

/// The most cycles between two looks at whether the run is over.
const LONGEST_STRIDE: u64 = 100;

/// A run, fitted to a fabric.
pub(crate) struct Driver<'a> {
    pub fabric: &'a Fabric,
    pub run: &'a Run,
    pub traffic: Traffic,
    pub payload: Payload,
    pub endpoint_count: usize,
    pub measured: Range<u64>,
    /// No packet is begun from this cycle on. A trace is sent to its end.
    pub closing: u64,
}

impl<'a> Driver<'a> {
    pub fn new(fabric: &'a Fabric, run: &'a Run) -> Result<Self, Error> {
        run.check()?;
        let traffic = Traffic::new(fabric, run)?;
        fabric.check_deadlock_free()?;
        Ok(Self {
            fabric,
            run,
            traffic,
            payload: Payload { data_bits: fabric.hardware().fabric.data_bits },
            endpoint_count: fabric.network().endpoint_count(),
            measured: run.warmup..run.warmup + run.cycles,
            closing: if run.trace.is_some() { u64::MAX } else { run.warmup + run.cycles },
        })
    }

    /// Runs on `shards`, which are empty and about to take the cycle numbered `start`.
    pub fn drive<E: Engine>(
        &self,
        shards: &mut [E],
        start: u64,
        progress: &dyn Progress,
    ) -> Result<Report, Error> {
        let mut sides: Vec<_> =
            shards.iter().map(|s| Endpoints::new(self, s.endpoints())).collect();
        let stride = shards.iter().map(E::lookahead).fold(LONGEST_STRIDE, u64::min);
        let (mut now, mut was_drained) = (0, false);
        for counts in shards.iter_mut().map(E::counts) {
            let measured = start + self.measured.start..start + self.measured.end;
            *counts = LinkCounts { measured, ..LinkCounts::new(counts.flits.len()) };
        }
        progress.stage("simulating", self.measured.end);
        let ending = loop {
            let cycles = now..now + stride;
            let advance = |(shard, side)| advance(shard, side, start, cycles.clone());
            shards.par_iter_mut().zip(&mut sides).try_for_each(advance)?;
            E::exchange(shards);
            share_packets(&mut sides);
            if cycles.contains(&self.measured.end) {
                progress.stage("draining", 0);
            }
            progress.advance(stride);
            now = cycles.end;
            if shards.iter().any(E::has_stopped) {
                break Ending::Stopped;
            }
            // A drained fabric runs one stride more, in which nothing may come out of it.
            match self.ending(&sides, now) {
                Some(Ending::Drained) if !was_drained => was_drained = true,
                Some(ending) => break ending,
                None => {}
            }
        };
        sides.par_iter_mut().for_each(Endpoints::close);
        let packets = sides.iter().map(|side| side.scoreboard.packets).reduce(Packets::plus);
        let tally = sides.into_iter().map(|side| side.tally).reduce(Tally::plus);
        let (packets, tally) = packets.zip(tally).expect("there is a shard");
        let links: Vec<_> = shards.iter_mut().map(|shard| shard.counts().clone()).collect();
        Ok(Report::new(self, ending, packets, &tally, &links, start + now))
    }

    fn ending(&self, sides: &[Endpoints], now: u64) -> Option<Ending> {
        let sum = |count: fn(&Endpoints) -> u64| sides.iter().map(count).sum::<u64>();
        let taken = sum(|side| side.tally.taken);
        let is_empty =
            sum(|side| side.scoreboard.packets.lost) == 0 && taken == sum(|side| side.tally.begun);
        let active_until = sides.iter().map(|side| side.tally.active_until).max().unwrap_or(0);
        if sum(|side| side.tally.delivered) > taken {
            Some(Ending::Stopped)
        } else if is_empty {
            let is_over = now >= self.closing
                || (now >= self.measured.end && sides.iter().all(Endpoints::is_spent));
            is_over.then_some(Ending::Drained)
        } else {
            (now > active_until + self.fabric.longest_silence() as u64).then_some(Ending::Stuck)
        }
    }
}

fn advance(
    shard: &mut impl Engine,
    side: &mut Endpoints,
    start: u64,
    cycles: Range<u64>,
) -> Result<(), Error> {
    for now in cycles {
        side.offer(now);
        shard.step(start + now, &mut side.pins)?;
        side.observe(now);
        if shard.has_stopped() {
            break;
        }
    }
    Ok(())
}

/// Tells each scoreboard of the packets that other shards have sent its way. None has arrived yet.
fn share_packets(sides: &mut [Endpoints]) {
    let outboxes: Vec<_> = sides.iter_mut().map(|side| std::mem::take(&mut side.outbox)).collect();
    sides.par_iter_mut().for_each(|side| {
        let own =
            outboxes.iter().flatten().filter(|sent| side.range.contains(&(sent.dest as usize)));
        own.for_each(|sent| side.scoreboard.expect(*sent));
    });
}
