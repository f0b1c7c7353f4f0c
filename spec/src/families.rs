//! The kinds of topology, and their keys.

use super::reader::Reader;
use flitsmith_net::Topology;
use flitsmith_net::limits::{RADIX, ROUTERS};
use flitsmith_net::topology::*;
use std::sync::Arc;

/// A topology with its sizes.
pub type Family = Arc<dyn Topology + Send>;

type Read = fn(&mut Reader) -> Family;

pub(super) const ENDPOINTS: &str = "topology.endpoints_per_router";
const MOST_LEVELS: usize = ROUTERS.ilog2() as usize;

/// Each kind's name, and how to read its keys. `templates/starters.toml` has an example of each.
pub(super) const FAMILIES: &[(&str, Read)] = &[
    ("crossbar", |keys| Arc::new(Crossbar::new(keys.number("topology.ports", 2..=RADIX)))),
    ("ring", |keys| Arc::new(Grid::torus(vec![routers(keys)], endpoints(keys, 1)))),
    ("mesh", |keys| Arc::new(Grid::mesh(dims(keys), endpoints(keys, 1)))),
    ("torus", |keys| Arc::new(Grid::torus(dims(keys), endpoints(keys, 1)))),
    ("dragonfly", dragonfly),
    ("megafly", megafly),
    ("hypercube", hypercube),
    ("slimfly", slimfly),
    ("galaxyfly", galaxyfly),
    ("polarfly", |keys| projective(keys, Projective::polarfly, 2)),
    ("projective", |keys| projective(keys, Projective::new, 3)),
    ("flexfly", flexfly),
    ("benes", |keys| Arc::new(Benes::new(keys.number("topology.ports", 2..=ROUTERS)))),
    ("hyperx", hyperx),
    ("flattened-butterfly", flattened_butterfly),
    ("butterfly", butterfly),
    ("fat-tree", |keys| Arc::new(fat_tree(keys))),
    ("multi-fat-tree", multi_fat_tree),
    ("leaf-spine", leaf_spine),
    ("clos", clos),
    ("jellyfish", |keys| random(keys, Recipe::Jellyfish)),
    ("xpander", |keys| random(keys, Recipe::Xpander)),
    ("random-shortcut", |keys| random(keys, Recipe::Shortcuts)),
    ("skywalk", skywalk),
    ("dcell", |keys| Arc::new(DCell::new(keys.number("topology.ports", 2..=RADIX), level(keys)))),
    ("bcube", |keys| Arc::new(BCube::new(keys.number("topology.ports", 2..=RADIX), level(keys)))),
];

fn dragonfly(keys: &mut Reader) -> Family {
    let dims = keys.optional_numbers("topology.group_dims", 1..=RADIX);
    let size = match &dims {
        Some(dims) => {
            keys.optional_number("topology.routers_per_group", 1..=ROUTERS);
            let size =
                dims.iter().fold(1usize, |product, &dim| product.saturating_mul(dim)).min(ROUTERS);
            keys.note("topology.routers_per_group", size);
            size
        }
        None => keys.number("topology.routers_per_group", 1..=RADIX),
    };
    let (global_links, groups) = global_links(keys, size);
    let mut dragonfly = Dragonfly::new(size, global_links, groups, endpoints(keys, global_links));
    if let Some(dims) = dims {
        let trunks = keys.numbers_or("topology.group_trunks", 1..=RADIX, vec![1; dims.len()]);
        dragonfly = dragonfly.with_group(dims, trunks);
    }
    let arrangements = [("relative", Arrangement::Relative), ("absolute", Arrangement::Absolute)];
    dragonfly = dragonfly.with_arrangement(keys.choice("topology.arrangement", &arrangements));
    let per_pair = keys.optional_number("topology.links_per_pair", 1..=ROUTERS);
    Arc::new(per_pair.into_iter().fold(dragonfly, Dragonfly::with_links_per_pair))
}

/// The global links of one of a group's `routers`, and the groups.
fn global_links(keys: &mut Reader, routers: usize) -> (usize, usize) {
    let links = keys.number("topology.global_links", 1..=RADIX);
    (links, keys.number_or("topology.groups", 2..=ROUTERS, Dragonfly::most_groups(routers, links)))
}

fn megafly(keys: &mut Reader) -> Family {
    let [leaves, spines] = leaves_and_spines(keys);
    let (global_links, groups) = global_links(keys, spines);
    Arc::new(Megafly::new(leaves, spines, global_links, groups, endpoints(keys, spines)))
}

fn hypercube(keys: &mut Reader) -> Family {
    let dimensions = keys.number("topology.dimensions", 1..=MOST_LEVELS);
    Arc::new(Grid::mesh(vec![2; dimensions], endpoints(keys, 1)))
}

fn slimfly(keys: &mut Reader) -> Family {
    let q = keys.number("topology.q", 3..=RADIX);
    Arc::new(SlimFly::new(q, endpoints(keys, SlimFly::degree(q).div_ceil(2))))
}

fn galaxyfly(keys: &mut Reader) -> Family {
    let (clusters, q) =
        (keys.number("topology.clusters", 1..=ROUTERS), keys.number("topology.q", 3..=2 * RADIX));
    let size = keys.number_or("topology.routers_per_group", 1..=RADIX, 1);
    let links = Galaxyfly::global_links(clusters, q, size);
    Arc::new(Galaxyfly::new(clusters, q, size, endpoints(keys, links.div_ceil(2))))
}

