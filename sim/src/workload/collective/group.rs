//! The members of one tree, as user logic: they contribute in rounds, and check what comes back.

use super::values::Operation;
use super::{Collective, Figures};
use crate::engine::bits::{low_bits, mix};
use crate::engine::{Answer, Offer};
use crate::run::Experiment;
use crate::workload::Ports;
use flitsmith_formats::CollectiveParams;
use flitsmith_formats::trees::{OPS, TYPES, WINDOW, op, status};
use flitsmith_net::Island;
use flitsmith_net::trees::Tree;
use std::ops::Range;

/// How many expected answers are remembered, so that each is worked out about once.
const REMEMBERED: usize = 1_024;
/// With a timeout under this, chance delays can run it out.
const SHORT_TIMEOUT: usize = 2_000;
/// Under stress, a member takes no result in one of every eight stretches of this many cycles. That
/// is long enough for its results to back up into the engine.
pub(super) const REST: u64 = 48;

/// What one member does wrong in the first try at a round.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Misuse {
    Absent,
    OtherOp,
    OneWordMore,
    NoSuchOp,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// The cycle from which it sends.
    from: u64,
    /// The operation and the word that it sends next, and those that it receives next.
    sending: (usize, u64),
    receiving: (usize, u64),
    misuse: Option<Misuse>,
    has_failed: bool,
}

pub(super) struct Group<'a> {
    experiment: &'a Experiment<'a>,
    plan: &'a Collective,
    sizes: CollectiveParams,
    slot: usize,
    tree: &'a Tree,
    /// The operations of this round, which are in flight together.
    round: Vec<Operation>,
    /// The operations of the rounds before it.
    pub done: u64,
    members: Vec<Progress>,
    /// Faults are to be expected, so a round has one operation, which is tried until all have its result.
    retries: bool,
    /// The status that a misuse must bring, while none has come.
    awaited: Option<u8>,
    is_clean: bool,
    /// Cuts part its members for good, so it ends with the first round that fails after the run's cycles.
    is_parted: bool,
    pub has_given_up: bool,
    remembered: Vec<Option<((u64, u64), Answer)>>,
}

