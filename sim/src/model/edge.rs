//! The stages between a user's stream and the fabric's.

use flitsmith_hdl::{CROSSING_BEATS, Stage, stored_beats};
use std::collections::VecDeque;

/// A beat of any width.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Piece {
    /// Each byte, and whether it is kept.
    pub bytes: Vec<(u8, bool)>,
    pub last: bool,
    pub ordered: bool,
    pub error: bool,
    pub peer: u64,
    pub user: u64,
}

pub(crate) struct StageModel {
    stage: Stage,
    /// Of a beat that it takes.
    bytes: usize,
    /// The beat at its output.
    pub shown: Option<Piece>,
    /// The beats that it holds besides; of those, how many may leave.
    queue: VecDeque<Piece>,
    whole: usize,
    dropping: bool,
    /// A frame store has just found a frame too long.
    pub oversize: bool,
    /// A crossing's beats in and out so far, and each count on its way to the other side.
    counts: [usize; 2],
    heard: [[usize; 2]; 2],
}

impl StageModel {
    pub fn new(stage: Stage, bytes: usize) -> Self {
        Self {
            stage,
            bytes,
            shown: None,
            queue: VecDeque::new(),
            whole: 0,
            dropping: false,
            oversize: false,
            counts: [0; 2],
            heard: [[0; 2]; 2],
        }
    }

    /// Whether it takes a beat, if its output is or is not taken.
    pub fn is_ready(&self, is_taken: bool) -> bool {
        match self.stage {
            Stage::Widen(_) | Stage::Narrow(_) => {
                self.shown.is_none() || (is_taken && self.queue.is_empty())
            }
            Stage::Cross => self.counts[0] - self.heard[0][1] < CROSSING_BEATS,
            Stage::Store(largest, _) => self.queue.len() < stored_beats(largest, self.bytes),
        }
    }

    /// An edge of the clock of its input, of its output, or of both if they are one.
    pub fn tick(&mut self, [writes, reads]: [bool; 2], offered: Option<Piece>, is_taken: bool) {
        let arriving = offered.filter(|_| writes && self.is_ready(is_taken));
        self.shown.take_if(|_| reads && is_taken);
        match self.stage {
            Stage::Widen(ratio) => self.widen(ratio, arriving),
            Stage::Narrow(ratio) => {
                self.queue.extend(arriving.into_iter().flat_map(|wide| narrow(wide, ratio)));
                self.shown = self.shown.take().or_else(|| self.queue.pop_front());
            }
            Stage::Cross if writes => {
                self.heard[0] = [self.counts[1], self.heard[0][0]];
                self.counts[0] += usize::from(arriving.is_some());
                self.queue.extend(arriving);
            }
            Stage::Cross => {
                if self.shown.is_none() && self.counts[1] < self.heard[1][1] {
                    (self.shown, self.counts[1]) = (self.queue.pop_front(), self.counts[1] + 1);
                }
                self.heard[1] = [self.counts[0], self.heard[1][0]];
            }
            Stage::Store(largest, _) => self.store(largest, arriving),
        }
    }

    fn widen(&mut self, ratio: usize, arriving: Option<Piece>) {
        self.queue.extend(arriving);
        if self.queue.len() == ratio || self.queue.back().is_some_and(|piece| piece.last) {
            self.shown = self.queue.drain(..).reduce(|mut wide, piece| {
                wide.bytes.extend(piece.bytes);
                Piece {
                    last: piece.last,
                    user: wide.user | piece.user,
                    error: wide.error || piece.error,
                    ..wide
                }
            });
            self.shown
                .iter_mut()
                .for_each(|wide| wide.bytes.resize(ratio * self.bytes, (0, false)));
        }
    }

    fn store(&mut self, largest: usize, arriving: Option<Piece>) {
        if self.shown.is_none() && self.whole > 0 {
            (self.shown, self.whole) = (self.queue.pop_front(), self.whole - 1);
        }
        self.oversize = false;
        let Some(piece) = arriving else { return };
        // A beat that is not the last promises one more byte.
        let own = if piece.last {
            piece.bytes.iter().rposition(|byte| byte.1).map_or(0, |at| at + 1)
        } else {
            self.bytes + 1
        };
        self.oversize =
            !self.dropping && (self.queue.len() - self.whole) * self.bytes + own > largest;
        if self.dropping || self.oversize {
            self.dropping = !piece.last;
            self.queue.truncate(self.whole);
        } else {
            self.whole = if piece.last { self.queue.len() + 1 } else { self.whole };
            self.queue.push_back(piece);
        }
    }
}

fn narrow(wide: Piece, ratio: usize) -> Vec<Piece> {
    let size = wide.bytes.len() / ratio;
    let count = if wide.last {
        wide.bytes.iter().rposition(|byte| byte.1).unwrap_or(0) / size + 1
    } else {
        ratio
    };
    let piece = |(index, bytes): (usize, &[_])| Piece {
        bytes: bytes.into(),
        last: wide.last && index + 1 == count,
        ..wide
    };
    wide.bytes.chunks(size).take(count).enumerate().map(piece).collect()
}
