//! What each algorithm accepts on each kind of network, for `docs/choosing.md`.

use crate::{number, run};

/// Each with the keys of its topology, and the algorithms that suit it.
const NETWORKS: [(&str, &str); 7] = [
    ("mesh topology.dims=[8,8]", "minimal o1turn romm minimal-adaptive ugal"),
    ("torus topology.dims=[8,8]", "minimal weighted-random valiant ugal"),
    ("hyperx topology.dims=[4,4]", "minimal fatpaths dal clos-ad ugal"),
    ("fat-tree topology.arity=4 topology.levels=3", "minimal ecmp spray minimal-adaptive"),
    (
        "dragonfly topology.routers_per_group=4 topology.global_links=2",
        "minimal fatpaths par ugal ugal-g",
    ),
    ("slimfly topology.q=5", "minimal fatpaths spain past ugal"),
    (
        "jellyfish topology.routers=64 topology.degree=6 topology.endpoints_per_router=2",
        "minimal nue multi-updown lmc fatpaths minimal-adaptive",
    ),
];

pub fn print() {
    println!("uniform permutation worst-case");
    for (network, algorithms) in NETWORKS {
        for algorithm in algorithms.split(' ') {
            let line =
                format!("sim topology.kind={network} router.vcs=4 routing.algorithm={algorithm}");
            let accepted = ["uniform", "random-permutation", "worst-case"].map(|traffic| {
                number(
                    &run(&format!(
                        "{line} --traffic {traffic} --load 1 --warmup 3000 --cycles 5000"
                    )),
                    "/accepted",
                )
            });
            println!("{accepted:7.2?}  {line}");
        }
    }
}
