//! The files of workloads: what they mean, and what a broken one is told.

use crate::jobs::{MESH, column};
use crate::user::User;
use serde_json::json;

/// The cycles in which the messages of a file start and end, in the order of their ends.
fn times(user: &User, file: &str, flags: &str) -> [Vec<u64>; 2] {
    user.json(&format!("sim {MESH} --workload {file} {flags} -o out"));
    let numbers = |name| {
        column(user, "out/messages.csv", name).iter().map(|it| it.parse().unwrap()).collect()
    };
    ["start", "end"].map(numbers)
}

#[test]
fn htsims_triggers_start_flows_when_others_have_arrived() {
    let user = User::new();
    let run = |kind: &str| {
        let flows = "0->1 start 0 size 40 send_done_trigger 1\n3->4 start 0.1 size 400 recv_done_trigger 1\n\
                     6->7 trigger 1 size 4000\n2->5 trigger 1 size 8000";
        user.write(
            "m.cm",
            format!("Nodes 9\nConnections 4\nTriggers 1\n{flows}\ntrigger id 1 {kind}"),
        );
        times(&user, "m.cm", "--start-unit us")
    };
    for (kind, causes) in [("oneshot", [0, 0]), ("multishot", [0, 1]), ("barrier count 2", [1, 1])]
    {
        let [starts, ends] = run(kind);
        assert_eq!(starts, [0, 100, ends[causes[0]], ends[causes[1]]], "{kind}");
    }
    assert!(user.complaint(0, "sim --workload m.cm").contains("picoseconds"));
}

fn varint(value: u64) -> Vec<u8> {
    match value >> 7 {
        0 => vec![value as u8],
        rest => [vec![value as u8 | 0x80], varint(rest)].concat(),
    }
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&varint(bytes.len() as u64), bytes].concat()
}

/// Its type, its microseconds and its attributes.
type Node<'a> = (u64, u64, &'a [(&'a str, u64)]);

/// A Chakra file whose nodes follow each other.
fn trace(nodes: &[Node]) -> Vec<u8> {
    let field = |tag: u64, value| [varint(tag << 3), varint(value)].concat();
    let mut file = sized(b"\x0a\x050.0.4");
    for (id, (kind, time, attributes)) in (1..).zip(nodes) {
        let mut node = [field(1, id), field(3, *kind), field(7, *time)].concat();
        node.extend((1..id).flat_map(|earlier| field(5, earlier)));
        for (name, value) in *attributes {
            let attribute = [vec![0x0a], sized(name.as_bytes()), field(9, *value)].concat();
            node.extend([vec![10 << 3 | 2], sized(&attribute)].concat());
        }
        file.extend(sized(&node));
    }
    file
}

#[test]
fn a_chakra_trace_computes_sends_and_lowers_its_collectives() {
    let user = User::new();
    let sum = (7, 0, &[("comm_type", 0), ("comm_size", 800)][..]);
    user.write("t.0.et", trace(&[(4, 2, &[]), (5, 0, &[("comm_dst", 3), ("comm_size", 50)]), sum]));
    user.write("t.3.et", trace(&[(6, 0, &[("comm_src", 0), ("comm_size", 50)]), sum]));
    user.write("t.1.et", trace(&[sum]));
    assert!(user.complaint(2, "sim --workload t.1.et").contains("t.2.et is missing"));
    user.write("t.2.et", trace(&[sum]));
    user.tool(".", "gzip t.2.et");
    for (how, count) in [("ring", 24), ("tree", 6), ("halving-doubling", 16)] {
        let result = user.json(&format!("sim --workload t.2.et.gz --collectives {how}"));
        assert_eq!(
            result["messages"],
            json!({ "count": count + 1, "bytes": 6 * 800 + 50 }),
            "{how}"
        );
    }
    assert!(times(&user, "t.0.et", "--clock-mhz 500")[0].contains(&1_000));
    user.write("t.1.et", &trace(&[sum])[..20]);
    assert!(user.complaint(2, "sim --workload t.0.et").contains("t.1.et: record 1"));
    user.write("t.1.et", trace(&[]));
    assert!(user.complaint(1, "sim --workload t.0.et").contains("allreduce"));
}

#[test]
fn a_broken_file_gets_its_line_and_the_cause() {
    let user = User::new();
    user.write("sizes.txt", "0 0\n10 60\n20 50\n");
    for (text, place, cause) in [
        ("num_ranks 2\nrank 0 {\nsend 8b to 2\n}", "w:3", "from 0 to 1"),
        ("num_ranks 2\nrank 0 {\nsend 8b to\n}", "w:3", "a rank must follow"),
        ("num_ranks 1\nrank 0 {\na: calc 1.5\n}", "w:3", "whole number"),
        ("num_ranks 1\nrank 0 {\na: calc 1\na requires b\n}", "w:4", "no operation `b`"),
        ("num_ranks 1\nrank 0 {\ncalc 1\n", "w:2", "never ends"),
        ("num_ranks 2\nrank 0 {\nl1: put 8b to 1\n}", "w:3", "Portals"),
        ("Nodes 4\nConnections 2\n0->1 start 0 size 8", "w:2", "the file has 1"),
        ("Nodes 4\n0->1 start 0 sise 8", "w:2", "size"),
        ("Nodes 4\n0->1 start 0 size 0", "w:2", "never ends"),
        ("Nodes 4\n0->1 trigger 3 size 8", "w:2", "no trigger 3"),
        ("[[job]]\npattern = 'alreduce'\nbytes = 1", "w:2", "allreduce"),
        ("[[job]]\ntraffic = 'uniform'\nlaod = 1", "w:3", "load"),
        ("[[job]]\ntraffic = 'uniform'\nendpoints = [1, 99]", "w:3", "no endpoint 99"),
        ("[[job]]\ntraffic = 'incast:99'\nendpoints = 4", "w:2", "0 to 71"),
        ("[[job]]\ntraffic = 'uniform'\nclass = 1", "w:3", "message_classes"),
        ("[[job]]\nflow_sizes = 'sizes.txt'", "sizes.txt:3", "at least 60"),
        ("hello", "w:1", "num_ranks"),
    ] {
        user.write("w", text);
        let complaint = user.complaint(2, "sim --workload w");
        assert!(complaint.contains(place) && complaint.contains(cause), "{text}\n{complaint}");
    }
}
