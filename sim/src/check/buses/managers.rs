//! The bench's managers, which pause at random on every channel.

use super::ledger::Ledger;
use super::transactions::{Repertoire, Transaction};
use crate::model::bus::{Answers, Command, Requests, Response, Transfer, WriteBeat};
use flitsmith_formats::registers::response::{OKAY, SLVERR};
use flitsmith_spec::{BusSpec, Protocol};
use rand::Rng;
use std::collections::VecDeque;

/// More than an interface takes.
const MOST_OPEN: usize = 20;
const MOST_BEATS: usize = 600;

pub(super) struct Manager {
    spec: BusSpec,
    repertoire: Repertoire,
    near: usize,
    /// What it drives.
    pub requests: Requests,
    /// What it has yet to offer.
    aw: VecDeque<Command>,
    w: VecDeque<WriteBeat>,
    ar: VecDeque<Command>,
    transfers: VecDeque<Transfer>,
    open: Vec<Transaction>,
    /// The answers that it has checked.
    pub answers: u64,
}

/// What a manager does in one round.
#[derive(Clone, Copy)]
pub(super) struct Habits {
    /// The chance that it begins a transaction, that it offers something, and that it is ready.
    pub begins: f64,
    pub offers: f64,
    pub is_ready: f64,
    /// That it gives up on Wishbone.
    pub gives_up: f64,
}

impl Manager {
    pub fn new(spec: BusSpec, repertoire: Repertoire) -> Self {
        let (requests, aw, w, ar, transfers, open) = Default::default();
        Self { spec, repertoire, near: 0, requests, aw, w, ar, transfers, open, answers: 0 }
    }

    pub fn reset(&mut self) {
        (self.requests, self.aw, self.w, self.ar, self.transfers, self.open) = Default::default();
    }

    /// The address of the oldest transaction that has not ended.
    pub fn waits_for(&self) -> Option<u64> {
        self.open.first().map(|it| it.command.address)
    }

    fn begin(&mut self, ledger: &mut Ledger, random: &mut impl Rng) {
        let beats: usize = self.open.iter().map(|it| it.command.len + 1).sum();
        if self.open.len() >= MOST_OPEN || beats >= MOST_BEATS {
            return;
        }
        let new = self.repertoire.invent(&mut self.near, ledger, random);
        if self.spec.protocol == Protocol::Wishbone {
            // Some managers select no byte in a read.
            let (count, selects) = (self.repertoire.shape.bytes, random.random_ratio(3, 4));
            let read =
                (0..count).map(|lane| (0, selects && lane >= new.command.address as usize % count));
            let bytes = new.beats.first().map_or(read.collect(), |beat| beat.bytes.clone());
            let address = new.command.address;
            self.transfers.push_back(Transfer { writes: new.writes, address, bytes });
        } else {
            if new.writes { &mut self.aw } else { &mut self.ar }.push_back(new.command);
            self.w.extend(new.beats.iter().cloned());
        }
        self.open.push(new);
    }

    /// Checks an answer against the oldest transaction that it can be for.
    fn check(
        &mut self,
        answer: &Response,
        writes: Option<bool>,
        ledger: &mut Ledger,
    ) -> Result<(), String> {
        let fits = |it: &&mut Transaction| {
            writes.is_none_or(|writes| it.writes == writes && it.command.id == answer.id)
        };
        let transaction = self.open.iter_mut().find(fits).ok_or("an answer came unasked")?;
        transaction.check(answer, writes.is_none(), ledger)?;
        self.open.retain(|it| !it.answers.is_empty());
        self.answers += 1;
        Ok(())
    }

    /// Takes a clock edge, before which it was given `answers`.
    pub fn step(
        &mut self,
        answers: &Answers,
        habits: Habits,
        ledger: &mut Ledger,
        random: &mut impl Rng,
    ) -> Result<(), String> {
        let Requests { b_ready, r_ready, cyc, .. } = self.requests;
        for (answer, is_ready, writes) in
            [(&answers.r, r_ready, false), (&answers.b, b_ready, true)]
        {
            answer
                .iter()
                .filter(|_| is_ready)
                .try_for_each(|it| self.check(it, Some(writes), ledger))?;
        }
        if let Some((has_failed, data)) = answers.ending.clone().filter(|_| cyc) {
            let resp = if has_failed { SLVERR } else { OKAY };
            self.check(&Response { id: 0, resp, last: true, data }, None, ledger)?;
        }
        if random.random_bool(habits.begins) {
            self.begin(ledger, random);
        }
        let is_taken =
            if self.spec.is_pipelined { !answers.stall } else { answers.ending.is_some() };
        let own = &mut self.requests;
        offer(&mut own.aw, answers.aw_ready, &mut self.aw, random.random_bool(habits.offers));
        offer(&mut own.w, answers.w_ready, &mut self.w, random.random_bool(habits.offers));
        offer(&mut own.ar, answers.ar_ready, &mut self.ar, random.random_bool(habits.offers));
        offer(&mut own.transfer, is_taken, &mut self.transfers, random.random_bool(habits.offers));
        [own.b_ready, own.r_ready] = [(); 2].map(|()| random.random_bool(habits.is_ready));
        own.cyc =
            self.spec.protocol == Protocol::Wishbone && self.open.len() > self.transfers.len();
        if own.cyc && random.random_bool(habits.gives_up) {
            self.reset();
        }
        Ok(())
    }
}

/// Keeps what is on offer until it is taken, and then may offer the next.
pub(super) fn offer<T>(
    shown: &mut Option<T>,
    is_taken: bool,
    queue: &mut VecDeque<T>,
    goes_on: bool,
) {
    if is_taken || shown.is_none() {
        *shown = if goes_on { queue.pop_front() } else { None };
    }
}
