//! The bench's subordinates, which pause at random on every channel.

use super::ledger::{Ledger, byte_at, is_refused};
use super::managers::offer;
use super::transactions::EXOKAY;
use crate::engine::bits::low_bits;
use crate::model::bus::{Answers, Bytes, Command, Requests, Response, WriteBeat, beat_addresses};
use flitsmith_formats::registers::response::{OKAY, SLVERR};
use flitsmith_formats::{BusShape, Window};
use flitsmith_spec::{BusSpec, Protocol};
use rand::Rng;
use std::collections::VecDeque;

pub(super) struct Memory {
    spec: BusSpec,
    shape: BusShape,
    window: Window,
    /// What it drives.
    pub answers: Answers,
    /// What it has taken of writes that are not whole yet.
    aw: VecDeque<Command>,
    w: VecDeque<WriteBeat>,
    /// What it has yet to offer.
    b: VecDeque<Response>,
    r: VecDeque<Response>,
    endings: VecDeque<(bool, Vec<u8>)>,
    /// The cycles for which it does nothing.
    pub frozen: usize,
}

impl Memory {
    pub fn new(spec: BusSpec, shape: BusShape, window: Window) -> Self {
        let (answers, aw, w, b, r, endings) = Default::default();
        Self { spec, shape, window, answers, aw, w, b, r, endings, frozen: 0 }
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.spec, self.shape, self.window);
    }

    pub fn is_busy(&self) -> bool {
        let Answers { b, r, .. } = &self.answers;
        b.is_some() || r.is_some() || self.frozen + self.aw.len() + self.b.len() + self.r.len() > 0
    }

    /// The first address of the word that has `address`, with the bits that its port lacks.
    fn word(&self, address: u64) -> Result<u64, String> {
        let base = self.window.base as u64;
        let whole = base + low_bits(address.wrapping_sub(base), self.shape.address_bits);
        let is_own = (base..=self.window.last() as u64).contains(&whole);
        let word = whole - whole % self.shape.bytes as u64;
        is_own.then_some(word).ok_or_else(|| format!("{whole:#x} came to the wrong subordinate"))
    }

    fn resp(&self, word: u64, command: &Command) -> u8 {
        match is_refused(self.window, word) {
            true => SLVERR,
            false if command.lock && self.spec.protocol == Protocol::Axi4 => EXOKAY,
            false => OKAY,
        }
    }

    fn read(&self, word: u64) -> Vec<u8> {
        (word..).take(self.shape.bytes).map(byte_at).collect()
    }

    fn write(&self, word: u64, bytes: &Bytes, ledger: &mut Ledger) -> Result<(), String> {
        let written = (word..).zip(bytes).filter(|(_, it)| it.1 && !is_refused(self.window, word));
        written.map(|(address, byte)| (address, byte.0)).try_for_each(|byte| ledger.write(byte))
    }

    fn take_axi(&mut self, requests: &Requests, ledger: &mut Ledger) -> Result<(), String> {
        if let Some(command) = requests.ar.filter(|_| self.answers.ar_ready) {
            for (beat, address) in beat_addresses(&command).enumerate() {
                let (word, last) = (self.word(address)?, beat == command.len);
                let (resp, data) = (self.resp(word, &command), self.read(word));
                self.r.push_back(Response { id: command.id, resp, last, data });
            }
        }
        self.aw.extend(requests.aw.filter(|_| self.answers.aw_ready));
        self.w.extend(requests.w.clone().filter(|_| self.answers.w_ready));
        let Some(&command) = self.aw.front().filter(|it| it.len < self.w.len()) else {
            return Ok(());
        };
        for (beat, address) in beat_addresses(&command).enumerate() {
            let WriteBeat { bytes, last } = self.w.pop_front().unwrap_or_default();
            if last != (beat == command.len) {
                return Err(format!("the write at {:#x} has the wrong `wlast`", command.address));
            }
            self.write(self.word(address)?, &bytes, ledger)?;
        }
        let resp = self.resp(self.word(command.address)?, &command);
        self.b.push_back(Response { id: command.id, resp, last: true, data: Vec::new() });
        self.aw.pop_front();
        Ok(())
    }

    /// Takes a clock edge, before which it was given `requests`. It does each thing with this `chance`.
    pub fn step(
        &mut self,
        requests: &Requests,
        chance: f64,
        ledger: &mut Ledger,
        random: &mut impl Rng,
    ) -> Result<(), String> {
        self.take_axi(requests, ledger)?;
        let is_new = match self.spec.is_pipelined {
            true => !self.answers.stall,
            false => self.endings.is_empty() && self.answers.ending.is_none(),
        };
        if let Some(transfer) = requests.transfer.as_ref().filter(|_| is_new) {
            let word = self.word(transfer.address)?;
            transfer.writes.then(|| self.write(word, &transfer.bytes, ledger)).transpose()?;
            let read = self.read(word).into_iter().zip(&transfer.bytes);
            let read = read.map(|(byte, (_, is_selected))| byte * u8::from(*is_selected));
            self.endings.push_back((is_refused(self.window, word), read.collect()));
        }
        self.frozen = self.frozen.saturating_sub(1);
        let mut acts = || self.frozen == 0 && random.random_bool(chance);
        let own = &mut self.answers;
        offer(&mut own.b, requests.b_ready, &mut self.b, acts());
        offer(&mut own.r, requests.r_ready, &mut self.r, acts());
        offer(&mut own.ending, true, &mut self.endings, acts());
        // A subordinate may wait for a write's data before it takes the address.
        let has_data = requests.w.is_some() || !self.w.is_empty();
        own.aw_ready = acts() && (has_data || self.window.endpoint.is_multiple_of(2));
        (own.w_ready, own.ar_ready, own.stall) = (acts(), acts(), !acts());
        Ok(())
    }
}
