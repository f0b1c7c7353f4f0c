//! The `[topology]` table: a family with its keys, or a file.

use super::families::{ENDPOINTS, FAMILIES, Family};
use super::reader::Reader;
use crate::Error;
use crate::source::Source;
use flitsmith_net::limits::RADIX;
use std::path::Path;
use std::sync::Arc;

/// Where a spec's network comes from.
#[derive(Clone)]
pub(crate) enum Shape {
    Family(Family),
    File { source: Arc<Source>, endpoints_per_router: Option<usize> },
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
    let source = reader.file("topology.path", base, loaded);
    Ok(source.map(|source| Shape::File { source, endpoints_per_router }))
}
