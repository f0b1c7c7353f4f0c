//! Collectives in the routers. Each result is checked against the host's arithmetic.

use crate::user::{REPOSITORY, User, cases, number};
use serde_json::{Value, json};

const EVERYTHING: &str = "collective.ops=sum,min,max,minloc,maxloc,and,or,xor \
    collective.types=i32,u32,i64,u64,f32,f64";

fn right(arguments: &str) -> Value {
    let result = User::new().json(&format!("collective {arguments}"));
    assert!(result["wrong"] == 0 && number(&result, "/results_checked") > 0.0);
    result
}

fn every_operation_is_right_on_both_engines(topology: &str) {
    let run =
        format!("{topology} {EVERYTHING} --op all --type all --count 80 --words 3 --load 0.3");
    let [model, both] = ["", "--lockstep"].map(|engine| right(&format!("{run} {engine}")));
    assert_eq!((&model["digest"], &model["operations"]), (&both["digest"], &json!(80)));
}

cases! { every_operation_is_right_on_both_engines:
    a_dragonfly => "examples/dragonfly.toml link.global.latency=3",
    a_slim_fly => "topology.kind=slimfly topology.q=3 topology.endpoints_per_router=1 router.vcs=2",
    a_fat_tree => "topology.kind=fat-tree topology.arity=2 topology.levels=2 router.vcs=1",
    an_imported_graph => "examples/petersen.edges",
}

#[test]
fn the_float_adders_agree_with_the_host() {
    let pair =
        "topology.kind=crossbar topology.ports=2 collective.ops=sum collective.types=f32,f64";
    for datatype in ["f32", "f64"] {
        let result = right(&format!("{pair} --type {datatype} --words 200000 --engine rtl"));
        assert_eq!(result["results_checked"], 400_000);
    }
}

#[test]
fn a_float_sum_does_not_depend_on_timing() {
    let run = |seed: u32| {
        let timing =
            format!("--seed {seed} --skew {} --load {}", 3 * seed, f64::from(seed) / 200.0);
        right(&format!("--type f32 --words 16 --count 2 --warmup 50 {timing}"))["digest"].take()
    };
    let first = run(1);
    (2..=100).for_each(|seed| assert_eq!(run(seed), first));
}

#[test]
fn an_allreduce_beats_recursive_doubling_idle_or_loaded() {
    let run = |load| right(&format!("examples/large/dragonfly1056.toml --count 3 --load {load}"));
    let (idle, loaded) = (run(0.0), run(0.4));
    let latency = |result| number(result, "/latency_cycles");
    assert!(number(&idle, "/baseline_latency_cycles") >= 3.0 * latency(&idle));
    assert!(latency(&loaded) <= 1.5 * latency(&idle));
}

#[test]
fn a_vector_streams() {
    assert!(number(&right("--words 10000"), "/flits_per_cycle") >= 0.9);
}

#[test]
fn eight_trees_share_a_saturated_fabric_with_bit_errors() {
    let run = "collective.trees=8 link.retry=true --ber 1e-4 --load 1 --words 20 --in-flight 4";
    assert!(number(&right(run), "/background/retries") > 100.0);
}

#[test]
fn faults_come_back_as_a_status_and_the_tree_works_again() {
    let missing = right("collective.timeout=200 --missing 17");
    let fault = &missing["faults"][0];
    assert_eq!(
        json!([fault["status"], fault["router"], fault["port"]]),
        json!([["timeout"], 8, 1])
    );
    let disagreeing = right("--disagree 5");
    assert_eq!(disagreeing["faults"][0]["status"], json!(["mismatch"]));
    for rank in [0, 1, 2] {
        let line = format!(
            "topology.kind=mesh topology.dims=[3] --disagree {rank} --op barrier --type f64"
        );
        assert_eq!(right(&line)["faults"].as_array().unwrap().len(), 1, "{line}");
    }
    assert_eq!([&missing["operations"], &disagreeing["operations"]], [20, 20]);
    assert!(number(&right("--count 100"), "/overflows") > 0.0);
}

#[test]
fn a_reroute_rebuilds_the_trees() {
    let spec = "examples/ring.toml management.writable_tables=true collective.trees=2 collective.timeout=100";
    let cuts = "--fail-link 0:1@1200-3000 --fail-link 2:3@4000 --cycles 5000 --load 0.2";
    let result = right(&format!("{spec} {cuts} --lockstep"));
    assert_eq!(result["background"]["recovery"]["reroutes"].as_array().unwrap().len(), 3);
    assert_eq!(result["faults"][0]["status"], json!(["timeout"]));
}

#[test]
fn the_example_logic_gets_its_total() {
    let user = User::new();
    user.json("gen examples/collective.toml -o .");
    user.tool(".", &format!("iverilog -f files.f '{REPOSITORY}/examples/collective/total.v'"));
    assert_eq!(user.tool(".", "vvp a.out").matches("sum 46, status 0").count(), 4);
}

/// This seed's burst has a listener to a broadcast ask for an operation that does not exist.
#[test]
fn a_listener_that_slips_hears_of_the_fault() {
    let spec = "topology.kind=crossbar topology.ports=3 router.vcs=1 router.data_bits=32";
    let trees = "collective.trees=1 collective.ops=sum collective.types=u32,i32";
    let verdict =
        User::new().json(&format!("verify {spec} {trees} --seed 3 --cycles 200 --warmup 0"));
    assert_eq!(verdict["mismatches"], 0);
}
