//! The model and the RTL side by side, compared on every link and stream in every cycle.

use crate::engine::{Engine, LinkCounts, Pins};
use crate::model::{Flit, Model, Wires};
use crate::payload::Payload;
use crate::rtl::{LinkNets, Net, RtlEngine, bits};
use flitsmith_gen::{Error, Fabric};
use flitsmith_hdl::HINT_BITS;
use flitsmith_hdl::format::{self, Field};
use flitsmith_net::{EndpointId, Port, RouterId};
use serde::Serialize;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

/// The first output on which the RTL differs from the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// Counted from the end of reset.
    pub cycle: u64,
    /// The router that drives it.
    pub router: u32,
    /// The port there.
    pub port: u8,
    /// The signal.
    pub field: String,
    /// The model's value.
    pub model: u64,
    /// The RTL's value.
    pub rtl: u64,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { cycle, router, port, field, model, rtl } = self;
        write!(out, "cycle {cycle}, router {router}, port {port}, field {field}: ")?;
        write!(out, "the model has {model:#x}, the RTL {rtl:#x}")
    }
}

/// A field's name, and its value in the model and in the RTL.
type Difference = (String, u64, u64);

/// When to start a waveform, of which router, and where.
pub(crate) struct Recording {
    pub from_cycle: u64,
    pub router: RouterId,
    pub path: PathBuf,
}

/// As an engine it shows the RTL's outputs, so the scoreboard judges the RTL.
pub(crate) struct Lockstep<'a> {
    fabric: &'a Fabric,
    model: Model<'a>,
    rtl: RtlEngine,
    model_pins: Vec<Pins>,
    flit_fields: Vec<Field>,
    credit_fields: Vec<Field>,
    payload: Payload,
    pub trace: Option<Recording>,
    pub flits_compared: u64,
    pub mismatch: Option<Mismatch>,
}

impl<'a> Lockstep<'a> {
    pub fn new(fabric: &'a Fabric, rtl: RtlEngine) -> Self {
        let params = &fabric.hardware().fabric;
        let mut model = Model::shards(fabric, 1).remove(0);
        model.wires = Some(Wires::new(fabric.network()));
        Self {
            fabric,
            model,
            rtl,
            model_pins: Vec::new(),
            flit_fields: format::flit(params),
            credit_fields: format::credit(params),
            payload: Payload { data_bits: params.data_bits },
            trace: None,
            flits_compared: 0,
            mismatch: None,
        }
    }

    fn compare(&mut self, cycle: u64) -> Result<(), (RouterId, Port, Difference)> {
        for index in 0..self.rtl.links.len() {
            let link = &self.rtl.links[index];
            let wires = self.model.wires.as_mut().expect("`new` asked for them");
            let wire = std::mem::take(wires.at(cycle, link.router, link.port));
            self.flits_compared += u64::from(wire.flit.is_some());
            let compared = self
                .flit(link.flit, wire.flit)
                .and(self.credit(link.credit, wire.credit))
                .and(self.hints(link));
            compared.map_err(|difference| (link.router, link.port, difference))?;
        }
        for (id, pins) in self.model_pins.iter().enumerate() {
            self.flits_compared += u64::from(pins.shown.is_some() && pins.sink_ready);
            self.streams(id, pins).map_err(|(signal, model, rtl)| {
                let network = self.fabric.network();
                let router = network.router_of(EndpointId::at(id));
                let signal = signal.replacen("axis_", &format!("axis_{id}_"), 1);
                (router, Port::at(id - network.endpoints(router).start), (signal, model, rtl))
            })?;
        }
        Ok(())
    }

    fn same(
        &self,
        name: impl fmt::Display,
        net: Net,
        bits: (usize, usize),
        model: u64,
    ) -> Result<(), Difference> {
        let rtl = bits::get(self.rtl.circuit.read(net), bits.0, bits.1);
        if rtl == model { Ok(()) } else { Err((name.to_string(), model, rtl)) }
    }

