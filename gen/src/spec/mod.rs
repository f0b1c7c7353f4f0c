//! The spec: what a user asks for, checked key by key.

mod boards;
mod booksim;
mod collective;
mod entries;
mod families;
mod load;
mod pipeline;
mod reader;
mod reliability;
mod router_keys;
mod routing;
mod starter;
mod streams;
mod topology;

pub use booksim::{BookSim, BookSimClass, OnOff, ReadWrite};
pub use reader::{items, nearest, one_of};
pub use starter::{starter_spec, topology_kinds};
use streams::Streams;
pub use streams::stream_name;
pub(crate) use streams::{EndpointSpec, gcd};
pub(crate) use topology::Shape;

use crate::Error;
use crate::source::Source;
use boards::Boards;
use collective::Collective;
use entries::Entries;
use flitsmith_hdl::{Memory, MemoryChoice, Pipeline, is_verilog_keyword};

use flitsmith_net::{LinkClass, NetError, Place, limits};
pub(crate) use reader::Reader;
use reliability::Reliability;
use routing::RoutingSpec;
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

/// The version of the spec and manifest formats.
pub(crate) const FORMAT: usize = 2;
/// The kind and the algorithm of a spec that a program has made.
const CUSTOM: &str = "custom";

const BUFFER_FLITS: std::ops::RangeInclusive<usize> = 2..=1024;

/// The settings of one class of link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkSpec {
    pub latency: usize,
    pub buffer_flits: usize,
    pub retry: bool,
    pub lanes: usize,
}

/// The files that a spec names, if they have been read already.
#[derive(Default)]
pub(crate) struct Loaded {
    pub topology: Option<Arc<Source>>,
    pub table: Option<Arc<Source>>,
    /// What a program gives in place of a kind and an algorithm.
    pub custom: Option<(families::Family, Arc<dyn flitsmith_net::Routing + Send + Sync>)>,
}

/// A spec whose every key is known and in range.
#[derive(Clone)]
pub struct Spec {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    pub(crate) data_bits: usize,
    pub(crate) vcs: Option<usize>,
    pub(crate) buffer_flits: usize,
    pub(crate) voq: bool,
    pub(crate) memory: MemoryChoice,
    pub(crate) has_ecp5_muxes: bool,
    pub(crate) patience: Option<usize>,
    pub(crate) pipeline: Pipeline,
    pub(crate) bias: usize,
    pub(crate) routing: RoutingSpec,
    pub(crate) reliability: Reliability,
    pub(crate) collective: Collective,
    pub(crate) boards: Boards,
    pub(crate) streams: Streams,
    local: LinkSpec,
    global: LinkSpec,
    resolved: Value,
    base: std::path::PathBuf,
    entries: Entries,
    booksim: Option<BookSim>,
    /// The format that it was written in, if it says.
    pub(crate) format: Option<usize>,
}

