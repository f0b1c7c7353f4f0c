//! Verifies the buses on the whole top level, with random managers and subordinates on unrelated
//! clocks. Each stage is in lockstep with its model, and every answer and written byte is checked.

mod ledger;
mod managers;
mod memories;
mod nets;
mod stages;
mod transactions;

use crate::rtl::Chip;
use flitsmith_base::{Error, ErrorKind};
use flitsmith_gen::Fabric;
use flitsmith_gen::elaborate::{BusEndpoint, Buses};
use flitsmith_gen::emit::{Domain, Role, Shell};
use flitsmith_hdl::ClockField;
use ledger::Ledger;
use managers::{Habits, Manager};
use memories::Memory;
use nets::Nets;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stages::Stages;
use std::collections::BTreeMap;
use transactions::Repertoire;

/// The chance that a manager offers something, that it is ready, and that a subordinate acts.
const CHANCES: [[f64; 3]; 4] = [[1.0, 1.0, 1.0], [0.5, 0.9, 0.8], [1.0, 0.3, 1.0], [0.9, 0.8, 0.4]];
const CYCLES: u64 = 700;
const RESET_CYCLES: usize = 4;
/// The chances in a cycle of a reset, of a clock or a subordinate that stops, and of a manager that gives up.
const FAULT_CHANCE: f64 = 0.002;
/// Faults come only if no timeout is longer, as each may have to be waited for.
const LONGEST_TIMEOUT: usize = 4_096;
/// The cycles that the fabric must be quiet for after a round.
const QUIET_CYCLES: u64 = 200;
/// The period of the fabric's clock.
const PERIOD: u64 = 1_000;

/// What stands at a bus's ports.
enum User {
    Manager(Manager),
    Memory(Memory),
    Registers,
}

struct Bench<'a> {
    fabric: &'a Fabric,
    nets: Nets<'a>,
    buses: Vec<(Stages<'a>, User)>,
    ledger: Ledger,
    random: ChaCha8Rng,
    /// By clock: the edges for which its reset stays high.
    resets: BTreeMap<&'a Domain, usize>,
    habits: Habits,
    memory_chance: f64,
    fault_chance: f64,
    cycle: u64,
    /// The last cycle in which an answer was taken, and in which anybody was busy.
    answered_in: u64,
    busy_in: u64,
}

fn user(fabric: &Fabric, all: &Buses, bus: &BusEndpoint) -> User {
    let reached =
        all.endpoints.iter().filter(|it| fabric.access().reaches(bus.endpoint, it.endpoint));
    let windows = reached.filter_map(|it| Some((it.window?, it.spec.is_management()))).collect();
    match bus.window {
        None => User::Manager(Manager::new(bus.spec, Repertoire { shape: bus.shape, windows })),
        Some(_) if bus.spec.is_management() => User::Registers,
        Some(window) => User::Memory(Memory::new(bus.spec, bus.shape, window)),
    }
}

/// Gives the answers that were checked. `chip` is the module of `shell`. A fault is a design error.
pub(crate) fn verify(
    fabric: &Fabric,
    all: &Buses,
    shell: &Shell,
    chip: &mut Chip,
    seed: u64,
) -> Result<u64, Error> {
    let clocks = shell.top.ports.iter().filter_map(|port| match &port.role {
        Role::Clock(domain, _) => Some((domain, RESET_CYCLES)),
        _ => None,
    });
    let both = |bus| (Stages::new(fabric, all.params, bus), user(fabric, all, bus));
    let mut bench = Bench {
        fabric,
        nets: Nets::new(chip, &shell.joints),
        buses: all.endpoints.iter().map(both).collect(),
        ledger: Ledger::default(),
        random: ChaCha8Rng::seed_from_u64(seed),
        resets: clocks.collect(),
        habits: Habits { begins: 0.0, offers: 0.0, is_ready: 0.0, gives_up: 0.0 },
        memory_chance: 0.0,
        fault_chance: 0.0,
        cycle: 0,
        answered_in: 0,
        busy_in: 0,
    };
    bench.power_on()?;
    let has_faults = bench.longest_timeout() <= LONGEST_TIMEOUT;
    for (round, chances) in CHANCES.into_iter().enumerate() {
        if has_faults && round % 2 == 1 {
            bench.round(chances, FAULT_CHANCE)?;
        }
        bench.round(chances, 0.0)?;
    }
    Ok(bench.answers())
}

