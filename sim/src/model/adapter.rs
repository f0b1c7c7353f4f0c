//! The adapters between an endpoint's streams and its router.

use super::Flit;
use super::routing::Routing;
use crate::engine::checksum::FrameCrc;
use crate::engine::{Beat, StreamPins};
use flitsmith_formats::{FabricParams, HeaderValues, NodeParams};
use smallvec::{SmallVec, smallvec};
use std::collections::VecDeque;

/// Holds one beat until its VC has a credit.
pub(super) struct Ingress {
    pub id: u32,
    credits: SmallVec<[u16; 8]>,
    most_credits: u16,
    /// The credits that a frame needs to begin, and that the next flit needs.
    to_begin: u16,
    needed: u16,
    /// The VC of the last frame that could take any.
    turn: usize,
    waiting: Option<Flit>,
    /// The same for a multicast group. The flits that its frame may still have.
    copied: Option<Flit>,
    room: usize,
    frame: Frame,
    dropped: bool,
    /// It would have taken a beat in its last step, and was offered none.
    pub is_unfed: bool,
    /// What congestion control puts in the header of the beat that is offered.
    pub marks: HeaderValues,
    pub paused: bool,
    pub isolated: bool,
    crc: Option<Box<FrameCrc>>,
}

enum Frame {
    Between,
    /// With its header, its VC, and its destination's number.
    Sending(HeaderValues, u8, u32),
    /// For this multicast group, with its number.
    Copying(u8, u32),
    Dropping,
}

impl Ingress {
    pub fn new(params: &FabricParams, id: u32, node: &NodeParams) -> Self {
        let slots = params.ingress_slots(node);
        let to_begin = params.injection_limit(node).map_or(1, |limit| slots.own - limit) as u16;
        Self {
            id,
            credits: smallvec![slots.own as u16; slots.vcs],
            most_credits: slots.own as u16,
            to_begin,
            needed: to_begin,
            turn: slots.vcs - 1,
            waiting: None,
            copied: None,
            room: 0,
            frame: Frame::Between,
            dropped: false,
            is_unfed: false,
            marks: HeaderValues::default(),
            paused: false,
            isolated: false,
            crc: FrameCrc::new(params).map(Box::new),
        }
    }

    pub fn refund(&mut self, vc: u8) {
        self.credits[usize::from(vc)] += 1;
    }

    pub fn could_send(&self) -> bool {
        self.waiting.as_ref().is_some_and(|flit| self.credits[usize::from(flit.vc)] >= self.needed)
    }

    pub fn is_mid_frame(&self) -> bool {
        matches!(self.frame, Frame::Sending(..) | Frame::Copying(..))
    }

    /// The group of the flit that waits for the multicast engine.
    pub fn offered_group(&self) -> Option<u8> {
        self.copied.as_ref().map(|flit| flit.group)
    }

    pub fn take_copied(&mut self) -> Option<Flit> {
        self.copied.take()
    }

    pub fn is_settled(&self) -> bool {
        let has_all = self.credits.iter().all(|&credits| credits == self.most_credits);
        has_all && self.waiting.is_none() && self.copied.is_none() && !self.is_mid_frame()
    }

    /// `send` takes the flit that goes to the router in this cycle, if there is one.
    #[inline(always)]
    pub fn step(
        &mut self,
        pins: &mut StreamPins,
        routing: &Routing,
        may_send: bool,
        send: impl FnOnce(&Flit),
    ) {
        let can_go = |flit: &&Flit| may_send && self.credits[usize::from(flit.vc)] >= self.needed;
        let sent_on =
            self.waiting.as_ref().filter(can_go).inspect(|flit| send(flit)).map(|flit| flit.vc);
        if let Some(flit) = self.waiting.take_if(|_| sent_on.is_some()) {
            self.needed = if flit.last { self.to_begin } else { 1 };
        }
        pins.fabric_ready = self.waiting.is_none()
            && self.copied.is_none()
            && !(self.paused && matches!(self.frame, Frame::Between));
        pins.dropped = std::mem::take(&mut self.dropped);
        self.is_unfed = pins.fabric_ready && pins.offered.is_none();
        if self.isolated && pins.fabric_ready && self.is_mid_frame() {
            self.marks = HeaderValues::default();
            self.hold(&Beat { last: true, error: true, ..Beat::default() });
            (self.frame, self.dropped) = (Frame::Dropping, true);
        }
        if let Some(beat) = pins.offered.as_ref().filter(|_| pins.fabric_ready) {
            self.take(beat, pins.ordered, routing);
        }
        // A new frame chooses its VC by the credits from before this cycle's flit.
        sent_on.into_iter().for_each(|vc| self.credits[usize::from(vc)] -= 1);
    }

    fn take(&mut self, beat: &Beat, ordered: bool, routing: &Routing) {
        if let Frame::Between = self.frame
            && let Some((group, most_flits)) = routing.group(beat.peer).filter(|_| !self.isolated)
        {
            (self.frame, self.room) = (Frame::Copying(group, beat.peer), most_flits);
        } else if let Frame::Between = self.frame {
            let mut header = (!self.isolated && (self.marks.notice || routing.receives(beat.peer)))
                .then(|| routing.header(self.id, beat.peer, ordered));
            if let Some(header) = header.as_mut().filter(|_| routing.is_adaptive() && !ordered) {
                let mut vcs =
                    (1..=self.credits.len()).map(|step| (self.turn + step) % self.credits.len());
                let free = vcs.find(|&vc| self.credits[vc] >= self.to_begin);
                (self.turn, header.vc) = (free.unwrap_or(self.turn), free.unwrap_or(0) as u8);
            }
            self.dropped = header.is_none() && !self.marks.notice;
            self.frame =
                header.map_or(Frame::Dropping, |it| Frame::Sending(it.header, it.vc, beat.peer));
        }
        self.hold(beat);
        if beat.last {
            self.frame = Frame::Between;
        }
    }

