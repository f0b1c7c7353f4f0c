//! A module that is only ports, wires and instances.

use super::role::{Domain, Role};
use askama::Template;
use flitsmith_hdl::{ClockField, Module, ModulePort, port_list};
use num_bigint::BigUint;
use serde::Serialize;
use std::collections::HashMap;

/// A constant is written in pieces of this many bits, which every tool takes.
const PIECE_BITS: usize = 256;

/// A port or a wire.
#[derive(Clone, Serialize)]
pub struct Net {
    /// Its name.
    pub name: String,
    /// `input`, `output`, or nothing for a wire.
    pub direction: &'static str,
    /// In bits.
    pub width: usize,
    /// What it is for.
    #[serde(skip)]
    pub role: Role,
    #[serde(skip)]
    heading: String,
    #[serde(skip)]
    comment: String,
}

impl Net {
    /// `[high:0] `, or nothing for a single bit.
    pub fn range(&self) -> String {
        if self.width > 1 || self.role.is_bus() {
            format!("[{}:0] ", self.width - 1)
        } else {
            String::new()
        }
    }

    /// Whether it is a port that its module reads.
    pub fn is_input(&self) -> bool {
        self.direction == "input"
    }

    /// It as a port of a module that another can hold.
    pub fn as_port(&self) -> ModulePort {
        let mut port = ModulePort::new(&self.name, self.width, self.is_input(), &self.comment);
        port.heading.clone_from(&self.heading);
        port
    }
}

struct Instance {
    name: String,
    module: String,
    connections: Vec<(String, String)>,
}

/// A module without logic. It displays as its Verilog.
#[derive(Template)]
#[template(path = "top.v")]
pub struct Top {
    /// The module's name.
    pub name: String,
    /// In order.
    pub ports: Vec<Net>,
    about: &'static str,
    /// In order.
    pub wires: Vec<Net>,
    /// By port: the Verilog attributes before it.
    pub(super) attributes: HashMap<String, Vec<String>>,
    instances: Vec<Instance>,
    /// The bits of its inputs and wires that nothing reads.
    pub(super) unread: Vec<String>,
}

impl Top {
    /// An empty module, with the lines of its header comment.
    pub fn new(name: String, about: &'static str) -> Self {
        let (ports, wires, attributes, instances, unread) = Default::default();
        Self { name, about, ports, wires, attributes, instances, unread }
    }

    /// Declares a port like one of an instance, unless it is a clock or a reset that is there.
    pub fn port(&mut self, name: String, like: &ModulePort, role: Role) -> String {
        if !(matches!(role, Role::Clock(..) | Role::LinkClock)
            && self.ports.iter().any(|port| port.role == role))
        {
            self.ports.push(Net {
                name: name.clone(),
                direction: if like.is_input { "input" } else { "output" },
                width: like.width,
                heading: role.heading().unwrap_or_else(|| like.heading.clone()),
                comment: like.comment.clone(),
                role,
            });
        }
        name
    }

    /// Declares a port that is the same as one of an inner top level.
    pub fn forward(&mut self, net: &Net) -> String {
        self.port(net.name.clone(), &net.as_port(), net.role.clone())
    }

    /// Declares the port of a clock or of its reset, unless it is there.
    pub fn clock(&mut self, domain: &Domain, signal: ClockField) -> String {
        let comment = match signal {
            ClockField::Clk => "The clock.",
            ClockField::Rst => "Synchronous reset, active high.",
        };
        let like = ModulePort::new("", 1, true, comment);
        self.port(domain.port(signal), &like, Role::Clock(domain.clone(), signal))
    }

    /// Declares a wire.
    pub fn wire(&mut self, name: String, width: usize) -> String {
        let (role, heading, comment) = Default::default();
        self.wires.push(Net { name: name.clone(), direction: "", width, role, heading, comment });
        name
    }

    /// What ties the net `name` of this `width` to an instance's port. An input gets zeros for the bits
    /// that the net lacks, and an output a wire that nothing reads.
    pub(super) fn fitted(&mut self, name: &str, width: usize, port: &ModulePort) -> String {
        let rest = match port.width.saturating_sub(width) {
            0 if port.width < width => return format!("{name}[{}:0]", port.width - 1),
            0 => return name.into(),
            more if port.is_input => literal(&0u8.into(), more),
            more => self.wire(format!("rest_of_{name}_unused"), more),
        };
        if width == 0 { rest } else { format!("{{{rest}, {name}}}") }
    }

    /// Adds an instance. `connect` gives what each of its ports is tied to.
    pub fn add(
        &mut self,
        name: String,
        module: &Module,
        mut connect: impl FnMut(&mut Self, &ModulePort) -> String,
    ) {
        let connections =
            module.ports.iter().map(|port| (port.name.clone(), connect(self, port))).collect();
        self.instances.push(Instance { name, module: module.name.clone(), connections });
    }

    /// The same for an instance of another top level.
    pub fn nest(
        &mut self,
        name: String,
        inner: &Self,
        mut connect: impl FnMut(&mut Self, &Net) -> String,
    ) {
        let connections =
            inner.ports.iter().map(|port| (port.name.clone(), connect(self, port))).collect();
        self.instances.push(Instance { name, module: inner.name.clone(), connections });
    }

    /// Notes the clocks and resets that no instance takes.
    pub(super) fn note_unread_clocks(&mut self) {
        let is_read =
            |name| self.instances.iter().flat_map(|it| &it.connections).any(|it| it.1 == name);
        let clocks = self.ports.iter().filter(|port| matches!(port.role, Role::Clock(..)));
        self.unread
            .extend(clocks.filter(|port| !is_read(port.name.as_str())).map(|it| it.name.clone()));
    }

    /// It as a file.
    pub fn module(&self) -> Module {
        Module {
            name: self.name.clone(),
            ports: self.ports.iter().map(Net::as_port).collect(),
            text: self.to_string(),
        }
    }

    fn port_list(&self) -> String {
        let declaration = |port: &Net| {
            let attributes = self.attributes.get(&port.name).into_iter().flatten();
            let attributes: String =
                attributes.map(|attribute| format!("    (* {attribute} *)\n")).collect();
            format!("{attributes}    {:6} wire {}{}", port.direction, port.range(), port.name)
        };
        let (declarations, ports): (Vec<_>, Vec<_>) =
            self.ports.iter().map(|port| (declaration(port), port.as_port())).unzip();
        port_list(&declarations, &ports)
    }
}

/// The low `width` bits of `value`, as Verilog.
pub fn literal(value: &BigUint, width: usize) -> String {
    let mask = (BigUint::from(1u8) << PIECE_BITS) - 1u8;
    let value = &(value % (BigUint::from(1u8) << width));
    let piece = |low: usize| format!("{}'h{:x}", PIECE_BITS.min(width - low), value >> low & &mask);
    match &(0..width).step_by(PIECE_BITS).rev().map(piece).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        pieces => format!("{{\n            {}}}", pieces.join(",\n            ")),
    }
}
