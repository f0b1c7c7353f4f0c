//! The bits of a beat: `tdata`, `tkeep` and `tuser`.
//!
//! Synthetic traffic sends filler, in which every bit follows from the low 64 bits of `tdata`. So the
//! model moves one word at any width, and the RTL still has every bit checked. The word 0 stands for a
//! beat of zeros. Any other beat, such as a user's bytes or damaged filler, carries all its bits.

use super::bits::{low_bits, mix};
use std::sync::Arc;

/// Where links between boards would take longer for it, one beat of filler in this many has gaps in its `tkeep`.
const SPARSE_BEATS: u64 = 256;

/// The bits of one beat. Equal bits give equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contents {
    /// The low bits of `tdata`.
    pub word: u64,
    /// The lanes of each part in turn, unless it is filler.
    lanes: Option<Arc<Vec<u64>>>,
}

impl Contents {
    #[inline]
    pub fn filler(word: u64) -> Self {
        Self { word, lanes: None }
    }

    #[inline]
    pub fn hash(&self) -> u64 {
        let of_all = |lanes: &Arc<Vec<u64>>| lanes.iter().fold(1, |sum, lane| mix(sum) ^ lane);
        self.lanes.as_ref().map_or(self.word, of_all)
    }
}

/// The widths of a fabric's beats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Payload {
    pub data_bits: usize,
    pub user_bits: usize,
    /// Most beats of filler keep all their bytes.
    pub is_dense: bool,
}

/// A signal of a beat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Data,
    Keep,
    User,
}

impl Part {
    /// In the order in which the bits of a beat are counted.
    pub const ALL: [Self; 3] = [Self::Data, Self::Keep, Self::User];

    pub fn name(self) -> &'static str {
        ["data", "keep", "user"][self as usize]
    }

    fn below(self) -> &'static [Self] {
        &Self::ALL[..self as usize]
    }
}

impl Payload {
    pub fn of(params: &flitsmith_formats::FabricParams) -> Self {
        Self {
            data_bits: params.router.data_bits,
            user_bits: params.flit_user_bits(),
            is_dense: params.has_boards,
        }
    }

    /// One beat of the filler that has `key`. The first has the key's own low bits.
    #[inline]
    pub fn filler(self, key: u64, beat: u32) -> Contents {
        let word = if beat == 0 { key } else { mix(key.wrapping_add(beat.into())) };
        Contents::filler(low_bits(word, self.data_bits))
    }

    pub fn width(self, part: Part) -> usize {
        [self.data_bits, self.data_bits / 8, self.user_bits][part as usize]
    }

    /// The place of a signal among the bits of a beat.
    fn low(self, part: Part) -> usize {
        part.below().iter().map(|&below| self.width(below)).sum()
    }

    pub fn beat_bits(self) -> usize {
        self.low(Part::User) + self.user_bits
    }

    /// A signal in lanes of up to 64 bits, lowest first: each one's lowest bit, width and value.
    pub fn lanes(
        self,
        part: Part,
        contents: &Contents,
    ) -> impl Iterator<Item = (usize, usize, u64)> {
        let (first, bits) = (self.low(part), self.width(part));
        let before: usize = part.below().iter().map(|&it| self.width(it).div_ceil(64)).sum();
        (0..bits).step_by(64).map(move |low| {
            let (place, width) = ((first + low) as u64, (bits - low).min(64));
            let lane = match &contents.lanes {
                Some(lanes) => lanes[before + low / 64],
                None if place == 0 => contents.word,
                None if part == Part::Keep
                    && self.is_dense
                    && !mix(contents.word).is_multiple_of(SPARSE_BEATS) =>
                {
                    u64::MAX
                }
                None => mix(contents.word.wrapping_mul(place + 1)),
            };
            (low, width, low_bits(lane, width))
        })
    }

    /// The lanes of all the signals, each with its signal.
    pub fn all_lanes(self, contents: &Contents) -> impl Iterator<Item = (Part, usize, usize, u64)> {
        Part::ALL.into_iter().flat_map(move |part| {
            self.lanes(part, contents).map(move |(low, width, lane)| (part, low, width, lane))
        })
    }

    /// The beat that `read` gives, which takes a signal, a lowest bit and a width.
    pub fn gather(self, read: impl Fn(Part, usize, usize) -> u64) -> Contents {
        let filler = Contents::filler(read(Part::Data, 0, self.data_bits.min(64)));
        if self.all_lanes(&filler).all(|(part, low, width, lane)| read(part, low, width) == lane) {
            return filler;
        }
        let lanes = self.all_lanes(&filler).map(|(part, low, width, _)| read(part, low, width));
        Contents { lanes: Some(Arc::new(lanes.collect())), ..filler }
    }

    /// `contents`, with these bits inverted.
    pub fn flipped(self, contents: &Contents, bits: &[usize]) -> Contents {
        self.gather(|part, low, width| {
            let lane = self.lanes(part, contents).nth(low / 64).map_or(0, |(.., lane)| lane);
            let inside = bits.iter().filter_map(|bit| bit.checked_sub(self.low(part) + low));
            inside.filter(|&bit| bit < width).fold(lane, |lane, bit| lane ^ 1 << bit)
        })
    }

    /// A beat that keeps just these bytes, from its lowest on.
    pub fn pack(self, bytes: &[u8]) -> Contents {
        self.gather(|part, low, width| match part {
            Part::Data => {
                let own = bytes.iter().skip(low / 8).take(width / 8);
                own.rev().fold(0, |lane, &byte| lane << 8 | u64::from(byte))
            }
            Part::Keep => low_bits(u64::MAX, bytes.len().saturating_sub(low).min(width)),
            Part::User => 0,
        })
    }

    /// The bytes that a beat keeps.
    pub fn unpack(self, contents: &Contents) -> impl Iterator<Item = u8> {
        let bytes = self.lanes(Part::Data, contents).flat_map(|(.., lane)| lane.to_le_bytes());
        let keep = self.lanes(Part::Keep, contents);
        let keep = keep.flat_map(|(_, width, lane)| (0..width).map(move |bit| lane >> bit & 1));
        bytes.zip(keep).filter(|&(_, is_kept)| is_kept == 1).map(|(byte, _)| byte)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_and_flips_survive_at_every_width() {
        for data_bits in (8..=1_024).step_by(8) {
            let payload =
                Payload { data_bits, user_bits: data_bits % 65, is_dense: data_bits % 3 == 0 };
            for count in [0, 1, data_bits / 16, data_bits / 8] {
                let bytes: Vec<_> = (0..count as u64).map(|index| mix(index + 1) as u8).collect();
                assert_eq!(payload.unpack(&payload.pack(&bytes)).collect::<Vec<_>>(), bytes);
            }
            let (filler, highest) = (payload.filler(7, 1), [payload.beat_bits() - 1]);
            let damaged = payload.flipped(&filler, &highest);
            assert_ne!(damaged.hash(), filler.hash());
            assert_eq!(payload.flipped(&damaged, &highest), filler);
        }
    }
}
