//! Whether a run is called stable or saturated, and what bounds it.

use crate::user::{User, cases, number};

/// The arguments of `sim`, and its status.
fn has_status((line, status): (&str, &str)) {
    assert_eq!(User::new().json(&format!("sim {line}"))["status"], status);
}

cases! { has_status:
    a_link_that_is_never_idle => ("tests/cases/dragonfly72.cfg --load 0.25", "stable"),
    just_under_a_links_limit => ("topology.kind=ring topology.routers=8 --traffic tornado --load 0.31", "stable"),
    just_over_it => ("topology.kind=ring topology.routers=8 --traffic tornado --load 0.35", "saturated"),
    one_sink_among_many => ("--traffic hotspot:3:0.1 --load 0.14", "saturated"),
    losses_from_a_cut => ("examples/ring.toml link.retry=true management.writable_tables=true --fail-link 0:1@3000 --load 0.1", "stable"),
    a_narrow_sink => ("tests/cases/streams.toml --traffic incast:3 --load 0.3", "saturated"),
    a_narrow_sink_on_a_fast_clock => ("tests/cases/streams.toml --traffic incast:3 --load 0.2 --clock pix=4", "stable"),
}

#[test]
fn a_run_goes_on_until_it_settles_or_says_that_it_has_not() {
    let (user, line) = (User::new(), "sim topology.kind=ring topology.routers=8 --traffic tornado");
    assert_eq!(user.json(&format!("{line} --load 0.1"))["measured_cycles"], 5000);
    assert_eq!(user.json(&format!("{line} --load 0.32"))["measured_cycles"], 45000);
    assert!(
        user.complaint(0, &format!("{line} --load 0.32 --cycles 5000")).contains("not settled")
    );
}

#[test]
fn the_bound_is_of_what_is_built() {
    let user = User::new();
    for line in ["tests/cases/two-boards.toml", "tests/cases/streams.toml --traffic incast:3"] {
        let bound = user.figure(&format!("analyze {line}"), "/throughput_bound");
        let status = |times: f64| {
            user.json(&format!("sim {line} --load {} --cycles 300000", times * bound))["status"]
                .clone()
        };
        assert_eq!([status(0.7), status(1.3)], ["stable", "saturated"], "{line}: {bound}");
    }
}

#[test]
fn an_endpoint_keeps_to_its_direction() {
    let user = User::new();
    user.write("spec.toml", "endpoint = [{ direction = 'send' }, { direction = 'send' }, { direction = 'receive' }]\n[topology]\nkind = 'crossbar'\nports = 3");
    let result = user.json("sim spec.toml --load 0.4 --details");
    assert!(
        (number(&result, "/accepted_by_source/0") - 0.4).abs() < 0.04
            && result["accepted_by_source"][2] == 0.0
    );
    assert_eq!(user.json("analyze spec.toml")["throughput_bound"], 0.5);
}

#[test]
fn a_trace_is_measured_until_its_last_packet_arrives() {
    let user = User::new();
    user.write("burst.csv", (0..400).map(|k| format!("0,{},0,8\n", 1 + k % 3)).collect::<String>());
    let burst = user.json("sim examples/ring.toml --trace burst.csv");
    assert!(burst["status"] == "saturated" && number(&burst, "/offered") <= 1.0);
    assert!((number(&burst, "/accepted") - 0.25).abs() < 0.02, "{burst}");

    user.write("gap.csv", "0,0,2,4\n1000000000000,0,2,4\n");
    for engine in ["model", "rtl"] {
        let gap = user.json(&format!("sim examples/ring.toml --trace gap.csv --engine {engine}"));
        assert!(
            gap["status"] == "stable"
                && number(&gap, "/latency/max") == number(&gap, "/latency/mean")
        );
        assert_eq!(number(&gap, "/total_cycles"), 1e12 + number(&gap, "/latency/max") + 1.0);
    }
}

#[test]
fn a_dragonflys_worst_case_is_a_shift_by_its_global_links() {
    let user = User::new();
    let accepted = |traffic| {
        user.figure(
            &format!("sim routing.algorithm=valiant --load 1 --traffic {traffic}"),
            "/accepted",
        )
    };
    assert_eq!(accepted("worst-case"), accepted("shift:16"));
    assert_ne!(accepted("group-shift:2"), accepted("group-shift"));
}

#[test]
fn o1turn_halves_the_busiest_link_of_a_transpose() {
    let (user, mesh) = (User::new(), "topology.kind=mesh topology.dims=[4,4] --traffic transpose");
    let bound = |name| {
        user.figure(&format!("analyze {mesh} routing.algorithm={name}"), "/throughput_bound")
    };
    assert_eq!(bound("o1turn"), 2.0 * bound("minimal"));
    let result = user.json(&format!("sim {mesh} routing.algorithm=o1turn --load 0.5"));
    assert!(result["status"] == "stable" && result["nonminimal_fraction"] == 0.0);
    assert_eq!(
        user.exits(
            1,
            "check topology.kind=mesh topology.dims=[4,4] routing.algorithm=o1turn router.vcs=1"
        )["vcs_needed"],
        2
    );
}

#[test]
fn the_baseline_is_the_best_of_three_algorithms() {
    let user = User::new();
    let baseline = |words| {
        user.json(&format!(
            "collective examples/ring.toml topology.routers=6 --count 1 --words {words}"
        ))
    };
    assert_eq!(baseline(1)["baseline_algorithm"], "recursive doubling");
    let long = baseline(600);
    assert!(
        long["baseline_algorithm"] == "a ring"
            && (1000.0..1200.0).contains(&number(&long, "/baseline_latency_cycles"))
    );
}
