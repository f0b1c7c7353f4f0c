//! Groups a top level's ports into streams and buses, each with its clock.

use super::role::{Domain, Role};
use super::{Net, Share, Top, bus_ports, known};
use flitsmith_formats::FieldName;
use flitsmith_hdl::{ClockField, StreamSignal};
use flitsmith_spec::Protocol;
use std::collections::{BTreeMap, HashMap};

const MANAGEMENT: &str = "s_axil";
/// The signals of a stream that are Flitsmith's own, and no part of AXI.
const EXTRA_SIGNALS: [StreamSignal; 4] =
    [StreamSignal::Ordered, StreamSignal::Error, StreamSignal::Dropped, StreamSignal::Held];

pub(super) struct Interface<'a> {
    pub name: String,
    pub clock: Domain,
    /// `None` for a stream.
    pub protocol: Option<Protocol>,
    /// By signal.
    pub ports: BTreeMap<&'a str, &'a Net>,
}

impl Interface<'_> {
    pub fn is_stream(&self) -> bool {
        self.protocol.is_none()
    }

    /// Whether it is an endpoint's bus of a kind that LiteX has, whose Wishbone is classic.
    pub fn is_litex_bus(&self) -> bool {
        !self.is_stream() && self.name != MANAGEMENT && self.width("stall") == 0
    }

    pub fn width(&self, signal: &str) -> usize {
        self.ports.get(signal).map_or(0, |port| port.width)
    }
}

pub(super) fn interfaces<'a>(share: &Share, top: &'a Top) -> Vec<Interface<'a>> {
    let (mut all, mut index) = (Vec::new(), HashMap::new());
    for port in &top.ports {
        let (name, clock, protocol, signal) = match (&port.role, share.fabric) {
            (Role::Stream(stream, signal), fabric) if !EXTRA_SIGNALS.contains(signal) => {
                let name = stream.prefix(fabric.port_name(stream.endpoint));
                (name, fabric.domain(stream.endpoint), None, signal.name())
            }
            (&Role::Bus(id, ref signal), fabric) => {
                let bus = known(fabric.bus(id));
                let name = bus_ports::prefix(bus, &fabric.port_name(id));
                (name, fabric.domain(id), Some(bus.spec.protocol), signal.name())
            }
            (&Role::Rdma(id, bus, ref signal), fabric) => (
                bus.prefix(&fabric.port_name(id)),
                fabric.domain(id),
                Some(bus.protocol()),
                signal.name(),
            ),
            (Role::Management(signal), _) => {
                (MANAGEMENT.into(), Domain::default(), Some(Protocol::Axi4Lite), signal.as_str())
            }
            _ => continue,
        };
        let at = *index.entry(name.clone()).or_insert_with(|| {
            all.push(Interface { name, clock, protocol, ports: BTreeMap::new() });
            all.len() - 1
        });
        all[at].ports.insert(signal, port);
    }
    all
}

/// The top level's clocks, its own first.
pub(super) fn clocks(top: &Top) -> impl Iterator<Item = &Domain> {
    top.ports.iter().filter_map(|port| match &port.role {
        Role::Clock(domain, ClockField::Clk) => Some(domain),
        _ => None,
    })
}

/// By port: the attributes by which Vivado's IP integrator knows interfaces, clocks and resets.
pub(super) fn attributes(share: &Share, top: &Top) -> HashMap<String, Vec<String>> {
    let info = |kind: &str, name: &str, signal: &str| {
        format!("X_INTERFACE_INFO = \"xilinx.com:{kind}:1.0 {name} {}\"", signal.to_uppercase())
    };
    let parameter = |text: String| format!("X_INTERFACE_PARAMETER = \"{text}\"");
    let (mut all, mut attributes) = (interfaces(share, top), HashMap::new());
    all.retain(|it| it.protocol != Some(Protocol::Wishbone));
    for interface in &all {
        let kind = if interface.is_stream() { "interface:axis" } else { "interface:aximm" };
        attributes.extend(
            interface.ports.iter().map(|(signal, port)| {
                (port.name.clone(), vec![info(kind, &interface.name, signal)])
            }),
        );
    }
    for domain in clocks(top) {
        let [clock, reset] = [ClockField::Clk, ClockField::Rst].map(|signal| domain.port(signal));
        let names =
            Vec::from_iter(all.iter().filter(|it| it.clock == *domain).map(|it| it.name.as_str()));
        // Icarus and Yosys take no longer text than this; the tool then asks for the clocks.
        let names = Some(names.join(":")).filter(|names| (1..8_000).contains(&names.len()));
        let buses = names.map_or(String::new(), |names| format!("ASSOCIATED_BUSIF {names}, "));
        attributes.insert(
            clock.clone(),
            vec![
                info("signal:clock", &clock, "clk"),
                parameter(format!("{buses}ASSOCIATED_RESET {reset}")),
            ],
        );
        attributes.insert(
            reset.clone(),
            vec![info("signal:reset", &reset, "rst"), parameter("POLARITY ACTIVE_HIGH".into())],
        );
    }
    attributes
}
