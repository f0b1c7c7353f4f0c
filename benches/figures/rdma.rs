//! The latency and the bandwidth of RDMA by size, as the OSU tests take them.

use crate::{number, run};

/// Two endpoints on neighbouring routers, which both send.
const PAIR: &str = "rdma topology.kind=mesh topology.dims=[2] --traffic shift:1 --count 64";

pub fn print() {
    println!("  bytes  latency of put, get, send   bytes a cycle of each");
    for bytes in [8, 64, 512, 4_096, 65_536] {
        let figures = |key, flags| {
            ["put", "get", "send"]
                .map(|op| number(&run(&format!("{PAIR} --op {op} --bytes {bytes} {flags}")), key))
        };
        let (latency, bandwidth) = (
            figures("/latency_cycles", ""),
            figures("/bytes_per_cycle", "--in-flight 16 --queued"),
        );
        println!("{bytes:7} {latency:7.0?} {bandwidth:5.2?}");
    }
    println!("fetch-add {:.0}", number(&run(&format!("{PAIR} --op fetch-add")), "/latency_cycles"));
}
