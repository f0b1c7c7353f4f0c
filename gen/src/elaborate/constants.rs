//! The inputs of a node that never change: its numbers, tables, turns and trees.

use crate::elaborate::hardware::Hardware;
use crate::elaborate::{Fabric, groups, trees};
use flitsmith_formats::table;
use flitsmith_formats::table::Route;
use flitsmith_hdl::{ModulePort, NodePort};
use flitsmith_net::{Port, RouterId};
use num_bigint::BigUint;

impl Fabric {
    /// The value of a port of a router's node, if it is one that never changes. A router or a
    /// collective engine on its own has the same ports.
    pub fn constant(&self, router: RouterId, port: &ModulePort) -> Option<BigUint> {
        let index = port.index();
        Some(match port.field()? {
            NodePort::Id => (self.network().endpoints(router).start + index).into(),
            NodePort::Routes => self.table(router, index),
            NodePort::Turns => self.hardware().built_turns()[router.index()][index].0.into(),
            NodePort::Seed => Hardware::seed(router).into(),
            NodePort::Branch => self.branch(index, router),
            NodePort::Groups => groups::packed(self.hardware(), self.groups(), router),
            NodePort::Spanned => {
                let is_fixed =
                    self.hardware().fabric.management.is_none_or(|it| it.group_words == 0);
                let ports = self
                    .groups()
                    .filter(|_| is_fixed)
                    .map_or(u128::MAX, |it| it.links[router.index()].0);
                let links = self.network().links(router).enumerate();
                links
                    .map(|(link, (port, _))| (ports >> port.index() & 1) << link)
                    .sum::<u128>()
                    .into()
            }
            NodePort::Number => router.0.into(),
            NodePort::Clock
            | NodePort::ChainIn
            | NodePort::ChainOut
            | NodePort::SAxis
            | NodePort::MAxis
            | NodePort::SColl
            | NodePort::MColl
            | NodePort::Link => return None,
        })
    }

    /// A router's part of a tree, as it is built.
    pub fn branch(&self, tree: usize, router: RouterId) -> BigUint {
        trees::packed(self.hardware(), &self.trees()[tree], router)
    }

    /// One of a router's tables, as it is built.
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
        table::pack(&hardware.fabric, hardware.node(router), routes)
    }
}
