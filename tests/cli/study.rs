//! `analyze`, `explore` and `draw`.

use crate::user::{REPOSITORY, User, cases, number};
use serde_json::{Value, json};

fn kind(keys: &str) -> String {
    let mut words = keys.split(' ');
    let kind = format!("topology.kind={}", words.next().unwrap());
    words.fold(kind, |line, key| format!("{line} topology.{key}"))
}

/// A kind and its keys; its routers, endpoints, links and diameter by the literature's closed forms.
fn has_sizes((keys, sizes): (&str, [u64; 4])) {
    let summary = User::new().json(&format!("check {} router.vcs=8", kind(keys)));
    assert_eq!(
        json!(["routers", "endpoints", "links", "diameter"].map(|key| &summary[key])),
        json!(sizes)
    );
}

cases! { has_sizes:
    butterfly => ("butterfly arity=4 stages=3", [3 * 16, 2 * 64, 2 * 64, 4]),
    clos_of_8_port_switches => ("clos pods=8 leaves=4 spines=4", [5 * 64 / 4, 512 / 4, 512 / 2, 4]),
    leaf_spine => ("leaf-spine leaves=6 spines=3 trunks=2", [9, 36, 36, 2]),
    multi_fat_tree => ("multi-fat-tree arity=4 levels=3", [48, 64, 256, 4]),
    aries => ("dragonfly group_dims=[16,6] group_trunks=[1,3] global_links=10 groups=4 links_per_pair=12 endpoints_per_router=4", [384, 1536, 4 * 96 * 15 + 6 * 12, 5]),
    parallel_global_links => ("dragonfly routers_per_group=4 global_links=2 groups=3", [12, 24, 18 + 12, 2]),
    megafly => ("megafly leaves=4 spines=4 global_links=4", [17 * 8, 17 * 16, 17 * 16 + 17 * 8, 5]),
    a_jellyfish_that_is_complete => ("jellyfish routers=9 degree=8", [9, 36, 36, 1]),
    xpander => ("xpander routers=60 degree=11", [60, 360, 330, 3]),
    a_ring_without_shortcuts => ("random-shortcut routers=10 degree=2", [10, 10, 10, 5]),
    skywalk => ("skywalk dims=[3,3] routers_per_cabinet=4 global_links=2", [36, 36, 54 + 36, 3]),
    dcell => ("dcell ports=4 level=1", [25, 20, 30, 5]),
    bcube => ("bcube ports=4 level=2", [64 + 48, 64, 192, 6]),
}

#[test]
fn distances_and_paths_match_networkx() {
    let user = User::new();
    for kind in flitsmith_gen::topology_kinds().filter(|kind| *kind != "crossbar") {
        user.write(kind, user.run(&format!("init {kind}")).stdout);
        user.json(&format!("export {kind} -o {kind}.graphml"));
        user.write(&format!("{kind}.json"), user.json(&format!("analyze {kind}")).to_string());
    }
    let log = user.tool(".", &format!("python3 '{REPOSITORY}/tests/graphs/compare.py'"));
    assert!(
        log.contains(&format!("{} agree", flitsmith_gen::topology_kinds().count() - 1)),
        "{log}"
    );
}

#[test]
fn a_slim_fly_has_few_shortest_paths_and_many_of_three_hops_and_is_cheapest() {
    let user = User::new();
    let [fly, dragonfly, tree] = [
        "slimfly q=19",
        "dragonfly routers_per_group=14 global_links=7",
        "fat-tree arity=22 levels=3",
    ]
    .map(|keys| user.json(&format!("analyze {}", kind(keys))));
    let pairs = number(&fly, "/paths/pairs");
    assert!(pairs == 722.0 * 721.0 / 2.0 && number(&fly, "/paths/minimal/1") > 0.8 * pairs);
    assert!(
        fly["paths"]["disjoint_within_diameter_plus_one"]
            .as_object()
            .unwrap()
            .keys()
            .all(|paths| !["0", "1", "2"].contains(&paths.as_str()))
    );
    user.json("export topology.kind=slimfly topology.q=19 -o fly.edges");
    let log =
        user.tool(".", &format!("python3 '{REPOSITORY}/tests/graphs/three_hops.py' fly.edges"));
    assert!(log.trim().parse::<f64>().unwrap() >= 0.99);
    for figure in ["/cost_per_endpoint", "/watts_per_endpoint"] {
        assert!(number(&fly, figure) < number(&dragonfly, figure).min(number(&tree, figure)));
    }
}

/// A kind and its keys, and the links across its bisection.
fn has_an_exact_bisection((keys, links): (&str, u64)) {
    let result = User::new().json(&format!("analyze {}", kind(keys)));
    assert_eq!(
        (&result["bisection_links"], &result["bisection_exact"]),
        (&links.into(), &true.into())
    );
}

