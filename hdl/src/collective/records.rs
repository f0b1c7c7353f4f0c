//! The records that pass between the parts of the engine.

use crate::rtl::prelude::*;
use crate::trees::{CollectiveParams, ERA_BITS};
use crate::{FabricParams, NodeParams};

record! {
    /// One word of a collective operation: a contribution, a partial result or a result.
    Term {
        valid: bool,
        last: bool,
        op: Word,
        datatype: Word,
        status: Word,
        data: Word,
        /// An endpoint's number, or the bits of an integer sum above `data`.
        index: Word,
        era: Word,
        tree: Word,
    }
}

impl Term {
    /// As it is between routers.
    pub(super) fn shape(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        Self {
            valid: false,
            last: false,
            op: Word::zero(4),
            datatype: Word::zero(3),
            status: Word::zero(fabric.status_bits()),
            data: Word::zero(sizes.value_bits()),
            index: Word::zero(sizes.index_bits(fabric)),
            era: Word::zero(ERA_BITS),
            tree: Word::zero(index_bits(sizes.trees)),
        }
    }

    /// As it is in one tree's queues.
    pub(crate) fn queued(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        Self { tree: Word::zero(0), ..Self::shape(fabric, sizes) }
    }

    /// As it is combined.
    pub(super) fn operand(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        Self { era: Word::zero(0), ..Self::queued(fabric, sizes) }
    }
}

record! {
    /// A router's part of a tree.
    Branch {
        /// A bit for each port, as has `parent`, which is zero at the root.
        children: Word,
        parent: Word,
        patience: Word,
    }
}

impl Branch {
    pub(super) fn shape(sizes: &CollectiveParams, node: &NodeParams) -> Self {
        let [children, parent, patience] =
            [node.radix(), node.radix(), sizes.patience_bits()].map(Word::zero);
        Self { children, parent, patience }
    }
}

record! {
    /// What goes with the words that are combined.
    Climb {
        /// Nothing is combined, and a timeout names the `missing` port instead.
        alarm: bool,
        missing: Word,
        era: Word,
        tree: Word,
    }
}

impl Climb {
    pub(super) fn shape(trees: usize) -> Self {
        let [missing, era, tree] = [8, ERA_BITS, index_bits(trees)].map(Word::zero);
        Self { alarm: false, missing, era, tree }
    }
}
