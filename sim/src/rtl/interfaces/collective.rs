//! The streams of the collective trees.

use super::Interface;
use crate::engine::Pins;
use crate::engine::bits::{get, put};
use crate::engine::{Answer, MemberPins};
use crate::rtl::circuit::{Circuit, Net};
use flitsmith_formats::FabricParams;

/// One endpoint's on one tree.
struct MemberNets {
    /// `tdata`, `tvalid`, `tready` and `tlast`, of the contribution and of the result.
    streams: [[Net; 4]; 2],
    /// `op`, `datatype` and `passive`.
    header: [Net; 3],
    restarted: Net,
    status: Net,
    index: Option<Net>,
}

/// By endpoint, then tree.
pub(super) struct Members(Vec<MemberNets>);

impl Members {
    pub fn new(params: &FabricParams, circuit: &Circuit) -> Self {
        let member = |index: usize| {
            let (id, tree) = (index / params.trees(), index % params.trees());
            let net = |side: &str, signal: &str| {
                circuit.net(&format!("{side}_coll_{id}_{tree}_{signal}"))
            };
            MemberNets {
                streams: ["s", "m"]
                    .map(|side| ["tdata", "tvalid", "tready", "tlast"].map(|it| net(side, it))),
                header: ["op", "datatype", "passive"].map(|signal| net("s", signal)),
                restarted: net("s", "restarted"),
                status: net("m", "status"),
                index: circuit.optional_net(&format!("m_coll_{id}_{tree}_index")),
            }
        };
        Self((0..params.endpoints * params.trees()).map(member).collect())
    }
}

impl Interface for Members {
    fn sample(&self, circuit: &Circuit, pins: &mut Pins) {
        self.0.iter().zip(&mut pins.members).for_each(|(nets, pins)| nets.sample(circuit, pins));
    }

    fn drive(&self, circuit: &mut Circuit, pins: &Pins) {
        self.0.iter().zip(&pins.members).for_each(|(nets, pins)| nets.drive(circuit, pins));
    }
}

impl MemberNets {
    fn sample(&self, circuit: &Circuit, pins: &mut MemberPins) {
        let value = |net| get(circuit.read(net), 0, 8 * circuit.read(net).len());
        let [[.., ready, _], [data, valid, _, last]] = self.streams;
        (pins.fabric_ready, pins.restarted) = (value(ready) == 1, value(self.restarted) == 1);
        pins.shown = (value(valid) == 1).then(|| Answer {
            data: value(data),
            index: self.index.map_or(0, value) as u32,
            last: value(last) == 1,
            status: value(self.status) as u8,
        });
    }

    fn drive(&self, circuit: &mut Circuit, pins: &MemberPins) {
        let mut set = |net, value| put(circuit.write(net), 0, value);
        let ([[data, valid, _, last], [.., ready, _]], [op, datatype, passive]) =
            (self.streams, self.header);
        set(ready, pins.sink_ready.into());
        set(valid, pins.offered.is_some().into());
        let Some(offer) = pins.offered else { return };
        set(data, offer.data);
        set(last, offer.last.into());
        set(op, offer.op.into());
        set(datatype, offer.datatype.into());
        set(passive, offer.passive.into());
    }
}
