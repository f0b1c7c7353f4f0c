//! The flags of a run.

use clap::{ArgAction, Args, ValueEnum};
use flitsmith_base::Error;
use flitsmith_sim::{Assembly, Run, Trace};
use flitsmith_spec::Spec;
use std::path::PathBuf;

#[derive(Clone, Copy, ValueEnum)]
enum AssemblyArg {
    Auto,
    Top,
    Nodes,
}

#[derive(Args)]
#[command(next_help_heading = "Run", allow_negative_numbers = true)]
pub struct RunArgs {
    /// uniform, bit-complement, bit-reverse, transpose, shuffle, tornado, neighbour, shift:N,
    /// diagonal, asymmetric, random-permutation, hotspot:ID:SHARE, hotspots:ID=WEIGHT:..., incast:ID,
    /// outcast:ID, group-shift:N, worst-case or multicast:GROUP [default: uniform]
    #[arg(long, value_name = "PATTERN")]
    traffic: Option<String>,
    /// Flits offered per endpoint per cycle, from 0 to 1 [default: 0.2]
    #[arg(long)]
    pub load: Option<f64>,
    /// Flits in a packet; with a list such as 1,1,8 each packet takes one at random [default: 4]
    #[arg(long, value_name = "N", value_delimiter = ',', action = ArgAction::Set)]
    packet_flits: Option<Vec<u32>>,
    /// The mean number of packets sent back to back to one destination
    #[arg(long, value_name = "PACKETS", default_value_t = 1.0)]
    burst: f64,
    /// Send the packets in this CSV file, with the columns cycle, source, dest and flits
    #[arg(long, value_name = "FILE", conflicts_with_all = ["traffic", "load", "packet_flits", "burst"])]
    pub trace: Option<PathBuf>,
    /// The share of packets that ask adaptive routing for the in-order route
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    ordered: f64,
    /// The chance in each cycle that a source pauses, and that a sink is not ready
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0)]
    stall: f64,
    /// The load of each message class, such as 0.02,1 [default: equal shares of --load]
    #[arg(long, value_name = "LOADS", value_delimiter = ',', action = ArgAction::Set, conflicts_with_all = ["load", "trace"])]
    pub class_loads: Vec<f64>,
    /// Answer each packet of the last message class in class 0, and take no other until that is sent
    #[arg(long)]
    replies: bool,
    /// Cycles before the measurement [default: 1000]
    #[arg(long, value_name = "CYCLES")]
    pub warmup: Option<u64>,
    /// Measured cycles [default: 5000, and up to nine times that until the figures settle]
    #[arg(long)]
    pub cycles: Option<u64>,
    /// Fixes the traffic, and so every figure [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// Threads to use; the figures do not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Whether Verilator compiles the top level whole, or each kind of node once
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    assembly: AssemblyArg,
    #[command(flatten)]
    clocks: ClockArgs,
    #[command(flatten)]
    faults: FaultArgs,
}

#[derive(Args)]
pub struct ClockArgs {
    /// The rate of an endpoint's clock as a multiple of the fabric's, as in --clock pix=0.5 [default: 1]
    #[arg(long, value_name = "NAME=RATIO", value_parser = clock)]
    pub clock: Vec<(String, f64)>,
}

fn clock(text: &str) -> Result<(String, f64), &'static str> {
    let parts = text
        .split_once('=')
        .and_then(|(name, ratio)| Some((name.trim().into(), ratio.trim().parse().ok()?)));
    parts.ok_or("write a clock's name and a number, as in pix=0.5")
}

#[derive(Args)]
#[command(next_help_heading = "Faults")]
struct FaultArgs {
    /// The bit error rate of every link
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    ber: f64,
    /// The bits that each such error spans
    #[arg(long, value_name = "BITS", default_value_t = 1)]
    error_burst: usize,
    /// The chance that a link word vanishes
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0)]
    drop_rate: f64,
    /// Cut the cable between two routers; A:B.N picks among parallel ones, @FROM-TO brings it back
    #[arg(long, value_name = "A:B@CYCLE")]
    fail_link: Vec<String>,
    /// Reset one router while the others run
    #[arg(long, value_name = "ROUTER@CYCLE")]
    reset_router: Vec<String>,
    /// Stop an endpoint's source in mid-frame; @FROM-TO lets it go on
    #[arg(long, value_name = "ENDPOINT@CYCLE")]
    stop_source: Vec<String>,
    /// The same for its sink, which is no longer ready
    #[arg(long, value_name = "ENDPOINT@CYCLE")]
    stop_sink: Vec<String>,
    /// The chance in each cycle that one bit of some buffer or table flips
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0)]
    upsets: f64,
    /// The same for two bits of one word
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0)]
    double_upsets: f64,
}

impl RunArgs {
    /// The flags, over what a trace or a BookSim configuration implies, over the defaults.
    pub fn run(&self, spec: &Spec) -> Result<Run, Error> {
        let mut run = Run::default();
        run.extends = true;
        if let Some(book) = spec.booksim().map(|booksim| booksim.run.clone()) {
            (run.traffic, run.load, run.packet_flits) =
                (book.traffic, book.load, book.packet_flits);
            (run.warmup, run.cycles, run.seed) = (book.warmup, book.cycles, book.seed);
            (run.extends, run.classes) = (book.extends, book.classes);
        }
        for class in &mut run.classes {
            class.traffic.take_if(|_| self.traffic.is_some());
            class.on_off.take_if(|_| self.burst > 1.0);
            if let Some(flits) = &self.packet_flits {
                (class.packet_flits, class.read_write) = (flits.clone(), None);
            }
        }
        run.trace = self.trace.as_deref().map(Trace::read).transpose()?;
        if let Some(trace) = &run.trace {
            run.warmup = 0;
            run.cycles = trace.cycles().saturating_sub(self.warmup.unwrap_or(0)).max(1);
        }
        run.traffic = self.traffic.clone().unwrap_or(run.traffic);
        run.load = self.load.unwrap_or(run.load);
        run.packet_flits = self.packet_flits.clone().unwrap_or(run.packet_flits);
        run.warmup = self.warmup.unwrap_or(run.warmup);
        run.cycles = self.cycles.unwrap_or(run.cycles);
        run.seed = self.seed.unwrap_or(run.seed);
        (run.burst, run.ordered, run.stall) = (self.burst, self.ordered, self.stall);
        (run.threads, run.class_loads, run.replies) =
            (self.threads, self.class_loads.clone(), self.replies);
        let (given, faults) = (&self.faults, &mut run.faults);
        (faults.ber, faults.error_burst, faults.drop_rate) =
            (given.ber, given.error_burst, given.drop_rate);
        (faults.fail_links, faults.reset_routers) =
            (given.fail_link.clone(), given.reset_router.clone());
        (faults.stop_sources, faults.stop_sinks) =
            (given.stop_source.clone(), given.stop_sink.clone());
        (faults.upsets, faults.double_upsets) = (given.upsets, given.double_upsets);
        run.clocks = self.clocks.clock.clone();
        // A fault's cycle is meant for a run of a known length.
        run.extends &=
            self.cycles.or(self.warmup).is_none() && run.trace.is_none() && !run.faults.are_timed();
        run.check().map(|()| run)
    }

    pub fn assembly(&self) -> Assembly {
        match self.assembly {
            AssemblyArg::Auto => Assembly::Auto,
            AssemblyArg::Top => Assembly::Top,
            AssemblyArg::Nodes => Assembly::Nodes,
        }
    }
}
