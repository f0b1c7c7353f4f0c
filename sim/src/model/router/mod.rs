//! One router: its credits, and the allocation of its switch.

mod queues;
mod staged;
mod watchdog;

use super::flit::{Flit, Step};
use flitsmith_hdl::{FabricParams, HOLD_FLITS, NodeParams, TRANSIT_PASSES};
use flitsmith_net::{Port, PortSet};
use queues::{Queue, Queues};
use std::ops::Range;
use watchdog::{Waiting, Watchdog};

const NEVER: u64 = u64::MAX;

/// A flit that leaves its queue. It carries its new VC.
pub(super) struct Departure {
    pub input: Port,
    pub input_vc: u8,
    /// `None` if it is discarded.
    pub output: Option<Port>,
    pub upsets: u8,
    pub flit: Flit,
}

#[derive(Clone)]
struct Input {
    /// The queues that come first in the round robin.
    ahead: Range<u16>,
    /// The queue that it offers in this cycle, which is the one that it offered last if it holds.
    pick: u16,
    /// The cycle after its last grant, and the queue that had that.
    after_grant: (u64, u16),
    /// The cycle for which an output holds the switch for it.
    holds_in: u64,
    /// The cycle after the last in which it held, and how many it had held in a row.
    run: (u64, u8),
}

#[derive(Clone)]
struct Output {
    requests: u128,
    held_in: u64,
    /// The input that comes first in the round robin of the endpoints, and in that of the links.
    first: [u8; 2],
    /// How often the endpoints have been passed over since one of them won.
    passed: u8,
    /// The most credits that a VC has of its own, and those that any may spend.
    most_own: u16,
    shared: u16,
    /// Its link layer can take no more.
    blocked: bool,
    /// Its VCs, and all the credits that it can have.
    vcs: u8,
    slots: u16,
}

#[derive(Clone, Copy)]
struct OutputVc {
    credits: u16,
    /// A frame has it.
    busy: bool,
}

pub(super) struct Router {
    vcs: usize,
    voq: bool,
    endpoints: u32,
    /// The inputs that have a flit.
    occupied: PortSet,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    queues: Queues,
    /// By port, then VC.
    output_vcs: Vec<OutputVc>,
    /// Only with several queues an input, as is the holding of the switch.
    watchdog: Option<Watchdog>,
    staged: Option<Box<staged::Stages>>,
}

impl Router {
    pub fn new(fabric: &FabricParams, node: &NodeParams, first_cycle: u64) -> Self {
        let (radix, vcs, queues) = (node.radix(), fabric.vcs, fabric.queues(node));
        let output = |port| {
            let all = fabric.output_slots(node, port);
            let (most_own, shared) = (all.own as u16, all.shared as u16);
            let (vcs, slots) = (all.vcs as u8, all.total() as u16);
            let blocked =
                port >= node.endpoints && node.links[port - node.endpoints].retry.is_some();
            Output {
                requests: 0,
                first: [0; 2],
                passed: 0,
                held_in: NEVER,
                most_own,
                shared,
                blocked,
                vcs,
                slots,
            }
        };
        let outputs: Vec<_> = (0..radix).map(output).collect();
        let output_vc = |k: usize| OutputVc { credits: outputs[k / vcs].most_own, busy: false };
        let input = Input {
            ahead: 0..0,
            pick: 0,
            after_grant: (NEVER, 0),
            holds_in: NEVER,
            run: (NEVER, 0),
        };
        Self {
            vcs,
            voq: fabric.voq,
            staged: fabric.pipeline.is_staged.then(|| Box::new(staged::Stages::new(radix))),
            endpoints: node.endpoints as u32,
            occupied: PortSet::default(),
            inputs: vec![input; radix],
            queues: Queues::new(radix, queues),
            output_vcs: (0..radix * vcs).map(output_vc).collect(),
            outputs,
            watchdog: (queues > 1)
                .then(|| Watchdog::new(radix * queues, node.patience(), first_cycle)),
        }
    }

    fn index(&self, step: Step) -> usize {
        step.port.index() * self.vcs + usize::from(step.vc)
    }

    #[inline]
    pub fn store(&mut self, port: Port, flit: Flit, step: Step) {
        let vc = usize::from(flit.vc);
        let queue = if self.voq { vc * self.outputs.len() + step.port.index() } else { vc };
        self.queues.push(port.index(), queue, flit, step);
        self.occupied |= port.into();
        if let Some(stages) = &mut self.staged {
            stages.hear_of(port, queue);
        }
    }

