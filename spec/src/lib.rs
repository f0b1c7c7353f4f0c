//! Reads a [`Spec`]: what a user asks for, checked key by key. Each key is declared once, by the call
//! to a [`Reader`] that gives its type, its range and its default.

mod algorithms;
mod boards;
mod booksim;
mod buffers;
mod buses;
mod classes;
mod collective;
mod entries;
mod families;
mod load;
mod multicast;
mod pipeline;
mod rdma;
mod reader;
mod reliability;
mod router;
mod router_keys;
mod routing;
mod starter;
mod streams;
mod topology;
mod traffic_matrix;

pub use boards::{Boards, PartSpec};
pub use booksim::{BookSim, BookSimClass, OnOff, ReadWrite};
use buffers::Buffers;
pub use buses::{BusRole, BusSpec, Classes, Protocol};
pub use collective::{Collective, TreeSpec};
use entries::Entries;
pub use families::Family;
use flitsmith_base::{Error, Source, nearest};
use flitsmith_formats::{Queueing, RouterParams, is_verilog_keyword};
use flitsmith_net::{LinkClass, NetError, Place, limits};
pub use multicast::{GroupSpec, Multicast};
pub use rdma::RdmaSpec;
pub use reliability::Reliability;
pub use routing::RoutingSpec;
use serde_json::Value;
pub use starter::{starter_spec, topology_kinds};
use std::path::Path;
use std::sync::Arc;
pub use streams::Streams;
pub use streams::stream_name;
pub use streams::{EndpointSpec, gcd};
pub use topology::{Arrangement, Shape, TopologyFile};

pub use reader::Reader;

/// The version of the spec and manifest formats.
pub const FORMAT: usize = 2;
/// The kind and the algorithm of a spec that a program has made.
const CUSTOM: &str = "custom";

/// The settings of one class of link.
#[derive(Clone, Copy, Debug)]
pub struct LinkSpec {
    /// In cycles.
    pub latency: usize,

    /// It has a link layer.
    pub retry: bool,
    /// That corrects errors before its CRC.
    pub fec: bool,
}

/// The files that a spec names, if they have been read already.
#[derive(Default)]
pub struct Loaded {
    /// `topology.path`.
    pub topology: Option<Arc<Source>>,
    /// `routing.path`.
    pub table: Option<Arc<Source>>,
    /// What a program gives in place of a kind and an algorithm.
    pub custom: Option<(families::Family, Arc<dyn flitsmith_net::Routing + Send + Sync>)>,
}

/// A spec whose every key is known and in range.
#[derive(Clone)]
pub struct Spec {
    name: String,
    shape: Shape,
    arrangement: Arrangement,
    router: RouterParams,

    classes: Classes,
    vcs: Option<usize>,
    buffers: Buffers,
    routing: RoutingSpec,
    reliability: Reliability,
    controls_congestion: bool,
    collective: Collective,
    multicast: Multicast,
    boards: Boards,
    streams: Streams,
    local: LinkSpec,
    global: LinkSpec,
    resolved: Value,
    base: std::path::PathBuf,
    entries: Entries,
    booksim: Option<BookSim>,
    format: Option<usize>,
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

        let vcs = reader.optional_number("router.vcs", 1..=limits::VCS);
        let buffers = Buffers::read(reader);
        let router = router::read(reader, buses::default_data_bits(reader), format);
        let arrangement = Arrangement::read(reader);
        let routing = RoutingSpec::read(
            reader,
            base,
            algorithm,
            loaded.table,
            (router.pipeline.transit_cycles(), vcs.map(|vcs| vcs / router.message_classes)),
        );

