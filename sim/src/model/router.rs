//! One router: its credits, and the allocation of its switch.

use super::flit::{Flit, Step};
use super::queues::{Queue, Queues};
use super::watchdog::{Waiting, Watchdog};
use flitsmith_hdl::{FabricParams, HOLD_FLITS, NodeParams, Slots, TRANSIT_PASSES};
use flitsmith_net::{Port, PortSet};
use std::ops::Range;

const NEVER: u64 = u64::MAX;

/// A flit that won the switch. It carries its new VC.
pub(super) struct Departure {
    pub input: Port,
    pub input_vc: u8,
    pub output: Port,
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
}

impl Router {
    pub fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let (radix, vcs, queues) = (node.radix(), fabric.vcs, fabric.queues(node));
        let output = |port| {
            let Slots { own, shared, .. } = fabric.output_slots(node, port);
            let (most_own, shared) = (own as u16, shared as u16);
            Output { requests: 0, first: [0; 2], passed: 0, held_in: NEVER, most_own, shared }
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
            endpoints: node.endpoints as u32,
            occupied: PortSet::default(),
            inputs: vec![input; radix],
            queues: Queues::new(radix, queues),
            output_vcs: (0..radix * vcs).map(output_vc).collect(),
            outputs,
            watchdog: (queues > 1).then(|| Watchdog::new(radix * queues, node.patience())),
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
    }

    /// A credit refills its VC's own slots first, so a frame under way always has one coming.
    #[inline]
    pub fn refund(&mut self, port: Port, vc: u8) {
        let index = self.index(Step { port, vc });
        let (output, target) = (&mut self.outputs[port.index()], &mut self.output_vcs[index]);
        if target.credits < output.most_own {
            target.credits += 1;
        } else {
            output.shared += 1;
        }
    }

    #[inline]
    pub fn step(&mut self, now: u64, mut depart: impl FnMut(Departure)) {
        let claim = self.watchdog.as_ref().and_then(|watchdog| watchdog.claim);
        if self.occupied.is_empty() && claim.is_none() {
            return;
        }
        let mut wanted = PortSet::default();
        for port in self.occupied.iter() {
            if let Some(output) = self.offer(now, port.index(), claim) {
                self.outputs[output.index()].requests |= 1 << port.0;
                wanted |= output.into();
            }
        }
        let favoured = self.watch(now, claim);
        wanted.iter().for_each(|output| depart(self.grant(now, output, claim)));
        if let Some(queue) = favoured {
            let index = (queue % self.queues.per_input) as u16;
            self.inputs[queue / self.queues.per_input].ahead = index..index + 1;
        }
    }

    #[inline]
    fn is_eligible(&self, now: u64, queue: &Queue, claim: Option<Step>) -> bool {
        let (target, output) =
            (self.output_vcs[self.index(queue.step)], &self.outputs[queue.step.port.index()]);
        (target.credits | output.shared != 0)
            & (output.held_in != now)
            & (queue.started | (!target.busy & (claim != Some(queue.step))))
    }

    /// Picks the queue that an input offers, and gives the output that it asks for.
    #[inline]
    fn offer(&mut self, now: u64, port: usize, claim: Option<Step>) -> Option<Port> {
        let (input, count) = (&self.inputs[port], self.queues.per_input);
        let mut pick = input.pick.into();
        if input.holds_in != now {
            let find = |range| self.queues.find(port, range, |q| self.is_eligible(now, q, claim));
            let (start, end) = (input.ahead.start.into(), input.ahead.end.into());
            pick =
                find(start..end).or_else(|| find(0..if end == count { start } else { count }))?;
        }
        self.inputs[port].pick = pick as u16;
        Some(self.queues.all[port * count + pick].step.port)
    }

    /// Steps the watchdog. Gives the queue that is to come first at its input, if there is one.
    fn watch(&mut self, now: u64, claim: Option<Step>) -> Option<usize> {
        let watchdog = self.watchdog.as_mut()?;
        watchdog.catch_up(now);
        let (at, count) = (watchdog.at, self.queues.per_input);
        let queue = &self.queues.all[at];
        let is_new = || self.inputs[at / count].after_grant == (now, (at % count) as u16);
        let waiting = (!queue.is_empty() && !is_new())
            .then(|| Waiting { step: queue.step, eligible: self.is_eligible(now, queue, claim) });
        if waiting.is_some() && claim.is_some_and(|step| !self.output_vcs[self.index(step)].busy) {
            self.queues.all[at].started = true;
        }
        self.watchdog.as_mut()?.step(waiting);
        claim.map(|_| at)
    }

    #[inline]
    fn grant(&mut self, now: u64, port: Port, claim: Option<Step>) -> Departure {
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

        let input = &mut self.inputs[winner as usize];
        let (flit, step, has_more) = self.queues.pop(winner as usize, input.pick.into());
        if !has_more && !self.queues.has_flit(winner as usize) {
            self.occupied.0 &= !(1 << winner);
        }
        let target = &mut self.output_vcs[port.index() * self.vcs + usize::from(step.vc)];
        *(if target.credits > 0 { &mut target.credits } else { &mut output.shared }) -= 1;
        target.busy = !flit.last;

        let run = if input.run.0 == now { input.run.1 } else { 0 };
        match input.holds_in == now {
            true => input.run = (now + 1, run + 1),
            false => input.ahead = input.pick + 1..self.queues.per_input as u16,
        }
        input.after_grant = (now + 1, input.pick);
        let continues = !flit.last && has_more && usize::from(run) != HOLD_FLITS - 2;
        let is_claimed = claim.is_some_and(|claim| claim.port == port);
        let has_credit = target.credits | output.shared != 0;
        if self.watchdog.is_some() && continues && has_credit && !is_claimed {
            (input.holds_in, output.held_in) = (now + 1, now + 1);
        }
        let (input, input_vc) = (Port(winner as u8), flit.vc);
        Departure { input, input_vc, output: port, flit: Flit { vc: step.vc, ..flit } }
    }
}
