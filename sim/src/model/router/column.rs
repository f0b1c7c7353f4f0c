//! A group of a router's outputs: their credits, and the queues that wait for them.

use super::Exits;
use super::arbiter::Arbiter;
use super::queues::{Queue, Queues};
use super::watchdog::{Sightings, Watchdog};
use crate::model::classes::Classes;
use crate::model::flit::{Flit, Step};
use flitsmith_formats::{FabricParams, NodeParams};
use flitsmith_net::Port;
use std::ops::Range;

pub(super) const NEVER: u64 = u64::MAX;

#[derive(Clone)]
pub(super) struct Input {
    /// The cycle after its last grant.
    pub after_grant: u64,
    /// The queue that comes first in the round robin.
    pub first: u16,
    /// The queue that it offers in this cycle, and the one that had its last grant.
    pub pick: u16,
    pub granted: u16,
    /// With pipelined allocation: the queue that asks next; and the step of the flit that is leaving, with
    /// the owner that it leaves its VC.
    pub candidate: u16,
    pub sent: (Step, Owner),
    /// The step of the head of `pick`.
    pub offered: Step,
    /// The cycles in a row, up to its last grant, that an output held the switch for it.
    pub run: u8,
}

#[derive(Clone)]
pub(super) struct Output {
    pub held_in: u64,
    pub arbiter: Arbiter,
    /// The most credits that a VC has of its own, and those that any may spend.
    pub most_own: u16,
    pub shared: u16,
    /// Its link layer can take no more.
    pub blocked: bool,
    /// Its VCs, and all the credits that it can have.
    pub vcs: u8,
    pub slots: u16,
}

/// The frame that has an output VC.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Owner {
    /// None, or one whose last flit is about to leave.
    Nobody,
    /// One for which pipelined allocation holds the switch.
    Holding,
    Waiting,
}

#[derive(Clone, Copy)]
pub(super) struct OutputVc {
    pub credits: u16,
    pub owner: Owner,
}

pub(super) struct Column {
    pub vcs: usize,
    /// Its outputs, if each has queues of its own.
    pooled_for: Option<Range<u8>>,
    /// It has one message class, and up to 64 ports of up to 64 queues. With `PLAIN`, a method leaves out
    /// what that rules out.
    pub is_plain: bool,
    pub endpoints: u8,
    /// The inputs that have a flit, and those for which an output holds the switch.
    pub occupied: [u64; 2],
    pub holding: [u64; 2],
    pub inputs: Box<[Input]>,
    pub outputs: Box<[Output]>,
    pub queues: Queues,
    /// By port, then VC.
    pub output_vcs: Box<[OutputVc]>,
    /// Only with several queues an input, as is the holding of the switch.
    pub watchdog: Option<Watchdog>,
    pub is_pipelined: bool,
    pub sightings: Sightings,
    /// The inputs that have chosen a candidate. At the others, an arriving flit's queue becomes it.
    pub chosen: [u64; 2],
    /// With several message classes; also the queues of one, at an endpoint's input and at a link's.
    pub classes: Option<Box<(Classes, [usize; 2])>>,
}

/// Which word of a set has a port.
#[inline(always)]
pub(super) fn half<const PLAIN: bool>(port: usize) -> usize {
    if PLAIN { 0 } else { port / 64 % 2 }
}

/// Calls `visit` with each member of a set of ports.
#[inline(always)]
pub(super) fn for_each(set: [u64; 2], mut visit: impl FnMut(usize)) {
    let ([mut word, mut high], mut base) = (set, 0);
    loop {
        while word != 0 {
            visit(base + word.trailing_zeros() as usize);
            word &= word - 1;
        }
        if high == 0 {
            return;
        }
        (word, high, base) = (high, 0, 64);
    }
}

