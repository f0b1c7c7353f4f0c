//! Runs in which something breaks. A run that exits 0 has also got every credit back.

use crate::user::{User, cases, number};
use serde_json::{Value, json};

/// Runs in lockstep, and checks that the model alone gives the same.
pub fn on_both_engines(arguments: &str) -> Value {
    let user = User::new();
    let [verdict, model] =
        ["verify", "sim"].map(|command| user.json(&format!("{command} {arguments}")));
    for key in ["packets", "recovery", "retries", "latency"] {
        assert_eq!(verdict[key], model[key], "{key}");
    }
    assert_eq!(verdict["recovery"]["credits_restored"], true);
    assert_eq!(verdict["packets"]["corrupted"], 0);
    verdict
}

fn survives_a_cut(topology: &str) {
    let run = "management.writable_tables=true router.data_bits=16 --packet-flits 1,12 --warmup 0 --cycles 3000";
    let result = on_both_engines(&format!("{topology} {run} --fail-link 0:1@500"));
    let reroutes = &result["recovery"]["reroutes"];
    assert_eq!(
        (reroutes.as_array().unwrap().len(), &reroutes[0]["dead_links"]),
        (1, &json!([[0, 1]]))
    );
    assert!(number(reroutes, "/0/resumed_at") < 2500.0 && number(&result, "/packets/lost") > 0.0);
    assert_eq!(result["packets"]["lost"], result["recovery"]["dropped"]);
}

cases! { survives_a_cut:
    a_dragonfly => "",
    a_slim_fly => "topology.kind=slimfly topology.q=3 topology.endpoints_per_router=1",
    a_torus => "topology.kind=torus topology.dims=[4,4] router.vcs=2",
}

fn a_split_names_who_is_cut_off_and_a_cable_that_returns_is_used_again(cycles: usize) {
    let spec = format!("examples/reliable.toml router.pipeline={cycles}");
    let cuts = "--fail-link 0:1@500-3000 --fail-link 1:2@1500";
    let result = on_both_engines(&format!("{spec} --load 0.6 --packet-flits 2,30 {cuts}"));
    let reroutes = result["recovery"]["reroutes"].as_array().unwrap();
    assert_eq!(
        json!(reroutes.iter().map(|it| &it["cut_off"]).collect::<Vec<_>>()),
        json!([[], [1], []])
    );
    assert_eq!(result["packets"]["lost"], result["recovery"]["dropped"]);
    assert!(number(&result, "/packets/flagged") > 0.0);
}

cases! { a_split_names_who_is_cut_off_and_a_cable_that_returns_is_used_again:
    in_a_single_cycle => 3,
    when_pipelined => 4,
}

#[test]
fn one_vc_falls_back_to_updown() {
    let spec =
        "topology.kind=mesh topology.dims=[4,4] router.vcs=1 management.writable_tables=true";
    let result = User::new()
        .json(&format!("sim {spec} --load 0.5 --fail-link 5:6@1000 --fail-link 9:10@1000"));
    assert_eq!(result["recovery"]["reroutes"][0]["updown"], true);
}

#[test]
fn links_come_back_after_one_side_is_reset() {
    let result = on_both_engines(
        "examples/reliable.toml --load 0.9 --packet-flits 25 --reset-router 2@1500",
    );
    assert!((1.0..30.0).contains(&number(&result, "/packets/lost")));
    assert!(number(&result, "/accepted_min_source") > 0.3);
}

#[test]
fn a_link_that_is_cut_in_any_cycle_of_its_handshake_comes_up_later() {
    let user = User::new();
    for cycle in 0..12 {
        let result = user.json(&format!(
            "verify examples/reliable.toml --warmup 0 --cycles 2000 --fail-link 0:1@{cycle}-900"
        ));
        assert_eq!(result["recovery"]["reroutes"][1]["dead_links"], json!([]), "{cycle}");
    }
}

#[test]
fn fec_agrees_on_both_engines_and_leaves_retry_only_the_long_bursts() {
    let pair = "topology.kind=mesh topology.dims=[2] router.data_bits=32 router.vcs=1 management.enabled=true link.fec=true";
    let retries = |burst| {
        number(
            &on_both_engines(&format!(
                "{pair} --ber 2e-4 --error-burst {burst} --load 1 --cycles 5000"
            )),
            "/retries",
        )
    };
    assert!(10.0 * retries(4) < retries(9));
}

#[test]
fn fec_keeps_most_of_the_throughput_at_one_wrong_bit_in_a_thousand() {
    let accepted = |keys: &str| {
        User::new().figure(
            &format!(
                "sim link.retry=true link.latency=10 {keys} --load 1 --warmup 2000 --cycles 5000"
            ),
            "/accepted",
        )
    };
    let [clean, with, without] = ["", "link.fec=true --ber 1e-3", "--ber 1e-3"].map(accepted);
    assert!(with > 0.8 * clean && without < 0.4 * clean, "{clean} {with} {without}");
}

