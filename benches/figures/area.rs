//! Routers placed and routed on the ECP5-85F, and the collective engine after synthesis.

use crate::{number, run};

/// A spec of `examples/cost` with any other keys, and the flags that name its router.
const ROUTERS: [(&str, &str); 9] = [
    ("ports5.toml", "--router-id 5"),
    ("ports8.toml", "--router-id 5"),
    ("ports16.toml", "--router-id 27"),
    ("crossbar16.toml", "--router-id 0"),
    ("node8.toml", "--router-id 9 --whole-node"),
    ("node16.toml", "--router-id 9 --whole-node"),
    ("ports5.toml router.pipeline=3", "--router-id 5"),
    ("ports5.toml router.pipeline=2", "--router-id 5"),
    ("ports5.toml router.pipeline=1", "--router-id 5"),
];
const ENGINES: [(&str, &str); 6] = [
    ("sum", "i32"),
    ("and,or,xor", "u32"),
    ("sum,min,max", "i32,i64"),
    ("minloc,maxloc", "i32"),
    ("sum", "f32"),
    ("sum,min,max", "f64"),
];

fn synth(arguments: &str) -> serde_json::Value {
    let folder = tempfile::tempdir().expect("there is room for a folder");
    run(&format!("synth {arguments} --board ulx3s-85f -o {}", folder.path().display()))
}

pub fn print() {
    println!("   LUTs  blocks     MHz accepts latency Gbit/s per 1,000 LUTs");
    for (spec, router) in ROUTERS {
        let spec = format!("examples/cost/{spec}");
        let cost = synth(&format!("{spec} {router}"));
        let [luts, blocks, mhz, bits] = ["/luts", "/brams", "/fmax_mhz", "/spec/router/data_bits"]
            .map(|key| number(&cost, key));
        let sim = |load| run(&format!("sim {spec} --load {load} --warmup 10000 --cycles 30000"));
        let (accepted, latency) =
            (number(&sim(1.0), "/accepted"), number(&sim(0.1), "/latency/mean"));
        let sizes = run(&format!("check {spec}"));
        let endpoints = number(&sizes, "/endpoints") / number(&sizes, "/routers");
        let worth = accepted * endpoints * bits * mhz / luts;
        println!(
            "{luts:7} {blocks:7} {mhz:7.1} {accepted:7.3} {latency:7.1} {worth:7.2}  {spec} {router}"
        );
    }
}

pub fn print_engines() {
    println!("   LUTs     FFs  operations and types");
    for (ops, types) in ENGINES {
        let cost = synth(&format!(
            "topology.kind=ring topology.routers=3 topology.endpoints_per_router=2 router.vcs=1 collective.trees=1 collective.ops={ops} collective.types={types} --router-id 0 --synth-only"
        ));
        println!(
            "{:7} {:7}  {ops}; {types}",
            number(&cost, "/by_part/collectives/luts"),
            number(&cost, "/by_part/collectives/ffs")
        );
    }
}
