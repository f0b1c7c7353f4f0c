//! The routing algorithms, and the keys that only some of them have.

use super::reader::Reader;
use flitsmith_net::routing::*;
use flitsmith_net::{Routing, Selection, limits};
use std::sync::Arc;

pub(super) type Algorithm = Arc<dyn Routing + Send + Sync>;
type Make = fn(&mut Reader) -> Algorithm;

pub(super) const KEY: &str = "routing.algorithm";
const LAYERS: &str = "routing.layers";

/// `table` has its entries from a file, and up/down routes after a failure.
const ALGORITHMS: &[(&str, Make)] = &[
    ("minimal", |keys| match keys.optional_numbers("routing.dimension_order", 0..=limits::VCS) {
        Some(order) => Arc::new(DimensionOrder(order)),
        None => Arc::new(Minimal),
    }),
    ("ecmp", |_| Arc::new(Multipath(Selection::Flow))),
    ("spray", |_| Arc::new(Multipath(Selection::Random))),
    ("minimal-adaptive", |_| Arc::new(Multipath(Selection::LeastLoaded))),
    ("valiant", |_| Arc::new(Valiant::ALWAYS)),
    ("ugal-l", |_| Arc::new(Valiant::UGAL_L)),
    ("ugal", |_| Arc::new(Valiant::UGAL)),
    ("ugal-g", |_| Arc::new(Valiant::UGAL_G)),
    ("updown", |_| Arc::new(UpDown)),
    ("par", |_| Arc::new(Valiant::PAR)),
    ("dal", |_| Arc::new(Dal)),
    ("clos-ad", |_| Arc::new(ClosAd)),
    ("lash", |_| Arc::new(Lash)),
    ("nue", |_| Arc::new(Nue)),
    ("o1turn", |_| Arc::new(O1Turn)),
    ("romm", |keys| Arc::new(Romm { layers: layers(keys, 16) })),
    ("uniform-random", |_| Arc::new(RingRandom::Uniform)),
    ("weighted-random", |_| Arc::new(RingRandom::Weighted)),
    ("fatpaths", |keys| Arc::new(FatPaths { layers: layers(keys, 8) })),
    ("spain", |keys| {
        Arc::new(Spain { layers: keys.optional_number(LAYERS, 1..=limits::PATH_LAYERS) })
    }),
    ("past", |keys| Arc::new(Past { has_random_roots: keys.flag("routing.random_roots", false) })),
    ("multi-updown", |keys| {
        Arc::new(MultiUpDown { layers: keys.optional_number(LAYERS, 1..=limits::VCS) })
    }),
    ("parx", |_| Arc::new(Parx)),
    ("lmc", |keys| Arc::new(Lmc { layers: layers(keys, 4) })),
    ("wcmp", |keys| Arc::new(Wcmp { layers: layers(keys, 12) })),
    ("source", |_| Arc::new(Source)),
    ("looping", |keys| {
        Arc::new(Looping {
            permutation: keys.numbers("routing.permutation", 0..=limits::ENDPOINTS),
        })
    }),
    ("table", |_| Arc::new(UpDown)),
];

/// The keys that only one algorithm has, each with that.
const OWN_KEYS: [(&str, &str); 3] = [
    ("routing.dimension_order", "minimal"),
    ("routing.random_roots", "past"),
    ("routing.permutation", "looping"),
];

fn layers(keys: &mut Reader, default: usize) -> usize {
    keys.number_or(LAYERS, 1..=limits::PATH_LAYERS, default)
}

/// What `auto` stands for; `docs/choosing.md` has the figures behind it. `vcs` are those that the user has fixed
/// for each message class.
fn automatic(keys: &Reader, vcs: Option<usize>) -> &'static str {
    let size = |key| keys.noted(key).as_u64().unwrap_or(0) as usize;
    let (q, fits) = (size("topology.q"), |routers| routers <= FatPaths::MOST_ROUTERS);
    match keys.noted("topology.kind").as_str().unwrap_or_default() {
        "crossbar" | "ring" | "mesh" | "torus" | "hypercube" => "minimal",
        "fat-tree" | "multi-fat-tree" | "leaf-spine" | "clos" | "benes" | "butterfly" => {
            "minimal-adaptive"
        }
        "slimfly" if fits(2 * q * q) => "fatpaths",
        "polarfly" if fits(q * q + q + 1) => "fatpaths",
        "jellyfish" | "xpander" | "random-shortcut" if fits(size("topology.routers")) => "fatpaths",
        _ if vcs.is_some_and(|vcs| vcs < 4) => "minimal",
        _ => "ugal",
    }
}

pub(super) fn read(keys: &mut Reader, vcs: Option<usize>) -> Algorithm {
    let names = ALGORITHMS.iter().map(|&(name, _)| (name, name)).chain([("auto", "")]);
    let name = match keys.choice(KEY, &Vec::from_iter(names)) {
        "" => automatic(keys, vcs),
        name => name,
    };
    keys.note(KEY, name);
    for (key, owner) in OWN_KEYS.into_iter().filter(|(_, owner)| *owner != name) {
        keys.needs(key, &format!("{KEY} = \"{owner}\""));
    }
    keys.optional_number(LAYERS, 1..=limits::PATH_LAYERS);
    ALGORITHMS.iter().find(|it| it.0 == name).map_or(ALGORITHMS[0].1, |it| it.1)(keys)
}
