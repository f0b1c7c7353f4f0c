//! The time and memory that oversized inputs take, until they are read or refused.

use crate::command;
use crate::speed::measure;
use serde_json::Value;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

pub fn print() {
    let work = tempfile::tempdir().expect("there is room for a folder");
    let (ring, set) =
        ("[topology]\nkind = 'ring'\nrouters = 4\n", |name| lines(3_000, |k| format!("{name}{k}")));
    let defaults = lines(6_000, |k| format!("node [n{k}=1] edge [e{k}=1] {k} -- {}", k + 1));
    let nested =
        lines(20_000, |k| format!("<node id='{k}'><graph>")) + &"</graph></node>".repeat(20_000);
    let inputs = [
        ("defaults before each of 6,000 DOT edges", "check", format!("graph {{\n{defaults}}}")),
        (
            "a DOT edge between two sets of 3,000",
            "check",
            format!("graph {{ {{{}}} -- {{{}}} }}", set("a"), set("b")),
        ),
        (
            "100,000 `[[endpoint]]`",
            "check",
            ring.to_string() + &lines(100_000, |k| format!("[[endpoint]]\nname = 'e{k}'")),
        ),
        (
            "100,000 unknown keys",
            "check",
            ring.to_string() + &lines(100_000, |k| format!("key{k} = 1")),
        ),
        (
            "GraphML nested 20,000 deep",
            "check",
            format!("<graphml><graph>{nested}</graph></graphml>"),
        ),
        ("a trace with a gap of 10^9 cycles", "sim --trace", "0,0,1,4\n1000000000,1,0,4\n".into()),
    ];
    println!(" seconds      MB  input");
    for (name, line, text) in inputs {
        let path = work.path().join("input");
        std::fs::write(&path, text).expect("there is room");
        let cost = measure(&command(&format!("{line} {}", path.display())), work.path());
        let result: Value = serde_json::from_str(&cost.printed).expect("it prints JSON");
        println!(
            "{:8.2} {:7.0}  {name}: {}",
            cost.seconds,
            cost.megabytes,
            result["error"].as_str().unwrap_or("read")
        );
    }
}
