//! Signals and constants whose widths are chosen at run time.

use super::about::Documented;
use flitsmith_formats::Value;
use flitsmith_formats::word::Word;
use flitsmith_formats::{Doc, Field};
use rust_hdl_core::ast::{VerilogLink, VerilogLinkDetails, VerilogLiteral};
use rust_hdl_core::atom::{Atom, AtomKind};
use rust_hdl_core::block::Block;
use rust_hdl_core::constraint::PinConstraint;
use rust_hdl_core::direction::{Direction, In, Out};
use rust_hdl_core::logic::{Logic, LogicJoin, LogicLink};
use rust_hdl_core::probe::Probe;
use rust_hdl_core::synth::VCDValue;
use rust_hdl_core::type_descriptor::{TypeDescriptor, TypeField, TypeKind};
use std::marker::PhantomData;

/// Type names by which the emitter tells atoms apart.
pub(super) const BIT: &str = "bit";
pub(super) const NUMBER: &str = "number";

/// A signal. One of width 0 reads as 0, ignores what it is given, and is absent from the Verilog.
pub(crate) struct Wire<D, T = Word> {
    /// What a body assigns.
    pub(crate) next: T,
    value: T,
    changed: bool,
    direction: PhantomData<D>,
}

/// A one-bit signal.
pub(crate) type Bit<D> = Wire<D, bool>;

impl<D, T: Value> Wire<D, T> {
    /// A signal with the widths of `shape`.
    pub(crate) fn like(shape: &T) -> Self {
        Self { next: shape.clone(), value: shape.clone(), changed: false, direction: PhantomData }
    }

    /// The settled value, wherever in a body it is read.
    pub(crate) fn val(&self) -> T {
        self.value.clone()
    }
}

impl<D> Wire<D> {
    /// A word of `width` bits.
    pub(crate) fn new(width: usize) -> Self {
        Self::like(&Word::zero(width))
    }
}

impl<D> Default for Bit<D> {
    fn default() -> Self {
        Self::like(&false)
    }
}

/// The low bits of `value`, as the type and width of `wire`: the way from a word to a record.
pub(crate) fn bits_as<D, T: Value>(value: impl Into<Word>, wire: &Wire<D, T>) -> T {
    wire.value.unpack(value.into())
}

/// Reads an array of signals as one word, the first in the lowest bits.
pub(crate) trait Gather {
    /// The settled values, side by side.
    fn val(&self) -> Word;
}

impl<D, T: Value> Gather for Vec<Wire<D, T>> {
    fn val(&self) -> Word {
        Word::concat(self.iter().map(|wire| wire.value.word()))
    }
}

/// A parameter, which the emitter folds. A branch that it rules out leaves no Verilog.
pub(crate) struct Const<T = Word>(T);

impl<T: Value> Const<T> {
    /// A constant of any width.
    pub(crate) fn new(value: impl Into<T>) -> Self {
        Self(value.into())
    }

    /// The value.
    pub(crate) fn val(&self) -> T {
        self.0.clone()
    }
}

impl<D, T: Value> Documented for Wire<D, T> {
    const MEMBERS: &'static [Doc] = T::DOCS;
}

/// The parts of `Atom` that follow from a value. Pins, ids, literals and VCD belong to the stock tools.
macro_rules! atom_methods {
    ($field:tt) => {
        fn bits(&self) -> usize {
            self.$field.bits()
        }
        fn connected(&self) -> bool {
            true
        }
        fn vcd(&self) -> VCDValue {
            VCDValue::String(format!("{:x}", self.$field.word().value()))
        }
        fn id(&self) -> usize {
            0
        }
        fn verilog(&self) -> VerilogLiteral {
            false.into()
        }
        fn constraints(&self) -> Vec<PinConstraint> {
            Vec::new()
        }
    };
}

fn describe<T: Value>(value: &T) -> TypeDescriptor {
    let plain =
        |name: &str, width| TypeDescriptor { name: name.into(), kind: TypeKind::Bits(width) };
    let field = |Field { path, width, .. }| {
        Box::new(TypeField { fieldname: path.join("$"), kind: plain("", width) })
    };
    match value.fields() {
        _ if value.is_bit() => plain(BIT, 1),
        _ if !value.word().is_sized() => plain(NUMBER, 0),
        _ if T::DOCS.is_empty() => plain("", value.bits()),
        fields => TypeDescriptor {
            name: String::new(),
            kind: TypeKind::Composite(fields.into_iter().map(field).collect()),
        },
    }
}

impl<D: Direction, T: Value> Atom for Wire<D, T> {
    atom_methods!(value);
    fn descriptor(&self) -> TypeDescriptor {
        describe(&self.value)
    }
    fn changed(&self) -> bool {
        self.changed
    }
    fn kind(&self) -> AtomKind {
        D::KIND
    }
}

impl<T: Value> Atom for Const<T> {
    atom_methods!(0);
    /// rust-hdl's literals stop at 128 bits, so the value follows the type's name.
    fn descriptor(&self) -> TypeDescriptor {
        let TypeDescriptor { name, kind } = describe(&self.0);
        TypeDescriptor { name: format!("{name}={:x}", self.0.word().value()), kind }
    }
    fn changed(&self) -> bool {
        false
    }
    fn kind(&self) -> AtomKind {
        AtomKind::Constant
    }
}

impl<D, T> Logic for Wire<D, T> {
    fn update(&mut self) {}
}

impl<D: Direction, T: Value> Block for Wire<D, T> {
    fn connect_all(&mut self) {}
    fn update_all(&mut self) {
        self.next = self.value.adopt(&self.next);
        self.changed = self.next.word() != self.value.word();
        self.value = self.next.clone();
    }
    fn has_changed(&self) -> bool {
        self.changed
    }
    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_atom(name, self);
    }
}

impl<T> Logic for Const<T> {
    fn update(&mut self) {}
}

impl<T: Value> Block for Const<T> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_atom(name, self);
    }
}

fn details(field: &str, this: &str, that: &str) -> VerilogLinkDetails {
    VerilogLinkDetails { my_name: field.into(), owner_name: this.into(), other_name: that.into() }
}

/// Lets a wire be part of a bundle. `link` passes a bundle down to a child's of the same type, and
/// `join` connects two children's opposite bundles. `Forward` runs from the first to the second.
macro_rules! bundle_member {
    ($direction:ty, $opposite:ty, $link:ident, $join:ident, |$a:ident, $b:ident| $down:expr, $across:expr) => {
        impl<T: Value> LogicLink for Wire<$direction, T> {
            fn link(&mut self, $b: &mut Self) {
                let $a = self;
                $down;
            }
            fn link_hdl(field: &str, this: &str, that: &str) -> Vec<VerilogLink> {
                vec![VerilogLink::$link(details(field, this, that))]
            }
            fn link_connect_source(&mut self) {}
            fn link_connect_dest(&mut self) {}
        }

        impl<T> LogicJoin for Wire<$direction, T> {
            fn join_hdl(field: &str, this: &str, that: &str) -> Vec<VerilogLink> {
                vec![VerilogLink::$join(details(field, this, that))]
            }
        }

        impl<T: Value> Wire<$direction, T> {
            /// Connects this to the opposite wire of a sibling.
            pub(crate) fn join(&mut self, $b: &mut Wire<$opposite, T>) {
                let $a = self;
                $across;
            }
        }
    };
}
bundle_member!(In, Out, Forward, Backward, |a, b| b.next = a.val(), a.next = b.val());
bundle_member!(Out, In, Backward, Forward, |a, b| a.next = b.val(), b.next = a.val());
