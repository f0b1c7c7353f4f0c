//! What both network interfaces have: the bits of a frame, and a store of whole frames.

use super::Bytes;
use flitsmith_formats::word::{Word, bits};
use num_bigint::BigUint;
use std::collections::VecDeque;

/// `tdata`, with `tkeep` above it.
pub(super) fn to_word(bytes: &Bytes) -> Word {
    let data = BigUint::from_bytes_le(&Vec::from_iter(bytes.iter().map(|byte| byte.0)));
    Word::concat(
        [bits(data, 8 * bytes.len())].into_iter().chain(bytes.iter().map(|it| it.1.into())),
    )
}

pub(super) fn to_bytes(word: &Word, count: usize) -> Bytes {
    let data = word.value().to_bytes_le().into_iter().chain(std::iter::repeat(0));
    data.zip((0..count).map(|at| word.get_bit(8 * count + at))).collect()
}

/// Shows a frame's beats only once its last has come.
pub(super) struct Store<T> {
    depth: usize,
    open: Vec<T>,
    whole: VecDeque<T>,
    pub shown: Option<T>,
}

impl<T> Store<T> {
    pub fn new(depth: usize) -> Self {
        Self { depth, open: Vec::new(), whole: VecDeque::new(), shown: None }
    }

    pub fn has_room(&self) -> bool {
        self.open.len() + self.whole.len() < self.depth
    }

    /// A beat comes with whether it ends its frame, and whether that is to be kept.
    pub fn step(&mut self, offered: Option<(T, bool, bool)>, is_taken: bool) {
        let arriving = offered.filter(|_| self.has_room());
        if is_taken || self.shown.is_none() {
            self.shown = self.whole.pop_front();
        }
        if let Some((beat, is_last, is_kept)) = arriving {
            self.open.push(beat);
            if is_last {
                self.whole.extend(self.open.drain(..).filter(|_| is_kept));
            }
        }
    }
}
