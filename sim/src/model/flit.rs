//! A flit, and what a router works out for it.

use crate::engine::monitor::FlitSummary;
use crate::engine::payload::{Contents, Payload};
use flitsmith_formats::HeaderValues;

#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(crate) struct Flit {
    pub contents: Contents,
    /// Its `via` is zero unless `leg` is outbound, and its `leg` is zero in all but a frame's first flit.
    pub header: HeaderValues,
    pub check: u32,
    pub vc: u8,
    pub last: bool,

    /// It holds a [`Term`](super::Term).
    pub collective: bool,
    /// Its multicast group, if it is on a VC for those.
    pub group: u8,
}

impl Flit {
    /// Inverts bits, which are counted through its beat and then its check.
    pub fn flip(&mut self, bits: &[usize], payload: Payload) {
        let (beat, check): (Vec<usize>, Vec<usize>) =
            bits.iter().partition(|&&bit| bit < payload.beat_bits());
        if self.collective {
            let data = beat.iter().filter(|&&bit| bit < payload.data_bits.min(64));
            self.contents =
                Contents::filler(data.fold(self.contents.word, |word, bit| word ^ 1 << bit));
        } else {
            check.iter().for_each(|bit| self.check ^= 1 << (bit - payload.beat_bits()));
            self.contents = payload.flipped(&self.contents, &beat);
        }
    }

    /// Whether it ends a frame that takes a VC.
    pub fn ends_frame(&self) -> bool {
        self.last & !self.collective
    }

    pub fn summary(&self) -> FlitSummary {
        FlitSummary {
            last: self.ends_frame() & !self.header.notice,
            leg: self.header.leg,
            dest: self.header.dest,
            source: self.header.src,
            word: self.contents.word,
        }
    }
}

/// The output and the VC that a flit leaves a router by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub(super) struct Step {
    /// Numbered through the shard.
    pub output: u32,
    pub vc: u8,
    /// It leaves by no output.
    pub discards: bool,
    /// The bits of its stored word that are wrong.
    pub upsets: u8,
}

impl Step {
    #[inline(always)]
    pub fn output(self) -> usize {
        self.output as usize
    }
}
