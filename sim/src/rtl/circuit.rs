//! Instances of compiled modules, wired together as a netlist says.
//!
//! Every output of a node comes from a register, so one copy of each wire per cycle is enough.

use super::instance::{Instance, Library};
use super::netlist::{Netlist, Tie};
use flitsmith_base::{Error, ErrorKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// With fewer pins than this in all, threads cost more than they save.
const PARALLEL_PINS: usize = 2_000;

/// A pin of an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Net {
    cell: usize,
    pin: usize,
}

pub(crate) struct Circuit {
    pub(super) instances: Vec<Instance>,
    /// By name: the pin that drives a net, or for an input of the top level the one that reads it.
    nets: FxHashMap<String, Net>,
    /// From and to.
    wires: Vec<(Net, Net)>,
    is_large: bool,
}

impl Circuit {
    /// A circuit just out of reset. `libraries` has each cell's.
    pub(super) fn new(netlist: &Netlist, libraries: &[Arc<Library>]) -> Result<Self, Error> {
        let instances = libraries.iter().enumerate().map(|(seed, lib)| Instance::new(lib, seed));
        let mut instances: Vec<_> = instances.collect();
        let (mut nets, mut readers, mut pins) = (FxHashMap::default(), Vec::new(), 0);
        for (cell, instance) in instances.iter_mut().enumerate() {
            let (unit, ties) =
                (&netlist.units[netlist.cells[cell].unit], &netlist.cells[cell].ties);
            pins += ties.len();
            for (pin, tie) in ties.iter().enumerate() {
                let bytes = instance.pin_mut(pin);
                match tie {
                    Tie::Net(name) if unit.pins[pin].role.is_input() => {
                        bytes.fill(0);
                        readers.push((name, Net { cell, pin }));
                    }
                    Tie::Net(name) => drop(nets.insert(name.clone(), Net { cell, pin })),
                    Tie::Constant(value) => {
                        let value = value.to_bytes_le().into_iter().chain(std::iter::repeat(0));
                        bytes.iter_mut().zip(value).for_each(|(byte, new)| *byte = new);
                    }
                }
            }
        }
        let mut wires = Vec::new();
        for (name, reader) in readers {
            match nets.get(name) {
                Some(&experiment) => wires.push((experiment, reader)),
                None => drop(nets.insert(name.clone(), reader)),
            }
        }
        let mut circuit = Self { instances, nets, wires, is_large: pins >= PARALLEL_PINS };
        circuit.propagate();
        circuit.tick(&|_| true, 0)?;
        Ok(circuit)
    }

    /// A port or wire of the top level, which the netlist has.
    pub fn net(&self, name: &str) -> Net {
        self.nets[name]
    }

    /// One that only some fabrics have.
    pub fn optional_net(&self, name: &str) -> Option<Net> {
        self.nets.get(name).copied()
    }

    pub fn read(&self, net: Net) -> &[u8] {
        self.instances[net.cell].pin(net.pin)
    }

    pub fn write(&mut self, net: Net) -> &mut [u8] {
        self.instances[net.cell].pin_mut(net.pin)
    }

    /// By the pin that drives a wire between two instances: the pin that reads it.
    pub fn readers(&self) -> FxHashMap<Net, Net> {
        self.wires.iter().copied().collect()
    }

    /// Copies each wire to the pin that reads it.
    pub fn propagate(&mut self) {
        let mut bytes = Vec::new();
        for &(from, to) in &self.wires {
            bytes.clear();
            bytes.extend_from_slice(self.instances[from.cell].pin(from.pin));
            self.instances[to.cell].pin_mut(to.pin).copy_from_slice(&bytes);
        }
    }

    /// Takes the clock edge that ends `cycle`. `resets` says which instances have `rst` high.
    pub fn tick(
        &mut self,
        resets: &(dyn Fn(usize) -> bool + Sync),
        cycle: u64,
    ) -> Result<(), Error> {
        let tick = |(cell, instance): (usize, &mut Instance)| instance.tick(resets(cell), cycle);
        let settled = match self.is_large {
            true => self.instances.par_iter_mut().enumerate().all(tick),
            false => self.instances.iter_mut().enumerate().all(tick),
        };
        let problem = || format!("the Verilog does not settle, or calls $stop, in cycle {cycle}");
        let fix = "look for a combinational loop among any edits";
        settled.then_some(()).ok_or_else(|| Error::new(ErrorKind::Design, problem(), fix))
    }
}
