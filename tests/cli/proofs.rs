//! Each proof holds and reaches its covers, and fails once a bug is planted.

use crate::user::{User, cases};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Proves one, and keeps its files in `kept`.
fn proven(proof: &str) -> User {
    let user = User::new();
    let result = user.json(&format!("prove --only {proof} -o kept"));
    assert_eq!((&result["failed"], &result["proofs"][0]["covered"]), (&json!(0), &json!(true)));
    user
}

fn failure(user: &User, proof: &str) -> Value {
    let outcome = user.exits(1, &format!("prove --only {proof} --rtl kept"))["proofs"][0].take();
    assert_eq!(outcome["name"], proof);
    outcome
}

/// A module of a proof, a piece of that, and what the piece becomes.
type Bug<'a> = (&'a str, &'a str, &'a str);

/// It fails with each of the bugs, and with each of its RAMs halved.
fn holds_until((proof, bugs, rams): (&str, &[Bug], usize)) {
    let (user, folder) = (proven(proof), format!("kept/{proof}/rtl"));
    let fails_with = |file: &str, change: &dyn Fn(&str) -> String| {
        let text = user.read(file);
        assert_ne!(change(&text), text, "{file}");
        user.write(file, change(&text));
        assert_eq!(failure(&user, proof)["holds"], false, "{file}");
        user.write(file, text);
    };
    for (module, old, new) in bugs {
        fails_with(&format!("{folder}/small_{module}.v"), &|text| text.replacen(old, new, 1));
    }
    let listing = user.tool(&folder, "ls");
    let with_ram: Vec<_> = listing.lines().filter(|file| file.contains("_ram_")).collect();
    assert_eq!(with_ram.len(), rams);
    for file in with_ram {
        fails_with(&format!("{folder}/{file}"), &|text| halved(file, text));
    }
}

/// The Verilog of a RAM, with the top bit of its addresses dropped.
fn halved(file: &str, text: &str) -> String {
    let words: usize = file.rsplit(['_', 'x']).nth(1).unwrap().parse().unwrap();
    text.replace("_address]", &format!("_address % {}]", words / 2))
}

cases! { holds_until:
    an_arbiter => ("arbiter", &[("arbiter_4", "from_winner & ~", "from_winner | ~")], 0),
    a_long_arbiter => ("arbiter-carry", &[("arbiter_16", "(served & (|request))", "(served & request[0])")], 0),
    a_router_with_a_link => ("buffer-link", &[], 2),
    a_staged_router => ("credits-staged", &[
        ("queue_2", "assign second_valid = has_second", "assign second_valid = has_head"),
        ("ejection_2", "takes != credits_comes", "credits_comes"),
    ], 1),
    a_banked_router => ("buffer-banked", &[("credit_return_1x4", "- {2'd0, is_paid_0}", "")], 1),
    an_egress => ("stream-block-ram", &[("egress", "showing & ~m_axis_tready", "1'b0")], 1),
    a_receive_buffer => ("stream-buffer", &[], 1),
    retry => ("retry", &[
        ("link_receiver", "seq == expected", "seq <= expected"),
        ("link_receiver", "assign nak = asked", "assign nak = 1'b0"),
    ], 1),
}

/// It fails with the bug.
fn finds((proof, (module, old, new)): (&str, Bug)) {
    let user = proven(proof);
    user.edit(&format!("kept/{proof}/rtl/small_{module}.v"), old, new);
    assert_eq!(failure(&user, proof)["holds"], false);
}

cases! { finds:
    a_read_address_that_is_withdrawn => ("bus-subordinate", ("issuer", "ar_valid & ~arready", "1'b0")),
    a_wishbone_read_that_passes_a_write => ("bus-from-pipelined", ("from_wishbone", "writes == were_writes", "1'b1")),
}

