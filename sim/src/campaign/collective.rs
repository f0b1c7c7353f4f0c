//! A run of collectives beside ordinary traffic.

use super::simulation::Simulation;
use crate::rtl::Rtl;
use crate::run::Run;
use crate::workload::{Collective, CollectiveReport, Collectives};
use flitsmith_base::{Error, Progress};
use flitsmith_gen::Fabric;

impl Collective {
    /// Runs them in the reference model.
    pub fn simulate(
        &self,
        fabric: &Fabric,
        run: &Run,
        progress: &dyn Progress,
    ) -> Result<CollectiveReport, Error> {
        self.fit(fabric)?;
        let simulation = Simulation::new(fabric, run)?;
        let mut program = Collectives::new(&simulation.experiment, self);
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
    ) -> Result<CollectiveReport, Error> {
        self.fit(rtl.fabric())?;
        let simulation = Simulation::new(rtl.fabric(), run)?;
        let mut program = Collectives::new(&simulation.experiment, self);
        let (background, mismatch) =
            simulation.on_rtl(rtl, lockstep, Some(&mut program), progress)?;
        Ok(program.report(background, mismatch))
    }
}
