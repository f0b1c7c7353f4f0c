//! The registers and the windows.

use super::packet::{Owner, Packet, is_atomic};
use super::words::{halves, joined};
use crate::engine::rdma::{Inputs, Written};
use flitsmith_formats::rdma::register::*;
use flitsmith_formats::rdma::{REGIONS, WINDOW_BITS, control, flag, op, right, state, status};

const WINDOW_BYTES: usize = 1 << WINDOW_BITS;

/// What software has written.
#[derive(Default)]
pub(super) struct Settings {
    words: [u32; STATE / 4],
    /// Each with its address and its size, and its key with its rights if that was written last.
    regions: [([u32; 2], Option<u32>); REGIONS],
}

impl Settings {
    fn word(&self, register: usize) -> u32 {
        self.words[register / 4]
    }

    pub fn count(&self, register: usize) -> u16 {
        self.word(register) as u16
    }

    pub fn mask(&self) -> u16 {
        self.count(MASK) % (1 << 15)
    }

    fn has(&self, register: usize, bits: usize) -> bool {
        self.word(register) as usize & bits != 0
    }

    pub fn is_paused(&self) -> bool {
        self.has(CONTROL, control::PAUSE)
    }

    /// The address of an entry of so many bytes, in the queue whose address is in a register.
    pub fn entry(&self, base: usize, bytes: usize, count: u16) -> u32 {
        (self.word(base) & !(bytes as u32 - 1))
            .wrapping_add(u32::from(count & self.mask()) * bytes as u32)
    }

    /// The address and the size of a key's region, and what that says to an operation.
    pub fn region(&self, key: u32, op: usize) -> ([u32; 2], usize) {
        let (bounds, own) = self.regions[key as usize % REGIONS];
        let needed = match op {
            op::GET => right::READ,
            op::PUT => right::WRITE,
            _ => right::ATOMIC * usize::from(is_atomic(op)),
        };
        match own.filter(|own| own % (1 << 16) / REGIONS as u32 == key / REGIONS as u32) {
            Some(own) if (own >> 16) as usize & needed != 0 => (bounds, status::OK),
            Some(_) => (bounds, status::NO_RIGHT),
            None => (bounds, status::BAD_KEY),
        }
    }

    fn write(&mut self, address: usize, value: u32) {
        let region = address.checked_sub(REGION).and_then(|at| self.regions.get_mut(at / 16));
        match (region, address / 4 % 4) {
            (Some(region), 2) => region.1 = Some(value),
            (Some(region), half @ (0 | 1)) => (region.0[half], region.1) = (value, None),
            _ => self.words.get_mut(address / 4).into_iter().for_each(|word| *word = value),
        }
    }
}

/// What the rest of the interface shows the registers in one cycle.
pub(super) struct Shown {
    /// The bits of `STATE` that are not kept here; and whether to set that which is.
    pub state: usize,
    pub loses: bool,
    pub completed: u16,
    pub filled: u16,
    pub result: u64,
    /// The window's packet is taken; one ends with this status.
    pub is_taken: bool,
    pub ended: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Load {
    #[default]
    None,
    Offered,
    Awaited,
}

#[derive(Default)]
pub(super) struct Registers {
    pub settings: Settings,
    pub answer: Option<bool>,
    pub value: Option<(u64, bool)>,
    pub irq: bool,
    store_address: Option<usize>,
    store: Option<Written>,
    load_address: Option<usize>,
    load: Load,
    short_status: usize,
    has_lost: bool,
}

impl Registers {
    pub fn is_ready(&self) -> [bool; 3] {
        [self.store_address.is_none(), self.store.is_none(), self.load_address.is_none()]
    }

    /// The write that is carried out now, or as soon as its packet is taken.
    fn write(&self) -> Option<(usize, Written)> {
        self.store_address
            .zip(self.store)
            .filter(|_| self.answer.is_none() && self.load == Load::None)
    }

