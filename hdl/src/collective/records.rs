//! The records that pass between the parts of the engine.

use crate::rtl::prelude::*;
use flitsmith_formats::trees::ERA_BITS;

record! {
    /// What goes with the words that are combined.
    UpTag {
        /// Nothing is combined, and a timeout names the `missing` port instead.
        alarm: bool,
        /// The port that a timeout names, or 255.
        missing: Word,
        /// The era of the words.
        era: Word,
        /// Their tree.
        tree: Word,
    }
}

impl UpTag {
    pub(super) fn shape(trees: usize) -> Self {
        let [missing, era, tree] = [8, ERA_BITS, index_bits(trees)].map(Word::zero);
        Self { alarm: false, missing, era, tree }
    }
}
