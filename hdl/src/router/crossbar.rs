//! The switch, in the form that suits the radix and the FPGA.

use crate::parts::{MuxTree, OneHotMux};
use crate::rtl::prelude::*;
use flitsmith_formats::{Contents, FabricParams};

/// Up to this radix an output is a one-hot multiplexer, from which synthesis drops the turns that
/// no route takes. Above it, an indexed array is smaller and simulates several times as fast.
pub(super) const LARGEST_ONE_HOT: usize = 16;

/// For each of the `bits` of an input's number, the inputs that have it set.
pub(super) fn inputs_by_bit(radix: usize, bits: usize) -> Vec<Const> {
    let has_bit = |bit| Word::concat((0..radix).map(|input| (input >> bit & 1 == 1).into()));
    (0..bits).map(|bit: usize| Const::new(has_bit(bit))).collect()
}

#[derive(SharedPorts, Documented)]
pub(crate) struct CrossbarPorts {
    pub(crate) clock: Wire<In, Clock>,
    /// One-hot: the input that this output has granted.
    pub(crate) grant: Vec<Wire<In>>,
    /// From each input's buffer.
    pub(crate) from: Vec<Wire<In, Contents>>,
    /// To each output.
    pub(crate) to: Vec<Wire<Out, Contents>>,
}

pub(crate) type Crossbar = Variant<CrossbarPorts>;

impl Crossbar {
    /// An output may lack fields that the inputs have.
    pub(crate) fn new(input: &Contents, outputs: &[Contents], fabric: &FabricParams) -> Self {
        let (radix, is_prompt) = (outputs.len(), !fabric.router.pipeline.has_switch_stage);
        let io = CrossbarPorts {
            clock: Wire::default(),
            grant: many(radix, || Wire::new(radix)),
            from: many(radix, || Wire::like(input)),
            to: outputs.iter().map(Wire::like).collect(),
        };
        let name = format!("crossbar_{radix}");
        let numbers = || many(radix, || GrantNumber::new(radix, is_prompt));
        if fabric.router.has_ecp5_muxes {
            let about = About::of::<Ecp5Crossbar>(name).with("a switch stage", !is_prompt);
            let tree = outputs.iter().map(|shape| MuxTree::new(shape, radix)).collect();
            Self::of(Ecp5Crossbar { about, io, granted: numbers(), tree })
        } else if radix > LARGEST_ONE_HOT && !is_prompt {
            Self::of(IndexedCrossbar {
                about: About::of::<IndexedCrossbar>(name),
                io,
                granted: numbers(),
            })
        } else {
            Self::of(OneHotCrossbar {
                about: About::of::<OneHotCrossbar>(name).with("a switch stage", !is_prompt),
                io,
                select: many(radix, || Reg::data(&Word::zero(radix))),
                mux: outputs.iter().map(|shape| OneHotMux::new(shape, radix)).collect(),
                is_prompt: Const::new(is_prompt),
            })
        }
    }
}

/// The switch: a one-hot multiplexer for each output. Its cost grows with the width and with the turns
/// that routes take, which are at most the square of the radix. Data passes in the same cycle.
///
/// With a switch stage, each output shows the input that it granted a cycle ago.
#[derive(LogicBlock, Documented)]
struct OneHotCrossbar {
    about: About,
    io: CrossbarPorts,
    select: Vec<Reg>,
    mux: Vec<OneHotMux<Contents>>,
    is_prompt: Const<bool>,
}

impl Logic for OneHotCrossbar {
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
                self.mux[o].option[i].next = self.from[i].val();
            }
            self.to[o].next = self.mux[o].chosen.val();
        }
    }
}

/// The switch: each output indexes an array of the inputs by the one that it granted a cycle ago. Data
/// passes in the same cycle. Its cost grows with the width and the square of the radix.
#[derive(LogicBlock, Documented)]
struct IndexedCrossbar {
    about: About,
    io: CrossbarPorts,
    granted: Vec<GrantNumber>,
}

impl Logic for IndexedCrossbar {
    #[hdl_gen]
    fn update(&mut self) {
        for o in 0..self.granted.len() {
            clock!(self, clock, granted[o]);
            self.granted[o].grant.next = self.grant[o].val();
            self.io.to[o].next = self.io.from[self.granted[o].number.val().index()].val();
        }
    }
}

/// The switch: a tree of the ECP5's own multiplexers for each output. Data passes in the same cycle. Its
/// cost grows with the width and the square of the radix.
///
/// With a switch stage, each output shows the input that it granted a cycle ago.
#[derive(LogicBlock, Documented)]
struct Ecp5Crossbar {
    about: About,
    io: CrossbarPorts,
    granted: Vec<GrantNumber>,
    tree: Vec<MuxTree<Contents>>,
}

impl Logic for Ecp5Crossbar {
    #[hdl_gen]
    fn update(&mut self) {
        for o in 0..self.tree.len() {
            clock!(self, clock, granted[o]);
            self.granted[o].grant.next = self.grant[o].val();
            self.tree[o].select.next = self.granted[o].number.val();
            for i in 0..self.from.len() {
                self.tree[o].option[i].next = self.from[i].val();
            }
            self.to[o].next = self.tree[o].chosen.val();
        }
    }
}

/// Encodes a one-hot grant as a number, a cycle later unless it is prompt. It grows with the radix.
#[derive(LogicBlock, Documented)]
struct GrantNumber {
    about: About,
    clock: Wire<In, Clock>,
    /// One-hot: the granted input.
    grant: Wire<In>,
    /// Its number.
    number: Wire<Out>,
    encoded: Vec<Bit<Local>>,
    select: Reg,
    has_bit: Vec<Const>,
    is_prompt: Const<bool>,
}

impl GrantNumber {
    fn new(radix: usize, is_prompt: bool) -> Self {
        Self {
            about: About::of::<Self>("grant_number").inline(),
            clock: Wire::default(),
            grant: Wire::new(radix),
            number: Wire::new(index_bits(radix)),
            encoded: many(index_bits(radix), Bit::default),
            select: Reg::data(&Word::zero(index_bits(radix))),
            has_bit: inputs_by_bit(radix, index_bits(radix)),
            is_prompt: Const::new(is_prompt),
        }
    }
}

impl Logic for GrantNumber {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, select);
        self.select.d.next = 0.into();
        self.number.next = self.select.q.val();
        for k in 0..self.has_bit.len() {
            self.encoded[k].next = (self.grant.val() & self.has_bit[k].val()).any();
            self.select.d.next = self.encoded.val();
            if self.is_prompt.val() {
                self.number.next = self.encoded.val();
            }
        }
    }
}
