//! The source's half: holds the frames for destinations that have had all that they allowed.

use super::{Notice, Scheduler};
use crate::engine::bits::low_bits;
use crate::engine::payload::{Part, Payload};
use crate::engine::{Beat, StreamPins};
use crate::model::adapter::Ingress;
use flitsmith_formats::{CongestionParams, HeaderValues, LEAST_WINDOW};
use flitsmith_formats::{RESERVE_FLITS, TRACKED_FLOWS, verdict};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Sending,
    /// It has asked for a notice.
    Asking,
    /// It has a grant whose time has not come.
    Waiting,
}

#[derive(Clone, Copy)]
struct Flow {
    dest: u32,
    quota: usize,
    phase: Phase,
    /// The last cycle of that phase, unless a notice comes.
    deadline: u64,
    is_paced: bool,
    /// It has begun a frame since it was last due to be replaced.
    is_referenced: bool,
}

impl Flow {
    fn is_held(&self) -> bool {
        self.phase == Phase::Waiting || self.quota < RESERVE_FLITS
    }
}

/// The beat that has been taken from the user.
struct Staged {
    beat: Beat,
    ordered: bool,
}

pub(in crate::model) struct Pacer {
    sizes: CongestionParams,
    payload: Payload,
    /// Only frames for these are tracked.
    endpoints: usize,
    flows: [Option<Flow>; TRACKED_FLOWS],
    were_held: [bool; TRACKED_FLOWS],
    hand: usize,
    window: usize,
    staged: Option<Staged>,
    /// Of the staged frame: its destination, and whether that was open when it was offered.
    dest: u32,
    passes: bool,
    /// The same for the frame that is being offered.
    is_admitted: bool,
    /// A frame is open on the user's side, and on the ingress's.
    is_entering: bool,
    is_leaving: bool,
}

impl Pacer {
    pub fn new(sizes: CongestionParams, payload: Payload, endpoints: usize) -> Self {
        Self {
            endpoints,
            sizes,
            payload,
            flows: [None; TRACKED_FLOWS],
            were_held: [false; TRACKED_FLOWS],
            hand: 0,
            window: LEAST_WINDOW,
            staged: None,
            dest: 0,
            passes: false,
            is_admitted: false,
            is_entering: false,
            is_leaving: false,
        }
    }

    fn find(&self, dest: u32) -> Option<usize> {
        self.flows.iter().position(|flow| flow.is_some_and(|it| it.dest == dest))
    }

    /// The destinations that it holds in the next cycle.
    pub fn held(&self) -> [Option<u32>; TRACKED_FLOWS] {
        self.flows.map(|flow| flow.filter(Flow::is_held).map(|it| it.dest))
    }

    /// Takes a cycle between the user's `pins` and the ingress, which `step` moves on. Says whether
    /// the scheduler's first notice has left.
    pub fn step(
        &mut self,
        now: u64,
        pins: &mut StreamPins,
        (ingress, scheduler): (&mut Ingress, &mut Scheduler),
        step: impl FnOnce(&mut Ingress, &mut StreamPins),
    ) -> bool {
        let (held, heard) = (self.held(), scheduler.heard.take());
        let own = self.staged.as_ref().and_then(|_| self.find(self.dest));
        let notice = scheduler.told.front().copied().filter(|_| !self.is_leaving);
        let may_go = self.is_leaving || self.passes || own.is_none_or(|at| held[at].is_none());
        let mut inner = StreamPins::default();
        if let Some(notice) = notice {
            (inner.offered, inner.ordered) = (Some(self.beat(notice, ingress)), true);
        } else if let Some(Staged { beat, ordered }) = self.staged.as_ref().filter(|_| may_go) {
            let flow = own.and_then(|at| self.flows[at]);
            let asks = beat.last && flow.is_some_and(|flow| self.is_due_to_ask(flow));
            let paced = flow.is_some_and(|flow| flow.is_paced);
            ingress.marks = HeaderValues { asks, paced, ..HeaderValues::default() };
            (inner.offered, inner.ordered) =
                (Some(Beat { peer: self.dest, ..beat.clone() }), *ordered);
        } else {
            ingress.marks = HeaderValues::default();
        }
        step(ingress, &mut inner);
        let sent = inner.offered.filter(|_| inner.fabric_ready && notice.is_none());

        let before = self.flows;
        self.expire(now);
        if let Some(Beat { last, .. }) = sent {
            match own.zip(own.and_then(|at| before[at])) {
                Some((at, old)) => self.charge(now, (at, old), ingress.marks.asks),
                None if self.is_leaving || self.dest as usize >= self.endpoints => {}
                None if heard.is_none() => self.open(now, &before),
                None => {}
            }
            (self.staged, self.is_leaving) = (None, !last);
        }
        heard.into_iter().for_each(|notice| self.hear(now, notice, &before));
        self.take(pins, &held);
        (pins.dropped, pins.held) = (inner.dropped, held.into_iter().flatten().collect());
        notice.is_some() && inner.fabric_ready
    }

