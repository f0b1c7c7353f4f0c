//! Boards in Verilator: each with its own clock, cabled together, behind pseudo-terminals.

mod uart;

use crate::Placement;
use crate::cabling::part_index;
use flitsmith_base::{Error, Progress};
use flitsmith_constraints::ClockSource;
use flitsmith_formats::MOST_SKEW;
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::{CableEnd, known};
use flitsmith_net::{Port, RouterId};
use flitsmith_sim::rtl::{Chip, Loose, Rack};
use rayon::prelude::*;
use uart::{BIT_CYCLES, Terminal};

/// The clocks and cables of simulated boards.
pub struct Wiring {
    /// By part, in MHz; those left out have the placement's.
    pub clocks: Vec<f64>,
    /// The chance that a bit between boards is wrong.
    pub ber: f64,
    /// The bit times from a cable's shortest wire to its longest.
    pub skew: f64,
    /// Fixes the errors on the cables.
    pub seed: u64,
}

impl Wiring {
    /// The clock of each part.
    fn check(&self, placement: &Placement) -> Result<Vec<f64>, Error> {
        let clock =
            |(part, own): (usize, &ClockSource)| self.clocks.get(part).copied().unwrap_or(own.mhz);
        let clocks = Vec::from_iter(placement.clocks.iter().enumerate().map(clock));
        let ratio = placement.fabric.spec().boards().phy.kind.most_ratio();
        let are_near =
            clocks.iter().all(|a| (1.0..=1e3).contains(a) && clocks.iter().all(|b| a / b <= ratio));
        let (problem, fix) = if !are_near || self.clocks.len() > clocks.len() {
            let fix = format!(
                "give up to {} rates in MHz, the fastest at most {ratio:.3} times the slowest",
                clocks.len()
            );
            (format!("‹clocks› cannot be {:?}", self.clocks), fix)
        } else if !(0.0..=0.1).contains(&self.ber) {
            (format!("‹ber› cannot be {}", self.ber), "give a value from 0 to 0.1".into())
        } else if !(0.0..=MOST_SKEW as f64).contains(&self.skew) {
            (
                format!("‹skew› cannot be {}", self.skew),
                format!("give a value from 0 to {MOST_SKEW}"),
            )
        } else {
            return Ok(clocks);
        };
        Err(Error::input(problem, fix))
    }
}

/// Boards in Verilator, joined by their cables.
pub struct Rig<'a> {
    fabric: &'a Fabric,
    rack: Rack,
    /// By board: its terminal, and its `uart_tx` and `uart_rx`.
    terminals: Vec<(Terminal, [usize; 2])>,
    /// By cable of the rack: the end that sends.
    senders: Vec<(RouterId, Port)>,
    skew: f64,
}

/// The probe of the delay lines at an end, if it has any.
fn taps(end: &CableEnd) -> Option<(String, usize)> {
    Chip::taps(&format!("fabric.{}_phy", end.name()), end.phy)
}

