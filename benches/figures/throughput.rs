//! Accepted load, and whether it holds when the warm-up is doubled.

use crate::{number, run};

const DRAGONFLY: &str = "examples/large/dragonfly1056.toml";
const WARMUP: u64 = 10_000;

const ON_THE_DRAGONFLY: [&str; 14] = [
    "routing.algorithm=minimal --traffic group-shift --load 1",
    "routing.algorithm=valiant --traffic group-shift --load 0.45",
    "routing.algorithm=ugal-l --traffic group-shift --load 0.35",
    "--traffic group-shift --load 0.35",
    "--traffic group-shift --load 1",
    "--traffic group-shift:4 --load 1",
    "router.vcs=4 --traffic group-shift:4 --load 1",
    "router.vcs=4 --load 1",
    "--load 0.7",
    "--load 0.1",
    "routing.algorithm=minimal --load 0.1",
    "router.queueing=voq --load 1",
    "--load 1",
    "router.queueing=voq --traffic group-shift --load 1",
];

/// These take the built-in spec's 4 VCs of 16 flits.
const AT_FULL_LOAD: [&str; 8] = [
    "topology.kind=crossbar topology.ports=16 router.queueing=vc",
    "topology.kind=crossbar topology.ports=16 router.queueing=voq",
    "topology.kind=mesh topology.dims=[8,8]",
    "topology.kind=torus topology.dims=[8,8]",
    "topology.kind=fat-tree topology.arity=4 topology.levels=3 routing.algorithm=minimal-adaptive",
    "topology.kind=flattened-butterfly topology.dims=[4,4] routing.algorithm=dal",
    "topology.kind=ring topology.routers=8 --traffic tornado",
    "topology.kind=ring topology.routers=8 --traffic tornado routing.algorithm=ugal",
];

pub fn print() {
    println!("accepted  doubled  latency  flitsmith sim --warmup {WARMUP} ...");
    let large = ON_THE_DRAGONFLY.map(|arguments| format!("{DRAGONFLY} {arguments}"));
    for arguments in
        large.into_iter().chain(AT_FULL_LOAD.map(|line| format!("{line} --load 1 --cycles 50000")))
    {
        let [once, twice] =
            [1, 2].map(|n| run(&format!("sim {arguments} --warmup {}", n * WARMUP)));
        let [accepted, doubled] = [&once, &twice].map(|result| number(result, "/accepted"));
        let latency = number(&once, "/latency/mean");
        println!("{accepted:8.4} {doubled:8.4} {latency:8.1}  {arguments}");
    }
}