impl Spec {
    fn resolve(
        mut entries: Entries,
        overrides: &[String],
        base: &Path,
        loaded: Loaded,
    ) -> Result<Self, Error> {
        entries.apply(overrides)?;
        check_has_kind(&entries)?;
        let format = read_format(&entries)?;
        let named = Self::place_routers(&mut entries, format, base, &loaded)?;
        let reader = &mut Reader::new(&entries);
        reader.entry("format");
        reader.note("format", FORMAT);
        let name = read_name(reader);
        let (family, algorithm) = loaded.custom.unzip();
        let mut shape = match family {
            Some(family) => {
                reader.choice("topology.kind", &[(CUSTOM, true)]).then_some(Shape::Family(family))
            }
            None => topology::read(reader, base, loaded.topology)?,
        };
        if let (Some(Shape::File(file)), Some(1)) = (&mut shape, format) {
            file.migrate(reader);
        }
        let data_bits = width(reader, "router.data_bits", 64);
        let vcs = reader.optional_number("router.vcs", 1..=limits::VCS);
        let buffer_flits = reader.number_or("router.buffer_flits", BUFFER_FLITS, 16);
        let voq = reader.choice("router.queueing", &[("vc", false), ("voq", true)]);
        let forms = [
            ("auto", MemoryChoice::Auto),
            ("lut", MemoryChoice::Always(Memory::Lut)),
            ("block", MemoryChoice::Always(Memory::Block)),
        ];
        let memory = reader.choice("router.memory", &forms);
        let has_ecp5_muxes =
            reader.choice("router.crossbar", &[("portable", false), ("ecp5", true)]);
        let patience = reader.optional_number("router.patience", 1..=1_023);
        patience.into_iter().for_each(|patience| reader.note("router.patience", patience));
        let pipeline = pipeline::read(reader);
        let routing =
            RoutingSpec::read(reader, base, algorithm, loaded.table, pipeline.transit_cycles());
        let bias = reader.number_or("routing.bias", 0..=65_535, 16 + buffer_flits / 2);
        let latency = reader.number_or("link.latency", 1..=limits::LATENCY, 1);
        let reliability = Reliability::read(reader);
        let retry = reader.flag("link.retry", reliability.writable_tables);
        let [local, global] = ["local", "global"].map(|class| LinkSpec {
            lanes: 0,
            latency: reader.number_or(
                &format!("link.{class}.latency"),
                1..=limits::LATENCY,
                latency,
            ),
            buffer_flits: reader.number_or(
                &format!("link.{class}.buffer_flits"),
                BUFFER_FLITS,
                buffer_flits,
            ),
            retry: reader.flag(&format!("link.{class}.retry"), retry),
        });
        let boards = Boards::read(reader, buffer_flits);
        let collective = Collective::read(reader, data_bits);
        let streams = Streams::read(reader, data_bits, vcs);
        named.into_iter().for_each(|(key, value)| reader.note(&key, value));
        let resolved = std::mem::replace(reader, Reader::new(&entries)).finish()?;
        let shape = shape.expect("without one the reader has a fault");
        Ok(Self {
            name,
            shape,
            data_bits,
            vcs,
            buffer_flits,
            voq,
            memory,
            has_ecp5_muxes,
            patience,
            pipeline,
            bias,
            routing,
            reliability,
            collective,
            boards,
            streams,
            local,
            global,
            resolved,
            base: base.into(),
            entries,
            booksim: None,
            format,
        })
    }

    /// Turns the routers that keys name into positions, if a file names them. Gives those keys with their
    /// values in the present format.
    fn place_routers(
        entries: &mut Entries,
        format: Option<usize>,
        base: &Path,
        loaded: &Loaded,
    ) -> Result<Vec<(String, Value)>, Error> {
        if loaded.custom.is_some() || !router_keys::are_any(entries) {
            return Ok(Vec::new());
        }
        let reader = &mut Reader::new(entries);
        let Some(Shape::File(mut file)) = topology::read(reader, base, loaded.topology.clone())?
        else {
            return Ok(Vec::new());
        };
        if format == Some(1) {
            file.migrate(reader);
        }
        let network = file.import().map_err(|fault| file.error(fault))?.network;
        router_keys::to_positions(entries, &network, format)?;
        Ok(router_keys::to_names(entries, &network))
    }

    /// The top module's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every key with its value, defaults included.
    pub fn resolved(&self) -> &Value {
        &self.resolved
    }

    #[doc(hidden)]
    pub fn booksim(&self) -> Option<&BookSim> {
        self.booksim.as_ref()
    }

    /// The flits per VC at an input from an endpoint, from a local link, and from a global one.
    #[doc(hidden)]
    pub fn buffer_flits(&self) -> [usize; 3] {
        [self.buffer_flits, self.local.buffer_flits, self.global.buffer_flits]
    }

    /// Changes if a key does, or a file that it names.
    #[doc(hidden)]
    pub fn digest(&self) -> String {
        let topology = if let Shape::File(file) = &self.shape { &file.source.text[..] } else { "" };
        let table = self.routing.table.as_ref().map_or("", |(source, _)| &source.text);
        crate::folder::digest(format!("{}\0{topology}\0{table}", self.resolved).as_bytes())
    }

    /// Whether the user gave `key`, so that it is no default.
    #[doc(hidden)]
    pub fn has_key(&self, key: &str) -> bool {
        self.entries.get(key).is_some()
    }

    /// `board.clock_mhz`, if it is set.
    #[doc(hidden)]
    pub fn clock_mhz(&self) -> Option<f64> {
        self.boards.clock_mhz
    }

    /// The folder that paths in it are relative to.
    #[doc(hidden)]
    pub fn base(&self) -> &Path {
        &self.base
    }

    /// The VCs that the routing of one message class has, if the user has fixed that.
    pub(crate) fn class_vcs(&self) -> Option<usize> {
        self.vcs.map(|vcs| vcs / self.streams.classes)
    }

