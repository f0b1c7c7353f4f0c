//! The time and memory of long programs.

use crate::speed::measure;
use crate::{command, number};
use serde_json::Value;

const LARGE: &str = "examples/large/dragonfly1056.toml router.data_bits=512";

/// Each of 64 ranks sends to the next so many times, and each send waits for the receive before it.
fn ring(rounds: usize) -> String {
    let block = |rank: usize| {
        let (next, before) = ((rank + 1) % 64, (rank + 63) % 64);
        let round = |k: usize| {
            let order = if k > 0 { format!("s{k} requires r{}\n", k - 1) } else { String::new() };
            format!("s{k}: send 16b to {next}\nr{k}: recv 16b from {before}\n{order}")
        };
        format!("rank {rank} {{\n{}}}\n", String::from_iter((0..rounds).map(round)))
    };
    format!("num_ranks 64\n{}", String::from_iter((0..64).map(block)))
}

pub fn print() {
    let work = tempfile::tempdir().expect("there is room for a folder");
    let job = |keys: &str| format!("[[job]]\n{keys}");
    let halo = |times| job(&format!("pattern = 'halo'\nbytes = 16\niterations = {times}"));
    let pause = "num_ranks 2 rank 0 { a: send 8b to 1 b: calc 1000000000 c: send 8b to 1 \
                 b requires a c requires b } rank 1 { recv 8b from 0 recv 8b from 0 }";
    println!(" seconds      MB    messages      cycles");
    for (name, spec, text) in [
        ("ring allreduce of 1 MiB", LARGE, job("pattern = 'allreduce-ring'\nbytes = 1048576")),
        ("a long calc", "", pause.into()),
        ("a long calc, on 1,056 endpoints", LARGE, pause.into()),
        ("GOAL", "", ring(1_500)),
        ("GOAL, ten times", "", ring(15_000)),
        ("halo", "", halo(1_000)),
        ("halo, ten times", "", halo(10_000)),
    ] {
        let file = work.path().join("workload");
        std::fs::write(&file, text).expect("there is room");
        let line = format!("sim {spec} --threads 1");
        let cost = measure(command(&line).arg("--workload").arg(file), work.path());
        let result: Value = serde_json::from_str(&cost.printed).expect("it prints JSON");
        let [count, cycles] =
            ["/messages/count", "/completion_cycles"].map(|it| number(&result, it));
        println!("{:8.2} {:7.0} {count:11} {cycles:11}  {name}", cost.seconds, cost.megabytes);
    }
}
