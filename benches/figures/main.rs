//! Prints the figures of `docs/measurements.md`, each with its command.
//!
//! `cargo bench` runs every section, and `cargo bench -- NAME...` those named.

mod area;
mod booksim;
mod choosing;
mod collective;
mod congestion;
mod jobs;
mod limits;
mod links;
mod mutants;
mod rdma;
mod retry;
mod saturation;
mod speed;
mod stability;
mod throughput;

use serde_json::Value;
use std::process::Command;

const SECTIONS: &[(&str, fn())] = &[
    ("throughput", throughput::print),
    ("retry", retry::print),
    ("links", links::print),
    ("collective", collective::print),
    ("engines", area::print_engines),
    ("saturation", saturation::print),
    ("stability", stability::print),
    ("congestion", congestion::print),
    ("rdma", rdma::print),
    ("choosing", choosing::print),
    ("booksim", booksim::print),
    ("limits", limits::print),
    ("speed", speed::print),
    ("jobs", jobs::print),
    ("area", area::print),
    ("mutants", mutants::print),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, print) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            print();
        }
    }
}

/// `flitsmith` with these arguments, in which `a.b=c` stands for `--set a.b=c`.
fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flitsmith"));
    for word in line.split_whitespace() {
        command.args(word.contains('=').then_some("--set")).arg(word);
    }
    command.arg("--json").current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

/// The JSON of a command that must succeed.
fn run(line: &str) -> Value {
    let output = command(line).output().expect("flitsmith was built");
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("it prints JSON")
}

fn number(result: &Value, pointer: &str) -> f64 {
    result.pointer(pointer).and_then(Value::as_f64).expect("the result has that figure")
}
