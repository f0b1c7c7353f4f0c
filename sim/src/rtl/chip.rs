//! Any module in Verilator, pin by pin.

use super::compile::{Build, Toolchain};
use super::instance::{Instance, Library};
use super::netlist::{Pin, Role, Unit};
use crate::engine::bits::{get, put};
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::PhyParams;
use flitsmith_hdl::{Module, TAP_BITS};
use rustc_hash::FxHashMap;

/// A running module that has `clk` and `rst`.
pub struct Chip {
    pub(super) instance: Instance,
    unit: Unit,
    index: FxHashMap<String, usize>,
    cycle: u64,
}

impl Chip {
    /// Compiles `top` from `files`, which are paths and texts. Its inputs start at zero. `wires` inside it are further pins;
    /// each is a path and a width.
    pub fn new(
        top: &Module,
        wires: &[(String, usize)],
        files: &[(String, String)],
        seed: usize,
    ) -> Result<Self, Error> {
        Self::probing(top, wires, files, seed, Build::Fast)
    }

    /// Such a wire for the delay lines of the PHY at `path`, if it has any.
    pub fn taps(path: &str, phy: PhyParams) -> Option<(String, usize)> {
        phy.kind.has_delays().then(|| (format!("{path}.cells.taps"), TAP_BITS * phy.lanes))
    }

    pub(crate) fn probing(
        top: &Module,
        wires: &[(String, usize)],
        files: &[(String, String)],
        seed: usize,
        build: Build,
    ) -> Result<Self, Error> {
        let probes = wires.iter().map(|(name, width)| Pin {
            name: name.clone(),
            width: *width,
            role: Role::Probe,
        });
        let pins =
            top.ports.iter().filter(|port| port.name != "clk" && port.name != "rst").map(|port| {
                let role = if port.is_input { Role::Input } else { Role::Output };
                Pin { name: port.name.clone(), width: port.width, role }
            });
        let unit = Unit { module: top.name.clone(), pins: pins.chain(probes).collect() };
        let library = Library::open(&Toolchain::find()?.library(&unit, files, build)?, &unit)?;
        Ok(Self::start(Instance::new(&library, seed), unit))
    }

    /// Another of the same module, as it is at power-on.
    pub(crate) fn twin(&self, seed: usize) -> Self {
        Self::start(self.instance.twin(seed), self.unit.clone())
    }

    fn start(mut instance: Instance, unit: Unit) -> Self {
        (0..unit.pins.len())
            .filter(|&pin| unit.pins[pin].role.is_input())
            .for_each(|pin| instance.pin_mut(pin).fill(0));
        let index = unit.pins.iter().map(|pin| pin.name.clone()).zip(0..).collect();
        Self { instance, unit, index, cycle: 0 }
    }

    /// The index of a port that it has.
    pub fn pin(&self, name: &str) -> usize {
        self.index[name]
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.index.get(name).copied()
    }

    pub(crate) fn bytes(&self, pin: usize) -> &[u8] {
        self.instance.pin(pin)
    }

    pub(crate) fn bytes_mut(&mut self, pin: usize) -> &mut [u8] {
        self.instance.pin_mut(pin)
    }

    pub(crate) fn settle(&mut self) -> Result<(), Error> {
        self.instance.settle().then_some(()).ok_or_else(unsettled)
    }

    /// Sets the reset of a clock other than `clk`, whose own comes with each edge.
    pub(crate) fn hold(&mut self, reset: &str, is_high: bool) {
        self.find(reset).into_iter().for_each(|pin| self.set(pin, is_high.into()));
    }

    /// Takes a rising edge of a clock. `reset` is for `clk`.
    pub(crate) fn pulse(&mut self, clock: &str, reset: bool) -> Result<(), Error> {
        let Some(pin) = self.find(clock) else { return self.tick(reset) };
        [0, 1].into_iter().try_for_each(|level| {
            self.set(pin, level);
            self.settle()
        })
    }

    /// A port's value, or its low 64 bits.
    pub fn get(&self, pin: usize) -> u64 {
        get(self.instance.pin(pin), 0, self.unit.pins[pin].width.min(64))
    }

    /// Sets an input.
    pub fn set(&mut self, pin: usize, value: u64) {
        put(self.instance.pin_mut(pin), 0, value);
    }

    /// Gives `clk` a level.
    pub(crate) fn edge(&mut self, is_high: bool, reset: bool) -> Result<(), Error> {
        self.instance.edge(is_high, reset).then_some(()).ok_or_else(unsettled)
    }

    /// Takes a rising edge.
    pub fn tick(&mut self, reset: bool) -> Result<(), Error> {
        self.cycle += 1;
        self.instance.tick(reset, self.cycle).then_some(()).ok_or_else(unsettled)
    }
}

fn unsettled() -> Error {
    Error::new(ErrorKind::Design, "the Verilog does not settle", "please report it with the spec")
}
