//! What a workload sends and receives.

use crate::check::envelope::Envelope;
use crate::engine::payload::{Contents, Payload};
use std::sync::Arc;

/// The bytes of one frame, with where they come from and go to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// The endpoint that sends it.
    pub source: usize,
    /// The endpoint that it is for. Multicast group g is the number of endpoints plus g; each member then
    /// gets a copy that names itself here.
    pub dest: usize,
    /// Its message class; 0 unless it is set.
    pub class: usize,
    /// It keeps its order among the ordered messages of its source, destination and class. That is
    /// so unless it is cleared, which leaves adaptive routing free to choose.
    pub ordered: bool,
    /// A number that the scoreboard carries for filler, which has no bytes to say what it is.
    pub(super) tag: u32,
    /// What it carries. When it arrives, these are read from the destination's stream.
    pub bytes: Vec<u8>,
    /// Its length in flits and the key of its bits, if it has those in place of bytes.
    pub(super) filler: Option<(u32, u64)>,
    /// The job that it is of, and the longer message that it is a frame of.
    pub(super) job: Option<u16>,
    pub(super) envelope: Option<Arc<Envelope>>,
}

impl Message {
    /// An ordered message in class 0.
    pub fn new(source: usize, dest: usize, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            source,
            dest,
            class: 0,
            ordered: true,
            tag: 0,
            bytes: bytes.into(),
            filler: None,
            job: None,
            envelope: None,
        }
    }

    /// The same with a length and no bytes, which is quicker to simulate. Its flits carry bits that
    /// follow from `seed`, and the scoreboard checks those.
    pub fn filler(source: usize, dest: usize, flits: u32, seed: u64) -> Self {
        Self { filler: Some((flits, seed)), ..Self::new(source, dest, Vec::new()) }
    }

    /// A message without bytes still takes one.
    #[inline]
    pub(super) fn flits(&self, payload: Payload) -> usize {
        let of_bytes = || self.bytes.len().div_ceil(payload.data_bits / 8).max(1);
        self.filler.map_or_else(of_bytes, |(flits, _)| flits as usize)
    }

    #[inline]
    pub(super) fn beat(&self, payload: Payload, index: u32) -> Contents {
        let of_bytes = || {
            let mut beats = self.bytes.chunks(payload.data_bits / 8);
            payload.pack(beats.nth(index as usize).unwrap_or_default())
        };
        self.filler.map_or_else(of_bytes, |(_, key)| payload.filler(key, index))
    }
}