    /// A credit refills its VC's own slots first, so a frame under way always has one coming.
    #[inline]
    pub fn refund(&mut self, port: Port, vc: u8) {
        let index = self.index(Step { port, vc, ..Step::default() });
        let (output, target) = (&mut self.outputs[port.index()], &mut self.output_vcs[index]);
        if target.credits < output.most_own {
            target.credits += 1;
        } else {
            output.shared += 1;
        }
    }

    pub fn block(&mut self, port: Port, blocked: bool) {
        self.outputs[port.index()].blocked = blocked;
    }

    /// Whether some VC of an output has no credit, and whether all its credits are in.
    pub fn credit_state(&self, port: usize) -> (bool, bool) {
        let output = &self.outputs[port];
        let own =
            self.output_vcs[port * self.vcs..][..output.vcs.into()].iter().map(|vc| vc.credits);
        let is_stalled = output.shared == 0 && own.clone().any(|credits| credits == 0);
        (is_stalled, own.sum::<u16>() + output.shared == output.slots)
    }

    #[inline]
    pub fn step(&mut self, now: u64, mut depart: impl FnMut(Departure)) {
        let claim = self.watchdog.as_ref().and_then(|watchdog| watchdog.claim);
        if self.occupied.is_empty() && claim.is_none() {
            return;
        }
        if let Some(mut stages) = self.staged.take() {
            stages.step(self, now, claim, depart);
            self.staged = Some(stages);
            return;
        }
        let (mut wanted, mut discarding) = (PortSet::default(), PortSet::default());
        for port in self.occupied.iter() {
            match self.offer(now, port.index(), claim) {
                Some(step) if step.discards => discarding |= port.into(),
                Some(step) => {
                    self.outputs[step.port.index()].requests |= 1 << port.0;
                    wanted |= step.port.into();
                }
                None => {}
            }
        }
        let favoured = self.watch(now, claim);
        wanted.iter().for_each(|output| depart(self.grant(now, output, claim)));
        discarding.iter().for_each(|input| depart(self.take(now, input).0));
        self.favour(favoured);
    }

    /// Puts a queue first at its input.
    fn favour(&mut self, queue: Option<usize>) {
        if let Some(queue) = queue {
            let index = (queue % self.queues.per_input) as u16;
            self.inputs[queue / self.queues.per_input].ahead = index..index + 1;
        }
    }

    #[inline]
    fn is_eligible(&self, now: u64, queue: &Queue, claim: Option<Step>) -> bool {
        let (target, output) =
            (self.output_vcs[self.index(queue.step)], &self.outputs[queue.step.port.index()]);
        let is_claimed = claim.is_some_and(|claim| claim.has_exit_of(queue.step));
        let is_open =
            (target.credits | output.shared != 0) & (output.held_in != now) & !output.blocked;
        queue.step.discards | (is_open & (queue.started | (!target.busy & !is_claimed)))
    }

    /// Picks the queue that an input offers, and gives the step of its head.
    #[inline]
    fn offer(&mut self, now: u64, port: usize, claim: Option<Step>) -> Option<Step> {
        if self.inputs[port].holds_in != now {
            self.inputs[port].pick =
                self.next_queue(port, |_, queue| self.is_eligible(now, queue, claim))? as u16;
        }
        Some(self.queues.at(port, self.inputs[port].pick.into()).step)
    }

    /// The first queue in an input's round robin that has a flit and passes `test`.
    #[inline]
    fn next_queue(&self, port: usize, test: impl Fn(usize, &Queue) -> bool) -> Option<usize> {
        let (ahead, count) = (&self.inputs[port].ahead, self.queues.per_input);
        let find = |range| self.queues.find(port, range, &test);
        let (start, end) = (ahead.start.into(), ahead.end.into());
        find(start..end).or_else(|| find(0..if end == count { start } else { count }))
    }

    /// A queue, counting port by port, if it has a head flit and did not lose one a cycle ago.
    #[inline]
    fn waiting(&self, now: u64, at: usize) -> Option<&Queue> {
        let (queue, count) = (&self.queues.all[at], self.queues.per_input);
        let is_new = || self.inputs[at / count].after_grant == (now, (at % count) as u16);
        (!queue.is_empty() && !is_new()).then_some(queue)
    }

