//! The stages between buses of different widths.

use super::pieces::{Piece, pieces};
use super::{BusModel, Command, Inputs, Outputs, Response, WriteBeat};
use flitsmith_formats::BusShape;
use std::collections::VecDeque;

/// What both kinds have.
#[derive(Default)]
struct Resizer {
    from: BusShape,
    to: BusShape,
    most_open: usize,
    /// The pieces of write data that are still to pass.
    writing: VecDeque<Piece>,
    /// The same for each read that has begun.
    reading: VecDeque<VecDeque<Piece>>,
}

impl Resizer {
    fn new(from: BusShape, to: BusShape, most_open: usize) -> Self {
        Self { from, to, most_open, ..Self::default() }
    }

    fn has_room(&self) -> bool {
        self.reading.len() < self.most_open
    }

    fn next_read(&self) -> Option<Piece> {
        self.reading.front()?.front().copied()
    }

    fn pass_read(&mut self) {
        self.reading.front_mut().map(VecDeque::pop_front);
        self.reading.retain(|pieces| !pieces.is_empty());
    }
}

pub(super) struct Upsizer {
    own: Resizer,
    aw: Option<Command>,
}

impl Upsizer {
    pub fn new(from: BusShape, to: BusShape, most_open: usize) -> Self {
        Self { own: Resizer::new(from, to, most_open), aw: None }
    }
}

impl BusModel for Upsizer {
    fn step(&mut self, &Inputs { from, to, .. }: &Inputs) -> Outputs {
        let (own, mut outputs) = (&mut self.own, Outputs::default());
        let (narrow, wide) = (own.from, own.to);
        outputs.from.aw_ready = self.aw.is_none() && own.writing.is_empty();
        outputs.from.w_ready = to.w_ready && !own.writing.is_empty();
        outputs.to.aw = self.aw;
        outputs.to.w = from.w.as_ref().zip(own.writing.front()).map(|(beat, piece)| {
            let byte = |at: usize| {
                let (value, is_written) = beat.bytes[at % narrow.bytes];
                (value, is_written && at - at % narrow.bytes == piece.lane(narrow, wide))
            };
            WriteBeat { bytes: (0..wide.bytes).map(byte).collect(), last: piece.ends_burst }
        });
        (outputs.from.b, outputs.to.b_ready) = (to.b.clone(), from.b_ready);
        self.aw.take_if(|_| to.aw_ready);
        if outputs.to.w.is_some() && to.w_ready {
            own.writing.pop_front();
        }
        if let Some(command) = from.aw.filter(|_| outputs.from.aw_ready) {
            (self.aw, own.writing) = (Some(command), pieces(&command, wide));
        }

        outputs.to.ar = from.ar.filter(|_| own.has_room());
        (outputs.from.ar_ready, outputs.to.r_ready) = (to.ar_ready && own.has_room(), from.r_ready);
        outputs.from.r = to.r.as_ref().zip(own.next_read()).map(|(beat, piece)| {
            let data = beat.data[piece.lane(narrow, wide)..][..narrow.bytes].into();
            Response { id: piece.id, data, ..*beat }
        });
        if outputs.from.r.is_some() && from.r_ready {
            own.pass_read();
        }
        own.reading.extend(outputs.to.ar.filter(|_| to.ar_ready).map(|it| pieces(&it, wide)));
        outputs
    }

    fn reset(&mut self) {
        *self = Self::new(self.own.from, self.own.to, self.own.most_open);
    }
}

#[derive(Default)]
pub(super) struct Downsizer {
    own: Resizer,
    /// The pieces of the write and of the read whose addresses are still to be counted, one a cycle.
    write_addresses: VecDeque<Piece>,
    read_addresses: VecDeque<Piece>,
    /// The last piece of each run of a write that has no answer yet.
    unanswered: VecDeque<Piece>,
    worst: u8,
    gathered: Option<Response>,
    b: Option<Response>,
    r: Option<Response>,
}

