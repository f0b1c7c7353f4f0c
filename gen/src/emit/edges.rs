//! The module that holds every stage between the user's streams and the fabric's own.

use super::role::{Domain, Role, StreamId};
use super::top::Top;
use super::wiring::{Share, known};
use crate::elaborate::Fabric;
use flitsmith_base::Error;
use flitsmith_formats::FieldName;
use flitsmith_formats::{BeatShape, FabricParams, Renumbering, Stage};
use flitsmith_hdl::{BeatField, ClockField, StagePort, StreamSignal};
use flitsmith_hdl::{Emitter, ModulePort};
use flitsmith_spec::{EndpointSpec, gcd};
use std::collections::BTreeMap;

const ABOUT: &str = "Width conversion, clock crossings and buffers. The ports that start with core_
go to the core of the fabric.";
/// Two widths that do not divide each other meet at a common multiple of up to this many bytes, or
/// else at a common divisor.
const WIDEST_MEETING: usize = 128;

/// The cycles for which the fabric waits for an RDMA interface whose clock may have stopped.
const RDMA_DRAIN_TIMEOUT: usize = 1 << 14;

/// A stage in its place.
pub struct Placed {
    /// Of its instance.
    pub name: String,
    /// What it does.
    pub stage: Stage,
    /// Of the beats that it takes.
    pub shape: BeatShape,
    /// Those of its two sides.
    pub clocks: [Domain; 2],
    /// What each of its ports is tied to, apart from clocks and resets.
    pub ties: BTreeMap<StagePin, Tie>,
    /// The endpoint that it serves.
    pub endpoint: usize,
}

/// A port of a stage. Side 0 takes beats, and side 1 gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StagePin {
    /// A field of the beat on one side.
    Beat(usize, BeatField),
    /// The ready signal of one side.
    Ready(usize),
    /// The pulse for a frame that is too long.
    Oversize,
}

/// What a port of a stage is tied to.
#[derive(Clone, Debug)]
pub enum Tie {
    /// A port of the module, with its role.
    Port(String, Role),
    /// A wire inside it.
    Wire(String),
    /// A level.
    Constant(bool),
}

/// The stages of one stream, by their indices from its source on.
pub type Chain = std::ops::Range<usize>;

/// The module, and what `verify` needs to drive it.
pub struct Edges {
    /// The module.
    pub top: Top,
    /// All its instances.
    pub stages: Vec<Placed>,
    /// Its streams. The other stages carry pulses.
    pub chains: Vec<Chain>,
}

/// From beats of `from` bytes to beats of `to`. A crossing comes where beats are widest, so that
/// neither clock limits the other.
fn conversion(from: usize, to: usize, crossing: Option<Stage>) -> Vec<Stage> {
    let (divisor, multiple) = (gcd(from, to), from * to / gcd(from, to));
    let stages = match multiple <= WIDEST_MEETING {
        true => [Some(Stage::Widen(multiple / from)), crossing, Some(Stage::Narrow(multiple / to))],
        false => [Some(Stage::Narrow(from / divisor)), Some(Stage::Widen(to / divisor)), crossing],
    };
    let changes = |stage: &Stage| !matches!(stage, Stage::Widen(1) | Stage::Narrow(1));
    stages.into_iter().flatten().filter(changes).collect()
}

/// One stream of one endpoint.
struct Stream<'a> {
    fabric: &'a Fabric,
    id: StreamId,
    spec: &'a EndpointSpec,
    /// What the names of its ports for the user start with.
    outer: String,
}

