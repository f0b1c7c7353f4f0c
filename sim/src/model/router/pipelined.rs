//! Pipelined allocation: a queue is chosen in one cycle, asks in the next, and sends from the third.
//!
//! A cycle first takes the flits that were granted from their queues, so that what follows sees the
//! flits behind them. It charges their outputs last, as those show a change only in the next cycle.

use super::Exits;
use super::column::{Column, Owner, for_each, half};
use super::queues::Queue;
use super::watchdog::Waiting;
use crate::model::flit::Step;
use flitsmith_formats::HOLD_FLITS;

/// What the flits that leave in one cycle mean for the others, as sets of ports.
#[derive(Default)]
struct Departures {
    /// The inputs that send, and those of them that have more of the same frame to send.
    sending: [u64; 2],
    continuing: [u64; 2],
    /// The outputs that take a flit, those that grant nobody now, and those that will not in the next
    /// cycle either.
    moving: [u64; 2],
    engaged: [u64; 2],
    lingering: [u64; 2],
}

#[inline(always)]
fn has<const PLAIN: bool>(set: [u64; 2], port: usize) -> bool {
    set[half::<PLAIN>(port)] >> (port % 64) & 1 == 1
}

#[inline(always)]
fn include<const PLAIN: bool>(set: &mut [u64; 2], port: usize, is_member: bool) {
    set[half::<PLAIN>(port)] |= u64::from(is_member) << (port % 64);
}

impl Column {
    #[inline(always)]
    pub(super) fn allocate_ahead<const PLAIN: bool>(
        &mut self,
        now: u64,
        claim: Option<Step>,
        exits: &mut impl Exits,
    ) {
        let cut = |[low, high]: [u64; 2]| [low, if PLAIN { 0 } else { high }];
        let claim = claim.filter(|_| !PLAIN);
        let sending = cut(std::mem::take(&mut self.holding));
        let (watched, is_admitted) = self.watch_ahead(now, claim);
        let mut gone = Departures { sending, ..Departures::default() };
        for_each(sending, |port| self.leave::<PLAIN>(now, port, claim, &mut gone, exits));

        let (mut asking, mut wanted, mut clashes) = ([0; 2], [0; 2], false);
        self.chosen = [0; 2];
        for_each(cut(self.occupied), |port| {
            if let Some(step) = self.ask::<PLAIN>(port, claim, &gone) {
                include::<PLAIN>(&mut asking, port, true);
                clashes |= has::<PLAIN>(wanted, step.port.index()) | step.discards;
                include::<PLAIN>(&mut wanted, step.port.index(), true);
            }
            self.choose::<PLAIN>(now, port, claim.zip(watched), &gone);
        });
        self.report::<PLAIN>(now, claim, &gone);

        for_each(sending, |port| {
            let (step, owner) = self.inputs[port].sent;
            if !step.discards {
                self.charge(step, owner);
            }
        });
        if let Some(at) = watched.filter(|_| is_admitted) {
            let (port, queue) = (at / self.queues.per_input, at % self.queues.per_input);
            let has_left =
                has::<PLAIN>(sending, port) && queue == usize::from(self.inputs[port].granted);
            self.queues.all[at].started |= !has_left;
        }
        for_each(if clashes { self.winners::<PLAIN>(now, asking) } else { asking }, |port| {
            let input = &mut self.inputs[port];
            input.run = 0;
            include::<PLAIN>(&mut self.holding, port, true);
            if !clashes {
                let output = &mut self.outputs[input.offered.port.index()];
                output.arbiter.grant_alone(port as u8, self.endpoints);
            }
        });
    }

    /// Takes a granted flit from its queue, and holds the switch if the next of its frame may follow.
    #[inline(always)]
    fn leave<const PLAIN: bool>(
        &mut self,
        now: u64,
        port: usize,
        claim: Option<Step>,
        gone: &mut Departures,
        exits: &mut impl Exits,
    ) {
        let (queue, run) = (self.inputs[port].pick, self.inputs[port].run);
        let (step, last, has_more) = self.pop::<PLAIN>(now, port, queue, exits);
        let is_due = self.watchdog.is_some() & (usize::from(run) == HOLD_FLITS - 1);
        let continues = has_more & !last & !is_due & !step.discards;
        let next_is_last = self.queues.at(port, queue.into()).last;
        let (exit, is_claimed) = (step.port.index(), claim.is_some_and(|it| it.port == step.port));
        let holds = continues && (self.credits(step) > 1) & !self.outputs[exit].blocked;
        let owner = match (last | (holds & next_is_last), holds) {
            (true, _) => Owner::Nobody,
            (false, true) => Owner::Holding,
            (false, false) => Owner::Waiting,
        };
        (self.inputs[port].sent, self.inputs[port].run) = ((step, owner), run.saturating_add(1));
        include::<PLAIN>(&mut self.holding, port, holds);
        include::<PLAIN>(&mut gone.continuing, port, continues);
        include::<PLAIN>(&mut gone.moving, exit, !step.discards);
        let is_engaged = !step.discards & !last & (continues | (run == 0));
        include::<PLAIN>(&mut gone.engaged, exit, is_engaged);
        include::<PLAIN>(&mut gone.lingering, exit, continues & !next_is_last & !is_claimed);
    }

