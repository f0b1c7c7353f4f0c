//! The module that holds every stage between the user's streams and the fabric's own.

use super::{Share, Top};
use crate::Error;
use crate::spec::{EndpointSpec, gcd, stream_name};
use flitsmith_hdl::{BeatShape, Emitter, FabricParams, ModulePort, Stage};
use std::collections::BTreeMap;

const ABOUT: &str = "Width conversion, clock crossings and buffers. The ports that start with core_
go to the core of the fabric.";
/// Two widths that do not divide each other meet at a common multiple of up to this many bytes, or
/// else at a common divisor.
const WIDEST_MEETING: usize = 128;

/// A stage in its place.
pub struct Placed {
    /// Of its instance.
    pub name: String,
    /// What it does.
    pub stage: Stage,
    /// Of the beats that it takes.
    pub shape: BeatShape,
    /// The clock ports of its two sides.
    pub clocks: [String; 2],
    /// By port of its module: the net there, or a constant.
    pub nets: BTreeMap<String, String>,
    /// The endpoint that it serves.
    pub endpoint: usize,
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

fn clock_port(name: Option<&String>) -> String {
    name.map_or("clk".into(), |name| format!("{name}_clk"))
}

/// The reset that goes with a clock port.
pub fn reset_of(clock: &str) -> String {
    format!("{}rst", &clock[..clock.len() - 3])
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
    endpoint: usize,
    spec: &'a EndpointSpec,
    is_inbound: bool,
    /// The prefixes of its ports for the user, and for the core.
    outer: String,
    inner: String,
}

impl Stream<'_> {
    /// Its stages, and the shape of the beats that the first takes.
    fn stages(&self, params: &FabricParams) -> (Vec<Stage>, BeatShape) {
        let (spec, own, fabric) = (self.spec, self.spec.data_bits / 8, params.keep_bits());
        let lane_bytes = (params.user_lanes > 1).then_some(fabric / params.user_lanes);
        let own_lanes = lane_bytes.filter(|&bytes| bytes < own);
        let crossing = spec.clock.as_ref().map(|_| Stage::Cross { waits: self.is_inbound });
        let shape = BeatShape {
            bytes: fabric,
            peer: params.id_bits(),
            ordered: 0,
            error: params.flags_errors().into(),
            user: params.user_bits,
            lane_bytes,
            ecc: params.ecc,
        };
        if !self.is_inbound {
            let buffer = spec.receive_buffer.map(|bytes| Stage::Buffer(bytes, params.memory));
            let stages = buffer.into_iter().chain(conversion(fabric, own, crossing));
            return (stages.chain(own_lanes.map(|_| Stage::Merge)).collect(), shape);
        }
        let store = spec.largest_frame.map(|largest| Stage::Store(largest, params.memory));
        let stages =
            own_lanes.map(Stage::Spread).into_iter().chain(conversion(own, fabric, crossing));
        let shape = BeatShape {
            bytes: own,
            ordered: params.routing.is_adaptive.into(),
            error: spec.can_spoil(params.ecc).into(),
            lane_bytes: lane_bytes.filter(|_| own_lanes.is_none()),
            ..shape
        };
        (stages.chain(store).collect(), shape)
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
        for name in ["clk", "rst"] {
            edges
                .top
                .port(name.into(), &ModulePort { name: name.into(), width: 1, is_input: true });
        }
        let plain = EndpointSpec::plain(share.params.data_bits);
        for endpoint in share.endpoints() {
            let spec = share.fabric.described(endpoint).unwrap_or(&plain);
            let sides = [("s_axis", spec.sends), ("m_axis", spec.receives)]
                .into_iter()
                .filter(|side| side.1);
            for ((side, _), class) in sides
                .flat_map(|side| (0..share.params.message_classes).map(move |class| (side, class)))
            {
                let outer =
                    format!("{side}_{}", stream_name(share.fabric.port_name(endpoint), class));
                let inner = format!("core_{side}_{}", stream_name(endpoint, class));
                edges.add_stream(
                    &Stream { endpoint, spec, is_inbound: side == "s_axis", outer, inner },
                    &share.params,
                    emitter,
                )?;
            }
        }
        Ok((!edges.stages.is_empty()).then_some(edges))
    }

