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
        self.table_with(router, level, |dest, picked| {
            self.tables().substitute(router, dest, picked)
        })
    }

    /// The same with other substitutes, by destination and layer.
    pub(crate) fn table_with(
        &self,
        router: RouterId,
        level: usize,
        substitute: impl Fn(usize, usize) -> usize,
    ) -> BigUint {
        let (hardware, tables) = (self.hardware(), self.tables());
        let radix = tables.levels()[level].radix;
        table::pack(&hardware.fabric, hardware.node(router), radix, |layer, digit| {
            let entry = tables.entry(router, level, layer * radix + digit)?;
            Some(Route {
                ports: entry.ports.0,
                class: entry.class.into(),
                hops: entry.hops.into(),
                onward: entry.onward.map(Port::index),
                guide: tables.guide(router, layer * radix + digit).map_or(0, RouterId::index),
                substitute: substitute(digit, layer),
                rest: if tables.is_carried() && self.network().sends(router) {
                    self.later_hops([router, RouterId::at(digit)])
                } else {
                    0
                },
            })
        })
    }

    /// All but the first hop between two routers, as a flit carries them.
    fn later_hops(&self, ends: [RouterId; 2]) -> u64 {
        let [flag, port, class] = self.hardware().fabric.hop_fields();
        let hops = self.tables().path(self.network(), 0, ends).skip(1).map(|(_, entry)| {
            1 | u64::from(entry.ports.0.trailing_zeros()) << flag
                | u64::from(entry.class) << (flag + port)
        });
        hops.zip((0..u64::BITS).step_by(flag + port + class)).map(|(hop, low)| hop << low).sum()
    }
}
