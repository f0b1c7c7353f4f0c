//! Verifies the stages at the endpoints on unrelated clocks, with resets of each alone. Each stage is
//! in lockstep with its model, and a scoreboard checks the bytes of the frames from one end of each stream to the other.

mod frames;
mod sides;

use crate::check::Mismatch;
use crate::model::{Edge, StageModel};
use crate::rtl::Chip;
use flitsmith_base::Error;
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::{Domain, Edges};
use flitsmith_hdl::BeatField::Valid;
use flitsmith_hdl::ClockField;
use flitsmith_net::EndpointId;
use frames::Frames;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sides::{Signal, compare, sides};
use std::collections::BTreeMap;

/// Each round has other clocks, and other chances of a pause.
/// The second half of them have resets.
const ROUNDS: u64 = 16;
const CYCLES: u64 = 1_500;
const RESET_CYCLES: usize = 4;
/// The chance in each cycle that a clock's reset rises.
const RESET_CHANCE: f64 = 0.004;

/// A field, its value in the model and in the RTL, and the index of its stage.
type Difference = (String, u64, u64, usize);

struct Bench<'a> {
    edges: &'a Edges,
    chip: &'a mut Chip,
    models: Vec<StageModel>,
    /// By chain.
    frames: Vec<Frames>,
    random: ChaCha8Rng,
    /// That a source goes on, and that a sink is ready.
    chances: [f64; 2],
    /// By clock: the edges for which its reset stays high.
    resets: BTreeMap<&'a Domain, usize>,
    has_resets: bool,
    beats: u64,
}

/// Gives the beats that were compared, and the first mismatch. `chip` is the module of `edges`.
pub(crate) fn verify(
    fabric: &Fabric,
    edges: &Edges,
    chip: &mut Chip,
    seed: u64,
) -> Result<(u64, Option<Mismatch>), Error> {
    let (names, own) = (edges.stages.iter().flat_map(|stage| &stage.clocks), Domain::default());
    let mut bench = Bench {
        edges,
        chip,
        models: edges.stages.iter().map(|it| StageModel::new(it.stage.clone(), it.shape)).collect(),
        frames: edges
            .chains
            .iter()
            .map(|chain| Frames::new(&edges.stages[chain.clone()]))
            .collect(),
        random: ChaCha8Rng::seed_from_u64(seed),
        chances: [1.0; 2],
        resets: names.chain([&own]).map(|clock| (clock, 0)).collect(),
        has_resets: false,
        beats: 0,
    };
    bench.power_on()?;
    for round in 0..ROUNDS {
        // By clock: its period and its next edge. The fabric's has the period 1,000.
        let mut times = |clock: &Domain| match clock.name {
            None => [1_000, 0],
            Some(_) => {
                [bench.random.random_range(300..3_000u64), bench.random.random_range(0..1_000)]
            }
        };
        let mut clocks: Vec<_> = bench.resets.keys().map(|&clock| (clock, times(clock))).collect();
        bench.chances =
            [[1.0, 0.5][round as usize % 2], [1.0, 0.7, 0.2, 0.05][round as usize / 2 % 4]];
        bench.has_resets = round >= ROUNDS / 2;
        while let Some((clock, [period, next])) = clocks
            .iter_mut()
            .min_by_key(|(_, times)| times[1])
            .filter(|(_, times)| times[1] < CYCLES * 1_000)
        {
            if let Err((field, model, rtl, stage)) = bench.edge(clock)? {
                let id = edges.stages[stage].endpoint;
                let router = fabric.network().router_of(EndpointId::at(id));
                let port = (id - fabric.network().endpoints(router).start) as u8;
                let cycle = round * CYCLES + *next / 1_000;
                return Ok((
                    bench.beats,
                    Some(Mismatch { cycle, router: router.0, port, field, model, rtl }),
                ));
            }
            *next += *period;
        }
    }
    Ok((bench.beats, None))
}

