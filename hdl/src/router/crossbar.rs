//! The switch, in the form that suits its radix and the turns that routes take.

use crate::parts::{MuxTree, OneHotMux, PairedMux, numbers_by_bit};
use crate::rtl::prelude::*;
use flitsmith_formats::{Contents, FabricParams};

/// Up to this radix a switch may be of a form from which synthesis drops the turns that no route
/// takes. That form needs more wires, so a router that takes most turns has it only while it is small.
pub(super) const LARGEST_PAIRED: usize = 16;
const LARGEST_PAIRED_IF_DENSE: usize = 5;

/// Whether a choice among so many ports is best made by a tree of multiplexers.
pub(super) fn is_dense(fabric: &FabricParams, ports: usize) -> bool {
    ports > if fabric.takes_most_turns { LARGEST_PAIRED_IF_DENSE } else { LARGEST_PAIRED }
}

#[derive(SharedPorts, Documented)]
pub(crate) struct CrossbarPorts {
    pub(crate) clock: Wire<In, Clock>,
    /// One-hot: the input that this output has granted.
    pub(crate) grant: Vec<Wire<In>>,
    /// For one output, a bit for each input that some route joins to it.
    pub(crate) turns: Vec<Wire<In>>,
    /// From each input's buffer.
    pub(crate) from: Vec<Wire<In, Contents>>,
    /// To each output.
    pub(crate) to: Vec<Wire<Out, Contents>>,
}

pub(crate) type Crossbar = Variant<CrossbarPorts>;

impl Crossbar {
    /// An output may lack fields that the inputs have.
    pub(crate) fn new(
        (input, radix): (&Contents, usize),
        outputs: &[Contents],
        fabric: &FabricParams,
    ) -> Self {
        let (count, is_prompt) = (outputs.len(), !fabric.router.pipeline.has_switch_stage);
        let io = CrossbarPorts {
            clock: Wire::default(),
            grant: many(count, || Wire::new(radix)),
            turns: many(count, || Wire::new(radix)),
            from: many(radix, || Wire::like(input)),
            to: outputs.iter().map(Wire::like).collect(),
        };
        let name = format!("crossbar_{radix}x{count}");
        if is_prompt {
            let mux = outputs.iter().map(|shape| OneHotMux::new(shape, radix)).collect();
            Self::of(OneHotCrossbar { about: About::of::<OneHotCrossbar>(name), io, mux })
        } else if is_dense(fabric, radix) {
            let granted = many(count, || GrantNumber::new(radix));
            let tree = outputs.iter().map(|shape| MuxTree::new(shape, radix)).collect();
            Self::of(TreeCrossbar { about: About::of::<TreeCrossbar>(name), io, granted, tree })
        } else {
            let mux = outputs.iter().map(|shape| PairedMux::new(shape, radix)).collect();
            Self::of(PairedCrossbar { about: About::of::<PairedCrossbar>(name), io, mux })
        }
    }
}

/// The switch: a one-hot multiplexer for each output. Its cost grows with the width and with the turns
/// that routes take, which are at most the square of the radix. Data passes in the same cycle.
#[derive(LogicBlock, Documented)]
struct OneHotCrossbar {
    about: About,
    io: CrossbarPorts,
    mux: Vec<OneHotMux<Contents>>,
}

impl Logic for OneHotCrossbar {
    #[hdl_gen]
    fn update(&mut self) {
        for o in 0..self.mux.len() {
            self.mux[o].select.next = self.grant[o].val();
            for i in 0..self.from.len() {
                self.mux[o].option[i].next = self.from[i].val();
            }
            self.to[o].next = self.mux[o].chosen.val();
        }
    }
}

/// The switch: each output shows the input that it granted a cycle ago, and data passes in the same cycle.
/// Its cost grows with the width and with the turns that routes take, at about half a LUT for each bit of each.
#[derive(LogicBlock, Documented)]
struct PairedCrossbar {
    about: About,
    io: CrossbarPorts,
    mux: Vec<PairedMux<Contents>>,
}

impl Logic for PairedCrossbar {
    #[hdl_gen]
    fn update(&mut self) {
        for o in 0..self.mux.len() {
            clock!(self, clock, mux[o]);
            self.mux[o].select.next = self.grant[o].val();
            self.mux[o].used.next = self.turns[o].val();
            for i in 0..self.from.len() {
                self.mux[o].option[i].next = self.from[i].val();
            }
            self.to[o].next = self.mux[o].chosen.val();
        }
    }
}

/// The switch: a tree of multiplexers for each output, which shows the input that it granted a cycle ago.
/// Data passes in the same cycle. Its cost grows with the width, the inputs and the outputs.
#[derive(LogicBlock, Documented)]
struct TreeCrossbar {
    about: About,
    io: CrossbarPorts,
    granted: Vec<GrantNumber>,
    tree: Vec<MuxTree<Contents>>,
}

impl Logic for TreeCrossbar {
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

/// Encodes a one-hot grant as a number, a cycle later. It grows with the radix.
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
}

impl GrantNumber {
    fn new(radix: usize) -> Self {
        Self {
            about: About::of::<Self>("grant_number").inline(),
            clock: Wire::default(),
            grant: Wire::new(radix),
            number: Wire::new(index_bits(radix)),
            encoded: many(index_bits(radix), Bit::default),
            select: Reg::data(&Word::zero(index_bits(radix))),
            has_bit: numbers_by_bit(radix, index_bits(radix)),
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
        }
    }
}
