//! A circuit as an [`Engine`]: drives and samples its streams, and watches its links.

use super::bits::{get, put};
use super::circuit::{Circuit, Net};
use crate::engine::{Beat, Engine, LinkCounts, Pins};
use crate::payload::Payload;
use flitsmith_gen::{Error, Fabric};
use flitsmith_hdl::format;
use flitsmith_net::{Port, RouterId};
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
}

/// The nets that leave a router by one port.
pub(crate) struct LinkNets {
    pub router: RouterId,
    pub port: Port,
    pub flit: Net,
    pub credit: Net,
}

pub(crate) struct RtlEngine {
    pub circuit: Circuit,
    pub endpoints: Vec<EndpointNets>,
    pub links: Vec<LinkNets>,
    payload: Payload,
    id_bits: usize,
    last_bit: usize,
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
        });
        let ports =
            network.routers().flat_map(|r| network.links(r).map(move |(port, _)| (r, port)));
        let links = ports.map(|(router, port)| {
            let [flit, credit] =
                ["flit", "credit"].map(|wire| circuit.net(&format!("r{router}_p{port}_{wire}")));
            LinkNets { router, port, flit, credit }
        });
        let last = format::flit(params).into_iter().find(|field| field.name == "last");
        Self {
            endpoints: endpoints.collect(),
            links: links.collect(),
            circuit,
            payload: Payload { data_bits: params.data_bits },
            id_bits: params.id_bits(),
            last_bit: last.expect("a flit has it").low,
            counts: LinkCounts::default(),
        }
    }

    /// Reads the outputs, which no input of the same cycle changes.
    pub fn sample(&mut self, pins: &mut [Pins]) {
        let field = |net, low, width| get(self.circuit.read(net), low, width);
        let flag = |net| self.circuit.read(net)[0] & 1 == 1;
        for (EndpointNets { into, out, dropped }, pins) in self.endpoints.iter().zip(pins) {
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
            self.counts.tails += field(link.flit, self.last_bit, 1);
        }
    }

    /// Sets the inputs and takes the clock edge.
    pub fn clock(&mut self, cycle: u64, pins: &[Pins]) -> Result<(), Error> {
        for (EndpointNets { into, out, .. }, pins) in self.endpoints.iter().zip(pins) {
            let mut set = |net, low, value| put(self.circuit.write(net), low, value);
            set(out.ready, 0, pins.sink_ready.into());
            set(into.valid, 0, pins.offered.is_some().into());
            let Some(beat) = pins.offered else { continue };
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
        self.sample(pins);
        self.clock(cycle, pins)
    }

    fn take_counts(&mut self) -> LinkCounts {
        std::mem::take(&mut self.counts)
    }
}
