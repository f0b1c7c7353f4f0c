//! The saturation that `sweep` finds with its default flags, beside that from runs ten times as long.

use crate::{number, run};

const NETWORKS: [&str; 5] = [
    "topology.kind=ring topology.routers=8 routing.algorithm=ugal",
    "topology.kind=mesh topology.dims=[4,4]",
    "topology.kind=torus topology.dims=[4,4] routing.algorithm=minimal-adaptive",
    "topology.kind=fat-tree topology.arity=4 topology.levels=2",
    "routing.algorithm=ugal-l",
];
const TRAFFIC: [&str; 4] = ["uniform", "bit-complement", "hotspot:1:0.1", "worst-case"];

pub fn print() {
    let work = tempfile::tempdir().expect("there is room for a folder");
    println!("default  longer  flitsmith ...");
    for (network, traffic) in
        NETWORKS.iter().flat_map(|network| TRAFFIC.map(|traffic| (network, traffic)))
    {
        let line = format!("sweep {network} --traffic {traffic}");
        let [default, longer] = ["", "--warmup 10000 --cycles 50000"].map(|flags| {
            number(
                &run(&format!("{line} {flags} -o {}", work.path().display())),
                "/curves/0/saturation",
            )
        });
        println!("{default:7.2} {longer:7.2}  {line}");
    }
}