impl<'a> Rig<'a> {
    /// Compiles each board's top level.
    pub fn new(
        placement: &Placement<'a>,
        wiring: &Wiring,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (fabric, clocks) = (placement.fabric, wiring.check(placement)?);
        let ends = Vec::from_iter((0..clocks.len()).map(|part| placement.share(part).phy_ends()));
        progress.stage("compiling", 0);
        let chip = |(part, ends): (usize, &Vec<CableEnd>)| {
            let mut design = placement.design(part)?;
            let outer = [&design.top.name, &design.pll].map(|module| format!("rtl/{module}.v"));
            design.files.retain(|(path, _)| path.ends_with(".v") && !outer.contains(path));
            let probes = Vec::from_iter(ends.iter().filter_map(taps));
            Chip::new(&design.core, &probes, &design.files, part + wiring.seed as u16 as usize)
        };
        let mut chips: Vec<_> = ends.par_iter().enumerate().map(chip).collect::<Result<_, _>>()?;
        let terminal = |chip: &mut Chip| {
            chip.set(chip.pin("bit_cycles"), BIT_CYCLES - 1);
            Ok((Terminal::open()?, ["uart_tx", "uart_rx"].map(|name| chip.pin(name))))
        };
        let terminals = chips.iter_mut().map(terminal).collect::<Result<_, Error>>()?;
        let (mut rack, mut senders) =
            (Rack::new(chips.into_iter().zip(clocks), wiring.seed), Vec::new());
        for (part, end) in
            ends.iter().enumerate().flat_map(|(part, own)| own.iter().map(move |end| (part, end)))
        {
            let link = known(fabric.network().link(end.router, end.port));
            let (far, far_part) = (
                CableEnd { router: link.peer, port: link.peer_port, ..*end },
                fabric.hardware().part_of[link.peer.index()],
            );
            let ports = [format!("{}_tx", end.name()), format!("{}_rx", far.name())];
            let cable = rack.join(
                end.phy,
                [(part, &ports[0]), (far_part, &ports[1])],
                &taps(&far).unwrap_or_default().0,
            );
            rack.plug(cable, wiring.skew);
            rack.cable(cable).ber = wiring.ber;
            senders.push((end.router, end.port));
        }
        Ok(Self { fabric, rack, terminals, senders, skew: wiring.skew })
    }

    /// Each part's name and serial port.
    pub fn ports(&self) -> impl Iterator<Item = (&str, &str)> {
        let both = self.fabric.parts().iter().zip(&self.terminals);
        both.map(|(part, (terminal, _))| (part.name.as_str(), terminal.path.as_str()))
    }

    /// Takes the next cycles, of whichever boards have them.
    pub fn run(&mut self, cycles: usize) -> Result<(), Error> {
        for _ in 0..cycles {
            let board = self.rack.next_cycle()?;
            let ((terminal, [tx, rx]), is_reset) =
                (&mut self.terminals[board], self.rack.is_reset(board));
            let chip = self.rack.chip(board);
            let level = terminal.step(is_reset || chip.get(*tx) == 1);
            chip.set(*rx, level.into());
        }
        Ok(())
    }

    /// The rack's two cables for `A:B`, the one from A first.
    fn cables(&self, name: &str) -> Result<[usize; 2], Error> {
        let found =
            self.fabric.cable(name)?.map(|end| self.senders.iter().position(|it| *it == end));
        let [Some(out), Some(back)] = found else {
            return Err(Error::input(
                format!("{name} is inside one board"),
                "name a cable between two boards",
            ));
        };
        Ok([out, back])
    }

    /// Does what a line says: `unplug A:B`, `plug A:B`, `fail A:B LANE` or `reset PART`.
    pub fn obey(&mut self, line: &str) -> Result<(), Error> {
        let line = line.to_lowercase();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            ["reset", part] => self.rack.reset(part_index(self.fabric, part)?),
            ["plug", name] => {
                self.cables(name)?.into_iter().for_each(|it| self.rack.plug(it, self.skew))
            }
            ["unplug", name] => self
                .cables(name)?
                .into_iter()
                .for_each(|it| self.rack.cable(it).unplug(Loose::High)),
            ["fail", name, lane] => {
                let ([cable, _], lanes) =
                    (self.cables(name)?, self.fabric.spec().boards().phy.lanes);
                let absent = || {
                    Error::input(
                        format!("there is no lane {lane}"),
                        format!("give one from 0 to {}", lanes - 1),
                    )
                };
                let lane = lane.parse().ok().filter(|&lane| lane < lanes).ok_or_else(absent)?;
                self.rack.cable(cable).fail(lane, Loose::High);
            }
            _ => {
                let fix = "type `unplug A:B`, `plug A:B`, `fail A:B LANE` or `reset PART`";
                return Err(Error::input(format!("{:?} is no command", line.trim()), fix));
            }
        }
        Ok(())
    }
}
