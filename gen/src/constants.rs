//! The inputs of a node that never change: its numbers, tables, turns and trees.

use crate::hardware::Hardware;
use crate::{Fabric, forest};
use flitsmith_hdl::format::{self, Route};
use flitsmith_net::{Port, RouterId};
use num_bigint::BigUint;

impl Fabric {
    /// The inputs of a router's node that never change, by port name.
    #[doc(hidden)]
    pub fn node_constants(&self, router: RouterId) -> Vec<(String, BigUint)> {
        let (hardware, tables) = (self.hardware(), self.tables());
        let ids = self.network().endpoints(router).enumerate();
        let ids = ids.map(|(index, endpoint)| (format!("id_{index}"), endpoint.into()));
        let routes =
            (0..tables.levels().len()).map(|k| (format!("routes_{k}"), self.table(router, k)));
        let turns = hardware.turns[router.index()].iter().enumerate();
        let turns = turns.map(|(input, outputs)| (format!("turns_{input}"), outputs.0.into()));
        let seed = ("seed".into(), Hardware::seed(router).into());
        let branches =
            (0..self.trees().len()).map(|t| (format!("branch_{t}"), self.branch(t, router)));
        ids.chain(routes)
            .chain(turns)
            .chain(branches)
            .chain([seed, ("number".into(), router.0.into())])
            .collect()
    }

    /// A router's part of a tree, as it is built.
    #[doc(hidden)]
    pub fn branch(&self, tree: usize, router: RouterId) -> BigUint {
        forest::packed(self.hardware(), &self.trees()[tree], router)
    }

    /// One of a router's tables, as it is built.
    #[doc(hidden)]
    pub fn table(&self, router: RouterId, level: usize) -> BigUint {
        let (hardware, tables) = (self.hardware(), self.tables());
        let routes = (0..tables.levels()[level].radix).map(|digit| {
            let entry = tables.entry(router, level, digit)?;
            Some(Route {
                ports: entry.ports.0,
                class: entry.class.into(),
                hops: entry.hops.into(),
                onward: entry.onward.map(Port::index),
                guide: tables.guide(router, digit).map_or(0, RouterId::index),
            })
        });
        format::table(&hardware.fabric, hardware.node(router), routes)
    }
}