    /// Takes the user's beat, if there is room for it.
    fn take(&mut self, pins: &mut StreamPins, held: &[Option<u32>; TRACKED_FLOWS]) {
        let were_held = std::mem::replace(&mut self.were_held, held.map(|it| it.is_some()));
        pins.fabric_ready = self.staged.is_none();
        let was_admitted = std::mem::take(&mut self.is_admitted);
        let Some(beat) = &pins.offered else { return };
        let is_closed =
            held.iter().zip(were_held).any(|(dest, was)| was && *dest == Some(beat.peer));
        if !pins.fabric_ready {
            self.is_admitted = was_admitted || !is_closed;
            return;
        } else if !self.is_entering {
            (self.dest, self.passes) = (beat.peer, was_admitted || !is_closed);
        }
        self.staged = Some(Staged { beat: beat.clone(), ordered: pins.ordered });
        self.is_entering = !beat.last;
    }

    /// The beat of a notice. What its data has no room for goes in the header.
    fn beat(&self, notice: Notice, ingress: &mut Ingress) -> Beat {
        let (word, bits) = (notice.packed(), self.payload.data_bits.min(self.sizes.notice_bits()));
        let spill = (word >> bits) as u32;
        ingress.marks = HeaderValues { notice: true, spill, ..HeaderValues::default() };
        let lane = |part, low, _| u64::from((part, low) == (Part::Data, 0)) * low_bits(word, bits);
        Beat { contents: self.payload.gather(lane), peer: notice.peer, last: true, error: false }
    }

    /// Whether a flow asks for a notice, if its next flit ends a frame.
    fn is_due_to_ask(&self, flow: Flow) -> bool {
        let least = if flow.is_paced { RESERVE_FLITS } else { self.window / 2 };
        flow.phase == Phase::Sending && flow.quota <= least
    }

    fn timeout(&self, now: u64) -> u64 {
        now + self.sizes.timeout() as u64
    }

    fn expire(&mut self, now: u64) {
        let deadline = self.timeout(now);
        for slot in self.flows.iter_mut().filter(|it| it.is_some_and(|it| it.deadline == now)) {
            let granted = slot.filter(|flow| flow.phase == Phase::Waiting);
            *slot = granted.map(|flow| Flow { phase: Phase::Sending, deadline, ..flow });
        }
    }

    /// Counts a flit of the flow that was `old` at the start of the cycle.
    fn charge(&mut self, now: u64, (at, old): (usize, Flow), asks: bool) {
        let deadline = self.timeout(now);
        let Some(flow) = &mut self.flows[at] else { return };
        flow.quota = flow.quota.saturating_sub((old.phase != Phase::Waiting).into());
        flow.is_referenced |= !self.is_leaving;
        if asks {
            (flow.phase, flow.deadline) = (Phase::Asking, deadline);
        }
    }

    /// Gives the staged frame the flow under the hand, unless that is still wanted.
    fn open(&mut self, now: u64, before: &[Option<Flow>]) {
        let at = self.advance_hand();
        if before[at].is_some_and(|it| it.is_paced || it.is_referenced || it.phase == Phase::Asking)
        {
            return self.flows[at].iter_mut().for_each(|flow| flow.is_referenced = false);
        }
        self.flows[at] = Some(Flow {
            dest: self.dest,
            quota: self.window - 1,
            phase: Phase::Sending,
            deadline: self.timeout(now),
            is_paced: false,
            is_referenced: false,
        });
    }

    fn advance_hand(&mut self) -> usize {
        let next = (self.hand + 1) % TRACKED_FLOWS;
        std::mem::replace(&mut self.hand, next)
    }

    fn hear(&mut self, now: u64, notice: Notice, before: &[Option<Flow>]) {
        let known = before.iter().position(|flow| flow.is_some_and(|it| it.dest == notice.peer));
        let (old, dest, is_paced) =
            (known.and_then(|at| before[at]), notice.peer, notice.is_grant());
        let (quota, phase, deadline) = (self.window, Phase::Sending, self.timeout(now));
        let mut flow = Flow { dest, quota, phase, deadline, is_paced, is_referenced: true };
        if !is_paced {
            let Some(at) = known else { return };
            let factor = if notice.verdict == verdict::GROW { 2 } else { 1 };
            (self.flows[at], self.window) =
                (Some(flow), self.sizes.most_window().min(factor * quota));
            return;
        }
        // A grant counts from one round trip after the asking, so that near and far senders fare alike.
        let asked_in =
            old.filter(|it| it.phase == Phase::Asking).map(|it| it.deadline - self.timeout(0));
        let start = asked_in.map_or(now, |cycle| now.max(cycle + self.sizes.round_trip as u64));
        flow.quota = (LEAST_WINDOW << notice.verdict) % (2 * self.sizes.most_window());
        (flow.phase, flow.deadline) = (Phase::Waiting, start + 1 + notice.delay as u64);
        if !old.is_some_and(|it| it.is_paced) {
            self.window = LEAST_WINDOW;
        }
        let is_free = |at: &usize| !before[*at].is_some_and(|it| it.is_paced);
        if let Some(at) = known.or_else(|| Some(self.advance_hand()).filter(is_free)) {
            self.flows[at] = Some(flow);
        }
    }
}
