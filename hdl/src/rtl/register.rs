//! The register primitive, which the emitter writes inline, and the clock that drives it.

use super::basics::*;

/// The module name by which the emitter knows a register.
pub(super) const REGISTER: &str = "register";

record! {
    /// A clock and its synchronous, active-high reset.
    Clock {
        /// The clock.
        clk: bool,
        /// Synchronous reset, active high.
        rst: bool,
    }
}

flitsmith_formats::field_names! {
    /// The two signals of a clock port.
    ClockField: clk, rst
}

impl<D> Default for Wire<D, Clock> {
    fn default() -> Self {
        Self::like(&Clock { clk: false, rst: false })
    }
}

/// Takes `d` to `q` on each rising edge.
#[derive(LogicBlock)]
pub(crate) struct Reg<T: Value = Word> {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) d: Wire<In, T>,
    pub(crate) q: Wire<Out, T>,
    /// What reset gives the lowest bits; the bits above its width have no reset.
    reset: Const,
    starts_at_zero: Const<bool>,
    _was_high: bool,
}

impl<T: Value> Described for Reg<T> {
    const TEXT: &'static str = "";
    const FIELDS: &'static [Doc] = &[];
}

impl<T: Value> Reg<T> {
    fn with_reset(shape: &T, reset: Word) -> Self {
        Self {
            about: About::of::<Self>(REGISTER),
            clock: Wire::default(),
            d: Wire::like(shape),
            q: Wire::like(shape),
            reset: Const::new(reset),
            starts_at_zero: Const::new(false),
            _was_high: false,
        }
    }

    /// A register that resets to `value`.
    pub(crate) fn reset_to(value: &T) -> Self {
        Self::with_reset(value, value.word())
    }

    /// A register without a reset.
    pub(crate) fn data(shape: &T) -> Self {
        Self::with_reset(shape, Word::zero(0))
    }

    /// The same, holding zero at power-on: for what has to outlast a reset.
    pub(crate) fn starting_at_zero(self) -> Self {
        Self { starts_at_zero: Const::new(true), ..self }
    }

    /// A record whose first field, its valid bit, is all that reset clears.
    pub(crate) fn qualified(shape: &T) -> Self {
        Self::with_reset(shape, Word::zero(1))
    }
}

impl Reg {
    /// A word that resets to zero.
    pub(crate) fn new(width: usize) -> Self {
        Self::reset_to(&Word::zero(width))
    }
}

impl Default for Reg<bool> {
    fn default() -> Self {
        Self::reset_to(&false)
    }
}

impl<T: Value> Logic for Reg<T> {
    fn update(&mut self) {
        let Clock { clk, rst } = self.clock.val();
        if clk && !self._was_high {
            let reset = if rst { self.reset.val() } else { Word::zero(0) };
            let kept = self.d.val().word() >> reset.bits();
            self.q.next = bits_as(Word::concat([reset, kept]), &self.q);
        }
        self._was_high = clk;
    }
}

/// Gives each register the clock, and makes it keep its value unless the body assigns `d`.
macro_rules! dff_setup {
    ($self:ident, $clock:ident, $($reg:ident $([$index:expr])?),+) => {$(
        $self.$reg$([$index])?.clock.next = $self.$clock.val();
        $self.$reg$([$index])?.d.next = $self.$reg$([$index])?.q.val();
    )+};
}
pub(crate) use dff_setup;

/// Gives each child the clock.
macro_rules! clock {
    ($self:ident, $clock:ident, $($child:ident $([$index:expr])?),+) => {$(
        $self.$child$([$index])?.clock.next = $self.$clock.val();
    )+};
}
pub(crate) use clock;