/// By default a router has an endpoint for each `hops` of its links.
fn projective(keys: &mut Reader, make: fn(usize, usize) -> Projective, hops: usize) -> Family {
    let q = keys.number("topology.q", 2..=RADIX);
    Arc::new(make(q, endpoints(keys, (q + 1).div_ceil(hops))))
}

fn flexfly(keys: &mut Reader) -> Family {
    let [size, links] = ["topology.routers_per_group", "topology.global_links"]
        .map(|key| keys.number(key, 1..=RADIX));
    let traffic: Vec<Vec<f64>> =
        serde_json::from_value(keys.noted(crate::traffic_matrix::KEY).clone()).unwrap_or_default();
    if keys.optional_number("topology.groups", 2..=ROUTERS).is_some_and(|it| it != traffic.len()) {
        let problem = format!("the traffic matrix has {} rows", traffic.len());
        keys.refuse("topology.groups", problem, "give as many groups, or leave the key out");
    }
    Arc::new(Flexfly::new(size, links, traffic, endpoints(keys, links)))
}

fn hyperx(keys: &mut Reader) -> Family {
    let dims = dims(keys);
    let trunks = keys.numbers_or("topology.trunks", 1..=RADIX, vec![1; dims.len()]);
    trunked(keys, dims, trunks)
}

fn flattened_butterfly(keys: &mut Reader) -> Family {
    let dims = dims(keys);
    let trunks = vec![1; dims.len()];
    trunked(keys, dims, trunks)
}

fn trunked(keys: &mut Reader, dims: Vec<usize>, trunks: Vec<usize>) -> Family {
    let endpoints = endpoints(keys, HyperX::balanced_endpoints(&dims, &trunks));
    Arc::new(HyperX::new(dims, trunks, endpoints))
}

fn butterfly(keys: &mut Reader) -> Family {
    let arity = keys.number("topology.arity", 2..=RADIX);
    let stages = keys.number("topology.stages", 1..=MOST_LEVELS);
    let butterfly = Butterfly::new(arity, stages, endpoints(keys, arity));
    Arc::new(if keys.flag("topology.one_way", false) { butterfly.one_way() } else { butterfly })
}

fn fat_tree(keys: &mut Reader) -> FatTree {
    let arity = keys.number("topology.arity", 2..=RADIX);
    let levels = keys.number("topology.levels", 1..=MOST_LEVELS);
    let uplinks = keys.numbers_or("topology.uplinks", 1..=RADIX, vec![arity; levels - 1]);
    FatTree::new(arity, levels, uplinks, endpoints(keys, arity))
}

fn multi_fat_tree(keys: &mut Reader) -> Family {
    Arc::new(
        fat_tree(keys)
            .multiplied(keys.number_or("topology.multiplicity", 1..=RADIX, 2), seed(keys)),
    )
}

fn leaves_and_spines(keys: &mut Reader) -> [usize; 2] {
    ["topology.leaves", "topology.spines"].map(|key| keys.number(key, 1..=RADIX))
}

fn leaf_spine(keys: &mut Reader) -> Family {
    let ([leaves, spines], trunks) =
        (leaves_and_spines(keys), keys.number_or("topology.trunks", 1..=RADIX, 1));
    Arc::new(Clos::leaf_spine(leaves, spines, trunks, endpoints(keys, spines * trunks)))
}

fn clos(keys: &mut Reader) -> Family {
    let (pods, [leaves, spines]) =
        (keys.number("topology.pods", 2..=RADIX), leaves_and_spines(keys));
    let uplinks = keys.number_or("topology.uplinks", 1..=RADIX, leaves);
    Arc::new(Clos::new(pods, leaves, spines, uplinks, endpoints(keys, spines)))
}

fn random(keys: &mut Reader, recipe: Recipe) -> Family {
    let (routers, degree) = (routers(keys), keys.number("topology.degree", 2..=RADIX));
    let balanced = if recipe == Recipe::Shortcuts { 1 } else { degree.div_ceil(2) };
    Arc::new(RandomGraph::new(recipe, routers, degree, seed(keys), endpoints(keys, balanced)))
}

fn skywalk(keys: &mut Reader) -> Family {
    let grid = <[_; 2]>::try_from(dims(keys)).unwrap_or_else(|_| {
        keys.refuse(
            "topology.dims",
            "cabinets stand in columns and rows".into(),
            "give two numbers, such as [4, 3]",
        );
        [1; 2]
    });
    let size = keys.number("topology.routers_per_cabinet", 1..=RADIX);
    let links = [
        keys.number_or("topology.local_links", 0..=RADIX, size - 1),
        keys.number("topology.global_links", 1..=RADIX),
    ];
    let cycles = keys.number_or("topology.cycles_per_cabinet", 0..=100, 1);
    Arc::new(Skywalk::new(grid, size, links, cycles, seed(keys), endpoints(keys, 1)))
}

fn routers(keys: &mut Reader) -> usize {
    keys.number("topology.routers", 2..=ROUTERS)
}

fn dims(keys: &mut Reader) -> Vec<usize> {
    keys.numbers("topology.dims", 1..=ROUTERS)
}

fn level(keys: &mut Reader) -> usize {
    keys.number("topology.level", 0..=MOST_LEVELS)
}

fn seed(keys: &mut Reader) -> u64 {
    keys.number_or("topology.seed", 0..=u32::MAX as usize, 1) as u64
}

/// With 0 the family is built with 1, and `[[endpoint]]` then replaces them all.
fn endpoints(keys: &mut Reader, default: usize) -> usize {
    keys.number_or(ENDPOINTS, 0..=RADIX, default).max(1)
}
