//! Pipelined allocation: a queue is chosen in one cycle, asks in the next, and sends from the third.
//!
//! A cycle first takes the flits that were granted from their queues, so that what follows sees the
//! flits behind them. It charges their outputs last, as those show a change only in the next cycle.

use super::output::{Departure, Output, Owner};
use super::queue::Queue;
use super::watchdog::Claim;
use super::{Exits, Routers, pop, wins};
use flitsmith_formats::HOLD_FLITS;

/// Whether the head of a queue has a credit, and a VC that it may take now or, if it only is to be chosen,
/// in the next cycle. The flit that is leaving by its output may take a credit of any VC.
#[inline(always)]
fn could_go<const NOW: bool>(queue: &Queue, outputs: &[Output]) -> bool {
    let (step, output) = (queue.step, &outputs[queue.step.output()]);
    let Departure { is_moving, is_engaged, is_lingering } = output.departure;
    let (is_shut, owner) =
        if NOW { (is_engaged, Owner::Nobody) } else { (is_lingering, Owner::Holding) };
    let is_open =
        (output.credits(step.vc) > is_moving.into()) & !output.is_shut(step.vc) & !is_shut;
    let is_free = (output.vc(step.vc).owner <= owner) & !output.vc(step.vc).is_claimed;
    step.discards | (is_open & (queue.started | is_free))
}

impl Routers {
    pub(super) fn allocate_ahead<const PLAIN: bool>(&mut self, now: u64, exits: &mut impl Exits) {
        let admitted = self.admit(now);
        self.watch(now, |_, _, eligible_for| eligible_for == now);
        self.leave::<PLAIN>(now, exits);
        self.ask_and_choose::<PLAIN>(now);
        self.report(now);
        for (step, owner) in self.charges.drain(..) {
            let output = &mut self.outputs[step.output()];
            output.charge(step.vc, owner);
            output.departure = Departure::default();
        }
        for queue in admitted {
            let queue = &mut self.queues[queue];
            queue.started |= queue.after_pop != now + 1;
        }
        self.asking.retain(|at| {
            self.banks[at].run = 0;
            self.holding.insert_if(at, wins(&self.banks[at], &mut self.outputs));
            false
        });
    }

    /// The queues that get the VCs which their watchdogs have claimed.
    fn admit(&mut self, now: u64) -> Vec<usize> {
        let admits = |&Claim { column, queue, step }: &Claim| {
            let watchdog = &mut self.columns[column].watchdog;
            let is_admitted = self.queues[queue].is_waiting(now) && watchdog.free_for == now;
            if watchdog.claimed_for == now
                && self.outputs[step.output()].vc(step.vc).owner == Owner::Nobody
            {
                watchdog.free_for = now + 1;
            }
            watchdog.claimed_for = now + 1;
            is_admitted.then_some(queue)
        };
        self.claims.iter().filter_map(admits).collect()
    }

    /// Takes each granted flit from its queue, and holds the switch if the next of its frame may follow.
    #[inline(never)]
    fn leave<const PLAIN: bool>(&mut self, now: u64, exits: &mut impl Exits) {
        self.holding.retain(|at| {
            let bank = &mut self.banks[at];
            let (queue, run) = (&mut self.queues[bank.queue(bank.pick)], bank.run);
            let (step, last) = pop::<PLAIN>(now, (bank, queue), &mut self.owed, exits);
            let is_due = bank.is_shared & (usize::from(run) == HOLD_FLITS - 1);
            let continues = !queue.is_empty() & !last & !is_due & !step.discards;
            let (is_empty, streams) =
                (bank.is_empty::<PLAIN>(), continues & bank.sole::<PLAIN>().is_some());
            self.occupied.remove_if(at, is_empty);
            self.streaming.insert_if(at, streams);
            (bank.is_sending, bank.is_continuing) = (!is_empty & !streams, continues & !streams);
            (bank.run, bank.has_chosen) = (run.saturating_add(1), streams & queue.has_several());
            bank.candidate = if bank.has_chosen { bank.pick } else { bank.candidate };
            if step.discards {
                return false;
            }
            let output = &mut self.outputs[step.output()];
            let holds = continues & (output.credits(step.vc) > 1) & !output.is_shut(step.vc);
            let owner = if holds { Owner::Holding } else { Owner::Waiting };
            self.charges
                .push((step, if last | (holds & queue.last) { Owner::Nobody } else { owner }));
            output.departure = Departure {
                is_moving: true,
                is_engaged: !last & (continues | (run == 0)),
                is_lingering: continues & !queue.last & !output.is_claimed,
            };
            holds
        });
    }

    /// Each bank's candidate asks for its output if it can, and the bank chooses the one that asks next.
    #[inline(never)]
    fn ask_and_choose<const PLAIN: bool>(&mut self, now: u64) {
        let (banks, queues, outputs) =
            (&mut self.banks[..], &self.queues[..], &mut self.outputs[..]);
        self.occupied.for_each_but(&mut self.streaming, |at| {
            let bank = &mut banks[at];
            let sending = if bank.is_sending { bank.pick } else { u16::MAX };
            if !bank.is_continuing {
                let queue = &queues[bank.queue(bank.candidate)];
                (bank.pick, bank.offered) = (bank.candidate, queue.step);
                if !queue.is_empty() & could_go::<true>(queue, outputs) {
                    self.asking.insert_if(at, true);
                    if !queue.step.discards {
                        let rank = Self::rank::<PLAIN>(&self.columns, now, bank, bank.pick);
                        outputs[queue.step.output()].arbiter.request(bank.port, bank.is_link, rank);
                    }
                }
            }
            let contends = |index: u16, queue: &Queue| match index == sending {
                true => !bank.is_continuing | queue.has_several(),
                false => could_go::<false>(queue, outputs),
            };
            let (next, is_chosen) = match bank.sole::<PLAIN>() {
                Some(sole) => (sole, contends(sole, &queues[bank.queue(sole)])),
                None => {
                    let mut best = u32::MAX;
                    // The round robin counts down from the queue that sends or asks.
                    bank.for_each::<PLAIN>(
                        #[inline(always)]
                        |index| {
                            let queue = &queues[bank.queue(index)];
                            let rank = Self::rank::<PLAIN>(&self.columns, now, bank, index);
                            let order = u32::from(rank.unwrap_or(0)) << 19
                                | u32::from(index == sending) << 18
                                | u32::from(!queue.is_urgent) << 17
                                | u32::from(index >= bank.pick) << 16
                                | u32::from(!index);
                            best = best.min(if contends(index, queue) { order } else { u32::MAX });
                        },
                    );
                    (!(best as u16), best != u32::MAX)
                }
            };
            bank.candidate = if is_chosen { next } else { bank.candidate };
            (bank.has_chosen, bank.is_sending, bank.is_continuing) = (is_chosen, false, false);
        });
    }

    /// Tells each watchdog whether the queue that it visits next is eligible.
    #[inline(never)]
    fn report(&mut self, now: u64) {
        self.watched.for_each(|column| {
            let watchdog = &mut self.columns[column].watchdog;
            let next = &self.queues[watchdog.at];
            if !next.is_empty() {
                let is_eligible = !next.step.discards & could_go::<false>(next, &self.outputs);
                watchdog.eligible_for = now + u64::from(is_eligible);
            }
        });
    }
}