        let latency = reader.number_or("link.latency", 1..=limits::LATENCY, 1);
        let reliability = Reliability::read(reader, router.ecc, routing.migrates);
        let fec = reader.flag("link.fec", false);
        let retry = reader.flag("link.retry", reliability.writable_tables || fec);
        let [local, global] = ["local", "global"].map(|class| {
            let key = |name| format!("link.{class}.{name}");
            let latency = reader.number_or(&key("latency"), 1..=limits::LATENCY, latency);
            let fec = reader.flag(&key("fec"), fec);
            let retry = reader.flag(&key("retry"), retry || fec);
            if fec && !retry {
                reader.refuse(
                    &key("retry"),
                    "a link with FEC needs retry behind it".into(),
                    "remove this key, or turn FEC off",
                );
            }
            LinkSpec { latency, retry, fec }
        });
        let controls_congestion = reader.flag("congestion.control", false);
        let boards = Boards::read(reader, fec);
        let collective = Collective::read(reader, router.data_bits);
        let multicast = Multicast::read(reader);
        let streams = Streams::read(reader, &router);
        // Buses add classes, once the network is known.
        let final_vcs = vcs.filter(|_| streams.interfaces() == 0);
        classes::check_vcs(reader, final_vcs, router.message_classes);
        named.into_iter().for_each(|(key, value)| reader.note(&key, value));
        let resolved = std::mem::replace(reader, Reader::new(&entries)).finish()?;
        let shape = shape.expect("without one the reader has a fault");
        Ok(Self {
            name,
            shape,
            arrangement,
            classes: Classes { streams: router.message_classes, requests: 0, replies: 0 },
            router,
            vcs,
            buffers,
            routing,
            reliability,
            controls_congestion,
            collective,
            multicast,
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
        let (shape, arrangement) =
            (topology::read(reader, base, loaded.topology.clone())?, Arrangement::read(reader));
        let is_plain = arrangement.failed_routers.is_empty();
        let network = match shape {
            Some(Shape::File(mut file)) => {
                if format == Some(1) {
                    file.migrate(reader);
                }
                Ok(file.import().map_err(|fault| file.error(fault))?.network)
            }
            Some(Shape::Family(family)) if !is_plain && reader.check().is_ok() => family.network(),
            _ => return Ok(Vec::new()),
        };
        // A fault is reported later, at its key.
        let Ok(network) = network.and_then(|it| arrangement.networks(it)).map(|[_, whole]| whole)
        else {
            return Ok(Vec::new());
        };
        router_keys::to_positions(
            entries,
            &network,
            format.filter(|_| is_plain).or((!is_plain).then_some(FORMAT)),
        )?;
        Ok(router_keys::to_names(entries, &network))
    }

    /// The top module's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its network comes from.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// What is taken from that network, and added to it.
    pub fn arrangement(&self) -> &Arrangement {
        &self.arrangement
    }

    /// Gives an endpoint the one direction that one-way links leave it. Gives the index of its description,
    /// which is a new one unless it has `described`.
    pub fn direct(&mut self, described: Option<usize>, sends: bool) -> usize {
        let all = &mut self.streams.endpoints;
        all.extend(described.is_none().then(|| EndpointSpec::plain(self.router.data_bits)));
        let index = described.unwrap_or(all.len() - 1);
        (all[index].sends, all[index].receives) = (sends, !sends);
        index
    }

    /// Makes `router.user_bits` at least this, unless the user has given that key.
    pub fn widen_user(&mut self, bits: usize) -> Result<(), Error> {
        const KEY: &str = "router.user_bits";
        if bits > self.router.user_bits && self.has_key(KEY) {
            let problem = format!("steering a frame takes {bits} bits of `tuser`");
            return Err(
                self.locate(Error::input(problem, "raise this, or leave the key out"), &[KEY])
            );
        }
        self.router.user_bits = self.router.user_bits.max(bits);
        self.resolved["router"]["user_bits"] = self.router.user_bits.into();
        Ok(())
    }

    /// The keys of `[router]` that do not depend on the network.
    pub fn router(&self) -> &RouterParams {
        &self.router
    }

    /// What each message class is for.
    pub fn classes(&self) -> Classes {
        self.classes
    }

    /// `router.vcs`, if the user has fixed it.
    pub fn vcs(&self) -> Option<usize> {
        self.vcs
    }

    /// `routing.bias`.
    pub fn bias(&self) -> usize {
        self.buffers.bias
    }

    /// `router.queueing`.
    pub fn queueing(&self) -> Queueing {
        self.buffers.queueing
    }

    /// The other keys of `[routing]`.
    pub fn routing(&self) -> &RoutingSpec {
        &self.routing
    }

    /// The keys of `[management]`, and the failed links.
    pub fn reliability(&self) -> &Reliability {
        &self.reliability
    }

    /// `congestion.control`.
    pub fn controls_congestion(&self) -> bool {
        self.controls_congestion
    }

    /// The keys of `[collective]`.
    pub fn collective(&self) -> &Collective {
        &self.collective
    }

    /// The `[[multicast]]` tables.
    pub fn multicast(&self) -> &Multicast {
        &self.multicast
    }

    /// The keys of `[board]`, `[link.board]` and `[[part]]`.
    pub fn boards(&self) -> &Boards {
        &self.boards
    }

    /// The `[[endpoint]]` tables.
    pub fn streams(&self) -> &Streams {
        &self.streams
    }

    /// The format that it was written in, if it says.
    pub fn format(&self) -> Option<usize> {
        self.format
    }

    /// Every key with its value, defaults included.
    pub fn resolved(&self) -> &Value {
        &self.resolved
    }

    /// The experiment, if it was read from a BookSim configuration.
    pub fn booksim(&self) -> Option<&BookSim> {
        self.booksim.as_ref()
    }

    /// The flits per VC at an input from an endpoint, a local link, a global link and another board.
    pub fn buffer_flits(&self) -> [usize; 4] {
        self.buffers.flits
    }

    /// Changes if a key does, or a file that it names.
    pub fn digest(&self) -> String {
        let topology = if let Shape::File(file) = &self.shape { &file.source.text[..] } else { "" };
        let table = self.routing.table.as_ref().map_or("", |(source, _)| &source.text);
        flitsmith_base::digest(format!("{}\0{topology}\0{table}", self.resolved).as_bytes())
    }

    /// Whether the user gave `key`, so that it is no default.
    pub fn has_key(&self, key: &str) -> bool {
        self.entries.get(key).is_some()
    }

    /// `board.clock_mhz`, if it is set.
    pub fn clock_mhz(&self) -> Option<f64> {
        self.boards.clock_mhz
    }

    /// The folder that paths in it are relative to.
    pub fn base(&self) -> &Path {
        &self.base
    }

    /// The VCs that the routing of one message class has, if the user has fixed that.
    pub fn class_vcs(&self) -> Option<usize> {
        self.vcs.map(|vcs| vcs / self.router.message_classes)
    }

    /// The settings of one class of link.
    pub fn link(&self, class: LinkClass) -> LinkSpec {
        if class == LinkClass::Global { self.global } else { self.local }
    }

    /// The most flits that a VC has at any input.
    pub fn deepest_buffer(&self) -> usize {
        let used = if self.boards.parts.len() > 1 { 4 } else { 3 };
        self.buffers.flits.into_iter().take(used).fold(0, usize::max)
    }

    /// Points `error` at the first of `keys` that the user wrote.
    pub fn locate(&self, error: Error, keys: &[&str]) -> Error {
        match keys.iter().find_map(|key| self.entries.get(key)).filter(|e| !e.value_span.is_empty())
        {
            Some(entry) => error.at(&entry.source, entry.value_span.clone()),
            None => error,
        }
    }

    /// The same for keys of the `[[endpoint]]` at `index`.
    pub fn locate_endpoint(&self, error: Error, index: usize, keys: &[&str]) -> Error {
        let keys = Vec::from_iter(keys.iter().map(|key| format!("endpoint[{index}].{key}")));
        self.locate(error, &Vec::from_iter(keys.iter().map(String::as_str)))
    }

    /// A fault in the network, at the place in the user's files that caused it.
    pub fn network_error(&self, fault: NetError) -> Error {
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
pub fn read_toml<T>(source: &Arc<Source>, read: impl FnOnce(&mut Reader) -> T) -> Result<T, Error> {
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
        || ["axis", "axil", "axi", "wb", "coll"]
            .iter()
            .any(|kind| ['s', 'm'].iter().any(|side| name.starts_with(&format!("{side}_{kind}_"))));
    if is_verilog_keyword(&name) || is_port {
        let problem = format!("the name {name:?} is a Verilog keyword or a port of the fabric");
        reader.refuse("name", problem, format!("choose another, such as \"my_{name}\""));
    }
    name
}
