//! Runs traffic through a [`Fabric`](flitsmith_gen::Fabric): in the reference model, in Verilator,
//! or in both in lockstep. Your own program goes at the endpoints as a [`Workload`].
//!
//! ```
//! use flitsmith_gen::{Fabric, Silent, Spec};
//! use flitsmith_sim::{Run, simulate};
//!
//! let fabric = Fabric::new(Spec::built_in(&[])?, &Silent)?;
//! let mut run = Run::default();
//! run.load = 0.3;
//! let report = simulate(&fabric, &run, &Silent)?;
//! assert!(report.failure().is_none() && (report.accepted - 0.3).abs() < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod campaign;
mod check;
mod engine;
mod model;
pub mod rtl;
mod run;
mod workload;

pub use campaign::sweep::{Curve, JobPoint, Point, Sweep};
pub use campaign::{
    Verdict, simulate, simulate_rtl, simulate_workload, simulate_workload_rtl, trace_rtl, verify,
};
pub use check::{
    ClassFigures, Details, Impact, JobFigures, Latency, LinkLoad, Messages, Mismatch, Packets,
    PortHistory, Records, Recovery, Report, Series, SizeFigures, Slowdown, Soak, Status, Timeline,
    WaitingRank, soak,
};
pub use flitsmith_jobs::{Algorithm, JobFile, Settings, TimeUnit};
pub use rtl::{Assembly, Rtl};
pub use run::{Faults, Run, Trace};
pub use workload::{
    Collective, CollectiveFault, CollectiveReport, Message, Ports, Rdma, RdmaReport, State,
    Workload, demand,
};
