//! One router: its queues and credits, and the allocation of its switch.

mod arbiter;
mod queues;
mod staged;
mod watchdog;

use super::classes::Classes;
use super::flit::{Flit, Step};
use arbiter::Arbiter;
use flitsmith_formats::{FabricParams, HOLD_FLITS, NodeParams};
use flitsmith_net::Port;
use queues::{Queue, Queues};
use watchdog::{Waiting, Watchdog};

const NEVER: u64 = u64::MAX;

/// What takes the flits that leave their queues.
pub(super) trait Exits {
    /// `flit` still has the VC that it came by.
    fn depart(&mut self, input: Port, flit: &Flit, step: Step);
}

#[derive(Clone)]
struct Input {
    /// The cycle after its last grant.
    after_grant: u64,
    /// The queue that comes first in the round robin.
    first: u16,
    /// The queue that it offers in this cycle, and the one that had its last grant.
    pick: u16,
    granted: u16,
    /// The step of the head of `pick`.
    offered: Step,
    /// The cycles in a row, up to its last grant, that an output held the switch for it.
    run: u8,
}

#[derive(Clone)]
struct Output {
    held_in: u64,
    arbiter: Arbiter,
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
    /// It has one message class, and up to 64 ports of up to 64 queues.
    is_plain: bool,
    endpoints: u8,
    /// The inputs that have a flit, and those for which an output holds the switch.
    occupied: [u64; 2],
    holding: [u64; 2],
    inputs: Box<[Input]>,
    outputs: Box<[Output]>,
    queues: Queues,
    /// By port, then VC.
    output_vcs: Box<[OutputVc]>,
    /// Only with several queues an input, as is the holding of the switch.
    watchdog: Option<Watchdog>,
    staged: Option<Box<staged::Stages>>,
    /// With several message classes; also the queues of one, at an endpoint's input and at a link's.
    classes: Option<Box<(Classes, [usize; 2])>>,
}

/// Which word of a set has a port.
#[inline(always)]
fn half<const PLAIN: bool>(port: usize) -> usize {
    if PLAIN { 0 } else { port / 64 % 2 }
}

