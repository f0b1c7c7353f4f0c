//! Flitsmith as a library. A [`Spec`] becomes a proven [`Fabric`], which a [`Folder`] writes as
//! Verilog and [`simulate`] runs.
//!
//! ```
//! use flitsmith::{Fabric, Run, Silent, Spec, simulate};
//!
//! let spec = Spec::from_toml("[topology]\nkind = 'mesh'\ndims = [4, 4]", &[])?;
//! let report = simulate(&Fabric::new(spec, &Silent)?, &Run::default(), &Silent)?;
//! assert!(report.failure().is_none());
//! # Ok::<(), flitsmith::Error>(())
//! ```
//!
//! The names here come from the crates below, which have the rest. A build script that only generates
//! Verilog builds sooner with `flitsmith-gen` alone.

mod arguments;
#[doc(hidden)]
pub mod command;
mod commands;
mod console;

pub use flitsmith_gen::{Bus, Error, ErrorKind, Fabric, Folder, Manager, Progress, Silent, Spec};
pub use flitsmith_sim::{
    Assembly, Collective, JobFile, Message, Ports, Rdma, Report, Rtl, Run, Settings, State, Sweep,
    Workload, simulate, simulate_rtl, simulate_workload, simulate_workload_rtl, verify,
};
pub use {
    flitsmith_fpga as fpga, flitsmith_gen as generate, flitsmith_net as net, flitsmith_sim as sim,
    flitsmith_study as study,
};