    pub(crate) fn link(&self, class: LinkClass) -> LinkSpec {
        if class == LinkClass::Global { self.global } else { self.local }
    }

    pub(crate) fn deepest_buffer(&self) -> usize {
        let boards = self.boards.parts.get(1).map(|_| self.boards.link.buffer_flits);
        self.buffer_flits().into_iter().chain(boards).fold(0, usize::max)
    }

    pub(crate) fn fix_vcs(&mut self, vcs: usize) {
        reader::insert(&mut self.resolved, "router.vcs", vcs.into());
    }

    /// Points `error` at the first of `keys` that the user wrote.
    #[doc(hidden)]
    pub fn locate(&self, error: Error, keys: &[&str]) -> Error {
        match keys.iter().find_map(|key| self.entries.get(key)).filter(|e| !e.value_span.is_empty())
        {
            Some(entry) => error.at(&entry.source, entry.value_span.clone()),
            None => error,
        }
    }

    /// A fault in the network, at the place in the user's files that caused it.
    pub(crate) fn network_error(&self, fault: NetError) -> Error {
        let error = Error::input(&fault.problem, &fault.fix);
        match (&fault.place, &self.shape) {
            (Place::Key(key), _) => self.locate(error, &[key, "topology.kind"]),
            (_, Shape::File(file)) => file.error(fault),
            _ => {
                // An override is the likelier cause.
                let overrides = self.entries.iter().filter(|entry| !entry.source.is_file);
                let sizes = overrides.chain(self.entries.iter()).map(|entry| entry.key.as_str());
                let sizes =
                    sizes.filter(|key| key.starts_with("topology.") && *key != "topology.kind");
                self.locate(error, &sizes.collect::<Vec<_>>())
            }
        }
    }
}

/// Reads another TOML file with the checks and the messages that a spec gets.
pub(crate) fn read_toml<T>(
    source: &Arc<Source>,
    read: impl FnOnce(&mut Reader) -> T,
) -> Result<T, Error> {
    let entries = Entries::from_toml(source)?;
    let mut reader = Reader::new(&entries);
    let value = read(&mut reader);
    reader.finish().map(|_| value)
}

fn check_has_kind(entries: &Entries) -> Result<(), Error> {
    if entries.get("topology.kind").is_some() {
        return Ok(());
    }
    let is_slip = |entry: &&entries::Entry| nearest(&entry.key, ["topology.kind"]).is_some();
    Err(match entries.iter().find(is_slip) {
        Some(entry) => {
            Error::input(format!("unknown key `{}`", entry.key), "did you mean `topology.kind`?")
                .at(&entry.source, entry.key_span.clone())
        }
        None => {
            let fix =
                "add `kind` under `[topology]`; `flitsmith init mesh` prints a spec to start from";
            let error = Error::input("`topology.kind` is missing", fix);
            let near = entries
                .iter()
                .find(|entry| entry.key.starts_with("topology"))
                .or(entries.iter().next());
            near.map_or(error.clone(), |entry| error.at(&entry.source, entry.key_span.clone()))
        }
    })
}

fn read_format(entries: &Entries) -> Result<Option<usize>, Error> {
    let (mut reader, known) =
        (Reader::new(entries), |format: &Value| (1..=FORMAT).find(|known| format == known));
    let format =
        reader.optional("format", "1 or 2, or use the newer Flitsmith that wrote this spec", known);
    reader.check().map(|()| format)
}

fn read_name(reader: &mut Reader) -> String {
    let name = reader.identifier("name", "fabric".into());
    let is_port = ["clk", "rst", "irq"].contains(&name.as_str())
        || ["s_axis_", "m_axis_", "s_axil_", "s_coll_", "m_coll_"]
            .iter()
            .any(|prefix| name.starts_with(prefix));
    if is_verilog_keyword(&name) || is_port {
        let problem = format!("the name {name:?} is a Verilog keyword or a port of the fabric");
        reader.refuse("name", problem, format!("choose another, such as \"my_{name}\""));
    }
    name
}

fn width(reader: &mut Reader, key: &str, default: usize) -> usize {
    let bytes =
        |value: &Value| value.as_u64().filter(|bits| (8..=512).contains(bits) && bits % 8 == 0);
    let bits = reader
        .optional(key, "a multiple of 8 from 8 to 512", bytes)
        .map_or(default, |bits| bits as usize);
    reader.note(key, bits);
    bits
}