    fn add_stream(
        &mut self,
        stream: &Stream,
        params: &FabricParams,
        emitter: &mut Emitter,
    ) -> Result<(), Error> {
        let Stream { endpoint, spec, is_inbound, outer, inner } = stream;
        let mut ends = [(outer, clock_port(spec.clock.as_ref())), (inner, "clk".into())];
        ends.rotate_left(usize::from(!is_inbound));
        let [(source, mut clock), (sink, sink_clock)] = ends;
        let (stages, mut shape) = stream.stages(params);
        let (first, stem) = (self.stages.len(), &inner["core_".len()..]);
        for (index, &stage) in stages.iter().enumerate() {
            let point = |at: usize| match at {
                0 => source.clone(),
                _ if at == stages.len() => sink.clone(),
                _ => format!("stage{at}_{stem}"),
            };
            let net = |port: &str| match port.split_once('_') {
                Some(("from", "error")) if *is_inbound && index == 0 => "1'b0".into(),
                Some((side, field)) => format!(
                    "{}_{}",
                    point(index + usize::from(side == "to")),
                    signal(field, *is_inbound)
                ),
                None if spec.clock.is_some() => format!("stage_{stem}_{port}"),
                None => format!("{outer}_{port}"),
            };
            let clocks = [
                clock.clone(),
                if matches!(stage, Stage::Cross { .. }) { sink_clock.clone() } else { clock },
            ];
            clock = clocks[1].clone();
            let placed = Placed {
                name: format!("u{index}_{stem}"),
                stage,
                shape,
                clocks,
                nets: BTreeMap::new(),
                endpoint: *endpoint,
            };
            self.add(placed, net, emitter)?;
            shape = stage.after(shape);
        }
        self.chains.extend(Some(first..self.stages.len()).filter(|chain| !chain.is_empty()));

        // A pulse crosses as an empty beat.
        let pulses = [
            Some(("dropped", format!("{inner}_dropped"))),
            spec.largest_frame.map(|_| ("oversize", format!("stage_{stem}_oversize"))),
        ];
        for (pulse, from) in
            pulses.into_iter().flatten().filter(|_| *is_inbound && spec.clock.is_some())
        {
            let net = |port: &str| match port {
                "from_valid" => from.clone(),
                "to_valid" => format!("{outer}_{pulse}"),
                "from_last" | "to_ready" => "1'b1".into(),
                _ => format!("stage_{stem}_{pulse}_{port}_unused"),
            };
            let (name, clocks) =
                (format!("u_{stem}_{pulse}"), ["clk".into(), clock_port(spec.clock.as_ref())]);
            let placed = Placed {
                name,
                stage: Stage::Cross { waits: false },
                shape: BeatShape::default(),
                clocks,
                nets: BTreeMap::new(),
                endpoint: *endpoint,
            };
            self.add(placed, net, emitter)?;
        }
        Ok(())
    }

    /// `net` gives the net at each port but a clock's. One that starts with `stage` is a wire.
    fn add(
        &mut self,
        mut placed: Placed,
        net: impl Fn(&str) -> String,
        emitter: &mut Emitter,
    ) -> Result<(), Error> {
        self.top.add(
            placed.name.clone(),
            emitter.stage(placed.stage, placed.shape)?,
            |top, port| {
                let clock = &placed.clocks[usize::from(port.name.starts_with("reader"))];
                let name = match &port.name {
                    name if name.ends_with("clk") => return top.port(clock.clone(), port),
                    name if name.ends_with("rst") => return top.port(reset_of(clock), port),
                    name => net(name),
                };
                placed.nets.insert(port.name.clone(), name.clone());
                match name.starts_with("stage") {
                    true if !port.is_input => top.wire(name, port.width),
                    false if !name.contains('\'') => top.port(name, port),
                    _ => name,
                }
            },
        );
        self.stages.push(placed);
        Ok(())
    }
}

/// What AXI4-Stream calls a field of a beat.
fn signal(field: &str, is_inbound: bool) -> String {
    match field {
        "peer" => if is_inbound { "tdest" } else { "tid" }.into(),
        "ordered" | "error" => field.into(),
        _ => format!("t{field}"),
    }
}
