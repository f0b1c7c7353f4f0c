//! The flags of the commands that study a topology.

use super::{ClockArgs, Overrides, SpecArgs};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct AnalyzeArgs {
    /// One or more specs or topology files, to print side by side [default: the built-in dragonfly]
    #[arg(value_name = "SPEC")]
    pub specs: Vec<PathBuf>,
    #[command(flatten)]
    pub overrides: Overrides,
    #[command(flatten)]
    pub clocks: ClockArgs,
    /// The pattern for the throughput bound, as for `sim`
    #[arg(long, value_name = "PATTERN", default_value = "uniform")]
    pub traffic: String,
    /// Fixes a random permutation, as for `sim`
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// A price list; `flitsmith init prices` prints the built-in one
    #[arg(long, value_name = "FILE")]
    pub prices: Option<PathBuf>,
}

#[derive(Args)]
pub struct ExploreArgs {
    /// The fewest endpoints
    #[arg(long, value_name = "N")]
    pub endpoints: usize,
    /// The most ports on a router
    #[arg(long, value_name = "K")]
    pub radix: usize,
    /// The fewest links across the bisection, over half the endpoints
    #[arg(long, value_name = "B", default_value_t = 0.5)]
    pub bisection: f64,
    /// A price list; `flitsmith init prices` prints the built-in one
    #[arg(long, value_name = "FILE")]
    pub prices: Option<PathBuf>,
    /// Write each candidate's spec to this folder
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Replace earlier results even if they were edited since
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct DrawArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// The SVG file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Colour the links by their load in a run: the folder of `sim -o`, or its links.csv
    #[arg(long, value_name = "DIR")]
    pub loads: Option<PathBuf>,
    /// Show this collective tree
    #[arg(long, value_name = "N", conflicts_with = "loads")]
    pub tree: Option<usize>,
    /// Replace an earlier picture even if it was edited since
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// anynet, graphml, dot, edges, or table for the routing tables [default: by the extension of FILE]
    #[arg(long, value_name = "F", required_unless_present = "output")]
    pub format: Option<String>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace an earlier export even if it was edited since; CSV and anynet files are never replaced
    #[arg(long)]
    pub force: bool,
}
