//! One router: its queues, its credits, and the allocation of its switch.

use super::flit::{Flit, Step};
use super::watchdog::{Waiting, Watchdog};
use flitsmith_hdl::{EJECTION_FLITS, FabricParams, HOLD_FLITS, NodeParams};
use flitsmith_net::{Port, PortSet};
use std::collections::VecDeque;

const NEVER: u64 = u64::MAX;

/// A flit that won the switch. It carries its new VC.
pub(super) struct Departure {
    pub input: Port,
    pub input_vc: u8,
    pub output: Port,
    pub flit: Flit,
}

#[derive(Clone, Default)]
struct Queue {
    flits: VecDeque<(Flit, Step)>,
    /// The frame at the head has its output VC.
    started: bool,
}

#[derive(Clone)]
struct Input {
    /// A bit for each VC: it has a flit; it comes first in the round robin.
    occupied: u32,
    ahead: u32,
    /// The VC that it offers in this cycle, which is the one that it offered last if it holds.
    pick: u8,
    /// The cycle after its last grant, and the VC that had that.
    after_grant: (u64, u8),
    /// The cycle for which an output holds the switch for it.
    holds_in: u64,
    /// The cycle after the last in which it held, and how many it had held in a row.
    run: (u64, usize),
}

#[derive(Clone)]
struct Output {
    requests: u128,
    /// The input that comes first in the round robin.
    first: u32,
    held_in: u64,
}

#[derive(Clone, Copy)]
struct OutputVc {
    credits: u16,
    /// A frame has it.
    busy: bool,
}

pub(super) struct Router {
    vcs: usize,
    /// The inputs that have a flit.
    occupied: PortSet,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    /// By port, then VC.
    queues: Vec<Queue>,
    output_vcs: Vec<OutputVc>,
    /// Only with several VCs, as is the holding of the switch.
    watchdog: Option<Watchdog>,
}

