//! How a hop is cut into cycles, and what each way of cutting it rules out.

use super::Spec;
use super::reader::Reader;
use flitsmith_base::Error;
use flitsmith_formats::{FabricParams, Memory, MemoryChoice, Pipeline};

pub(super) fn read(reader: &mut Reader) -> Pipeline {
    let is_staged =
        reader.choice("router.allocation", &[("single-cycle", false), ("staged", true)]);
    let cycles = reader.number_or("router.pipeline", 1..=6, 3 + usize::from(is_staged));
    match (is_staged, cycles) {
        (true, ..4) => reader.refuse(
            "router.pipeline",
            "staged allocation needs 4 cycles a hop".into(),
            "give 4 to 6",
        ),
        (false, 6) => reader.refuse(
            "router.pipeline",
            "only staged allocation has 6 cycles a hop".into(),
            "give 1 to 5, or set `router.allocation = \"staged\"`",
        ),
        _ => {}
    }
    Pipeline::of(cycles, is_staged)
}

impl Spec {
    /// Refuses a pipeline that has no time for a feature of the fabric.
    pub fn check_pipeline(&self, params: &FabricParams) -> Result<(), Error> {
        let Pipeline { has_switch_stage, has_bypass, is_staged, .. } = self.router.pipeline;
        if is_staged && self.router.voq {
            let error = Error::input(
                "staged allocation does not work with `voq`",
                "leave out one of the two",
            );
            return Err(self.locate(error, &["router.allocation"]));
        }
        let conflicts = [
            (
                !has_switch_stage && self.router.memory == MemoryChoice::Always(Memory::Block),
                "block RAM",
                3,
            ),
            (!has_switch_stage && params.trees() > 0, "collectives", 3),
            (has_bypass && self.router.voq, "`voq`", 2),
            (has_bypass && params.has_retry, "link retry", 2),
            (has_bypass && params.management.is_some(), "management registers", 2),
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
