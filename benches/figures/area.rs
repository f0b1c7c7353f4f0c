//! Routers placed and routed on the ECP5-85F, and the collective engine after synthesis.

use crate::{number, run};

const ROUTERS: [&str; 7] = [
    "ports5.toml --router-id 5",
    "ports5.toml --router-id 5 router.allocation=single-cycle",
    "ports5.toml --router-id 5 router.allocation=single-cycle router.pipeline=1",
    "ports8.toml --router-id 5",
    "ports16.toml --router-id 27",
    "ports32.toml --router-id 0 topology.ports=24",
    "ports32.toml --router-id 0 --synth-only",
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
    println!("   LUTs     FFs     MHz  flitsmith synth examples/cost/...");
    for arguments in ROUTERS {
        let cost = synth(&format!("examples/cost/{arguments}"));
        println!(
            "{:7} {:7} {:7.1}  {arguments}",
            number(&cost, "/luts"),
            number(&cost, "/ffs"),
            cost["fmax_mhz"].as_f64().unwrap_or(0.0)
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