    pub fn packet(&self) -> Option<Packet> {
        let it = &self.settings;
        let wide = |register| joined([it.word(register), it.word(register + 4)]);
        let (owner, op, address, bytes, data) = match (self.load, self.load_address) {
            (Load::Offered, Some(address @ ATOMIC_WINDOW..)) => {
                let bytes = if it.has(MODE, flag::WIDE << 8) { 8 } else { 4 };
                (
                    Owner::Load,
                    op::ADD + it.word(MODE) as usize % 8,
                    address / bytes * bytes,
                    bytes,
                    wide(OPERAND),
                )
            }
            (Load::Offered, Some(address)) => (Owner::Load, op::GET, address / 8 * 8, 8, 0),
            _ => {
                let (address, word) =
                    self.write().filter(|it| (WINDOW..ATOMIC_WINDOW).contains(&it.0))?;
                let (lane, bytes) =
                    (word.strobes.trailing_zeros() as usize, word.strobes.count_ones() as usize);
                let is_run = bytes > 0 && usize::from(word.strobes) == ((1 << bytes) - 1) << lane;
                is_run.then_some((
                    Owner::Store,
                    op::PUT,
                    address / 8 * 8 + lane,
                    bytes,
                    word.data,
                ))?
            }
        };
        Some(Packet {
            owner,
            op,
            is_fenced: !it.has(MODE, flag::RELAXED << 8),
            target: it.word(PEER) % (1 << 16),
            key: it.word(PEER) >> 16,
            local: if owner == Owner::Store { address as u32 % 8 } else { 0 },
            bytes: bytes as u32,
            offset: it.word(PAGE) >> WINDOW_BITS << WINDOW_BITS | (address % WINDOW_BYTES) as u32,
            span: bytes as u32,
            data,
            compare: wide(COMPARE),
            ..Packet::default()
        })
    }

    pub fn step(&mut self, shown: &Shown, inputs: &Inputs) {
        let (it, was_ready) = (&self.settings, self.is_ready());
        self.irq = (it.has(CONTROL, control::IRQ_ON_COMPLETION)
            && shown.completed != it.count(COMPLETION_HEAD))
            || (it.has(CONTROL, control::IRQ_ON_RECEIVE) && shown.filled != it.count(RECEIVE_HEAD));
        let write = self.write().filter(|_| shown.is_taken || self.packet().is_none());
        self.step_load(shown, inputs.takes_answers);
        self.has_lost |= shown.loses;
        if self.short_status == status::OK {
            self.short_status = shown.ended.unwrap_or(status::OK);
        }
        self.answer.take_if(|_| inputs.takes_answers);
        if let Some((address, word)) = write {
            (self.store_address, self.store) = (None, None);
            self.answer = Some(address >= WINDOW && !shown.is_taken);
            for (half, value) in halves(word.data).into_iter().enumerate() {
                match address / 8 * 8 + 4 * half {
                    _ if word.strobes >> (4 * half) & 1 == 0 => {}
                    SHORT_STATUS => self.short_status = status::OK,
                    address => self.settings.write(address, value),
                }
            }
        }
        self.store_address =
            self.store_address.or(inputs.store_address.filter(|_| was_ready[0]).map(usize::from));
        self.store = self.store.or(inputs.store.filter(|_| was_ready[1]));
        self.load_address =
            self.load_address.or(inputs.load_address.filter(|_| was_ready[2]).map(usize::from));
    }

    fn step_load(&mut self, shown: &Shown, is_taken: bool) {
        let Some(address) = self.load_address else { return };
        let is_window = (WINDOW..ATOMIC_WINDOW + WINDOW_BYTES).contains(&address);
        match (self.load, shown.ended) {
            _ if self.value.is_some() && is_taken => (self.value, self.load_address) = (None, None),
            _ if self.value.is_some() => {}
            (Load::Awaited, Some(status)) => {
                (self.value, self.load) = (Some((shown.result, status != status::OK)), Load::None)
            }
            (Load::Offered, _) if shown.is_taken => self.load = Load::Awaited,
            (Load::None, _) if is_window && self.store_address.and(self.store).is_none() => {
                self.load = Load::Offered
            }
            (Load::None, _) if !is_window => {
                let bits = shown.state + state::LOST * usize::from(self.has_lost);
                let value = match address / 8 * 8 {
                    STATE => joined([bits as u32, self.short_status as u32]),
                    COMPLETED => joined([shown.completed.into(), shown.filled.into()]),
                    RESULT => shown.result,
                    _ => 0,
                };
                self.value = Some((value, address >= WINDOW));
            }
            _ => {}
        }
    }
}