    /// Whether the head of a queue has a credit, and a VC whose owner is at most `owner`. The flit that
    /// is leaving by its output may take a credit of any VC.
    #[inline(always)]
    fn could_go<const PLAIN: bool>(
        &self,
        queue: &Queue,
        claim: Option<Step>,
        moving: [u64; 2],
        (shut, owner): ([u64; 2], Owner),
    ) -> bool {
        let (step, exit) = (queue.step, queue.step.port.index());
        let is_open = (self.credits(step) > has::<PLAIN>(moving, exit).into())
            & !self.outputs[exit].blocked
            & !has::<PLAIN>(shut, exit);
        let is_free = (self.output_vcs[self.index(step)].owner <= owner)
            & !claim.is_some_and(|claim| claim.has_exit_of(step));
        step.discards | (is_open & (queue.started | is_free))
    }

    #[inline(always)]
    fn is_worth_choosing<const PLAIN: bool>(
        &self,
        queue: &Queue,
        claim: Option<Step>,
        gone: &Departures,
    ) -> bool {
        self.could_go::<PLAIN>(queue, claim, gone.moving, (gone.lingering, Owner::Holding))
    }

    /// Gives the step that an input's candidate asks for, if it can and its output listens.
    #[inline(always)]
    fn ask<const PLAIN: bool>(
        &mut self,
        port: usize,
        claim: Option<Step>,
        gone: &Departures,
    ) -> Option<Step> {
        if has::<PLAIN>(gone.continuing, port) {
            return None;
        }
        let candidate = self.inputs[port].candidate;
        let queue = self.queues.at(port, candidate.into());
        let asks = !queue.is_empty()
            && self.could_go::<PLAIN>(queue, claim, gone.moving, (gone.engaged, Owner::Nobody));
        (self.inputs[port].pick, self.inputs[port].offered) = (candidate, queue.step);
        asks.then_some(queue.step)
    }

    /// Chooses the queue that asks in the next cycle. `urgent` is the watchdog's claim and its queue.
    #[inline(always)]
    fn choose<const PLAIN: bool>(
        &mut self,
        now: u64,
        port: usize,
        urgent: Option<(Step, usize)>,
        gone: &Departures,
    ) {
        let (input, claim) = (&self.inputs[port], urgent.map(|(claim, _)| claim));
        let sending =
            if has::<PLAIN>(gone.sending, port) { input.granted.into() } else { usize::MAX };
        let contends = |index, queue: &Queue| {
            if index == sending {
                !has::<PLAIN>(gone.continuing, port) || queue.has_several()
            } else {
                self.is_worth_choosing::<PLAIN>(queue, claim, gone)
            }
        };
        let (next, is_chosen) = match self.queues.sole::<PLAIN>(port) {
            Some(sole) => (sole as u16, contends(sole, self.queues.at(port, sole))),
            None => {
                let mut best = u32::MAX;
                // The round robin counts down from the queue that sends or asks.
                self.queues.for_each::<PLAIN>(port, |index, queue| {
                    let at = port * self.queues.per_input + index;
                    let order = u32::from(self.rank::<PLAIN>(now, port, index)) << 19
                        | u32::from(index == sending) << 18
                        | u32::from(urgent.is_none_or(|(_, watched)| watched != at)) << 17
                        | u32::from(index >= input.pick.into()) << 16
                        | u32::from(!(index as u16));
                    best = best.min(if contends(index, queue) { order } else { u32::MAX });
                });
                (!(best as u16), best != u32::MAX)
            }
        };
        let input = &mut self.inputs[port];
        input.candidate = if is_chosen { next } else { input.candidate };
        include::<PLAIN>(&mut self.chosen, port, is_chosen);
    }

    /// Steps the watchdog. Gives the queue that it was visiting, and whether that gets the claimed VC.
    #[inline(always)]
    fn watch_ahead(&mut self, now: u64, claim: Option<Step>) -> (Option<usize>, bool) {
        let Some(watchdog) = self.watchdog.as_mut() else { return (None, false) };
        watchdog.catch_up(now);
        let (at, eligible) = (watchdog.at, self.sightings.eligible_for == now);
        let waiting = self.waiting(now, at).map(|queue| Waiting { step: queue.step, eligible });
        self.watchdog.iter_mut().for_each(|watchdog| watchdog.step(waiting));
        let Some(claim) = claim else { return (None, false) };
        let is_free = self.output_vcs[self.index(claim)].owner == Owner::Nobody;
        let is_admitted = waiting.is_some() && self.sightings.free_for == now;
        if self.sightings.claimed_for == now && is_free {
            self.sightings.free_for = now + 1;
        }
        self.sightings.claimed_for = now + 1;
        (Some(at), is_admitted)
    }

    /// Tells the watchdog whether the queue that it visits next is eligible.
    #[inline(always)]
    fn report<const PLAIN: bool>(&mut self, now: u64, claim: Option<Step>, gone: &Departures) {
        let Some(watchdog) = &self.watchdog else { return };
        let next = &self.queues.all[watchdog.at];
        if !next.is_empty()
            && !next.step.discards
            && self.is_worth_choosing::<PLAIN>(next, claim, gone)
        {
            self.sightings.eligible_for = now + 1;
        }
    }
}
