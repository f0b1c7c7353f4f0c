use crate::rtl::prelude::*;

const ABOUT: &str = "Drives a pin that the board needs at one level.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Held {
    about: About,
    pin: Bit<Out>,
    is_high: Const<bool>,
}

impl Held {
    pub(crate) fn new(is_high: bool) -> Self {
        Self {
            about: About::new(if is_high { "held_high" } else { "held_low" }, ABOUT),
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