/// Calls `visit` with each member of a set of ports.
#[inline(always)]
fn for_each(set: [u64; 2], mut visit: impl FnMut(usize)) {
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
        let output_vc = |k: usize| OutputVc { credits: outputs[k / vcs].most_own, busy: false };
        let input = Input {
            after_grant: NEVER,
            first: 0,
            pick: 0,
            offered: Step::default(),
            granted: 0,
            run: 0,
        };
        let class_queues = [fabric.ingress_vcs(), fabric.class_vcs()]
            .map(|vcs| vcs * if fabric.router.voq { radix } else { 1 });
        Self {
            vcs,
            voq: fabric.router.voq,
            is_plain: fabric.router.message_classes == 1 && radix.max(queues) <= 64,
            staged: fabric.router.pipeline.is_staged.then(|| Box::new(staged::Stages::new(radix))),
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
    fn index(&self, step: Step) -> usize {
        step.port.index() * self.vcs + usize::from(step.vc)
    }

    #[inline(always)]
    pub fn store(&mut self, port: Port, flit: &Flit, step: Step) {
        let vc = usize::from(flit.vc);
        let queue = if self.voq { vc * self.outputs.len() + step.port.index() } else { vc };
        self.queues.push(port.index(), queue, flit, step);
        self.occupied[port.index() / 64 % 2] |= 1 << (port.0 % 64);
        if let Some(stages) = &mut self.staged {
            stages.hear_of(port, queue);
        }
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

    #[inline(always)]
    pub fn step(&mut self, now: u64, exits: &mut impl Exits) {
        let claim = self.watchdog.as_ref().and_then(|watchdog| watchdog.claim);
        if self.occupied == [0; 2] && claim.is_none() {
            return;
        } else if self.staged.is_some() {
            return staged::step(self, now, claim, exits);
        }
        match claim {
            None if self.is_plain => self.allocate::<true>(now, None, exits),
            _ => self.allocate_in_general(now, claim, exits),
        }
    }

    #[inline(never)]
    fn allocate_in_general(&mut self, now: u64, claim: Option<Step>, exits: &mut impl Exits) {
        self.allocate::<false>(now, claim, exits);
    }

    /// With `PLAIN`, here and below, the compiler leaves out what [`Self::is_plain`] rules out.
    #[inline(always)]
    fn allocate<const PLAIN: bool>(
        &mut self,
        now: u64,
        claim: Option<Step>,
        exits: &mut impl Exits,
    ) {
        let cut = |[low, high]: [u64; 2]| [low, if PLAIN { 0 } else { high }];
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

    /// Those of the inputs that win their outputs, or need none.
    #[inline(always)]
    fn winners<const PLAIN: bool>(&mut self, now: u64, offering: [u64; 2]) -> [u64; 2] {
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
    fn rank<const PLAIN: bool>(&self, now: u64, input: usize, queue: usize) -> u8 {
        self.classes.as_deref().filter(|_| !PLAIN).map_or(0, |(classes, queues)| {
            classes.rank(now, queue / queues[usize::from(input >= self.endpoints.into())])
        })
    }

    /// Puts a queue first at its input.
    #[inline(always)]
    fn favour(&mut self, queue: Option<usize>) {
        if let Some(queue) = queue {
            self.inputs[queue / self.queues.per_input].first =
                (queue % self.queues.per_input) as u16;
        }
    }

    #[inline(always)]
    fn is_eligible(&self, now: u64, queue: &Queue, claim: Option<Step>) -> bool {
        let (target, output) =
            (self.output_vcs[self.index(queue.step)], &self.outputs[queue.step.port.index()]);
        let is_claimed = claim.is_some_and(|claim| claim.has_exit_of(queue.step));
        let is_open =
            (target.credits | output.shared != 0) & (output.held_in != now) & !output.blocked;
        queue.step.discards | (is_open & (queue.started | (!target.busy & !is_claimed)))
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

    /// A queue, counting port by port, if it has a head flit and did not lose one a cycle ago.
    #[inline(always)]
    fn waiting(&self, now: u64, at: usize) -> Option<&Queue> {
        let (queue, count) = (&self.queues.all[at], self.queues.per_input as u32);
        let is_new = || {
            let input = &self.inputs[(at as u32 / count) as usize];
            (input.after_grant, u32::from(input.granted)) == (now, at as u32 % count)
        };
        (!queue.is_empty() && !is_new()).then_some(queue)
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
        if waiting.is_some() && claim.is_some_and(|step| !self.output_vcs[self.index(step)].busy) {
            self.queues.all[at].started = true;
        }
        self.watchdog.as_mut()?.step(waiting);
        claim.map(|_| at)
    }

    /// Sends the head flit of a queue. Gives its step, whether it ends its frame, and whether the next
    /// flit is behind it and could follow.
    #[inline(always)]
    fn send<const PLAIN: bool>(
        &mut self,
        now: u64,
        port: usize,
        queue: u16,
        claim: Option<Step>,
        exits: &mut impl Exits,
    ) -> (Step, bool, bool) {
        let (flit, step, has_more) = self.queues.pop::<PLAIN>(port, queue.into());
        let last = flit.last;
        exits.depart(Port(port as u8), flit, step);
        self.occupied[half::<PLAIN>(port)] ^=
            u64::from(!self.queues.has_flit::<PLAIN>(port)) << (port % 64);
        (self.inputs[port].after_grant, self.inputs[port].granted) = (now + 1, queue);
        if step.discards {
            return (step, last, false);
        }
        let index = self.index(step);
        let (output, target) = (&mut self.outputs[step.port.index()], &mut self.output_vcs[index]);
        *(if target.credits > 0 { &mut target.credits } else { &mut output.shared }) -= 1;
        target.busy = !last;
        let is_free = !output.blocked & claim.is_none_or(|claim| claim.port != step.port);
        (step, last, has_more & !last & is_free & (target.credits | output.shared != 0))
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
        let (step, _, could_follow) = self.send::<PLAIN>(now, port, pick, claim, exits);
        let input = &mut self.inputs[port];
        (input.first, input.run) = if HELD { (first, run + 1) } else { (pick + 1, 0) };
        let holds = could_follow & self.watchdog.is_some() & (usize::from(run) != HOLD_FLITS - 2);
        self.holding[half::<PLAIN>(port)] |= u64::from(holds) << (port % 64);
        let output = &mut self.outputs[step.port.index()];
        output.held_in = if holds { now + 1 } else { output.held_in };
    }
}
