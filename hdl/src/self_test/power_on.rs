use crate::rtl::prelude::*;

const ABOUT: &str = "Holds reset from power-on, while the clock is not locked, and while a \
button is down.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct PowerOn {
    about: About,
    clk: Bit<In>,
    locked: Bit<In>,
    button: Bit<In>,
    rst: Bit<Out>,
    /// In a row, so that reset lasts some cycles.
    first: Synchroniser,
    second: Synchroniser,
    button_rests_high: Const<bool>,
}

impl PowerOn {
    pub(crate) fn new(button_rests_high: bool) -> Self {
        Self {
            about: About::new("power_on", ABOUT),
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
