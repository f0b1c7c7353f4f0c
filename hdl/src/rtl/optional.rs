//! Parts that a module may lack, and parts that come in several variants.

use super::basics::*;
use rust_hdl_core::block::Block;
use rust_hdl_core::probe::Probe;
use std::ops::{Deref, DerefMut};

/// A part that only some fabrics have. A body uses it inside `if self.part.present.val() { .. }`,
/// which leaves no Verilog where it is absent.
pub(crate) struct Optional<T> {
    pub(crate) present: Const<bool>,
    part: Option<T>,
}

/// A part that `make` builds only if it is `present`.
pub(crate) fn optional<T>(present: bool, make: impl FnOnce() -> T) -> Optional<T> {
    present.then(make).into()
}

impl<T> From<Option<T>> for Optional<T> {
    fn from(part: Option<T>) -> Self {
        Self { present: Const::new(part.is_some()), part }
    }
}

impl<T> Deref for Optional<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.part.as_ref().expect("a body uses a part only where it is present")
    }
}

impl<T> DerefMut for Optional<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.part.as_mut().expect("a body uses a part only where it is present")
    }
}

impl<T: Documented> Documented for Optional<T> {
    const MEMBERS: &'static [Doc] = T::MEMBERS;
}

impl<T> Logic for Optional<T> {
    fn update(&mut self) {}
}

impl<T: Block> Block for Optional<T> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {
        self.part.iter_mut().for_each(T::update_all);
    }

    fn has_changed(&self) -> bool {
        self.part.iter().any(T::has_changed)
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        self.present.accept(&format!("{name}$present"), probe);
        self.part.iter().for_each(|part| part.accept(name, probe));
    }
}

/// A module whose field `io` holds the ports `P`.
pub(crate) trait HasPorts<P>: Block + DerefMut<Target = P> {}

impl<P, T: Block + DerefMut<Target = P>> HasPorts<P> for T {}

/// One of several modules that have the same ports `P`. Their owner sees only those.
pub(crate) struct Variant<P>(Box<dyn HasPorts<P>>);

impl<P> Variant<P> {
    pub(crate) fn of(module: impl HasPorts<P> + 'static) -> Self {
        Self(Box::new(module))
    }

    /// The module itself, to be emitted alone.
    pub(crate) fn module(&self) -> &dyn Block {
        &*self.0
    }
}

impl<P> Deref for Variant<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.0
    }
}

impl<P> DerefMut for Variant<P> {
    fn deref_mut(&mut self) -> &mut P {
        &mut self.0
    }
}

impl<P> Documented for Variant<P> {}

impl<P> Logic for Variant<P> {
    fn update(&mut self) {}
}

impl<P> Block for Variant<P> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {
        self.0.update_all();
    }

    fn has_changed(&self) -> bool {
        self.0.has_changed()
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        self.0.accept(name, probe);
    }
}
