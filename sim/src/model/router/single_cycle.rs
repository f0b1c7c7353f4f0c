//! Single-cycle allocation: a flit leaves its queue in the cycle that it asks.

use super::Exits;
use super::column::{Column, Input, Owner, for_each, half};
use super::queues::Queue;
use super::watchdog::Waiting;
use crate::model::flit::Step;
use flitsmith_formats::HOLD_FLITS;

impl Column {
    #[inline(always)]
    pub(super) fn allocate_at_once<const PLAIN: bool>(
        &mut self,
        now: u64,
        claim: Option<Step>,
        exits: &mut impl Exits,
    ) {
        let cut = |[low, high]: [u64; 2]| [low, if PLAIN { 0 } else { high }];
        let claim = claim.filter(|_| !PLAIN);
        let held = cut(std::mem::take(&mut self.holding));
        // The other inputs that offer a flit, the outputs that they ask for, and whether two ask for one.
        let (mut offering, mut wanted, mut clashes) = ([0; 2], [0; 2], 0);
        for_each(cut([0, 1].map(|word| self.occupied[word] & !held[word])), |port| {
            if let Some(step) = self.offer::<PLAIN>(now, port, claim) {
                let (word, bit) = (half::<PLAIN>(step.port.index()), 1u64 << (step.port.0 % 64));
                offering[half::<PLAIN>(port)] |= 1 << (port % 64);
                clashes |= wanted[word] & bit | u64::from(step.discards);
                wanted[word] |= bit;
            }
        });
        let favoured = self.watch(now, claim);
        if clashes != 0 {
            offering = self.winners::<PLAIN>(now, offering);
        }
        for_each(held, |port| self.take::<PLAIN, true>(now, port, claim, exits));
        for_each(offering, |port| {
            if clashes == 0 {
                let output = &mut self.outputs[self.inputs[port].offered.port.index()];
                output.arbiter.grant_alone(port as u8, self.endpoints);
            }
            self.take::<PLAIN, false>(now, port, claim, exits);
        });
        self.favour(favoured);
    }

    #[inline(always)]
    fn is_eligible(&self, now: u64, queue: &Queue, claim: Option<Step>) -> bool {
        let (target, output) =
            (self.output_vcs[self.index(queue.step)], &self.outputs[queue.step.port.index()]);
        let is_claimed = claim.is_some_and(|claim| claim.has_exit_of(queue.step));
        let is_open =
            (target.credits | output.shared != 0) & (output.held_in != now) & !output.blocked;
        queue.step.discards
            | (is_open & (queue.started | ((target.owner == Owner::Nobody) & !is_claimed)))
    }

    /// Picks the queue that an input offers, and gives the step of its head.
    #[inline(always)]
    fn offer<const PLAIN: bool>(
        &mut self,
        now: u64,
        port: usize,
        claim: Option<Step>,
    ) -> Option<Step> {
        let test = |_, queue: &Queue| self.is_eligible(now, queue, claim);
        let pick = match self.queues.sole::<PLAIN>(port) {
            Some(sole) => test(sole, self.queues.at(port, sole)).then_some(sole)?,
            None => self.next_queue::<PLAIN>(now, port, test)?,
        };
        let (step, input) = (self.queues.at(port, pick).step, &mut self.inputs[port]);
        (input.pick, input.offered) = (pick as u16, step);
        Some(step)
    }

    /// Puts a queue first at its input.
    #[inline(always)]
    fn favour(&mut self, queue: Option<usize>) {
        if let Some(queue) = queue {
            self.inputs[queue / self.queues.per_input].first =
                (queue % self.queues.per_input) as u16;
        }
    }

    /// Of an input's queues that have a flit and pass `test`, the first in its round robin among those
    /// of the best message class.
    #[inline(always)]
    fn next_queue<const PLAIN: bool>(
        &self,
        now: u64,
        port: usize,
        test: impl Fn(usize, &Queue) -> bool,
    ) -> Option<usize> {
        let first = usize::from(self.inputs[port].first);
        let mut best = u32::MAX;
        self.queues.for_each::<PLAIN>(port, |index, queue| {
            let order = u32::from(self.rank::<PLAIN>(now, port, index)) << 17
                | u32::from(index < first) << 16
                | index as u32;
            best = best.min(if test(index, queue) { order } else { u32::MAX });
        });
        (best != u32::MAX).then_some(best as u16 as usize)
    }

    /// Steps the watchdog. Gives the queue that is to come first at its input, if there is one.
    #[inline(always)]
    fn watch(&mut self, now: u64, claim: Option<Step>) -> Option<usize> {
        let watchdog = self.watchdog.as_mut()?;
        watchdog.catch_up(now);
        let at = watchdog.at;
        let waiting = self.waiting(now, at).map(|queue| Waiting {
            step: queue.step,
            eligible: !queue.step.discards && self.is_eligible(now, queue, claim),
        });
        if waiting.is_some()
            && claim.is_some_and(|step| self.output_vcs[self.index(step)].owner == Owner::Nobody)
        {
            self.queues.all[at].started = true;
        }
        self.watchdog.as_mut()?.step(waiting);
        claim.map(|_| at)
    }

    /// Sends the flit that an input offers, or that the switch is `HELD` for, and holds the switch if
    /// the next may follow.
    #[inline(always)]
    fn take<const PLAIN: bool, const HELD: bool>(
        &mut self,
        now: u64,
        port: usize,
        claim: Option<Step>,
        exits: &mut impl Exits,
    ) {
        let Input { pick, run, first, after_grant, .. } = self.inputs[port];
        let run = run * u8::from(after_grant == now);
        let (step, last, has_more) = self.pop::<PLAIN>(now, port, pick, exits);
        let could_follow = !step.discards && {
            self.charge(step, if last { Owner::Nobody } else { Owner::Waiting });
            let is_free = !self.outputs[step.port.index()].blocked
                & claim.is_none_or(|claim| claim.port != step.port);
            has_more & !last & is_free & (self.credits(step) != 0)
        };
        let input = &mut self.inputs[port];
        (input.first, input.run) = if HELD { (first, run + 1) } else { (pick + 1, 0) };
        let holds = could_follow & self.watchdog.is_some() & (usize::from(run) != HOLD_FLITS - 2);
        self.holding[half::<PLAIN>(port)] |= u64::from(holds) << (port % 64);
        let output = &mut self.outputs[step.port.index()];
        output.held_in = if holds { now + 1 } else { output.held_in };
    }
}
