//! Walks a block tree and lists its distinct modules, before any loop is unrolled.

use crate::rtl::about::Description;
use crate::rtl::wire::{BIT, NUMBER};
use num_bigint::BigUint;
use rust_hdl_core::ast::{Verilog, VerilogLiteral};
use rust_hdl_core::atom::{Atom, AtomKind};
use rust_hdl_core::block::Block;
use rust_hdl_core::probe::Probe;
use rust_hdl_core::type_descriptor::TypeKind;
use std::collections::HashMap;

/// What a signal is to its module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Input,
    Output,
    Local,
    /// A constant as wide as its one field.
    Constant(BigUint),
    /// A constant without a width.
    Number(BigUint),
}

/// A signal, by its path in the struct with `$` between the parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Signal {
    pub path: String,
    pub role: Role,
    pub is_bit: bool,
    /// Paths within it and widths, lowest bits first. A plain word has one field with no path.
    pub fields: Vec<(String, usize)>,
}

/// One distinct module.
#[derive(Default)]
pub(super) struct Shape {
    pub about: Description,
    pub signals: Vec<Signal>,
    /// Each child's path and the index of its shape.
    pub children: Vec<(String, usize)>,
    pub body: Verilog,
    /// `about` as it was reported.
    namespace: String,
}

/// The shapes under `block`, children first, and the index of its own.
pub(super) fn scan(block: &dyn Block) -> (Vec<Shape>, usize) {
    let mut scanner = Scanner::default();
    block.accept("top", &mut scanner);
    (scanner.shapes, scanner.last)
}

/// The value of a literal, whose fields rust-hdl shows only through formatting.
pub(super) fn literal_value(literal: &VerilogLiteral) -> BigUint {
    let text = format!("{literal:x}");
    let digits = text.split_once('h').map_or("", |(_, digits)| digits);
    BigUint::parse_bytes(digits.as_bytes(), 16).expect("a literal is unsigned hexadecimal")
}

type Identity = (String, Vec<Signal>, Vec<(String, usize)>, String);

#[derive(Default)]
struct Scanner {
    shapes: Vec<Shape>,
    known: HashMap<Identity, usize>,
    /// The modules being visited, each with the bundles that are open in it.
    open: Vec<(Shape, Vec<String>)>,
    last: usize,
}

impl Scanner {
    fn current(&mut self) -> &mut (Shape, Vec<String>) {
        self.open.last_mut().expect("the top block is a module")
    }

    fn path(&mut self, name: &str) -> String {
        self.current().1.iter().flat_map(|bundle| [bundle.as_str(), "$"]).chain([name]).collect()
    }
}

impl Probe for Scanner {
    fn visit_start_scope(&mut self, _name: &str, _block: &dyn Block) {
        self.open.push(Default::default());
    }

    fn visit_start_namespace(&mut self, name: &str, _block: &dyn Block) {
        let (shape, bundles) = self.current();
        if Description::is_one(name) {
            shape.namespace = name.into();
        }
        bundles.push(name.into());
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let descriptor = atom.descriptor();
        let (type_name, digits) = descriptor.name.split_once('=').unwrap_or((&descriptor.name, ""));
        let value = || BigUint::parse_bytes(digits.as_bytes(), 16).expect("a constant has a value");
        let role = match atom.kind() {
            AtomKind::InputParameter => Role::Input,
            AtomKind::OutputParameter => Role::Output,
            AtomKind::Constant if type_name == NUMBER => Role::Number(value()),
            AtomKind::Constant => Role::Constant(value()),
            _ => Role::Local,
        };
        let width = |kind: &TypeKind| if let TypeKind::Bits(width) = kind { *width } else { 0 };
        let fields = match &descriptor.kind {
            TypeKind::Composite(fields) => {
                fields.iter().map(|f| (f.fieldname.clone(), width(&f.kind.kind))).collect()
            }
            _ => vec![(String::new(), atom.bits())],
        };
        let signal = Signal { path: self.path(name), role, is_bit: type_name == BIT, fields };
        self.current().0.signals.push(signal);
    }

    fn visit_end_namespace(&mut self, _name: &str, _block: &dyn Block) {
        self.current().1.pop();
    }

    fn visit_end_scope(&mut self, name: &str, block: &dyn Block) {
        let Some((mut shape, _)) = self.open.pop() else { return };
        shape.body = block.hdl();
        let body = format!("{:?}", shape.body);
        let identity =
            (shape.namespace.clone(), shape.signals.clone(), shape.children.clone(), body);
        self.last = *self.known.entry(identity).or_insert(self.shapes.len());
        if self.last == self.shapes.len() {
            self.shapes.push(Shape { about: Description::read(&shape.namespace), ..shape });
        }
        if !self.open.is_empty() {
            let child = (self.path(name), self.last);
            self.current().0.children.push(child);
        }
    }
}