impl Router {
    pub fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let (radix, vcs) = (node.radix(), fabric.vcs);
        let output_vc = |index| {
            let port = index / vcs;
            let slots =
                if port < node.endpoints { EJECTION_FLITS } else { node.buffer_flits(port) };
            OutputVc { credits: slots as u16, busy: false }
        };
        let input = Input {
            occupied: 0,
            ahead: 0,
            pick: 0,
            after_grant: (NEVER, 0),
            holds_in: NEVER,
            run: (NEVER, 0),
        };
        Self {
            vcs,
            occupied: PortSet::default(),
            inputs: vec![input; radix],
            outputs: vec![Output { requests: 0, first: 0, held_in: NEVER }; radix],
            queues: vec![Queue::default(); radix * vcs],
            output_vcs: (0..radix * vcs).map(output_vc).collect(),
            watchdog: (vcs > 1).then(|| Watchdog::new(radix * vcs, node.patience())),
        }
    }

    fn index(&self, port: Port, vc: u8) -> usize {
        port.index() * self.vcs + usize::from(vc)
    }

    pub fn store(&mut self, port: Port, flit: Flit, step: Step) {
        let index = self.index(port, flit.vc);
        self.queues[index].flits.push_back((flit, step));
        self.inputs[port.index()].occupied |= 1 << flit.vc;
        self.occupied |= port.into();
    }

    pub fn refund(&mut self, port: Port, vc: u8) {
        let index = self.index(port, vc);
        self.output_vcs[index].credits += 1;
    }

    pub fn step(&mut self, now: u64, departures: &mut Vec<Departure>) {
        let claim = self.watchdog.as_ref().and_then(|watchdog| watchdog.claim);
        if self.occupied.is_empty() && claim.is_none() {
            return;
        }
        let mut wanted = PortSet::default();
        for port in self.occupied.iter() {
            if let Some(output) = self.offer(now, port, claim) {
                self.outputs[output.index()].requests |= 1 << port.0;
                wanted |= output.into();
            }
        }
        let favoured = self.watch(now, claim);
        departures.extend(wanted.iter().map(|output| self.grant(now, output, claim)));
        if let Some(queue) = favoured {
            self.inputs[queue / self.vcs].ahead = 1 << (queue % self.vcs);
        }
    }

    fn is_eligible(&self, now: u64, queue: &Queue, claim: Option<Step>) -> bool {
        let step = queue.flits[0].1;
        let target = self.output_vcs[self.index(step.port, step.vc)];
        target.credits > 0
            && self.outputs[step.port.index()].held_in != now
            && (queue.started || (!target.busy && claim != Some(step)))
    }

    /// Picks the VC that an input offers, and gives the output that it asks for.
    fn offer(&mut self, now: u64, port: Port, claim: Option<Step>) -> Option<Port> {
        let input = &self.inputs[port.index()];
        let mut pick = input.pick;
        if input.holds_in != now {
            let order =
                ones(input.occupied & input.ahead).chain(ones(input.occupied & !input.ahead));
            pick = { order }
                .find(|&vc| self.is_eligible(now, &self.queues[self.index(port, vc)], claim))?;
        }
        self.inputs[port.index()].pick = pick;
        Some(self.queues[self.index(port, pick)].flits[0].1.port)
    }

    /// Steps the watchdog. Gives the queue that is to come first at its input, if there is one.
    fn watch(&mut self, now: u64, claim: Option<Step>) -> Option<usize> {
        let watchdog = self.watchdog.as_mut()?;
        watchdog.catch_up(now);
        let at = watchdog.at;
        let queue = &self.queues[at];
        let is_new = self.inputs[at / self.vcs].after_grant == (now, (at % self.vcs) as u8);
        let waiting = queue.flits.front().filter(|_| !is_new);
        let waiting = waiting
            .map(|&(_, step)| Waiting { step, eligible: self.is_eligible(now, queue, claim) });
        if waiting.is_some()
            && claim.is_some_and(|c| !self.output_vcs[self.index(c.port, c.vc)].busy)
        {
            self.queues[at].started = true;
        }
        self.watchdog.as_mut()?.step(waiting);
        claim.map(|_| at)
    }

    fn grant(&mut self, now: u64, port: Port, claim: Option<Step>) -> Departure {
        let output = &mut self.outputs[port.index()];
        let requests = std::mem::take(&mut output.requests);
        let ahead = requests & u128::MAX.checked_shl(output.first).unwrap_or(0);
        let winner = if ahead != 0 { ahead } else { requests }.trailing_zeros();
        output.first = winner + 1;

        let input = &mut self.inputs[winner as usize];
        let queue = &mut self.queues[winner as usize * self.vcs + usize::from(input.pick)];
        let (flit, step) = queue.flits.pop_front().expect("it was offered");
        queue.started = !flit.last;
        if queue.flits.is_empty() {
            input.occupied &= !(1 << input.pick);
            self.occupied.0 &= !(u128::from(input.occupied == 0) << winner);
        }
        let target = &mut self.output_vcs[port.index() * self.vcs + usize::from(step.vc)];
        target.credits -= 1;
        target.busy = !flit.last;

        let run = if input.run.0 == now { input.run.1 } else { 0 };
        match input.holds_in == now {
            true => input.run = (now + 1, run + 1),
            false => input.ahead = u32::MAX << (input.pick + 1),
        }
        input.after_grant = (now + 1, input.pick);
        let continues = !flit.last && !queue.flits.is_empty() && run != HOLD_FLITS - 2;
        let is_claimed = claim.is_some_and(|claim| claim.port == port);
        if self.vcs > 1 && continues && target.credits > 0 && !is_claimed {
            (input.holds_in, output.held_in) = (now + 1, now + 1);
        }
        let flit = Flit { vc: step.vc, ..flit };
        Departure { input: Port(winner as u8), input_vc: input.pick, output: port, flit }
    }
}

/// The set bits of `mask`, lowest first.
fn ones(mut mask: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as u8)?;
        mask &= mask - 1;
        Some(bit)
    })
}
