//! A run of RDMA operations.

use super::simulation::Simulation;
use crate::rtl::Rtl;
use crate::run::Run;
use crate::workload::rdma::Program;
use crate::workload::{Rdma, RdmaReport};
use flitsmith_base::{Error, Progress};
use flitsmith_gen::Fabric;

impl Rdma {
    /// Runs them in the reference model. Their targets follow the pattern of `run`, whose stalls are those
    /// of the memories.
    pub fn simulate(
        &self,
        fabric: &Fabric,
        run: &Run,
        progress: &dyn Progress,
    ) -> Result<RdmaReport, Error> {
        let simulation = self.fit(fabric, run)?;
        let mut program = Program::new(&simulation.experiment, self, Vec::new(), false)?;
        let background = simulation.on_model(Some(&mut program), progress)?;
        Ok(program.report(background, None))
    }

    /// Runs them on the Verilog, and with `lockstep` compares the model with that in every cycle.
    pub fn simulate_rtl(
        &self,
        rtl: &Rtl,
        run: &Run,
        lockstep: bool,
        progress: &dyn Progress,
    ) -> Result<RdmaReport, Error> {
        let simulation = self.fit(rtl.fabric(), run)?;
        let mut program = Program::new(&simulation.experiment, self, rtl.rdma()?, lockstep)?;
        let (background, mismatch) =
            simulation.on_rtl(rtl, lockstep, Some(&mut program), progress)?;
        let report = program.report(background, mismatch);
        rtl.cover_rdma(program.into_chips()).map(|()| report)
    }

    fn fit<'a>(&self, fabric: &'a Fabric, run: &'a Run) -> Result<Simulation<'a>, Error> {
        self.check()?;
        if fabric.rdma().is_none() {
            return Err(Error::input(
                "no endpoint has an RDMA interface",
                "give some `protocol = \"rdma\"`",
            ));
        } else if !(run.faults.stop_sinks.is_empty() && run.faults.stop_sources.is_empty()) {
            return Err(Error::input(
                "an RDMA interface cannot be stopped",
                "reset its router, or cut its cables",
            ));
        }
        Simulation::closed_loop(fabric, run)
    }
}
