use crate::rtl::prelude::*;

flitsmith_formats::field_names! {
    /// The ports of the source of reset.
    PowerOnPort: clk, locked, button, rst
}

/// Holds reset from power-on, while the clock is not locked, and while a button is down.
///
/// Reset ends four cycles after its cause. It has four registers.
#[derive(LogicBlock, Documented)]
pub(crate) struct PowerOn {
    about: About,
    /// The clock.
    clk: Bit<In>,
    /// The PLL is locked.
    locked: Bit<In>,
    /// From the reset button's pin.
    button: Bit<In>,
    /// The reset, active high.
    rst: Bit<Out>,
    /// In a row, so that reset lasts some cycles.
    first: Synchroniser,
    second: Synchroniser,
    button_rests_high: Const<bool>,
}

impl PowerOn {
    pub(crate) fn new(button_rests_high: bool) -> Self {
        Self {
            about: About::of::<Self>("power_on"),
            clk: Bit::default(),
            locked: Bit::default(),
            button: Bit::default(),
            rst: Bit::default(),
            first: Synchroniser::new(1),
            second: Synchroniser::new(1),
            button_rests_high: Const::new(button_rests_high),
        }
    }
}

impl Logic for PowerOn {
    #[hdl_gen]
    fn update(&mut self) {
        self.first.clk.next = self.clk.val();
        self.second.clk.next = self.clk.val();
        self.first.foreign.next =
            (self.locked.val() && self.button.val() == self.button_rests_high.val()).into();
        self.second.foreign.next = self.first.safe.val();
        self.rst.next = !self.second.safe.val().any();
    }
}
