//! The flags of `collective`.

use super::{Engine, RunArgs, SpecArgs};
use clap::Args;
use flitsmith_base::Error;
use flitsmith_sim::Collective;

#[derive(Args)]
#[command(
    mut_arg("load", |arg| arg.help("Ordinary traffic, in flits per endpoint per cycle [default: 0]")),
    mut_arg("cycles", |arg| arg.help("Go on for at least this many cycles after the warm-up"))
)]
pub struct CollectiveArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// barrier, broadcast, sum, min, max, minloc, maxloc, and, or, xor; or all that are built
    #[arg(long, default_value = "sum")]
    op: String,
    /// i32, i64, u32, u64, f32, f64; or all that are built
    #[arg(long = "type", value_name = "TYPE", default_value = "i32")]
    datatype: String,
    /// The length of each vector
    #[arg(long, alias = "length", value_name = "N", default_value_t = 1)]
    words: u64,
    /// Operations on each tree [default: 20, or 1 with over 1000 words, or 200 with `all`]
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// Operations that members send back to back
    #[arg(long, value_name = "N", default_value_t = 1)]
    in_flight: u64,
    /// Each member arrives up to this much late
    #[arg(long, value_name = "CYCLES", default_value_t = 0)]
    skew: u64,
    /// The source of a broadcast, or the one member that gets the result of a reduce
    #[arg(long, value_name = "ENDPOINT")]
    root: Option<u32>,
    /// A member that stays away from the first operation
    #[arg(long, value_name = "ENDPOINT")]
    missing: Option<u32>,
    /// A member that asks for another operation the first time
    #[arg(long, value_name = "ENDPOINT", conflicts_with = "missing")]
    disagree: Option<u32>,
    /// Fixes the values; --seed fixes only arrivals and traffic
    #[arg(long, value_name = "SEED", default_value_t = 1)]
    data_seed: u64,
    /// The Rust model, or the Verilog in Verilator; both give the same figures
    #[arg(long, value_enum, ignore_case = true, default_value = "model")]
    pub engine: Engine,
    /// Run both, and compare them in every cycle
    #[arg(long)]
    pub lockstep: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

impl CollectiveArgs {
    pub fn plan(&self) -> Result<Collective, Error> {
        let mut plan = Collective::default();
        let is_mixed =
            [&self.op, &self.datatype].iter().any(|name| name.eq_ignore_ascii_case("all"));
        let usual = if is_mixed {
            200
        } else if self.words > 1_000 {
            1
        } else {
            plan.count
        };
        (plan.op, plan.datatype) = (self.op.clone(), self.datatype.clone());
        (plan.words, plan.count, plan.in_flight) =
            (self.words, self.count.unwrap_or(usual), self.in_flight);
        (plan.root, plan.missing, plan.disagree) = (self.root, self.missing, self.disagree);
        (plan.skew, plan.data_seed) = (self.skew, self.data_seed);
        plan.check().map(|()| plan)
    }
}
