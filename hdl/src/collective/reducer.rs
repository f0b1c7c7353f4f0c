use super::coder::{Decoder, Encoder};
use super::combiner::Combiner;
use super::records::{Climb, Term};
use crate::parts::Delay;
use crate::rtl::prelude::*;
use crate::trees::CollectiveParams;
use crate::{FabricParams, NodeParams};

const ABOUT: &str = "Combines a word from each port in a pipelined binary tree, one set a cycle. \
    Ports 0 and 1 meet first, as do 2 and 3, and so on, so a result does not depend on timing.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Reducer {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) operand: Vec<Wire<In, Term>>,
    pub(super) climb: Wire<In, Climb>,
    pub(super) router: Wire<In>,
    /// The word that will be at `term` in the next cycle is the tree's result.
    pub(super) is_final: Bit<In>,
    pub(super) term: Wire<Out, Term>,
    encoder: Vec<Encoder>,
    taken: Vec<Reg<Term>>,
    combiner: Vec<Combiner>,
    /// A binary heap: `k` joins `2k + 1` and `2k + 2`, and the ports are the leaves.
    heap: Vec<Wire<Local, Term>>,
    climbing: Delay<Climb>,
    decoder: Decoder,
    finished: Reg<Term>,
    first_leaf: Const,
}

impl Reducer {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams, node: &NodeParams) -> Self {
        let (operand, climb) = (Term::operand(fabric, sizes), Climb::shape(sizes.trees));
        let (radix, leaves) = (node.radix(), 1 << CollectiveParams::levels(node.radix()));
        Self {
            about: About::new(format!("collective_reducer_{radix}"), ABOUT),
            clock: Wire::default(),
            operand: many(radix, || Wire::like(&operand)),
            climb: Wire::like(&climb),
            router: Wire::new(index_bits(sizes.routers + 1)),
            is_final: Bit::default(),
            term: Wire::like(&Term::shape(fabric, sizes)),
            encoder: many(node.endpoints, || Encoder::new(fabric, sizes)),
            taken: many(radix, || Reg::qualified(&operand)),
            combiner: many(leaves - 1, || Combiner::new(fabric, sizes)),
            heap: many(2 * leaves - 1, || Wire::like(&operand)),
            climbing: Delay::new("climb", &climb, sizes.depth(radix) - 1),
            decoder: Decoder::new(fabric, sizes),
            finished: Reg::data(&Term::shape(fabric, sizes)),
            first_leaf: Const::new(leaves - 1),
        }
    }
}

impl Logic for Reducer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, climbing, finished);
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
        self.climbing.far.next = self.climb.val().into();
        self.decoder.combined.next = self.heap[0].val();
        self.decoder.climb.next = self.climbing.near.val();
        self.decoder.is_final.next = self.is_final.val();
        self.decoder.router.next = self.router.val();
        self.finished.d.next = self.decoder.term.val();
        self.term.next = self.finished.q.val();
    }
}
