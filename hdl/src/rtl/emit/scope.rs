//! The nets of one module, and the names by which its body reaches them.

use super::expr::Expr;
use super::keywords::is_verilog_keyword;
use super::scan::{Role, Shape, Signal};
use crate::rtl::register::REGISTER;
use crate::rtl::word::{Word, bits};
use std::collections::{HashMap, HashSet};

/// A module as nets and the expressions that drive them.
#[derive(Default)]
pub(super) struct Netlist {
    pub name: String,
    pub text: String,
    pub nets: Vec<Net>,
    pub instances: Vec<Instance>,
    /// The body of a primitive.
    pub literal: Option<String>,
}

pub(super) struct Net {
    pub name: String,
    pub width: usize,
    pub kind: Kind,
    pub driver: Option<Expr>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Input,
    Output,
    Local,
    /// The input of a child or register. Its driver is written in place, so it has no declaration.
    Argument,
    /// An output of the instance with this index.
    Result(usize),
    /// A register, with the nets that it takes as arguments.
    Register {
        clk: usize,
        d: usize,
        reset: Option<(usize, Word)>,
        starts_at_zero: bool,
    },
}

pub(super) struct Instance {
    pub name: String,
    /// The index of the child's netlist.
    pub module: usize,
    /// Each port's net in the child, and in this module.
    pub ports: Vec<(usize, usize)>,
}

/// What a body assigns as a whole: a net, or one bit of a net that holds an array of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    pub net: usize,
    pub low: usize,
    pub width: usize,
}

/// What a path stands for.
pub(super) enum Named {
    /// Lowest bits first.
    Slots(Vec<Slot>),
    Constant(Word),
}

/// A netlist without drivers, and its names.
#[derive(Default)]
pub(super) struct Scope {
    pub netlist: Netlist,
    pub names: HashMap<String, Named>,
    /// The net of each array of bits.
    vectors: HashMap<String, usize>,
}

impl Scope {
    pub fn new(shape: &Shape, shapes: &[Shape], netlists: &[Netlist]) -> Result<Self, String> {
        let mut scope = Self::default();
        (scope.netlist.name, scope.netlist.text) = (shape.name.clone(), shape.text.clone());
        for signal in &shape.signals {
            let kind = match &signal.role {
                Role::Input => Kind::Input,
                Role::Output => Kind::Output,
                Role::Local => Kind::Local,
                Role::Constant(_) | Role::Number(_) => {
                    scope.names.insert(signal.path.clone(), Named::Constant(constant(signal)));
                    continue;
                }
            };
            scope.declare(&signal.path, &signal.path, signal, kind);
        }
        for (path, index) in &shape.children {
            match &shapes[*index] {
                child if child.name == REGISTER => scope.add_register(path, child),
                child => scope.add_instance(path, child, *index, &netlists[*index]),
            }
        }
        scope.check_names()?;
        Ok(scope)
    }

    /// Makes the nets of a signal, named after `name`, and files them under `path`.
    fn declare(&mut self, path: &str, name: &str, signal: &Signal, kind: Kind) -> Vec<Slot> {
        let nets = &mut self.netlist.nets;
        let mut add = |name: &str, width| {
            nets.push(Net {
                name: name.replace('$', "_"),
                width,
                kind: kind.clone(),
                driver: None,
            });
            nets.len() - 1
        };
        let array = path.rsplit_once('$').filter(|(_, index)| index.parse::<usize>().is_ok());
        let slots = match array {
            Some((array, _)) if signal.is_bit => {
                let net = *self.vectors.entry(array.into()).or_insert_with(|| add(array, 0));
                nets[net].width += 1;
                vec![Slot { net, low: nets[net].width - 1, width: 1 }]
            }
            _ => (signal.fields.iter().filter(|(_, width)| *width > 0))
                .map(|(field, width)| {
                    let net = match field.as_str() {
                        "" => add(name, *width),
                        _ if name == "clock" => add(field, *width),
                        _ => add(&format!("{name}_{field}"), *width),
                    };
                    Slot { net, low: 0, width: *width }
                })
                .collect(),
        };
        for key in [Some(path), array.map(|(array, _)| array)].into_iter().flatten() {
            let named = self.names.entry(key.into()).or_insert(Named::Slots(Vec::new()));
            if let Named::Slots(known) = named {
                known.extend(&slots);
            }
        }
        slots
    }

    fn add_register(&mut self, path: &str, register: &Shape) {
        let [clock, d, q, reset, starts_at_zero] = &register.signals[..] else {
            unreachable!("see `Reg`")
        };
        let [clock, d] = [clock, d].map(|signal| {
            let path = format!("{path}${}", signal.path);
            self.declare(&path, &path, signal, Kind::Argument)
        });
        let q = self.declare(&format!("{path}$q"), path, q, Kind::Local);
        let (reset, mut low) = (constant(reset), 0);
        for (d, q) in d.iter().zip(q) {
            let value = bits(reset.clone() >> low, q.width);
            let reset = (low < reset.bits()).then_some((clock[1].net, value));
            self.netlist.nets[q.net].kind = Kind::Register {
                clk: clock[0].net,
                d: d.net,
                reset,
                starts_at_zero: constant(starts_at_zero).any(),
            };
            low += q.width;
        }
    }

    fn add_instance(&mut self, path: &str, shape: &Shape, module: usize, child: &Netlist) {
        let first = self.netlist.nets.len();
        for signal in &shape.signals {
            let kind = match signal.role {
                Role::Input => Kind::Argument,
                Role::Output => Kind::Result(self.netlist.instances.len()),
                _ => continue,
            };
            let path = format!("{path}${}", signal.path);
            self.declare(&path, &path, signal, kind);
        }
        // The same signals, declared in the same order, gave the child's own port nets.
        let inner = (0..child.nets.len())
            .filter(|&net| matches!(child.nets[net].kind, Kind::Input | Kind::Output));
        let ports = inner.zip(first..).collect();
        self.netlist.instances.push(Instance { name: path.replace('$', "_"), module, ports });
    }

    fn check_names(&self) -> Result<(), String> {
        let nets = self.netlist.nets.iter().filter(|net| net.kind != Kind::Argument);
        let instances = self.netlist.instances.iter().map(|instance| &instance.name);
        let mut seen = HashSet::new();
        let mut names = nets.map(|net| &net.name).chain(instances);
        match names.find(|name| is_verilog_keyword(name) || !seen.insert(*name)) {
            Some(name) => Err(format!("`{name}` is a Verilog keyword or names two things")),
            None => Ok(()),
        }
    }
}

fn constant(signal: &Signal) -> Word {
    match &signal.role {
        Role::Constant(value) => bits(value.clone(), signal.fields.iter().map(|f| f.1).sum()),
        Role::Number(value) => value.clone().into(),
        _ => unreachable!("only constants have values"),
    }
}
