//! A fabric with any feature is cut into shards, and its figures stay the same.

use crate::user::{User, cases};

/// 2,116 ports, which is enough for two threads.
const LARGE: &str =
    "topology.kind=torus topology.dims=[23,23] router.vcs=2 --warmup 100 --cycles 300";

fn same_on_any_threads(line: &str) {
    let figures = |threads| {
        let mut result = User::new().json(&format!("{line} {LARGE} --threads {threads}"));
        result.as_object_mut().unwrap().retain(|key, _| !["repeat", "run"].contains(&&key[..]));
        result
    };
    assert_eq!(figures(1), figures(2));
}

cases! { same_on_any_threads:
    retry => "sim link.retry=true --load 0.1 --ber 1e-5 --drop-rate 0.001",
    long_links => "sim link.retry=true link.latency=40 --load 0.02 --ber 1e-6",
    trees => "collective collective.trees=2 --load 0.05 --count 3 --words 3",
    registers => "sim management.enabled=true router.ecc=true --load 0.05",
}
