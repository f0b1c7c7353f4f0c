//! The adapters between an endpoint's streams and its router.

use super::Flit;
use super::routing::Routing;
use crate::checksum::Seal;
use crate::engine::{Beat, Pins};
use crate::payload::Payload;
use flitsmith_hdl::{FabricParams, Slots};
use smallvec::{SmallVec, smallvec};
use std::collections::VecDeque;

fn seal(params: &FabricParams) -> Option<Box<(Seal, Payload)>> {
    params.end_to_end.then(|| Box::new((Seal::default(), Payload::of(params))))
}

/// Holds one beat until its VC has a credit.
pub(super) struct Ingress {
    pub id: u32,
    credits: SmallVec<[u16; 8]>,
    most_credits: u16,
    /// The VC of the last frame that could take any.
    turn: usize,
    waiting: Option<Flit>,
    frame: Frame,
    dropped: bool,
    pub paused: bool,
    seal: Option<Box<(Seal, Payload)>>,
}

enum Frame {
    Between,
    /// With its header, and its destination's number.
    Sending(Flit, u32),
    Dropping,
}

impl Ingress {
    pub fn new(params: &FabricParams, id: u32, slots: Slots) -> Self {
        Self {
            id,
            credits: smallvec![slots.own as u16; slots.vcs],
            most_credits: slots.own as u16,
            turn: slots.vcs - 1,
            waiting: None,
            frame: Frame::Between,
            dropped: false,
            paused: false,
            seal: seal(params),
        }
    }

    pub fn refund(&mut self, vc: u8) {
        self.credits[usize::from(vc)] += 1;
    }

    pub fn could_send(&self) -> bool {
        self.waiting.is_some_and(|flit| self.credits[usize::from(flit.vc)] > 0)
    }

    pub fn is_mid_frame(&self) -> bool {
        !matches!(self.frame, Frame::Between)
    }

    pub fn is_settled(&self) -> bool {
        let has_all = self.credits.iter().all(|&credits| credits == self.most_credits);
        has_all && self.waiting.is_none() && !self.is_mid_frame()
    }

    /// Gives the flit that goes to the router in this cycle.
    #[inline(always)]
    pub fn step(&mut self, pins: &mut Pins, routing: &Routing, may_send: bool) -> Option<Flit> {
        let sent = self.waiting.take_if(|flit| may_send && self.credits[usize::from(flit.vc)] > 0);
        pins.fabric_ready = self.waiting.is_none() && (!self.paused || self.is_mid_frame());
        pins.dropped = std::mem::take(&mut self.dropped);
        if let Some(beat) = pins.offered.filter(|_| pins.fabric_ready) {
            self.take(beat, pins.ordered, routing);
        }
        sent.inspect(|flit| self.credits[usize::from(flit.vc)] -= 1)
    }

    fn take(&mut self, beat: Beat, ordered: bool, routing: &Routing) {
        if let Frame::Between = self.frame {
            let mut header = routing.header(self.id, beat.peer, ordered);
            if let Some(header) = header.as_mut().filter(|_| routing.is_adaptive() && !ordered) {
                let mut vcs =
                    (1..=self.credits.len()).map(|step| (self.turn + step) % self.credits.len());
                let free = vcs.find(|&vc| self.credits[vc] > 0);
                (self.turn, header.vc) = (free.unwrap_or(self.turn), free.unwrap_or(0) as u8);
            }
            self.frame = header.map_or(Frame::Dropping, |header| Frame::Sending(header, beat.peer));
            self.dropped = header.is_none();
        }
        if let Frame::Sending(header, dest) = self.frame {
            let Beat { word, last, .. } = beat;
            let check =
                self.seal.as_mut().map_or(0, |it| it.0.next(it.1, [self.id, dest], word, 0, last));
            self.waiting = Some(Flit { word, last, check, ..header });
        }
        if beat.last {
            self.frame = Frame::Between;
        }
    }
}

/// A queue, and the beat that the stream shows.
pub(super) struct Egress {
    id: u32,
    /// Each beat with the cycle from which it can be fetched.
    queue: VecDeque<(u64, Beat)>,
    shown: Option<Beat>,
    /// The last beat so far of the frame that is arriving.
    open: Option<Beat>,
    seal: Option<Box<(Seal, Payload)>>,
}

impl Egress {
    pub fn new(params: &FabricParams, id: u32) -> Self {
        Self { id, queue: VecDeque::new(), shown: None, open: None, seal: seal(params) }
    }

    #[inline(always)]
    pub fn store(&mut self, from_cycle: u64, flit: Flit) {
        let Flit { word, damage, last, src, .. } = flit;
        let check =
            self.seal.as_mut().map(|it| it.0.next(it.1, [src, self.id], word, damage, last));
        let (peer, was_damaged) = self.open.map_or((src, false), |beat| (beat.peer, beat.error));
        let error = was_damaged || flit.error || check.is_some_and(|check| check != flit.check);
        let beat = Beat { word, peer, last, is_altered: damage != 0, damage, error };
        self.open = (!last).then_some(beat);
        self.queue.push_back((from_cycle, beat));
    }

    /// Says whether a slot of the queue came free.
    #[inline(always)]
    pub fn step(&mut self, now: u64, pins: &mut Pins) -> bool {
        pins.shown = self.shown;
        if self.shown.is_some() && !pins.sink_ready {
            return false;
        }
        self.shown = self.queue.front().filter(|(from, _)| *from <= now).map(|(_, beat)| *beat);
        self.shown.is_some() && self.queue.pop_front().is_some()
    }
}
