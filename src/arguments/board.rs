//! The flags of `synth` and `board`.

use super::SpecArgs;
use clap::{Args, Subcommand};
use std::path::PathBuf;

#[derive(Args)]
pub struct SynthArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// ulx3s-85f, orangecrab-85f, colorlight-i5, icebreaker, ice40-hx8k, tang-nano-20k, or a board file
    #[arg(long, value_name = "B")]
    pub board: Option<String>,
    /// The folder for the bitstreams, the scripts and the logs
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Build this module of yours, which holds the fabric, in place of the self-test
    #[arg(long, value_name = "MODULE", requires = "source", conflicts_with_all = ["router_id", "check_netlist"])]
    pub top: Option<String>,
    /// With --top: your Verilog (.v, .sv), and the files that it includes or reads
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "top")]
    pub source: Vec<PathBuf>,
    /// With --top: the pins of your other ports, as LPF, PCF or CST
    #[arg(long, value_name = "FILE", requires = "top")]
    pub constraints: Option<PathBuf>,
    /// With --top: the part that it holds, if the fabric has several
    #[arg(long, value_name = "NAME", requires = "top")]
    pub part: Option<String>,
    /// Give the area and clock rate of this router alone, and no bitstream
    #[arg(long, value_name = "N")]
    pub router_id: Option<usize>,
    /// With --router-id: include the router's adapters, link layers and registers
    #[arg(long, requires = "router_id")]
    pub whole_node: bool,
    /// Give the area and clock rate of this endpoint's RDMA interface alone, and no bitstream
    #[arg(long, value_name = "N", conflicts_with_all = ["router_id", "top", "check_netlist"])]
    pub rdma_id: Option<usize>,
    /// Placements to try: until one meets timing, or with --router-id or --rdma-id for their median
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100))]
    pub seeds: Option<u32>,
    /// Stop after synthesis; with --router-id, add a total for all routers
    #[arg(long, conflicts_with = "seeds")]
    pub synth_only: bool,
    /// Run the self-test on the synthesised netlist, in Icarus
    #[arg(long, conflicts_with = "router_id")]
    pub check_netlist: bool,
    /// Replace earlier results even if they were edited since
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct PortArgs {
    /// A board's serial port; give one for each board of the fabric
    #[arg(short, long, value_name = "PATH", required = true)]
    pub port: Vec<String>,
}

#[derive(Subcommand)]
pub enum BoardCommand {
    /// Load a bitstream with openFPGALoader
    Flash {
        /// A folder that `synth` filled
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// The part for the board that is plugged in
        #[arg(long, value_name = "NAME")]
        part: Option<String>,
        /// Write the board's flash memory, so that it survives a power cycle
        #[arg(long)]
        keep: bool,
        /// More arguments for openFPGALoader
        #[arg(last = true)]
        more: Vec<String>,
    },
    /// Show the self-test's verdict, and the counters
    Status(PortArgs),
    /// Run traffic, inject errors, and print throughput, latency and counters
    Test {
        #[command(flatten)]
        ports: PortArgs,
        /// Flits offered per endpoint per cycle
        #[arg(long, default_value_t = 0.3)]
        load: f64,
        /// Cycles of traffic
        #[arg(long, default_value_t = 100_000)]
        cycles: u32,
    },
    /// Load tables that avoid the dead links
    Reroute {
        #[command(flatten)]
        spec: SpecArgs,
        #[command(flatten)]
        ports: PortArgs,
        /// First make the cable between two routers fail, until the next reroute
        #[arg(long, value_name = "A:B")]
        cut: Option<String>,
    },
    /// Run the boards in Verilator behind pseudo-terminals; type `unplug A:B`, `plug A:B`, `fail A:B LANE` or `reset PART`
    Sim(RigArgs),
    /// Run one link between boards in Verilator on a cable that keeps failing, and check every flit
    Soak {
        #[command(flatten)]
        spec: SpecArgs,
        /// As for `synth`
        #[arg(long, value_name = "B")]
        board: Option<String>,
        /// The flits that are to arrive
        #[arg(long, value_name = "N", default_value_t = 100_000)]
        flits: u64,
        /// Fixes the flits and the faults
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
}

#[derive(Args)]
pub struct RigArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// As for `synth`
    #[arg(long, value_name = "B")]
    pub board: Option<String>,
    /// Each board's clock, such as 50,50.01 [default: the spec's]
    #[arg(long, value_name = "MHZ", value_delimiter = ',')]
    pub clocks: Vec<f64>,
    /// The bit times from a cable's shortest wire to its longest
    #[arg(long, value_name = "BITS", default_value_t = 0.0)]
    pub skew: f64,
    /// The chance that a bit between boards is wrong
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    pub ber: f64,
    /// Fixes the clocks' phases, the wires' lengths and the errors
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, value_name = "N")]
    pub seconds: Option<u64>,
}
