//! Staged allocation: a queue is chosen in one cycle, asks in the next, and sends from the third.

use super::queues::Queue;
use super::watchdog::Waiting;
use super::{Exits, NEVER, Router, for_each};
use crate::model::flit::Step;
use flitsmith_formats::HOLD_FLITS;
use flitsmith_net::{Port, PortSet};

#[derive(Clone, Copy, Default)]
struct Requester {
    candidate: u16,
    /// A queue was eligible a cycle ago. If not, an arriving flit's becomes the candidate.
    has_chosen: bool,
    /// The queue that asked last, the one that has the grant, and the flits sent under that.
    asked: u16,
    granted: u16,
    run: usize,
    /// What it asks for in this cycle, if it does.
    wanted: Step,
}

pub(super) struct Stages {
    inputs: Vec<Requester>,
    /// The inputs from which a flit leaves in this cycle, and the outputs that they go to.
    leaving: PortSet,
    moving: PortSet,
    /// By output: the VC of the frame for which it was held.
    held_for: Vec<Option<u8>>,
    /// The cycles in which the watchdog learns that its queue was eligible, that it had a claim, and
    /// that the claimed VC was free.
    eligible_for: u64,
    claimed_for: u64,
    free_for: u64,
}

#[inline(never)]
pub(super) fn step(router: &mut Router, now: u64, claim: Option<Step>, exits: &mut impl Exits) {
    if let Some(mut stages) = router.staged.take() {
        stages.step(router, now, claim, exits);
        router.staged = Some(stages);
    }
}

impl Stages {
    pub fn new(radix: usize) -> Self {
        Self {
            inputs: vec![Requester::default(); radix],
            leaving: PortSet::default(),
            moving: PortSet::default(),
            held_for: vec![None; radix],
            eligible_for: NEVER,
            claimed_for: NEVER,
            free_for: NEVER,
        }
    }

    /// A flit has been stored in `queue`.
    pub fn hear_of(&mut self, port: Port, queue: usize) {
        let input = &mut self.inputs[port.index()];
        if !input.has_chosen {
            input.candidate = queue as u16;
        }
    }

    fn step(&mut self, router: &mut Router, now: u64, claim: Option<Step>, exits: &mut impl Exits) {
        let mut asking = PortSet::default();
        for_each(router.occupied, |port| {
            if let Some(step) = self.request(router, now, Port::at(port), claim) {
                (self.inputs[port].wanted, asking.0) = (step, asking.0 | 1 << port);
                if !step.discards {
                    router.request::<false>(now, port, self.inputs[port].asked, step.port);
                }
            }
        });
        let favoured = self.watch(router, now, claim);
        router.favour(favoured);

        let mut mid_frame = PortSet::default();
        self.moving = PortSet::default();
        for port in std::mem::take(&mut self.leaving).iter() {
            let input = &mut self.inputs[port.index()];
            let (step, last, could_follow) =
                router.send::<false>(now, port.index(), input.granted, claim, exits);
            input.run += 1;
            if step.discards {
                continue;
            }
            let holds = could_follow && input.run < HOLD_FLITS;
            self.held_for[step.port.index()] = holds.then_some(step.vc);
            if holds {
                self.leaving |= port.into();
                self.moving |= step.port.into();
            }
            if !last {
                mid_frame |= step.port.into();
            }
        }

        for port in asking.iter() {
            let Step { port: output, discards, .. } = self.inputs[port.index()].wanted;
            if discards {
                self.connect(port);
            } else if !mid_frame.contains(output)
                && router.outputs[output.index()].arbiter.grants(port.0, router.endpoints)
            {
                self.connect(port);
                self.moving |= output.into();
            }
        }
    }

    fn connect(&mut self, port: Port) {
        let input = &mut self.inputs[port.index()];
        (input.granted, input.run) = (input.asked, 0);
        self.leaving |= port.into();
    }

    /// Whether the head of a queue could leave in the next cycle, if its output is free by then.
    fn is_eligible(&self, router: &Router, queue: &Queue, claim: Option<Step>) -> bool {
        let Step { port, vc, discards, .. } = queue.step;
        let target = router.output_vcs[router.index(queue.step)];
        let is_open = target.credits > self.moving.contains(port).into()
            && !router.outputs[port.index()].blocked;
        let is_free = !target.busy || self.held_for[port.index()] == Some(vc);
        let is_claimed = claim.is_some_and(|claim| claim.has_exit_of(queue.step));
        discards || (is_open && (queue.started || (is_free && !is_claimed)))
    }

    /// Gives the step that an input asks for, and chooses its next candidate.
    fn request(
        &mut self,
        router: &mut Router,
        now: u64,
        port: Port,
        claim: Option<Step>,
    ) -> Option<Step> {
        let Requester { candidate, granted, .. } = self.inputs[port.index()];
        let sending = self.leaving.contains(port).then_some(usize::from(granted));
        let could_go =
            |index, queue: &Queue| sending != Some(index) && self.is_eligible(router, queue, claim);
        let is_free = sending.is_none_or(|index| router.queues.head_is_last(port.index(), index));
        let queue = router.queues.at(port.index(), candidate.into());
        let step = (is_free && !queue.is_empty() && could_go(candidate.into(), queue))
            .then_some(queue.step);
        let next =
            router.next_queue::<false>(now, port.index(), could_go).map(|index| index as u16);
        let input = &mut self.inputs[port.index()];
        (input.asked, input.has_chosen) = (candidate, next.is_some());
        if let Some(next) = next {
            input.candidate = next;
            router.inputs[port.index()].first = next + 1;
        }
        step
    }

    /// Steps the watchdog. Gives the queue that is to come first at its input, if there is one.
    fn watch(&mut self, router: &mut Router, now: u64, claim: Option<Step>) -> Option<usize> {
        let watchdog = router.watchdog.as_mut()?;
        watchdog.catch_up(now);
        let (at, eligible) = (watchdog.at, self.eligible_for == now);
        let waiting = router.waiting(now, at).map(|queue| Waiting { step: queue.step, eligible });
        let watchdog = router.watchdog.as_mut()?;
        watchdog.step(waiting);
        let next = &router.queues.all[watchdog.at];
        if !next.is_empty() && !next.step.discards && self.is_eligible(router, next, claim) {
            self.eligible_for = now + 1;
        }
        let claim = claim?;
        if waiting.is_some() && self.free_for == now {
            router.queues.all[at].started = true;
        }
        if self.claimed_for == now && !router.output_vcs[router.index(claim)].busy {
            self.free_for = now + 1;
        }
        self.claimed_for = now + 1;
        Some(at)
    }
}
