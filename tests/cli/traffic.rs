//! Patterns, bursts, traces, and the details of a run.

use crate::user::{User, number};

/// On a 4x4 mesh, where a pattern's mean distance can be worked out by hand.
#[test]
fn patterns_travel_as_far_as_they_should() {
    let rows = [
        ("uniform", 2.5),
        ("bit-complement", 4.0),
        ("bit-reverse", 2.5),
        ("Transpose", 2.5),
        ("shuffle", 2.0),
        ("tornado", 3.0),
        ("neighbor", 3.0),
        ("shift:4", 1.5),
        ("incast:0", 3.2),
        ("hotspot:0:0.5", 2.75),
        ("group-shift", 2.75),
    ];
    for (pattern, hops) in rows {
        let line = format!(
            "sim examples/mesh.toml --traffic {pattern} --load 0.03 --packet-flits 1 --cycles 30000"
        );
        let measured = User::new().figure(&line, "/mean_hops");
        assert!((measured - hops).abs() < 0.05, "{pattern}: {measured}");
    }
}

#[test]
fn the_worst_case_loads_one_link_as_much_as_any_permutation_can() {
    // That is a dragonfly group's 8 endpoints, or those of the two routers of a Slim Fly's link.
    let busiest = |arguments: &str| {
        let result =
            User::new().json(&format!("sim {arguments} --load 0.05 --cycles 20000 --details"));
        let loads =
            result["link_load"].as_array().unwrap().iter().map(|link| number(link, "/load"));
        loads.fold(0.0, f64::max) / 0.05
    };
    assert!((busiest("--traffic worst-case") - 8.0).abs() < 0.6);
    assert!((busiest("topology.kind=slimfly topology.q=5 --traffic worst-case") - 8.0).abs() < 0.7);
    assert!(busiest("--traffic random-permutation") < 6.5);
}

#[test]
fn bursts_keep_the_load_and_raise_the_latency() {
    let [steady, bursty] = [1, 8].map(|n| User::new().json(&format!("sim --load 0.3 --burst {n}")));
    assert!((number(&bursty, "/accepted") - 0.3).abs() < 0.02);
    assert!(number(&bursty, "/latency/mean") > 1.5 * number(&steady, "/latency/mean"));
}

#[test]
fn a_trace_is_sent_whole_however_it_is_saved() {
    let user = User::new();
    let spellings = [
        "cycle,source,dest,flits\n0,0,1,4\n0,0,2,1\n90,3,3,2\n",
        "90 3 3 2\n0 0 1 4\n\n0 0 2 1",
        "\u{feff}My trace;;;\r\n\"Src\";Dst;note;Size;Time\r\n0;1;\"a;b\";4.0;0\r\n;;;\r\n0;2;;1;0\r\n3;3;;2;90\r\n",
    ];
    for text in spellings {
        user.write("trace.csv", text);
        let result = user.json("sim examples/ring.toml --trace trace.csv -o out");
        assert_eq!(result["packets"]["delivered"], 3);
        assert_eq!(user.read("out/latency.csv"), "cycles,packets\n8,1\n14,1\n19,1\n");
        assert_eq!(user.read("out/links.csv").lines().count(), 9);
    }
    user.write("trace.csv", "0,0,1,4\n0,0,4,1\n");
    let complaint = user.complaint(2, "sim examples/ring.toml --trace trace.csv");
    assert!(complaint.contains("trace.csv:2:5") && complaint.contains("from 0 to 3"));
}