    fn data(&self, name: &str, net: Net, base: usize, word: u64) -> Result<(), Difference> {
        self.payload.lanes(word).try_for_each(|(low, width, lane)| {
            self.same(
                format_args!("{name}[{}:{low}]", low + width - 1),
                net,
                (base + low, width),
                lane,
            )
        })
    }

    fn flit(&self, net: Net, flit: Option<Flit>) -> Result<(), Difference> {
        let Some(flit) = flit else { return self.same("flit.valid", net, (0, 1), 0) };
        self.flit_fields.iter().try_for_each(|&Field { name, low, width }| {
            let value = match name {
                "valid" => 1,
                "vc" => flit.vc.into(),
                "last" => flit.last.into(),
                "ordered" => flit.ordered.into(),
                "leg" => flit.leg.into(),
                "via" => flit.via.into(),
                "dest" => flit.dest.into(),
                "src" => flit.src.into(),
                "keep" => self.payload.keep(flit.word),
                "data" => return self.data("flit.data", net, low, flit.word),
                _ => unreachable!("the model has every field of a flit"),
            };
            self.same(format_args!("flit.{name}"), net, (low, width), value)
        })
    }

    fn credit(&self, net: Net, vc: Option<u8>) -> Result<(), Difference> {
        let Some(vc) = vc else { return self.same("credit.valid", net, (0, 1), 0) };
        let mut fields = self.credit_fields.iter().zip([1, vc.into()]);
        fields.try_for_each(|(&Field { name, low, width }, value)| {
            self.same(format_args!("credit.{name}"), net, (low, width), value)
        })
    }

    fn hints(&self, link: &LinkNets) -> Result<(), Difference> {
        let Some(net) = link.hints else { return Ok(()) };
        self.model.hints(link.router).enumerate().try_for_each(|(port, level)| {
            self.same(
                format_args!("hints[{port}]"),
                net,
                (port * HINT_BITS, HINT_BITS),
                level.into(),
            )
        })
    }

    fn streams(&self, id: usize, model: &Pins) -> Result<(), Difference> {
        let (nets, params) = (&self.rtl.endpoints[id], &self.fabric.hardware().fabric);
        let flag = |name, net, value: bool| self.same(name, net, (0, 1), value.into());
        flag("s_axis_tready", nets.into.ready, model.fabric_ready)?;
        flag("s_axis_dropped", nets.dropped, model.dropped)?;
        flag("m_axis_tvalid", nets.out.valid, model.shown.is_some())?;
        let Some(beat) = model.shown else { return Ok(()) };
        flag("m_axis_tlast", nets.out.last, beat.last)?;
        self.same("m_axis_tid", nets.out.peer, (0, params.id_bits()), beat.peer.into())?;
        self.data("m_axis_tdata", nets.out.data, 0, beat.word)?;
        let keep = self.payload.keep(beat.word);
        self.same("m_axis_tkeep", nets.out.keep, (0, params.keep_bits()), keep)
    }
}

impl Engine for Lockstep<'_> {
    fn endpoints(&self) -> Range<usize> {
        self.rtl.endpoints()
    }

    fn step(&mut self, cycle: u64, pins: &mut [Pins]) -> Result<(), Error> {
        if let Some(trace) = self.trace.take_if(|trace| cycle >= trace.from_cycle) {
            self.rtl.trace(trace.router, &trace.path);
        }
        self.model_pins.clear();
        self.model_pins.extend_from_slice(pins);
        self.model.step(cycle, &mut self.model_pins)?;
        self.rtl.sample(cycle, pins);
        if let Err((router, port, (field, model, rtl))) = self.compare(cycle) {
            self.mismatch =
                Some(Mismatch { cycle, router: router.0, port: port.0, field, model, rtl });
        }
        self.rtl.clock(cycle, pins)
    }

    fn counts(&mut self) -> &mut LinkCounts {
        self.rtl.counts()
    }

    fn has_stopped(&self) -> bool {
        self.mismatch.is_some()
    }
}
