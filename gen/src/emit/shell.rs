//! The top level of a fabric with described endpoints: its core, its edges, the stages of its buses,
//! and the user's names.

use super::buses::{Stages, wire_name};
use super::edges::Edges;
use super::joints::{Joint, Joints};
use super::rdma::Instance;
use super::role::{Domain, Role};
use super::top::{Net, Top, literal};
use super::wiring::Share;
use crate::elaborate::Fabric;
use flitsmith_base::Error;
use flitsmith_formats::FieldName;
use flitsmith_hdl::{BusSignal, ClockField, Emitter, Module, StreamSignal};
use std::collections::HashMap;

const ABOUT: &str = "The fabric's top level: its core, and what fits each endpoint's ports to that.
README.md describes the ports.";

/// The module, and what `verify` needs to watch its buses.
pub struct Shell {
    /// The module.
    pub top: Top,
    /// The nets round the stages of its buses.
    pub joints: Joints,
    /// Each RDMA endpoint, with the module of its interface.
    pub rdma: Vec<(usize, Module)>,
}

impl Shell {
    pub(super) fn new(
        share: &Share,
        core: &Top,
        edges: Option<&Edges>,
        emitter: &mut Emitter,
    ) -> Result<Self, Error> {
        let (fabric, buses) = (share.fabric, Stages::of(share, emitter)?);
        let interfaces = Instance::of(share, emitter)?;
        let rdma = interfaces.iter().map(|it| (it.endpoint, it.module.clone())).collect();
        let mut shell =
            Self { top: Top::new(share.name(), ABOUT), joints: Joints::default(), rdma };
        let endpoints =
            buses.iter().map(|it| it.bus.endpoint).chain(interfaces.iter().map(|it| it.endpoint));
        let domains = endpoints.map(|endpoint| fabric.domain(endpoint));
        for domain in [Domain::default()].into_iter().chain(domains) {
            for signal in [ClockField::Clk, ClockField::Rst] {
                shell.top.clock(&domain, signal);
            }
        }
        buses.iter().for_each(|stages| stages.declare(&mut shell.top, &mut shell.joints));
        interfaces.iter().for_each(|it| it.declare(&mut shell.top, &mut shell.joints));
        let mut at_edge = HashMap::new();
        let registers = buses.iter().map(|it| it.bus).find(|bus| bus.spec.is_management());
        let Self { top, joints, .. } = &mut shell;
        if let Some(edges) = edges {
            top.nest("edges".into(), &edges.top, |top, port| match port.role {
                Role::CoreStream(stream, signal) => {
                    at_edge.insert((stream, signal), port.name.clone());
                    top.wire(port.name.clone(), port.width)
                }
                Role::Stream(..) => outward(fabric, top, joints, port),
                _ => top.forward(port),
            });
        }
        top.nest("core".into(), core, |top, port| match port.role {
            Role::Stream(stream, signal) => {
                match (fabric.uses(stream), port.is_input(), at_edge.get(&(stream, signal))) {
                    // No frame goes to an endpoint that does not receive; its sources drop them.
                    (false, true, _) => literal(&u8::from(!stream.is_inbound).into(), port.width),
                    (false, false, _) => top.wire(format!("core_{}_unused", port.name), port.width),
                    // It names positions, in the fabric's clock.
                    _ if signal == StreamSignal::Held
                        && (fabric.domain(stream.endpoint) != Domain::default()
                            || fabric.access().highest_moved_number().is_some()) =>
                    {
                        top.wire(format!("core_{}_unused", port.name), port.width)
                    }
                    (true, _, Some(wire)) => wire.clone(),
                    (true, true, None) if signal == StreamSignal::Error => {
                        literal(&0u8.into(), port.width)
                    }
                    (true, _, None) => outward(fabric, top, joints, port),
                }
            }
            Role::Collective(member, signal) => {
                let prefix = member.prefix(fabric.port_name(member.endpoint));
                top.port(format!("{prefix}_{}", signal.name()), &port.as_port(), port.role.clone())
            }
            Role::Management(ref signal) => match registers.zip(BusSignal::of(signal)) {
                Some((bus, signal)) => {
                    let joint = Joint::Bus(bus.endpoint, bus.user_side(), signal);
                    join(fabric, top, joints, joint, port)
                }
                None => top.forward(port),
            },
            _ => top.forward(port),
        });
        buses.iter().for_each(|stages| stages.add(top, joints));
        interfaces.iter().for_each(|it| it.add(top, joints));
        top.unread.extend(joints.unread());
        Ok(shell)
    }
}

fn join(fabric: &Fabric, top: &mut Top, joints: &mut Joints, joint: Joint, port: &Net) -> String {
    if !port.is_input() {
        joints.declare(top, joint, wire_name(fabric, joint), port.width);
    }
    joints.tie(top, joint, &port.as_port(), 0)
}

/// What a signal of a stream is tied to on the user's side: a port, or a network interface.
fn outward(fabric: &Fabric, top: &mut Top, joints: &mut Joints, port: &Net) -> String {
    let Role::Stream(stream, signal) = port.role else { return top.forward(port) };
    if fabric.described(stream.endpoint).is_some_and(|it| !it.has_streams()) {
        return join(fabric, top, joints, Joint::Stream(stream, signal), port);
    }
    let name = format!("{}_{}", stream.prefix(fabric.port_name(stream.endpoint)), signal.name());
    let mut own = port.as_port();
    // The buses' tags may have made the flits' `tuser` wider.
    if signal == StreamSignal::Tuser {
        own.width = fabric.spec().router().user_bits;
    }
    if own.width > 0 {
        top.port(name.clone(), &own, port.role.clone());
    }
    top.fitted(&name, own.width, &port.as_port())
}