impl Column {
    pub fn new(
        fabric: &FabricParams,
        node: &NodeParams,
        own: Range<usize>,
        first_cycle: u64,
    ) -> Self {
        let (radix, vcs, queues) = (node.radix(), fabric.vcs, fabric.queues(node, own.len()));
        let voq = fabric.is_pooled();
        let output = |port| {
            let all = fabric.output_slots(node, port);
            let (most_own, shared) = (all.own as u16, all.shared as u16);
            let (vcs, slots) = (all.vcs as u8, all.total() as u16);
            let blocked =
                port >= node.endpoints && node.links[port - node.endpoints].retry.is_some();
            Output {
                arbiter: Arbiter::new(),
                held_in: NEVER,
                most_own,
                shared,
                blocked,
                vcs,
                slots,
            }
        };
        let outputs: Box<[_]> = (0..radix).map(output).collect();
        let output_vc =
            |k: usize| OutputVc { credits: outputs[k / vcs].most_own, owner: Owner::Nobody };
        let input = Input {
            after_grant: NEVER,
            first: 0,
            pick: 0,
            offered: Step::default(),
            granted: 0,
            candidate: 0,
            sent: (Step::default(), Owner::Nobody),
            run: 0,
        };
        let class_queues = [fabric.ingress_vcs(), fabric.class_vcs()]
            .map(|vcs| vcs * if voq { own.len() } else { 1 });
        Self {
            vcs,
            pooled_for: voq.then_some(own.start as u8..own.end as u8),
            is_plain: fabric.router.message_classes == 1 && radix.max(queues) <= 64,
            is_pipelined: fabric.router.pipeline.is_pipelined,
            sightings: Sightings::NONE,
            chosen: [0; 2],
            classes: Classes::new(fabric, first_cycle)
                .map(|classes| Box::new((classes, class_queues))),
            endpoints: node.endpoints as u8,
            occupied: [0; 2],
            holding: [0; 2],
            inputs: vec![input; radix].into(),
            queues: Queues::new(radix, queues),
            output_vcs: (0..radix * vcs).map(output_vc).collect(),
            outputs,
            watchdog: (queues > 1)
                .then(|| Watchdog::new(radix * queues, node.patience(fabric), first_cycle)),
        }
    }

    #[inline(always)]
    pub fn index(&self, step: Step) -> usize {
        step.port.index() * self.vcs + usize::from(step.vc)
    }

    #[inline(always)]
    pub fn store(&mut self, port: Port, flit: &Flit, step: Step) {
        let vc = usize::from(flit.vc);
        let queue = self
            .pooled_for
            .as_ref()
            .map_or(vc, |own| vc * own.len() + usize::from(step.port.0 - own.start));
        self.queues.push(port.index(), queue, flit, step);
        self.occupied[port.index() / 64 % 2] |= 1 << (port.0 % 64);
        let input = &mut self.inputs[port.index()];
        let has_chosen = self.chosen[port.index() / 64 % 2] >> (port.0 % 64) & 1 == 1;
        input.candidate = if has_chosen { input.candidate } else { queue as u16 };
    }

    /// A credit refills its VC's own slots first, so a frame under way always has one coming.
    #[inline(always)]
    pub fn refund(&mut self, port: Port, vc: u8) {
        let index = self.index(Step { port, vc, ..Step::default() });
        let (output, target) = (&mut self.outputs[port.index()], &mut self.output_vcs[index]);
        if target.credits < output.most_own {
            target.credits += 1;
        } else {
            output.shared += 1;
        }
    }

    /// Whether some VC of an output has no credit, and whether all its credits are in.
    pub fn credit_state(&self, port: usize) -> (bool, bool) {
        let output = &self.outputs[port];
        let own =
            self.output_vcs[port * self.vcs..][..output.vcs.into()].iter().map(|vc| vc.credits);
        let is_stalled = output.shared == 0 && own.clone().any(|credits| credits == 0);
        (is_stalled, own.sum::<u16>() + output.shared == output.slots)
    }

    #[inline(always)]
    pub fn step(&mut self, now: u64, exits: &mut impl Exits) {
        let claim = self.watchdog.as_ref().and_then(|watchdog| watchdog.claim);
        if self.occupied == [0; 2] && claim.is_none() {
            return;
        }

        if self.is_pipelined & self.is_plain & claim.is_none() {
            self.allocate_ahead::<true>(now, None, exits);
        } else {
            self.allocate_in_general(now, claim, exits);
        }
    }

