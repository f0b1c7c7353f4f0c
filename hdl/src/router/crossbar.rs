use crate::FabricParams;
use crate::parts::{MuxTree, OneHotMux};
use crate::rtl::prelude::*;

const ABOUT: &str = "The switch. Each output shows the cargo of the input that it granted a cycle \
    ago. Its cost grows with the width and the square of the radix.";

/// Up to this radix an output is a one-hot multiplexer, from which synthesis drops the turns that
/// no route takes. Above it, an indexed array is smaller and simulates several times as fast.
pub(super) const LARGEST_ONE_HOT: usize = 16;

/// For each of the `bits` of an input's number, the inputs that have it set.
pub(super) fn inputs_by_bit(radix: usize, bits: usize) -> Vec<Const> {
    let has_bit = |bit| Word::concat((0..radix).map(|input| (input >> bit & 1 == 1).into()));
    (0..bits).map(|bit: usize| Const::new(has_bit(bit))).collect()
}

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
    tree: Vec<MuxTree>,
    /// For a tree or an indexed array: by output, the bits of the granted input's number.
    number: Vec<Vec<Bit<Local>>>,
    /// For each of those bits, the inputs that have it set.
    has_bit: Vec<Const>,
    is_prompt: Const<bool>,
    is_array: Const<bool>,
}

impl Crossbar {
    pub(crate) fn new(input_bits: usize, output_bits: &[usize], fabric: &FabricParams) -> Self {
        let (radix, pipeline, has_trees) =
            (output_bits.len(), fabric.pipeline, fabric.has_ecp5_muxes);
        let one_hot = !has_trees && (radix <= LARGEST_ONE_HOT || !pipeline.has_switch_stage);
        let number_bits = index_bits(radix);
        let mux = |&width: &usize| OneHotMux::new("cargo", &Word::zero(width), radix);
        let tree = |&width: &usize| MuxTree::new(radix, width);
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
            tree: output_bits.iter().filter(|_| has_trees).map(tree).collect(),
            is_array: Const::new(!has_trees),
            number: many(if one_hot { 0 } else { radix }, || many(number_bits, Bit::default)),
            is_prompt: Const::new(!pipeline.has_switch_stage),
            has_bit: inputs_by_bit(radix, number_bits),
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
            if self.is_array.val() {
                self.to[o].next =
                    self.from[self.select[o].q.val().index()].val().get_bits::<FIT>(0);
            }
        }
        for o in 0..self.tree.len() {
            self.tree[o].select.next = self.select[o].q.val();
            if self.is_prompt.val() {
                self.tree[o].select.next = self.number[o].val();
            }
            for i in 0..self.from.len() {
                self.tree[o].option[i].next = self.from[i].val().get_bits::<FIT>(0);
            }
            self.to[o].next = self.tree[o].chosen.val();
        }
    }
}
