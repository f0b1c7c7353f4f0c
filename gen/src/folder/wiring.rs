//! The top level: nodes, their constants, and the wires between them. It holds no logic.

use super::top::{Net, Top, literal};
use crate::spec::stream_name;
use crate::{Error, Fabric};
use flitsmith_hdl::{Emitter, FabricParams, Module, ModulePort};
use flitsmith_net::{Link, Port, RouterId};
use std::collections::HashMap;

const ABOUT: &str =
    "The fabric's top level: its nodes, their routing tables, and the wires between them.
The wire rA_pB_flit leaves router A by port B. README.md describes the ports.";

/// Some of a fabric's routers, as one module. A link to any other becomes ports.
#[derive(Clone)]
pub struct Share<'a> {
    /// The whole.
    pub fabric: &'a Fabric,
    /// The fabric's own, or those with another form of RAM.
    pub params: FabricParams,
    /// In order.
    pub routers: Vec<RouterId>,
    /// It is a part, by this index, so its links to other boards end in serialisers and pins.
    pub part: Option<usize>,
}

impl<'a> Share<'a> {
    /// All the routers.
    pub fn whole(fabric: &'a Fabric) -> Self {
        let routers = fabric.network().routers().collect();
        Self { fabric, params: fabric.hardware().fabric.clone(), routers, part: None }
    }

    /// One board's.
    pub fn part(fabric: &'a Fabric, index: usize) -> Self {
        Self {
            routers: fabric.parts()[index].routers.clone(),
            part: Some(index),
            ..Self::whole(fabric)
        }
    }

    /// The name of its module.
    pub fn name(&self) -> String {
        let name = self.fabric.spec().name();
        let part = self.part.filter(|_| self.fabric.parts().len() > 1);
        part.map_or(name.into(), |index| format!("{name}_{}", self.fabric.parts()[index].name))
    }

    /// The numbers of its endpoints.
    pub fn endpoints(&self) -> Vec<usize> {
        self.routers.iter().flat_map(|&router| self.fabric.network().endpoints(router)).collect()
    }

    /// Each end of a link that it has.
    pub fn ends(&self) -> impl Iterator<Item = (RouterId, Port, &'a Link)> {
        let network = self.fabric.network();
        self.routers.iter().flat_map(move |&router| {
            network.links(router).map(move |(port, link)| (router, port, link))
        })
    }

    /// Those whose far end it lacks.
    pub fn cables(&self) -> impl Iterator<Item = (RouterId, Port, &'a Link)> {
        self.ends().filter(|(.., link)| !self.has(link.peer))
    }

    fn has(&self, router: RouterId) -> bool {
        self.routers.binary_search(&router).is_ok()
    }

    /// Its module. Those below that go to `emitter`.
    pub fn top(&self, emitter: &mut Emitter) -> Result<Top, Error> {
        let (hardware, mut top) = (self.fabric.hardware(), Top::new(self.name(), ABOUT));
        top.ports.extend(["clk", "rst"].map(|name| Net {
            name: name.into(),
            direction: "input",
            width: 1,
        }));
        let mut modules: HashMap<usize, Module> = HashMap::new();
        for &router in &self.routers {
            let kind = hardware.kind_of[router.index()];
            if let std::collections::hash_map::Entry::Vacant(new) = modules.entry(kind) {
                // A real serialiser takes the place of the registers that stand for its latency.
                let mut node = hardware.node(router).clone();
                node.links
                    .iter_mut()
                    .filter(|it| it.lanes > 0 && self.part.is_some())
                    .for_each(|it| it.latency = 1);
                new.insert(emitter.node(&self.params, &node)?.clone());
            }
            let constants: HashMap<_, _> = self.fabric.node_constants(router).into_iter().collect();
            top.add(format!("r{router}"), &modules[&kind], |top, port| {
                match constants.get(&port.name) {
                    Some(value) => literal(value, port.width),
                    None => self.connect(top, router, port),
                }
            });
        }
        if let Some((sizes, last)) = self.params.management.zip(self.routers.last()) {
            let chain: Vec<_> = self.routers.iter().map(|router| router.index()).collect();
            top.add("bridge".into(), emitter.bridge(&sizes, &chain)?, |top, port| {
                match port.name.as_str() {
                    "chain_in" => format!("r{last}_chain"),
                    "chain_out" => top.wire("bridge_chain".into(), port.width),
                    name => top.port(name.into(), port),
                }
            });
        }
        for (router, own, _) in self.cables().filter(|_| self.part.is_some()) {
            let (link, name) = (hardware.link(router, own), format!("r{router}_p{own}"));
            let bits = link.layer(&self.params).map_or(0, |retry| retry.cable_bits(&self.params));
            top.add(format!("{name}_serial"), emitter.serial(bits, link.lanes)?, |top, port| {
                match port.name.as_str() {
                    "leaving" => format!("{name}_frame_out"),
                    "arriving" => format!("{name}_frame_in"),
                    "tx" | "rx" => top.port(format!("{name}_{}", port.name), port),
                    clock => clock.into(),
                }
            });
        }
        Ok(top)
    }

    /// The net for a node's port, which is declared if it is new.
    fn connect(&self, top: &mut Top, router: RouterId, port: &ModulePort) -> String {
        let network = self.fabric.network();
        let Some((bundle, index, signal)) = split_port(&port.name) else {
            let before =
                self.routers[..self.routers.partition_point(|&other| other < router)].last();
            return match port.name.as_str() {
                "chain_in" => {
                    before.map_or("bridge_chain".into(), |before| format!("r{before}_chain"))
                }
                "chain_out" => top.wire(format!("r{router}_chain"), port.width),
                clock => clock.into(),
            };
        };
        let link = network.links(router).nth(index).filter(|_| bundle == "link");
        let name = match (link, signal.split_once('_')) {
            (Some((_, link)), Some((signal, "in"))) if self.has(link.peer) => {
                return format!("r{}_p{}_{signal}", link.peer, link.peer_port);
            }
            (Some((own, link)), Some((signal, _))) if self.has(link.peer) => {
                return top.wire(format!("r{router}_p{own}_{signal}"), port.width);
            }
            (Some((own, _)), Some(_)) if self.part.is_some() => {
                return top.wire(format!("r{router}_p{own}_{signal}"), port.width);
            }
            (Some((own, _)), _) => format!("r{router}_p{own}_{signal}"),
            (None, _) if bundle.ends_with("coll") => {
                let trees = self.fabric.trees().len();
                let endpoint = network.endpoints(router).start + index / trees;
                format!("{bundle}_{endpoint}_{}_{signal}", index % trees)
            }
            (None, _) => {
                let classes = self.params.message_classes;
                format!(
                    "{bundle}_{}_{signal}",
                    stream_name(network.endpoints(router).start + index / classes, index % classes)
                )
            }
        };
        top.port(name, port)
    }
}

/// Splits `s_axis_2_tdata` or `link_0_flit_in` round its number.
pub fn split_port(name: &str) -> Option<(&str, usize, &str)> {
    let digits = name.find(|c: char| c.is_ascii_digit())?;
    let (index, signal) = name[digits..].split_once('_')?;
    Some((name.get(..digits.checked_sub(1)?)?, index.parse().ok()?, signal))
}
