//! What share of random faults in the Verilog `verify` finds.

mod equivalence;
mod mutation;

use crate::{command, run};
use mutation::Mutation;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use std::path::Path;

const COUNT: usize = 200;

/// A fabric, and the runs that each of its mutants goes through.
const FABRICS: &[(&str, &[&str])] = &[
    (
        "topology.kind=ring topology.routers=4 router.vcs=3 router.buffer_flits=3 link.latency=2",
        &["--load 1 --packet-flits 1,40 --traffic hotspot:0:0.5"],
    ),
    (
        "topology.kind=crossbar topology.ports=3 router.queueing=voq router.vcs=2 router.buffer_flits=4 router.memory=block",
        &["--load 1 --stall 0.5"],
    ),
    (
        "topology.kind=ring topology.routers=3 router.allocation=staged router.message_classes=2 router.class_weights=[2,1] router.vcs=4 router.buffer_flits=4",
        &["--class-loads 1,1 --packet-flits 1,40"],
    ),
    (
        "topology.kind=ring topology.routers=5 routing.algorithm=ugal router.buffer_flits=8 routing.bias=0",
        &["--load 1 --traffic tornado --ordered 0.1"],
    ),
    (
        "topology.kind=ring topology.routers=3 router.vcs=2 router.buffer_flits=4 management.writable_tables=true",
        &[
            "--load 0.8 --ber 1e-3 --drop-rate 0.01",
            "--load 0.8 --fail-link 0:1@150-900 --reset-router 2@1500",
        ],
    ),
    (
        "topology.kind=ring topology.routers=3 router.vcs=1 router.buffer_flits=4 router.data_bits=32 collective.trees=1 collective.types=i32 collective.timeout=64",
        &["--load 0.5"],
    ),
    (
        "topology.kind=crossbar topology.ports=2 router.vcs=1 router.end_to_end_crc=true endpoint=[{data_bits=24,largest_frame=20}]",
        &["--load 0.5"],
    ),
];

pub fn print() {
    let work = tempfile::tempdir().expect("there is room for a folder");
    let folder = |index| work.path().join(format!("fabric{index}"));
    // At its usual patience, a watchdog almost never steps in.
    let keys =
        |index: usize| format!("name=f router.data_bits=8 router.patience=1 {}", FABRICS[index].0);
    let mut sites = Vec::new();
    for (index, (_, runs)) in FABRICS.iter().enumerate() {
        run(&format!("gen {} -o {}", keys(index), folder(index).display()));
        assert!(!is_caught(&folder(index), runs), "{} fails without a mutation", keys(index));
        sites.extend(Mutation::all(&folder(index)).into_iter().map(|mutation| (index, mutation)));
    }
    let [mut caught, mut equivalent, mut survived] = [0; 3];
    for (index, mutation) in sites.choose_multiple(&mut ChaCha8Rng::seed_from_u64(1), COUNT) {
        let _planted = mutation.plant(&folder(*index));
        if is_caught(&folder(*index), FABRICS[*index].1) {
            caught += 1;
        } else if equivalence::holds(&keys(*index), mutation, work.path()) {
            equivalent += 1;
        } else {
            survived += 1;
            println!("survivor in fabric {index}, {mutation}");
        }
    }
    let share = 100.0 * f64::from(caught) / f64::from(caught + survived);
    println!(
        "of {COUNT} mutants, {caught} are caught, {equivalent} proven equivalent and {survived} survive: {share:.1}%"
    );
}

fn is_caught(folder: &Path, runs: &[&str]) -> bool {
    runs.iter().any(|flags| {
        let line = format!(
            "verify --rtl {} --assembly nodes --warmup 0 --cycles 3000 {flags}",
            folder.display()
        );
        // A waveform goes to the working directory.
        let output = command(&line)
            .current_dir(folder)
            .env("FLITSMITH_CACHE", folder.with_file_name("cache"))
            .output()
            .expect("flitsmith was built");
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        !output.status.success()
    })
}
