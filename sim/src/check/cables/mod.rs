//! Runs the two ends of a link between boards with their PHYs, on unrelated clocks and a cable that keeps failing. A
//! scoreboard checks each flit. The link's rate and latency must be those that the model has.

mod end;

use crate::rtl::{Chip, Loose, Rack};
use end::{End, Traffic};
use flitsmith_base::{Error, ErrorKind, Progress};
use flitsmith_formats::{FabricParams, LinkParams, PhyKind, PhyParams};
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::modules;
use flitsmith_hdl::Emitter;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use std::fmt;

const MHZ: f64 = 50.0;
/// The ratios of the two clocks, round by round. A SERDES has only the first.
const RATIOS: [f64; 2] = [1.000_2, 1.2];
/// The bit times from the shortest wire to the longest.
const SKEW: f64 = 2.0;
const NOISE: f64 = 1e-4;
/// The flits that arrive between two faults, at least and at most.
const STRETCH: [u64; 2] = [500, 20_000];
const STRETCHES: u64 = 12;
const PROBES: usize = 24;
const MEASURED_FLITS: u64 = 4_000;
/// A PHY may be so many cycles slower than the model, as its clocks have any phase; and carry this share of the estimated rate,
/// as with few credits that depends on how the packets of the two directions overlap.
const LATENCY_MARGIN: u64 = 2;
const RATE_MARGIN: f64 = 0.6;

/// What [`soak`] found. Serialised, its fields are the JSON keys of `board soak`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Soak {
    /// The flits that arrived, in both directions. Each was whole, and came once and in order.
    pub flits: u64,
    /// Those that were on the link when it died.
    pub lost_in_dead_link: u64,
    /// How often it died.
    pub deaths: u64,
    /// How often the cable was unplugged.
    pub unpluggings: u64,
    /// How often a lane failed. The link outlived each.
    pub failed_lanes: u64,
    /// How often a board was reset.
    pub resets: u64,
    /// In each direction, with long frames in both and no fault.
    pub payload_bits_per_cycle: f64,
    /// The least and the most cycles that a flit took over the idle link.
    pub latency_cycles: [u64; 2],
}

struct Bench {
    rack: Rack,
    ends: [End; 2],
    phy: PhyParams,
    has_fec: bool,
    /// More cycles than any recovery takes.
    patience: u64,
    random: ChaCha8Rng,
    /// The cycles that the last flit took.
    latency: u64,
    found: Soak,
}

