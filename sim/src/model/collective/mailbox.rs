//! The queue of one tree at one port.

use super::Term;
use std::collections::VecDeque;

#[derive(Clone, Default)]
pub(super) struct Mailbox {
    pub waiting: VecDeque<Term>,
    pub head: Option<Term>,
    /// How many words have moved up to the head.
    pub freed: u16,
}

impl Mailbox {
    /// Ends a cycle, before the word that arrived in it is added.
    pub fn advance(&mut self, pops: bool) {
        if pops || self.head.is_none() {
            self.head = self.waiting.pop_front();
            self.freed = self.freed.wrapping_add(self.head.is_some().into());
        }
    }
}
