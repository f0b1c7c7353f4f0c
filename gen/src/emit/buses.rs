//! The stages of the users' buses, as instances of the top level.

use super::bus_ports::{absent_value, ports};
use super::edges::signal;
use super::joints::{Joint, Joints};
use super::role::{Domain, Role, StreamId};
use super::top::Top;
use super::wiring::{Share, known};
use crate::elaborate::{BusEndpoint, Fabric};
use flitsmith_base::Error;
use flitsmith_formats::{BusParams, FieldName};
use flitsmith_hdl::{BusPort, Emitter, Module, ModulePort, StreamSignal};
use flitsmith_spec::stream_name;

/// One endpoint's bus, with the module of each of its stages.
pub(super) struct Stages<'a> {
    fabric: &'a Fabric,
    pub bus: &'a BusEndpoint,
    modules: Vec<Module>,
}

impl Fabric {
    /// The stream of a bus endpoint that goes into the fabric, or the other.
    pub fn bus_stream(&self, bus: &BusEndpoint, is_inbound: bool) -> StreamId {
        let classes = self.spec().classes();
        let has_requests = is_inbound == bus.window.is_none();
        let class = if has_requests { classes.requests } else { classes.replies };
        StreamId { endpoint: bus.endpoint, class, is_inbound }
    }

    /// The clock of an endpoint's ports.
    pub fn domain(&self, endpoint: usize) -> Domain {
        Domain { name: self.described(endpoint).and_then(|it| it.clock.clone()) }
    }

    /// Whether the user or a bus has a use for one of the core's streams.
    pub(super) fn uses(&self, stream: StreamId) -> bool {
        let StreamId { endpoint, class, is_inbound } = stream;
        let goes =
            |it: &flitsmith_spec::EndpointSpec| if is_inbound { it.sends } else { it.receives };
        match self.bus(endpoint) {
            Some(bus) => self.bus_stream(bus, is_inbound) == stream,
            None if self.is_rdma(endpoint) => self.rdma_classes().contains(&class),
            None => {
                class < self.spec().classes().streams && self.described(endpoint).is_none_or(goes)
            }
        }
    }
}

impl<'a> Stages<'a> {
    /// Those of each bus in `share`.
    pub fn of(share: &Share<'a>, emitter: &mut Emitter) -> Result<Vec<Self>, Error> {
        let (fabric, mut all) = (share.fabric, Vec::new());
        let Some(buses) = &fabric.hardware().buses else { return Ok(all) };
        let params = BusParams { memory: share.params.router.memory, ..buses.params };
        for bus in share.endpoints().into_iter().filter_map(|id| fabric.bus(id)) {
            let name = fabric.port_name(bus.endpoint);
            let module = |(stage, shapes): &(_, _)| {
                emitter.bus_stage(&params, stage, *shapes, &name).cloned()
            };
            let modules = bus.stages.iter().map(module).collect::<Result<_, _>>()?;
            all.push(Self { fabric, bus, modules });
        }
        Ok(all)
    }

    /// The joint at a port of the stage `index`; none at its clock.
    fn joint(&self, index: usize, port: &ModulePort) -> Option<Joint> {
        let on_bus = |index| Joint::Bus(self.bus.endpoint, index, known(port.joined_member()));
        let on_stream = |is_inbound, signal| {
            Joint::Stream(self.fabric.bus_stream(self.bus, is_inbound), signal)
        };
        Some(match known(port.field()) {
            BusPort::Clock => return None,
            BusPort::From => on_bus(index),
            BusPort::To => on_bus(index + 1),
            BusPort::Sent => on_stream(true, signal(known(port.member()), true)),
            BusPort::SentReady => on_stream(true, StreamSignal::Tready),
            BusPort::Received => on_stream(false, signal(known(port.member()), false)),
            BusPort::ReceivedReady => on_stream(false, StreamSignal::Tready),
        })
    }

    /// Declares the user's ports, and a wire for each other output of the stages.
    pub fn declare(&self, top: &mut Top, joints: &mut Joints) {
        let (id, name) = (self.bus.endpoint, self.fabric.port_name(self.bus.endpoint));
        let ports = ports(self.bus, &name).into_iter().filter(|_| !self.bus.spec.is_management());
        for (signal, port) in ports {
            top.port(port.name.clone(), &port, Role::Bus(id, signal));
            joints.expose(Joint::Bus(id, self.bus.user_side(), signal), &port);
        }
        for (index, module) in self.modules.iter().enumerate() {
            let outputs = module.ports.iter().filter(|port| !port.is_input);
            for (joint, port) in outputs.filter_map(|it| Some((self.joint(index, it)?, it))) {
                joints.declare(top, joint, wire_name(self.fabric, joint), port.width);
            }
        }
    }

    pub fn add(&self, top: &mut Top, joints: &mut Joints) {
        let (id, name) = (self.bus.endpoint, self.fabric.port_name(self.bus.endpoint));
        for (index, module) in self.modules.iter().enumerate() {
            top.add(format!("bus_stage{index}_{name}"), module, |top, port| {
                match self.joint(index, port) {
                    None => top.clock(&self.fabric.domain(id), known(port.member())),
                    Some(joint @ Joint::Bus(_, at, signal)) => {
                        let shape = self.bus.stages[index].1[at - index];
                        joints.tie(top, joint, port, absent_value(signal, shape))
                    }
                    Some(joint) => joints.tie(top, joint, port, 0),
                }
            });
        }
    }
}

/// What the wire of a joint is called.
pub(super) fn wire_name(fabric: &Fabric, joint: Joint) -> String {
    match joint {
        Joint::Bus(id, index, signal) => {
            format!("bus{index}_{}_{}", fabric.port_name(id), signal.name())
        }
        Joint::Stream(stream, signal) => {
            let way = if stream.is_inbound { "sent" } else { "received" };
            let class = if fabric.is_rdma(stream.endpoint) { stream.class } else { 0 };
            format!(
                "{way}_{}_{}",
                stream_name(fabric.port_name(stream.endpoint), class),
                signal.name()
            )
        }
    }
}