/// Runs a link between two of the fabric's boards in Verilator until at least `flits` have arrived. Gives `None` if it has no
/// such link.
pub fn soak(
    fabric: &Fabric,
    flits: u64,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Option<Soak>, Error> {
    let (hardware, params) = (fabric.hardware(), &fabric.hardware().fabric);
    let mut links = hardware.kinds.iter().flat_map(|node| &node.links);
    let Some((link, retry, packets)) =
        links.find_map(|it| Some((*it, it.layer(params)?, it.packets(params)?)))
    else {
        return Ok(None);
    };
    progress.stage("compiling", 0);
    let mut emitter = Emitter::new("bench");
    let module = emitter.bench_end(params, link, packets.phy)?.clone();
    let mut files = modules(&emitter, &[]);
    files.retain(|(path, _)| path.ends_with(".v"));
    let taps = Vec::from_iter(Chip::taps("phy", packets.phy));
    let chip = Chip::new(&module, &taps, &files, seed as u16 as usize)?;
    let (twin, ends) =
        (chip.twin(seed as u16 as usize + 1), [(); 2].map(|()| End::new(params, link, &chip)));
    let mut rack = Rack::new([(chip, MHZ), (twin, MHZ)], seed);
    for from in 0..2 {
        rack.join(
            packets.phy,
            [(from, "tx"), (1 - from, "rx")],
            taps.first().map_or("", |it| &it.0),
        );
    }
    let (random, patience) = (ChaCha8Rng::seed_from_u64(!seed), 8 * retry.timeout as u64);
    let mut bench = Bench {
        rack,
        ends,
        phy: packets.phy,
        has_fec: link.fec,
        patience,
        random,
        latency: 0,
        found: Soak::default(),
    };
    bench.measure(params, link)?;
    progress.stage("soaking the link", flits);
    let stretch = (flits / STRETCHES).clamp(STRETCH[0], STRETCH[1]);
    for round in 0.. {
        let before = bench.found.flits;
        bench.round(round, stretch, retry.timeout as u64)?;
        progress.advance(bench.found.flits - before);
        if bench.found.flits >= flits && round + 1 >= RATIOS.len() {
            break;
        }
    }
    bench.drain()?;
    Ok(Some(Soak { deaths: bench.ends[0].deaths, ..bench.found }))
}

impl Bench {
    fn fault(&self, problem: &str) -> Error {
        let problem = format!(
            "on the bench for links between boards, {problem} in cycle {}",
            self.ends[0].cycle
        );
        Error::new(ErrorKind::Design, problem, "please report it with the spec and the seed")
    }

    /// One cycle of either board.
    fn step(&mut self) -> Result<(), Error> {
        let board = self.rack.next_cycle()?;
        let is_reset = self.rack.is_reset(board);
        let seen = self.ends[board].step(self.rack.chip(board), is_reset, &mut self.random);
        let (seen, now) = (seen.map_err(|problem| self.fault(problem))?, self.ends[board].cycle);
        let far = &mut self.ends[1 - board];
        while seen.has_risen && far.sent.front().is_some_and(|sent| sent.deaths < far.deaths) {
            far.sent.pop_front();
            self.found.lost_in_dead_link += 1;
        }
        let Some(flit) = seen.flit else { return Ok(()) };
        match far.sent.pop_front() {
            Some(sent) if sent.bytes == flit => {
                self.latency = now.wrapping_sub(sent.cycle).wrapping_add(1)
            }
            _ => return Err(self.fault("a flit was lost, doubled or damaged")),
        }
        self.found.flits += 1;
        Ok(())
    }

    /// Runs until `is_done`. If no flit arrives for long, `problem` says what is wrong.
    fn until(&mut self, problem: &str, is_done: impl Fn(&mut Self) -> bool) -> Result<(), Error> {
        let (mut flits, mut since) = (self.found.flits, self.ends[0].cycle);
        while !is_done(self) {
            self.step()?;
            if self.found.flits != flits {
                (flits, since) = (self.found.flits, self.ends[0].cycle);
            } else if self.ends[0].cycle > since + self.patience {
                return Err(self.fault(problem));
            }
        }
        Ok(())
    }

    fn wait(&mut self, cycles: u64) -> Result<(), Error> {
        let end = self.ends[0].cycle + cycles;
        self.until("", |bench| bench.ends[0].cycle >= end)
    }

    /// Runs until so many more flits have arrived over a link that is up.
    fn carry(&mut self, flits: u64) -> Result<(), Error> {
        let end = self.found.flits + flits;
        self.until("the link did not come back", |it| {
            it.found.flits >= end && it.ends.iter().all(|end| end.is_up)
        })
    }

    fn offer(&mut self, traffic: Traffic) {
        self.ends.iter_mut().for_each(|end| end.traffic = traffic);
    }

    fn drain(&mut self) -> Result<(), Error> {
        self.offer(Traffic::None);
        self.until("a flit or a credit was lost", |bench| bench.ends.iter().all(End::is_settled))
    }

    /// Compares the link with the model, on like clocks and a perfect cable.
    fn measure(&mut self, params: &FabricParams, link: LinkParams) -> Result<(), Error> {
        self.until("the link did not come up", |bench| bench.ends.iter().all(|end| end.is_up))?;
        let (mut latencies, idle) = (Vec::new(), 100 + 4 * link.crossing_cycles(params)[1] as u64);
        for _ in 0..PROBES {
            let pause = self.random.random_range(idle..2 * idle);
            self.wait(pause)?;
            self.ends[0].traffic = Traffic::One;
            self.carry(1)?;
            latencies.push(self.latency);
        }
        latencies.sort_unstable();
        self.found.latency_cycles = [latencies[0], latencies[PROBES - 1]];

        self.offer(Traffic::Long);
        self.carry(MEASURED_FLITS / 8)?;
        let (flits, cycle) = (self.found.flits, self.ends[0].cycle);
        self.carry(MEASURED_FLITS)?;
        let rate = (self.found.flits - flits) as f64 / (2 * (self.ends[0].cycle - cycle)) as f64;
        self.found.payload_bits_per_cycle = rate * params.router.data_bits as f64;

        let modelled = (link.before_phy().crossing_cycles(params)[1] + self.phy.latency()) as u64;
        if latencies[PROBES - 1] > modelled + LATENCY_MARGIN {
            return Err(self.fault(&format!(
                "a flit took {} cycles, and not {modelled},",
                latencies[PROBES - 1]
            )));
        }
        match link
            .flits_per_cycle(params)
            .filter(|modelled| rate < RATE_MARGIN * modelled && !params.is_pooled())
        {
            Some(modelled) => {
                Err(self.fault(&format!("{rate:.3} flits crossed a cycle, and not {modelled:.3},")))
            }
            None => Ok(()),
        }
    }

    fn loose(&mut self) -> Loose {
        [Loose::High, Loose::Low, Loose::Noisy]
            .choose(&mut self.random)
            .copied()
            .unwrap_or(Loose::High)
    }

    /// The cable comes back with other lengths of its wires, and all its lanes.
    fn unplug(&mut self, cycles: u64, stretch: u64) -> Result<(), Error> {
        let (loose, first) = (self.loose(), self.random.random_range(0..2));
        self.rack.cable(first).unplug(loose);
        self.wait(cycles / 8)?;
        self.rack.cable(1 - first).unplug(loose);
        self.wait(cycles)?;
        (0..2).for_each(|cable| self.rack.plug(cable, SKEW));
        self.found.unpluggings += 1;
        self.carry(stretch)
    }

    /// One fault of each kind, with `stretch` flits after each.
    fn round(&mut self, round: usize, stretch: u64, timeout: u64) -> Result<(), Error> {
        let ratios = if self.phy.kind == PhyKind::Serdes { &RATIOS[..1] } else { &RATIOS };
        let (one, ratio) = (self.random.random_range(0..2), ratios[round % ratios.len()]);
        self.rack.set_clock(one, MHZ);
        self.rack.set_clock(1 - one, MHZ * ratio);
        self.offer(Traffic::Mixed);
        let cycles = self.random.random_range(1..timeout / 4);
        self.unplug(cycles, stretch)?;

        if self.phy.lanes > self.phy.least_lanes() {
            let (cable, lane) =
                (self.random.random_range(0..2), self.random.random_range(0..self.phy.lanes));
            let (loose, deaths) = (self.loose(), self.ends[0].deaths);
            self.rack.cable(cable).fail(lane, loose);
            self.wait(self.phy.recovery_cycles() as u64)?;
            self.carry(stretch)?;
            let far = self.rack.chip(1 - cable);
            let unused = far.get(far.pin("lanes")) ^ ((1 << self.phy.lanes) - 1);
            let is_corrected = self.has_fec && unused == 0;
            if !(unused == 1 << lane || is_corrected) || self.ends[0].deaths != deaths {
                return Err(self.fault("the link did not go on with the lanes that were left"));
            }
            self.found.failed_lanes += 1;
        }

        let cycles = self.random.random_range(timeout..3 * timeout / 2);
        self.unplug(cycles, stretch)?;
        (0..2).for_each(|cable| self.rack.cable(cable).ber = NOISE);
        self.carry(stretch)?;
        (0..2).for_each(|cable| self.rack.cable(cable).ber = 0.0);
        self.rack.reset(one);
        self.found.resets += 1;
        self.wait(self.phy.patience as u64)?;
        self.carry(stretch)
    }
}

impl fmt::Display for Soak {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            flits, lost_in_dead_link: lost, deaths, unpluggings, failed_lanes, resets, ..
        } = self;
        let ([least, most], bits) = (self.latency_cycles, self.payload_bits_per_cycle);
        writeln!(
            out,
            "link       {bits:.2} payload bits a cycle each way; a first beat takes {least} to {most} cycles"
        )?;
        writeln!(
            out,
            "faults     {unpluggings} unpluggings, {failed_lanes} failed lanes, {resets} resets"
        )?;
        write!(
            out,
            "flits      {flits} arrived whole, once and in order; {lost} were lost in {deaths} deaths of the link"
        )
    }
}
