//! Runs traffic through a [`Fabric`](flitsmith_gen::Fabric): in the reference model, in Verilator,
//! or in both in lockstep.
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

mod backlog;
mod checksum;
mod collective;
mod damage;
mod details;
mod driver;
mod edges;
mod endpoints;
mod engine;
mod faults;
mod jobs;
mod judge;
mod lockstep;
mod model;
mod monitor;
mod payload;
mod regress;
mod report;
mod rtl;
mod run;
mod scoreboard;
mod sweep;
mod tally;
mod traffic;
mod verify;

pub use collective::{Collective, CollectiveFault, CollectiveReport};
pub use details::{Details, LinkLoad};
pub use faults::{Faults, Recovery};
pub use lockstep::Mismatch;
pub use report::{ClassFigures, Latency, Packets, Report, Status};
pub use rtl::{Assembly, Rtl};
pub use run::Run;
pub use sweep::{Curve, Point, Sweep};
pub use traffic::Trace;
pub use verify::{Verdict, verify};

/// For the other Flitsmith crates; no part of the supported interface.
pub mod internal {
    pub use crate::jobs::{Jobs, run_task};
    pub use crate::regress::{Regression, Suite, regress};
    pub use crate::rtl::chip::Chip;
    pub use crate::rtl::tools::{cache_directory, compiler_version, verilator_version};
    pub use crate::sweep::Sample;
    pub use crate::sweep::buffers::{equal_buffers, slots_per_port};
    pub use crate::sweep::cluster::on_cluster;
    pub use crate::sweep::files::{csv, svg};
    pub use crate::traffic::demand;
}

use driver::Driver;
use flitsmith_base::{Error, Progress};
use flitsmith_gen::Fabric;

/// One run of the reference model.
pub fn simulate(fabric: &Fabric, run: &Run, progress: &dyn Progress) -> Result<Report, Error> {
    run.until_settled(|run| {
        let driver = Driver::new(fabric, run)?;
        run.on_threads(|| {
            let is_whole = run.is_nested || run.faults.touches_wires();
            let mut shards =
                model::Model::shards(fabric, (!is_whole).then(rayon::current_num_threads));
            Ok(driver.drive(&mut shards, 0, progress)?.report)
        })
    })
}

/// One run of the Verilog, in Verilator.
pub fn simulate_rtl(rtl: &Rtl, run: &Run, progress: &dyn Progress) -> Result<Report, Error> {
    run.until_settled(|run| {
        let driver = Driver::new(rtl.fabric(), run)?;
        run.on_threads(|| {
            Ok(driver
                .drive(
                    &mut [rtl.start(run, None, crate::rtl::Build::Fast, progress)?],
                    0,
                    progress,
                )?
                .report)
        })
    })
}
