//! What a module has for its readers alone: named constants, and assertions.

use super::basics::*;
use rust_hdl_core::block::Block;
use rust_hdl_core::probe::Probe;

/// These end the names by which the emitter knows the two.
pub(super) const SYMBOL: &str = "$symbol";
pub(super) const HOLDS: &str = "$holds";

/// A constant that keeps its name in the Verilog, as a `localparam`. Logic that compares with it is not
/// folded, so it suits signals that every fabric has.
pub(crate) struct Symbol(Const);

impl Symbol {
    pub(crate) fn new(value: usize, width: usize) -> Self {
        Self(Const::new(bits(value, width)))
    }

    pub(crate) fn val(&self) -> Word {
        self.0.val()
    }
}

impl Documented for Symbol {}

impl Logic for Symbol {
    fn update(&mut self) {}
}

impl Block for Symbol {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        self.0.accept(&format!("{name}{SYMBOL}"), probe);
    }
}

/// Declares a group of [`Symbol`]s of one width, such as the states of a machine. In a module's field
/// `state`, the one called `up` is `self.state.up.val()`, and `STATE_UP` in the Verilog.
macro_rules! symbols {
    ($(#[$doc:meta])* $name:ident { $($field:ident = $value:expr,)+ }) => {
        $(#[$doc])*
        pub(crate) struct $name {
            $(pub(crate) $field: Symbol,)+
        }

        impl $name {
            pub(crate) fn new(width: usize) -> Self {
                Self { $($field: Symbol::new($value as usize, width),)+ }
            }
        }

        impl Documented for $name {}

        impl Logic for $name {
            fn update(&mut self) {}
        }

        impl block::Block for $name {
            fn connect_all(&mut self) {}

            fn update_all(&mut self) {}

            fn has_changed(&self) -> bool {
                false
            }

            fn accept(&self, name: &str, probe: &mut dyn probe::Probe) {
                $(self.$field.accept(&format!("{name}${}", stringify!($field)), probe);)+
            }
        }
    };
}
pub(crate) use symbols;

/// A rule that must hold at each edge of the module's `clock` outside reset. The field's doc comment
/// is the sentence that a simulator prints. It is checked only under `FLITSMITH_ASSERTIONS`, and is
/// left out where a signal that it reads is not built.
#[derive(Default)]
pub(crate) struct Assertion {
    pub(crate) holds: Bit<Local>,
}

impl Documented for Assertion {}

impl Logic for Assertion {
    fn update(&mut self) {}
}

impl Block for Assertion {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {
        self.holds.update_all();
    }

    fn has_changed(&self) -> bool {
        self.holds.has_changed()
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        self.holds.accept(&format!("{name}{HOLDS}"), probe);
    }
}
