//! The figures of runs, against known answers.

use crate::user::{User, number};

#[test]
fn one_fifo_per_input_meets_the_head_of_line_limit_on_both_engines() {
    for (ports, limit) in [(2, 0.750), (4, 0.655), (8, 0.618)] {
        let [model, rtl] = ["model", "rtl"].map(|engine| {
            let line = format!(
                "sim topology.kind=crossbar topology.ports={ports} router.vcs=1 --load 1 \
                 --packet-flits 1 --engine {engine}"
            );
            User::new().figure(&line, "/accepted")
        });
        assert_eq!(model, rtl);
        assert!((model - limit).abs() < 0.015, "{ports} ports: {model}");
    }
}

#[test]
fn a_hop_takes_four_cycles_and_one_flow_fills_a_link() {
    let run = |topology: &str, load: f64| {
        User::new()
            .json(&format!("sim {topology} --traffic neighbour --packet-flits 1 --load {load}"))
    };
    let (same_router, ring) = ("topology.kind=crossbar topology.ports=4", "examples/ring.toml");
    let latency = |topology| number(&run(topology, 0.1), "/latency/max");
    assert_eq!([latency(same_router), latency(ring)], [7.0, 11.0]);
    assert_eq!(run(ring, 1.0)["accepted_min_source"], 1.0);
}

#[test]
fn figures_depend_on_the_seed_and_not_on_the_engine_or_the_threads() {
    let figures = |arguments: &str| {
        let mut result = User::new().json(&format!("sim --load 0.8 --cycles 500 {arguments}"));
        result["engine"].take();
        result["run"].take();
        result
    };
    assert_eq!(figures("--engine rtl"), figures(""));
    assert_ne!(figures("--seed 2"), figures(""));
    let large = "topology.routers_per_group=8 topology.global_links=4 link.global.latency=9";
    assert_eq!(figures(&format!("{large} --threads 1")), figures(&format!("{large} --threads 3")));
}

#[test]
fn saturation_is_no_failure() {
    let user = User::new();
    for (load, status) in [(0.0, "stable"), (0.4, "stable"), (1.0, "saturated")] {
        let result = user.json(&format!("sim --load {load}"));
        assert_eq!((result["status"].as_str(), &result["drained"]), (Some(status), &true.into()));
    }
}
