//! The nets of one module, and the names by which its body reaches them.

use super::expr::Expr;
use super::scan::{Role, Shape, Signal};
use crate::rtl::about::Description;
use crate::rtl::marks::{HOLDS, SYMBOL};
use crate::rtl::register::REGISTER;
use flitsmith_formats::is_verilog_keyword;
use flitsmith_formats::word::{Word, bits};
use std::collections::{HashMap, HashSet};

/// A module as nets and the expressions that drive them.
#[derive(Default)]
pub(super) struct Netlist {
    pub about: Description,
    pub nets: Vec<Net>,
    pub instances: Vec<Instance>,
    pub checks: Vec<Check>,
    /// The body of a primitive.
    pub literal: Option<String>,
}

#[derive(Clone)]
pub(super) struct Net {
    pub name: String,
    pub width: usize,
    pub kind: Kind,
    pub driver: Option<Expr>,
    /// The path of its signal, and its own within that.
    pub path: (String, String),
}

/// An assertion.
pub(super) struct Check {
    pub clk: Expr,
    pub fails: Expr,
    pub text: String,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Input,
    Output,
    Local,
    /// The input of a child or register. Its driver is written in place, so it has no declaration.
    Argument,
    /// A constant that keeps its name.
    Symbol,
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
    /// By the path of each record: the names of its fields.
    pub records: HashMap<String, Vec<String>>,
    /// The net of each array of bits.
    vectors: HashMap<String, usize>,
}

impl Scope {
    pub fn new(shape: &Shape, shapes: &[Shape], netlists: &[Netlist]) -> Result<Self, String> {
        let mut scope = Self::default();
        scope.netlist.about = shape.about.clone();
        for signal in &shape.signals {
            let kind = match &signal.role {
                Role::Input => Kind::Input,
                Role::Output => Kind::Output,
                Role::Local if signal.path.ends_with(HOLDS) => Kind::Argument,
                Role::Local => Kind::Local,
                Role::Constant(_) if signal.path.ends_with(SYMBOL) => {
                    let path = signal.path.trim_end_matches(SYMBOL);
                    for slot in scope.declare(path, &path.to_uppercase(), signal, Kind::Symbol) {
                        scope.netlist.nets[slot.net].driver =
                            Some(Expr::constant(&constant(signal)));
                    }
                    continue;
                }
                Role::Constant(_) | Role::Number(_) => {
                    scope.names.insert(signal.path.clone(), Named::Constant(constant(signal)));
                    continue;
                }
            };
            scope.declare(&signal.path, &signal.path, signal, kind);
        }
        for (path, index) in &shape.children {
            match &shapes[*index] {
                child if child.about.name == REGISTER => scope.add_register(path, child),
                child => scope.add_instance(path, child, *index, &netlists[*index]),
            }
        }
        scope.check_names()?;
        Ok(scope)
    }

    /// Makes the nets of a signal, named after `name`, and files them under `path`.
    fn declare(&mut self, path: &str, name: &str, signal: &Signal, kind: Kind) -> Vec<Slot> {
        let nets = &mut self.netlist.nets;
        let mut add = |name: &str, field: &str, width| {
            let (name, path) = (name.replace('$', "_"), (path.into(), field.into()));
            nets.push(Net { name, width, kind: kind.clone(), driver: None, path });
            nets.len() - 1
        };
        let array = path.rsplit_once('$').filter(|(_, index)| index.parse::<usize>().is_ok());
        let slots = match array {
            Some((array, _)) if signal.is_bit => {
                let net = *self.vectors.entry(array.into()).or_insert_with(|| add(array, "", 0));
                nets[net].width += 1;
                vec![Slot { net, low: nets[net].width - 1, width: 1 }]
            }
            _ => {
                let mut slots = Vec::new();
                for (field, width) in &signal.fields {
                    let name = match field.rsplit('$').next().unwrap_or_default() {
                        "" => name.into(),
                        own if name == "clock" => own.into(),
                        own => format!("{name}_{own}"),
                    };
                    let slot = (*width > 0).then(|| Slot {
                        net: add(&name, field, *width),
                        low: 0,
                        width: *width,
                    });
                    let mut outer = path.to_string();
                    for part in field.split_terminator('$') {
                        let known = self.records.entry(outer.clone()).or_default();
                        known.extend(
                            known.last().is_none_or(|last| last != part).then(|| part.into()),
                        );
                        outer = format!("{outer}${part}");
                        file(&mut self.names, &outer, slot.as_slice());
                    }
                    slots.extend(slot);
                }
                slots
            }
        };
        for key in [Some(path), array.map(|(array, _)| array)].into_iter().flatten() {
            file(&mut self.names, key, &slots);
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

/// Adds `slots` to what `path` stands for.
fn file(names: &mut HashMap<String, Named>, path: &str, slots: &[Slot]) {
    if let Named::Slots(known) = names.entry(path.into()).or_insert(Named::Slots(Vec::new())) {
        known.extend(slots);
    }
}

fn constant(signal: &Signal) -> Word {
    match &signal.role {
        Role::Constant(value) => bits(value.clone(), signal.fields.iter().map(|f| f.1).sum()),
        Role::Number(value) => value.clone().into(),
        _ => unreachable!("only constants have values"),
    }
}
