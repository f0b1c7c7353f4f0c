//! The RDMA interfaces, as instances of the top level, and their C library.

use super::bus_ports::{absent_value, axi_ports};
use super::buses::wire_name;
use super::edges::signal;
use super::joints::{Joint, Joints};
use super::role::{RdmaBus, Role, StreamId};
use super::top::Top;
use super::wiring::{Share, known};
use crate::elaborate::Fabric;
use askama::Template;
use flitsmith_base::Error;
use flitsmith_formats::BusShape;
use flitsmith_formats::rdma::{self, MEMORY_BUS, REGISTER_BUS, RdmaParams};
use flitsmith_hdl::{Emitter, Module, ModulePort, RdmaPort, StreamSignal};
use flitsmith_spec::Protocol;

impl RdmaBus {
    /// What the names of its ports start with, at the endpoint called `name`.
    pub(super) fn prefix(self, name: &str) -> String {
        format!("{}_{name}", ["s_axil", "m_axi"][self as usize])
    }

    pub(super) fn protocol(self) -> Protocol {
        [Protocol::Axi4Lite, Protocol::Axi4][self as usize]
    }

    fn shape(self) -> BusShape {
        [REGISTER_BUS, MEMORY_BUS][self as usize]
    }
}

impl Fabric {
    /// The message classes of an RDMA interface's streams: for requests, and for replies.
    pub fn rdma_classes(&self) -> [usize; 2] {
        [self.spec().classes().requests, self.spec().classes().replies]
    }
}

/// One endpoint's interface.
pub(super) struct Instance<'a> {
    fabric: &'a Fabric,
    pub endpoint: usize,
    pub module: Module,
}

impl<'a> Instance<'a> {
    /// Those in `share`.
    pub fn of(share: &Share<'a>, emitter: &mut Emitter) -> Result<Vec<Self>, Error> {
        let fabric = share.fabric;
        let Some(sizes) = fabric.rdma() else { return Ok(Vec::new()) };
        let sizes = RdmaParams { memory: share.params.router.memory, ..sizes };
        let mut all: Vec<Self> = Vec::new();
        for endpoint in share.endpoints().into_iter().filter(|&id| fabric.is_rdma(id)) {
            let timeout = fabric.rdma_timeout(endpoint);
            let module = match all.last().filter(|it| fabric.rdma_timeout(it.endpoint) == timeout) {
                Some(alike) => alike.module.clone(),
                None => emitter.rdma(&sizes, timeout, &fabric.port_name(endpoint))?.clone(),
            };
            all.push(Self { fabric, endpoint, module });
        }
        Ok(all)
    }

    /// The joint at a port, unless that is its clock or its interrupt.
    fn joint(&self, port: &ModulePort) -> Option<Joint> {
        let on_bus =
            |bus: RdmaBus| Joint::Bus(self.endpoint, bus as usize, known(port.joined_member()));
        let on_stream = |is_inbound, signal| {
            let class = self.fabric.rdma_classes()[port.index()];
            Joint::Stream(StreamId { endpoint: self.endpoint, class, is_inbound }, signal)
        };
        Some(match known(port.field()) {
            RdmaPort::Clock | RdmaPort::Irq => return None,
            RdmaPort::Control => on_bus(RdmaBus::Control),
            RdmaPort::Memory => on_bus(RdmaBus::Memory),
            RdmaPort::Sent => on_stream(true, signal(known(port.member()), true)),
            RdmaPort::SentReady => on_stream(true, StreamSignal::Tready),
            RdmaPort::Received => on_stream(false, signal(known(port.member()), false)),
            RdmaPort::ReceivedReady => on_stream(false, StreamSignal::Tready),
        })
    }

    /// Declares the user's ports, and a wire for each other output.
    pub fn declare(&self, top: &mut Top, joints: &mut Joints) {
        let name = self.fabric.port_name(self.endpoint);
        for bus in [RdmaBus::Control, RdmaBus::Memory] {
            let whose = ["registers", "memory"][bus as usize];
            let heading = format!("The bus to the {whose} of the RDMA endpoint `{name}`.");
            let is_memory = bus == RdmaBus::Memory;
            for (signal, port) in
                axi_ports(bus.shape(), is_memory, !is_memory, &bus.prefix(&name), &heading)
            {
                top.port(port.name.clone(), &port, Role::Rdma(self.endpoint, bus, signal));
                joints.expose(Joint::Bus(self.endpoint, bus as usize, signal), &port);
            }
        }
        let outputs = self.module.ports.iter().filter(|port| !port.is_input);
        for (joint, port) in outputs.filter_map(|it| Some((self.joint(it)?, it))) {
            joints.declare(top, joint, wire_name(self.fabric, joint), port.width);
        }
    }

    pub fn add(&self, top: &mut Top, joints: &mut Joints) {
        let (name, domain) =
            (self.fabric.port_name(self.endpoint), self.fabric.domain(self.endpoint));
        top.add(format!("rdma_{name}"), &self.module, |top, port| match self.joint(port) {
            Some(joint @ Joint::Bus(.., signal)) => {
                joints.tie(top, joint, port, absent_value(signal, REGISTER_BUS))
            }
            Some(joint) => joints.tie(top, joint, port, 0),
            None if port.is_input => top.clock(&domain, known(port.member())),
            None => top.port(format!("irq_{name}"), port, Role::Other),
        });
    }
}

/// A group of constants: its prefix, and each one's name, value and meaning.
type Codes = (&'static str, &'static [(&'static str, usize, &'static str)]);

#[derive(Template)]
#[template(path = "integration/rdma.h", escape = "none")]
struct Header<'a> {
    name: &'a str,
    /// The name of each endpoint that has one, and the position of each.
    named: Vec<(String, usize)>,
    endpoints: usize,
    codes: [Codes; 7],
    regions: usize,
}

#[derive(Template)]
#[template(path = "integration/rdma.c", escape = "none")]
struct Library<'a> {
    name: &'a str,
}

/// The paths and the texts of the C library, if the fabric has RDMA. They are the same in each part.
pub(super) fn library(fabric: &Fabric) -> Vec<(String, String)> {
    let (name, Some(sizes)) = (fabric.spec().name(), fabric.rdma()) else { return Vec::new() };
    let ids = || (0..sizes.peers.len()).filter(|&id| sizes.peers[id]);
    let header = Header {
        name,
        named: ids().filter_map(|id| Some((fabric.described(id)?.name.clone()?, id))).collect(),
        endpoints: ids().count(),
        codes: [
            ("", rdma::op::ALL),
            ("", rdma::flag::ALL),
            ("", rdma::status::ALL),
            ("RIGHT_", rdma::right::ALL),
            ("REG_", rdma::register::ALL),
            ("CONTROL_", rdma::control::ALL),
            ("STATE_", rdma::state::ALL),
        ],
        regions: rdma::REGIONS,
    };
    vec![
        (format!("{name}_rdma.h"), format!("{header}\n")),
        (format!("{name}_rdma.c"), format!("{}\n", Library { name })),
    ]
}
