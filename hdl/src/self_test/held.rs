use crate::rtl::prelude::*;

/// Drives a pin that the board needs at one level. It is a constant.
#[derive(LogicBlock, Documented)]
pub(crate) struct Held {
    about: About,
    /// To that pin.
    pin: Bit<Out>,
    is_high: Const<bool>,
}

impl Held {
    pub(crate) fn new(is_high: bool) -> Self {
        Self {
            about: About::of::<Self>(if is_high { "held_high" } else { "held_low" }),
            pin: Bit::default(),
            is_high: Const::new(is_high),
        }
    }
}

impl Logic for Held {
    #[hdl_gen]
    fn update(&mut self) {
        self.pin.next = self.is_high.val();
    }
}
