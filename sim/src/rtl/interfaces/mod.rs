//! The nets of each kind of interface at a fabric's edge.

mod bus;
mod collective;
mod stream;

use super::circuit::Circuit;
use crate::engine::Pins;
use flitsmith_formats::FabricParams;

/// All the ports of one kind.
pub(super) trait Interface: Send {
    /// Reads the outputs, which no input of the same cycle changes.
    fn sample(&self, circuit: &Circuit, pins: &mut Pins);

    /// Sets the inputs.
    fn drive(&self, circuit: &mut Circuit, pins: &Pins);
}

/// The interfaces that a fabric has.
pub(super) fn all(params: &FabricParams, circuit: &Circuit) -> Vec<Box<dyn Interface>> {
    let mut all: Vec<Box<dyn Interface>> = vec![Box::new(stream::Streams::new(params, circuit))];
    if params.collective.is_some() {
        all.push(Box::new(collective::Members::new(params, circuit)));
    }
    if params.management.is_some() {
        all.push(Box::new(bus::BusNets::new(circuit)));
    }
    all
}
