//! Boards in Verilator: each with its own clock, cabled together, behind pseudo-terminals.

mod uart;

use crate::Placement;
use crate::cabling::part_index;
use flitsmith_base::{Error, Progress};
use flitsmith_gen::Fabric;
use flitsmith_net::{Port, RouterId};
use flitsmith_sim::rtl::Chip;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use uart::{BIT_CYCLES, Terminal};

/// For this share of a cycle after a wire changes, the far end may read either value.
const UNSETTLED: f64 = 0.3;
const RESET_CYCLES: u32 = 4;
/// The furthest that two clocks may be apart.
const MOST_RATIO: f64 = 5.0 / 3.0;

/// The clocks and cables of simulated boards.
pub struct Wiring {
    /// By part, in MHz; those left out have the placement's.
    pub clocks: Vec<f64>,
    /// The chance that a wire between boards is wrong for one cycle.
    pub ber: f64,
    /// Fixes the errors on the cables.
    pub seed: u64,
}

struct Board {
    chip: Chip,
    terminal: Terminal,
    /// `uart_tx` and `uart_rx`.
    uart: [usize; 2],
    period: f64,
    next_edge: f64,
    resetting: u32,
}

/// One direction of a cable.
struct Wires {
    end: (RouterId, Port),
    /// Each a board and its pin.
    from: (usize, usize),
    to: (usize, usize),
    width: usize,
    old: u64,
    new: u64,
    settled_at: f64,
    is_plugged: bool,
}

/// Boards in Verilator, joined by their cables.
pub struct Rig<'a> {
    fabric: &'a Fabric,
    boards: Vec<Board>,
    wires: Vec<Wires>,
    ber: f64,
    random: ChaCha8Rng,
}

impl<'a> Rig<'a> {
    /// Compiles each board's top level.
    pub fn new(
        placement: &Placement<'a>,
        wiring: &Wiring,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (fabric, parts) = (placement.fabric, 0..placement.boards.len());
        let clocks: Vec<_> = parts
            .clone()
            .map(|part| wiring.clocks.get(part).copied().unwrap_or(placement.clocks[part].mhz))
            .collect();
        let are_near =
            clocks.iter().all(|a| *a >= 1.0 && clocks.iter().all(|b| a / b <= MOST_RATIO));
        if !are_near || wiring.clocks.len() > parts.len() {
            let fix = format!(
                "give up to {} rates in MHz, the fastest at most 5/3 of the slowest",
                parts.len()
            );
            return Err(Error::input(format!("‹clocks› cannot be {:?}", wiring.clocks), fix));
        } else if !(0.0..=0.1).contains(&wiring.ber) {
            return Err(Error::input(
                format!("‹ber› cannot be {}", wiring.ber),
                "give a value from 0 to 0.1",
            ));
        }
        progress.stage("compiling", 0);
        let chip = |part| {
            let mut design = placement.design(part)?;
            let outer = [&design.top.name, &design.pll].map(|module| format!("rtl/{module}.v"));
            design.files.retain(|(path, _)| path.ends_with(".v") && !outer.contains(path));
            Chip::new(&design.core, &design.files, part + wiring.seed as u16 as usize)
        };
        let chips: Vec<_> = parts.clone().into_par_iter().map(chip).collect::<Result<_, _>>()?;
        let (mut random, mut boards, mut wires) =
            (ChaCha8Rng::seed_from_u64(wiring.seed), Vec::new(), Vec::new());
        for part in parts {
            for (router, port, link) in placement.share(part).cables() {
                let far = fabric.hardware().part_of[link.peer.index()];
                let from = (part, chips[part].pin(&format!("r{router}_p{port}_tx")));
                let to = (far, chips[far].pin(&format!("r{}_p{}_rx", link.peer, link.peer_port)));
                let width = fabric.hardware().link(router, port).lanes + 1;
                wires.push(Wires {
                    end: (router, port),
                    from,
                    to,
                    width,
                    old: 0,
                    new: 0,
                    settled_at: 0.0,
                    is_plugged: true,
                });
            }
        }
        for (mut chip, mhz) in chips.into_iter().zip(clocks) {
            chip.set(chip.pin("bit_cycles"), BIT_CYCLES - 1);
            let (uart, next_edge) =
                (["uart_tx", "uart_rx"].map(|name| chip.pin(name)), random.random::<f64>() / mhz);
            boards.push(Board {
                chip,
                terminal: Terminal::open()?,
                uart,
                period: 1.0 / mhz,
                next_edge,
                resetting: RESET_CYCLES,
            });
        }
        Ok(Self { fabric, boards, wires, ber: wiring.ber, random })
    }

    /// Each part's name and serial port.
    pub fn ports(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fabric
            .parts()
            .iter()
            .zip(&self.boards)
            .map(|(part, board)| (part.name.as_str(), board.terminal.path.as_str()))
    }

    /// Takes the next clock edges, of whichever boards have them.
    pub fn run(&mut self, edges: usize) -> Result<(), Error> {
        for _ in 0..edges {
            let next = self
                .boards
                .iter_mut()
                .enumerate()
                .min_by(|a, b| a.1.next_edge.total_cmp(&b.1.next_edge));
            let Some((index, board)) = next else { break };
            let now = board.next_edge;
            for wires in self.wires.iter().filter(|wires| wires.to.0 == index) {
                let late: u64 = if now < wires.settled_at { self.random.random() } else { 0 };
                let value =
                    if wires.is_plugged { wires.old & late | wires.new & !late } else { u64::MAX };
                board.chip.set(wires.to.1, value & ((1 << wires.width) - 1));
            }
            let rx = board.terminal.step(board.resetting > 0 || board.chip.get(board.uart[0]) == 1);
            board.chip.set(board.uart[1], rx.into());
            board.chip.tick(board.resetting > 0)?;
            (board.resetting, board.next_edge) =
                (board.resetting.saturating_sub(1), now + board.period);
            for wires in self.wires.iter_mut().filter(|wires| wires.from.0 == index) {
                let errors: u64 = (0..wires.width)
                    .filter(|_| self.ber > 0.0 && self.random.random_bool(self.ber))
                    .map(|bit| 1 << bit)
                    .sum();
                (wires.old, wires.new, wires.settled_at) = (
                    wires.new,
                    board.chip.get(wires.from.1) ^ errors,
                    now + UNSETTLED * board.period,
                );
            }
        }
        Ok(())
    }

    /// Does what a line says: `unplug A:B`, `plug A:B` or `reset PART`.
    pub fn obey(&mut self, line: &str) -> Result<(), Error> {
        let line = line.to_lowercase();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            ["reset", part] => self.boards[part_index(self.fabric, part)?].resetting = RESET_CYCLES,
            [verb @ ("plug" | "unplug"), name] => {
                let ends = self.fabric.cable(name)?;
                let cable = self.wires.iter_mut().filter(|wires| ends.contains(&wires.end));
                if cable.map(|wires| wires.is_plugged = verb == "plug").count() == 0 {
                    return Err(Error::input(
                        format!("{name} is inside one board"),
                        "name a cable between two boards",
                    ));
                }
            }
            _ => {
                return Err(Error::input(
                    format!("{:?} is no command", line.trim()),
                    "type `unplug A:B`, `plug A:B` or `reset PART`",
                ));
            }
        }
        Ok(())
    }
}