impl<'a> Group<'a> {
    pub fn new(
        experiment: &'a Experiment,
        plan: &'a Collective,
        sizes: CollectiveParams,
        slot: usize,
    ) -> Self {
        let (tree, remembered) = (&experiment.fabric.trees()[slot], vec![None; REMEMBERED]);
        let (round, members) = Default::default();
        let network = experiment.fabric.network();
        let holds_all = |island: &Island| {
            tree.members.iter().all(|&id| island.routers.contains(&network.router_of(id)))
        };
        let lost = experiment.schedule.lost_cables();
        let is_parted = !lost.is_empty() && !network.islands(&lost).iter().any(holds_all);
        Self {
            experiment,
            plan,
            sizes,
            slot,
            tree,
            round,
            done: 0,
            members,
            retries: false,
            awaited: None,
            is_clean: true,
            is_parted,
            has_given_up: false,
            remembered,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.round.is_empty()
    }

    pub fn reset(&mut self, ids: &Range<usize>) {
        let members = self.tree.members.iter().zip(&mut self.members);
        members
            .filter(|(id, _)| ids.contains(&id.index()))
            .for_each(|(_, member)| *member = Progress::default());
    }

    fn draw(&self, salt: u64) -> u64 {
        mix(mix(mix(self.experiment.run.seed ^ (self.slot as u64) << 48) ^ self.done) ^ salt)
    }

    pub fn begin_round(&mut self, now: u64) {
        let (plan, count) = (self.plan, self.tree.members.len());
        let rank =
            |id: Option<u32>| self.tree.members.iter().position(|member| Some(member.0) == id);
        let is_hasty = self.sizes.timeout < SHORT_TIMEOUT;
        let misuses = [Misuse::OtherOp, Misuse::OneWordMore, Misuse::NoSuchOp, Misuse::Absent];
        let misuse = match plan.is_stress {
            true if self.draw(1).is_multiple_of(4) => Some((
                self.draw(2) as usize % count,
                misuses[self.draw(3) as usize % (3 + usize::from(is_hasty))],
            )),
            false if self.done == 0 => (rank(plan.missing).map(|rank| (rank, Misuse::Absent)))
                .or(rank(plan.disagree).map(|rank| (rank, Misuse::OtherOp))),
            _ => None,
        };
        let misuse = misuse.filter(|_| count > 1);
        self.retries = misuse.is_some()
            || self.experiment.run.faults.may_lose()
            || (plan.is_stress && is_hasty);
        self.awaited = misuse.filter(|_| !self.experiment.run.faults.may_lose()).map(
            |(_, misuse)| match misuse {
                _ if plan.is_stress && is_hasty => status::FAULTS,
                Misuse::Absent => status::TIMEOUT,
                Misuse::NoSuchOp => status::UNSUPPORTED,
                _ => status::MISMATCH,
            },
        );
        self.is_clean = misuse.is_none();
        let together = match plan.is_stress {
            _ if self.retries => 1,
            true => 1 + self.draw(4) % (WINDOW as u64 + 4),
            false => plan.in_flight.min(plan.count.saturating_sub(self.done).max(1)),
        };
        self.round = (0..together).map(|index| self.operation(self.done + index)).collect();
        let skew = if misuse.is_some() { 0 } else { plan.skew };
        let member = |rank| Progress {
            from: now + self.draw(rank as u64 + 16) % (skew + 1),
            misuse: misuse.filter(|(who, _)| *who == rank).map(|(_, misuse)| misuse),
            ..Progress::default()
        };
        self.members = (0..count).map(member).collect();
    }

    fn operation(&self, number: u64) -> Operation {
        let (plan, key) =
            (self.plan, mix(mix(self.plan.data_seed ^ (self.slot as u64) << 48) ^ number));
        let pairs = plan.pairs(&self.sizes);
        let (op, datatype) =
            pairs[if plan.is_stress { key } else { number } as usize % pairs.len()];
        let someone = self.tree.members[mix(key) as usize % self.tree.members.len()].0;
        let named = plan.root.map(|root| {
            if self.tree.members.iter().any(|it| it.0 == root) { root } else { someone }
        });
        let root = match op {
            op::BROADCAST => named.or(Some(someone)),
            _ if self.retries => None,
            _ => named.or((plan.is_stress && key >> 62 == 0).then_some(someone)),
        };
        let words =
            if plan.is_stress { [1, 1, 2, 5, 40][(key >> 32) as usize % 5] } else { plan.words };
        Operation {
            op,
            datatype,
            words,
            root,
            key,
            is_exact: self.experiment.run.faults.may_lose(),
        }
    }

    /// Takes the outputs of the cycle before `now`, and sets the inputs for it.
    pub fn step(&mut self, now: u64, ports: &mut Ports, figures: &mut Figures) {
        let (run, mut has_failed) = (self.experiment.run, false);
        for (rank, id) in self.tree.members.iter().enumerate() {
            let pins = ports.member(id.index(), self.slot);
            if let Some(offer) = pins.offered.take_if(|_| pins.fabric_ready) {
                let (index, word) = self.members[rank].sending;
                self.members[rank].sending =
                    if offer.last { (index + 1, 0) } else { (index, word + 1) };
                figures.active_at = now;
            }
            if let Some(answer) = pins.shown.filter(|_| pins.sink_ready) {
                has_failed |= self.check(rank, answer, figures);
                figures.active_at = now;
            }
            let key = mix(run.seed ^ !u64::from(id.0) << 32 ^ self.slot as u64);
            let draw = mix(key.wrapping_add(now));
            let rests = self.plan.is_stress && (key ^ (now / REST)).is_multiple_of(8);
            let stalls = |bits: u64| ((bits as u32) as f64) < run.stall * f64::from(u32::MAX);
            pins.sink_ready = !rests && !stalls(draw);
            if pins.offered.is_none() && !stalls(draw >> 32) {
                pins.offered = self.offer(rank, now);
            }
        }
        if has_failed {
            let count = self.round.len();
            let is_through = |member: &&mut Progress| {
                member.receiving.0 == count || member.misuse == Some(Misuse::Absent)
            };
            self.members.iter_mut().filter(is_through).for_each(|member| {
                member.has_failed = member.misuse.take() != Some(Misuse::Absent);
            });
        }
        self.end_round(now, figures);
    }

    fn gives_up(&self, now: u64) -> bool {
        self.is_parted && now >= self.experiment.end
    }

    fn offer(&mut self, rank: usize, now: u64) -> Option<Offer> {
        let gives_up = self.gives_up(now);
        let member = self.members.get_mut(rank)?;
        if member.has_failed && member.sending.0 == self.round.len() && !gives_up {
            *member = Progress::default();
        }
        let (id, (index, word)) = (self.tree.members[rank].0, member.sending);
        let operation = self
            .round
            .get(index)
            .filter(|_| now >= member.from && member.misuse != Some(Misuse::Absent))?;
        let op = match member.misuse {
            Some(Misuse::OtherOp) => u8::from(operation.op == op::BARRIER),
            Some(Misuse::NoSuchOp) => 15,
            _ => operation.op,
        };
        Some(Offer {
            data: low_bits(operation.value(word, id), self.sizes.value_bits()),
            last: word + 1
                == operation.words + u64::from(member.misuse == Some(Misuse::OneWordMore)),
            op,
            datatype: operation.datatype,
            // With another operation, a listener would be taken to want no answer, not even the fault.
            passive: op == operation.op && operation.root.is_some_and(|root| root != id),
        })
    }

    /// The first operation from `index` on whose result a member gets.
    fn next_wanted(&self, rank: usize, index: usize) -> usize {
        let id = self.tree.members[rank].0;
        let is_mute =
            |it: &&Operation| it.op != op::BROADCAST && it.root.is_some_and(|root| root != id);
        index + self.round[index.min(self.round.len())..].iter().take_while(is_mute).count()
    }

    /// Says whether the answer reports a fault.
    fn check(&mut self, rank: usize, answer: Answer, figures: &mut Figures) -> bool {
        let (index, word) = self.members.get(rank).map_or((0, 0), |member| member.receiving);
        let (index, id) = (self.next_wanted(rank, index), self.tree.members[rank]);
        let Some(operation) = self.round.get(index).copied() else {
            figures.fail(format!("endpoint {id} got {answer:x?} from tree {} unasked", self.slot));
            return false;
        };
        self.members[rank].receiving = if answer.last { (index + 1, 0) } else { (index, word + 1) };
        if answer.status & status::FAULTS != 0 {
            figures.fault(self.slot, answer);
            if !self.retries || self.awaited.take().is_some_and(|mask| answer.status & mask == 0) {
                figures.fail(format!(
                    "endpoint {id} got the unexpected status {:#x} from tree {}",
                    answer.status, self.slot
                ));
            }
            (self.members[rank].has_failed, self.is_clean) = (true, false);
            return true;
        }
        if answer.status & status::DAMAGED != 0 && self.experiment.run.faults.double_upsets > 0.0 {
            figures.fault(self.slot, Answer { status: status::DAMAGED, ..answer });
            return false;
        }
        let (place, network) = ((operation.key, word), self.experiment.fabric.network());
        let cell = &mut self.remembered[operation.key.wrapping_add(word) as usize % REMEMBERED];
        let known = cell.filter(|(known, _)| *known == place).map(|(_, answer)| answer);
        let expected = known.unwrap_or_else(|| {
            operation.expected(word, self.tree, network, self.sizes.value_bits())
        });
        *cell = Some((place, expected));
        figures.record(mix(operation.key ^ mix(word) ^ u64::from(id.0)), answer);
        if !operation.accepts(expected, answer) {
            let (op, datatype) =
                (OPS[usize::from(operation.op)], TYPES[usize::from(operation.datatype)]);
            figures.fail(format!("word {word} of a {op} on {datatype} is {answer:x?} at endpoint {id}, not {expected:x?}"));
        }
        false
    }

    fn end_round(&mut self, now: u64, figures: &mut Figures) {
        let count = self.round.len();
        let has_failed = |member: &Progress| member.has_failed && member.sending.0 == count;
        if count > 0 && self.gives_up(now) && self.members.iter().all(has_failed) {
            (self.round, self.members, self.has_given_up) = (Vec::new(), Vec::new(), true);
            return;
        }
        let is_through = |(rank, member): (usize, &Progress)| {
            !member.has_failed
                && member.sending.0 == count
                && self.next_wanted(rank, member.receiving.0) == count
        };
        if count == 0 || !self.members.iter().enumerate().all(is_through) {
            return;
        }
        if self.awaited.take().is_some() {
            figures
                .fail(format!("tree {} reported no fault although a member misused it", self.slot));
        }
        let last_start = self.members.iter().map(|member| member.from).max().unwrap_or(now);
        let words = self.round.drain(..).map(|operation| operation.words).sum();
        figures.rounds.extend(self.is_clean.then_some((now - last_start, words)));
        self.done += count as u64;
        figures.operations += count as u64;
        self.members.clear();
    }
}
