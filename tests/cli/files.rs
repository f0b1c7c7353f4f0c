//! Topology files and traces as other programs and people write them.

use crate::user::{User, cases};
use serde_json::json;

/// A file of `tests/cases` with any flags, and its routers, endpoints and links.
fn has_sizes((line, sizes): (&str, [u64; 3])) {
    let summary = User::new().json(&format!("check tests/cases/{line}"));
    assert_eq!(json!(["routers", "endpoints", "links"].map(|key| &summary[key])), json!(sizes));
}

cases! { has_sizes:
    names_with_blanks => ("blanks.csv", [4, 4, 3]),
    an_index_column => ("index-column.csv", [4, 4, 5]),
    a_line_of_counts => ("counts-first.edges", [4, 4, 5]),
    numbers_from_one => ("from-one.edges 'topology.failed_links=[\"1:3\"]'", [4, 4, 4]),
    arrows => ("tight-arrows.edges", [4, 4, 4]),
    hosts_and_switches => ("host-switch.edges", [3, 6, 3]),
    inet => ("inet.txt", [3, 3, 2]),
    hpcc => ("hpcc.txt", [2, 4, 1]),
    a_matrix => ("ring.matrix", [5, 5, 5]),
    gml => ("square.gml", [4, 4, 4]),
    a_type_that_is_no_host => ("type-node.graphml", [3, 3, 3]),
    hosts_by_another_attribute => ("function-host.dot", [2, 2, 1]),
    a_subgraph_opened_twice => ("subgraph.dot", [4, 4, 5]),
    ibnetdiscover_ports => ("ports.ibnetdiscover", [2, 2, 1]),
    a_stray_error_line => ("stderr-line.topo", [1, 2, 0]),
    a_loopback_cable => ("loopback.topo", [1, 2, 0]),
    slurm => ("slurm-topology.conf", [3, 6, 2]),
    netbench_extended => ("netbench-extended.topology", [2, 3, 1]),
    netbench_sections => ("netbench-sections.topology", [3, 2, 2]),
    a_latency_on_a_node => ("node-latency.anynet", [2, 3, 1]),
}

#[test]
fn a_table_of_next_hops_is_proven() {
    let line =
        "check tests/cases/irregular.graphml routing.algorithm=table routing.path=next-hop.csv";
    assert_eq!(User::new().json(line)["deadlock_free"], true);
}

#[test]
fn what_was_understood_is_said_and_a_flag_names_the_format() {
    let user = User::new();
    let note = user.complaint(0, "check tests/cases/ring.matrix");
    assert!(note.contains("an adjacency matrix: 5 routers, 5 endpoints and 5 links"), "{note}");
    assert_eq!(user.json("check tests/cases/counts-first.edges --from edges")["links"], 6);
    assert!(
        user.complaint(2, "check tests/cases/ring.matrix --from matirx")
            .contains("\"matrix\" perhaps")
    );
}

#[test]
fn a_byte_that_does_not_decode_is_harmless_only_in_a_comment() {
    let user = User::new();
    user.write("comment", b"# Z\xfcrich\na b\n");
    assert_eq!(user.json("check comment")["links"], 1);
    user.write("name", b"Z\xfcrich Bern\n");
    assert!(user.complaint(2, "check name").contains("UTF-8"));
}

fn is_refused((text, cause): (&str, &str)) {
    let user = User::new();
    user.write("network", text);
    let complaint = user.complaint(2, "check network");
    assert!(complaint.contains(cause), "{complaint}");
}

cases! { is_refused:
    an_empty_cell => ("0,1,2\n1,,3\n", "empty cell"),
    an_empty_index => (",u,v\n,1,2\n1,2,3\n2,3,1\n", "empty cell"),
    an_empty_column => ("u,v,weight\n0,,1\n1,,2\n", "empty cell"),
    a_failed_formula => ("0,1\n#REF!,2\n1,2\n", "#REF!"),
    a_header_alone => (",u,v\n", "no link"),
    a_word_without_a_value => ("SwitchName=a Nodes=n[0-1] spare\n", "`spare`"),
}

#[test]
fn a_spreadsheets_margin_and_its_line_for_the_delimiter_are_skipped() {
    let user = User::new();
    for text in [",source,target\n,a,b\n,b,c\n", "sep=;\nsource;target\na;b\nb;c\n"] {
        user.write("network", text);
        assert_eq!(user.json("check network")["links"], 2);
    }
}

#[test]
fn a_cut_names_routers_as_the_file_does() {
    let line = "sim tests/cases/from-one.edges link.retry=true management.writable_tables=true";
    let result = User::new().json(&format!("{line} --fail-link 1:3@200 --cycles 1000"));
    assert_eq!(result["recovery"]["reroutes"][0]["dead_links"], json!([[1, 3]]));
}

#[test]
fn a_trace_has_no_other_columns() {
    let user = User::new();
    for trace in ["cycle,source,dest,flits,class\n0,0,1,4,1\n", "7,0,0,1,4\n8,3,1,2,4\n"] {
        user.write("trace.csv", trace);
        assert!(user.complaint(2, "sim --trace trace.csv").contains("column"));
    }
}

#[test]
fn the_files_of_a_killed_run_are_known_and_its_folder_is_removed() {
    let (user, line) = (User::new(), "gen examples/ring.toml -o out");
    user.json(line);
    user.json("gen examples/ring.toml router.data_bits=16 -o other");
    // A run was killed after it had replaced the README, and before the manifest.
    let manifest: serde_json::Value =
        serde_json::from_str(&user.read("other/manifest.json")).unwrap();
    user.write("out/README.md", user.read("other/README.md"));
    assert!(user.complaint(2, line).contains("was edited"));
    user.write("out/.flitsmith-x/.flitsmith-lock", "");
    user.write(
        "out/.flitsmith-x/journal.json",
        json!([["README.md", manifest["sha256"]["README.md"]]]).to_string(),
    );
    user.write("out/.flitsmith-mine/notes", "");
    user.json(line);
    assert!(!user.path("out/.flitsmith-x").exists() && user.path("out/.flitsmith-mine").exists());
}
