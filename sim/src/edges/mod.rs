//! Verifies the stages at the endpoints on unrelated clocks. Each is in lockstep with its model, and
//! a scoreboard checks the bytes of the frames from one end of each stream to the other.

mod frames;

use crate::Mismatch;
use crate::model::{Piece, StageModel};
use crate::rtl::chip::Chip;
use flitsmith_gen::internal::{Edges, Placed, reset_of};
use flitsmith_gen::{Error, Fabric};
use flitsmith_hdl::Stage;
use flitsmith_net::EndpointId;
use frames::Frames;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeMap;

/// Each round has other clocks, and other chances of a pause.
const ROUNDS: u64 = 8;
const CYCLES: u64 = 1_500;
const RESET_CYCLES: usize = 4;

/// A field, its value in the model and in the RTL, and the index of its stage.
type Difference = (String, u64, u64, usize);

/// One side of a stage.
#[derive(Clone, Copy)]
struct Side<'a> {
    stage: &'a Placed,
    name: &'static str,
}

impl Side<'_> {
    fn net(&self, field: &str) -> Option<&str> {
        self.stage.nets.get(&format!("{}_{field}", self.name)).map(String::as_str)
    }

    fn pin(&self, chip: &Chip, field: &str) -> Option<usize> {
        chip.find(self.net(field)?)
    }

    /// A net that is no pin is tied high.
    fn get(&self, chip: &Chip, field: &str) -> u64 {
        self.net(field).map_or(0, |net| chip.find(net).map_or(1, |pin| chip.get(pin)))
    }

    fn piece(&self, chip: &Chip, bytes: usize) -> Option<Piece> {
        let [valid, last, ordered, error, peer, user] =
            ["valid", "last", "ordered", "error", "peer", "user"]
                .map(|field| self.get(chip, field));
        let [data, keep] = ["data", "keep"]
            .map(|field| self.pin(chip, field).map_or(&[][..], |pin| chip.bytes(pin)));
        let bytes = (0..bytes).map(|at| (data[at], keep[at / 8] >> (at % 8) & 1 == 1));
        (valid == 1).then(|| Piece {
            bytes: bytes.collect(),
            last: last == 1,
            ordered: ordered == 1,
            error: error == 1,
            peer,
            user,
        })
    }

    fn set(&self, chip: &mut Chip, field: &str, value: u64) {
        self.pin(chip, field).into_iter().for_each(|pin| chip.set(pin, value));
    }

    fn offer(&self, chip: &mut Chip, piece: Option<&Piece>) {
        self.set(chip, "valid", piece.is_some().into());
        let Some(piece) = piece else { return };
        fields(piece).into_iter().for_each(|(field, value)| self.set(chip, field, value));
        self.set(
            chip,
            "keep",
            piece.bytes.iter().rev().fold(0, |keep, byte| keep << 1 | u64::from(byte.1)),
        );
        if let Some(pin) = self.pin(chip, "data") {
            chip.bytes_mut(pin).iter_mut().zip(&piece.bytes).for_each(|(old, new)| *old = new.0);
        }
    }
}

fn fields(piece: &Piece) -> [(&'static str, u64); 5] {
    [
        ("last", piece.last.into()),
        ("ordered", piece.ordered.into()),
        ("error", piece.error.into()),
        ("peer", piece.peer),
        ("user", piece.user),
    ]
}

fn sides(stage: &Placed) -> [Side<'_>; 2] {
    ["from", "to"].map(|name| Side { stage, name })
}

struct Bench<'a> {
    edges: &'a Edges,
    chip: &'a mut Chip,
    models: Vec<StageModel>,
    /// By chain.
    frames: Vec<Frames>,
    random: ChaCha8Rng,
    /// That a source goes on, and that a sink is ready.
    chances: [f64; 2],
    beats: u64,
}

/// Gives the beats that were compared, and the first mismatch. `chip` is the module of `edges`.
pub(crate) fn verify(
    fabric: &Fabric,
    edges: &Edges,
    chip: &mut Chip,
    seed: u64,
) -> Result<(u64, Option<Mismatch>), Error> {
    let mut beats = 0;
    for round in 0..ROUNDS {
        let mut random = ChaCha8Rng::seed_from_u64(seed.wrapping_mul(ROUNDS).wrapping_add(round));
        // By clock: its period and its next edge. The fabric's has the period 1,000.
        let clocks = edges.stages.iter().flat_map(|stage| &stage.clocks).map(String::as_str);
        let mut clocks: BTreeMap<_, _> = clocks
            .map(|clock| {
                (clock, [random.random_range(300..3_000u64), random.random_range(0..1_000)])
            })
            .collect();
        clocks.insert("clk", [1_000, 0]);
        let mut bench = Bench {
            edges,
            chip,
            models: edges
                .stages
                .iter()
                .map(|placed| StageModel::new(placed.stage, placed.shape.bytes))
                .collect(),
            frames: edges
                .chains
                .iter()
                .map(|chain| Frames::new(&edges.stages[chain.clone()]))
                .collect(),
            random,
            chances: [
                [1.0, 0.5][round as usize % 2],
                [1.0, 0.7, 0.2, 0.05][round as usize / 2 % 4],
            ],
            beats: 0,
        };
        bench.reset(&clocks.keys().copied().collect::<Vec<_>>())?;
        while let Some((clock, [period, next])) = clocks
            .iter_mut()
            .min_by_key(|(_, times)| times[1])
            .filter(|(_, times)| times[1] < CYCLES * 1_000)
        {
            if let Err((field, model, rtl, stage)) = bench.edge(clock)? {
                let id = edges.stages[stage].endpoint;
                let router = fabric.network().router_of(EndpointId::at(id));
                let port = (id - fabric.network().endpoints(router).start) as u8;
                return Ok((
                    beats,
                    Some(Mismatch {
                        cycle: round * CYCLES + *next / 1_000,
                        router: router.0,
                        port,
                        field,
                        model,
                        rtl,
                    }),
                ));
            }
            *next += *period;
        }
        beats += bench.beats;
    }
    Ok((beats, None))
}

