//! Path layers, the other routing of the literature, and planes.

use crate::user::{User, cases, number};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

const SLIM_FLY: &str = "topology.kind=slimfly topology.q=5 router.vcs=4";
const JELLYFISH: &str =
    "topology.kind=jellyfish topology.routers=64 topology.degree=6 topology.endpoints_per_router=2";
const FULL: &str = "--load 1 --warmup 3000 --cycles 5000";

fn accepted(arguments: &str) -> f64 {
    User::new().figure(&format!("sim {arguments} {FULL}"), "/accepted")
}

#[test]
fn fatpaths_lifts_the_worst_case_of_a_slim_fly_and_keeps_order() {
    let layered = format!("{SLIM_FLY} routing.algorithm=fatpaths");
    assert_eq!(User::new().json(&format!("check {layered}"))["in_order"], true);
    assert!(accepted(&format!("{layered} --traffic worst-case")) > 0.25);
    assert!(accepted(&layered) > 0.9 * accepted(SLIM_FLY));
}

#[test]
fn nine_layers_give_most_pairs_three_disjoint_paths() {
    let with_three = |keys: &str| {
        let tally = User::new().json(&format!("analyze {SLIM_FLY} {keys}"))["layer_paths"].take();
        let rows = tally.as_object().unwrap().iter().filter(|it| it.0.parse::<u32>().unwrap() >= 3);
        rows.map(|it| it.1.as_f64().unwrap()).sum::<f64>() / (50.0 * 49.0)
    };
    assert!(
        with_three("routing.algorithm=fatpaths routing.layers=9") >= 0.9 && with_three("") == 0.0
    );
}

#[test]
fn nue_and_several_orders_beat_plain_up_and_down() {
    let bound =
        |keys| User::new().figure(&format!("analyze {JELLYFISH} {keys}"), "/throughput_bound");
    assert!(bound("routing.algorithm=nue router.vcs=2") >= 0.45);
    assert!(
        bound("routing.algorithm=multi-updown router.vcs=4")
            > 1.5 * bound("routing.algorithm=updown")
    );
}

#[test]
fn random_directions_round_a_ring_give_the_known_answers() {
    for (algorithm, load, answer) in
        [("uniform-random", 0.37, 0.4), ("weighted-random", 1.0, 8.0 / 15.0)]
    {
        let ring = format!(
            "topology.kind=ring topology.routers=8 router.vcs=8 routing.algorithm={algorithm} --traffic tornado"
        );
        let user = User::new();
        assert!(
            (user.figure(&format!("analyze {ring}"), "/throughput_bound") - answer).abs() < 1e-6
        );
        assert!(
            user.figure(&format!("sim {ring} --load {load} --cycles 20000"), "/accepted")
                > 0.9 * answer
        );
    }
}

#[test]
fn wcmp_fills_unequal_spines() {
    let user = User::new();
    let cables = "0 2\n0 2\n0 3\n0 3\n1 2\n1 2\n1 3\n";
    let endpoints = [8, 8, 0, 0]
        .iter()
        .enumerate()
        .map(|(router, count)| format!("# endpoints_of_router {router} {count}\n"));
    user.write("uneven.edges", String::from_iter(endpoints) + cables);
    user.write(
        "job.toml",
        "[[job]]\nendpoints = ['0-7']\ntraffic = 'hotspots:8:9:10:11:12:13:14:15'\nload = 1",
    );
    let links = |algorithm| {
        let line = format!(
            "sim uneven.edges router.vcs=4 routing.algorithm={algorithm} --workload job.toml --cycles 20000"
        );
        16.0 * user.figure(&line, "/accepted")
    };
    assert!(links("wcmp") > 2.7 && links("spray") < 2.2, "{}", links("wcmp"));
}

#[test]
fn two_planes_carry_nearly_twice_as_much() {
    let mesh = "topology.kind=mesh topology.dims=[8,8]";
    assert!(accepted(&format!("{mesh} topology.planes=2")) > 1.75 * accepted(mesh));
}

#[test]
fn a_benes_network_carries_any_permutation_at_full_rate() {
    let (user, mut random) = (User::new(), ChaCha8Rng::seed_from_u64(1));
    let mut outputs = Vec::from_iter((0..16).map(|it| it.to_string()));
    for _ in 0..20 {
        outputs.shuffle(&mut random);
        let routes =
            format!("routing.algorithm=looping routing.permutation=[{}]", outputs.join(","));
        let line = format!(
            "sim topology.kind=benes topology.ports=16 {routes} --traffic to:{} --load 1 --cycles 20000",
            outputs.join(":")
        );
        assert!(user.figure(&line, "/accepted") > 0.99, "{line}");
    }
}

