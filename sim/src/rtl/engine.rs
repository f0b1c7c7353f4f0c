//! A circuit as an [`Engine`].

use super::circuit::Circuit;
use super::interfaces::{self, Interface};
use super::links::Links;
use crate::engine::injector::Injector;
use crate::engine::monitor::Monitor;
use crate::engine::{Engine, Pins};
use flitsmith_base::Error;
use flitsmith_gen::Fabric;
use std::ops::Range;

pub(crate) struct RtlEngine {
    pub circuit: Circuit,
    pub links: Links,
    interfaces: Vec<Box<dyn Interface>>,
    endpoint_count: usize,
    monitor: Monitor,
    injector: Option<Injector>,
}

impl RtlEngine {
    pub(super) fn new(fabric: &Fabric, circuit: Circuit) -> Self {
        Self {
            links: Links::new(fabric, &circuit),
            interfaces: interfaces::all(&fabric.hardware().fabric, &circuit),
            circuit,
            endpoint_count: fabric.network().endpoint_count(),
            monitor: Monitor::new(fabric, 0..fabric.network().router_count()),
            injector: None,
        }
    }

    /// Reads the outputs, which no input of the same cycle changes.
    pub fn sample(&mut self, cycle: u64, pins: &mut Pins) {
        self.interfaces.iter().for_each(|interface| interface.sample(&self.circuit, pins));
        self.links.watch(&self.circuit, &mut self.monitor, cycle);
    }

    /// Sets the inputs and takes the clock edge.
    pub fn clock(&mut self, cycle: u64, pins: &Pins) -> Result<(), Error> {
        self.interfaces.iter().for_each(|interface| interface.drive(&mut self.circuit, pins));
        self.circuit.propagate();
        if let Some(injector) = &mut self.injector {
            self.links.inject(&mut self.circuit, injector, &mut self.monitor, cycle);
        }
        let resets: Vec<_> =
            self.injector.iter().flat_map(|injector| injector.resets(cycle)).collect();
        self.circuit.tick(&|cell| resets.iter().any(|router| router.index() == cell), cycle)
    }
}

impl Engine for RtlEngine {
    fn endpoints(&self) -> Range<usize> {
        0..self.endpoint_count
    }

    fn step(&mut self, cycle: u64, pins: &mut Pins) -> Result<(), Error> {
        self.sample(cycle, pins);
        self.clock(cycle, pins)
    }

    fn monitor(&mut self) -> &mut Monitor {
        &mut self.monitor
    }

    fn arm(&mut self, injector: Injector) {
        self.injector = Some(injector);
    }
}
