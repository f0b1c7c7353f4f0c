//! One rank of a program: which of its operations may run, and what those wait for.

use super::ledger::{Activity, Entries};
use super::mailbox::Mailbox;
use super::plan::{Driver, Plan};
use super::sender::{RankId, Sender};
use super::trees::{Contribution, TreeCall};
use crate::check::envelope::{Envelope, Purpose};
use flitsmith_jobs::{Action, Operation, Program, Round};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// What happens to an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    /// Its delay is over.
    Elapsed,
    /// Its delay has the processor.
    Begins,
    /// One of those that it waits for lets it go.
    Released,
    /// The fabric has taken one of its messages.
    Sent,
    /// Its message has come, or its rendezvous is over.
    Answered,
}

/// What the ranks of one fork share.
pub(super) struct Surroundings<'a> {
    pub now: u64,
    pub sender: Sender<'a>,
    /// Of this cycle, and of later ones.
    pub events: VecDeque<(RankId, u32, Event)>,
    pub timers: BinaryHeap<Reverse<(u64, RankId, Event, u32)>>,
    pub contributions: Vec<(RankId, u32, Contribution)>,
    /// By job: the operations that wait at its rendezvous.
    pub gathered: FxHashMap<u16, Vec<(RankId, u32)>>,
    pub entries: Entries,
}

/// How far an exchange has come.
struct Stage {
    operation: u32,
    round: u64,
    /// The messages of this round that have yet to arrive, and those that have yet to leave.
    awaited: u32,
    unsent: u32,
}

pub(super) struct Rank<'a> {
    id: RankId,
    stream: u32,
    plan: &'a Plan<'a>,
    program: &'a Program,
    calls: &'a [Option<TreeCall>],
    operations: &'a [Operation],
    /// By operation: how many must yet let it go. For a multishot, how many it has let go.
    needs: Vec<u32>,
    unfinished: usize,
    mailbox: Mailbox,
    /// By destination: the sends so far.
    sequences: FxHashMap<u32, u64>,
    /// By processor: when it is free.
    free_at: FxHashMap<u32, u64>,
    /// By exchange.
    stages: FxHashMap<u32, Stage>,
    /// By exchange and round: the messages that came before the rank got there.
    early: FxHashMap<(u32, u64), u32>,
    /// How many of its operations compute and send, and since when that has meant the same.
    doing: [u32; 2],
    since: u64,
}

/// How much work an operation is, for showing progress.
pub(super) fn weight(plan: &Plan, program: &Program, operation: &Operation) -> f64 {
    match operation.action {
        Action::Send { bytes, .. } => plan.flits(bytes) as f64,
        Action::Exchange { index, .. } => {
            let exchange = &program.exchanges[index as usize];
            (plan.flits(exchange.bytes) + exchange.rounds()) as f64
        }
        _ => 0.0,
    }
}

impl<'a> Rank<'a> {
    /// If its job is a program. Its first operations become ready.
    pub fn new(plan: &'a Plan, id: RankId, stream: u32, around: &mut Surroundings) -> Option<Self> {
        let Driver::Program(program, calls) = &plan.jobs[usize::from(id.0)].driver else {
            return None;
        };
        let operations = &program.ranks[id.1 as usize];
        let runs = |operation: &Operation| operation.action != Action::Multishot;
        let first = (0..).zip(operations).filter(|(_, it)| it.needs == 0 && runs(it));
        let start = plan.jobs[usize::from(id.0)].job.start_cycle;
        first.for_each(|(index, _)| around.schedule(start, id, index, Event::Released));
        let (mailbox, sequences, free_at, stages, early, doing) = Default::default();
        let rank = Self {
            id,
            stream,
            plan,
            program,
            calls,
            operations,
            needs: operations.iter().map(|it| it.needs.max(runs(it).into())).collect(),
            unfinished: operations.iter().filter(|it| runs(it)).count(),
            mailbox,
            sequences,
            free_at,
            stages,
            early,
            doing,
            since: 0,
        };
        around.entries.finished.extend((rank.unfinished == 0).then_some((id, start)));
        Some(rank)
    }

    pub fn handle(&mut self, index: u32, event: Event, around: &mut Surroundings) {
        let action = self.operations[index as usize].action;
        match event {
            Event::Released => return self.release(index, around),
            Event::Begins => return self.begin_delay(index, around),
            Event::Elapsed => {
                self.count(Activity::Computing, -i32::from(is_computing(action)), around)
            }
            Event::Sent => self.count(Activity::Sending, -1, around),
            Event::Answered => {}
        }
        let Action::Exchange { index: exchange, .. } = action else {
            return self.end(index, around);
        };
        if let Some(stage) = self.stages.get_mut(&exchange) {
            stage.unsent -= 1;
        }
        self.advance(exchange, around);
    }