impl Bench<'_> {
    fn reset(&mut self, clocks: &[&str]) -> Result<(), Error> {
        self.edges.stages.iter().for_each(|stage| {
            if self.is_source(stage) {
                sides(stage)[0].offer(self.chip, None)
            }
        });
        for (level, clock) in (0..RESET_CYCLES)
            .flat_map(|_| clocks)
            .map(|clock| (1, clock))
            .chain(clocks.iter().map(|clock| (0, clock)))
        {
            self.chip.find(&reset_of(clock)).into_iter().for_each(|pin| self.chip.set(pin, level));
            if level == 1 {
                self.pulse(clock, true)?;
            }
        }
        Ok(())
    }

    /// Whether a stage's input is one of the module's.
    fn is_source(&self, stage: &Placed) -> bool {
        sides(stage)[0].net("valid").is_some_and(|net| !net.starts_with("stage"))
    }

    fn pulse(&mut self, clock: &str, reset: bool) -> Result<(), Error> {
        let Some(pin) = self.chip.find(clock) else { return self.chip.tick(reset) };
        [0, 1].into_iter().try_for_each(|level| {
            self.chip.set(pin, level);
            self.chip.settle()
        })
    }

    /// One rising edge of `clock`, and what its sources and sinks do next.
    fn edge(&mut self, clock: &str) -> Result<Result<(), Difference>, Error> {
        self.chip.settle()?;
        let (stages, mut moved) = (&self.edges.stages, Vec::new());
        for (index, stage) in stages.iter().enumerate() {
            let ticks = [0, 1].map(|side| stage.clocks[side] == clock);
            let ([from, to], model) = (sides(stage), &mut self.models[index]);
            let is_taken = to.get(self.chip, "ready") == 1;
            let arriving = ticks[0].then(|| from.piece(self.chip, stage.shape.bytes)).flatten();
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
                        format!("the {what} of a frame at {}", to.net("valid").unwrap_or_default()),
                        sent,
                        received,
                        index,
                    )));
                }
            }
            model.tick(ticks, arriving, is_taken);
        }
        self.pulse(clock, false)?;

        for (chain, frames) in self.edges.chains.iter().zip(&mut self.frames) {
            let (first, last) = (&stages[chain.start], &stages[chain.end - 1]);
            if first.clocks[0] == clock
                && (moved[chain.start][0] || sides(first)[0].get(self.chip, "valid") == 0)
            {
                let piece =
                    self.random.random_bool(self.chances[0]).then(|| frames.send(&mut self.random));
                sides(first)[0].offer(self.chip, piece.as_ref());
            }
            if last.clocks[1] == clock {
                sides(last)[1].set(
                    self.chip,
                    "ready",
                    self.random.random_bool(self.chances[1]).into(),
                );
            }
        }
        for stage in
            stages.iter().filter(|stage| stage.shape.bytes == 0 && stage.clocks[0] == clock)
        {
            if self.is_source(stage) {
                sides(stage)[0].set(
                    self.chip,
                    "valid",
                    self.random.random_bool(self.chances[1]).into(),
                );
            }
        }
        Ok(Ok(()))
    }
}

fn compare(
    chip: &Chip,
    stage: &Placed,
    model: &StageModel,
    is_taken: bool,
) -> Result<(), (String, u64, u64)> {
    let [from, to] = sides(stage);
    let same = |net: Option<&str>, model: u64, rtl: u64| {
        if model == rtl { Ok(()) } else { Err((net.unwrap_or_default().into(), model, rtl)) }
    };
    same(from.net("ready"), model.is_ready(is_taken).into(), from.get(chip, "ready"))?;
    same(to.net("valid"), model.shown.is_some().into(), to.get(chip, "valid"))?;
    if let (Stage::Store(..), Some(net)) = (stage.stage, stage.nets.get("oversize")) {
        same(Some(net), model.oversize.into(), chip.get(chip.pin(net)))?;
    }
    let Some((own, shown)) =
        model.shown.as_ref().zip(to.piece(chip, stage.stage.bytes_after(stage.shape.bytes)))
    else {
        return Ok(());
    };
    fields(own)
        .into_iter()
        .zip(fields(&shown))
        .try_for_each(|((field, model), (_, rtl))| same(to.net(field), model, rtl))?;
    own.bytes.iter().zip(&shown.bytes).try_for_each(|(model, rtl)| {
        same(to.net("keep"), model.1.into(), rtl.1.into())
            .and_then(|()| same(to.net("data"), model.0.into(), rtl.0.into()))
    })
}