    #[inline(never)]
    fn allocate_in_general(&mut self, now: u64, claim: Option<Step>, exits: &mut impl Exits) {
        match (self.is_pipelined, self.is_plain && claim.is_none()) {
            (true, _) => self.allocate_ahead::<false>(now, claim, exits),
            (false, true) => self.allocate_at_once::<true>(now, None, exits),
            (false, false) => self.allocate_at_once::<false>(now, claim, exits),
        }
    }

    /// Those of the inputs that win their outputs, or need none.
    #[inline(always)]
    pub fn winners<const PLAIN: bool>(&mut self, now: u64, offering: [u64; 2]) -> [u64; 2] {
        for_each(offering, |port| {
            let Input { pick, offered, .. } = self.inputs[port];
            if !offered.discards {
                self.request::<PLAIN>(now, port, pick, offered.port);
            }
        });
        let mut winners = [0; 2];
        for_each(offering, |port| {
            let step = self.inputs[port].offered;
            let wins = step.discards
                || self.outputs[step.port.index()].arbiter.grants(port as u8, self.endpoints);
            winners[half::<PLAIN>(port)] |= u64::from(wins) << (port % 64);
        });
        winners
    }

    #[inline(always)]
    fn request<const PLAIN: bool>(&mut self, now: u64, input: usize, queue: u16, output: Port) {
        let rank = self.rank::<PLAIN>(now, input, queue.into());
        self.outputs[output.index()].arbiter.request(
            now,
            input as u8,
            input >= self.endpoints.into(),
            rank,
        );
    }

    /// The place of a queue's message class in this cycle's order.
    #[inline(always)]
    pub fn rank<const PLAIN: bool>(&self, now: u64, input: usize, queue: usize) -> u8 {
        self.classes.as_deref().filter(|_| !PLAIN).map_or(0, |(classes, queues)| {
            classes.rank(now, queue / queues[usize::from(input >= self.endpoints.into())])
        })
    }

    /// A queue, counting port by port, if it has a head flit and did not lose one a cycle ago.
    #[inline(always)]
    pub fn waiting(&self, now: u64, at: usize) -> Option<&Queue> {
        let (queue, count) = (&self.queues.all[at], self.queues.per_input as u32);
        let is_new = || {
            let input = &self.inputs[(at as u32 / count) as usize];
            (input.after_grant, u32::from(input.granted)) == (now, at as u32 % count)
        };
        (!queue.is_empty() && !is_new()).then_some(queue)
    }

    /// Sends the head flit of a queue. Gives its step, whether it ends its frame, and whether another flit
    /// is behind it.
    #[inline(always)]
    pub fn pop<const PLAIN: bool>(
        &mut self,
        now: u64,
        port: usize,
        queue: u16,
        exits: &mut impl Exits,
    ) -> (Step, bool, bool) {
        let (flit, step, has_more) = self.queues.pop::<PLAIN>(port, queue.into());
        let last = flit.last;
        exits.credit(Port(port as u8), flit.vc);
        exits.depart(flit, step);
        self.occupied[half::<PLAIN>(port)] ^=
            u64::from(!self.queues.has_flit::<PLAIN>(port)) << (port % 64);
        (self.inputs[port].after_grant, self.inputs[port].granted) = (now + 1, queue);
        (step, last, has_more)
    }

    /// The credits that a flit may spend.
    #[inline(always)]
    pub fn credits(&self, step: Step) -> u16 {
        self.output_vcs[self.index(step)].credits + self.outputs[step.port.index()].shared
    }

    /// Spends one of them.
    #[inline(always)]
    pub fn charge(&mut self, step: Step, owner: Owner) {
        let index = self.index(step);
        let (output, target) = (&mut self.outputs[step.port.index()], &mut self.output_vcs[index]);
        *(if target.credits > 0 { &mut target.credits } else { &mut output.shared }) -= 1;
        target.owner = owner;
    }
}
