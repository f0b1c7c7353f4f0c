//! BookSim configurations in place of a spec.

use crate::user::{User, cases};
use serde_json::json;

/// A configuration, and its routers, endpoints and links.
fn has_sizes((text, sizes): (&str, [u64; 3])) {
    let user = User::new();
    user.write("in/config", text);
    user.write("in/net", "router 0 node 0 router 1\nrouter 1 node 1 node 2\n");
    let summary = user.json("check in/config");
    assert_eq!(json!(["routers", "endpoints", "links"].map(|key| &summary[key])), json!(sizes));
}

cases! { has_sizes:
    the_default_torus => ("num_vcs = 2;", [64, 64, 128]),
    mesh => ("// a comment\r\ntopology = mesh; k = 3; n = 3; // another\r\n", [27, 27, 54]),
    flatfly => ("topology = flatfly;\nk = 4;\nn = 2;\nc = 4;\nrouting_function = ugal;", [16, 64, 48]),
    fattree => ("topology = fattree;\nk = 4;\nn = 3;\nrouting_function = nca;", [48, 64, 128]),
    dragonfly => ("topology = dragonflynew;\nk = 2;\nn = 1;", [36, 72, 90]),
    anynet => ("topology = anynet;\nnetwork_file = net;", [2, 3, 1]),
    single_router => ("topology = fly;\nk = 10;\nn = 1;\nrouting_function = dest_tag;", [1, 10, 0]),
}

#[test]
fn each_key_is_honoured_or_listed_and_flags_win() {
    let user = User::new();
    let text =
        "topology = mesh; k = 4; traffic = transpose; packet_size = 5; injection_rate = 0.02;
        sample_period = 500; vc_allocator = islip; input_speedup = 2; output_speedup = 1;";
    user.write("config", text);
    let result = user.json("sim config --warmup 7");
    assert_eq!(result["booksim"]["no_equivalent"], json!(["vc_allocator", "input_speedup"]));
    assert_eq!(result["booksim"]["honoured"].as_array().unwrap().len(), 7);
    let run =
        ["traffic", "load", "packet_flits", "warmup", "cycles"].map(|key| &result["run"][key]);
    assert_eq!(json!(run), json!(["transpose", 0.1, [5], 7, 3500]));
    assert!(
        user.complaint(0, "check config").contains("no equivalent: vc_allocator, input_speedup")
    );

    user.write("config", "k = 4;\ntopology = qtree;");
    assert!(user.complaint(2, "check config").contains("config:2:12"));
}
