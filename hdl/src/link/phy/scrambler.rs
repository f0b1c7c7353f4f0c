use crate::rtl::prelude::*;

/// Its bits follow x^31 + x^28 + 1, from this start.
const STATE_BITS: usize = 31;
const SEED: usize = 0x5b3c_9e47;

/// Gives the pseudo-random bits that both ends of a SERDES add to its words, so that its ones and zeros balance.
///
/// It gives a word in each cycle. It has 31 registers.
#[derive(LogicBlock, Documented)]
pub(super) struct Scrambler {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// It goes on to the next word, and does not start again.
    pub(super) runs: Bit<In>,
    /// The bits for this word.
    pub(super) noise: Wire<Out>,
    state: Reg,
    seed: Const,
    word_bits: Const,
    kept_bits: Const,
}

impl Scrambler {
    /// A word has at most 28 bits.
    pub(super) fn new(word_bits: usize) -> Self {
        Self {
            about: About::of::<Self>("scrambler"),
            clock: Wire::default(),
            runs: Bit::default(),
            noise: Wire::new(word_bits),
            state: Reg::data(&Word::zero(STATE_BITS)),
            seed: Const::new(SEED),
            word_bits: Const::new(word_bits),
            kept_bits: Const::new(STATE_BITS - word_bits),
        }
    }
}

impl Logic for Scrambler {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, state);
        self.noise.next = self.state.q.val().get_bits::<FIT>(0);
        self.state.d.next = self.seed.val();
        if self.runs.val() {
            self.state.d.next = (self.state.q.val() >> self.word_bits.val())
                | ((self.state.q.val() ^ (self.state.q.val() >> 3)) << self.kept_bits.val());
        }
    }
}
