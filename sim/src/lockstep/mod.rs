//! The model and the RTL side by side, compared on every link and stream in every cycle.

mod compare;

use crate::engine::{BusPins, Engine, MemberPins, Pins};
use crate::faults::Injector;
use crate::model::{Model, Wires};
use crate::monitor::Monitor;
use crate::rtl::RtlEngine;
use crate::rtl::links::LinkKind;
use compare::{Compare, Difference, Formats};
use flitsmith_base::Error;
use flitsmith_gen::Fabric;
use flitsmith_net::{EndpointId, Port, RouterId};
use flitsmith_spec::stream_name;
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
    /// The router that drives it; 0, as is the port, for the management port.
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
    pub rtl: RtlEngine,
    model_pins: Vec<Pins>,
    formats: Formats,
    pub trace: Option<Recording>,
    pub flits_compared: u64,
    pub mismatch: Option<Mismatch>,
}

impl<'a> Lockstep<'a> {
    pub fn new(fabric: &'a Fabric, rtl: RtlEngine) -> Self {
        let params = &fabric.hardware().fabric;
        let mut model = Model::shards(fabric, None).remove(0);
        model.monitor().start(0..0);
        model.wires = Some(Wires::new(fabric.network()));
        Self {
            fabric,
            model,
            rtl,
            model_pins: Vec::new(),
            formats: Formats::new(params),
            trace: None,
            flits_compared: 0,
            mismatch: None,
        }
    }

    fn compare(&mut self, cycle: u64) -> Result<(), (RouterId, Port, Difference)> {
        let members = self.model.members().to_vec();
        let compare = Compare {
            circuit: &self.rtl.circuit,
            formats: &self.formats,
            damages: &self.model.damages,
        };
        for link in &self.rtl.links.all {
            let wires = self.model.wires.as_mut().expect("`new` asked for them");
            let wire = std::mem::take(wires.at(cycle, link.router, link.port));
            let frame = self.model.frame(link.router, link.port);
            self.flits_compared += u64::from(frame.map_or(wire.flit, |frame| frame.flit).is_some());
            let compared = match &link.kind {
                LinkKind::Framed { sizes, layout } => {
                    compare.frame(link.main, sizes, layout, frame)
                }
                &LinkKind::Plain { credit, hints, freed } => (compare
                    .flit(link.main, 0, wire.flit))
                .and_then(|()| compare.credit(credit, wire.credit))
                .and_then(|()| {
                    freed.map_or(Ok(()), |net| {
                        compare.freed(net, 0, &self.model.freed(link.router, link.port))
                    })
                })
                .and_then(|()| {
                    hints.map_or(Ok(()), |net| compare.hints(net, 0, self.model.hints(link.router)))
                }),
            };
            compared.map_err(|difference| (link.router, link.port, difference))?;
        }
        let (network, trees) = (self.fabric.network(), self.fabric.trees().len());
        let at_endpoint = |id: usize, difference| {
            let router = network.router_of(EndpointId::at(id));
            (router, Port::at(id - network.endpoints(router).start), difference)
        };
        for (index, (model, rtl)) in members.iter().zip(&self.rtl.members).enumerate() {
            self.flits_compared += u64::from(model.shown.is_some() && model.sink_ready);
            compare::member(model, rtl).map_err(|(signal, model, rtl)| {
                let signal = signal.replacen(
                    "coll_",
                    &format!("coll_{}_{}_", index / trees, index % trees),
                    1,
                );
                at_endpoint(index / trees, (signal, model, rtl))
            })?;
        }
        for (id, pins) in self.model_pins.iter().enumerate() {
            self.flits_compared += u64::from(pins.shown.is_some() && pins.sink_ready);
            compare.streams(&self.rtl.endpoints[id], pins).map_err(|(signal, model, rtl)| {
                let classes = self.fabric.hardware().fabric.router.message_classes;
                let prefix = format!("axis_{}_", stream_name(id / classes, id % classes));
                at_endpoint(id / classes, (signal.replacen("axis_", &prefix, 1), model, rtl))
            })?;
        }
        compare::bus(self.model.bus(), &self.rtl.bus).map_err(|it| (RouterId(0), Port(0), it))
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
        *self.model.bus() = self.rtl.bus;
        self.model.members().copy_from_slice(&self.rtl.members);
        self.model.step(cycle, &mut self.model_pins)?;
        self.rtl.sample(cycle, pins);
        self.rtl.monitor().counts.unfollowed = self.model.monitor().counts.unfollowed;
        if let Err((router, port, (field, model, rtl))) = self.compare(cycle) {
            self.mismatch =
                Some(Mismatch { cycle, router: router.0, port: port.0, field, model, rtl });
        }
        self.rtl.clock(cycle, pins)
    }

    fn monitor(&mut self) -> &mut Monitor {
        self.rtl.monitor()
    }

    fn bus(&mut self) -> &mut BusPins {
        &mut self.rtl.bus
    }

    fn members(&mut self) -> &mut [MemberPins] {
        &mut self.rtl.members
    }

    fn arm(&mut self, injector: Injector) {
        self.model.arm(injector.clone());
        self.rtl.arm(injector);
    }

    fn is_settled(&self) -> Option<bool> {
        self.model.is_settled()
    }

    fn has_stopped(&self) -> bool {
        self.mismatch.is_some() || self.model.has_stopped()
    }
}
