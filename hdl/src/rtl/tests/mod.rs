//! The emitted Verilog must compute what the Rust computes.

mod bodies;
mod expressions;

use crate::Emitter;
use crate::rtl::prelude::*;
use rust_hdl_core::block::Block;
use std::fmt::Write;
use std::process::Command;

/// Lets a block's signals settle in Rust.
fn settle(block: &mut impl Block) {
    assert!(rust_hdl_core::simulate::simulate(block, 100), "the block does not settle");
}

/// Runs a block's Verilog in Icarus. For each list of inputs, gives its outputs side by side.
pub(crate) fn in_icarus(block: &dyn Block, vectors: &[Vec<(&str, Word)>]) -> Vec<Word> {
    let mut emitter = Emitter::new("test");
    let top = emitter.emit(block, "dut").unwrap().clone();
    let (mut bench, mut outputs) = (String::from("module bench;\n"), Vec::new());
    for port in &top.ports {
        let kind = if port.is_input { "reg" } else { "wire" };
        writeln!(bench, "{kind} [{}:0] {};", port.width - 1, port.name).unwrap();
        outputs.extend((!port.is_input).then_some(port.name.as_str()));
    }
    outputs.reverse();
    let ties: Vec<_> = top.ports.iter().map(|port| port.name.as_str()).collect();
    writeln!(bench, "{} dut({});\ninitial begin", top.name, ties.join(", ")).unwrap();
    for vector in vectors {
        for (name, value) in vector.iter().filter(|(name, _)| ties.contains(name)) {
            writeln!(bench, "{name} = {}'h{:x};", value.bits(), value.value()).unwrap();
        }
        writeln!(bench, "#1 $display(\"%b\", {{{}}});", outputs.join(", ")).unwrap();
    }
    let design: String = emitter.modules().iter().map(|module| module.text.as_str()).collect();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("all.v"), format!("{design}{bench}end\nendmodule\n"))
        .unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).current_dir(&folder).output();
        let output = output.unwrap_or_else(|error| panic!("{program}: {error}; run `make tools`"));
        assert!(output.status.success(), "{}\n{design}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run("iverilog", &["-g2005", "all.v"]);
    let word = |line: &str| {
        let value = num_bigint::BigUint::parse_bytes(line.as_bytes(), 2);
        bits(value.unwrap_or_else(|| panic!("{line} has an X:\n{design}")), line.len())
    };
    run("vvp", &["a.out"]).lines().map(word).collect()
}
