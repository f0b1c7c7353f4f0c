//! Accepted load in the model. `docs/measurements.md` has the same for the large dragonfly.

use crate::user::{User, cases, number};

/// The arguments of `sim`, and the range that it must accept at full load.
fn accepts((arguments, least, most): (&str, f64, f64)) {
    let accepted = User::new().figure(&format!("sim --load 1 {arguments}"), "/accepted");
    assert!((least..=most).contains(&accepted), "{accepted}");
}

cases! { accepts:
    crossbar => ("topology.kind=crossbar topology.ports=16", 0.75, 1.0),
    crossbar_with_voq => ("topology.kind=crossbar topology.ports=16 router.queueing=voq", 0.88, 1.0),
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
fn sources_get_fair_shares() {
    let user = User::new();
    for queueing in ["vc", "voq"] {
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
