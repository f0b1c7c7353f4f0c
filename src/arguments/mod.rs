//! The command line.

mod board;
mod collective;
mod rdma;
mod regress;
mod run;
mod study;
mod workload;

pub use board::{BoardCommand, RigArgs, SynthArgs};
pub use collective::CollectiveArgs;
pub use rdma::RdmaArgs;
pub use regress::{ClusterArgs, ProveArgs, RegressArgs};
pub use run::{ClockArgs, RunArgs};
pub use study::{AnalyzeArgs, DrawArgs, ExploreArgs, ExportArgs};

pub use workload::WorkloadArgs;

use clap::{Args, Parser, Subcommand, ValueEnum};
use std::path::PathBuf;

/// Generates deadlock-free router Verilog for any topology, and verifies it against a model.
#[derive(Parser)]
#[command(
    version,
    args_override_self = true,
    after_help = "Exit status: 0 done; 1 the design failed a check; 2 bad input; \
    3 an outside tool is missing or failed."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON object instead of text
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a commented spec that works as it is
    Init {
        /// The kind of topology, such as mesh or dragonfly; or `prices` for the price list
        kind: String,
    },
    /// Build and route a network, and prove it free of deadlock
    Check(SpecArgs),
    /// Write the Verilog, with a test bench and a manifest
    Gen(GenArgs),
    /// Run traffic or a workload through the model or the RTL
    Sim(SimArgs),
    /// Run the RTL and the model in lockstep, comparing every cycle
    Verify(VerifyArgs),
    /// Measure latency against load, find saturation, and write CSV and SVG
    Sweep(SweepArgs),
    /// Compare networks on distance, bisection, paths, throughput, resilience, cost and power
    #[command(alias = "analyse")]
    Analyze(AnalyzeArgs),
    /// Find the cheapest network of each family for a size and a radix
    Explore(ExploreArgs),
    /// Draw a network as SVG
    Draw(DrawArgs),
    /// Write a network for other tools, or its routing tables
    Export(ExportArgs),
    /// Run barriers, broadcasts and reductions in the routers, and check every result
    Collective(CollectiveArgs),
    /// Run puts, gets, sends or atomics between RDMA endpoints, and check every result
    Rdma(RdmaArgs),
    /// Build a bitstream that tests itself, or measure one router
    Synth(SynthArgs),
    /// Flash, query, test and simulate boards
    #[command(subcommand)]
    Board(BoardCommand),
    /// Lint and verify many random configurations, or a list of them
    Regress(RegressArgs),
    /// Prove properties of the Verilog with SymbiYosys
    Prove(ProveArgs),
    /// Print the completions for a shell
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
    /// Do one task of a Slurm job array
    #[command(hide = true)]
    Task { batch: PathBuf, index: usize },
    /// Say which outside tools are found, and how to get the rest
    Doctor,
}

#[derive(Args)]
pub struct SpecArgs {
    /// A TOML spec, a topology file or a BookSim configuration [default: the built-in 72-endpoint dragonfly]
    pub spec: Option<PathBuf>,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(Args)]
pub struct Overrides {
    /// Override one key of each spec, as in --set router.vcs=4
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The format of a topology file, such as edges, matrix or hpcc [default: by its content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<String>,
}

impl Overrides {
    /// Each as `KEY=VALUE`.
    pub fn all(&self) -> Vec<String> {
        let format = self.from.iter().map(|name| format!("topology.format={name}"));
        self.set.iter().cloned().chain(format).collect()
    }
}

#[derive(Args)]
pub struct GenArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Write only this router and its endpoints, with its links as ports
    #[arg(long, value_name = "N")]
    pub router_id: Option<usize>,
    /// Write only this board's share, with its pin constraints
    #[arg(long, value_name = "NAME", conflicts_with = "router_id")]
    pub part: Option<String>,
    /// The board for those constraints, as for `synth`
    #[arg(long, value_name = "B", requires = "part")]
    pub board: Option<String>,
    /// Replace generated files even if they were edited since
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct SimArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// The Rust model, or the Verilog in Verilator; both give the same figures
    #[arg(long, value_enum, ignore_case = true, default_value = "model")]
    pub engine: Engine,
    /// With --engine rtl: also write every signal to waveform.vcd in the output folder
    #[arg(long, requires = "output", conflicts_with = "assembly")]
    pub waveform: bool,
    #[command(flatten)]
    pub details: DetailArgs,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub workload: WorkloadArgs,
}

#[derive(Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// Verify the files in this `gen` folder as they are; SPEC defaults to the folder's own
    #[arg(long, value_name = "DIR")]
    pub rtl: Option<PathBuf>,
    /// First fail on any warning from `verilator --lint-only -Wall`
    #[arg(long)]
    pub lint: bool,
    /// Add to the JSON which lines of each module the run covered
    #[arg(long, requires = "json")]
    pub coverage: bool,
    #[command(flatten)]
    pub details: DetailArgs,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub workload: WorkloadArgs,
}

#[derive(Args)]
pub struct DetailArgs {
    /// Write report.html to this folder, and the links, sources, latencies and messages as CSV
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Also write each packet and its path there
    #[arg(long, requires = "output")]
    pub packets: bool,
    /// Add the links, the sources and the latencies to the JSON
    #[arg(long, requires = "json")]
    pub details: bool,
    /// Replace earlier results even if they were edited since
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct SweepArgs {
    /// One or more specs, topology files or BookSim configurations [default: the built-in dragonfly]
    #[arg(value_name = "SPEC")]
    pub specs: Vec<PathBuf>,
    #[command(flatten)]
    pub overrides: Overrides,
    /// The folder for sweep.csv, sweep.svg, sweep.json and report.html
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// A curve for each of these routing algorithms, such as minimal,ugal [default: the spec's own]
    #[arg(long, alias = "algorithm", value_name = "NAMES", value_delimiter = ',')]
    pub algorithms: Vec<String>,
    /// Run only these loads, and do not search for saturation
    #[arg(long, value_delimiter = ',')]
    pub loads: Vec<f64>,
    /// Runs at each load, which give the confidence intervals
    #[arg(long, value_name = "N", default_value_t = 3)]
    pub seeds: u32,
    /// A curve for each of these values of a key, as in --vary router.vcs=1,2,4
    #[arg(long, value_name = "KEY=A,B,C")]
    pub vary: Vec<String>,
    /// Give every curve the most VCs and slots per port that any has
    #[arg(long)]
    pub equal_buffers: bool,
    /// Leave each curve the buffers of its spec [default]
    #[arg(long, conflicts_with = "equal_buffers")]
    pub own_buffers: bool,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// Do only this run, as a job of the sweep: a curve's index, a load and a seed
    #[arg(long, hide = true, num_args = 3)]
    pub point: Vec<String>,
    /// The Rust model, or the Verilog in Verilator; both give the same figures
    #[arg(long, value_enum, ignore_case = true, default_value = "model")]
    pub engine: Engine,
    /// Replace earlier results even if they were edited since
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub workload: WorkloadArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Model,
    Rtl,
}
