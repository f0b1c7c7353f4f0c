//! A circuit as an [`Engine`]: drives and samples its streams.

use super::bits::{get, put};
use super::bus::BusNets;
use super::circuit::{Circuit, Net};
use super::links::Links;
use super::members::MemberNets;
use crate::engine::{Beat, BusPins, Engine, MemberPins, Pins};
use crate::faults::Injector;
use crate::monitor::Monitor;
use crate::payload::{Part, Payload};
use flitsmith_base::Error;
use flitsmith_gen::Fabric;
use flitsmith_spec::stream_name;
use std::ops::Range;

/// The nets of one AXI4-Stream.
pub(crate) struct Stream {
    /// `tdata`, `tkeep` and any `tuser`.
    pub parts: Vec<(Part, Net)>,
    pub valid: Net,
    pub ready: Net,
    pub last: Net,
    /// `tdest` or `tid`.
    pub peer: Net,
    pub error: Option<Net>,
}

pub(crate) struct EndpointNets {
    pub into: Stream,
    pub out: Stream,
    pub dropped: Net,
    ordered: Option<Net>,
}

pub(crate) struct RtlEngine {
    pub circuit: Circuit,
    /// By endpoint, then message class.
    pub endpoints: Vec<EndpointNets>,
    endpoint_count: usize,
    pub links: Links,
    bus_nets: Option<BusNets>,
    pub bus: BusPins,
    member_nets: Vec<MemberNets>,
    pub members: Vec<MemberPins>,
    payload: Payload,
    id_bits: usize,
    monitor: Monitor,
    injector: Option<Injector>,
}

impl RtlEngine {
    pub(super) fn new(fabric: &Fabric, circuit: Circuit) -> Self {
        let (network, params) = (fabric.network(), &fabric.hardware().fabric);
        let stream = |prefix: String, peer| {
            let [valid, ready, last, peer] = ["valid", "ready", "last", peer]
                .map(|signal| circuit.net(&format!("{prefix}_t{signal}")));
            let part = |part: Part| {
                Some((part, circuit.optional_net(&format!("{prefix}_t{}", part.name()))?))
            };
            let (parts, error) = (
                Part::ALL.into_iter().filter_map(part).collect(),
                circuit.optional_net(&format!("{prefix}_error")),
            );
            Stream { parts, valid, ready, last, peer, error }
        };
        let classes = params.router.message_classes;
        let names = (0..network.endpoint_count() * classes)
            .map(|stream| stream_name(stream / classes, stream % classes));
        let endpoints = names.map(|id| EndpointNets {
            into: stream(format!("s_axis_{id}"), "dest"),
            out: stream(format!("m_axis_{id}"), "id"),
            dropped: circuit.net(&format!("s_axis_{id}_dropped")),
            ordered: circuit.optional_net(&format!("s_axis_{id}_ordered")),
        });
        Self {
            endpoints: endpoints.collect(),
            endpoint_count: network.endpoint_count(),
            links: Links::new(fabric, &circuit),
            bus_nets: BusNets::new(&circuit),
            bus: BusPins::default(),
            member_nets: MemberNets::all(params, &circuit),
            members: vec![MemberPins::default(); params.endpoints * params.trees()],
            circuit,
            payload: Payload::of(params),
            id_bits: params.id_bits(),
            monitor: Monitor::new(fabric, 0..network.router_count()),
            injector: None,
        }
    }

    /// Reads the outputs, which no input of the same cycle changes.
    pub fn sample(&mut self, cycle: u64, pins: &mut [Pins]) {
        let field = |net, low, width| get(self.circuit.read(net), low, width);
        let flag = |net| self.circuit.read(net)[0] & 1 == 1;
        for (EndpointNets { into, out, dropped, .. }, pins) in self.endpoints.iter().zip(pins) {
            pins.fabric_ready = flag(into.ready);
            pins.dropped = flag(*dropped);
            pins.shown = flag(out.valid).then(|| {
                let word = field(out.parts[0].1, 0, self.payload.data_bits.min(64));
                let intact = out.parts.iter().all(|&(part, net)| {
                    self.payload
                        .lanes(part, word)
                        .all(|(low, width, lane)| field(net, low, width) == lane)
                });
                let peer = field(out.peer, 0, self.id_bits) as u32;
                let (last, error) = (flag(out.last), out.error.is_some_and(flag));
                Beat { word, peer, last, is_altered: !intact, damage: None, error }
            });
        }
        let members = self.member_nets.iter().zip(&mut self.members);
        members.for_each(|(nets, pins)| nets.sample(&self.circuit, pins));
        self.links.watch(&self.circuit, &mut self.monitor, cycle);
        self.bus_nets.iter().for_each(|nets| nets.sample(&self.circuit, &mut self.bus));
    }

    /// Sets the inputs and takes the clock edge.
    pub fn clock(&mut self, cycle: u64, pins: &[Pins]) -> Result<(), Error> {
        for (EndpointNets { into, out, ordered, .. }, pins) in self.endpoints.iter().zip(pins) {
            let mut set = |net, low, value| put(self.circuit.write(net), low, value);
            set(out.ready, 0, pins.sink_ready.into());
            set(into.valid, 0, pins.offered.is_some().into());
            let Some(beat) = pins.offered else { continue };
            ordered.iter().for_each(|&net| set(net, 0, pins.ordered.into()));
            set(into.last, 0, beat.last.into());
            set(into.peer, 0, beat.peer.into());
            into.error.iter().for_each(|&net| set(net, 0, beat.error.into()));
            for &(part, net) in &into.parts {
                self.payload.lanes(part, beat.word).for_each(|(low, _, lane)| set(net, low, lane));
            }
        }
        self.bus_nets.iter().for_each(|nets| nets.drive(&mut self.circuit, &self.bus));
        let members = self.member_nets.iter().zip(&self.members);
        members.for_each(|(nets, pins)| nets.drive(&mut self.circuit, pins));
        self.circuit.propagate();
        if let Some(injector) = &mut self.injector {
            self.links.strike(&mut self.circuit, injector, &mut self.monitor, cycle);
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

    fn step(&mut self, cycle: u64, pins: &mut [Pins]) -> Result<(), Error> {
        self.sample(cycle, pins);
        self.clock(cycle, pins)
    }

    fn monitor(&mut self) -> &mut Monitor {
        &mut self.monitor
    }

    fn bus(&mut self) -> &mut BusPins {
        &mut self.bus
    }

    fn members(&mut self) -> &mut [MemberPins] {
        &mut self.members
    }

    fn arm(&mut self, injector: Injector) {
        self.injector = Some(injector);
    }
}
