//! The Verilog in other people's tools.

use crate::user::{User, cases, files_in};

/// Verilator warns of a port with such a name, but only in a module that it does not inline.
const CPP_WORDS: &str = "abort auto bool catch char complex delete deque double far float friend huge inline \
    interrupt iterator list long map near operator override private public queue reference register \
    requires set short stack switch template vector";
const LARGEST_EXAMPLE: &str = "examples/slimfly.toml";

fn is_clean(arguments: &str) {
    let user = User::new();
    let top = user.json(&format!("gen -o out {arguments}"))["top"].as_str().unwrap().to_string();
    let files = user.read("out/files.f");
    for file in files.lines() {
        let text = user.read(&format!("out/{file}"));
        assert!(!text.contains("lint_off"));
        let is_port =
            |line: &&str| ["    input ", "    output "].iter().any(|it| line.starts_with(it));
        for port in text.lines().filter(is_port) {
            let mut words = port.split("//").next().unwrap().split([' ', ',']);
            assert!(!words.any(|it| CPP_WORDS.split(' ').any(|cpp| cpp == it)), "{file}: {port}");
            assert!(
                port.split_once("// ").is_some_and(|(_, comment)| comment.len() > 5),
                "{file}: {port}"
            );
        }
        let has_logic =
            ["always", "?", "&", "|", "^", "+", "~", "==", " (\n        ."].iter().any(|it| {
                text.lines()
                    .filter(|line| !line.contains("//"))
                    .collect::<Vec<_>>()
                    .join("\n")
                    .contains(it)
            });
        assert!(has_logic && !file.contains("_v2"), "{file}");
    }
    let lint = user.tool("out", "verilator --lint-only -Wall -f files.f");
    assert!(!lint.contains("%Warning"), "{lint}");
    assert_eq!(
        user.tool(
            "out",
            &format!("iverilog -g2005 -Wall -DFLITSMITH_ASSERTIONS -f files.f tb/{top}_tb.v")
        ),
        ""
    );
    assert!(user.tool("out", "vvp a.out").starts_with("PASS"));
    let script = format!(
        "read_verilog {}; hierarchy -check -top {top}; proc; check -assert; \
         select -assert-none t:$dlatch t:$adlatch t:$sr",
        files.replace('\n', " ")
    );
    assert_eq!(user.tool("out", &format!("yosys -q -p '{script}'")), "");
}

cases! { is_clean:
    radix_2 => "topology.kind=crossbar topology.ports=2 router.vcs=1 router.data_bits=8 router.buffer_flits=2",
    radix_33 => "topology.kind=crossbar topology.ports=33 router.vcs=2 router.buffer_flits=5",
    radix_64 => "topology.kind=crossbar topology.ports=64 router.vcs=1 router.data_bits=8",
    most_vcs_and_bits => "topology.kind=ring topology.routers=4 router.vcs=16 router.data_bits=512 router.buffer_flits=5",
    block_ram => "topology.kind=mesh topology.dims=[3,2] topology.endpoints_per_router=3 router.vcs=1 \
        router.memory=block router.buffer_flits=2 link.latency=4",
    ugal_on_a_tree => "topology.kind=fat-tree topology.arity=2 topology.levels=2 routing.algorithm=ugal",
    ecmp_with_voq => "topology.kind=mesh topology.dims=[2,2] routing.algorithm=ecmp router.queueing=voq router.vcs=2",
    a_clock_called_core => "examples/ring.toml 'endpoint=[{clock=\"core\"}]'",
    one_router => "--router-id 7 routing.algorithm=ugal",
}

#[test]
fn every_example() {
    // A fabric with RDMA has no test bench; `verify --lint` checks one in its own tests.
    let apart = ["examples/rdma.toml", LARGEST_EXAMPLE];
    for example in files_in("examples").iter().filter(|it| !apart.contains(&it.as_str())) {
        is_clean(example);
    }
}

#[test]
#[ignore = "takes half a minute in Icarus"]
fn the_largest_example() {
    is_clean(LARGEST_EXAMPLE);
}

#[test]
fn a_mesh_of_sixteen_takes_at_most_forty_modules() {
    let user = User::new();
    for spec in ["examples/mesh.toml -o out", "topology.kind=mesh topology.dims=[4,4] -o out"] {
        user.json(&format!("gen {spec}"));
        assert!(user.read("out/files.f").lines().count() <= 40, "{}", user.read("out/files.f"));
    }
}

#[test]
fn an_assertion_names_the_module_and_the_rule_that_is_broken() {
    let user = User::new();
    user.json("gen -o out name=f topology.kind=crossbar topology.ports=3");
    user.edit("out/rtl/f_egress.v", "rx_credit_valid = credit", "rx_credit_valid = 1'b1");
    user.tool("out", "iverilog -g2005 -DFLITSMITH_ASSERTIONS -f files.f tb/f_tb.v");
    let log = user.tool("out", "sh -c 'vvp -n a.out || true'");
    assert!(
        log.contains("router.columns_0_outputs_")
            && log.contains("No more credits return than were spent."),
        "{log}"
    );
}

#[test]
fn the_test_bench_fails_on_a_broken_fabric() {
    let user = User::new();
    user.json("gen -o out name=f topology.kind=crossbar topology.ports=3");
    user.edit("out/rtl/f_egress.v", "m_axis_tlast = beat_last", "m_axis_tlast = ~beat_last");
    user.tool("out", "iverilog -g2005 -f files.f tb/f_tb.v");
    assert!(user.tool("out", "sh -c '! vvp a.out'").contains("FAIL"));
}

#[test]
#[ignore = "takes a minute"]
fn every_kind_of_topology_passes_lint_and_lockstep() {
    let small = [
        "hypercube topology.dimensions=2",
        "slimfly topology.q=3",
        "torus topology.dims=[3,3]",
        "hyperx topology.dims=[2,2]",
        "megafly",
        "butterfly",
        "multi-fat-tree",
        "leaf-spine",
        "clos",
        "jellyfish",
        "xpander",
        "random-shortcut",
        "skywalk topology.cycles_per_cabinet=0",
        "dcell",
        "bcube",
        "dragonfly topology.group_dims=[2,2] topology.groups=3 topology.links_per_pair=2 topology.global_links=1",
    ];
    let user = User::new();
    for line in small {
        let (kind, keys) = line.split_once(' ').unwrap_or((line, ""));
        user.write("spec", user.run(&format!("init {kind}")).stdout);
        let verdict = user.json(&format!("verify spec {keys} name=f router.data_bits=8 router.vcs=2 router.buffer_flits=5 --lint --warmup 0 --cycles 100"));
        assert_eq!(verdict["mismatches"], 0);
    }
}
