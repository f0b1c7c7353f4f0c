//! The nets of the endpoints' streams.

use super::Interface;
use crate::engine::bits::{get, put};
use crate::engine::payload::{Part, Payload};
use crate::engine::{Beat, Pins};
use crate::rtl::circuit::{Circuit, Net};
use flitsmith_formats::{FabricParams, TRACKED_FLOWS};
use flitsmith_spec::stream_name;

/// The nets of one AXI4-Stream.
struct Stream {
    /// By [`Part`].
    parts: [Option<Net>; 3],
    valid: Net,
    /// A sink that is always ready has none.
    ready: Option<Net>,
    last: Net,
    /// `tdest` or `tid`.
    peer: Net,
    error: Option<Net>,
}

struct EndpointNets {
    into: Stream,
    out: Stream,
    dropped: Net,
    ordered: Option<Net>,
    held: Option<Net>,
}

pub(super) struct Streams {
    /// By endpoint, then message class.
    endpoints: Vec<EndpointNets>,
    payload: Payload,
    id_bits: usize,
}

impl Streams {
    pub fn new(params: &FabricParams, circuit: &Circuit) -> Self {
        let stream = |prefix: String, peer| {
            let ready = circuit.optional_net(&format!("{prefix}_tready"));
            let [valid, last, peer] =
                ["valid", "last", peer].map(|signal| circuit.net(&format!("{prefix}_t{signal}")));
            let parts =
                Part::ALL.map(|it| circuit.optional_net(&format!("{prefix}_t{}", it.name())));
            let error = circuit.optional_net(&format!("{prefix}_error"));
            Stream { parts, valid, ready, last, peer, error }
        };
        let classes = params.router.message_classes;
        let names = (0..params.endpoints * classes)
            .map(|stream| stream_name(stream / classes, stream % classes));
        let endpoints = names.map(|id| EndpointNets {
            into: stream(format!("s_axis_{id}"), "dest"),
            out: stream(format!("m_axis_{id}"), "id"),
            dropped: circuit.net(&format!("s_axis_{id}_dropped")),
            held: circuit.optional_net(&format!("s_axis_{id}_held")),
            ordered: circuit.optional_net(&format!("s_axis_{id}_ordered")),
        });
        Self {
            endpoints: endpoints.collect(),
            payload: Payload::of(params),
            id_bits: params.id_bits(),
        }
    }
}

impl Interface for Streams {
    fn sample(&self, circuit: &Circuit, pins: &mut Pins) {
        let field = |net, low, width| get(circuit.read(net), low, width);
        let flag = |net| circuit.read(net)[0] & 1 == 1;
        for (EndpointNets { into, out, dropped, held, .. }, pins) in
            self.endpoints.iter().zip(&mut pins.streams)
        {
            pins.fabric_ready = into.ready.is_some_and(flag);
            pins.dropped = flag(*dropped);
            if let Some(net) = *held {
                let (width, valid) = (self.id_bits + 1, 1 << self.id_bits);
                let fields = (0..TRACKED_FLOWS).map(|flow| field(net, flow * width, width) as u32);
                pins.held = fields.filter(|&field| field != 0).map(|field| field ^ valid).collect();
            }
            pins.shown = flag(out.valid).then(|| Beat {
                contents: self.payload.gather(|part, low, width| {
                    out.parts[part as usize].map_or(0, |net| field(net, low, width))
                }),
                peer: field(out.peer, 0, self.id_bits) as u32,
                last: flag(out.last),
                error: out.error.is_some_and(flag),
            });
        }
    }

    fn drive(&self, circuit: &mut Circuit, pins: &Pins) {
        for (EndpointNets { into, out, ordered, .. }, pins) in
            self.endpoints.iter().zip(&pins.streams)
        {
            let mut set = |net, low, value| put(circuit.write(net), low, value);
            out.ready.iter().for_each(|&net| set(net, 0, pins.sink_ready.into()));
            set(into.valid, 0, pins.offered.is_some().into());
            let Some(beat) = &pins.offered else { continue };
            ordered.iter().for_each(|&net| set(net, 0, pins.ordered.into()));
            set(into.last, 0, beat.last.into());
            set(into.peer, 0, beat.peer.into());
            into.error.iter().for_each(|&net| set(net, 0, beat.error.into()));
            for (part, low, _, lane) in self.payload.all_lanes(&beat.contents) {
                into.parts[part as usize].iter().for_each(|&net| set(net, low, lane));
            }
        }
    }
}
