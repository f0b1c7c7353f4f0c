use crate::rtl::prelude::*;

flitsmith_formats::field_names! {
    /// The ports of the fixture that face the module on it.
    FixturePort: stimulus, response
}

/// Lets a module with more ports than there are pins be placed and timed. It drives every input
/// from a shift register, and folds the registered outputs into one bit.
///
/// It takes a register for each input and each output, and a LUT for every three outputs. The fold
/// takes a cycle for every three as well.
#[derive(LogicBlock, Documented)]
pub(crate) struct Fixture {
    about: About,
    /// The clock.
    clk: Bit<In>,
    /// The next bit of the shift register.
    serial_in: Bit<In>,
    /// The parity of earlier responses.
    serial_out: Bit<Out>,
    /// For the module's inputs.
    stimulus: Wire<Out>,
    /// From the module's outputs.
    response: Wire<In>,
    free_clock: Wire<Local, Clock>,
    shifted: Reg,
    caught: Reg,
    /// Each takes three bits and the one before it, which is one LUT.
    folded: Vec<Reg<bool>>,
    chain: Vec<Bit<Local>>,
    three: Vec<Wire<Local>>,
    folds: Const,
}

impl Fixture {
    pub(crate) fn new(inputs: usize, outputs: usize) -> Self {
        Self {
            about: About::of::<Self>("fixture"),
            clk: Bit::default(),
            serial_in: Bit::default(),
            serial_out: Bit::default(),
            stimulus: Wire::new(inputs),
            response: Wire::new(outputs),
            free_clock: Wire::default(),
            shifted: Reg::data(&Word::zero(inputs)),
            caught: Reg::data(&Word::zero(outputs)),
            folded: many(outputs.div_ceil(3), || Reg::data(&false)),
            chain: many(outputs.div_ceil(3) + 1, Bit::default),
            three: many(outputs.div_ceil(3), || Wire::new(3)),
            folds: Const::new(outputs.div_ceil(3)),
        }
    }
}

impl Logic for Fixture {
    #[hdl_gen]
    fn update(&mut self) {
        self.free_clock.next.clk = self.clk.val();
        self.free_clock.next.rst = false;
        clock!(self, free_clock, shifted, caught);
        self.shifted.d.next = (self.shifted.q.val() << 1) | self.serial_in.val();
        self.stimulus.next = self.shifted.q.val();
        self.caught.d.next = self.response.val();
        self.chain[0].next = false;
        for k in 0..self.folded.len() {
            clock!(self, free_clock, folded[k]);
            self.three[k].next = self.caught.q.val().get_bits::<FIT>(3 * k);
            self.folded[k].d.next = self.chain[k].val() ^ self.three[k].val().xor();
            self.chain[k + 1].next = self.folded[k].q.val();
        }
        self.serial_out.next = self.chain[self.folds.val().index()].val();
    }
}
