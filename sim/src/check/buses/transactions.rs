//! Random transactions of every kind that a bus allows, each with the answer that it must get.

use super::ledger::{Ledger, byte_at, is_refused};
use crate::engine::bits::low_bits;
use crate::model::bus::{Command, Response, WriteBeat, beat_addresses};
use flitsmith_formats::registers::response::{DECERR, OKAY, SLVERR};
use flitsmith_formats::{BusShape, PAGE_BITS, Window, burst};
use rand::Rng;
use std::collections::VecDeque;

const PAGE: u64 = 1 << PAGE_BITS;
pub(super) const EXOKAY: u8 = 1;

pub(super) struct Transaction {
    pub command: Command,
    pub writes: bool,
    /// The beats of a write.
    pub beats: Vec<WriteBeat>,
    /// `None` at the management registers, whose answers are their own.
    resp: Option<u8>,
    /// For each answer that has yet to come: the addresses and values of the bytes that it is for.
    pub answers: VecDeque<Vec<(u64, u8)>>,
}

/// What a manager can ask for.
pub(super) struct Repertoire {
    pub shape: BusShape,
    /// The subordinates that it reaches, each with whether it is the management port.
    pub windows: Vec<(Window, bool)>,
}

impl Repertoire {
    fn window_of(&self, address: u64) -> Option<(Window, bool)> {
        let has = |it: &&(Window, bool)| (it.0.base..=it.0.last()).contains(&(address as usize));
        self.windows.iter().find(has).copied()
    }

    /// Most are in a window, some at its edges, and some anywhere.
    fn address(&self, near: &mut usize, random: &mut impl Rng) -> u64 {
        if random.random_ratio(1, 3) {
            *near = random.random_range(0..self.windows.len());
        }
        let (Window { base, size, .. }, _) = self.windows[*near];
        let address = match random.random_range(0..12) {
            0 => random.random(),
            1 => (base as u64).wrapping_sub(1),
            2 => base as u64 + size as u64 - random.random_range(0..2),
            3..7 => (base + random.random_range(0..size.min(512))) as u64,
            _ => (base + random.random_range(0..size)) as u64,
        };
        low_bits(address, self.shape.address_bits)
    }

    fn command(&self, address: u64, random: &mut impl Rng) -> Command {
        let (size, prot) = (self.shape.size(), random.random_range(0..8));
        let single = Command { address, size, burst: burst::INCR, prot, ..Command::default() };
        if self.shape.len_bits == 0 {
            return single;
        }
        let size = if random.random() { size } else { random.random_range(0..=size) };
        let (id, cache) =
            (low_bits(random.random(), self.shape.id_bits), random.random_range(0..16));
        let (single, beats) =
            (Command { id, size, cache, ..single }, 2 << random.random_range(0..4));
        let longest = [0, 3, 3, 20, 20, 20, 40, 255][random.random_range(0..8)];
        let command = match random.random_range(0..10) {
            0 => Command { len: random.random_range(0..16), burst: burst::FIXED, ..single },
            1 => Command {
                address: address >> size << size,
                len: beats - 1,
                burst: burst::WRAP,
                ..single
            },
            2 if (beats / 2) << size <= 128 => {
                let total = (beats as u64 / 2) << size;
                Command {
                    address: address / total * total,
                    len: beats / 2 - 1,
                    lock: true,
                    ..single
                }
            }
            3 => Command { len: longest, ..single },
            _ => Command { len: random.random_range(0..=longest), ..single },
        };
        // It must stay in one page, and in one window or hole.
        let place = |address: u64| (address / PAGE, self.window_of(address));
        let leaves = beat_addresses(&command).any(|beat| place(beat) != place(address));
        if leaves { single } else { command }
    }

    /// `near` is the window of the one before.
    pub fn invent(
        &self,
        near: &mut usize,
        ledger: &mut Ledger,
        random: &mut impl Rng,
    ) -> Transaction {
        let command = self.command(self.address(near, random), random);
        let (writes, window) = (random.random::<bool>(), self.window_of(command.address));
        let resp = match window {
            None => Some(DECERR),
            Some((_, true)) => None,
            Some((window, _)) if is_refused(window, command.address) => Some(SLVERR),
            Some(_) => Some(OKAY),
        };
        let (mut beats, mut answers) = (Vec::new(), VecDeque::new());
        let has_gaps = random.random_ratio(1, 3);
        for (index, first) in beat_addresses(&command).enumerate() {
            let own = first..=first | ((1 << command.size) - 1);
            if !writes {
                answers.push_back(own.map(|address| (address, byte_at(address))).collect());
                continue;
            }
            let mut bytes = Vec::from_iter((0..self.shape.bytes).map(|_| (random.random(), false)));
            answers.resize(1, Vec::new());
            // No whole word goes to the registers, where it could stop the fabric.
            let is_written = |address: &u64| resp.is_some() || !address.is_multiple_of(4);
            for address in own.filter(is_written).filter(|_| !has_gaps || random.random()) {
                let byte = &mut bytes[address as usize % self.shape.bytes];
                byte.1 = true;
                answers[0].push((address, byte.0));
            }
            beats.push(WriteBeat { bytes, last: index == command.len });
        }
        if writes && resp == Some(OKAY) {
            answers[0].iter().for_each(|&byte| ledger.ask(byte));
        }
        Transaction { command, writes, beats, resp, answers }
    }
}

impl Transaction {
    /// Checks its next answer. Wishbone has one code for all failures, which is given as SLVERR.
    pub fn check(
        &mut self,
        answer: &Response,
        is_wishbone: bool,
        ledger: &mut Ledger,
    ) -> Result<(), String> {
        let (bytes, address) = (self.answers.pop_front().unwrap_or_default(), self.command.address);
        if answer.last != self.answers.is_empty() {
            return Err(format!("the read at {address:#x} has the wrong number of beats"));
        }
        let Some(due) = self.resp else { return Ok(()) };
        let is_allowed = match answer.resp {
            EXOKAY => due == OKAY && self.command.lock,
            SLVERR => due == SLVERR || ledger.is_disturbed || (is_wishbone && due == DECERR),
            // A write without strobes may never reach its subordinate.
            OKAY => due == OKAY || (due == SLVERR && bytes.is_empty()),
            resp => resp == due,
        };
        if !is_allowed {
            return Err(format!("{address:#x} was answered with {}, and not {due}", answer.resp));
        }
        let mut bytes = bytes.into_iter().filter(|_| answer.resp < SLVERR);
        bytes.try_for_each(|byte @ (address, value)| match self.writes {
            true => ledger.confirm(byte),
            false if answer.data[address as usize % answer.data.len()] == value => Ok(()),
            false => Err(format!("a read of {address:#x} gave the wrong byte")),
        })
    }
}
