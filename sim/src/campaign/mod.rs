//! Puts workloads on engines: one run, a sweep of loads, or a regression of many configurations.

mod collective;
pub mod jobs;
mod rdma;
mod recorder;
pub mod regress;
mod simulation;
pub mod sweep;
mod testbench;
mod verify;

pub use simulation::{simulate, simulate_rtl, simulate_workload, simulate_workload_rtl, trace_rtl};
pub use verify::{Verdict, verify};
