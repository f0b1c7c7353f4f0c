//! Single-cycle allocation: a flit leaves its queue in the cycle that it asks.

use super::output::{Output, Owner};
use super::queue::Queue;
use super::watchdog::Claim;
use super::{Exits, Routers, pop, wins};
use flitsmith_formats::HOLD_FLITS;

#[inline(always)]
fn is_eligible(now: u64, queue: &Queue, outputs: &[Output]) -> bool {
    let (step, output) = (queue.step, &outputs[queue.step.output()]);
    let is_open =
        (output.credits(step.vc) != 0) & (output.held_in != now) & !output.is_shut(step.vc);
    let is_free = (output.vc(step.vc).owner == Owner::Nobody) & !output.vc(step.vc).is_claimed;
    step.discards | (is_open & (queue.started | is_free))
}

impl Routers {
    #[inline(never)]
    pub(super) fn allocate_at_once(&mut self, now: u64, exits: &mut impl Exits) {
        self.offer(now);
        self.watch(now, |queue, outputs, _| {
            !queue.step.discards && is_eligible(now, queue, outputs)
        });
        for &Claim { queue, step, .. } in &self.claims {
            let is_free = self.outputs[step.output()].vc(step.vc).owner == Owner::Nobody;
            let queue = &mut self.queues[queue];
            queue.started |= is_free && queue.is_waiting(now);
        }
        self.asking
            .for_each(|at| self.holding.insert_if(at, wins(&self.banks[at], &mut self.outputs)));
        self.take(now, exits);
        self.asking.retain(|_| false);
        // A claim also puts its queue first at its input.
        for &Claim { column, queue, .. } in &self.claims {
            let banks = &mut self.banks[self.columns[column].banks.clone()];
            let bank = &mut banks[banks.partition_point(|bank| bank.queue(0) <= queue) - 1];
            bank.first = (queue - bank.queue(0)) as u16;
        }
    }

    /// Each bank that does not hold the switch offers one of its eligible queues: the first in its round
    /// robin among those of the best message class.
    fn offer(&mut self, now: u64) {
        self.occupied.for_each(|at| {
            let (bank, mut best) = (&mut self.banks[at], u32::MAX);
            if self.holding.has(at) {
                return;
            }
            let rank = |bank: &_, index| Self::rank::<false>(&self.columns, now, bank, index);
            bank.for_each::<false>(|index| {
                let order = u32::from(rank(bank, index).unwrap_or(0)) << 17
                    | u32::from(index < bank.first) << 16
                    | u32::from(index);
                let contends = is_eligible(now, &self.queues[bank.queue(index)], &self.outputs);
                best = best.min(if contends { order } else { u32::MAX });
            });
            if best != u32::MAX {
                (bank.pick, bank.offered) =
                    (best as u16, self.queues[bank.queue(best as u16)].step);
                self.asking.insert_if(at, true);
                if !bank.offered.discards {
                    let arbiter = &mut self.outputs[bank.offered.output()].arbiter;
                    arbiter.request(bank.port, bank.is_link, rank(bank, bank.pick));
                }
            }
        });
    }

    /// Sends each flit that has the switch, and holds the switch if the next may follow.
    fn take(&mut self, now: u64, exits: &mut impl Exits) {
        self.holding.retain(|at| {
            let bank = &mut self.banks[at];
            let queue = &mut self.queues[bank.queue(bank.pick)];
            let run = bank.run * u8::from(bank.after_grant == now);
            let (step, last) = pop::<false>(now, (bank, queue), &mut self.owed, exits);
            self.occupied.remove_if(at, bank.is_empty::<false>());
            let was_held = !self.asking.has(at);
            (bank.first, bank.run) =
                if was_held { (bank.first, run + 1) } else { (bank.pick + 1, 0) };
            bank.after_grant = now + 1;
            if step.discards {
                return false;
            }
            let output = &mut self.outputs[step.output()];
            output.charge(step.vc, if last { Owner::Nobody } else { Owner::Waiting });
            let is_open =
                !output.is_shut(step.vc) & !output.is_claimed & (output.credits(step.vc) != 0);
            let may_hold = bank.is_shared & (usize::from(run) != HOLD_FLITS - 2);
            let holds = !queue.is_empty() & !last & is_open & may_hold;
            output.held_in = if holds { now + 1 } else { output.held_in };
            holds
        });
    }
}
