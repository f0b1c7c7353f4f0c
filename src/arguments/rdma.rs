//! The flags of `rdma`.

use super::{Engine, RunArgs, SpecArgs, WorkloadArgs};
use clap::Args;
use flitsmith_base::Error;
use flitsmith_sim::Rdma;

#[derive(Args)]
#[command(
    mut_arg("stall", |arg| arg.help("The chance in each cycle that a channel of a memory pauses")),
    mut_arg("workload", |arg| arg.conflicts_with_all(["op", "bytes", "count", "in_flight", "queued", "lockstep", "engine"]))
)]
pub struct RdmaArgs {
    #[command(flatten)]
    pub spec: SpecArgs,
    /// put, get, send, fetch-add or compare-swap; mixed for the first three at random sizes; or all
    #[arg(long, default_value = "put")]
    op: String,
    /// The size of each operation; for mixed and all, the largest
    #[arg(long, value_name = "N", default_value_t = 8)]
    bytes: u64,
    /// Operations by each sender
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: u64,
    /// Operations that each sender has posted at once
    #[arg(long, value_name = "N", default_value_t = 1)]
    in_flight: u64,
    /// Post operations of up to 8 bytes to the work queue too, in place of the short path
    #[arg(long)]
    queued: bool,
    /// The Rust model, or the Verilog in Verilator; both give the same figures
    #[arg(long, value_enum, ignore_case = true, default_value = "model")]
    pub engine: Engine,
    /// Run both, and compare them in every cycle
    #[arg(long)]
    pub lockstep: bool,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub workload: WorkloadArgs,
}

impl RdmaArgs {
    pub fn plan(&self) -> Result<Rdma, Error> {
        let mut plan = Rdma::default();
        (plan.op, plan.bytes, plan.count) = (self.op.clone(), self.bytes, self.count);
        (plan.in_flight, plan.queued) = (self.in_flight, self.queued);
        plan.check().map(|()| plan)
    }
}