impl Bench<'_> {
    fn longest_timeout(&self) -> usize {
        self.buses.iter().map(|(stages, _)| stages.timeout()).max().unwrap_or(0)
    }

    fn managers(&self) -> impl Iterator<Item = (usize, &Manager)> {
        self.buses.iter().filter_map(|(stages, user)| match user {
            User::Manager(manager) => Some((stages.bus.endpoint, manager)),
            _ => None,
        })
    }

    fn answers(&self) -> u64 {
        self.managers().map(|(_, manager)| manager.answers).sum()
    }

    fn fault(&self, endpoint: usize, what: &str) -> Error {
        let (name, cycle) = (self.fabric.port_name(endpoint), self.cycle);
        let fix = "undo any edits to the Verilog, or else please report it with the spec";
        Error::new(
            ErrorKind::Design,
            format!("the bus of `{name}` fails in cycle {cycle}: {what}"),
            fix,
        )
    }

    /// Holds all the resets together.
    fn power_on(&mut self) -> Result<(), Error> {
        let clocks = Vec::from_iter(self.resets.keys().copied());
        clocks.iter().for_each(|clock| self.nets.chip.hold(&clock.port(ClockField::Rst), true));
        let mut edges = clocks.iter().cycle().take(RESET_CYCLES * clocks.len());
        edges.try_for_each(|clock| self.nets.chip.pulse(&clock.port(ClockField::Clk), true))
    }

    /// Begins transactions for a while, and goes on until all have ended.
    fn round(
        &mut self,
        [offers, is_ready, acts]: [f64; 3],
        fault_chance: f64,
    ) -> Result<(), Error> {
        self.habits = Habits { begins: 0.3, offers, is_ready, gives_up: fault_chance };
        (self.memory_chance, self.fault_chance) = (acts, fault_chance);
        self.ledger.is_disturbed = fault_chance > 0.0;
        let (start, mut clocks) = (self.cycle, Vec::new());
        for &clock in self.resets.keys() {
            let period =
                clock.name.as_ref().map_or(PERIOD, |_| self.random.random_range(500..2_000));
            clocks.push((clock, period, self.random.random_range(0..period)));
        }
        let quiet = QUIET_CYCLES + 4 * self.fabric.crossing_cycles() as u64;
        let patience = (64 * self.fabric.longest_silence() + 8 * self.longest_timeout()) as u64;
        while self.cycle < self.busy_in.max(start + CYCLES) + quiet {
            if self.cycle >= start + CYCLES {
                (self.habits.begins, self.habits.gives_up, self.fault_chance) = (0.0, 0.0, 0.0);
            }
            let Some((clock, period, next)) = clocks.iter_mut().min_by_key(|it| it.2) else {
                break;
            };
            self.cycle = start + *next / PERIOD;
            *next += *period;
            if clock.name.is_some() && self.random.random_bool(self.fault_chance / 2.0) {
                *next += PERIOD * self.random.random_range(0..self.longest_timeout() as u64);
                self.busy_in = self.busy_in.max(start + *next / PERIOD);
            }
            self.edge(clock)?;
            if self.cycle > self.answered_in.max(start) + patience {
                let waiting = self.managers().find_map(|(id, it)| Some((id, it.waits_for()?)));
                let (id, address) = waiting.unwrap_or_default();
                return Err(self.fault(id, &format!("the transaction at {address:#x} never ends")));
            }
        }
        Ok(())
    }

    /// One rising edge of `clock`, and what its users do next.
    fn edge(&mut self, clock: &Domain) -> Result<(), Error> {
        let (is_reset, answers) = (self.resets[clock] > 0, self.answers());
        self.nets.chip.hold(&clock.port(ClockField::Rst), is_reset);
        self.nets.chip.settle()?;
        let own = Vec::from_iter(
            (0..self.buses.len())
                .filter(|&index| self.fabric.domain(self.buses[index].0.bus.endpoint) == *clock),
        );
        for &index in &own {
            let stepped = self.step(index, is_reset);
            stepped.map_err(|what| self.fault(self.buses[index].0.bus.endpoint, &what))?;
        }
        self.nets.chip.pulse(&clock.port(ClockField::Clk), is_reset)?;
        for (stages, user) in own.iter().map(|&index| &self.buses[index]) {
            let ports = stages.place(stages.bus.user_side());
            match user {
                User::Manager(it) => self.nets.drive_requests(ports, &it.requests),
                User::Memory(it) => self.nets.drive_answers(ports, &it.answers),
                User::Registers => {}
            }
        }
        if self.answers() > answers {
            self.answered_in = self.cycle;
        }
        let begins = self.random.random_bool(self.fault_chance / 2.0);
        let length = if begins { self.random.random_range(1..30) } else { 0 };
        self.resets
            .get_mut(clock)
            .into_iter()
            .for_each(|it| *it = it.saturating_sub(1).max(length));
        Ok(())
    }

    fn step(&mut self, index: usize, is_reset: bool) -> Result<(), String> {
        let ((stages, user), ledger, random) =
            (&mut self.buses[index], &mut self.ledger, &mut self.random);
        let ports = stages.place(stages.bus.user_side());
        match is_reset {
            true => stages.reset(),
            false => ledger.is_disturbed |= stages.step(&self.nets)?,
        }
        let mut is_busy = is_reset;
        match user {
            User::Manager(it) if is_reset => it.reset(),
            User::Memory(it) if is_reset => it.reset(),
            User::Manager(it) => {
                it.step(&self.nets.answers(ports), self.habits, ledger, random)?;
                is_busy = it.waits_for().is_some();
            }
            User::Memory(it) => {
                if random.random_bool(self.fault_chance) {
                    it.frozen = random.random_range(0..3 * stages.timeout());
                }
                let requests = self.nets.requests(ports);
                it.step(&requests, self.memory_chance, ledger, random)?;
                is_busy =
                    it.is_busy() || requests.cyc || requests.w.is_some() || requests.ar.is_some();
            }
            User::Registers => {}
        }
        if is_busy {
            self.busy_in = self.busy_in.max(self.cycle);
        }
        Ok(())
    }
}
