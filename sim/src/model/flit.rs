//! A flit, and what a router works out for it.

use crate::damage::{Damage, Damages};
use crate::monitor::Glimpse;
use flitsmith_formats::HeaderValues;
use flitsmith_net::Port;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flit {
    /// See [`Payload`](crate::payload::Payload).
    pub word: u64,
    /// Its `via` is zero unless `leg` is outbound, and its `leg` is zero in all but a frame's first flit.
    pub header: HeaderValues,
    pub vc: u8,
    pub last: bool,

    /// It holds a [`Term`](super::Term).
    pub collective: bool,
    pub check: u32,
    pub damage: Damage,
}

impl Flit {
    /// Flips bits of its payload, which are counted as [`Damages`] counts them.
    pub fn flip(&mut self, bits: &[usize], damages: &mut Damages) {
        let (beat, check): (Vec<usize>, Vec<usize>) =
            bits.iter().partition(|&&bit| bit < damages.beat_bits());
        if self.collective {
            beat.iter()
                .filter(|&&bit| bit < damages.data_bits().min(64))
                .for_each(|bit| self.word ^= 1 << bit);
        } else {
            check.iter().for_each(|bit| self.check ^= 1 << (bit - damages.beat_bits()));
            self.damage = damages.with(self.damage, &beat);
        }
    }

    pub fn glimpse(&self) -> Glimpse {
        Glimpse {
            last: self.last && !self.collective,
            leg: self.header.leg,
            dest: self.header.dest,
        }
    }
}

/// The output and the VC that a flit leaves a router by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(4))]
pub(super) struct Step {
    pub port: Port,
    pub vc: u8,
    /// It leaves by no output.
    pub discards: bool,
    /// The bits of its stored word that are wrong.
    pub upsets: u8,
}

impl Step {
    pub fn has_exit_of(self, other: Self) -> bool {
        (self.port, self.vc) == (other.port, other.vc)
    }
}