    /// Takes a message that is whole.
    pub fn deliver(&mut self, envelope: &Envelope, around: &mut Surroundings) {
        match envelope.purpose {
            Purpose::Receive { tag, sequence } => {
                let ended =
                    |operation| around.events.push_back((self.id, operation, Event::Answered));
                self.mailbox.deliver(envelope.ranks[0], tag, sequence, ended);
            }
            Purpose::Round { exchange, round } => {
                match self.stages.get_mut(&exchange).filter(|stage| stage.round == round) {
                    Some(stage) => {
                        stage.awaited -= 1;
                        self.advance(exchange, around);
                    }
                    None => *self.early.entry((exchange, round)).or_default() += 1,
                }
            }
            Purpose::Flow => {}
        }
    }

    fn release(&mut self, index: u32, around: &mut Surroundings) {
        let (operation, needs) =
            (&self.operations[index as usize], &mut self.needs[index as usize]);
        if operation.action == Action::Multishot {
            let next = self.program.successors(operation).get(*needs as usize);
            around
                .events
                .extend(next.map(|it| ((self.id.0, it.rank), it.operation, Event::Released)));
            *needs += 1;
        } else if std::mem::replace(needs, needs.saturating_sub(1)) == 1 {
            self.start(index, around);
        }
    }

    fn start(&mut self, index: u32, around: &mut Surroundings) {
        match self.operations[index as usize].action {
            Action::Delay { cycles, processor } => {
                let free_at = processor.map(|it| self.free_at.entry(it).or_default());
                let begin = free_at.as_deref().map_or(0, |it| *it).max(around.now);
                free_at.into_iter().for_each(|it| *it = begin + cycles);
                return around.schedule(begin, self.id, index, Event::Begins);
            }
            Action::Send { to, bytes, tag } => {
                let count = self.sequences.entry(to).or_default();
                let sequence = std::mem::replace(count, *count + 1);
                self.send(index, (to, bytes), Purpose::Receive { tag, sequence }, around);
            }
            Action::Receive { from, tag } => {
                if self.mailbox.post((from, tag), index) {
                    around.events.push_back((self.id, index, Event::Answered));
                }
            }
            Action::Exchange { index: exchange, .. } => {
                let stage = Stage { operation: index, round: u64::MAX, awaited: 0, unsent: 0 };
                self.stages.insert(exchange, stage);
                self.advance(exchange, around);
            }
            Action::Multishot => {}
        }
        self.let_go(index, true, around);
    }

    fn begin_delay(&mut self, index: u32, around: &mut Surroundings) {
        if let action @ Action::Delay { cycles, .. } = self.operations[index as usize].action {
            self.count(Activity::Computing, is_computing(action).into(), around);
            around.schedule(around.now + cycles, self.id, index, Event::Elapsed);
            self.let_go(index, true, around);
        }
    }

    fn send(
        &mut self,
        index: u32,
        message: (u32, u64),
        purpose: Purpose,
        around: &mut Surroundings,
    ) {
        around.sender.add_message(
            (self.stream, self.id),
            message,
            (around.now, purpose),
            Some(index),
        );
        around.entries.begun.push(self.id.0);
        self.count(Activity::Sending, 1, around);
    }

