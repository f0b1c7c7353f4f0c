//! A circuit as an [`Engine`]: drives and samples its streams, and watches its links.

use super::bits::{get, put};
use super::circuit::{Circuit, Net};
use crate::engine::{Beat, Engine, LinkCounts, Pins};
use crate::payload::Payload;
use flitsmith_gen::{Error, Fabric};
use flitsmith_hdl::format;
use flitsmith_net::{EndpointId, Port, RouterId};
use std::ops::Range;

/// The nets of one AXI4-Stream.
pub(crate) struct Stream {
    pub data: Net,
    pub keep: Net,
    pub valid: Net,
    pub ready: Net,
    pub last: Net,
    /// `tdest` or `tid`.
    pub peer: Net,
}

pub(crate) struct EndpointNets {
    pub into: Stream,
    pub out: Stream,
    pub dropped: Net,
    ordered: Option<Net>,
}

/// The nets that leave a router by one port.
pub(crate) struct LinkNets {
    pub router: RouterId,
    pub port: Port,
    pub flit: Net,
    pub credit: Net,
    pub hints: Option<Net>,
    /// Its place in [`LinkCounts::flits`].
    index: usize,
    /// The far router's digits of an address, if it has endpoints.
    far_address: Option<u64>,
}

pub(crate) struct RtlEngine {
    pub circuit: Circuit,
    pub endpoints: Vec<EndpointNets>,
    pub links: Vec<LinkNets>,
    payload: Payload,
    id_bits: usize,
    /// The lowest bit and the width of a flit's `last`, its `leg`, and its destination router.
    fields: [(usize, usize); 3],
    counts: LinkCounts,
}

impl RtlEngine {
    pub(super) fn new(fabric: &Fabric, circuit: Circuit) -> Self {
        let (network, params) = (fabric.network(), &fabric.hardware().fabric);
        let stream = |prefix: String, peer| {
            let [data, keep, valid, ready, last, peer] =
                ["data", "keep", "valid", "ready", "last", peer]
                    .map(|signal| circuit.net(&format!("{prefix}_t{signal}")));
            Stream { data, keep, valid, ready, last, peer }
        };
        let endpoints = (0..network.endpoint_count()).map(|id| EndpointNets {
            into: stream(format!("s_axis_{id}"), "dest"),
            out: stream(format!("m_axis_{id}"), "id"),
            dropped: circuit.net(&format!("s_axis_{id}_dropped")),
            ordered: circuit.optional_net(&format!("s_axis_{id}_ordered")),
        });
        let port_bits = params.digit_field(0).len();
        let ports =
            network.routers().flat_map(|r| (0..network.radix(r)).map(move |p| (r, Port::at(p))));
        let links = ports.clone().enumerate().filter_map(|(index, (router, port))| {
            let far_endpoint = network.endpoints(network.link(router, port)?.peer).next();
            let address = |id| fabric.hardware().address(network, EndpointId::at(id)) >> port_bits;
            let [flit, credit, hints] = ["flit", "credit", "hints"]
                .map(|wire| circuit.optional_net(&format!("r{router}_p{port}_{wire}")));
            let far_address = far_endpoint.map(|id| address(id).into());
            Some(LinkNets { router, port, flit: flit?, credit: credit?, hints, index, far_address })
        });
        let field = |name, skipped| {
            let field = format::flit(params).into_iter().find(|field| field.name == name);
            field.map(|field| (field.low + skipped, field.width - skipped)).expect("a flit has it")
        };
        Self {
            endpoints: endpoints.collect(),
            links: links.collect(),
            circuit,
            payload: Payload { data_bits: params.data_bits },
            id_bits: params.id_bits(),
            fields: [field("last", 0), field("leg", 0), field("dest", port_bits)],
            counts: LinkCounts::new(ports.count()),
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
                let Payload { data_bits } = self.payload;
                let word = field(out.data, 0, data_bits.min(64));
                let mut lanes = self.payload.lanes(word);
                let intact = lanes.all(|(low, width, lane)| field(out.data, low, width) == lane)
                    && field(out.keep, 0, data_bits / 8) == self.payload.keep(word);
                let peer = field(out.peer, 0, self.id_bits) as u32;
                Beat { word, peer, last: flag(out.last), intact }
            });
        }
        for link in self.links.iter().filter(|link| flag(link.flit)) {
            let [last, leg, dest] = self.fields.map(|(low, width)| field(link.flit, low, width));
            self.counts.add(link.index, cycle, last == 1);
            self.counts.detours += u64::from(leg != 0 && Some(dest) == link.far_address);
        }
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
            set(into.keep, 0, self.payload.keep(beat.word));
            self.payload.lanes(beat.word).for_each(|(low, _, lane)| set(into.data, low, lane));
        }
        self.circuit.tick(false, cycle)
    }
}

impl Engine for RtlEngine {
    fn endpoints(&self) -> Range<usize> {
        0..self.endpoints.len()
    }

    fn step(&mut self, cycle: u64, pins: &mut [Pins]) -> Result<(), Error> {
        self.sample(cycle, pins);
        self.clock(cycle, pins)
    }

    fn counts(&mut self) -> &mut LinkCounts {
        &mut self.counts
    }
}