/// Its routers, its links and its diameter.
fn has_size((keys, size): (&str, [u64; 3])) {
    let summary = User::new().json(&format!("check topology.kind={keys}"));
    assert_eq!(["routers", "links", "diameter"].map(|key| summary[key].as_u64().unwrap()), size);
}

cases! { has_size:
    a_small_galaxyfly => ("galaxyfly topology.clusters=3 topology.q=5", [15, 30, 2]),
    a_large_galaxyfly => ("galaxyfly topology.clusters=11 topology.q=29", [319, 3_828, 2]),
    a_polarfly => ("polarfly topology.q=7", [57, 224, 2]),
    a_projective_network => ("projective topology.q=7", [114, 456, 3]),
    a_benes_network => ("benes topology.ports=16", [56, 96, 6]),
    a_mesh_with_failures => ("mesh topology.dims=[4,4] topology.failed_routers=[5] 'topology.failed_links=[\"14:15\"]'", [15, 19, 6]),
}

#[test]
fn a_flexfly_gives_its_links_to_the_groups_that_talk() {
    let user = User::new();
    user.write(
        "m.csv",
        "\u{feff}from,a,b,c,d\r\na,0,9,0,0\r\nb,9,0,0,0\r\nc,0,0,0,9\r\nd,0,0,9,0\r\n",
    );
    user.write(
        "f.toml",
        "[topology]\nkind = 'flexfly'\nrouters_per_group = 1\nglobal_links = 6\ntraffic = 'm.csv'",
    );
    user.json("gen f.toml router.data_bits=8 topology.endpoints_per_router=1 -o out");
    std::fs::remove_file(user.path("m.csv")).unwrap();
    user.json("export out/manifest.json -o f.edges");
    let count = |line| user.read("f.edges").lines().filter(|it| *it == line).count();
    assert_eq!(["0 1", "2 3", "1 2", "0 2"].map(count), [5, 5, 1, 0]);
}

#[test]
fn after_a_cut_sources_migrate_and_no_other_flow_pauses() {
    let (user, keys) = (
        User::new(),
        "topology.kind=hyperx topology.dims=[3,3] topology.endpoints_per_router=1 routing.algorithm=fatpaths",
    );
    // The flow within router 8 crosses no cable, and a pause would show in its latency.
    let rows = (0..6_000)
        .step_by(10)
        .flat_map(|cycle| ["0,1", "8,8"].map(|ends| format!("{cycle},{ends},2\n")));
    user.write("t.csv", "cycle,source,dest,flits\n".to_string() + &String::from_iter(rows));
    let [moved, paused] = ["routing.migration", "management.writable_tables"].map(|key| {
        let run = user.json(&format!("sim {keys} {key}=true --trace t.csv --warmup 0 --cycles 6000 --fail-link 0:1@1000 --packets -o {key}"));
        assert!((1.0..150.0).contains(&number(&run, "/packets/lost")), "{run}");
        // The columns start with the job and the source, and the ninth is the latency.
        let table = user.read(&format!("{key}/packets.csv"));
        let latencies = table.lines().filter(|row| row.starts_with(",8,")).map(|row| row.split(',').nth(8));
        std::collections::BTreeSet::from_iter(latencies).len()
    });
    assert!(moved == 1 && paused > 1, "{moved} {paused}");
    let rdma = user.json(&format!("rdma {keys} routing.migration=true --op mixed --bytes 9000 --in-flight 4 --fail-link 0:1@3000"));
    assert!(
        rdma["statuses"]["ok"] == 900
            && rdma["background"]["recovery"]["reroutes"][0]["migrated"] == true,
        "{rdma}"
    );
}

#[test]
fn one_layer_costs_nothing() {
    let user = User::new();
    let [plain, layered] = ["minimal", "lmc"].map(|algorithm| {
        let line = format!("gen topology.kind=polarfly topology.q=2 routing.algorithm={algorithm} routing.layers=1 name=f -o {algorithm}");
        user.json(&line);
        let files = user.read(&format!("{algorithm}/files.f"));
        Vec::from_iter(files.lines().filter(|it| *it != "rtl/f.v").map(|it| user.read(&format!("{algorithm}/{it}"))))
    });
    assert!(plain == layered && !plain.concat().contains("flit_layer"));
}

#[test]
fn ugal_g_is_a_yardstick_that_only_the_model_runs() {
    let (user, shift) = (User::new(), "--traffic group-shift --load 0.3 --cycles 5000");
    let [global, local] = ["ugal-g", "ugal-l"]
        .map(|it| user.figure(&format!("sim routing.algorithm={it} {shift}"), "/latency/mean"));
    assert!(global < local, "{global} {local}");
    assert!(user.complaint(2, "gen routing.algorithm=ugal-g -o out").contains("no hardware"));
}