impl Stream<'_> {
    /// The stage between the user's numbers and positions, if it needs one.
    fn renumbering(&self, params: &FabricParams) -> Option<Stage> {
        let (access, own, all) = (self.fabric.access(), self.id.endpoint, 0..params.endpoints);
        let (pairs, bits) = if self.id.is_inbound && access.looks_up(own) {
            let reached = (0..all.end + params.groups()).filter(|&dest| access.reaches(own, dest));
            (reached.map(|id| [access.number(id), id]).collect(), params.id_bits())
        } else if access.highest_moved_number().is_some() && self.spec.has_streams() {
            (all.map(|id| [id, access.number(id)]).collect(), self.fabric.number_bits())
        } else {
            return None;
        };
        Some(Stage::Renumber(Renumbering { pairs, bits }))
    }

    /// Its stages, and the shape of the beats that the first takes.
    fn stages(&self, params: &FabricParams) -> (Vec<Stage>, BeatShape) {
        let (spec, fabric, renumbering) = (self.spec, params.keep_bits(), self.renumbering(params));
        // A bus has stages of its own for its width, and takes `tuser` as the flit has it.
        let own = if spec.bus.is_some() { fabric } else { spec.data_bits / 8 };
        let lane_bytes = (params.user_lanes > 1).then_some(fabric / params.user_lanes);
        let own_lanes = lane_bytes.filter(|&bytes| bytes < own && spec.bus.is_none());
        let crossing = spec.clock.as_ref().map(|_| Stage::Cross { waits: self.id.is_inbound });
        let shape = BeatShape {
            bytes: fabric,
            peer: params.id_bits(),
            ordered: 0,
            error: params.flags_errors().into(),
            user: params.router.user_bits,
            lane_bytes,
            ecc: params.router.ecc,
        };
        if !self.id.is_inbound {
            let buffer =
                spec.receive_buffer.map(|bytes| Stage::Buffer(bytes, params.router.memory));
            // A bus's own timeout stops with its clock.
            let bus = self.fabric.bus(self.id.endpoint).filter(|_| spec.clock.is_some());
            let rdma = spec.rdma.and(spec.clock.as_ref()).map(|_| RDMA_DRAIN_TIMEOUT);
            let drain = bus.map(|bus| bus.drain_timeout()).or(rdma).map(Stage::Drain);
            let stages = buffer.into_iter().chain(drain).chain(conversion(fabric, own, crossing));
            let stages = stages.chain(own_lanes.map(|_| Stage::Merge));
            return (stages.chain(renumbering).collect(), shape);
        }
        let store = spec.largest_frame.map(|largest| Stage::Store(largest, params.router.memory));
        let stages =
            own_lanes.map(Stage::Spread).into_iter().chain(conversion(own, fabric, crossing));
        let shape = BeatShape {
            bytes: own,
            peer: if renumbering.is_some() { self.fabric.number_bits() } else { shape.peer },
            ordered: params.routing.is_adaptive.into(),
            error: spec.can_spoil(params.router.ecc).into(),
            lane_bytes: lane_bytes.filter(|_| own_lanes.is_none()),
            ..shape
        };
        (renumbering.into_iter().chain(stages).chain(store).collect(), shape)
    }
}

impl Edges {
    /// `None` if no stream needs a stage.
    pub(super) fn new(share: &Share, emitter: &mut Emitter) -> Result<Option<Self>, Error> {
        let mut edges = Self {
            top: Top::new(format!("{}_edges", share.name()), ABOUT),
            stages: Vec::new(),
            chains: Vec::new(),
        };
        for signal in [ClockField::Clk, ClockField::Rst] {
            edges.top.clock(&Domain::default(), signal);
        }
        let plain = EndpointSpec::plain(share.params.router.data_bits);
        for endpoint in share.endpoints() {
            let spec = share.fabric.described(endpoint).unwrap_or(&plain);
            let (fabric, classes) = (share.fabric, 0..share.params.router.message_classes);
            let streams = |is_inbound| {
                classes.clone().map(move |class| StreamId { endpoint, class, is_inbound })
            };
            for id in [true, false].into_iter().flat_map(streams).filter(|&id| fabric.uses(id)) {
                let outer = id.prefix(fabric.port_name(endpoint));
                edges.add_stream(&Stream { fabric, id, spec, outer }, &share.params, emitter)?;
            }
        }
        edges.top.note_unread_clocks();
        Ok((!edges.stages.is_empty()).then_some(edges))
    }