    /// Makes a beat the waiting flit, unless its frame is being dropped.
    #[inline(always)]
    fn hold(&mut self, &Beat { ref contents, last, error, .. }: &Beat) {
        if let Frame::Sending(header, vc, dest) = self.frame {
            let check = self.crc.as_mut().map_or(0, |it| it.next([self.id, dest], contents, last));
            let (contents, header) = (
                contents.clone(),
                HeaderValues {
                    error,
                    dest: header.dest,
                    src: header.src,
                    ordered: header.ordered,
                    ..self.marks
                },
            );
            self.waiting =
                Some(Flit { contents, header, vc, last, check, collective: false, group: 0 });
        } else if let Frame::Copying(group, dest) = self.frame {
            self.room -= 1;
            let is_cut = self.room == 0 && !last;
            let header =
                HeaderValues { error: error || is_cut, src: self.id, ..HeaderValues::default() };
            let (contents, last) = (contents.clone(), last || is_cut);
            let check = self.crc.as_mut().map_or(0, |it| it.next([self.id, dest], &contents, last));
            self.copied = Some(Flit { contents, header, last, check, group, ..Flit::default() });
            if is_cut {
                (self.frame, self.dropped) = (Frame::Dropping, true);
            }
        }
    }
}

/// A queue, and the beat that the stream shows.
pub(super) struct Egress {
    /// The destination that the end-to-end CRC covers.
    pub id: u32,
    /// Each beat with the cycle from which it can be fetched.
    queue: VecDeque<(u64, Beat)>,
    shown: Option<Beat>,
    /// The stream shows the front of the queue.
    is_short: bool,
    /// The cycles that a beat saves as there is no queue.
    saved: u64,
    /// The source of the frame that is arriving, and whether it is damaged so far.
    open: Option<(u32, bool)>,
    pub isolated: bool,
    /// The source of the frame that the sink has had a part of.
    partial: Option<u32>,
    /// The rest of a frame is discarded; the frame of this source has yet to be closed.
    skipping: bool,
    unclosed: Option<u32>,
    /// The last cycle in which it discarded the end of a frame.
    pub dropped_in: Option<u64>,
    crc: Option<Box<FrameCrc>>,
}

impl Egress {
    pub fn new(params: &FabricParams, id: u32, is_always_ready: bool) -> Self {
        Self {
            id,
            queue: VecDeque::new(),
            shown: None,
            is_short: params.has_short_egress,
            saved: is_always_ready.into(),
            open: None,
            isolated: false,
            partial: None,
            skipping: false,
            unclosed: None,
            dropped_in: None,
            crc: FrameCrc::new(params).map(Box::new),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, from_cycle: u64, flit: &Flit) {
        let Flit { ref contents, last, header: HeaderValues { src, .. }, .. } = *flit;
        let check = self.crc.as_mut().map(|it| it.next([src, self.id], contents, last));
        let (peer, was_damaged) = self.open.unwrap_or((src, false));
        let error =
            was_damaged || flit.header.error || check.is_some_and(|check| check != flit.check);
        self.open = (!last).then_some((peer, error));
        self.queue.push_back((
            from_cycle - self.saved,
            Beat { contents: contents.clone(), peer, last, error },
        ));
    }

    pub fn is_showing(&self) -> bool {
        self.shown.is_some()
    }

    fn is_refused(&self, pins: &StreamPins) -> bool {
        self.shown.is_some() && !pins.sink_ready
    }

    /// Says whether a slot of the queue came free.
    #[inline(always)]
    pub fn step(&mut self, now: u64, pins: &mut StreamPins) -> bool {
        if self.isolated || self.skipping || self.unclosed.is_some() {
            pins.shown.clone_from(&self.shown);
            return self.discard(now, pins);
        } else if self.shown.is_none() && self.queue.is_empty() {
            pins.shown = None;
            return false;
        } else if self.is_short {
            let front = self.queue.front().filter(|(from, _)| *from <= now);
            pins.shown = front.map(|(_, beat)| beat.clone());
            return pins.sink_ready && self.pop(now).is_some();
        } else if self.is_refused(pins) {
            pins.shown.clone_from(&self.shown);
            return false;
        }
        let next = self.pop(now);
        pins.shown = std::mem::replace(&mut self.shown, next);
        self.shown
            .as_ref()
            .inspect(|beat| self.partial = (!beat.last).then_some(beat.peer))
            .is_some()
    }

    #[inline(always)]
    fn pop(&mut self, now: u64) -> Option<Beat> {
        self.queue.front().filter(|(from, _)| *from <= now)?;
        self.queue.pop_front().map(|(_, beat)| beat)
    }

    /// A step while the endpoint is isolated, or has yet to get over that.
    #[inline(never)]
    fn discard(&mut self, now: u64, pins: &StreamPins) -> bool {
        if !self.is_refused(pins) {
            self.shown = self.unclosed.take().map(|peer| Beat {
                peer,
                last: true,
                error: true,
                ..Beat::default()
            });
        }
        let Some(beat) = (self.isolated || self.skipping).then(|| self.pop(now)).flatten() else {
            return false;
        };
        self.unclosed = self.partial.take().or(self.unclosed);
        (self.skipping, self.dropped_in) = (!beat.last, beat.last.then_some(now));
        true
    }
}
