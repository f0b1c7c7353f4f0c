//! Resets, cuts and stalls that come close together. The specs and benches are in `tests/cases`.

use crate::faults::on_both_engines;
use crate::user::{REPOSITORY, User, cases, number};
use serde_json::json;

const RING: &str = "tests/cases/ring.toml";

/// Such a run has drained, with every promised order kept.
fn counts_every_loss(arguments: &str) {
    let result = on_both_engines(arguments);
    assert_eq!((&result["drained"], &result["packets"]["misordered"]), (&json!(true), &json!(0)));
    assert!(number(&result, "/packets/lost") > 0.0);
    // No counter sees the few packets inside a router that is reset.
    let unseen = number(&result, "/packets/lost") - number(&result, "/recovery/dropped");
    assert!(
        unseen == 0.0 || (arguments.contains("--reset-router") && (0.0..4.0).contains(&unseen))
    );
}

cases! { counts_every_loss:
    requests_and_replies_across_a_reroute => "tests/cases/ring.toml router.message_classes=2 --replies --fail-link 0:1@2000",
    long_frames_across_a_reset_after_a_reroute => "tests/cases/ring8.toml --fail-link 0:1@200 --reset-router 2@1500 --packet-flits 32 --warmup 0 --cycles 2500 --seed 2",
    short_frames_across_a_reset_after_a_reroute => "tests/cases/ring8.toml --fail-link 0:1@200 --reset-router 2@1500 --packet-flits 4 --warmup 0 --cycles 2500 --seed 2",
    counters_that_are_reset => "tests/cases/ring.toml --fail-link 0:1@1000 --reset-router 1@3000",
    counters_that_are_narrow => "tests/cases/ring.toml management.counter_bits=8 --fail-link 0:1@200 --fail-link 2:3@300 --load 0.6",
}

#[test]
fn a_reset_at_any_cycle_of_a_rewrite_of_trees_gives_no_wrong_sum() {
    let user = User::new();
    let run = |more: &str, at| {
        let line = format!("collective {RING} --cycles 900 --warmup 0 --fail-link 0:1@200");
        let result = user.json(&format!("{line} --reset-router 1@{at} {more}"));
        assert!(result["wrong"] == 0 && number(&result, "/results_checked") > 20.0, "{at}");
    };
    (500..700).for_each(|at| run("", at));
    run("--engine rtl", 570);
}

#[test]
fn a_router_that_loses_both_cables_leaves_its_tree_with_timeouts() {
    let (user, line) =
        (User::new(), "collective.timeout=500 --warmup 0 --cycles 900 --fail-link 0:1@200");
    for (at, engine) in (255..310).step_by(5).map(|at| (at, "model")).chain([(275, "rtl")]) {
        let result =
            user.json(&format!("collective {RING} {line} --fail-link 0:3@{at} --engine {engine}"));
        assert_eq!(
            (&result["wrong"], &result["faults"][0]["status"]),
            (&json!(0), &json!(["timeout"]))
        );
    }
}

#[test]
fn a_router_that_is_reset_again_while_its_links_come_up_is_loaded_again() {
    let user = User::new();
    let line =
        format!("sim {RING} --warmup 0 --cycles 3000 --fail-link 0:1@200 --reset-router 2@700");
    for at in (700..1400).step_by(7) {
        let reroutes =
            user.json(&format!("{line} --reset-router 2@{at}"))["recovery"]["reroutes"].take();
        assert_eq!(reroutes.as_array().unwrap().last().unwrap()["cut_off"], json!([]), "{at}");
    }
}

/// The flag, and whether it is the sink that stops.
fn is_named_and_cut_off((flag, is_sink): (&str, bool)) {
    let run = "management.stall_timeout=200 --packet-flits 12 --load 0.5 --warmup 0 --cycles 3000";
    let result = on_both_engines(&format!("{RING} {run} {flag} 2@500"));
    let isolated = &result["recovery"]["isolated"];
    assert_eq!((&isolated[0]["endpoint"], &isolated[0]["sink"]), (&json!(2), &json!(is_sink)));
    assert!(isolated[1].is_null() && number(&result, "/packets/delivered") > 200.0);
}

cases! { is_named_and_cut_off:
    a_source_that_stops_in_mid_frame => ("--stop-source", false),
    a_sink_that_is_never_ready => ("--stop-sink", true),
}

/// What a bench of `tests/cases` prints with the Verilog that these patterns name.
fn printed(user: &User, bench: &str, sources: &str) -> String {
    user.write("tb.v", std::fs::read(format!("{REPOSITORY}/tests/cases/{bench}_tb.v")).unwrap());
    user.tool(".", &format!("sh -c 'iverilog -g2005 -s tb tb.v {sources}'"));
    user.tool(".", "vvp a.out")
}

#[test]
fn the_reset_of_one_clock_replays_nothing() {
    let user = User::new();
    user.json("gen tests/cases/one-reset.toml -o out");
    assert!(
        printed(&user, "one-reset", "out/rtl/*.v")
            .contains("arrived 40 before the reset and 0 after")
    );
}

#[test]
fn two_wrong_bits_at_any_distance_in_a_wide_flit_are_flagged() {
    let user = User::new();
    user.json("gen tests/cases/crc.toml -o out");
    user.edit(
        "out/rtl/f.v",
        ".link_0_flit_in(r0_p1_flit)",
        ".link_0_flit_in(r0_p1_flit ^ tb.flips)",
    );
    let log = printed(&user, "crc", "out/rtl/*.v");
    assert_eq!([log.matches("error=1").count(), log.matches("error=0").count()], [287, 0]);
}

#[test]
fn link_ends_that_were_built_otherwise_say_so() {
    let user = User::new();
    user.json("gen tests/cases/mismatch.toml --part a -o a");
    user.json("gen tests/cases/mismatch.toml --part b router.vcs=2 -o b");
    assert!(
        printed(&user, "mismatch", "a/rtl/*.v b/rtl/*.v").contains("LINK 1101, irq 1 1, frames 0")
    );
}

#[test]
fn a_parts_readme_gives_the_times_that_its_cable_takes() {
    let user = User::new();
    user.json("gen tests/cases/mismatch.toml --part a -o a");
    let readme = user.read("a/README.md");
    let row = readme.lines().find(|line| line.starts_with("| `r0_p1`")).unwrap();
    let cycles: Vec<f64> = row.split(' ').filter_map(|word| word.parse().ok()).collect();
    let trace: String = (0..200).map(|index| format!("{},0,1,1\n", 3000 + 1009 * index)).collect();
    user.write("trace.csv", format!("cycle,source,dest,flits\n{trace}"));
    let result =
        user.json("sim tests/cases/mismatch.toml --trace trace.csv --warmup 0 --cycles 210000");
    let at_one_router = 7.0;
    assert_eq!(number(&result, "/latency/max"), at_one_router + cycles[1]);
    let middle = at_one_router + (cycles[0] + cycles[1]) / 2.0;
    assert!((number(&result, "/latency/mean") - middle).abs() < 3.0);
}

#[test]
fn flows_spread_over_parallel_cables_and_keep_their_order() {
    let result = User::new().json("verify tests/cases/trunk.toml --traffic shift:2 --load 1");
    assert!(number(&result, "/accepted") > 0.98 && result["packets"]["reordered"] == 0);
}