    fn add_stream(
        &mut self,
        stream: &Stream,
        params: &FabricParams,
        emitter: &mut Emitter,
    ) -> Result<(), Error> {
        let (Stream { id, spec, outer, .. }, stem) = (stream, stream.id.prefix(stream.id.endpoint));
        let (own, fabric) = (Domain { name: spec.clock.clone() }, Domain::default());
        let user = |signal: StreamSignal| {
            Tie::Port(format!("{outer}_{}", signal.name()), Role::Stream(*id, signal))
        };
        let core = |signal: StreamSignal| {
            Tie::Port(format!("core_{stem}_{}", signal.name()), Role::CoreStream(*id, signal))
        };
        let oversize = Tie::Port(format!("{outer}_oversize"), Role::Other);
        let crossing_oversize = Tie::Wire(format!("stage_{stem}_oversize"));
        let [mut clock, sink_clock] = if id.is_inbound { [&own, &fabric] } else { [&fabric, &own] };
        let ((stages, mut shape), first) = (stream.stages(params), self.stages.len());
        for (index, stage) in stages.iter().enumerate() {
            let at = |side: usize, signal: StreamSignal| match (index + side, id.is_inbound) {
                (0, true) if signal == StreamSignal::Error => Tie::Constant(false),
                (0, true) => user(signal),
                (0, false) => core(signal),
                (end, true) if end == stages.len() => core(signal),
                (end, false) if end == stages.len() => user(signal),
                (point, _) => Tie::Wire(format!("stage{point}_{stem}_{}", signal.name())),
            };
            let tie = |pin, _: &str| match pin {
                StagePin::Beat(side, field) => at(side, signal(field, id.is_inbound)),
                StagePin::Ready(side) => at(side, StreamSignal::Tready),
                StagePin::Oversize if spec.clock.is_some() => crossing_oversize.clone(),
                StagePin::Oversize => oversize.clone(),
            };
            let after = if matches!(stage, Stage::Cross { .. }) { sink_clock } else { clock };
            let clocks = [std::mem::replace(&mut clock, after).clone(), after.clone()];
            let (name, ties) = (format!("u{index}_{stem}"), BTreeMap::new());
            self.add(
                Placed { name, stage: stage.clone(), shape, clocks, ties, endpoint: id.endpoint },
                tie,
                None,
                emitter,
            )?;
            shape = stage.after(shape);
        }
        self.chains.extend(Some(first..self.stages.len()).filter(|chain| !chain.is_empty()));

        // A pulse crosses as an empty beat.
        let dropped = (
            "dropped",
            "that no endpoint takes",
            core(StreamSignal::Dropped),
            user(StreamSignal::Dropped),
        );
        let oversize = spec
            .largest_frame
            .map(|_| ("oversize", "that is too long", crossing_oversize, oversize));
        let has_pulses = id.is_inbound && spec.clock.is_some() && spec.has_streams();
        let pulses = [dropped].into_iter().chain(oversize).filter(|_| has_pulses);
        for (pulse, cause, from, to) in pulses {
            let tie = |pin, port: &str| match pin {
                StagePin::Beat(0, BeatField::Valid) => from.clone(),
                StagePin::Beat(1, BeatField::Valid) => to.clone(),
                StagePin::Beat(0, _) | StagePin::Ready(1) => Tie::Constant(true),
                _ => Tie::Wire(format!("stage_{stem}_{pulse}_{port}_unused")),
            };
            let placed = Placed {
                name: format!("u_{stem}_{pulse}"),
                stage: Stage::Cross { waits: false },
                shape: BeatShape::default(),
                clocks: [fabric.clone(), own.clone()],
                ties: BTreeMap::new(),
                endpoint: id.endpoint,
            };
            self.add(placed, tie, Some(&format!("Pulses for each frame {cause}.")), emitter)?;
        }
        Ok(())
    }

    /// `tie` is given each pin and its name. `comment` is for the ports that this declares, in place of
    /// the stage's own.
    fn add(
        &mut self,
        mut placed: Placed,
        tie: impl Fn(StagePin, &str) -> Tie,
        comment: Option<&str>,
        emitter: &mut Emitter,
    ) -> Result<(), Error> {
        self.top.add(
            placed.name.clone(),
            emitter.stage(&placed.stage, placed.shape, &placed.name)?,
            |top, port| {
                let pin = match known(port.field()) {
                    StagePort::Clock | StagePort::Writer => {
                        return top.clock(&placed.clocks[0], known(port.member()));
                    }
                    StagePort::Reader => return top.clock(&placed.clocks[1], known(port.member())),
                    StagePort::From => StagePin::Beat(0, known(port.member())),
                    StagePort::To => StagePin::Beat(1, known(port.member())),
                    StagePort::FromReady => StagePin::Ready(0),
                    StagePort::ToReady => StagePin::Ready(1),
                    StagePort::Oversize => StagePin::Oversize,
                };
                let comment = match pin {
                    StagePin::Ready(_) => "A beat that is offered is taken at this edge.",
                    _ => comment.unwrap_or(&port.comment),
                };
                match placed.ties.entry(pin).or_insert(tie(pin, &port.name)).clone() {
                    Tie::Port(name, role) => top.port(
                        name,
                        &ModulePort::new("", port.width, port.is_input, comment),
                        role,
                    ),
                    Tie::Wire(name) if port.is_input => name,
                    Tie::Wire(name) => top.wire(name, port.width),
                    Tie::Constant(level) => format!("1'b{}", u8::from(level)),
                }
            },
        );
        self.stages.push(placed);
        Ok(())
    }
}

/// What AXI4-Stream calls a field of a beat.
pub(super) fn signal(field: BeatField, is_inbound: bool) -> StreamSignal {
    match field {
        BeatField::Valid => StreamSignal::Tvalid,
        BeatField::Last => StreamSignal::Tlast,
        BeatField::Ordered => StreamSignal::Ordered,
        BeatField::Error => StreamSignal::Error,
        BeatField::Peer if is_inbound => StreamSignal::Tdest,
        BeatField::Peer => StreamSignal::Tid,
        BeatField::User => StreamSignal::Tuser,
        BeatField::Keep => StreamSignal::Tkeep,
        BeatField::Data => StreamSignal::Tdata,
    }
}
