//! The words and the trees of the collective engine.

use crate::params::trees::ERA_BITS;
use crate::params::{CollectiveParams, FabricParams, NodeParams};
use crate::record::Value;
use crate::word::{Word, bits, index_bits};
use num_bigint::BigUint;
use std::ops::Range;

crate::record! {
    /// One word of a collective operation: a contribution, a partial result or a result.
    Term {
        /// There is a word.
        valid: bool,
        /// It ends its operation.
        last: bool,
        /// The code of the operation.
        op: Word,
        /// The code of the type.
        datatype: Word,
        /// A bit for each fault and each arithmetic flag.
        status: Word,
        /// The value.
        data: Word,
        /// An endpoint's number, or the bits of an integer sum above `data`.
        index: Word,
        /// Tells the words after a restart of the tree from those before.
        era: Word,
        /// The tree that it belongs to.
        tree: Word,
    }
}

impl Term {
    /// As it is between routers.
    pub fn shape(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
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
    pub fn queued(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        Self { tree: Word::zero(0), ..Self::shape(fabric, sizes) }
    }

    /// As it is combined.
    pub fn operand(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        Self { era: Word::zero(0), ..Self::queued(fabric, sizes) }
    }

    /// The bits that two upsets in a RAM can spoil.
    pub fn payload(&self) -> Range<usize> {
        self.place(|it| &mut it.data).start..self.place(|it| &mut it.index).end
    }
}

crate::record! {
    /// A router's part of a tree.
    Branch {
        /// A bit for each port that leads to a child.
        children: Word,
        /// One-hot: the port that leads to the parent; zero at the root.
        parent: Word,
        /// The ticks for which the router waits for its children.
        patience: Word,
    }
}

impl Branch {
    /// The widths of its fields.
    pub fn shape(sizes: &CollectiveParams, node: &NodeParams) -> Self {
        let [children, parent, patience] =
            [node.radix(), node.radix(), sizes.patience_bits()].map(Word::zero);
        Self { children, parent, patience }
    }

    /// The value of a node's port for one tree.
    pub fn pack(node: &NodeParams, children: u128, parent: u128, patience: usize) -> BigUint {
        let [children, parent] =
            [children, parent].map(|ports| bits(BigUint::from(ports), node.radix()));
        Self { children, parent, patience: bits(patience, usize::BITS as usize) }
            .word()
            .value()
            .clone()
    }
}
