//! The flags of a workload.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use flitsmith_sim::{Algorithm, Settings, TimeUnit};
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "Workload")]
pub struct WorkloadArgs {
    /// Run a job file, a GOAL schedule, an htsim connection matrix or a Chakra trace (any rank's file)
    #[arg(long, value_name = "FILE", conflicts_with_all = ["traffic", "trace", "class_loads", "replies"])]
    pub workload: Option<PathBuf>,
    /// The fabric's clock, which turns a workload's times into cycles [default: 1000]
    #[arg(long, value_name = "MHZ", requires = "workload")]
    clock_mhz: Option<f64>,
    /// Multiply the size of every message by this [default: 1]
    #[arg(long, value_name = "FACTOR", requires = "workload")]
    size_scale: Option<f64>,
    /// The unit of `start` in an htsim matrix [default: ps]
    #[arg(long, value_name = "UNIT", requires = "workload", ignore_case = true, value_parser = choice(&TimeUnit::ALL))]
    start_unit: Option<TimeUnit>,
    /// What collectives are lowered to [default: ring]
    #[arg(long, value_name = "HOW", requires = "workload", ignore_case = true, value_parser = choice(&Algorithm::ALL))]
    collectives: Option<Algorithm>,
}

fn choice<T: Copy + Send + Sync>(all: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|(name, _)| *name)).map(|given: String| {
        all.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given)).unwrap_or(&all[0]).1
    })
}

impl WorkloadArgs {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.clock_mhz = self.clock_mhz.unwrap_or(settings.clock_mhz);
        settings.size_scale = self.size_scale.unwrap_or(settings.size_scale);
        settings.collectives = self.collectives.unwrap_or(settings.collectives);
        settings.start_unit = self.start_unit;
        settings
    }
}