#[test]
fn single_upsets_are_corrected_and_double_ones_flagged() {
    let singles = on_both_engines("examples/reliable.toml --load 0.5 --upsets 0.2");
    assert!(number(&singles, "/recovery/corrected") > 500.0 && singles["packets"]["lost"] == 0);
    let doubles =
        on_both_engines("examples/reliable.toml --load 0.5 --double-upsets 0.02 --cycles 5000");
    assert!(number(&doubles, "/packets/flagged") > 10.0);
    assert!(number(&doubles, "/recovery/uncorrected") >= number(&doubles, "/packets/lost"));
}

#[test]
fn a_wrong_bit_in_every_word_of_every_ram_does_no_harm() {
    let user = User::new();
    let files = user.json("gen examples/reliable.toml router.queueing=voq -o out")["files"].take();
    let rams = files
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str)
        .filter(|f| f.contains("_lut_ram_") || f.contains("_block_ram_"));
    assert!(rams.clone().count() >= 5);
    rams.for_each(|ram| user.edit(&format!("out/{ram}"), "<= write_data;", "<= write_data ^ 2;"));
    user.tool("out", "iverilog -g2005 -f files.f tb/reliable4_tb.v");
    assert!(user.tool("out", "vvp a.out").starts_with("PASS"));
}

#[test]
fn without_retry_errors_do_damage_which_the_end_to_end_check_flags() {
    let user = User::new();
    assert!(number(&user.exits(1, "sim --ber 1e-4"), "/packets/corrupted") > 0.0);
    let checked = user.exits(1, "verify examples/ring.toml router.end_to_end_crc=true --ber 1e-3");
    assert_eq!([&checked["mismatches"], &checked["packets"]["corrupted"]], [0, 0]);
    assert_eq!(checked["packets"]["flagged"], checked["packets"]["lost"]);
    assert!(
        user.complaint(1, "sim link.retry=true --fail-link 0:1@100").contains("writable_tables")
    );
}

#[test]
fn retry_costs_little() {
    let user = User::new();
    let accepted = |more: &str| user.figure(&format!("sim --load 1 {more}"), "/accepted");
    assert!(accepted("link.retry=true") > 0.98 * accepted(""));
    assert!(
        accepted("link.latency=10 link.retry=true --ber 1e-5") > 0.9 * accepted("link.latency=10")
    );
    let hop =
        "sim examples/ring.toml --traffic neighbour --packet-flits 1 --load 0.1 link.retry=true";
    assert_eq!(user.figure(hop, "/latency/max"), 11.0 + 2.0);
}

#[test]
fn adaptive_routing_avoids_a_dead_link_without_new_tables() {
    let lost = |algorithm| {
        let spec = format!("examples/ring.toml link.retry=true routing.algorithm={algorithm}");
        User::new().figure(&format!("sim {spec} --fail-link 0:1@100-5000"), "/packets/lost")
    };
    assert!(lost("ugal") < 0.5 * lost("minimal"));
}

#[test]
fn a_fabric_can_be_built_damaged() {
    let user = User::new();
    let summary = user.json(r#"check examples/mesh.toml 'topology.failed_links=["0:1", [5, 6]]'"#);
    assert_eq!((&summary["links"], &summary["deadlock_free"]), (&json!(22), &json!(true)));
    let split = r#"check examples/mesh.toml 'topology.failed_links=["0:1", "4:0"]'"#;
    assert!(user.complaint(2, split).contains("cut router 0 off"));
}

#[test]
fn ends_that_differ_do_not_come_up() {
    for (flits, states) in [(9, "3 3"), (12, "1 1")] {
        let user = User::new();
        let spec = "topology.kind=ring topology.routers=2 link.retry=true";
        user.json(&format!("gen {spec} name=a router.buffer_flits=9 --router-id 0 -o ."));
        user.json(&format!("gen {spec} name=b router.buffer_flits={flits} --router-id 1 -o b"));
        user.write("bench.v", include_str!("two_ends.v"));
        user.tool(".", "sh -c 'iverilog -g2005 bench.v rtl/*.v b/rtl/*.v'");
        assert_eq!(user.tool(".", "vvp a.out").lines().next(), Some(states));
    }
}

#[test]
fn features_that_are_off_leave_no_trace() {
    let user = User::new();
    user.json("gen -o out");
    for file in user.read("out/files.f").lines() {
        let text = user.read(&format!("out/{file}")).to_lowercase();
        for word in [
            "crc",
            "ecc",
            "retry",
            "replay",
            "upset",
            "error",
            "dead",
            "axil",
            "chain",
            "pause",
            "discard",
            "blocked",
            "coll_",
            "collective",
            "freed",
        ] {
            assert!(!text.contains(word), "{file} has `{word}`");
        }
    }
}
