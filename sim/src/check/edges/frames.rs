//! Random frames for one stream, and the check that their bytes come out.

use crate::engine::bits::low_bits;
use crate::model::{WideBeat, renumbered};
use flitsmith_formats::{BeatShape, Renumbering, Stage};
use flitsmith_gen::emit::{Placed, StagePin, Tie};
use flitsmith_hdl::BeatField;
use rand::Rng;
use std::collections::VecDeque;

/// What no stage may change: the kept bytes, the first beat's marks, and the OR of the others.
#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    first: Option<(u64, bool)>,
    user: u64,
    error: bool,
    /// A reset came while it was under way, so it may be lost or cut.
    is_doubtful: bool,
    is_too_long: bool,
}

impl Contents {
    /// What differs first, as it was sent and as it arrived.
    fn difference(&self, arrived: &Self) -> Option<(&'static str, u64, u64)> {
        let marks = |it: &Contents| {
            let (peer, ordered) = it.first.unwrap_or_default();
            [
                ("length", it.bytes.len() as u64),
                ("peer", peer),
                ("order", ordered.into()),
                ("tuser", it.user),
                ("error", it.error.into()),
            ]
        };
        let marks = marks(self)
            .into_iter()
            .zip(marks(arrived))
            .map(|((what, sent), (_, arrived))| (what, sent, arrived));
        let bytes = self
            .bytes
            .iter()
            .zip(&arrived.bytes)
            .map(|(&sent, &arrived)| ("data", sent.into(), arrived.into()));
        marks.chain(bytes).find(|(_, sent, arrived)| sent != arrived)
    }

    fn may_be(&self, arrived: &Self) -> bool {
        let is_cut = self.is_doubtful && arrived.error && self.bytes.starts_with(&arrived.bytes);
        is_cut || (!self.is_too_long && self.difference(arrived).is_none())
    }

    fn add(&mut self, piece: &WideBeat) {
        self.bytes.extend(piece.bytes.iter().filter(|byte| byte.1).map(|byte| byte.0));
        self.first.get_or_insert((piece.peer, piece.ordered));
        self.user = piece.user.iter().fold(self.user, |all, lane| all | lane);
        self.error |= piece.error;
    }
}

pub(super) struct Frames {
    shape: BeatShape,
    /// In bytes, if longer frames are dropped.
    largest: Option<usize>,
    /// How it changes the numbers of endpoints, if it does.
    numbers: Option<Renumbering>,
    /// The rest of the frame that is being sent.
    pieces: VecDeque<WideBeat>,
    expected: VecDeque<Contents>,
    arriving: Contents,
    /// Each frame starts with this count, so that none is taken for another.
    sent: u8,
}

impl Frames {
    pub fn new(chain: &[Placed]) -> Self {
        let largest = chain.iter().find_map(|placed| {
            if let Stage::Store(largest, _) = placed.stage { Some(largest) } else { None }
        });
        Self {
            shape: BeatShape {
                error: chain[0].shape.error
                    * usize::from(matches!(
                        chain[0].ties.get(&StagePin::Beat(0, BeatField::Error)),
                        Some(Tie::Port(..))
                    )),
                ..chain[0].shape
            },
            sent: 0,
            largest,
            numbers: chain.iter().find_map(|placed| match &placed.stage {
                Stage::Renumber(numbers) => Some(numbers.clone()),
                _ => None,
            }),
            pieces: VecDeque::new(),
            expected: VecDeque::new(),
            arriving: Contents::default(),
        }
    }

    /// The frames that are under way may be lost or cut.
    pub fn doubt(&mut self) {
        self.expected.iter_mut().for_each(|frame| frame.is_doubtful = true);
    }

    /// The reset of its source, or of its sink, is high.
    pub fn reset(&mut self, [source, sink]: [bool; 2]) {
        if source || sink {
            self.doubt();
        }
        if source {
            self.pieces.clear();
        }
        if sink {
            self.arriving = Contents::default();
        }
    }

    pub fn send(&mut self, random: &mut impl Rng) -> WideBeat {
        if self.pieces.is_empty() {
            self.invent(random);
        }
        self.pieces.pop_front().unwrap_or_default()
    }

    /// Most frames are short, and some are about the largest. One in four has null bytes inside.
    fn invent(&mut self, random: &mut impl Rng) {
        let (shape, has_holes) = (self.shape, random.random_ratio(1, 4));
        let length = match self.largest.filter(|_| random.random_ratio(1, 4)) {
            Some(largest) => (largest + [0, 1, 2, 150][random.random_range(0..4)] - 1).max(1),
            None => 1 + random.random_range(0..200usize) / random.random_range(1..12usize),
        };
        let mut contents = Contents::default();
        self.sent = self.sent.wrapping_add(1);
        for start in (0..length).step_by(shape.bytes) {
            let mut byte = |at| {
                (
                    if at == 0 { self.sent } else { random.random() },
                    at == 0 || at + 1 == length || (at < length && !(has_holes && random.random())),
                )
            };
            let bytes = (start..start + shape.bytes).map(&mut byte).collect();
            let mut sparse =
                |width| low_bits(random.random::<u64>() & random.random::<u64>(), width);
            let [peer, ordered, error] = [shape.peer, shape.ordered, shape.error].map(&mut sparse);
            let user = (0..shape.lanes()).map(|_| sparse(shape.user)).collect();
            let piece = WideBeat {
                bytes,
                last: start + shape.bytes >= length,
                ordered: ordered == 1,
                error: error == 1,
                peer,
                user,
            };
            contents.add(&piece);
            self.pieces.push_back(piece);
        }
        if let Some(((peer, _), numbers)) = contents.first.as_mut().zip(self.numbers.as_ref()) {
            *peer = renumbered(numbers, *peer);
        }
        // One that is too long never arrives whole, but a reset may cut it short enough.
        contents.is_too_long = self.largest.is_some_and(|largest| length > largest);
        self.expected.push_back(contents);
    }

    /// Fails with what differs, as it was sent and as it arrived.
    pub fn receive(&mut self, piece: &WideBeat) -> Result<(), (&'static str, u64, u64)> {
        self.arriving.add(piece);
        if !piece.last {
            return Ok(());
        }
        let arrived = std::mem::take(&mut self.arriving);
        while let Some(sent) = self.expected.pop_front() {
            if sent.may_be(&arrived) {
                return Ok(());
            } else if !sent.is_doubtful && !sent.is_too_long {
                return sent.difference(&arrived).map_or(Ok(()), Err);
            }
        }
        Err(("length", 0, arrived.bytes.len() as u64))
    }
}