    /// Goes on to the next rounds of an exchange, for as long as nothing holds it back.
    fn advance(&mut self, index: u32, around: &mut Surroundings) {
        let exchange = &self.program.exchanges[index as usize];
        while let Some(&Stage { operation, round, awaited: 0, unsent: 0 }) = self.stages.get(&index)
        {
            let (own, round) = (&self.operations[operation as usize], round.wrapping_add(1));
            let Action::Exchange { member, .. } = own.action else { return };
            if round == exchange.rounds() {
                self.stages.remove(&index);
                around.entries.exchanges.push((self.id.0, index, around.now));
                return self.end(operation, around);
            }
            around.entries.work += weight(self.plan, self.program, own) / exchange.rounds() as f64;
            let mut stage = Stage { operation, round, awaited: 0, unsent: 0 };
            let step = exchange.round(member, round, |to, bytes| {
                self.send(
                    operation,
                    (to, bytes),
                    Purpose::Round { exchange: index, round },
                    around,
                );
                stage.unsent += 1;
            });
            match step {
                Round::Messages(count) => {
                    stage.awaited = count - self.early.remove(&(index, round)).unwrap_or(0);
                }
                Round::Delay(cycles) => {
                    stage.unsent = 1;
                    self.count(Activity::Computing, 1, around);
                    around.schedule(around.now + cycles, self.id, operation, Event::Elapsed);
                }
                Round::Rendezvous => {
                    stage.unsent = 1;
                    let all = around.gathered.entry(self.id.0).or_default();
                    all.push((self.id, operation));
                    if all.len() == exchange.members.len() {
                        around
                            .events
                            .extend(all.drain(..).map(|(id, it)| (id, it, Event::Answered)));
                    }
                }
                Round::InRouters(_) => {
                    stage.unsent = 1;
                    self.count(Activity::Sending, 1, around);
                    let own =
                        self.calls[index as usize].map(|it| Contribution::new(it, member == 0));
                    around.contributions.extend(own.map(|it| (self.id, operation, it)));
                }
            }
            self.stages.insert(index, stage);
        }
    }

    fn end(&mut self, index: u32, around: &mut Surroundings) {
        self.unfinished -= 1;
        around.entries.finished.extend((self.unfinished == 0).then_some((self.id, around.now)));
        self.let_go(index, false, around);
    }

    fn let_go(&self, index: u32, is_start: bool, around: &mut Surroundings) {
        let all = self.program.successors(&self.operations[index as usize]).iter();
        let due = all.filter(|it| it.is_after_start == is_start);
        around.events.extend(due.map(|it| ((self.id.0, it.rank), it.operation, Event::Released)));
    }

    /// Counts an operation that begins or ends an activity. Computing hides sending.
    fn count(&mut self, activity: Activity, change: i32, around: &mut Surroundings) {
        let shown = |doing: [u32; 2]| {
            [Activity::Computing, Activity::Sending].into_iter().find(|&it| doing[it as usize] > 0)
        };
        let before = shown(self.doing);
        self.doing[activity as usize] = self.doing[activity as usize].wrapping_add_signed(change);
        if shown(self.doing) != before {
            let cycles = std::mem::replace(&mut self.since, around.now)..around.now;
            around.entries.activities.extend(before.map(|it| (self.id, it, cycles)));
        }
    }

    /// How many messages no receive has taken.
    pub fn unmatched(&self) -> u64 {
        self.mailbox.unmatched().count() as u64
    }

    /// What it waits for and in which operation, if it has not finished.
    pub fn waits_for(&self) -> Option<(String, &'a Operation)> {
        let in_exchange = || {
            let (index, stage) = self.stages.iter().min_by_key(|(index, _)| **index)?;
            let exchange = &self.program.exchanges[*index as usize];
            let (name, rounds) = (exchange.name, exchange.rounds());
            let what =
                format!("the other ranks of its {name}, in round {} of {rounds}", stage.round + 1);
            Some((what, stage.operation as usize))
        };
        let in_receive = || {
            let ((from, tag), operation) = self.mailbox.waiting()?;
            let from = from.map_or("any rank".into(), |rank| format!("rank {rank}"));
            let tag = tag.filter(|_| !self.program.is_matrix).map(|tag| format!(" with tag {tag}"));
            let other = self.mailbox.unmatched().next();
            let other = other.map(|(from, tag)| {
                format!(", and has one from rank {from} with tag {}", tag as i64)
            });
            let what = format!(
                "a message from {from}{}{}",
                tag.unwrap_or_default(),
                other.unwrap_or_default()
            );
            Some((what, operation as usize))
        };
        let not_begun = || {
            let waits = |index: &usize| {
                self.needs[*index] > 0 && self.operations[*index].action != Action::Multishot
            };
            let what = match self.program.is_matrix {
                true => "a trigger that never fires",
                false => "operations that wait for each other in a circle",
            };
            Some((what.to_string(), (0..self.needs.len()).find(waits)?))
        };
        let (what, index) = in_exchange().or_else(in_receive).or_else(not_begun)?;
        Some((what, &self.operations[index]))
    }
}

/// A delay without a processor only waits.
fn is_computing(action: Action) -> bool {
    !matches!(action, Action::Delay { processor: None, .. })
}

impl Surroundings<'_> {
    fn schedule(&mut self, cycle: u64, rank: RankId, operation: u32, event: Event) {
        match cycle == self.now {
            true => self.events.push_back((rank, operation, event)),
            false => self.timers.push(Reverse((cycle, rank, event, operation))),
        }
    }
}