#[test]
#[ignore = "takes ten minutes"]
fn the_other_proofs_of_buses_fail_with_a_bug() {
    let rows = [
        (
            "bus-manager-reads",
            ("read_replies", "assign response_id = oldest_id", "assign response_id = request_id"),
        ),
        (
            "bus-manager-writes",
            ("write_replies", "assign response_id = oldest_id", "assign response_id = request_id"),
        ),
        (
            "bus-upsize",
            ("upsize_8_to_16", "to_w_last = write_walker_ends_burst", "to_w_last = 1'b1"),
        ),
        ("bus-downsize", ("downsize_16_to_8", "from_r_last = r_last", "from_r_last = 1'b1")),
        ("bus-from-classic", ("from_wishbone", "is_busy | ack | err", "is_busy")),
        ("bus-to-classic", ("to_wishbone", "from_arready = ends & ~writes", "from_arready = ends")),
        (
            "bus-to-pipelined",
            ("to_wishbone", "assign to_stb = stb", "assign to_stb = cyc & ~to_stall"),
        ),
        (
            "bus-whole-words",
            ("whole_words", "begins & is_whole & ~data_is_sent", "begins & ~data_is_sent"),
        ),
    ];
    rows.into_iter().for_each(finds);
}

#[test]
#[ignore = "takes ten minutes"]
fn every_proof_with_a_ram_fails_when_that_is_halved() {
    let user = User::new();
    assert_eq!(user.json("prove -o kept")["failed"], 0);
    let listing = user.tool("kept", "find . -name '*_ram_*.v'");
    let mut rams = BTreeMap::<_, Vec<_>>::new();
    // A pool of two slots has at most one link from flit to flit, so that RAM needs only one of its words.
    // `a_pooled_buffer_needs_all_of_each_ram` halves it in a larger pool.
    let links = "./buffer-pooled/rtl/small_lut_ram_2x2.v";
    assert!(listing.contains(links));
    listing.lines().filter(|path| *path != links && !path.starts_with("./bus-")).for_each(|path| {
        rams.entry(path.split('/').nth(1).unwrap()).or_default().push(format!("kept/{path}"))
    });
    assert!(rams.len() >= 13);
    // One RAM of each proof at a time.
    while !rams.is_empty() {
        let files: Vec<_> =
            rams.values_mut().filter_map(Vec::pop).map(|file| (user.read(&file), file)).collect();
        files.iter().for_each(|(text, file)| user.write(file, halved(file, text)));
        let names: Vec<_> = rams.keys().copied().collect();
        let result = user.exits(1, &format!("prove --only {} --rtl kept", names.join(",")));
        for outcome in result["proofs"].as_array().unwrap() {
            assert_eq!(
                outcome["holds"],
                !names.contains(&outcome["name"].as_str().unwrap()),
                "{outcome}"
            );
        }
        files.iter().for_each(|(text, file)| user.write(file, text));
        rams.retain(|_, files| !files.is_empty());
    }
}

#[test]
fn a_pooled_buffer_needs_all_of_each_ram() {
    let user = User::new();
    let spec = "topology.kind=crossbar topology.ports=2 router.data_bits=8 router.vcs=1 router.queueing=voq router.pipeline=3";
    user.json(&format!("gen {spec} router.buffer_flits=4 -o out"));
    let files = user.read("out/files.f");
    let rams: Vec<_> = files.lines().filter(|file| file.contains("_ram_4x")).collect();
    assert_eq!(rams.len(), 3);
    for file in rams.iter().map(|file| format!("out/{file}")) {
        let text = user.read(&file);
        user.write(&file, halved(&file, &text));
        assert_eq!(user.exits(1, "verify --rtl out --cycles 100")["mismatches"], 1, "{file}");
        user.write(&file, text);
    }
}

#[test]
fn a_proof_that_holds_only_because_nothing_happens_fails() {
    let user = proven("stream-widen");
    user.edit(
        "kept/stream-widen/bench.sv",
        "endmodule",
        "always @* assume (!from_valid);\nendmodule",
    );
    let outcome = failure(&user, "stream-widen");
    assert_eq!([&outcome["holds"], &outcome["covered"]], [true, false]);
}
