//! The model and the RTL side by side, compared on every link and stream in every cycle.

mod compare;
mod interfaces;
mod link_words;

use crate::engine::injector::Injector;
use crate::engine::monitor::Monitor;
use crate::engine::{Engine, Pins};
use crate::model::{Model, Wires};
use crate::rtl::RtlEngine;
use crate::rtl::links::LinkKind;
use compare::{Compare, Difference, Formats};
use flitsmith_base::Error;
use flitsmith_gen::Fabric;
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

/// As an engine it shows the RTL's outputs, so the scoreboard checks the RTL.
pub(crate) struct Lockstep<'a> {
    fabric: &'a Fabric,
    model: Model<'a>,
    pub rtl: RtlEngine,
    model_pins: Pins,
    formats: Formats,
    pub trace: Option<Recording>,
    pub flits_compared: u64,
    pub mismatch: Option<Mismatch>,
}

impl<'a> Lockstep<'a> {
    pub fn new(fabric: &'a Fabric, rtl: RtlEngine) -> Self {
        let params = &fabric.hardware().fabric;
        let mut model = Model::shards(fabric, None, false).remove(0);
        model.monitor().start(0..0);
        model.wires = Some(Wires::new(fabric.network()));
        Self {
            fabric,
            model,
            rtl,
            model_pins: Pins::default(),
            formats: Formats::new(params),
            trace: None,
            flits_compared: 0,
            mismatch: None,
        }
    }

    fn compare(&mut self, cycle: u64, pins: &Pins) -> Result<(), (RouterId, Port, Difference)> {
        let (compare, read) =
            (&Compare { formats: &self.formats }, |net| self.rtl.circuit.read(net));
        for link in &self.rtl.links.all {
            let wires = self.model.wires.as_mut().expect("`new` asked for them");
            let wire = std::mem::take(wires.at(cycle, link.router, link.port));
            let word = self.model.link_word(link.router, link.port);
            self.flits_compared += u64::from(
                word.has_flit()
                    || wire.flit.is_some() && matches!(link.kind, LinkKind::Plain { .. }),
            );
            let compared = match &link.kind {
                LinkKind::Words { sizes, layout, analyser } => {
                    link_words::Link { compare, sizes, layout }.compare(
                        read(link.main),
                        analyser.as_deref(),
                        word,
                    )
                }
                &LinkKind::Plain { credit, hints, freed } => {
                    (compare.flit(read(link.main), 0, wire.flit.as_ref()))
                        .and_then(|()| compare.credit(read(credit), wire.credit))
                        .and_then(|()| {
                            freed.map_or(Ok(()), |net| {
                                compare.freed(
                                    read(net),
                                    0,
                                    &self.model.freed(link.router, link.port),
                                )
                            })
                        })
                        .and_then(|()| {
                            hints.map_or(Ok(()), |net| {
                                compare.hints(read(net), 0, self.model.hints(link.router))
                            })
                        })
                }
            };
            compared.map_err(|difference| (link.router, link.port, difference))?;
        }
        self.flits_compared += self.model_pins.beats_taken() as u64;
        let (network, params) = (self.fabric.network(), &self.fabric.hardware().fabric);
        interfaces::compare(params, &self.model_pins, pins).map_err(|(endpoint, difference)| {
            let Some(id) = endpoint else { return (RouterId(0), Port(0), difference) };
            let router = network.router_of(EndpointId::at(id));
            (router, Port::at(id - network.endpoints(router).start), difference)
        })
    }
}

impl Engine for Lockstep<'_> {
    fn endpoints(&self) -> Range<usize> {
        self.rtl.endpoints()
    }

    fn step(&mut self, cycle: u64, pins: &mut Pins) -> Result<(), Error> {
        if let Some(trace) = self.trace.take_if(|trace| cycle >= trace.from_cycle) {
            self.rtl.trace(trace.router, &trace.path);
        }
        self.model_pins.clone_from(pins);
        self.model.step(cycle, &mut self.model_pins)?;
        self.rtl.sample(cycle, pins);
        self.rtl.monitor().counts.unfollowed = self.model.monitor().counts.unfollowed;
        if let Err((router, port, (field, model, rtl))) = self.compare(cycle, pins) {
            self.mismatch =
                Some(Mismatch { cycle, router: router.0, port: port.0, field, model, rtl });
        }
        self.rtl.clock(cycle, pins)
    }

    fn monitor(&mut self) -> &mut Monitor {
        self.rtl.monitor()
    }

    fn arm(&mut self, injector: Injector) {
        self.model.arm(injector.clone());
        self.rtl.arm(injector);
    }

    fn is_settled(&self) -> Option<bool> {
        self.model.is_settled()
    }

    fn queued(&self) -> Option<Vec<u32>> {
        self.model.queued()
    }

    fn has_stopped(&self) -> bool {
        self.mismatch.is_some() || self.model.has_lost_track()
    }
}