impl Downsizer {
    pub fn new(from: BusShape, to: BusShape, most_open: usize) -> Self {
        Self { own: Resizer::new(from, to, most_open), ..Self::default() }
    }

    fn write(&mut self, &Inputs { from, to, .. }: &Inputs, outputs: &mut Outputs) {
        let (own, narrow, wide) = (&mut self.own.writing, self.own.to, self.own.from);
        let has_room = self.unanswered.len() < self.own.most_open;
        let counted = self.write_addresses.front().copied().filter(|_| has_room);
        outputs.from.aw_ready = self.write_addresses.is_empty() && own.is_empty();
        outputs.from.w_ready = to.w_ready && own.front().is_some_and(|piece| piece.ends_beat);
        outputs.from.b = self.b.clone();
        outputs.to.aw = counted.and_then(|piece| piece.run);
        outputs.to.w = from.w.as_ref().zip(own.front()).map(|(beat, piece)| WriteBeat {
            bytes: beat.bytes[piece.lane(narrow, wide)..][..narrow.bytes].into(),
            last: piece.run.is_some(),
        });
        outputs.to.b_ready = self.b.is_none() && !self.unanswered.is_empty();

        self.b.take_if(|_| from.b_ready);
        if let Some(answer) = to.b.as_ref().filter(|_| outputs.to.b_ready) {
            self.worst = self.worst.max(answer.resp);
            if let Some(Piece { id, .. }) = self.unanswered.pop_front().filter(|it| it.ends_burst) {
                let resp = std::mem::take(&mut self.worst);
                self.b = Some(Response { id, resp, last: true, data: Vec::new() });
            }
        }
        if let Some(piece) = counted.filter(|piece| piece.run.is_none() || to.aw_ready) {
            self.write_addresses.pop_front();
            self.unanswered.extend(piece.run.map(|_| piece));
        }
        if outputs.to.w.is_some() && to.w_ready {
            own.pop_front();
        }
        if let Some(command) = from.aw.filter(|_| outputs.from.aw_ready) {
            *own = pieces(&command, narrow);
            self.write_addresses.clone_from(own);
        }
    }

    fn read(&mut self, &Inputs { from, to, .. }: &Inputs, outputs: &mut Outputs) {
        let (narrow, wide, next) = (self.own.to, self.own.from, self.own.next_read());
        outputs.from.ar_ready = self.read_addresses.is_empty() && self.own.has_room();
        outputs.from.r = self.r.clone();
        outputs.to.ar = self.read_addresses.front().and_then(|piece| piece.run);
        self.r.take_if(|_| from.r_ready);
        outputs.to.r_ready = next.is_some() && self.r.is_none();

        if let Some((beat, piece)) = to.r.as_ref().zip(next).filter(|_| outputs.to.r_ready) {
            let data = beat.data.repeat(wide.bytes / narrow.bytes);
            let whole = self.gathered.get_or_insert(Response { id: piece.id, data, ..*beat });
            whole.data[piece.lane(narrow, wide)..][..narrow.bytes].copy_from_slice(&beat.data);
            (whole.resp, whole.last) = (whole.resp.max(beat.resp), piece.ends_burst);
            self.r = self.gathered.take_if(|_| piece.ends_beat);
            self.own.pass_read();
        }
        if outputs.to.ar.is_none() || to.ar_ready {
            self.read_addresses.pop_front();
        }
        if let Some(command) = from.ar.filter(|_| outputs.from.ar_ready) {
            self.read_addresses = pieces(&command, narrow);
            self.own.reading.push_back(self.read_addresses.clone());
        }
    }
}

impl BusModel for Downsizer {
    fn step(&mut self, inputs: &Inputs) -> Outputs {
        let mut outputs = Outputs::default();
        self.write(inputs, &mut outputs);
        self.read(inputs, &mut outputs);
        outputs
    }

    fn reset(&mut self) {
        *self = Self::new(self.own.from, self.own.to, self.own.most_open);
    }
}
