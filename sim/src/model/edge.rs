//! The stages between a user's stream and the fabric's.

use super::WideBeat;
use super::crossing::Crossing;
use super::drain::Drain;
use flitsmith_formats::{BeatShape, Renumbering, Stage, buffered_beats, stored_beats};
use std::collections::VecDeque;

/// What one side of a stage sees at a moment.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    /// Its clock rises; its reset is high.
    pub ticks: bool,
    pub reset: bool,
}

pub(crate) struct StageModel {
    stage: Stage,
    /// Of a beat that it takes.
    shape: BeatShape,
    /// The beat at its output.
    pub shown: Option<WideBeat>,
    /// The beats that it holds besides; of those, how many may leave.
    queue: VecDeque<WideBeat>,
    whole: usize,
    dropping: bool,
    /// A frame store has just found a frame too long.
    pub oversize: bool,
    crossing: Crossing,
    drain: Option<Drain>,
}

impl StageModel {
    pub fn new(stage: Stage, shape: BeatShape) -> Self {
        let (shown, queue, crossing) = Default::default();
        let drain =
            if let Stage::Drain(timeout) = stage { Some(Drain::new(timeout)) } else { None };
        Self {
            stage,
            shape,
            shown,
            queue,
            whole: 0,
            dropping: false,
            oversize: false,
            crossing,
            drain,
        }
    }

    /// Whether it discards frames, as its sink has stopped.
    pub fn discards(&self) -> bool {
        self.drain.as_ref().is_some_and(|drain| drain.discards)
    }

    /// Lets a stage without registers show what it is offered.
    pub fn settle(&mut self, offered: &Option<WideBeat>) {
        let user = |piece: &WideBeat| match self.stage {
            Stage::Spread(lane_bytes) => {
                let lanes = used_pieces(piece, piece.bytes.len() / lane_bytes, false);
                (0..piece.bytes.len() / lane_bytes)
                    .map(|lane| if lane < lanes { piece.user[0] } else { 0 })
                    .collect()
            }
            _ => vec![piece.user.iter().fold(0, |all, lane| all | lane)],
        };
        if matches!(self.stage, Stage::Spread(_) | Stage::Merge) {
            self.shown =
                offered.as_ref().map(|piece| WideBeat { user: user(piece), ..piece.clone() });
        } else if let Some(drain) = &self.drain {
            self.shown = drain.shown(offered, self.shape);
        } else if let Stage::Renumber(numbers) = &self.stage {
            self.shown =
                offered.clone().map(|it| WideBeat { peer: renumbered(numbers, it.peer), ..it });
        }
    }

    /// Whether it takes a beat, if its output is or is not taken.
    pub fn is_ready(&self, is_taken: bool) -> bool {
        match self.stage {
            Stage::Widen(_) | Stage::Narrow(_) => {
                self.shown.is_none() || (is_taken && self.queue.is_empty())
            }
            Stage::Spread(_) | Stage::Merge | Stage::Renumber(_) => is_taken,
            Stage::Drain(_) => is_taken || self.discards(),
            Stage::Cross { waits } => self.crossing.is_ready(waits),
            Stage::Store(largest, _) => self.queue.len() < stored_beats(largest, self.shape.bytes),
            Stage::Buffer(bytes, _) => self.queue.len() < buffered_beats(bytes, self.shape.bytes),
        }
    }

