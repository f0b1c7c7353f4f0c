//! Exports, and routing by a user's own table.

use crate::user::{User, cases};

const RING: &str = "topology.kind=ring topology.routers=4";
const OWN: &str = "routing.algorithm=table routing.path=routes.csv";

#[test]
fn an_exported_table_routes_as_the_algorithm_did_and_stays_with_its_folder() {
    let user = User::new();
    user.json("export examples/dragonfly.toml -o routes.csv");
    user.write(
        "spec",
        std::fs::read(format!("{}/examples/dragonfly.toml", crate::user::REPOSITORY)).unwrap(),
    );
    let own = user.json(&format!("sim spec {OWN} --load 0.5"));
    assert_eq!(own["mean_hops"], user.json("sim spec --load 0.5")["mean_hops"]);
    user.json(&format!("gen spec {OWN} -o out"));
    assert!(user.complaint(2, "export -o routes.csv").contains("in the way"));
    std::fs::remove_file(user.path("routes.csv")).unwrap();
    assert_eq!(user.json("verify --rtl out --cycles 500")["mismatches"], 0);
}

/// What changes in a table that sends every packet the same way round, the exit status, and what the
/// complaint says.
fn is_refused((old, new, status, complaints): (&str, &str, i32, &[&str])) {
    let user = User::new();
    let row = |(router, dest)| format!("{router};{dest};{};0\r\n", if router == 0 { 1 } else { 2 });
    let pairs = (0..4)
        .flat_map(|router| (0..4).map(move |dest| (router, dest)))
        .filter(|(router, dest)| router != dest);
    user.write(
        "routes.csv",
        format!("\u{feff}Router;Dest;Ports;Class\r\n{}", pairs.map(row).collect::<String>()),
    );
    user.edit("routes.csv", old, new);
    let complaint = user.complaint(status, &format!("check {RING} {OWN}"));
    assert!(complaints.iter().all(|part| complaint.contains(part)), "{complaint}");
}

cases! { is_refused:
    a_dependency_cycle => ("Router", "router", 1, &["dependency cycle", "by routes.csv:3:1: the entry of router 0 for router 2"]),
    a_loop => ("1;3;2", "1;3;1", 1, &["loop", "routes.csv:4:1: the entry of router 0 for router 3", "routes.csv:7:1"]),
    a_missing_entry => ("1;3;2;0", "", 1, &["no entry of router 1 for router 3"]),
    an_endpoints_port => ("1;3;2", "1;3;0", 2, &["routes.csv:7:5", "are 1 to 2"]),
    a_repeat => ("1;3;2", "1;2;2", 2, &["routes.csv:7:3", "routes.csv:6:1"]),
}

#[test]
fn paths_of_least_delay_go_round_a_slow_cable() {
    let user = User::new();
    user.write("net.dot", "graph { a -- b [cycles=30]; b -- c; c -- a }");
    let run =
        |keys: &str| user.json(&format!("sim net.dot {keys}"))["latency"]["max"].as_u64().unwrap();
    assert!(
        run("") > 40
            && run("routing.weights=delay") < 40
            && run("routing.weights=delay routing.algorithm=lash") < 40
    );
    assert!(run("routing.weights=delay routing.router_delay=50") > 40);
}

#[test]
fn the_manifest_keeps_a_files_names_and_port_numbers() {
    let user = User::new();
    user.json(
        "gen examples/cluster.ibnetdiscover endpoint=[{router=0},{router=0},{router=0}] -o out",
    );
    let manifest: serde_json::Value =
        serde_json::from_str(&user.read("out/manifest.json")).unwrap();
    assert_eq!(manifest["routers"][0]["name"], "leaf 1 (S-01)");
    assert_eq!(
        (&manifest["routers"][0]["links"][1]["port_name"], &manifest["endpoints"][1]["port_name"]),
        (&"8".into(), &"3".into())
    );
}
