use crate::parts::OneHotMux;
use crate::rtl::prelude::*;

const ABOUT: &str = "The switch. Each output shows the cargo of the input that it granted a cycle \
    ago. Its cost grows with the width and the square of the radix.";

/// Up to this radix an output is a one-hot multiplexer, from which synthesis drops the turns that
/// no route takes. Above it, an indexed array is smaller and simulates several times as fast.
pub(super) const LARGEST_ONE_HOT: usize = 16;

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Crossbar {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// By output: the input, one-hot.
    pub(crate) grant: Vec<Wire<In>>,
    pub(crate) from: Vec<Wire<In>>,
    /// An output may be narrower than the inputs, and gets their low bits.
    pub(crate) to: Vec<Wire<Out>>,
    select: Vec<Reg>,
    mux: Vec<OneHotMux<Word>>,
    /// For an indexed array: by output, the bits of the granted input's number.
    number: Vec<Vec<Bit<Local>>>,
    /// For each of those bits, the inputs that have it set.
    has_bit: Vec<Const>,
    is_prompt: Const<bool>,
}

impl Crossbar {
    pub(crate) fn new(input_bits: usize, output_bits: &[usize], pipeline: crate::Pipeline) -> Self {
        let radix = output_bits.len();
        let one_hot = radix <= LARGEST_ONE_HOT || !pipeline.has_switch_stage;
        let number_bits = index_bits(radix);
        let mux = |&width: &usize| OneHotMux::new("cargo", &Word::zero(width), radix);
        let has_bit = |bit| Word::concat((0..radix).map(|input| (input >> bit & 1 == 1).into()));
        Self {
            about: About::new(format!("crossbar_{radix}"), ABOUT),
            clock: Wire::default(),
            grant: many(radix, || Wire::new(radix)),
            from: many(radix, || Wire::new(input_bits)),
            to: output_bits.iter().map(|&width| Wire::new(width)).collect(),
            select: many(radix, || {
                Reg::data(&Word::zero(if one_hot { radix } else { number_bits }))
            }),
            mux: output_bits.iter().filter(|_| one_hot).map(mux).collect(),
            number: many(if one_hot { 0 } else { radix }, || many(number_bits, Bit::default)),
            is_prompt: Const::new(!pipeline.has_switch_stage),
            has_bit: (0..number_bits).map(|bit: usize| Const::new(has_bit(bit))).collect(),
        }
    }
}

impl Logic for Crossbar {
    #[hdl_gen]
    fn update(&mut self) {
        for o in 0..self.mux.len() {
            clock!(self, clock, select[o]);
            self.select[o].d.next = self.grant[o].val();
            self.mux[o].select.next = self.select[o].q.val();
            if self.is_prompt.val() {
                self.mux[o].select.next = self.grant[o].val();
            }
            for i in 0..self.from.len() {
                self.mux[o].option[i].next = self.from[i].val().get_bits::<FIT>(0);
            }
            self.to[o].next = self.mux[o].chosen.val();
        }
        for o in 0..self.number.len() {
            clock!(self, clock, select[o]);
            for k in 0..self.has_bit.len() {
                self.number[o][k].next = (self.grant[o].val() & self.has_bit[k].val()).any();
            }
            self.select[o].d.next = self.number[o].val();
            self.to[o].next = self.from[self.select[o].q.val().index()].val().get_bits::<FIT>(0);
        }
    }
}
