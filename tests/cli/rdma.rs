//! RDMA interfaces.

use crate::streams::passes_for;
use crate::user::{REPOSITORY, User, cases, number};
use serde_json::Value;

const CLUSTER: &str = "examples/rdma.toml";
const PAIR: &str = "name=fabric topology.kind=mesh topology.dims=[2] 'endpoint=[{protocol=\"rdma\"},{protocol=\"rdma\"}]'";
/// A run passes only if the values that were fetched are those from 0 up, each once.
const COUNTER: &str = "--op fetch-add --traffic hotspots:0 link.retry=true";
const FAULTS: [&str; 4] = ["", "--ber 1e-4", "--fail-link 1:5@5003", "--reset-router 5@7001"];

/// A run in which so many operations end as they should.
fn ends_well(count: u64, arguments: &str) -> Value {
    let run = User::new().json(&format!("rdma {arguments}"));
    assert_eq!((&run["results_checked"], &run["failed"]), (&count.into(), &0.into()), "{run}");
    run
}

#[test]
fn each_value_of_a_counter_is_fetched_once_whatever_fails() {
    let cycles = FAULTS.map(|fault| {
        let run = ends_well(8_000, &format!("{CLUSTER} {COUNTER} --count 1000 {fault}"));
        number(&run, "/background/total_cycles")
    });
    assert!(cycles[2].min(cycles[3]) > cycles[0] + 1_000.0, "no packet was lost: {cycles:?}");
}

#[test]
#[ignore = "builds eight interfaces"]
fn the_same_holds_in_lockstep() {
    for fault in FAULTS {
        ends_well(8_000, &format!("{CLUSTER} {COUNTER} --count 1000 {fault} --lockstep"));
    }
}

#[test]
fn every_operation_and_refusal_agrees_in_lockstep_across_a_cut() {
    let faults = "link.retry=true --stall 0.2 --ber 1e-5 --fail-link 0:1@9000-9900";
    let run = ends_well(
        600,
        &format!("{PAIR} {faults} --op all --bytes 9000 --count 300 --in-flight 4 --lockstep"),
    );
    assert_eq!(run["statuses"].as_object().unwrap().len(), 10, "{run}");
}

fn leaves_the_memories_right(arguments: &str) {
    ends_well(
        1_600,
        &format!("{CLUSTER} --op all --bytes 65536 --count 200 --in-flight 8 {arguments}"),
    );
}

cases! { leaves_the_memories_right:
    sprayed => "",
    under_resets_and_cuts => "--reset-router 4@9000 --reset-router 5@50000 --fail-link 2:4@20000 --stall 0.1",
    with_congestion_control => "congestion.control=true --traffic hotspot:3:0.7",
    on_a_narrow_fabric => "router.data_bits=32 routing.algorithm=ugal",
    on_a_wide_one => "router.data_bits=256 router.end_to_end_crc=true",
}

#[test]
#[ignore = "moves 600 MB"]
fn a_hundred_thousand_transfers_leave_the_memories_right() {
    ends_well(100_000, &format!("{CLUSTER} --op mixed --bytes 65536 --count 12500 --in-flight 4"));
}

#[test]
fn an_operation_on_a_target_that_is_gone_ends_in_an_error() {
    let line = format!(
        "rdma {PAIR} link.retry=true endpoint[0].timeout=512 --traffic outcast:0 --bytes 64"
    );
    let run = User::new().json(&format!("{line} --count 20 --fail-link 0:1@1500"));
    assert!(number(&run, "/statuses/timeout") > 0.0 && run["wrong"] == 0, "{run}");
}

#[test]
fn long_transfers_fill_a_link_both_ways() {
    for (op, least) in [("put", 0.9), ("get", 0.9), ("send", 0.85)] {
        let run =
            ends_well(10, &format!("{PAIR} --op {op} --bytes 65536 --count 5 --traffic shift:1"));
        assert!(number(&run, "/bytes_per_cycle") > least * 8.0, "{op}: {run}");
    }
}

#[test]
fn a_short_put_takes_at_most_twelve_cycles_more_than_a_frame() {
    let route = format!("{CLUSTER} --traffic shift:2");
    let frame = User::new()
        .figure(&format!("sim {route} endpoint=[] --packet-flits 1 --load 0.001"), "/latency/mean");
    assert!(number(&ends_well(800, &route), "/latency_cycles") <= frame + 12.0);
}

#[test]
fn a_workload_runs_over_rdma() {
    let user = User::new();
    user.write("job.toml", "[[job]]\nendpoints = 8\npattern = 'alltoall'\nbytes = 5000");
    let [over_rdma, plain] = [("rdma", ""), ("sim", "endpoint=[]")].map(|(command, keys)| {
        user.json(&format!("{command} {CLUSTER} {keys} --workload job.toml"))
    });
    assert_eq!(over_rdma["messages"], plain["messages"]);
    assert!(number(&over_rdma, "/total_cycles") > number(&plain, "/total_cycles"));
}

#[test]
fn verify_sees_an_edit_to_an_interface() {
    let user = User::new();
    user.json(&format!("gen {PAIR} router.data_bits=32 -o out"));
    let verify = "verify --rtl out --warmup 0 --cycles 100";
    assert_eq!(user.json(&format!("{verify} --lint"))["rdma_results"], 200);
    user.edit("out/rtl/fabric_rdma_regions.v", "STATUS_BAD_KEY = 3'd1", "STATUS_BAD_KEY = 3'd0");
    assert!(user.exits(1, verify)["error"].as_str().unwrap().contains("RDMA interface"));
}

fn is_refused((arguments, piece): (&str, &str)) {
    let complaint = User::new().complaint(2, &format!("rdma {arguments}"));
    assert!(complaint.contains(piece), "{complaint}");
}

cases! { is_refused:
    an_unknown_operation => ("examples/rdma.toml --op fetchadd", "fetch-add"),
    an_odd_atomic => ("examples/rdma.toml --op fetch-add --bytes 6", "4 or 8"),
    a_load => ("examples/rdma.toml --load 0.5", "--in-flight"),
    another_width => ("examples/rdma.toml endpoint[0].data_bits=32", "64 bits"),
    a_fabric_without_one => ("examples/soc.toml", "protocol"),
}

fn passes_with_outside_memories(operations: &str) {
    passes_for(User::new().with("OPERATIONS", operations), "rdma", PAIR);
}

#[test]
fn outside_memories_hold_what_they_should() {
    passes_with_outside_memories("8");
}

#[test]
#[ignore = "takes minutes in Icarus"]
fn they_do_after_a_thousand_operations() {
    passes_with_outside_memories("1000");
}

fn the_risc_v_cores_agree(target: &str, counter: usize) {
    // Make cannot have blanks in a path.
    let (program, build) = (env!("CARGO_BIN_EXE_flitsmith"), tempfile::tempdir().unwrap());
    let variables = format!("FLITSMITH='{program}' BUILD='{}'", build.path().display());
    let printed = User::new()
        .tool(".", &format!("make -C '{REPOSITORY}/examples/riscv/rdma' {variables} {target}"));
    let line = format!("The counter is at {counter}, and the cells are right.");
    assert!(printed.contains(&line), "{printed}");
}

#[test]
fn the_risc_v_cores_agree_across_two_boards() {
    the_risc_v_cores_agree("two-boards", 20);
}

#[test]
#[ignore = "takes two minutes"]
fn they_do_on_a_ring_of_four() {
    the_risc_v_cores_agree("four-boards", 40);
}
