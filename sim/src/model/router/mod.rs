//! The routers of one shard. A router's outputs form one column or several, and each of its inputs has a
//! bank of queues for each column.
//!
//! Ports, banks and queues are numbered through the shard. Each part of a cycle is one loop over those
//! that have work, so an idle router costs nothing.

mod arbiter;
mod bank;
mod build;
mod caps;
mod output;
mod owed;
mod pipelined;
mod queue;
mod set;
mod single_cycle;
mod watchdog;

use super::cells::Cells;
use super::classes::Classes;
use super::flit::Step;
use bank::Bank;
use caps::Caps;
use output::{Output, Owner};
use owed::Owed;
use queue::Queue;
use set::Set;
use std::ops::Range;
use watchdog::{Claim, Watchdog};

/// What takes the flits that leave their queues, and their credits.
pub(super) trait Exits {
    fn cells(&mut self) -> &mut Cells;
    /// The flit in `cell` still has the VC that it came by.
    fn depart(&mut self, cell: u32, step: Step);
    /// A slot of an input's VC is free again.
    fn credit(&mut self, input: usize, vc: u8);
}

/// The queue that the flits of a frame go to.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    bank: u32,
    queue: u16,
}

struct Column {
    /// By port of its router.
    banks: Range<usize>,
    /// Its outputs, if each has queues of its own.
    pooled_for: Option<Range<u32>>,
    /// It works only where a bank has several queues.
    watchdog: Watchdog,
    classes: Option<Box<Classes>>,
}

#[derive(Default)]
pub(super) struct Routers {
    is_pipelined: bool,
    /// There are several message classes, or a bank has more than 64 queues.
    is_general: bool,
    columns: Vec<Column>,
    banks: Vec<Bank>,
    queues: Vec<Queue>,
    /// By port, as is the next.
    outputs: Vec<Output>,
    column_of: Vec<u32>,
    owed: Owed,
    caps: Caps,
    /// The banks that have a flit, those for which an output holds the switch, and those that ask for one.
    occupied: Set,
    holding: Set,
    asking: Set,
    /// With pipelined allocation: those in the middle of a frame, with no other queue to choose.
    streaming: Set,
    /// The columns whose watchdogs are awake. Every column with a flit is among them.
    watched: Set,
    /// Those of this cycle, and of the next.
    claims: Vec<Claim>,
    next_claims: Vec<Claim>,
    /// With pipelined allocation: the flits that leave in this cycle, each with the owner that it leaves its VC.
    charges: Vec<(Step, Owner)>,
}

impl Routers {
    /// Where a flit goes that comes by a VC of a router's `port`.
    #[inline(always)]
    pub fn slot(&self, port: usize, vc: u8, step: Step) -> Slot {
        let column = &self.columns[self.column_of[step.output()] as usize];
        let pooled =
            |own: &Range<u32>| u32::from(vc) * (own.end - own.start) + step.output - own.start;
        let queue = column.pooled_for.as_ref().map_or(vc.into(), pooled) as u16;
        Slot { bank: (column.banks.start + port) as u32, queue }
    }

    #[inline(always)]
    pub fn store(&mut self, cells: &mut Cells, cell: u32, slot: Slot, step: Step) {
        let bank = &mut self.banks[slot.bank as usize];
        bank.fill(slot.queue);
        self.queues[bank.queue(slot.queue)].push(cells, cell, step);
        self.watched.insert_if(bank.column as usize, bank.is_shared);
        self.occupied.insert_if(slot.bank as usize, true);
    }

    #[inline(always)]
    pub fn refund(&mut self, output: usize, vc: u8) {
        self.outputs[output].refund(vc);
    }

    pub fn block(&mut self, output: usize, blocked: bool) {
        self.outputs[output].block(blocked);
    }

    /// The same for the multicast engine.
    pub fn reserve(&mut self, output: usize, is_reserved: bool) {
        self.outputs[output].reserve(is_reserved);
    }

    /// By output: the flits that wait for it.
    pub fn queued(&self, cells: &Cells) -> Vec<u32> {
        let mut counts = vec![0; self.outputs.len()];
        self.occupied.for_each(|bank| {
            self.banks[bank].for_each::<false>(|index| {
                let all = self.queues[self.banks[bank].queue(index)].cells(cells);
                let steps = all.map(|cell| cells[cell].step).filter(|step| !step.discards);
                steps.for_each(|step| counts[step.output()] += 1);
            })
        });
        counts
    }

    /// Whether some VC of an output has no credit, and whether all its credits are in.
    pub fn credit_state(&self, output: usize) -> (bool, bool) {
        self.outputs[output].credit_state()
    }

    pub fn step(&mut self, now: u64, exits: &mut impl Exits) {
        self.owed.pay(exits);
        std::mem::swap(&mut self.claims, &mut self.next_claims);
        self.mark_claims(true);
        match (self.is_pipelined, self.is_general) {
            (true, false) => self.allocate_ahead::<true>(now, exits),
            (true, true) => self.allocate_ahead::<false>(now, exits),
            (false, _) => self.allocate_at_once(now, exits),
        }
        self.mark_claims(false);
        self.claims.clear();
        self.caps.step(&mut self.outputs);
    }

    fn mark_claims(&mut self, is_claimed: bool) {
        for Claim { queue, step, .. } in &self.claims {
            self.outputs[step.output()].claim(step.vc, is_claimed);
            self.queues[*queue].is_urgent = is_claimed;
        }
    }

    /// Steps the watchdogs that are awake. One falls asleep after a round of an empty column.
    #[inline(always)]
    fn watch(&mut self, now: u64, is_eligible: impl Fn(&Queue, &[Output], u64) -> bool) {
        self.watched.retain(|column| {
            let Column { watchdog, banks, .. } = &mut self.columns[column];
            let eligible_for = watchdog.eligible_for;
            let test = |queue: &Queue| is_eligible(queue, &self.outputs, eligible_for);
            if let Some(step) = watchdog.step(now, &self.queues, test) {
                self.next_claims.push(Claim { column, queue: watchdog.at, step });
                return true;
            }
            !watchdog.is_at_start() || banks.clone().any(|bank| self.occupied.has(bank))
        });
    }

    /// The place of a queue's message class in this cycle's order, if there are several.
    #[inline(always)]
    fn rank<const PLAIN: bool>(
        columns: &[Column],
        now: u64,
        bank: &Bank,
        index: u16,
    ) -> Option<u8> {
        let classes = if PLAIN { None } else { columns[bank.column as usize].classes.as_ref() }?;
        Some(classes.rank(now, (index / bank.class_queues).into()))
    }
}

/// Sends the head flit of the queue that a bank has picked. Gives its step, and whether it ends its frame.
#[inline(always)]
fn pop<const PLAIN: bool>(
    now: u64,
    (bank, queue): (&mut Bank, &mut Queue),
    owed: &mut Owed,
    exits: &mut impl Exits,
) -> (Step, bool) {
    let (step, last) = (queue.step, queue.last);
    let cell = queue.pop(exits.cells(), now);
    bank.clear_if::<PLAIN>(bank.pick, queue.is_empty());
    let (input, vc) = (bank.input as usize, exits.cells()[cell].flit.vc);
    match bank.has_siblings {
        true => owed.add(input, vc),
        false => exits.credit(input, vc),
    }
    exits.depart(cell, step);
    (step, last)
}

/// Whether a bank that has asked in this cycle gets its output, or needs none.
#[inline(always)]
fn wins(bank: &Bank, outputs: &mut [Output]) -> bool {
    bank.offered.discards || outputs[bank.offered.output()].arbiter.grants(bank.port, bank.is_link)
}
