//! Any module with one clock, in Verilator, pin by pin.

use super::bits::{get, put};
use super::compile::Toolchain;
use super::instance::{Instance, Library};
use super::netlist::{Pin, Role, Unit};
use flitsmith_gen::{Error, ErrorKind};
use flitsmith_hdl::Module;

/// A running module that has `clk` and `rst`, and other ports of up to 64 bits.
pub struct Chip {
    instance: Instance,
    unit: Unit,
    cycle: u64,
}

impl Chip {
    /// Compiles `top` from `files`, which are paths and texts. Its inputs start at zero.
    pub fn new(top: &Module, files: &[(String, String)], seed: usize) -> Result<Self, Error> {
        let pins =
            top.ports.iter().filter(|port| port.name != "clk" && port.name != "rst").map(|port| {
                let role = if port.is_input { Role::Input } else { Role::Output };
                Pin { name: port.name.clone(), width: port.width, role }
            });
        let unit = Unit { module: top.name.clone(), pins: pins.collect() };
        let library = Library::open(&Toolchain::find()?.library(&unit, files, false)?, &unit)?;
        let mut instance = Instance::new(&library, seed);
        (0..unit.pins.len()).for_each(|pin| instance.pin_mut(pin).fill(0));
        Ok(Self { instance, unit, cycle: 0 })
    }

    /// The index of a port that it has.
    pub fn pin(&self, name: &str) -> usize {
        self.unit.pins.iter().position(|pin| pin.name == name).expect("the module has that port")
    }

    /// A port's value.
    pub fn get(&self, pin: usize) -> u64 {
        get(self.instance.pin(pin), 0, self.unit.pins[pin].width)
    }

    /// Sets an input.
    pub fn set(&mut self, pin: usize, value: u64) {
        put(self.instance.pin_mut(pin), 0, value);
    }

    /// Takes a rising edge.
    pub fn tick(&mut self, reset: bool) -> Result<(), Error> {
        self.cycle += 1;
        let unsettled = || {
            Error::new(
                ErrorKind::Design,
                "the Verilog does not settle",
                "please report it with the spec",
            )
        };
        self.instance.tick(reset, self.cycle).then_some(()).ok_or_else(unsettled)
    }
}
