//! The fabrics that are mutated, and the runs of `verify` that test them.

use super::mutation::Mutation;
use crate::{command, run};
use serde_json::Value;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// At its usual patience, a watchdog almost never steps in.
const SHARED_KEYS: &str = "name=f router.data_bits=8 router.patience=1";

/// Every fabric gets these after its own: most contests, stalls, full links and idle routers.
const SHARED_RUNS: &[&str] = &[
    "--load 1 --packet-flits 1",
    "--load 1 --packet-flits 1,2,9 --stall 0.3",
    "--load 1 --packet-flits 2,40 --stall 0.8",
    "--load 1 --traffic neighbour",
    "--load 0.1",
];

/// Some faults show only when two rare events meet, such as a frame's end and a collective's timeout.
const FURTHER_SEEDS: RangeInclusive<u32> = 2..=16;

/// The keys of each fabric, and its own runs.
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
        "topology.kind=ring topology.routers=6 router.pipeline=3 router.message_classes=2 router.class_weights=[2,1] router.vcs=4 router.buffer_flits=4",
        &["--class-loads 1,1 --packet-flits 1,40"],
    ),
    (
        "topology.kind=ring topology.routers=5 routing.algorithm=ugal router.buffer_flits=8 router.queueing=banked routing.bias=0",
        &["--load 1 --traffic tornado --ordered 0.1"],
    ),
    (
        "topology.kind=ring topology.routers=5 router.vcs=2 router.buffer_flits=10 management.writable_tables=true",
        &[
            "--load 0.8 --ber 1e-3 --drop-rate 0.01",
            "--load 0.8 --fail-link 0:1@150-900 --reset-router 2@1500",
            "--load 1 --packet-flits 1 --fail-link 0:1@50",
            "--load 1 --packet-flits 40 --fail-link 1:2@300-1500 --drop-rate 0.3",
            // Links that time out while they come up.
            "--load 0.5 --fail-link 0:1@0-900",
            "--load 0.5 --fail-link 0:1@8-900",
            "--load 0.3 --ber 2e-2 --reset-router 2@500",
        ],
    ),
    (
        "topology.kind=ring topology.routers=3 router.vcs=1 router.buffer_flits=4 router.data_bits=32 collective.trees=1 collective.types=i32 collective.timeout=64",
        &["--load 0.5"],
    ),
    (
        "topology.kind=ring topology.routers=2 router.vcs=1 router.end_to_end_crc=true endpoint=[{data_bits=24,largest_frame=20}]",
        &["--load 0.5", "--load 1 --ber 1e-3"],
    ),
];

pub struct Fabric {
    pub keys: String,
    pub folder: PathBuf,
    /// Each run's flags, and whether it passes unmutated. Bit errors without retry do not.
    runs: Vec<(&'static str, bool)>,
}

impl Fabric {
    /// Generates each into a folder of `work`.
    pub fn all(work: &Path) -> Vec<Self> {
        let generate = |(index, &(keys, runs)): (usize, &(&str, &[&'static str]))| {
            let (keys, folder) = (format!("{SHARED_KEYS} {keys}"), work.join(format!("f{index}")));
            run(&format!("gen {keys} -o {}", folder.display()));
            let unmutated = |&flags: &&'static str| {
                let (passes, agrees) = verify(&folder, flags);
                assert!(agrees && (passes || flags.contains("--ber")), "{keys} fails {flags}");
                (flags, passes)
            };
            let runs = runs.iter().chain(SHARED_RUNS).map(unmutated).collect();
            Self { keys, folder, runs }
        };
        FABRICS.iter().enumerate().map(generate).collect()
    }

    /// False too if it does not have that very module.
    pub fn catches(&self, mutation: &Mutation) -> bool {
        mutation.plant(&self.folder).is_some_and(|_planted| {
            self.runs.iter().any(|&(flags, passes)| verify(&self.folder, flags) != (passes, true))
        })
    }

    /// The first of its runs that parts from the model under one of the further seeds.
    pub fn rare_catch(&self, mutation: &Mutation) -> Option<String> {
        let reseeded =
            |seed| self.runs.iter().map(move |(flags, _)| format!("{flags} --seed {seed}"));
        let agrees = |flags: &String| verify(&self.folder, flags).1;
        let planted = mutation.plant(&self.folder)?;
        let flags = FURTHER_SEEDS.flat_map(reseeded).find(|flags| !agrees(flags))?;
        drop(planted);
        assert!(agrees(&flags), "{} fails {flags}", self.keys);
        Some(flags)
    }
}

/// Whether the run passes, and whether the RTL agrees with the model.
fn verify(folder: &Path, flags: &str) -> (bool, bool) {
    let line = format!(
        "verify --rtl {} --assembly nodes --warmup 0 --cycles 3000 {flags}",
        folder.display()
    );
    let cache = std::env::var_os("FLITSMITH_CACHE");
    // A waveform goes to the working directory.
    let output = command(&line)
        .current_dir(folder)
        .env("FLITSMITH_CACHE", cache.unwrap_or(folder.with_file_name("cache").into()))
        .output()
        .expect("flitsmith was built");
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let verdict: Value = serde_json::from_slice(&output.stdout).expect("it prints JSON");
    (output.status.success(), verdict["mismatches"] == 0)
}
