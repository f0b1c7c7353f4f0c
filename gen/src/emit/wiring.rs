//! The top level: nodes, their constants, and the wires between them. It holds no logic.

use super::role::{Domain, MemberId, Role, StreamId};
use super::top::{Top, literal};
use crate::elaborate::Fabric;
use flitsmith_base::Error;
use flitsmith_formats::FabricParams;
use flitsmith_hdl::{BridgePort, CablePort, ClockField, NodePort};
use flitsmith_hdl::{Emitter, Module, ModulePort};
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
    /// It is a part, by this index, so its links to other boards end in PHYs and pins.
    pub part: Option<usize>,
    /// It has the turns that the endpoints of the spec have no use for too.
    pub has_every_turn: bool,
    /// The channels of the SERDES that its links take in turn, two to a dual. Beyond these, they count from 0.
    pub serdes_channels: Vec<usize>,
}

impl<'a> Share<'a> {
    /// All the routers.
    pub fn whole(fabric: &'a Fabric) -> Self {
        let routers = fabric.network().routers().collect();
        Self {
            fabric,
            params: fabric.hardware().fabric.clone(),
            routers,
            part: None,
            has_every_turn: false,
            serdes_channels: Vec::new(),
        }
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
        for signal in [ClockField::Clk, ClockField::Rst] {
            top.clock(&Domain::default(), signal);
        }
        let mut modules: HashMap<usize, Module> = HashMap::new();
        for &router in &self.routers {
            let kind = hardware.kind_of[router.index()];
            if let std::collections::hash_map::Entry::Vacant(new) = modules.entry(kind) {
                let mut node = hardware.node(router).clone();
                if self.part.is_some() {
                    node.links.iter_mut().for_each(|link| *link = link.before_phy());
                }
                new.insert(emitter.node(&self.params, &node, &format!("r{router}"))?.clone());
            }
            top.add(format!("r{router}"), &modules[&kind], |top, port| {
                self.connect(top, router, port)
            });
        }
        if let Some((sizes, last)) = self.params.management.zip(self.routers.last()) {
            let chain: Vec<_> = self.routers.iter().map(|router| router.index()).collect();
            top.add("bridge".into(), emitter.bridge(&sizes, &chain)?, |top, port| {
                match known(port.field()) {
                    BridgePort::Clock => port.signal().into(),
                    BridgePort::ChainIn => format!("r{last}_chain"),
                    BridgePort::ChainOut => top.wire("bridge_chain".into(), port.width),
                    BridgePort::SAxil => {
                        top.port(port.name.clone(), port, Role::Management(port.signal().into()))
                    }
                    BridgePort::Irq => top.port(port.name.clone(), port, Role::Other),
                }
            });
        }
        self.add_phys(&mut top, emitter).map(|()| top)
    }

    /// What a node's port is tied to. A net is declared if it is new.
    fn connect(&self, top: &mut Top, router: RouterId, port: &ModulePort) -> String {
        let (first, index) = (self.fabric.network().endpoints(router).start, port.index());
        match known(port.field()) {
            NodePort::Clock => port.signal().into(),
            NodePort::Turns if self.has_every_turn => {
                literal(&self.fabric.hardware().turns[router.index()][index].0.into(), port.width)
            }
            NodePort::Id
            | NodePort::Routes
            | NodePort::Turns
            | NodePort::Seed
            | NodePort::Branch
            | NodePort::Groups
            | NodePort::Spanned
            | NodePort::Number => literal(&known(self.fabric.constant(router, port)), port.width),
            NodePort::ChainIn => {
                let before =
                    self.routers[..self.routers.partition_point(|&other| other < router)].last();
                before.map_or("bridge_chain".into(), |before| format!("r{before}_chain"))
            }
            NodePort::ChainOut => top.wire(format!("r{router}_chain"), port.width),
            field @ (NodePort::SAxis | NodePort::MAxis) => {
                let (classes, is_inbound) =
                    (self.params.router.message_classes, field == NodePort::SAxis);
                let stream = StreamId {
                    endpoint: first + index / classes,
                    class: index % classes,
                    is_inbound,
                };
                let name = format!("{}_{}", stream.prefix(stream.endpoint), port.signal());
                top.port(name, port, Role::Stream(stream, known(port.member())))
            }
            field @ (NodePort::SColl | NodePort::MColl) => {
                let (trees, is_inbound) = (self.fabric.trees().len(), field == NodePort::SColl);
                let member =
                    MemberId { endpoint: first + index / trees, tree: index % trees, is_inbound };
                let name = format!("{}_{}", member.prefix(member.endpoint), port.signal());
                top.port(name, port, Role::Collective(member, known(port.member())))
            }
            NodePort::Link => self.connect_link(top, router, port),
        }
    }

    fn connect_link(&self, top: &mut Top, router: RouterId, port: &ModulePort) -> String {
        let ((own, link), wire) =
            (known(self.fabric.network().links(router).nth(port.index())), known(port.member()));
        let (near, role) = (format!("r{router}_p{own}"), Role::Cable(router, own, wire));
        let signal = match wire {
            CablePort::FlitIn | CablePort::FlitOut => "flit",
            CablePort::SidebandIn
            | CablePort::SidebandOut
            | CablePort::Taken
            | CablePort::Progress => port.signal(),
            CablePort::WordIn | CablePort::WordOut => "frame",
            CablePort::Flip | CablePort::Up | CablePort::Arrived | CablePort::Faulty => {
                return top.port(format!("{near}_{}", port.signal()), port, role);
            }
        };
        let outside = format!("{near}_{signal}_{}", if port.is_input { "in" } else { "out" });
        match (self.has(link.peer), port.is_input) {
            (true, true) => format!("r{}_p{}_{signal}", link.peer, link.peer_port),
            (true, false) => top.wire(format!("{near}_{signal}"), port.width),
            (false, _) if self.part.is_some() => top.wire(outside, port.width),
            (false, _) => top.port(outside, port, role),
        }
    }
}

/// What a module's declaration says of one of its ports.
pub fn known<T>(fact: Option<T>) -> T {
    fact.expect("the enum of a module's ports has them all")
}
