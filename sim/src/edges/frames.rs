//! Random frames for one stream, and the check that their bytes come out.

use crate::model::Piece;
use crate::payload::low_bits;
use flitsmith_gen::internal::Placed;
use flitsmith_hdl::{BeatShape, Stage};
use rand::Rng;
use std::collections::VecDeque;

/// What no stage may change: the kept bytes, the first beat's marks, and the OR of the others.
#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    first: Option<(u64, bool)>,
    user: u64,
    error: bool,
}

impl Contents {
    fn add(&mut self, piece: &Piece) {
        self.bytes.extend(piece.bytes.iter().filter(|byte| byte.1).map(|byte| byte.0));
        self.first.get_or_insert((piece.peer, piece.ordered));
        (self.user, self.error) = (self.user | piece.user, self.error || piece.error);
    }
}

pub(super) struct Frames {
    shape: BeatShape,
    /// In bytes, if longer frames are dropped.
    largest: Option<usize>,
    /// The rest of the frame that is being sent.
    pieces: VecDeque<Piece>,
    expected: VecDeque<Contents>,
    arriving: Contents,
}

impl Frames {
    pub fn new(chain: &[Placed]) -> Self {
        let largest = chain.iter().find_map(|placed| {
            if let Stage::Store(largest, _) = placed.stage { Some(largest) } else { None }
        });
        Self {
            shape: chain[0].shape,
            largest,
            pieces: VecDeque::new(),
            expected: VecDeque::new(),
            arriving: Contents::default(),
        }
    }

    pub fn send(&mut self, random: &mut impl Rng) -> Piece {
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
        for start in (0..length).step_by(shape.bytes) {
            let mut byte = |at| {
                (
                    random.random(),
                    at + 1 == length || (at < length && !(has_holes && random.random())),
                )
            };
            let bytes = (start..start + shape.bytes).map(&mut byte).collect();
            let [peer, user, ordered, error] = [shape.peer, shape.user, shape.ordered, shape.error]
                .map(|width| low_bits(random.random::<u64>() & random.random::<u64>(), width));
            let piece = Piece {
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
        self.expected
            .extend(self.largest.is_none_or(|largest| length <= largest).then_some(contents));
    }

    /// Fails with what differs, as it was sent and as it arrived.
    pub fn receive(&mut self, piece: &Piece) -> Result<(), (&'static str, u64, u64)> {
        self.arriving.add(piece);
        if !piece.last {
            return Ok(());
        }
        let (sent, arrived) =
            (self.expected.pop_front().unwrap_or_default(), std::mem::take(&mut self.arriving));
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
        let marks = marks(&sent)
            .into_iter()
            .zip(marks(&arrived))
            .map(|((what, sent), (_, arrived))| (what, sent, arrived));
        let bytes = sent
            .bytes
            .iter()
            .zip(&arrived.bytes)
            .map(|(&sent, &arrived)| ("data", sent.into(), arrived.into()));
        marks.chain(bytes).find(|(_, sent, arrived)| sent != arrived).map_or(Ok(()), Err)
    }
}
