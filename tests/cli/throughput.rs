//! Accepted load in the model. `docs/measurements.md` has the same for the large dragonfly.

use crate::user::{User, cases, number};

/// The arguments of `sim`, and the range that it must accept at full load.
fn accepts((arguments, least, most): (&str, f64, f64)) {
    let accepted = User::new().figure(&format!("sim --load 1 {arguments}"), "/accepted");
    assert!((least..=most).contains(&accepted), "{accepted}");
}

cases! { accepts:
    crossbar => ("topology.kind=crossbar topology.ports=16 router.queueing=vc", 0.75, 1.0),
    crossbar_with_small_buffers => ("examples/cost/crossbar16.toml router.vcs=2 router.buffer_flits=8 --cycles 50000", 0.66, 1.0),
    crossbar_with_voq => ("topology.kind=crossbar topology.ports=16 router.queueing=voq", 0.88, 1.0),
    crossbar_with_banks => ("examples/cost/crossbar16.toml --warmup 10000 --cycles 30000", 0.90, 1.0),
    banks_and_single_flits => ("examples/cost/crossbar16.toml --packet-flits 1", 0.85, 1.0),
    crossbar_of_32 => ("examples/cost/crossbar16.toml topology.ports=32", 0.80, 1.0),
crossbar_of_64 => ("examples/cost/crossbar16.toml topology.ports=64", 0.75, 1.0),
mesh => ("topology.kind=mesh topology.dims=[8,8]", 0.40, 0.5),
    torus => ("topology.kind=torus topology.dims=[8,8]", 0.54, 1.0),
    fat_tree => ("topology.kind=fat-tree topology.arity=4 topology.levels=3 routing.algorithm=minimal-adaptive", 0.71, 1.0),
    flattened_butterfly => ("topology.kind=flattened-butterfly topology.dims=[4,4] routing.algorithm=dal", 0.67, 1.0),
    ring_minimal => ("topology.kind=ring topology.routers=8 --traffic tornado", 0.30, 0.34),
    ring_ugal => ("topology.kind=ring topology.routers=8 --traffic tornado routing.algorithm=ugal", 0.45, 0.54),
    group_shift_minimal => ("--traffic group-shift", 0.12, 0.126),
    group_shift_ugal => ("--traffic group-shift routing.algorithm=ugal", 0.3, 0.57),
    group_shift_par => ("--traffic group-shift routing.algorithm=par", 0.25, 0.57),
}

#[test]
fn no_cycle_is_idle_between_the_frames_of_one_flow() {
    let user = User::new();
    for queueing in ["vc", "banked", "voq"] {
        // Long frames arrive so unevenly that a source sometimes has none.
        for (flits, least) in [(1, 0.99), (2, 0.99), (4, 0.99), (40, 0.97)] {
            let ring = format!(
                "topology.kind=ring topology.routers=4 router.vcs=2 router.buffer_flits=8 router.queueing={queueing}"
            );
            let traffic = format!("--traffic neighbour --load 1 --packet-flits {flits}");
            assert!(
                user.figure(&format!("sim {ring} {traffic}"), "/accepted") > least,
                "{queueing} {flits}"
            );
        }
    }
}

#[test]
fn a_default_crossbar_is_quick_at_half_load() {
    for flits in [1, 4] {
        let line = format!("sim examples/cost/crossbar16.toml --load 0.5 --packet-flits {flits}");
        assert!(User::new().figure(&line, "/latency/mean") <= 30.0);
    }
}

/// A spec, and the queueing, the banks, the depth and the memory that `check` reports.
fn gets((spec, chosen): (&str, &str)) {
    let summary = User::new().json(&format!("check examples/cost/{spec}"));
    let keys = ["queueing", "banks", "buffer_flits", "memory"];
    assert_eq!(keys.map(|key| summary[key].to_string().replace('"', "")).join(" "), chosen);
    assert_eq!(summary["spec"]["router"]["buffer_flits"], summary["buffer_flits"]);
}

cases! { gets:
    banks_from_13_ports => ("crossbar16.toml topology.ports=13", "banked 4 256 block"),
    no_banks_up_to_12 => ("crossbar16.toml topology.ports=12", "vc 1 16 lut"),
    fewer_banks_at_32 => ("crossbar16.toml topology.ports=32", "banked 3 256 block"),
    banks_that_fill_a_block => ("crossbar16.toml router.vcs=3", "banked 4 128 block"),
    a_shallow_buffer_is_kept => ("crossbar16.toml router.buffer_flits=8", "vc 1 8 lut"),
    queueing_is_kept => ("crossbar16.toml router.queueing=voq", "voq 2 16 lut"),
    lut_ram_has_no_banks => ("crossbar16.toml router.memory=lut", "vc 1 16 lut"),
    format_1_keeps_its_defaults => ("crossbar16.toml format=1", "vc 1 16 lut"),
    small_routers_stay_in_lut_ram => ("ports5.toml router.vcs=4 router.buffer_flits=16", "vc 1 16 lut"),
    block_ram_from_8_ports => ("node8.toml", "vc 1 16 block"),
    a_network_has_no_banks => ("node16.toml", "vc 1 16 block"),
    unless_its_buffers_are_deep => ("node16.toml router.buffer_flits=256", "banked 6 256 block"),
}

#[test]
fn sources_get_fair_shares() {
    let user = User::new();
    for queueing in ["vc", "banked", "voq"] {
        let crossbar =
            format!("topology.kind=crossbar topology.ports=16 router.queueing={queueing}");
        let incast = user.json(&format!("sim {crossbar} --traffic incast --load 1"));
        for key in ["/accepted_min_source", "/accepted_max_source"] {
            assert!((number(&incast, key) * 15.0 - 1.0).abs() < 0.05, "{queueing} {key}");
        }
    }
    let saturated = user.json("sim --load 1");
    assert!(number(&saturated, "/accepted_min_source") > number(&saturated, "/accepted") / 2.0);
}

#[test]
fn ugal_stays_minimal_at_light_load_and_an_ordered_frame_always() {
    let user = User::new();
    let run = |arguments| user.json(&format!("sim routing.algorithm=ugal {arguments}"));
    assert!(number(&run("--load 0.1"), "/nonminimal_fraction") < 0.01);
    let [free, ordered] = ["0", "1"].map(|share| {
        user.json(&format!(
            "sim routing.algorithm=ugal --traffic group-shift --load 0.3 --ordered {share}"
        ))
    });
    assert!(
        number(&free, "/nonminimal_fraction") > 0.5 && number(&free, "/packets/reordered") > 0.0
    );
    assert_eq!(
        [number(&ordered, "/nonminimal_fraction"), number(&ordered, "/packets/reordered")],
        [0.0; 2]
    );
    assert_eq!(user.json("check routing.algorithm=ugal")["in_order"], false);
}
