use super::coder::{Decoder, Encoder};
use super::combiner::Combiner;
use super::records::UpTag;
use crate::parts::Delay;
use crate::rtl::prelude::*;
use flitsmith_formats::trees::CollectiveParams;
use flitsmith_formats::{FabricParams, NodeParams, Term};

/// Combines a word from each port in a pipelined binary tree, one set a cycle. Ports 0 and 1 meet
/// first, as do 2 and 3, and so on, so a result does not depend on timing.
///
/// Its latency grows with the logarithm of the radix, and its cost with the radix times the width.
#[derive(LogicBlock, Documented)]
pub(super) struct Reducer {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The word from one port.
    pub(super) operand: Vec<Wire<In, Term>>,
    /// What goes with the words.
    pub(super) up_tag: Wire<In, UpTag>,
    /// The router's number, for a timeout to name.
    pub(super) router: Wire<In>,
    /// The word that will be at `term` in the next cycle is the tree's result.
    pub(super) is_final: Bit<In>,
    /// The word that leaves upwards.
    pub(super) term: Wire<Out, Term>,
    encoder: Vec<Encoder>,
    taken: Vec<Reg<Term>>,
    combiner: Vec<Combiner>,
    /// A binary heap: `k` joins `2k + 1` and `2k + 2`, and the ports are the leaves.
    heap: Vec<Wire<Local, Term>>,
    up_tags: Delay<UpTag>,
    decoder: Decoder,
    finished: Reg<Term>,
    first_leaf: Const,
}

impl Reducer {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams, node: &NodeParams) -> Self {
        let (operand, up_tag) = (Term::operand(fabric, sizes), UpTag::shape(sizes.trees));
        let (radix, leaves) = (node.radix(), 1 << CollectiveParams::levels(node.radix()));
        Self {
            about: About::of::<Self>(format!("collective_reducer_{radix}")),
            clock: Wire::default(),
            operand: many(radix, || Wire::like(&operand)),
            up_tag: Wire::like(&up_tag),
            router: Wire::new(index_bits(sizes.routers + 1)),
            is_final: Bit::default(),
            term: Wire::like(&Term::shape(fabric, sizes)),
            encoder: many(node.endpoints, || Encoder::new(fabric, sizes)),
            taken: many(radix, || Reg::qualified(&operand)),
            combiner: many(leaves - 1, || Combiner::new(fabric, sizes)),
            heap: many(2 * leaves - 1, || Wire::like(&operand)),
            up_tags: Delay::of_flagged("up_tag", &up_tag, sizes.depth(radix) - 1),
            decoder: Decoder::new(fabric, sizes),
            finished: Reg::data(&Term::shape(fabric, sizes)),
            first_leaf: Const::new(leaves - 1),
        }
    }
}

impl Logic for Reducer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, up_tags, finished);
        for k in 0..self.heap.len() {
            self.heap[k].next = bits_as(0, &self.decoder.combined);
        }
        for p in 0..self.taken.len() {
            clock!(self, clock, taken[p]);
            self.taken[p].d.next = self.operand[p].val();
            self.heap[p + self.first_leaf.val().index()].next = self.taken[p].q.val();
        }
        for e in 0..self.encoder.len() {
            self.encoder[e].plain.next = self.operand[e].val();
            self.taken[e].d.next = self.encoder[e].coded.val();
        }
        for k in 0..self.combiner.len() {
            clock!(self, clock, combiner[k]);
            self.combiner[k].a.next = self.heap[2 * k + 1].val();
            self.combiner[k].b.next = self.heap[2 * k + 2].val();
            self.heap[k].next = self.combiner[k].result.val();
        }
        self.up_tags.entering.next = self.up_tag.val().into();
        self.decoder.combined.next = self.heap[0].val();
        self.decoder.up_tag.next = self.up_tags.leaving.val();
        self.decoder.is_final.next = self.is_final.val();
        self.decoder.router.next = self.router.val();
        self.finished.d.next = self.decoder.term.val();
        self.term.next = self.finished.q.val();
    }
}
