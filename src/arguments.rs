//! The command line.

use clap::{Args, Parser, Subcommand, ValueEnum};
use flitsmith_sim::{Assembly, Run};
use std::path::PathBuf;

/// Generates deadlock-free router Verilog for any topology, and verifies it against a model.
#[derive(Parser)]
#[command(
    version,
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
        /// The kind of topology, such as mesh or dragonfly
        kind: String,
    },
    /// Build and route a network, and prove it free of deadlock
    Check(SpecArgs),
    /// Write the Verilog, with a test bench and a manifest
    Gen(GenArgs),
    /// Run traffic through the model or the RTL
    Sim(SimArgs),
    /// Run the RTL and the model in lockstep, comparing every cycle
    Verify(VerifyArgs),
    /// Say which outside tools are found, and how to get the rest
    Doctor,
}

#[derive(Args)]
pub struct SpecArgs {
    /// A TOML spec or a topology file [default: the built-in 72-endpoint dragonfly]
    pub spec: Option<PathBuf>,
    /// Override one spec key, as in --set router.vcs=4
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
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
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// Verify the files in this `gen` folder as they are; SPEC defaults to the folder's own
    #[arg(long, value_name = "DIR")]
    pub rtl: Option<PathBuf>,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    Model,
    Rtl,
}

#[derive(Clone, Copy, ValueEnum)]
enum AssemblyArg {
    Auto,
    Top,
    Nodes,
}

#[derive(Args)]
#[command(next_help_heading = "Run", allow_negative_numbers = true)]
pub struct RunArgs {
    /// The traffic pattern
    #[arg(long, value_name = "PATTERN", default_value = "uniform")]
    traffic: String,
    /// Flits offered per endpoint per cycle, from 0 to 1
    #[arg(long, default_value_t = 0.2)]
    load: f64,
    /// Flits in a packet; with a list such as 1,1,8 each packet takes one at random
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "4")]
    packet_flits: Vec<u32>,
    /// The chance in each cycle that a source pauses, and that a sink is not ready
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0)]
    stall: f64,
    /// Cycles before the measurement
    #[arg(long, value_name = "CYCLES", default_value_t = 1_000)]
    warmup: u64,
    /// Measured cycles
    #[arg(long, default_value_t = 5_000)]
    cycles: u64,
    /// Fixes the traffic, and so every figure
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Threads to use; the figures do not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Whether Verilator compiles the top level whole, or each kind of node once
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    assembly: AssemblyArg,
}

impl RunArgs {
    pub fn run(&self) -> Run {
        let mut run = Run::default();
        run.traffic = self.traffic.clone();
        run.load = self.load;
        run.packet_flits = self.packet_flits.clone();
        run.stall = self.stall;
        run.warmup = self.warmup;
        run.cycles = self.cycles;
        run.seed = self.seed;
        run.threads = self.threads;
        run
    }

    pub fn assembly(&self) -> Assembly {
        match self.assembly {
            AssemblyArg::Auto => Assembly::Auto,
            AssemblyArg::Top => Assembly::Top,
            AssemblyArg::Nodes => Assembly::Nodes,
        }
    }
}
