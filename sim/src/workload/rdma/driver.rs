//! The software at one endpoint: it keeps the queues, and makes the accesses to the registers.

use super::memory::Memory;
use crate::engine::rdma::{Inputs, Outputs, Written};
use crate::model::rdma::words::{COMPLETION, RECEIPT, WORK, halves, joined};
use flitsmith_formats::rdma::register::*;
use flitsmith_formats::rdma::{ENTRY_BYTES, REGIONS, WINDOW_BITS, control, flag, op, state};
use std::collections::VecDeque;
use std::ops::Range;

/// The entries of each queue, and the addresses of the three.
pub(super) const ENTRIES: u16 = 64;
const BASES: [u32; 3] = [0x1000, 0x2000, 0x3000];

/// One operation, as software posts it.
#[derive(Clone, Debug, Default)]
pub(super) struct Work {
    pub op: usize,
    pub flags: usize,
    pub target: u32,
    pub key: u32,
    pub offset: u32,
    /// The local address and the length of each piece.
    pub pieces: Vec<[u32; 2]>,
    /// A store's data, or an atomic's operand; and its comparand.
    pub operand: u64,
    pub compare: u64,
}

impl Work {
    pub fn bytes(&self) -> u32 {
        self.pieces.iter().map(|[_, length]| length).sum()
    }
}

/// What software sees.
pub(super) enum Event {
    /// The oldest operation of the work queue has ended with this status.
    Completed(usize),
    /// The access to a window has ended. It was offered and answered in these cycles, and gave this value.
    Accessed {
        status: usize,
        cycles: Range<u64>,
        value: u64,
    },
    Received {
        source: u32,
        address: u32,
        bytes: u32,
    },
}

#[derive(Clone, Copy)]
enum Access {
    Set(usize, u32),
    /// Of a window.
    Store(usize, Written),
    Load(usize),
    /// Reads `STATE` until the interface is idle.
    Await,
}

#[derive(Default)]
pub(super) struct Driver {
    script: VecDeque<Access>,
    /// Of the first access: the channels that have yet to take it, once it has begun.
    untaken: Option<[bool; 3]>,
    /// The entries of the work queue that are posted and that are free again, and the completions taken.
    posted: u16,
    freed: u16,
    polled: u16,
    /// The buffer of each receive that is posted, oldest first, and whether it is filled.
    receives: VecDeque<([u32; 2], bool)>,
    offered: u16,
    /// What the interface has been told of `posted`, `offered`, `polled` and the receives that were seen.
    told: [u16; 4],
    /// The receives that it is known to have, over the whole run.
    pub receives_known: u64,
    short: (Range<u64>, u64),
}

fn entry(queue: usize, count: u16) -> u32 {
    BASES[queue] + u32::from(count % ENTRIES) * ENTRY_BYTES[queue] as u32
}

impl Driver {
    pub fn new() -> Self {
        let irqs = (control::IRQ_ON_COMPLETION | control::IRQ_ON_RECEIVE) as u32;
        let registers = [MASK, WORK_BASE, COMPLETION_BASE, RECEIVE_BASE, CONTROL];
        let values = [u32::from(ENTRIES) - 1, BASES[0], BASES[1], BASES[2], irqs];
        Self {
            script: registers
                .into_iter()
                .zip(values)
                .map(|(at, value)| Access::Set(at, value))
                .collect(),
            ..Self::default()
        }
    }

    pub fn register(&mut self, key: u32, bytes: Range<u32>, rights: usize) {
        let (first, values) = (
            REGION + 16 * (key as usize % REGIONS),
            [bytes.start, bytes.end - bytes.start, (rights as u32) << 16 | key],
        );
        self.script
            .extend((first..).step_by(4).zip(values).map(|(at, value)| Access::Set(at, value)));
    }

    fn counts(&self) -> [(usize, u16); 4] {
        let seen = self.offered.wrapping_sub(self.receives.len() as u16);
        [
            (WORK_TAIL, self.posted),
            (RECEIVE_TAIL, self.offered),
            (COMPLETION_HEAD, self.polled),
            (RECEIVE_HEAD, seen),
        ]
    }

    /// Whether the interface has had all that it is to be told.
    pub fn is_idle(&self) -> bool {
        self.script.is_empty() && self.counts().map(|it| it.1) == self.told
    }

    pub fn has_room(&self, pieces: usize) -> bool {
        usize::from(self.posted.wrapping_sub(self.freed)) + pieces <= ENTRIES.into()
    }

    pub fn post(&mut self, memory: &mut Memory, work: &Work) {
        let (mut offset, mut rest) = (work.offset, work.bytes());
        for &[local, length] in &work.pieces {
            let address = entry(0, self.posted);
            (self.posted, rest) = (self.posted.wrapping_add(1), rest - length);
            let first = WORK.pack([
                work.op as u32,
                work.flags as u32,
                work.target,
                work.key,
                self.posted.into(),
            ]);
            let third = if work.op >= op::ADD { work.operand } else { joined([length, rest]) };
            for (at, word) in
                (address..).step_by(8).zip([first, joined([local, offset]), third, work.compare])
            {
                memory.pages.set_word(at, word);
            }
            offset = offset.wrapping_add(length);
        }
    }

    /// Posts a receive. Its buffer is posted again whenever it has been filled.
    pub fn offer(&mut self, memory: &mut Memory, buffer: [u32; 2]) {
        memory.pages.set_word(entry(2, self.offered), joined(buffer));
        self.offered = self.offered.wrapping_add(1);
        self.receives.push_back((buffer, false));
    }

