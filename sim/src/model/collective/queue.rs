//! The queue of one tree at one port.

use super::Term;
use flitsmith_formats::trees::status::DAMAGED;
use std::collections::VecDeque;

#[derive(Clone, Default)]
pub(super) struct TreeQueue {
    pub waiting: VecDeque<Term>,
    pub head: Option<Term>,
    /// How many words have moved up to the head.
    pub freed: u16,
}

impl TreeQueue {
    /// Ends a cycle, before the word that arrived in it is added. Gives the wrong bits that the new head had.
    pub fn advance(&mut self, pops: bool) -> u8 {
        if !pops && self.head.is_some() {
            return 0;
        }
        let next = self.waiting.pop_front();
        self.freed = self.freed.wrapping_add(next.is_some().into());
        self.head = next.map(|term| match term.upsets {
            2 => Term { data: 0, index: 0, status: term.status | DAMAGED, upsets: 0, ..term },
            _ => Term { upsets: 0, ..term },
        });
        next.map_or(0, |term| term.upsets)
    }
}
