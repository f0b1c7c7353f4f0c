//! The top level: nodes, their constants, and the wires between them. It holds no logic.

use crate::{Error, Fabric};
use askama::Template;
use flitsmith_hdl::{Emitter, Module, ModulePort};
use flitsmith_net::RouterId;
use num_bigint::BigUint;
use serde::Serialize;
use std::collections::HashMap;
use std::ops::Range;

/// A constant is written in pieces of this many bits, which every tool takes.
const PIECE_BITS: usize = 256;

/// A port or a wire of the top level.
#[derive(Clone, Serialize)]
pub(super) struct Net {
    pub name: String,
    pub direction: &'static str,
    pub width: usize,
}

impl Net {
    fn of(name: &str, port: &ModulePort) -> Self {
        Self {
            name: name.into(),
            direction: if port.is_input { "input" } else { "output" },
            width: port.width,
        }
    }

    /// Buses keep their range at one bit, so that they can always be indexed.
    pub fn range(&self) -> String {
        let is_bus = self.width > 1
            || ["_tkeep", "_tdest", "_tid", "_index"].iter().any(|end| self.name.ends_with(end));
        if is_bus { format!("[{}:0] ", self.width - 1) } else { String::new() }
    }
}

struct Instance {
    name: String,
    module: String,
    connections: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "top.v")]
pub(super) struct Top {
    pub name: String,
    pub ports: Vec<Net>,
    wires: Vec<Net>,
    instances: Vec<Instance>,
}

impl Top {
    /// Wires up `routers`. A link to any other router becomes ports.
    pub fn new(
        fabric: &Fabric,
        routers: Range<usize>,
        emitter: &mut Emitter,
    ) -> Result<Self, Error> {
        let hardware = fabric.hardware();
        let clock = |name: &str| Net { name: name.into(), direction: "input", width: 1 };
        let (name, ports) = (fabric.spec().name().into(), vec![clock("clk"), clock("rst")]);
        let mut top = Self { name, ports, wires: Vec::new(), instances: Vec::new() };
        let mut modules: HashMap<usize, Module> = HashMap::new();
        for router in routers.clone().map(RouterId::at) {
            let module = match modules.entry(hardware.kind_of[router.index()]) {
                std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                std::collections::hash_map::Entry::Vacant(new) => {
                    new.insert(emitter.node(&hardware.fabric, hardware.node(router))?.clone())
                }
            };
            let constants: HashMap<_, _> = fabric.node_constants(router).into_iter().collect();
            let connections = module.ports.iter().map(|port| {
                let value = match constants.get(&port.name) {
                    Some(value) => literal(value, port.width),
                    None => top.connect(fabric, &routers, router, port),
                };
                (port.name.clone(), value)
            });
            let connections = connections.collect();
            let (name, module) = (format!("r{router}"), module.name.clone());
            top.instances.push(Instance { name, module, connections });
        }
        if let Some(sizes) = &hardware.fabric.management {
            top.add_bridge(emitter.bridge(sizes, routers.len())?, routers.end - 1);
        }
        Ok(top)
    }

    fn add_bridge(&mut self, module: &Module, last_router: usize) {
        let connect = |port: &ModulePort| {
            let net = match port.name.as_str() {
                "chain_in" => format!("r{last_router}_chain"),
                "chain_out" => self.wire("bridge_chain".into(), port),
                "clk" | "rst" => port.name.clone(),
                _ => {
                    self.ports.push(Net::of(&port.name, port));
                    port.name.clone()
                }
            };
            (port.name.clone(), net)
        };
        let (connections, module) =
            (module.ports.iter().map(connect).collect(), module.name.clone());
        self.instances.push(Instance { name: "bridge".into(), module, connections });
    }

    fn wire(&mut self, name: String, port: &ModulePort) -> String {
        self.wires.push(Net::of(&name, port));
        name
    }

    /// The net for a node's port, which is declared if it is new.
    fn connect(
        &mut self,
        fabric: &Fabric,
        routers: &Range<usize>,
        router: RouterId,
        port: &ModulePort,
    ) -> String {
        let network = fabric.network();
        let Some((bundle, index, signal)) = split_port(&port.name) else {
            return match port.name.as_str() {
                "chain_in" if router.index() == routers.start => "bridge_chain".into(),
                "chain_in" => format!("r{}_chain", router.0 - 1),
                "chain_out" => self.wire(format!("r{router}_chain"), port),
                clock => clock.into(),
            };
        };
        let link = network.links(router).nth(index).filter(|_| bundle == "link");
        let name = match (link, signal.split_once('_')) {
            (Some((_, link)), Some((signal, "in"))) if routers.contains(&link.peer.index()) => {
                return format!("r{}_p{}_{signal}", link.peer, link.peer_port);
            }
            (Some((own, link)), Some((signal, _))) if routers.contains(&link.peer.index()) => {
                return self.wire(format!("r{router}_p{own}_{signal}"), port);
            }
            (Some((own, _)), _) => format!("r{router}_p{own}_{signal}"),
            (None, _) if bundle.ends_with("coll") => {
                let trees = fabric.trees().len();
                let endpoint = network.endpoints(router).start + index / trees;
                format!("{bundle}_{endpoint}_{}_{signal}", index % trees)
            }
            (None, _) => format!("{bundle}_{}_{signal}", network.endpoints(router).start + index),
        };
        self.ports.push(Net::of(&name, port));
        name
    }
}

/// Splits `s_axis_2_tdata` or `link_0_flit_in` round its number.
fn split_port(name: &str) -> Option<(&str, usize, &str)> {
    let digits = name.find(|c: char| c.is_ascii_digit())?;
    let (index, signal) = name[digits..].split_once('_')?;
    Some((&name[..digits - 1], index.parse().ok()?, signal))
}

fn literal(value: &BigUint, width: usize) -> String {
    let mask = (BigUint::from(1u8) << PIECE_BITS) - 1u8;
    let value = &(value % (BigUint::from(1u8) << width));
    let piece = |low: usize| format!("{}'h{:x}", PIECE_BITS.min(width - low), value >> low & &mask);
    match &(0..width).step_by(PIECE_BITS).rev().map(piece).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        pieces => format!("{{\n            {}}}", pieces.join(",\n            ")),
    }
}