    /// Does a put or a get within one word, or an atomic, through a window. Only one may be under way.
    pub fn access(&mut self, work: &Work) {
        let place = work.offset as usize % (1 << WINDOW_BITS);
        let mode = ((work.flags & (flag::WIDE | flag::RELAXED)) << 8 | work.op) as u32;
        let mut settings =
            vec![(PEER, work.key << 16 | work.target), (PAGE, work.offset), (MODE, mode)];
        let access = match work.op {
            op::PUT => {
                let strobes = (((1u32 << work.bytes()) - 1) << (place % 8)) as u8;
                Access::Store(
                    WINDOW + place,
                    Written { data: work.operand << (8 * (place % 8)), strobes, last: true },
                )
            }
            op::GET => Access::Load(WINDOW + place),
            _ => {
                settings.extend(
                    (OPERAND..)
                        .step_by(4)
                        .zip([work.operand, work.compare].into_iter().flat_map(halves)),
                );
                Access::Load(ATOMIC_WINDOW + place)
            }
        };
        self.script.extend(settings.into_iter().map(|(at, value)| Access::Set(at, value)));
        self.script.extend([access, Access::Await]);
    }

    /// Takes a cycle of the bus, and looks at what the interface has written to the queues.
    pub fn step(
        &mut self,
        now: u64,
        memory: &mut Memory,
        (outputs, inputs): (&Outputs, &mut Inputs),
        events: &mut Vec<Event>,
    ) {
        self.step_bus(now, outputs, inputs, events);
        for address in std::mem::take(&mut memory.notices) {
            let (word, first) = (memory.pages.word(address), self.counts()[3].1);
            let is_its = |&index: &usize| entry(2, first.wrapping_add(index as u16)) + 8 == address;
            let ([id, status, serial, _], [bytes, source, is_filled]) =
                (COMPLETION.unpack(word), RECEIPT.unpack(word));
            match (0..self.receives.len()).find(is_its).map(|index| &mut self.receives[index]) {
                Some(([address, _], was_filled @ false)) if is_filled == 1 => {
                    *was_filled = true;
                    events.push(Event::Received { source, address: *address, bytes });
                }
                None if address == entry(1, self.polled)
                    && serial as u16 == self.polled.wrapping_add(1) =>
                {
                    (self.freed, self.polled) = (id as u16, serial as u16);
                    events.push(Event::Completed(status as usize));
                }
                _ => {
                    let problem = || format!("{address:#x}, in the queues, is written out of turn");
                    memory.fault.get_or_insert_with(problem);
                }
            }
        }
        while let Some(&(buffer, true)) = self.receives.front() {
            self.receives.pop_front();
            self.offer(memory, buffer);
        }
    }

    fn step_bus(
        &mut self,
        now: u64,
        outputs: &Outputs,
        inputs: &mut Inputs,
        events: &mut Vec<Event>,
    ) {
        let mut stale = self.counts().into_iter().zip(self.told).filter(|(it, told)| it.1 != *told);
        if let Some(((at, count), _)) = stale.next().filter(|_| self.untaken.is_none()) {
            // The queues are set up first. After that a count goes before an access that may take long.
            match self.script.front() {
                Some(Access::Set(..)) => {}
                _ => self.script.push_front(Access::Set(at, count.into())),
            }
        }
        let Some(&access) = self.script.front() else { return };
        let (address, word) = match access {
            Access::Set(at, value) => (
                at,
                Some(Written { data: joined([value; 2]), strobes: 0xf << (at % 8), last: true }),
            ),
            Access::Store(at, word) => (at, Some(word)),
            Access::Load(at) => (at, None),
            Access::Await => (STATE, None),
        };
        if self.untaken.is_none() && address >= WINDOW {
            self.short.0.start = now;
        }
        let untaken = self.untaken.get_or_insert([word.is_some(), word.is_some(), word.is_none()]);
        let [store_address, _, load_address] = untaken.map(|it| it.then_some(address as u16));
        (inputs.store_address, inputs.load_address) = (store_address, load_address);
        (inputs.store, inputs.takes_answers) = (word.filter(|_| untaken[1]), true);
        untaken.iter_mut().zip(outputs.is_ready).for_each(|(it, is_ready)| *it &= !is_ready);
        let Some(value) = outputs.value.map(|it| it.0).or(outputs.answer.map(|_| 0)) else {
            return;
        };
        self.untaken = None;
        self.script.pop_front();
        self.finish(now, access, value, events);
    }

    fn finish(&mut self, now: u64, access: Access, value: u64, events: &mut Vec<Event>) {
        match (access, halves(value)) {
            (Access::Set(at, count), _) => {
                let Some(index) = self.counts().iter().position(|it| it.0 == at) else { return };
                let more = (count as u16)
                    .wrapping_sub(std::mem::replace(&mut self.told[index], count as u16));
                self.receives_known += u64::from(more) * u64::from(at == RECEIVE_TAIL);
            }
            (Access::Store(..) | Access::Load(_), _) => {
                (self.short.0.end, self.short.1) = (now, value)
            }
            (Access::Await, [bits, _]) if bits as usize & state::IDLE == 0 => {
                self.script.push_front(access)
            }
            (Access::Await, [_, status]) => {
                self.script.extend((status != 0).then_some(Access::Set(SHORT_STATUS, 0)));
                let (cycles, value) = self.short.clone();
                events.push(Event::Accessed { status: status as usize, cycles, value });
            }
        }
    }
}
