//! The adapters between an endpoint's streams and its router.

use super::Flit;
use super::routing::Routing;
use crate::engine::{Beat, Pins};
use flitsmith_hdl::Slots;
use std::collections::VecDeque;

/// Holds one beat until its VC has a credit.
pub(super) struct Ingress {
    id: u32,
    credits: Vec<u16>,
    /// The VC of the last frame that could take any.
    turn: usize,
    waiting: Option<Flit>,
    frame: Frame,
    dropped: bool,
}

enum Frame {
    Between,
    /// With its header.
    Sending(Flit),
    Dropping,
}

impl Ingress {
    pub fn new(id: u32, slots: Slots) -> Self {
        let credits = vec![slots.own as u16; slots.vcs];
        Self {
            id,
            credits,
            turn: slots.vcs - 1,
            waiting: None,
            frame: Frame::Between,
            dropped: false,
        }
    }

    pub fn refund(&mut self, vc: u8) {
        self.credits[usize::from(vc)] += 1;
    }

    /// Gives the flit that goes to the router in this cycle.
    pub fn step(&mut self, pins: &mut Pins, routing: &Routing) -> Option<Flit> {
        let has_credit = |vc: &usize| self.credits[*vc] > 0;
        let after = |step| (self.turn + step) % self.credits.len();
        let is_free = routing.is_adaptive() && !pins.ordered && pins.offered.is_some();
        let any_vc = is_free.then(|| (1..=self.credits.len()).map(after).find(has_credit));
        let sent = self.waiting.take_if(|flit| self.credits[usize::from(flit.vc)] > 0);
        if let Some(flit) = sent {
            self.credits[usize::from(flit.vc)] -= 1;
        }
        pins.fabric_ready = self.waiting.is_none();
        pins.dropped = std::mem::take(&mut self.dropped);
        let Some(beat) = pins.offered.filter(|_| pins.fabric_ready) else { return sent };
        if let Frame::Between = self.frame {
            self.frame = routing
                .header(self.id, beat.peer, pins.ordered)
                .map_or(Frame::Dropping, Frame::Sending);
            if let (Frame::Sending(header), Some(vc)) = (&mut self.frame, any_vc) {
                self.turn = vc.unwrap_or(self.turn);
                header.vc = vc.unwrap_or(0) as u8;
            }
            self.dropped = matches!(self.frame, Frame::Dropping);
        }
        if let Frame::Sending(header) = self.frame {
            self.waiting = Some(Flit { word: beat.word, last: beat.last, ..header });
        }
        if beat.last {
            self.frame = Frame::Between;
        }
        sent
    }
}

/// A queue, and the beat that the stream shows.
#[derive(Default)]
pub(super) struct Egress {
    /// Each beat with the cycle from which it can be fetched.
    queue: VecDeque<(u64, Beat)>,
    shown: Option<Beat>,
}

impl Egress {
    pub fn store(&mut self, from_cycle: u64, flit: Flit) {
        let beat = Beat { word: flit.word, peer: flit.src, last: flit.last, intact: true };
        self.queue.push_back((from_cycle, beat));
    }

    /// Says whether a slot of the queue came free.
    pub fn step(&mut self, now: u64, pins: &mut Pins) -> bool {
        pins.shown = self.shown;
        if self.shown.is_some() && !pins.sink_ready {
            return false;
        }
        self.shown = self.queue.front().filter(|(from, _)| *from <= now).map(|(_, beat)| *beat);
        self.shown.is_some() && self.queue.pop_front().is_some()
    }
}
