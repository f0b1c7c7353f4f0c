//! The wrong bits of damaged flits. A flit holds only a number, which stands for a pattern here.
//!
//! The bits of a flit's *payload* are counted from the lowest of `data`, through `keep` and `user`, which
//! make its beat, to the end-to-end `check`.

use crate::payload::{Part, Payload};
use flitsmith_formats::FabricParams;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::num::NonZeroU32;

/// Which bits of a beat are wrong, if any are.
pub(crate) type Damage = Option<NonZeroU32>;

pub(crate) struct Damages {
    payload: Payload,
    patterns: Vec<BTreeSet<usize>>,
    known: FxHashMap<BTreeSet<usize>, Damage>,
}

impl Damages {
    pub fn new(params: &FabricParams) -> Self {
        let (patterns, known) = (vec![BTreeSet::new()], [(BTreeSet::new(), None)]);
        Self { payload: Payload::of(params), patterns, known: known.into_iter().collect() }
    }

    pub fn data_bits(&self) -> usize {
        self.payload.data_bits
    }

    pub fn beat_bits(&self) -> usize {
        self.payload.low(Part::User) + self.payload.user_bits
    }

    fn pattern(&self, damage: Damage) -> &BTreeSet<usize> {
        &self.patterns[damage.map_or(0, NonZeroU32::get) as usize]
    }

    /// `damage`, with these bits flipped too.
    pub fn with(&mut self, damage: Damage, bits: &[usize]) -> Damage {
        let pattern = self.pattern(damage) ^ &bits.iter().copied().collect();
        *self.known.entry(pattern).or_insert_with_key(|pattern| {
            self.patterns.push(pattern.clone());
            NonZeroU32::new(self.patterns.len() as u32 - 1)
        })
    }

    /// The wrong ones among up to 64 bits.
    pub fn mask(&self, damage: Damage, low: usize, width: usize) -> u64 {
        self.pattern(damage).range(low..low + width).map(|bit| 1 << (bit - low)).sum()
    }
}
