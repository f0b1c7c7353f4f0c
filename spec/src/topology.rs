//! The `[topology]` table: a family with its keys, or a file.

use super::families::{ENDPOINTS, FAMILIES, Family};
use super::reader::Reader;
use flitsmith_base::{Error, Source};
use flitsmith_net::import::{FORMATS, Format, Imported, import_as};
use flitsmith_net::limits::RADIX;
use flitsmith_net::{NetError, Place};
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
