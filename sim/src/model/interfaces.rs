//! The model's half of each kind of interface at a fabric's edge.

use super::Model;
use crate::engine::Pins;
use flitsmith_formats::FabricParams;

/// All the ports of one kind. Its state is in the model, where the registers can read it.
pub(super) trait Interface: Sync {
    /// Takes what the links have brought for it, before any interface steps.
    fn receive(&self, _model: &mut Model, _now: u64) {}

    /// Reads its inputs in `pins`, and writes its outputs there.
    fn step(&self, model: &mut Model, now: u64, pins: &mut Pins);
}

/// The interfaces that a fabric has, in the order in which they step.
pub(super) fn all(params: &FabricParams) -> Vec<&'static dyn Interface> {
    let all: [(bool, &'static dyn Interface); 4] = [
        (params.management.is_some(), &Management),
        (params.collective.is_some(), &Collectives),
        (params.multicast.is_some(), &Multicast),
        (true, &Streams),
    ];
    all.into_iter().filter_map(|(is_built, interface)| is_built.then_some(interface)).collect()
}

struct Management;

impl Interface for Management {
    fn step(&self, model: &mut Model, now: u64, pins: &mut Pins) {
        model.step_management(now, pins);
    }
}

struct Collectives;

impl Interface for Collectives {
    fn receive(&self, model: &mut Model, now: u64) {
        model.hear_totals(now);
    }

    fn step(&self, model: &mut Model, now: u64, pins: &mut Pins) {
        model.step_collectives(now, &mut pins.members);
    }
}

struct Multicast;

impl Interface for Multicast {
    fn step(&self, model: &mut Model, now: u64, _: &mut Pins) {
        model.step_multicast(now);
    }
}

struct Streams;

impl Interface for Streams {
    fn step(&self, model: &mut Model, now: u64, pins: &mut Pins) {
        model.step_adapters(now, &mut pins.streams);
        model.watch_streams(now, &pins.streams);
    }
}
