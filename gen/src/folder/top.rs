//! A module that is only ports, wires and instances.

use askama::Template;
use flitsmith_hdl::{Module, ModulePort};
use num_bigint::BigUint;
use serde::Serialize;
use std::collections::HashMap;

/// A constant is written in pieces of this many bits, which every tool takes.
const PIECE_BITS: usize = 256;

/// A port or a wire.
#[derive(Clone, Serialize)]
#[allow(missing_docs)]
pub struct Net {
    pub name: String,
    pub direction: &'static str,
    pub width: usize,
}

impl Net {
    /// Buses keep their range at one bit, so that they can always be indexed.
    pub fn range(&self) -> String {
        let is_bus = self.width > 1
            || ["_tkeep", "_tdest", "_tid", "_tuser", "_index"]
                .iter()
                .any(|end| self.name.ends_with(end));
        if is_bus { format!("[{}:0] ", self.width - 1) } else { String::new() }
    }
}

struct Instance {
    name: String,
    module: String,
    connections: Vec<(String, String)>,
}

/// It displays as its Verilog.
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
}

impl Top {
    /// An empty module, with the lines of its header comment.
    pub fn new(name: String, about: &'static str) -> Self {
        Self {
            name,
            about,
            ports: Vec::new(),
            wires: Vec::new(),
            attributes: HashMap::new(),
            instances: Vec::new(),
        }
    }

    /// Declares a port like one of an instance, unless it is a clock or a reset that is there.
    pub fn port(&mut self, name: String, like: &ModulePort) -> String {
        let is_shared = name.ends_with("clk") || name.ends_with("rst");
        if !(is_shared && self.ports.iter().any(|port| port.name == name)) {
            let direction = if like.is_input { "input" } else { "output" };
            self.ports.push(Net { name: name.clone(), direction, width: like.width });
        }
        name
    }

    fn attributes_of(&self, port: &Net) -> &[String] {
        self.attributes.get(&port.name).map_or(&[], Vec::as_slice)
    }

    /// Declares a wire.
    pub fn wire(&mut self, name: String, width: usize) -> String {
        self.wires.push(Net { name: name.clone(), direction: "", width });
        name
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

    /// It as a module that another can hold.
    pub fn module(&self) -> Module {
        let port = |net: &Net| ModulePort {
            name: net.name.clone(),
            width: net.width,
            is_input: net.direction == "input",
        };
        Module {
            name: self.name.clone(),
            ports: self.ports.iter().map(port).collect(),
            text: self.to_string(),
        }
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
