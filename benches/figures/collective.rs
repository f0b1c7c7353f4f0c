//! Collectives against recursive doubling, their rate, and the float adders against the host's.

use crate::{number, run};

const RUNS: [&str; 6] = [
    "",
    "examples/large/dragonfly1056.toml",
    "examples/large/dragonfly1056.toml --load 0.4",
    "--words 10000",
    "topology.kind=crossbar topology.ports=2 --type f32 --words 10000000 --engine rtl",
    "topology.kind=crossbar topology.ports=2 --type f64 --words 10000000 --engine rtl",
];

pub fn print() {
    println!("   latency  baseline   rate  wrong  flitsmith collective ...");
    for arguments in RUNS {
        let result = run(&format!("collective {arguments}"));
        let [latency, rate, wrong] =
            ["/latency_cycles", "/flits_per_cycle", "/wrong"].map(|key| number(&result, key));
        let baseline =
            result["baseline_latency_cycles"].as_f64().map_or("".into(), |it| format!("{it:.1}"));
        println!("{latency:10.1} {baseline:>9} {rate:6.3} {wrong:6}  {arguments}");
    }
}
