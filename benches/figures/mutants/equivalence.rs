//! Proves with Yosys and ABC that no input can tell a mutant from the original.

use super::mutation::{Mutation, module_in};
use crate::run;
use std::path::Path;
use std::process::Command;

const SECONDS: usize = 10;
/// Cycles that are checked one by one, in which what a reset leaves may still differ unseen.
const FIRST_CYCLES: usize = 4;
const TOP: &str = "f";

/// The module is tried alone, then in each module around it, in each router with its tables, and last in
/// its fabric. That is left out for a fabric with retry, whose wires may hold anything.
pub fn holds(keys: &str, mutation: &Mutation, work: &Path) -> bool {
    let (summary, folder) = (run(&format!("check {keys}")), work.join("share"));
    let generate = |flag: &str| {
        let _ = std::fs::remove_dir_all(&folder);
        run(&format!("gen {keys} {flag} -o {}", folder.display()));
    };
    let holds_in = |flag: &str| {
        generate(flag);
        is_equivalent(&folder, TOP, mutation)
    };
    let routers = summary["routers"].as_u64().expect("check counts the routers");
    generate("");
    holds_below_top(&folder, module_in(&mutation.file), mutation)
        || (0..routers).all(|id| holds_in(&format!("--router-id {id}")))
        || (summary["spec"]["link"]["retry"] != true && holds_in(""))
}

fn holds_below_top(folder: &Path, module: &str, mutation: &Mutation) -> bool {
    let read = |file: &str| std::fs::read_to_string(folder.join(file)).expect("gen wrote it");
    let instance = format!("\n    {module} ");
    let holds_in_every_user = || {
        let list = read("files.f");
        let users: Vec<_> = list.lines().filter(|file| read(file).contains(&instance)).collect();
        !users.is_empty()
            && users.iter().all(|file| holds_below_top(folder, module_in(file), mutation))
    };
    module != TOP && (is_equivalent(folder, module, mutation) || holds_in_every_user())
}

fn is_equivalent(folder: &Path, top: &str, mutation: &Mutation) -> bool {
    let read = |file: &str| std::fs::read_to_string(folder.join(file)).expect("gen wrote it");
    let original: String = read("files.f").lines().map(read).collect();
    if !original.contains(&mutation.original) {
        return false;
    }
    let mutant = original
        .replace(&mutation.original, &mutation.text())
        .replace(" f_", " g_")
        .replace("module f (", "module g (");
    let miter = miter(top, &read(&format!("rtl/{top}.v")));
    std::fs::write(folder.join("miter.v"), original + &mutant + &miter).expect("there is room");
    let script = "read_verilog miter.v; prep -flatten -top miter; memory_map; opt -fast; techmap; dffunmap; setundef -undriven -zero -init; aigmap; write_aiger -zinit miter.aig";
    let tool = |name: &str, flags: &[&str]| {
        Command::new(name).args(flags).current_dir(folder).output().expect("Yosys is installed")
    };
    assert!(tool("yosys", &["-q", "-p", script]).status.success());
    let log = tool(
        "yosys-abc",
        &[
            "-c",
            &format!(
                "read miter.aig; strash; scleanup; tempor -F {FIRST_CYCLES}; &get; &scorr; &put; scleanup; pdr -T {SECONDS}"
            ),
        ],
    )
    .stdout;
    String::from_utf8_lossy(&log).contains("Property proved")
}

/// The name and the declared range of each port of a module, and whether it is an input.
fn ports(text: &str) -> Vec<(&str, &str, bool)> {
    let code = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let words = code.map(|line| line.split_whitespace().collect::<Vec<_>>());
    words
        .filter_map(|words| match words[..] {
            [direction @ ("input" | "output"), _, ref range @ .., name] => Some((
                name.trim_end_matches(','),
                range.first().copied().unwrap_or_default(),
                direction == "input",
            )),
            _ => None,
        })
        .collect()
}

/// Both start with a reset. A stream's data is compared only while it is valid.
fn miter(top: &str, text: &str) -> String {
    let ports = ports(text);
    let (mut inputs, mut body, mut differences) = (String::new(), String::new(), Vec::new());
    for &(name, range, is_input) in ports.iter().filter(|port| port.0 != "rst") {
        if is_input {
            inputs += &format!("input {range} {name}, ");
            continue;
        }
        body += &format!("wire {range} f_{name}, g_{name};\n");
        let stem = name.rsplit_once('_').map_or("", |(stem, _)| stem);
        let valid = if top == TOP && name.starts_with("m_") && !name.ends_with("valid") {
            format!("f_{stem}_tvalid")
        } else {
            "1".into()
        };
        differences.push(format!("({valid} && f_{name} != g_{name})"));
    }
    for side in ["f", "g"] {
        let connect = |&(name, _, is_input): &(&str, _, bool)| {
            if is_input { format!(".{name}({name})") } else { format!(".{name}({side}_{name})") }
        };
        body += &format!(
            "{side}{} {side}_top ({});\n",
            &top[1..],
            ports.iter().map(connect).collect::<Vec<_>>().join(", ")
        );
    }
    format!(
        "module miter ({inputs}output differs);\nreg rst = 1;\nalways @(posedge clk) rst <= 0;\n{body}assign differs = !rst && ({});\nendmodule\n",
        differences.join(" || ")
    )
}
