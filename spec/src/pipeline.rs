//! How a hop is cut into cycles, and what each way of cutting it rules out.

use super::Spec;
use super::reader::Reader;
use flitsmith_base::Error;
use flitsmith_formats::{FabricParams, Memory, MemoryChoice, Pipeline};

pub(super) fn read(reader: &mut Reader, format: Option<usize>) -> Pipeline {
    let fix = "remove it; allocation is single-cycle if `router.pipeline` is 3 or less";
    let cycles =
        reader.retired("router.allocation", &[("single-cycle", 3), ("staged", 4)], format, fix);
    Pipeline::of(reader.number_or(
        "router.pipeline",
        1..=6,
        cycles.unwrap_or(Pipeline::DEFAULT_CYCLES),
    ))
}

impl Spec {
    /// Refuses a pipeline that has no time for a feature of the fabric.
    pub fn check_pipeline(&self, params: &FabricParams) -> Result<(), Error> {
        let Pipeline { has_switch_stage, has_bypass, .. } = self.router.pipeline;

        let conflicts = [
            (
                !has_switch_stage && self.router.memory == MemoryChoice::Always(Memory::Block),
                "block RAM",
                3,
            ),
            (!has_switch_stage && params.trees() > 0, "collectives", 3),
            (has_bypass && params.is_pooled(), "`voq`", 2),
            (has_bypass && params.has_retry, "link retry", 2),
            (has_bypass && params.management.is_some(), "management registers", 2),
            (has_bypass && params.congestion.is_some(), "congestion control", 2),
            (has_bypass && params.multicast.is_some(), "multicast", 2),
            (has_bypass && params.routing.counts_loads(), "routing that weighs loads", 2),
        ];
        conflicts.into_iter().find(|conflict| conflict.0).map_or(Ok(()), |(_, feature, least)| {
            let problem = format!("so short a hop has no time for {feature}");
            Err(self.locate(
                Error::input(problem, format!("give {least} or more")),
                &["router.pipeline"],
            ))
        })
    }
}
