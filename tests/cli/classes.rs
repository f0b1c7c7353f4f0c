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
