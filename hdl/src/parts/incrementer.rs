use crate::rtl::prelude::*;

/// Up to this width, gates are smaller than a carry chain, which takes LUTs to enter and to leave.
const MOST_WITHOUT_CARRY: usize = 7;

/// Adds or takes away one, and wraps.
///
/// It is combinational, and grows with the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct Incrementer {
    about: About,
    /// The number.
    pub(crate) value: Wire<In>,
    /// It takes one away.
    pub(crate) down: Bit<In>,
    /// The number next to it.
    pub(crate) result: Wire<Out>,
    change: Wire<Local>,
    /// In steps, each bit that stops the carry, spread over all those above it.
    stops: Vec<Wire<Local>>,
    steps: Const,
    minus_one: Const,
    has_carry: Const<bool>,
}

impl Incrementer {
    pub(crate) fn new(width: usize) -> Self {
        let steps = index_bits(width);
        Self {
            about: About::of::<Self>("incrementer").inline(),
            value: Wire::new(width),
            down: Bit::default(),
            result: Wire::new(width),
            change: Wire::new(width),
            stops: many(steps + 1, || Wire::new(width)),
            steps: Const::new(steps),
            minus_one: Const::new(!Word::zero(width)),
            has_carry: Const::new(width > MOST_WITHOUT_CARRY),
        }
    }
}

impl Logic for Incrementer {
    #[hdl_gen]
    fn update(&mut self) {
        self.stops[0].next = !self.value.val();
        self.change.next = 1.into();
        if self.down.val() {
            self.stops[0].next = self.value.val();
            self.change.next = self.minus_one.val();
        }
        for k in 0..self.steps.val().index() {
            self.stops[k + 1].next = self.stops[k].val() | (self.stops[k].val() << (1 << k));
        }
        self.result.next = self.value.val() ^ !(self.stops[self.steps.val().index()].val() << 1);
        if self.has_carry.val() {
            self.result.next = self.value.val() + self.change.val();
        }
    }
}
