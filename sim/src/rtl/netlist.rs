//! Reads a generated top level: its ports, its wires, and its nodes with their constants.
//!
//! It takes only the form that `gen` writes, so anything that it reads holds no logic.

use flitsmith_hdl::Module;
use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a pin of a compiled module is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    /// An input that never changes.
    Constant,
    Output,
    /// A wire inside the module.
    Probe,
}

impl Role {
    pub fn is_input(self) -> bool {
        matches!(self, Self::Input | Self::Constant)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pin {
    pub name: String,
    pub width: usize,
    pub role: Role,
}

/// A module to compile, and its pins apart from `clk` and `rst`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Unit {
    pub module: String,
    pub pins: Vec<Pin>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Tie {
    Net(String),
    Constant(BigUint),
}

/// An instance: its index in `units`, and what each of its pins is tied to.
pub(super) struct Cell {
    pub unit: usize,
    pub ties: Vec<Tie>,
}

pub(super) struct Netlist {
    /// The top level as one unit, with its wires as probes.
    top: Unit,
    pub units: Vec<Unit>,
    pub cells: Vec<Cell>,
}

impl Netlist {
    /// The instances of `modules` in the top level `text`, or `None` if it is not of the generated form.
    pub fn read(text: &str, modules: &[Module]) -> Option<Self> {
        let is_setting = |line: &str| {
            ["`timescale ", "`default_nettype ", "(* X_INTERFACE"]
                .iter()
                .any(|s| line.starts_with(s))
        };
        let lines = text.lines().map(|line| line.split("//").next().unwrap_or(line).trim());
        let text = lines.filter(|line| !is_setting(line)).collect::<Vec<_>>().join(" ");
        let body = text.trim().strip_prefix("module ")?.strip_suffix("endmodule")?;
        let mut statements = body.split(';').map(str::trim).filter(|s| !s.is_empty()).peekable();

        let (module, ports) = call(statements.next()?)?;
        let wires = std::iter::from_fn(|| statements.next_if(|s| s.starts_with("wire ")));
        let mut pins: Vec<_> =
            ports.split(',').chain(wires).map(declaration).collect::<Option<_>>()?;
        pins.retain(|pin| !is_clock(&pin.name));
        let nets: FxHashMap<_, _> = pins.iter().map(|pin| (pin.name.as_str(), pin)).collect();
        let (mut units, mut cells) = (Vec::new(), Vec::new());
        for statement in statements {
            let (unit, ties) = instance(statement, &nets, modules)?;
            let known = units.iter().position(|known| *known == unit);
            cells.push(Cell { unit: known.unwrap_or(units.len()), ties });
            units.extend(known.is_none().then_some(unit));
        }
        Some(Self { top: Unit { module: module.into(), pins }, units, cells })
    }

    /// Whether it differs from `other` at most in its constants and in the wires that inputs read.
    pub fn is_like(&self, other: &Self) -> bool {
        let wires = self.top.pins.iter().filter(|pin| pin.role == Role::Probe);
        let wires: FxHashSet<_> = wires.map(|pin| pin.name.as_str()).collect();
        let same_cell = |(a, b): (&Cell, &Cell)| {
            let mut ties = self.units[a.unit].pins.iter().zip(a.ties.iter().zip(&b.ties));
            let is_wire =
                |tie: &Tie| matches!(tie, Tie::Net(name) if wires.contains(name.as_str()));
            a.unit == b.unit
                && ties.all(|(pin, (a, b))| {
                    a == b
                        || pin.role == Role::Constant
                        || (pin.role == Role::Input && is_wire(a) && is_wire(b))
                })
        };
        (&self.top, &self.units, self.cells.len()) == (&other.top, &other.units, other.cells.len())
            && self.cells.iter().zip(&other.cells).all(same_cell)
    }

    /// One instance of the top level itself.
    pub fn whole(self) -> Self {
        let ties = self.top.pins.iter().map(|pin| Tie::Net(pin.name.clone())).collect();
        Self { units: vec![self.top.clone()], cells: vec![Cell { unit: 0, ties }], top: self.top }
    }
}

fn is_clock(name: &str) -> bool {
    name == "clk" || name == "rst"
}

/// Splits `head (inside)`.
fn call(text: &str) -> Option<(&str, &str)> {
    let (head, inside) = text.trim().strip_suffix(')')?.split_once('(')?;
    Some((head.trim(), inside.trim()))
}

fn declaration(text: &str) -> Option<Pin> {
    let words: Vec<_> = text.split_whitespace().collect();
    let (role, rest) = match &words[..] {
        ["input", "wire", rest @ ..] => (Role::Input, rest),
        ["output", "wire", rest @ ..] => (Role::Output, rest),
        ["wire", rest @ ..] => (Role::Probe, rest),
        _ => return None,
    };
    let (top, name) = match rest {
        [name] => (0, name),
        [range, name] => (range.strip_prefix('[')?.strip_suffix(":0]")?.parse::<u16>().ok()?, name),
        _ => return None,
    };
    Some(Pin { name: name.to_string(), width: usize::from(top) + 1, role })
}

fn instance(
    statement: &str,
    nets: &FxHashMap<&str, &Pin>,
    modules: &[Module],
) -> Option<(Unit, Vec<Tie>)> {
    let (head, connections) = call(statement)?;
    let [module, _name] = head.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let ports = modules.iter().find(|it| it.name == module)?.ports.iter();
    let outputs: FxHashSet<_> =
        ports.filter(|port| !port.is_input).map(|port| port.name.as_str()).collect();
    let (mut pins, mut ties, mut clocks) = (Vec::new(), Vec::new(), 0);
    for connection in connections.strip_prefix('.')?.split('.') {
        let (name, value) = call(connection.trim().trim_end_matches(','))?;
        let (width, role, tie) = match nets.get(value) {
            _ if is_clock(name) && name == value => {
                clocks += 1;
                continue;
            }
            Some(net) if outputs.contains(name) => {
                (net.width, Role::Output, Tie::Net(value.into()))
            }
            Some(net) => (net.width, Role::Input, Tie::Net(value.into())),
            None => {
                constant(value).map(|(width, bits)| (width, Role::Constant, Tie::Constant(bits)))?
            }
        };
        pins.push(Pin { name: name.into(), width, role });
        ties.push(tie);
    }
    (clocks == 2).then_some((Unit { module: module.into(), pins }, ties))
}

/// The width and value of `8'h1f`, or of several such in braces.
fn constant(text: &str) -> Option<(usize, BigUint)> {
    let mut pieces = text.trim_matches(['{', '}']).split(',');
    pieces.try_fold((0, BigUint::ZERO), |(total, value), piece| {
        let (width, digits) = piece.trim().split_once("'h")?;
        let (width, bits) =
            (width.parse::<u16>().ok()?, BigUint::parse_bytes(digits.as_bytes(), 16)?);
        (bits.bits() <= u64::from(width))
            .then(|| (total + usize::from(width), value << width | bits))
    })
}
