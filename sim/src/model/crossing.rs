//! The queue between two clocks, and what a reset of either does to it.

use super::WideBeat;
use flitsmith_formats::{BeatShape, CROSSING_BEATS};
use std::collections::VecDeque;

enum Word {
    /// And whether it begins a frame.
    Beat(WideBeat, bool),
    Close,
}

/// A value on its way through a synchroniser.
#[derive(Default)]
struct Heard<T>([T; 2]);

impl<T: Copy> Heard<T> {
    /// Gives the value that was safe before this edge.
    fn tick(&mut self, value: T) -> T {
        let [first, safe] = self.0;
        self.0 = [value, first];
        safe
    }
}

#[derive(Default)]
pub(super) struct Crossing {
    words: VecDeque<Word>,
    /// The words in and out so far, and what the other side has heard of them.
    written: usize,
    fetched: usize,
    heard_written: Heard<usize>,
    heard_fetched: Heard<usize>,
    heard_reset: Heard<bool>,
    /// A frame is open in the queue; the writer has been reset and has not got over that.
    open: bool,
    cut: bool,
    /// The writer has yet to see the reader out of reset.
    starting: bool,
    /// After the reader's reset: the count up to which it discards; it has shown no beat since.
    stale_until: Option<usize>,
    hunting: bool,
    last_shown: WideBeat,
}

impl Crossing {
    fn has_room(&self) -> bool {
        self.written - self.heard_fetched.0[1] < CROSSING_BEATS
    }

    pub fn is_ready(&self, waits: bool) -> bool {
        self.has_room() && !self.cut && !(self.heard_reset.0[1] && (waits || self.starting))
    }

    /// An edge of the writer's clock.
    pub fn write(&mut self, reset: bool, arriving: Option<WideBeat>) {
        let is_closing = self.cut && self.open;
        let word = match arriving.filter(|_| !reset) {
            Some(piece) => Some(Word::Beat(piece, !self.open)),
            None => (is_closing && self.has_room()).then_some(Word::Close),
        };
        if let Some(word) = word {
            self.open = matches!(&word, Word::Beat(piece, _) if !piece.last);
            self.written += 1;
            self.words.push_back(word);
        }
        self.heard_fetched.tick(self.fetched);
        let saw_reset = self.heard_reset.tick(self.stale_until.is_some());
        (self.cut, self.starting) = (reset || is_closing, reset || (self.starting && saw_reset));
    }

    /// An edge of the reader's. Gives the beat that it shows next, if its output `is_free`.
    pub fn read(&mut self, reset: bool, is_free: bool, shape: BeatShape) -> Option<WideBeat> {
        let known = self.heard_written.tick(self.written);
        let (until, was_stale) = (self.stale_until, self.stale_until.is_some());
        let pops =
            until.map_or(!reset && is_free && self.fetched < known, |end| self.fetched < end);
        self.stale_until = if reset { Some(known) } else { until.filter(|_| pops) };
        self.hunting |= reset;
        self.fetched += usize::from(pops);
        match pops.then(|| self.words.pop_front()).flatten().filter(|_| !was_stale)? {
            Word::Beat(piece, is_first) if is_first || !self.hunting => {
                (self.hunting, self.last_shown) = (false, piece);
            }
            Word::Close if !self.hunting => {
                let beat = &mut self.last_shown;
                beat.bytes.iter_mut().for_each(|byte| byte.1 = false);
                (beat.last, beat.error, beat.user) =
                    (true, shape.error > 0, vec![0; shape.lanes()]);
            }
            _ => return None,
        }
        Some(self.last_shown.clone())
    }
}
