//! Specs, tables and manifests of format 1 keep their meaning. `tests/format1` has what that release wrote.

use crate::user::{REPOSITORY, User};
use serde_json::{Value, json};

const SPEC: &str = "[topology]\nkind = 'file'\npath = 'net'\nfailed_links = ['1:2']\n";

/// Each router's neighbours, by position.
fn neighbours(manifest: &str) -> Value {
    let manifest: Value = serde_json::from_str(manifest).unwrap();
    let peers = |router: &Value| {
        router["links"]
            .as_array()
            .unwrap()
            .iter()
            .map(|link| link["peer"].clone())
            .collect::<Value>()
    };
    manifest["routers"].as_array().unwrap().iter().map(peers).collect()
}

#[test]
fn a_spec_whose_numbers_could_mean_either_is_asked_for_its_format() {
    let user = User::new();
    user.write("net", "1 2\n2 3\n3 4\n4 1\n");
    let built = |format: usize| {
        user.write("spec.toml", format!("format = {format}\n{SPEC}"));
        user.json("gen spec.toml -o out");
        neighbours(&user.read("out/manifest.json"))
    };
    assert_eq!([&built(1)[1], &built(2)[1]], [&json!([0]), &json!([2])]);
    user.write("spec.toml", SPEC);
    assert!(user.complaint(2, "check spec.toml").contains("add `format = 2`"));
}

#[test]
fn a_stored_folder_is_the_network_that_it_was() {
    for name in ["from-one", "counts-first"] {
        let (user, folder) = (User::new(), format!("{REPOSITORY}/tests/format1/{name}"));
        let stored = flitsmith_gen::emit::StoredFolder::open(folder.as_ref()).unwrap();
        let fabric =
            flitsmith_gen::Fabric::new(stored.spec(&[]).unwrap(), &flitsmith_gen::Silent).unwrap();
        flitsmith_gen::Folder::new(&fabric, None).unwrap().write(&user.path("out"), false).unwrap();
        let old = std::fs::read_to_string(format!("{folder}/manifest.json")).unwrap();
        assert_eq!(neighbours(&user.read("out/manifest.json")), neighbours(&old), "{name}");
    }
}

#[test]
fn a_stored_table_gives_the_same_routes() {
    let (user, check) = (User::new(), "tests/cases/from-one.edges");
    let exported = |flags: &str| user.run(&format!("export {check} --format table {flags}")).stdout;
    let table = exported("routing.algorithm=table routing.path=../format1/from-one.csv");
    assert!(table.starts_with(b"router_name,") && table == exported(""));
    user.write("new.csv", &table);
    assert!(
        table
            == exported(&format!(
                "routing.algorithm=table 'routing.path={}'",
                user.path("new.csv").display()
            ))
    );
}

#[test]
fn the_allocator_of_format_1_becomes_a_pipeline() {
    let user = User::new();
    let write = |format: &str, keys: &str| {
        user.write(
            "spec.toml",
            format!("{format}\n[topology]\nkind = 'ring'\nrouters = 3\n[router]\n{keys}"),
        )
    };
    for (format, keys, cycles) in [
        ("", "allocation = 'single-cycle'", 3),
        ("format = 1", "allocation = 'Single_Cycle'", 3),
        ("format = 1", "allocation = 'single-cycle'\npipeline = 5", 5),
        ("", "allocation = 'staged'", 4),
    ] {
        write(format, keys);
        let router = user.json("check spec.toml")["spec"]["router"].take();
        assert_eq!((router["pipeline"].as_u64(), router.get("allocation")), (Some(cycles), None));
    }
    write("format = 1", "crossbar = 'ecp5'");
    assert_eq!(user.json("check spec.toml")["spec"]["router"].get("crossbar"), None);
    for key in ["allocation = 'staged'", "crossbar = 'ecp5'"] {
        write("format = 2", key);
        assert!(user.complaint(2, "check spec.toml").contains("is no longer a key"));
    }
}

#[test]
fn a_router_of_another_release_is_no_mismatch_and_its_manifest_generates_it_again() {
    let (user, verify) = (User::new(), "verify --rtl 'my ring' --cycles 100");
    user.write("net", "1 2\n2 3\n3 1\n");
    user.json("gen net router.data_bits=8 -o 'my ring'");
    let (manifest, ingress) = ("my ring/manifest.json", "my ring/rtl/fabric_ingress.v");
    let (fresh, text) = (user.read(manifest), user.read(ingress));
    let other = text.replacen("assign s_axis_tready = ", "assign s_axis_tready = 1'b0 & ", 1);
    user.write(ingress, &other);
    assert_eq!(user.exits(1, verify)["mismatches"], 1);

    let mut old: Value = serde_json::from_str(&fresh).unwrap();
    old["version"] = "0.0.1".into();
    user.write(manifest, old.to_string());
    let fix = user.exits(2, verify)["fix"].take();
    let command = fix.as_str().unwrap().split_once(": flitsmith ").unwrap().1;
    std::fs::remove_file(user.path("net")).unwrap();
    user.json(&format!("{command} --force"));
    let [again, fresh] =
        [user.read(manifest), fresh].map(|it| serde_json::from_str::<Value>(&it).unwrap());
    assert_eq!((again, user.read(ingress)), (fresh, text));
}