    /// An edge of the clock of its input, of its output, or of both if they are one.
    pub fn tick(&mut self, [from, to]: [Edge; 2], offered: Option<WideBeat>, is_taken: bool) {
        let arriving = offered.filter(|_| from.ticks && self.is_ready(is_taken));
        self.shown.take_if(|_| to.ticks && (is_taken || to.reset));
        match self.stage {
            Stage::Cross { .. } if from.ticks => self.crossing.write(from.reset, arriving),
            Stage::Cross { .. } => {
                let next = self.crossing.read(to.reset, self.shown.is_none(), self.shape);
                self.shown = self.shown.take().or(next);
            }
            _ if from.reset => *self = Self::new(self.stage.clone(), self.shape),
            Stage::Spread(_) | Stage::Merge | Stage::Renumber(_) => {}
            Stage::Drain(_) => self.drain.as_mut().map_or((), |it| it.tick(arriving, is_taken)),
            Stage::Widen(ratio) => self.widen(ratio, arriving),
            Stage::Narrow(ratio) => {
                let has_lanes = self.shape.lane_bytes.is_some();
                self.queue
                    .extend(arriving.into_iter().flat_map(|wide| narrow(wide, ratio, has_lanes)));
                self.shown = self.shown.take().or_else(|| self.queue.pop_front());
            }
            Stage::Store(largest, _) => self.store(largest, arriving),
            Stage::Buffer(..) => {
                self.shown = self.shown.take().or_else(|| self.queue.pop_front());
                self.queue.extend(arriving);
            }
        }
    }

    fn widen(&mut self, ratio: usize, arriving: Option<WideBeat>) {
        self.queue.extend(arriving);
        if self.queue.len() == ratio || self.queue.back().is_some_and(|piece| piece.last) {
            self.shown = self.queue.drain(..).reduce(|mut wide, piece| {
                wide.bytes.extend(piece.bytes);
                match self.shape.lane_bytes {
                    Some(_) => wide.user.extend(piece.user),
                    None => wide.user[0] |= piece.user[0],
                }
                WideBeat { last: piece.last, error: wide.error || piece.error, ..wide }
            });
            let shape = self.stage.after(self.shape);
            if let Some(wide) = &mut self.shown {
                wide.bytes.resize(shape.bytes, (0, false));
                wide.user.resize(shape.lanes(), 0);
            }
        }
    }

    fn store(&mut self, largest: usize, arriving: Option<WideBeat>) {
        if self.shown.is_none() && self.whole > 0 {
            (self.shown, self.whole) = (self.queue.pop_front(), self.whole - 1);
        }
        self.oversize = false;
        let Some(piece) = arriving else { return };
        // A beat that is not the last promises one more byte.
        let own = if piece.last {
            piece.bytes.iter().rposition(|byte| byte.1).map_or(0, |at| at + 1)
        } else {
            self.shape.bytes + 1
        };
        self.oversize =
            !self.dropping && (self.queue.len() - self.whole) * self.shape.bytes + own > largest;
        if self.dropping || self.oversize {
            self.dropping = !piece.last;
            self.queue.truncate(self.whole);
        } else {
            self.whole = if piece.last { self.queue.len() + 1 } else { self.whole };
            self.queue.push_back(piece);
        }
    }
}

/// What a stage makes of an endpoint's number.
pub(crate) fn renumbered(numbers: &Renumbering, number: u64) -> u64 {
    let known = numbers.pairs.iter().find(|pair| pair[0] as u64 == number);
    known.map_or((1 << numbers.bits) - 1, |pair| pair[1] as u64)
}

/// How many of `ratio` pieces of a beat are needed: at a frame's end, those up to the last that keeps a
/// byte or, if `user` counts, has a bit of that.
fn used_pieces(wide: &WideBeat, ratio: usize, user: bool) -> usize {
    let kept = wide.bytes.iter().rposition(|byte| byte.1).map(|at| at * ratio / wide.bytes.len());
    let marked = wide
        .user
        .iter()
        .rposition(|&lane| user && lane != 0)
        .map(|at| at * ratio / wide.user.len());
    if wide.last { kept.max(marked).unwrap_or(0) + 1 } else { ratio }
}

fn narrow(wide: WideBeat, ratio: usize, has_lanes: bool) -> Vec<WideBeat> {
    let (count, lanes) = (used_pieces(&wide, ratio, has_lanes), wide.user.len() / ratio);
    let piece = |(index, bytes): (usize, &[_])| WideBeat {
        bytes: bytes.into(),
        last: wide.last && index + 1 == count,
        user: if has_lanes {
            wide.user[index * lanes..][..lanes].into()
        } else {
            wide.user.clone()
        },
        ..wide
    };
    wide.bytes.chunks(wide.bytes.len() / ratio).take(count).enumerate().map(piece).collect()
}