#[test]
fn auto_gives_every_kind_an_algorithm_that_is_proven() {
    let user = User::new();
    for kind in flitsmith_spec::topology_kinds().filter(|it| *it != "file") {
        user.write("spec.toml", user.run(&format!("init {kind}")).stdout);
        let summary = user.json("check spec.toml routing.algorithm=auto");
        assert!(
            summary["spec"]["routing"]["algorithm"] != "auto" && summary["deadlock_free"] == true,
            "{kind}"
        );
    }
}

fn is_refused((arguments, piece): (&str, &str)) {
    let complaint = User::new().complaint(2, &format!("check {arguments}"));
    assert!(complaint.contains(piece), "{complaint}");
}

cases! { is_refused:
    layers_of_plain_routing => ("routing.layers=3", "its own number of layers"),
    a_choice_of_nothing => ("routing.selection=flowlet", "no such choice"),
    migration_without_layers => ("routing.migration=true", "no other path layer"),
    parx_elsewhere => ("routing.algorithm=parx", "HyperX of two dimensions"),
    rings_on_a_mesh => ("examples/mesh.toml routing.algorithm=weighted-random", "ring or a torus"),
    too_long_a_route => ("topology.kind=mesh topology.dims=[16,16] routing.algorithm=source", "the limit is 64"),
    too_few_bits_to_steer => ("routing.algorithm=ugal routing.selection=user router.user_bits=2", "takes 6 bits"),
    an_order_with_a_gap => ("examples/mesh.toml routing.dimension_order=[0,2]", "each dimension once"),
    detours_on_one_way_links => ("topology.kind=benes topology.ports=8 routing.algorithm=ugal", "both ways"),
    no_permutation => ("topology.kind=benes topology.ports=4 routing.algorithm=looping routing.permutation=[0,0,1,2]", "each of 0 to 3"),
    a_router_that_is_cut_off => ("topology.kind=mesh topology.dims=[3] topology.failed_routers=[1]", "disconnected"),
}

fn agrees(arguments: &str) {
    let line = format!(
        "verify router.data_bits=8 router.vcs=2 {arguments} --lint --warmup 0 --cycles 1500"
    );
    assert!(User::new().figure(&line, "/flits_compared") > 1_000.0);
}

cases! { agrees:
    flowlets => "topology.kind=ring topology.routers=5 routing.algorithm=fatpaths routing.layers=3 \
        routing.selection=flowlet routing.flowlet_gap=8 --ordered 0.3",
    layers_in_turn_that_migrate => "topology.kind=hyperx topology.dims=[3] topology.endpoints_per_router=1 \
        routing.algorithm=fatpaths routing.selection=round-robin routing.migration=true --fail-link 0:1@300",
    carried_routes => "topology.kind=ring topology.routers=6 routing.algorithm=source",
    listed_vias => "topology.kind=mesh topology.dims=[2,2] routing.algorithm=romm routing.layers=3",
    the_least_loaded_link => "topology.kind=hyperx topology.dims=[4] topology.endpoints_per_router=2 \
        routing.algorithm=clos-ad --load 0.9 --traffic shift:2",
    detours_that_the_user_steers => "topology.kind=ring topology.routers=3 routing.algorithm=ugal routing.selection=user",
    one_way_links => "topology.kind=benes topology.ports=4 routing.algorithm=looping routing.permutation=[2,0,3,1]",
}

#[test]
#[ignore = "builds a fabric for each"]
fn every_other_algorithm_agrees() {
    for algorithm in [
        "spain",
        "past",
        "multi-updown",
        "parx",
        "lmc",
        "nue",
        "wcmp routing.selection=user",
        "uniform-random",
        "weighted-random",
        "minimal routing.dimension_order=[1,0]",
        "minimal topology.planes=2 topology.rails=2",
    ] {
        agrees(&format!(
            "topology.kind=hyperx topology.dims=[3,2] topology.endpoints_per_router=2 routing.algorithm={algorithm} --packet-flits 1,3"
        ));
    }
}

#[test]
fn a_flaw_in_a_traffic_matrix_is_named() {
    let user = User::new();
    user.write(
        "f.toml",
        "[topology]\nkind = 'flexfly'\nrouters_per_group = 1\nglobal_links = 2\ntraffic = 'm.csv'",
    );
    for (matrix, flaw) in [
        ("0,1\n", "its count of rows is 1"),
        ("0,1\n1,\n", "row 2 of 2 has a length of 1"),
        ("0,-1\n1,0\n", "row 1 has -1"),
        ("0,NaN\n1,0\n", "has more than numbers"),
    ] {
        user.write("m.csv", matrix);
        let message = String::from_utf8(user.run("check f.toml").stderr).unwrap();
        assert!(message.contains(flaw), "{message}");
    }
}
