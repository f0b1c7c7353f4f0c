//! A generated folder in a user's design and build system.

use crate::crossings::unprotected;
use crate::user::{REPOSITORY, User};

const SMALL: &str = "topology.kind=crossbar topology.ports=2 router.vcs=1 router.data_bits=8";

#[test]
#[ignore = "takes up to a minute"]
fn every_crossing_is_a_primitive_and_verify_sees_an_edit_to_one() {
    let user = User::new();
    user.json("gen examples/soc.toml -o out");
    let clock_of = |port: &str| {
        let has = |names: &[&str]| names.iter().any(|name| port.contains(name));
        Some(
            if has(&["memory_", "dram", "dma"]) {
                "memory_clk"
            } else if has(&["io_", "camera", "display", "uart"]) {
                "io_clk"
            } else {
                "clk"
            }
            .into(),
        )
    };
    assert_eq!(unprotected(&user, "soc", clock_of), [""; 0]);
    user.edit("out/rtl/soc_crossing_in_256.v", "^ to_writer_safe", "^ fetched_gray");
    assert!(!unprotected(&user, "soc", clock_of).is_empty());
    assert!(
        user.exits(1, "verify --rtl out --cycles 100")["mismatch"]["field"]
            .as_str()
            .unwrap()
            .ends_with("tready")
    );
    assert!(
        user.read("out/soc_addresses.h").contains("#define SOC_ADDR_DMA 3u")
            && user.read("out/crossings.xdc").contains("memory_clk")
    );
}

#[test]
fn fusesoc_lints_and_simulates() {
    let user = User::new();
    user.json(&format!("gen {SMALL} name=f -o out"));
    user.tool(".", "fusesoc --cores-root out run --target lint flitsmith:fabric:f");
    assert!(
        user.tool(".", "fusesoc --cores-root out run --target sim flitsmith:fabric:f")
            .contains("PASS")
    );
}

#[test]
fn a_litex_design_builds_for_the_ulx3s() {
    let user = User::new();
    user.json(&format!(
        "gen {SMALL} 'endpoint=[{{name=\"source\"}},{{name=\"leds\"}}]' name=blink -o out"
    ));
    // LiteX writes absolute paths unquoted, and YoWASP cannot see all of them.
    for tool in ["yosys", "nextpnr-ecp5", "ecppack"] {
        user.script(
            &format!("bin/{tool}"),
            &format!("sed -i \"s|${{PWD%/*}}|..|g\" top.ys; exec yowasp-{tool} \"$@\""),
        );
    }
    let path = format!("{}:{}", user.path("bin").display(), std::env::var("PATH").unwrap());
    let user =
        user.with("PATH", path).with("PYTHONPATH", "out").with("PYTHONDONTWRITEBYTECODE", "1");
    user.tool(".", &format!("python3 '{REPOSITORY}/examples/litex/ulx3s.py'"));
    assert!(
        user.path("build/top.bit").exists()
            && user.read("build/top.v").contains("s_axis_source_tdest")
    );
}

#[test]
fn xilinx_synthesis_maps_the_buffers_to_ram() {
    let user = User::new();
    user.json(&format!("gen {SMALL} 'endpoint=[{{largest_frame=2000}}]' name=f -o out"));
    let sources = user.read("out/files.f").replace('\n', " ");
    let checks =
        "select -assert-min 1 t:RAMB*; select -assert-min 4 t:RAM32M; select -assert-max 300 t:FD*";
    user.tool(
        "out",
        &format!("yosys -q -p 'read_verilog {sources}; synth_xilinx -flatten -top f; {checks}'"),
    );
}

#[test]
fn two_fabrics_compile_in_one_design_from_their_templates() {
    let user = User::new();
    user.json("gen examples/soc.toml -o a");
    user.json("gen examples/soc.toml name=other router.data_bits=32 link.retry=true -o b");
    let includes = ["a/soc", "b/other"]
        .map(|stem| format!("`include \"{stem}_addresses.vh\"\n`include \"{stem}.veo\"\n"));
    user.write("both.v", format!("`timescale 1ns / 1ps\nmodule both;\n{}wire [2:0] ids = `SOC_ADDR_CPU ^ `OTHER_ADDR_DMA;\nendmodule\n", includes.concat()));
    assert_eq!(user.tool(".", "sh -c 'iverilog -g2005 -s both both.v a/rtl/*.v b/rtl/*.v'"), "");
    user.write("list.tcl", "source a/files.tcl\nforeach f $soc_files { yosys read_verilog $f }\nyosys hierarchy -check -top soc\n");
    user.tool(".", "yosys -q -c list.tcl");
}
