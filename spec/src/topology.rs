//! The `[topology]` table: a family with its keys, or a file.

use super::families::{ENDPOINTS, FAMILIES, Family};
use super::reader::Reader;
use flitsmith_base::{Error, Source};
use flitsmith_net::import::{FORMATS, Format, Imported, import_as};
use flitsmith_net::limits::RADIX;
use flitsmith_net::{NetError, Network, Place, Rails};
use std::path::Path;
use std::sync::Arc;

pub(super) const FORMAT_KEY: &str = "topology.format";

/// Where a spec's network comes from.
#[derive(Clone)]
pub enum Shape {
    /// A family with its sizes, or a program's own topology.
    Family(Family),
    /// A topology file.
    File(TopologyFile),
}

/// The keys that any kind of topology has.
#[derive(Clone, Debug)]
pub struct Arrangement {
    /// The routers that are left out, by their names.
    pub failed_routers: Vec<String>,
    /// `topology.planes` and `topology.rails`.
    pub rails: Rails,
}

impl Arrangement {
    pub(super) fn read(reader: &mut Reader) -> Self {
        let names = |it: &serde_json::Value| {
            crate::streams::names(it)
                .or(it.as_array().filter(|it| it.is_empty()).map(|_| Vec::new()))
        };
        let failed_routers =
            reader.optional("topology.failed_routers", "a list of routers, such as [3, 7]", names);
        let [planes, rails] = ["topology.planes", "topology.rails"]
            .map(|key| reader.optional_number(key, 1..=16).unwrap_or(1));
        Self { failed_routers: failed_routers.unwrap_or_default(), rails: Rails { planes, rails } }
    }

    /// One plane of the topology's `own` network without its failed routers, and the whole with its rails.
    pub fn networks(&self, own: Network) -> Result<[Network; 2], NetError> {
        let plane = if self.failed_routers.is_empty() {
            own
        } else {
            own.without_routers(&self.failed_routers)?
        };
        let whole =
            if self.rails == Rails::NONE { plane.clone() } else { self.rails.network(&plane)? };
        Ok([plane, whole])
    }

    /// Whether the topology's own network is the fabric's.
    pub fn is_plain(&self) -> bool {
        self.failed_routers.is_empty() && self.rails == Rails::NONE
    }
}

/// A topology file, and the keys that say how to read it.
#[derive(Clone)]
pub struct TopologyFile {
    /// Its text.
    pub source: Arc<Source>,
    format: Option<Format>,
    endpoints_per_router: Option<usize>,
}

impl TopologyFile {
    /// The network that it describes.
    pub fn import(&self) -> Result<Imported, NetError> {
        import_as(&self.source.text, self.format, self.endpoints_per_router)
    }

    /// A fault of this file, at its place.
    pub fn error(&self, fault: NetError) -> Error {
        let span = if let Place::Text(span) = fault.place { span } else { 0..0 };
        Error::input(fault.problem, fault.fix).at(&self.source, span)
    }

    /// Format 1 took any rows of numbers for an edge list. Where that is now one of two readings, it stays.
    pub(super) fn migrate(&mut self, reader: &mut Reader) {
        let edges = Self { format: FORMATS.last().copied(), ..self.clone() };
        if self.format.is_none() && self.import().is_err() && edges.import().is_ok() {
            reader.note(FORMAT_KEY, edges.format.map(|format| format.name));
            *self = edges;
        }
    }
}

/// Reads the table. `loaded` is the topology file if it has been read; else it is found from `base`.
pub(super) fn read(
    reader: &mut Reader,
    base: &Path,
    loaded: Option<Arc<Source>>,
) -> Result<Option<Shape>, Error> {
    let families = FAMILIES.iter().map(|&(name, read)| (name, Some(read)));
    let kinds: Vec<_> = families.chain([("file", None)]).collect();
    let family = reader.choice("topology.kind", &kinds);
    reader.check()?;
    if *reader.noted("topology.kind") == "flexfly" {
        crate::traffic_matrix::read(reader, base);
    }
    if let Some(read) = family {
        return Ok(Some(Shape::Family(read(reader))));
    }
    reader.require("topology.path", "a topology file, relative to the spec");
    let endpoints_per_router =
        reader.optional_number(ENDPOINTS, 0..=RADIX).map(|count| count.max(1));
    let formats = FORMATS.iter().map(|format| (format.name, Some(*format)));
    let format =
        reader.choice(FORMAT_KEY, &[("auto", None)].into_iter().chain(formats).collect::<Vec<_>>());
    let source = reader.file("topology.path", base, loaded);
    Ok(source.map(|source| Shape::File(TopologyFile { source, format, endpoints_per_router })))
}
