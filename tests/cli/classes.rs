//! Message classes: replies, priority and weights.

use crate::user::{User, number};

#[test]
fn requests_and_replies_need_two_classes() {
    let (user, run) = (User::new(), "sim examples/ring.toml router.vcs=4 --replies --load 1");
    let two = user.json(&format!("{run} router.message_classes=2 --cycles 1000000"));
    assert!(two["drained"] == true && number(&two, "/classes/0/accepted") > 0.25);
    let one = user.exits(1, run);
    assert!(
        one["status"] == "deadlock"
            && one["error"].as_str().unwrap().contains("deadlock at the endpoints")
    );
}

#[test]
fn a_light_class_of_high_priority_hardly_feels_a_saturating_one() {
    let run =
        |low| User::new().json(&format!("sim router.message_classes=2 --class-loads 0.02,{low}"));
    let [idle, busy] = [0, 1].map(run);
    assert!(
        number(&busy, "/classes/0/latency/p99") <= 2.0 * number(&idle, "/classes/0/latency/p99")
    );
    assert!(busy["status"] == "saturated" && number(&busy, "/classes/1/accepted") > 0.6);
}

#[test]
fn weights_split_a_contended_link() {
    let pair = "topology.kind=mesh topology.dims=[2] topology.endpoints_per_router=4 router.message_classes=2";
    let result = User::new().json(&format!(
        "sim {pair} router.class_weights=[3,1] --class-loads 1,1 --traffic bit-complement"
    ));
    let [first, second] =
        [0, 1].map(|class| number(&result, &format!("/classes/{class}/accepted")));
    assert!((first / second / 3.0 - 1.0).abs() < 0.05 && first + second > 0.24);
}

#[test]
fn a_least_share_holds_against_priority_and_a_most_share_on_an_idle_link() {
    let shares = |classes: &str, loads: &str| {
        let pair = "topology.kind=mesh topology.dims=[2] topology.endpoints_per_router=4";
        let run = User::new().json(&format!(
            "sim {pair} 'class=[{classes}]' --class-loads {loads} --traffic bit-complement --cycles 20000"
        ));
        [0, 1].map(|class| 4.0 * number(&run, &format!("/classes/{class}/accepted")))
    };
    for (classes, loads, expected) in [
        ("{},{least_share=0.3}", "1,1", [0.7, 0.3]),
        ("{},{least_share=0.3}", "1,0", [1.0, 0.0]),
        ("{most_share=0.4},{}", "1,0", [0.4, 0.0]),
        ("{most_share=0.4},{}", "1,1", [0.4, 0.53]),
        ("{priority=1,least_share=0.7},{priority=0}", "1,1", [0.7, 0.3]),
    ] {
        let got = shares(classes, loads);
        assert!((0..2).all(|it| (got[it] - expected[it]).abs() < 0.03), "{classes}: {got:?}");
    }
}

#[test]
fn a_class_with_a_high_bias_stays_minimal() {
    let detours = |loads| {
        let classes = "router.vcs=6 routing.algorithm=ugal 'class=[{bias=60000},{}]'";
        let line = format!("sim {classes} --traffic group-shift --class-loads {loads}");
        User::new().figure(&line, "/nonminimal_fraction")
    };
    assert!(detours("0.3,0") == 0.0 && detours("0,0.3") > 0.5);
}
