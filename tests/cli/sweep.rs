//! Latency against load.

use crate::user::{User, number};

#[test]
fn curves_can_get_equal_buffers_and_their_saturation_is_found() {
    let user = User::new();
    let line = "sweep examples/ring.toml topology.routers=8 --traffic tornado --algorithms minimal,ugal --cycles 2000 -o out";
    let (own, line) =
        (user.json(&format!("{line} --loads 0.1")), &format!("{line} --equal-buffers"));
    let result = user.json(line);
    let [minimal, ugal] = [0, 1].map(|index| &result["curves"][index]);
    assert_eq!([&minimal["buffer_flits_per_port"], &ugal["buffer_flits_per_port"]], [32, 32]);
    assert!((0.29..=0.34).contains(&number(minimal, "/saturation")));
    assert!(number(ugal, "/saturation") > 0.38 && number(ugal, "/points/3/latency_ci") > 0.0);
    let points = |curve: &serde_json::Value| curve["points"].as_array().unwrap().len();
    let table = user.read("out/sweep.csv");
    assert_eq!(table.lines().count(), 1 + points(minimal) + points(ugal));
    assert!(table.contains("\"ugal\",1,saturated,") && !table.contains("deadlock"));
    assert_eq!(user.read("out/sweep.svg").matches("<polyline").count(), 2);

    user.json(&format!("{line} --threads 1"));
    assert_eq!(user.read("out/sweep.csv"), table);
    assert_eq!(own["curves"][0]["buffer_flits_per_port"], 16);
    user.write("out/sweep.csv", "edited");
    assert!(user.complaint(2, &format!("{line} --loads 0.1")).contains("--force"));
}

#[test]
fn both_engines_give_the_same_table_and_names_stay_text() {
    let user = User::new();
    user.write("=<a>&\".toml", "[topology]\nkind = 'crossbar'\nports = 2\n");
    for engine in ["model", "rtl"] {
        user.json(&format!("sweep --loads 0.3,0.9 --engine {engine} -o {engine} './=<a>&\".toml'"));
    }
    assert_eq!(user.read("model/sweep.csv"), user.read("rtl/sweep.csv"));
    assert!(user.read("rtl/sweep.csv").contains("\n\"'=<a>&\"\"\",0.3,stable,"));
    assert!(!user.read("rtl/sweep.svg").contains("<a>"));
}

#[test]
fn equal_buffers_suit_every_number_of_message_classes() {
    let (user, pair) = (User::new(), "topology = { kind = 'crossbar', ports = 2 }");
    user.write("a.toml", format!("{pair}\nrouter.vcs = 3"));
    user.write("b.toml", format!("{pair}\nrouter.message_classes = 2"));
    let result = user.json("sweep a.toml b.toml --loads 0.1 -o out --equal-buffers");
    assert_eq!(result["curves"][0]["spec"]["router"]["vcs"], 4);
}

#[test]
fn each_value_of_a_varied_key_gets_a_curve() {
    let user = User::new();
    let vary = "--vary topology.dims=[2,2],[4,4] --vary router.buffer_flits=2,16";
    let result =
        user.json(&format!("sweep topology.kind=mesh {vary} --loads 1 --cycles 1000 -o out"));
    assert_eq!(result["curves"][2]["name"], "topology.dims=[4,4], router.buffer_flits=2");
    let [shallow, deep] =
        [2, 3].map(|curve| number(&result, &format!("/curves/{curve}/points/0/accepted")));
    assert!(
        deep > 1.3 * shallow && number(&result, "/curves/3/points/0/accepted_min_source") < deep
    );
    assert!(
        user.read("out/sweep.csv").contains(",accepted_min_source,settled,completion_cycles\n")
    );
    assert!(user.complaint(2, "sweep --vary router.vcs -o out").contains("router.vcs=1,2,4"));
}
