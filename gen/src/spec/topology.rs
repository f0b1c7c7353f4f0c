//! The `[topology]` table: one row for each kind.

use super::reader::Reader;
use crate::Error;
use crate::source::Source;
use flitsmith_net::Topology;
use flitsmith_net::limits::{RADIX, ROUTERS};
use flitsmith_net::topology::{Crossbar, Dragonfly, FatTree, Grid, HyperX, SlimFly};
use std::path::Path;
use std::sync::Arc;

/// Where a spec's network comes from.
#[derive(Clone)]
pub(crate) enum Shape {
    Family(Arc<dyn Topology + Send>),
    File { source: Arc<Source>, endpoints_per_router: Option<usize> },
}

type Read = fn(&mut Reader) -> Arc<dyn Topology + Send>;

/// Each kind's name, how to read its keys, and those keys as `init` prints them.
pub(super) const FAMILIES: &[(&str, Read, &str)] = &[
    ("crossbar", crossbar, "ports = 8                    # one router, an endpoint on each port"),
    ("ring", ring, "routers = 8\nendpoints_per_router = 1"),
    ("mesh", mesh, GRID_KEYS),
    ("torus", torus, GRID_KEYS),
    (
        "dragonfly",
        dragonfly,
        "routers_per_group = 4\n\
         global_links = 2             # per router\n\
         endpoints_per_router = 2\n\
         # groups = 9                 # default: the most that the global links can join",
    ),
    ("hypercube", hypercube, "dimensions = 4\nendpoints_per_router = 1"),
    (
        "slimfly",
        slimfly,
        "q = 5                        # a prime power; there are 2 * q * q routers\n\
         endpoints_per_router = 4",
    ),
    (
        "hyperx",
        hyperx,
        "dims = [4, 3]                # routers along each dimension, fully connected\n\
         trunks = [1, 2]              # links between two routers, by dimension\n\
         endpoints_per_router = 4",
    ),
    ("flattened-butterfly", flattened_butterfly, "dims = [4, 4]\nendpoints_per_router = 4"),
    (
        "fat-tree",
        fat_tree,
        "arity = 4                    # links down from each router\n\
         levels = 3\n\
         # uplinks = [2, 2]           # links up from a router, leaves first; default: the arity",
    ),
];

const GRID_KEYS: &str =
    "dims = [4, 4]                # routers along each dimension\nendpoints_per_router = 1";
const ENDPOINTS: &str = "topology.endpoints_per_router";

fn crossbar(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    Arc::new(Crossbar::new(reader.number("topology.ports", 2..=RADIX)))
}

fn ring(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    Arc::new(Grid::torus(
        vec![reader.number("topology.routers", 2..=ROUTERS)],
        endpoints(reader, 1),
    ))
}

fn mesh(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    Arc::new(Grid::mesh(dims(reader), endpoints(reader, 1)))
}

fn torus(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    Arc::new(Grid::torus(dims(reader), endpoints(reader, 1)))
}

fn dragonfly(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    let size = reader.number("topology.routers_per_group", 1..=RADIX);
    let global_links = reader.number("topology.global_links", 1..=RADIX);
    let groups = reader.number_or(
        "topology.groups",
        2..=ROUTERS,
        Dragonfly::most_groups(size, global_links),
    );
    Arc::new(Dragonfly::new(size, global_links, groups, endpoints(reader, global_links)))
}

fn hypercube(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    let dimensions = reader.number("topology.dimensions", 1..=ROUTERS.ilog2() as usize);
    Arc::new(Grid::mesh(vec![2; dimensions], endpoints(reader, 1)))
}

fn slimfly(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    let q = reader.number("topology.q", 3..=RADIX);
    Arc::new(SlimFly::new(q, endpoints(reader, SlimFly::degree(q).div_ceil(2))))
}

fn hyperx(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    let dims = dims(reader);
    let trunks = reader.numbers_or("topology.trunks", 1..=RADIX, vec![1; dims.len()]);
    trunked(reader, dims, trunks)
}

fn flattened_butterfly(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    let dims = dims(reader);
    let trunks = vec![1; dims.len()];
    trunked(reader, dims, trunks)
}

fn trunked(reader: &mut Reader, dims: Vec<usize>, trunks: Vec<usize>) -> Arc<dyn Topology + Send> {
    let endpoints = endpoints(reader, HyperX::balanced_endpoints(&dims, &trunks));
    Arc::new(HyperX::new(dims, trunks, endpoints))
}

fn fat_tree(reader: &mut Reader) -> Arc<dyn Topology + Send> {
    let arity = reader.number("topology.arity", 2..=RADIX);
    let levels = reader.number("topology.levels", 1..=ROUTERS.ilog2() as usize);
    let uplinks = reader.numbers_or("topology.uplinks", 1..=RADIX, vec![arity; levels - 1]);
    Arc::new(FatTree::new(arity, levels, uplinks, endpoints(reader, arity)))
}

fn dims(reader: &mut Reader) -> Vec<usize> {
    reader.numbers("topology.dims", 1..=ROUTERS)
}

fn endpoints(reader: &mut Reader, default: usize) -> usize {
    reader.number_or(ENDPOINTS, 1..=RADIX, default)
}

/// Reads the table. `loaded` is the topology file if it has been read; else it is found from `base`.
pub(super) fn read(
    reader: &mut Reader,
    base: &Path,
    loaded: Option<Arc<Source>>,
) -> Result<Option<Shape>, Error> {
    let families = FAMILIES.iter().map(|&(name, read, _)| (name, Some(read)));
    let kinds: Vec<_> = families.chain([("file", None)]).collect();
    let family = reader.choice("topology.kind", &kinds);
    reader.check()?;
    if let Some(read) = family {
        return Ok(Some(Shape::Family(read(reader))));
    }
    reader.require("topology.path", "an edge list or anynet file, relative to the spec");
    let endpoints_per_router = reader.optional_number(ENDPOINTS, 1..=RADIX);
    let Some(path) = reader.text("topology.path") else { return Ok(None) };
    match loaded.map_or_else(|| Source::read(&base.join(path)), Ok) {
        Ok(source) => Ok(Some(Shape::File { source, endpoints_per_router })),
        Err(error) => {
            let fix = format!("{}; the path is relative to the spec", error.fix());
            reader.refuse("topology.path", error.to_string(), fix);
            Ok(None)
        }
    }
}