    /// Steps the watchdog. Gives the queue that is to come first at its input, if there is one.
    fn watch(&mut self, now: u64, claim: Option<Step>) -> Option<usize> {
        let watchdog = self.watchdog.as_mut()?;
        watchdog.catch_up(now);
        let at = watchdog.at;
        let waiting = self.waiting(now, at).map(|queue| Waiting {
            step: queue.step,
            eligible: !queue.step.discards && self.is_eligible(now, queue, claim),
        });
        if waiting.is_some() && claim.is_some_and(|step| !self.output_vcs[self.index(step)].busy) {
            self.queues.all[at].started = true;
        }
        self.watchdog.as_mut()?.step(waiting);
        claim.map(|_| at)
    }

    #[inline]
    fn arbitrate(&mut self, port: Port) -> Port {
        let output = &mut self.outputs[port.index()];
        let requests = std::mem::take(&mut output.requests);
        let from_links = requests & u128::MAX.checked_shl(self.endpoints).unwrap_or(0);
        let from_endpoints = requests ^ from_links;
        let is_for_link =
            from_links != 0 && (from_endpoints == 0 || usize::from(output.passed) < TRANSIT_PASSES);
        let group = if is_for_link { from_links } else { from_endpoints };
        let first = &mut output.first[usize::from(is_for_link)];
        let ahead = group & u128::MAX.checked_shl((*first).into()).unwrap_or(0);
        let winner = if ahead != 0 { ahead } else { group }.trailing_zeros();
        *first = winner as u8 + 1;
        output.passed = if is_for_link { output.passed + u8::from(from_endpoints != 0) } else { 0 };

        Port(winner as u8)
    }

    #[inline]
    fn grant(&mut self, now: u64, port: Port, claim: Option<Step>) -> Departure {
        let winner = self.arbitrate(port);
        let (mut departure, step, continues) = self.take(now, winner);
        let may_hold = self.pass(&mut departure, step, claim);
        if self.watchdog.is_some() && continues && may_hold {
            (self.inputs[winner.index()].holds_in, self.outputs[port.index()].held_in) =
                (now + 1, now + 1);
        }
        departure
    }

    /// Gives a flit its output VC and a credit, and says whether the output could take another.
    #[inline]
    fn pass(&mut self, departure: &mut Departure, step: Step, claim: Option<Step>) -> bool {
        let port = step.port;
        let output = &mut self.outputs[port.index()];
        let target = &mut self.output_vcs[port.index() * self.vcs + usize::from(step.vc)];
        *(if target.credits > 0 { &mut target.credits } else { &mut output.shared }) -= 1;
        target.busy = !departure.flit.last;
        let is_free = !output.blocked && claim.is_none_or(|claim| claim.port != port);
        (departure.output, departure.flit.vc) = (Some(port), step.vc);
        is_free && target.credits | output.shared != 0
    }

    /// Takes the head flit of a queue, and says whether its frame's next flit is behind it.
    #[inline]
    fn pop(&mut self, now: u64, port: Port, queue: u16) -> (Departure, Step, bool) {
        let (flit, step, has_more) = self.queues.pop(port.index(), queue.into());
        if !has_more && !self.queues.has_flit(port.index()) {
            self.occupied.0 &= !(1 << port.0);
        }
        self.inputs[port.index()].after_grant = (now + 1, queue);
        let (input_vc, upsets) = (flit.vc, step.upsets);
        (
            Departure { input: port, input_vc, output: None, upsets, flit },
            step,
            has_more && !flit.last,
        )
    }

    /// Takes the flit that an input offers, and says whether the next may follow under a hold.
    #[inline]
    fn take(&mut self, now: u64, port: Port) -> (Departure, Step, bool) {
        let (departure, step, continues) = self.pop(now, port, self.inputs[port.index()].pick);
        let input = &mut self.inputs[port.index()];
        let run = if input.run.0 == now { input.run.1 } else { 0 };
        match input.holds_in == now {
            true => input.run = (now + 1, run + 1),
            false => input.ahead = input.pick + 1..self.queues.per_input as u16,
        }
        (departure, step, continues && usize::from(run) != HOLD_FLITS - 2)
    }
}
