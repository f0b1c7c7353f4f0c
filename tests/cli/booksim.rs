//! BookSim configurations in place of a spec.

use crate::user::{User, cases, number};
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
    cmesh => ("topology = cmesh; k = 4; c = 4; routing_function = dor_no_express;", [16, 64, 24]),
    gpgpu_sim => ("use_map = 0; flit_size = 40; network_count = 2;\ntopology = fly; k = 27; n = 1;\n\
        sim_type = gpgpusim; packet_size = {{1,2,3,4},{10,20}}; packet_size_rate = {{1,1,1,1},{2,1}}; MATLAB_OUTPUT = 1;", [1, 27, 0]),
    single_router => ("topology = fly;\nk = 10;\nn = 1;\nrouting_function = dest_tag;", [1, 10, 0]),
    a_fly_of_three_stages => ("topology = fly; k = 2; n = 3; routing_function = dest_tag;", [12, 16, 16]),
}

#[test]
fn each_key_is_honoured_or_listed_and_flags_win() {
    let user = User::new();
    let text =
        "topology = mesh; k = 4; traffic = transpose; packet_size = 5; injection_rate = 0.02;
        sample_period = 500; vc_allocator = islip; input_speedup = 2; output_speedup = 1;";
    user.write("config", text);
    let result = user.json("sim config --warmup 7");
    let differences = result["booksim"]["differences"].to_string();
    assert!(
        differences.contains("takes 4 cycles")
            && differences.contains("`sw_allocator = islip`, its default")
    );
    assert_eq!(result["booksim"]["no_equivalent"], json!(["vc_allocator", "input_speedup"]));
    assert_eq!(result["booksim"]["honoured"].as_array().unwrap().len(), 7);
    let run =
        ["traffic", "load", "packet_flits", "warmup", "cycles"].map(|key| &result["run"][key]);
    assert_eq!(json!(run), json!(["transpose", 0.1, [5], 7, 3500]));
    assert!(user.complaint(0, "check config").contains("`input_speedup = 2`: ours has no speedup"));

    user.write("config", "k = 4;\ntopology = qtree;");
    assert!(user.complaint(2, "check config").contains("config:2:12"));
}

/// A file of `tests/cases`, and the range that BookSim gives for a figure.
fn has_figure((file, pointer, least, most): (&str, &str, f64, f64)) {
    let figure = User::new().figure(&format!("sim tests/cases/{file}.cfg --cycles 20000"), pointer);
    assert!((least..=most).contains(&figure), "{figure}");
}

cases! { has_figure:
    sizes_are_by_class => ("class-sizes", "/accepted", 0.048, 0.052),
    nested_sizes_are_a_mix => ("nested-sizes", "/accepted", 0.096, 0.104),
    rates_are_by_class => ("class-rates", "/classes/1/accepted", 0.145, 0.155),
    neighbours_move_each_digit => ("fattree-neighbor", "/mean_hops", 4.0, 4.0),
    anynet_avoids_a_slow_link => ("anynet-latency", "/mean_hops", 0.84, 0.92),
    anynet_keeps_its_numbers => ("anynet-numbers", "/mean_hops", 0.0, 0.0),
    diagonal => ("diagonal", "/mean_hops", 0.56, 0.6),
}

/// Settings, and the mean hops that BookSim gives for them.
fn has_booksims_hops((text, hops): (&str, f64)) {
    let user = User::new();
    user.write("config", format!("num_vcs = 4; injection_rate = 0.005; {text}"));
    let own = user.figure("sim config --cycles 100000", "/mean_hops");
    assert!((own / hops - 1.0).abs() < 0.03, "{own}");
}

cases! { has_booksims_hops:
    a_seeded_permutation => ("topology = mesh; traffic = randperm; perm_seed = 5;", 4.93),
    global_links_are_absolute => ("topology = dragonflynew; k = 2; n = 1; traffic = asymmetric;", 1.23),
}

/// A configuration, and what its error must say.
fn is_refused((text, reason): (&str, &str)) {
    let user = User::new();
    user.write("config", text);
    let complaint = user.complaint(2, "sim config");
    assert!(complaint.contains(reason), "{complaint}");
}

cases! { is_refused:
    planar_adapt => ("topology = mesh; routing_function = planar_adapt;", "cannot be \"planar_adapt\""),
    express_links => ("topology = cmesh; c = 4; routing_function = dor;", "dor_no_express"),
    a_misspelt_key => ("topology = mesh; num_vc = 2;", "did you mean `num_vcs`?"),
    a_pattern_that_is_not_built => ("traffic = taper64;", "cannot be \"taper64\""),
    arguments_without_braces => ("traffic = hotspot({1,6},{2,3});", "one list in braces"),
    a_batch => ("sim_type = batch;", "latency or throughput"),
}

#[test]
fn replies_and_bursts_keep_the_load() {
    let user = User::new();
    let result = |keys: &str| {
        user.write("config", format!("topology = mesh; k = 4; injection_rate = 0.05; {keys}"));
        user.json("sim config --cycles 20000")
    };
    let replied = result("use_read_write = 1; read_reply_size = 5; write_fraction = 0.25;");
    assert!((number(&replied, "/accepted") - 0.25).abs() < 0.01, "{replied}");
    let [plain, bursty] = ["bernoulli", "on_off({-1,0.1,0.5})"]
        .map(|it| result(&format!("packet_size = 4; injection_process = {it};")));
    assert!((number(&bursty, "/accepted") - 0.2).abs() < 0.015, "{bursty}");
    assert!(number(&bursty, "/latency/mean") > 1.5 * number(&plain, "/latency/mean"));
}