cases! { has_an_exact_bisection:
    of_a_small_mesh => ("mesh dims=[4,5]", 5),
    of_a_torus => ("torus dims=[8,8]", 16),
    of_a_hypercube => ("hypercube dimensions=6", 32),
    of_a_hyperx => ("hyperx dims=[6,6] trunks=[1,2]", 54),
}

/// A fabric and its traffic, and the bound that is known for it.
fn keeps_to_its_bound((arguments, known): (&str, f64)) {
    let user = User::new();
    let bound = user.figure(&format!("analyze {arguments}"), "/throughput_bound");
    assert!((bound / known - 1.0).abs() < 0.02, "{bound}");
    let stable =
        user.figure(&format!("sweep {arguments} --seeds 1 -o out"), "/curves/0/saturation");
    assert!(stable <= 1.02 * bound, "{stable} over {bound}");
}

cases! { keeps_to_its_bound:
    minimal_on_the_ring => ("topology.kind=ring topology.routers=8 --traffic tornado", 1.0 / 3.0),
    ugal_on_the_ring => ("topology.kind=ring topology.routers=8 routing.algorithm=ugal --traffic tornado", 8.0 / 15.0),
    group_shift => ("--traffic group-shift", 1.0 / 8.0),
    transpose_on_a_mesh => ("examples/mesh.toml --traffic transpose", 1.0 / 3.0),
    a_hotspot => ("examples/mesh.toml --traffic hotspot:0:0.2", 0.25),
    ecmp_on_a_tapered_tree => ("topology.kind=leaf-spine topology.leaves=4 topology.spines=2 topology.endpoints_per_router=8 routing.algorithm=ecmp", 1.0 / 3.0),
}

#[test]
fn a_price_list_changes_what_it_names_and_specs_print_side_by_side() {
    let user = User::new();
    user.write("all", user.run("init prices").stdout);
    let cost = |flags: &str| user.figure(&format!("analyze examples/ring.toml {flags}"), "/cost");
    assert_eq!([cost(""), cost("--prices all")], [4.0 * (500.0 + 3.0 * 8.0) + 8.0 * 70.0; 2]);
    user.write("own", "\u{feff}[Router]\r\nprice = 0\r\n[[cable]]\r\nprice = 1\r\n");
    assert_eq!(cost("--prices own"), 12.0 * 8.0 + 8.0);
    user.write("own", "[router]\nprize = 1\n");
    assert!(user.complaint(2, "analyze --prices own").contains("own:2:1"));
    let both = user.json("analyze examples/ring.toml examples/mesh.toml");
    assert_eq!(
        (&both["networks"][0]["failures_survived"], &both["networks"][1]["name"]),
        (&0.25.into(), &"mesh".into())
    );
}

#[test]
fn explore_finds_the_published_hyperx_and_specs_that_work() {
    let user = User::new();
    let large = user.json("explore --endpoints 131072 --radix 128 --bisection 0.5");
    let is_wanted = |it: &Value| it["kind"] == "hyperx" && number(it, "/routers") <= 4096.0;
    assert!(large["candidates"].as_array().unwrap().iter().any(is_wanted));

    let small = user.json("explore --endpoints 100 --radix 12 -o found");
    let candidates = small["candidates"].as_array().unwrap();
    assert!(candidates.len() > 9 && candidates.is_sorted_by_key(|it| number(it, "/cost")));
    for candidate in candidates {
        user.write("spec", candidate["spec"].as_str().unwrap());
        let result = user.json("analyze spec");
        assert!(
            number(&result, "/endpoints") >= 100.0
                && number(&result, "/max_radix") <= 12.0
                && result["cost"] == candidate["cost"]
        );
    }
    user.json("check found/fat-tree-equal-tiers.toml");
    user.complaint(1, "explore --endpoints 500000 --radix 3");
}

#[test]
fn a_picture_keeps_names_as_text_and_replaces_only_its_own_kind() {
    let user = User::new();
    user.write("net.csv", "source,target\n<b>&,\"x\"\"y\"\n");
    user.json("sim net.csv --load 1 -o run");
    user.json("draw net.csv --loads run -o a.svg");
    assert!(user.read("a.svg").contains("to 0.6"));
    user.json("draw net.csv collective.trees=1 --tree 0 -o a.svg");
    let texts = user.tool(".", "python3 -c \"import xml.etree.ElementTree as x; print(*x.parse('a.svg').getroot().itertext())\"");
    assert!(texts.contains("<b>&") && texts.contains("tree link"));
    user.edit("a.svg", "tree link", "mine");
    assert!(user.complaint(2, "draw -o a.svg").contains("--force"));
    user.write("mine.svg", "<svg/>");
    assert!(user.complaint(2, "draw --force -o mine.svg").contains("in the way"));
    assert!(user.complaint(2, "draw --loads run -o b.svg").contains("links.csv:2"));
}
