//! The flags of the commands that gate a change.

use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct ClusterArgs {
    /// Run the jobs as Slurm job arrays; the nodes must see this program and the folders
    #[arg(long)]
    pub slurm: bool,
    /// An argument for sbatch, as in --sbatch=--partition=short
    #[arg(long, value_name = "ARG", requires = "slurm", allow_hyphen_values = true)]
    pub sbatch: Vec<String>,
}

#[derive(Args)]
pub struct RegressArgs {
    /// Specs to verify in place of random configurations
    #[arg(value_name = "SPEC", conflicts_with = "count")]
    pub specs: Vec<PathBuf>,
    /// The same from a file, each line of which has the arguments of one `verify`
    #[arg(long, value_name = "FILE", conflicts_with = "count")]
    pub list: Option<PathBuf>,
    /// How many random configurations
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(0..=100_000))]
    pub count: u32,
    /// Runs of the fault campaign in lockstep; 20 times as many run in the model [default: --count, up to 100]
    #[arg(long, value_name = "N", conflicts_with_all = ["specs", "list"], value_parser = clap::value_parser!(u32).range(0..=100_000))]
    pub campaign: Option<u32>,
    /// Fixes them
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// The folder for the results; a run that finds some there resumes
    #[arg(short, long, value_name = "DIR", default_value = "flitsmith-regress")]
    pub output: PathBuf,
    /// Replace earlier results even if they were edited since
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub cluster: ClusterArgs,
}

#[derive(Args)]
pub struct ProveArgs {
    /// Run only the proofs whose names start so
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Keep the Verilog, the properties and the logs in this folder
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Take the files of such a folder as they are, edits included
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    pub rtl: Option<PathBuf>,
    /// Replace earlier results even if they were edited since
    #[arg(long)]
    pub force: bool,
}
