//! Stands in for the stages between an interface's 64 bits and a fabric of another width. It keeps their
//! rate, and not their cycles.

use crate::engine::payload::Payload;
use crate::engine::rdma::Datum;
use crate::engine::{Beat, StreamPins};
use flitsmith_formats::rdma::WORD_BYTES;
use std::collections::VecDeque;

/// Some bytes of one frame.
#[derive(Default)]
struct Bytes {
    bytes: VecDeque<u8>,
    peer: u32,
    has_end: bool,
    is_damaged: bool,
}

impl Bytes {
    /// Whether it takes more before it can give a beat of so many bytes.
    fn wants(&self, width: usize) -> bool {
        !self.has_end && self.bytes.len() < width
    }

    /// Gives such a beat, and whether it ends the frame.
    fn take(&mut self, width: usize) -> Option<(Vec<u8>, bool)> {
        let count = (!self.wants(width)).then_some(width.min(self.bytes.len()))?;
        let last = self.has_end && count == self.bytes.len();
        self.has_end &= !last;
        Some((self.bytes.drain(..count).collect(), last))
    }
}

/// One message class of one endpoint.
#[derive(Default)]
pub(super) struct Gearbox {
    leaving: Bytes,
    arriving: Bytes,
    offered: Option<Beat>,
    shown: Option<Datum>,
}

fn datum(bytes: impl IntoIterator<Item = u8>, last: bool, error: bool, peer: u32) -> Datum {
    let data = (0..).step_by(8).zip(bytes).map(|(low, byte)| u64::from(byte) << low).sum();
    Datum { data, last, error, peer }
}

impl Gearbox {
    /// Sets the fabric's inputs for a cycle, from the interface's outputs.
    pub fn drive(
        &mut self,
        payload: Payload,
        (sent, is_ready): (Option<Datum>, bool),
        pins: &mut StreamPins,
    ) {
        if payload.data_bits == 8 * WORD_BYTES {
            let beat = |it: Datum| Beat {
                contents: payload.pack(&it.data.to_le_bytes()),
                peer: it.peer,
                last: it.last,
                error: false,
            };
            (pins.offered, pins.sink_ready) = (sent.map(beat), is_ready);
        } else {
            (pins.offered, pins.sink_ready) =
                (self.offered.clone(), self.arriving.wants(2 * WORD_BYTES));
        }
    }

    /// Takes the fabric's outputs of that cycle. Gives the interface's inputs: whether its word is taken,
    /// and the word that it is shown.
    pub fn sample(
        &mut self,
        payload: Payload,
        (sent, is_ready): (Option<Datum>, bool),
        pins: &StreamPins,
    ) -> (bool, Option<Datum>) {
        let width = payload.data_bits / 8;
        if width == WORD_BYTES {
            let word = |it: &Beat| Datum {
                data: it.contents.word,
                last: it.last,
                error: it.error,
                peer: it.peer,
            };
            return (pins.fabric_ready, pins.shown.as_ref().map(word));
        }
        let (leaving, arriving) = (&mut self.leaving, &mut self.arriving);
        let takes = leaving.wants(width);
        if let Some(word) = sent.filter(|_| takes) {
            leaving.bytes.extend(word.data.to_le_bytes());
            (leaving.peer, leaving.has_end) = (word.peer, word.last);
        }
        if let Some(beat) = pins.shown.as_ref().filter(|_| pins.sink_ready) {
            arriving.bytes.extend(payload.unpack(&beat.contents));
            (arriving.peer, arriving.has_end, arriving.is_damaged) =
                (beat.peer, beat.last, beat.error);
        }
        (takes, self.advance(payload, pins.fabric_ready, is_ready))
    }

    fn advance(&mut self, payload: Payload, is_taken: bool, is_ready: bool) -> Option<Datum> {
        let (leaving, arriving, offered) =
            (&mut self.leaving, &mut self.arriving, &mut self.offered);
        if is_taken || offered.is_none() {
            let beat = |(bytes, last): (Vec<u8>, _)| (payload.pack(&bytes), last);
            let next = leaving.take(payload.data_bits / 8).map(beat);
            *offered = next.map(|(contents, last)| Beat {
                contents,
                peer: leaving.peer,
                last,
                error: false,
            });
        }
        let shown = self.shown;
        if is_ready || shown.is_none() {
            let next = arriving.take(WORD_BYTES);
            self.shown =
                next.map(|(bytes, last)| datum(bytes, last, arriving.is_damaged, arriving.peer));
        }
        shown
    }
}