impl Bench<'_> {
    /// Holds all the resets together. Nothing is compared, as registers start at random.
    fn power_on(&mut self) -> Result<(), Error> {
        let clocks: Vec<_> = self.resets.keys().copied().collect();
        clocks.iter().for_each(|clock| self.set_reset(clock, 1));
        for &clock in clocks.iter().cycle().take(RESET_CYCLES * clocks.len()) {
            for (stage, model) in self.edges.stages.iter().zip(&mut self.models) {
                let edges =
                    stage.clocks.each_ref().map(|own| Edge { ticks: own == clock, reset: true });
                if edges.iter().any(|edge| edge.ticks) {
                    model.tick(edges, None, false);
                }
            }
            self.pulse(clock, true)?;
        }
        Ok(())
    }

    fn set_reset(&mut self, clock: &Domain, edges: usize) {
        self.resets.get_mut(clock).into_iter().for_each(|left| *left = edges);
        self.chip.hold(&clock.port(ClockField::Rst), edges > 0);
    }

    fn pulse(&mut self, clock: &Domain, reset: bool) -> Result<(), Error> {
        self.chip.pulse(&clock.port(ClockField::Clk), reset)
    }

    /// One rising edge of `clock`, and what its sources and sinks do next.
    fn edge(&mut self, clock: &Domain) -> Result<Result<(), Difference>, Error> {
        self.chip.settle()?;
        let (stages, mut moved) = (&self.edges.stages, Vec::new());
        for (index, stage) in stages.iter().enumerate() {
            let edges = stage
                .clocks
                .each_ref()
                .map(|own| Edge { ticks: own == clock, reset: self.resets[own] > 0 });
            let ticks = edges.map(|edge| edge.ticks);
            let ([from, to], model) = (sides(stage), &mut self.models[index]);
            let is_taken = to.get(self.chip, Signal::Ready) == 1;
            let arriving = ticks[0].then(|| from.piece(self.chip)).flatten();
            model.settle(&arriving);
            moved.push([
                arriving.is_some() && model.is_ready(is_taken),
                ticks[1] && is_taken && model.shown.is_some(),
            ]);
            if ticks == [false; 2] {
                continue;
            } else if let Err((field, model, rtl)) = compare(self.chip, stage, model, is_taken) {
                return Ok(Err((field, model, rtl, index)));
            }
            let ends = self.edges.chains.iter().position(|chain| chain.end == index + 1);
            if let Some((chain, piece)) = ends.zip(model.shown.as_ref()).filter(|_| moved[index][1])
            {
                self.beats += 1;
                if let Err((what, sent, received)) = self.frames[chain].receive(piece) {
                    return Ok(Err((
                        format!("the {what} of a frame at {}", to.net(Valid).unwrap_or_default()),
                        sent,
                        received,
                        index,
                    )));
                }
            }
            model.tick(edges, arriving, is_taken);
        }
        let was_reset = self.resets[clock] > 0;
        self.pulse(clock, was_reset)?;
        let lengths = [1, 1, 2, 5, 60];
        let begins = self.has_resets && self.random.random_bool(RESET_CHANCE);
        let more = if begins { lengths[self.random.random_range(0..lengths.len())] } else { 0 };
        self.set_reset(clock, more.max(self.resets[clock].saturating_sub(1)));

        for (chain, frames) in self.edges.chains.iter().zip(&mut self.frames) {
            let (first, last) = (&stages[chain.start], &stages[chain.end - 1]);
            let ends = [&first.clocks[0], &last.clocks[1]];
            frames.reset(ends.map(|own| own == clock && was_reset));
            if self.models[chain.start].discards() {
                frames.doubt();
            }
            if first.clocks[0] == *clock && was_reset {
                sides(first)[0].offer(self.chip, None);
            } else if first.clocks[0] == *clock
                && (moved[chain.start][0] || sides(first)[0].get(self.chip, Valid) == 0)
            {
                let piece =
                    self.random.random_bool(self.chances[0]).then(|| frames.send(&mut self.random));
                sides(first)[0].offer(self.chip, piece.as_ref());
            }
            if last.clocks[1] == *clock {
                sides(last)[1].set(
                    self.chip,
                    Signal::Ready,
                    self.random.random_bool(self.chances[1]).into(),
                );
            }
        }
        for stage in
            stages.iter().filter(|stage| stage.shape.bytes == 0 && stage.clocks[0] == *clock)
        {
            if sides(stage)[0].is_port() {
                sides(stage)[0].set(
                    self.chip,
                    Valid,
                    self.random.random_bool(self.chances[1]).into(),
                );
            }
        }
        Ok(Ok(()))
    }
}
