//! What `gen` writes, and what it leaves alone.

use crate::user::User;

#[test]
fn the_same_spec_gives_the_same_bytes() {
    let user = User::new();
    let line = "gen topology.kind=crossbar topology.ports=64 -o";
    let files = user.json(&format!("{line} a"))["files"].take();
    assert_eq!(user.json(&format!("{line} b"))["files"], files);
    for file in files.as_array().unwrap().iter().map(|file| file.as_str().unwrap()) {
        assert_eq!(user.read(&format!("a/{file}")), user.read(&format!("b/{file}")));
    }
}

#[test]
fn a_fabric_that_can_deadlock_is_refused_with_its_cycle() {
    let user = User::new();
    let spec = "topology.kind=torus topology.dims=[8,8] router.vcs=1";
    let complaint = user.complaint(1, &format!("gen -o out {spec}"));
    assert_eq!(complaint.matches(" VC 0 -> router ").count(), 8);
    assert!(complaint.contains("2 VCs would do") && !user.path("out").exists());
    let summary = user.exits(1, &format!("check {spec}"));
    assert_eq!(summary["deadlock_free"], false);
    assert_eq!(summary["dependency_cycle"].as_array().unwrap().len(), 8);
}

#[test]
fn only_unedited_generated_files_are_replaced_or_removed() {
    let user = User::new();
    user.write("out/README.md", "mine");
    assert!(user.complaint(2, "gen -o out").contains("Flitsmith did not write it"));
    assert!(user.read("out/README.md") == "mine" && !user.path("out/rtl").exists());

    user.write("new/rtl/mine.v", "mine");
    user.json("gen -o new name=a");
    user.write("new/rtl/a_egress.v", "edited");
    assert!(user.complaint(2, "gen -o new name=a").contains("--force"));
    user.json("gen -o new name=b");
    assert!(!user.path("new/rtl/a.v").exists() && user.path("new/rtl/b.v").exists());
    assert_eq!([user.read("new/rtl/mine.v"), user.read("new/rtl/a_egress.v")], ["mine", "edited"]);
}

#[test]
fn every_starter_spec_works_as_it_is_and_however_it_is_saved() {
    let user = User::new();
    let kinds = flitsmith_gen::topology_kinds();
    for text in
        kinds.map(|kind| String::from_utf8(user.run(&format!("init {kind}")).stdout).unwrap())
    {
        user.write("clean.toml", &text);
        let clean = user.json("check clean.toml");
        assert_eq!(clean["deadlock_free"], true);
        let windows = format!("\u{feff}\n{}", text.replace(" = ", "\t=\t")).replace('\n', "\r\n");
        user.write(
            "saved",
            windows.replace("[topology]", "[Topology]").replace("minimal", "MINIMAL"),
        );
        assert_eq!(user.json("check saved"), clean);
    }
}

#[test]
fn the_c_header_has_the_addresses_of_the_json_map() {
    let user = User::new();
    user.json("gen examples/reliable.toml -o .");
    let map: serde_json::Value = serde_json::from_str(&user.read("registers.json")).unwrap();
    let sizes = ["/router_stride", "/first_port", "/port_stride", "/port_registers/4/offset"];
    let [router, first, port, retries] = sizes.map(|key| crate::user::number(&map, key));
    let address = 3.0 * router + first + 2.0 * port + retries;
    let check = format!("RELIABLE4_PORT(1 + 2, 2) + RELIABLE4_RETRIES == {address}");
    user.write("use.cpp", format!("#include \"registers.h\"\nstatic_assert({check});\n"));
    assert_eq!(user.tool(".", "c++ -std=c++17 -Wall -fsyntax-only use.cpp"), "");
    assert!(user.read("registers.md").contains("`RETRIES`"));
}

#[test]
fn a_folder_that_cannot_take_the_results_is_refused_before_the_run() {
    let user = User::new();
    user.write("out/links.csv", "mine");
    assert!(user.complaint(2, "sim -o out --cycles 1000000000").contains("did not write it"));
}
