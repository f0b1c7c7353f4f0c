//! How message classes share a link.

use super::router::{RouterParams, TrafficClass};

/// The cycles for which a message class goes first, for each unit of its weight.
const WEIGHT_CYCLES: usize = 32;
/// The same for each percent of its least share.
const PERCENT_CYCLES: usize = 4;

/// An output stops a class once that is this far ahead of its most share, in hundredths of a flit; a
/// power of two.
pub const MOST_LEAD: usize = 1_024;

impl RouterParams {
    /// The settings of a message class.
    pub fn class(&self, class: usize) -> TrafficClass {
        let priority = if self.class_weights.is_empty() { class } else { 0 };
        self.traffic_classes.get(class).copied().unwrap_or(TrafficClass::of_priority(priority))
    }

    /// Those of all.
    pub fn classes(&self) -> impl Iterator<Item = TrafficClass> {
        (0..self.message_classes).map(|class| self.class(class))
    }

    /// The stretches of cycles that repeat, each with the class that goes first in it whatever its
    /// priority. Empty if priorities alone decide.
    pub fn turns(&self) -> Vec<(Option<usize>, usize)> {
        let weights = self.class_weights.iter().map(|weight| weight * WEIGHT_CYCLES);
        let shares = self.traffic_classes.iter().map(|it| it.least_percent * PERCENT_CYCLES);
        let mut turns = Vec::from_iter((0..).map(Some).zip(weights.chain(shares)));
        let promised: usize = turns.iter().map(|(_, cycles)| cycles).sum();
        if promised == 0 || self.message_classes == 1 {
            return Vec::new();
        }
        if self.class_weights.is_empty() {
            turns.push((None, 100 * PERCENT_CYCLES - promised));
        }
        turns.retain(|(_, cycles)| *cycles > 0);
        turns
    }

    /// The width of a word that has a bit for the class whose turn it is.
    pub fn turn_bits(&self) -> usize {
        if self.turns().is_empty() { 0 } else { self.message_classes }
    }

    /// Whether some class has a most share.
    pub fn has_caps(&self) -> bool {
        self.classes().any(|class| class.most_percent < 100)
    }
}
