//! The queues between an interface and the fabric.

use crate::engine::rdma::Datum;
use flitsmith_formats::rdma::{FRAME_WORDS, INBOX_WORDS, OUTBOX_WORDS};
use std::collections::VecDeque;

#[derive(Default)]
pub(super) struct Inbox {
    words: VecDeque<Datum>,
    is_open: bool,
}

impl Inbox {
    pub fn has_room(&self) -> bool {
        self.words.len() < INBOX_WORDS
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn push(&mut self, word: Option<Datum>) {
        self.words.extend(word);
    }

    /// The next word of the frame, which past its end is a damaged one.
    pub fn peek(&self) -> Option<Datum> {
        match self.is_open {
            true => self.words.front().copied(),
            false => Some(Datum { error: true, ..Datum::default() }),
        }
    }

    /// Takes that.
    pub fn take(&mut self) -> Option<Datum> {
        let word = self.peek();
        if self.is_open {
            self.pop();
        }
        word
    }

    /// Takes a word, and gives it if it is the undamaged first of a frame.
    pub fn begin(&mut self) -> Option<Datum> {
        let was_open = self.is_open;
        self.pop().filter(|word| !was_open && !word.error)
    }

    fn pop(&mut self) -> Option<Datum> {
        self.words.pop_front().inspect(|word| self.is_open = !word.last)
    }
}

#[derive(Default)]
pub(super) struct Outbox {
    pub shown: Option<Datum>,
    words: VecDeque<Datum>,
    /// How many of those may leave.
    committed: usize,
}

impl Outbox {
    fn held(&self) -> usize {
        self.words.len() + usize::from(self.shown.is_some())
    }

    pub fn has_room(&self) -> bool {
        self.held() + FRAME_WORDS <= OUTBOX_WORDS
    }

    pub fn is_empty(&self) -> bool {
        self.held() == 0
    }

    /// Comes before the words of its cycle are added.
    pub fn step(&mut self, is_taken: bool) {
        self.shown.take_if(|_| is_taken);
        if self.shown.is_none() && self.committed > 0 {
            (self.shown, self.committed) = (self.words.pop_front(), self.committed - 1);
        }
    }

    /// Adds a word, which may leave at once unless its frame `reads` memory.
    pub fn push(&mut self, peer: u32, data: u64, last: bool, reads: bool) {
        self.words.push_back(Datum { data, last, error: false, peer });
        if last || !reads {
            self.committed = self.words.len();
        }
    }

    /// Adds a word from memory, or drops its frame if that has failed.
    pub fn push_read(&mut self, peer: u32, word: Datum) {
        match word.last && word.error {
            true => self.words.truncate(self.committed),
            false => self.push(peer, word.data, word.last, true),
        }
    }
}
