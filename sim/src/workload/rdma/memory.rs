//! The AXI4 memory of one endpoint. It knows which bytes the interface may write.

use super::pages::Pages;
use crate::engine::rdma::{Burst, Datum, Inputs, Outputs, Written};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// The queues lie below the first address. From the second on, every access fails.
pub(super) const FIRST_BUFFER: u32 = 0x1_0000;
pub(super) const FAULTY: u32 = 0xf000_0000;

pub(super) struct Memory {
    pub pages: Pages,
    /// Without this, its buffers read as zero, and take any write.
    keeps_buffers: bool,
    /// By first address: the end of bytes that may be written, and the last cycle in which one was.
    open: BTreeMap<u32, (u32, u64)>,
    /// The words of the queues that have been written, for the driver to take.
    pub notices: Vec<u32>,
    /// The first thing that the interface did wrong.
    pub fault: Option<String>,
    reads: VecDeque<Burst>,
    writes: VecDeque<Burst>,
    answers: VecDeque<bool>,
    /// The word that is on its way out.
    found: Option<Datum>,
}

impl Memory {
    pub fn new(seed: u64, keeps_buffers: bool) -> Self {
        let (open, notices, fault, reads, writes, answers, found) = Default::default();
        Self {
            pages: Pages::new(seed),
            keeps_buffers,
            open,
            notices,
            fault,
            reads,
            writes,
            answers,
            found,
        }
    }

    pub fn open(&mut self, bytes: Range<u32>) {
        self.open.insert(bytes.start, (bytes.end, 0));
    }

    /// Gives the last cycle in which those bytes were written.
    pub fn close(&mut self, first: u32) -> u64 {
        self.open.remove(&first).map_or(0, |(_, cycle)| cycle)
    }

    /// It is reset with its interface, and keeps its bytes.
    pub fn reset(&mut self) {
        (self.reads, self.writes, self.answers, self.found) = Default::default();
    }

    /// Takes a cycle. `pauses` has a bit for each of its five channels that lets this one pass.
    pub fn step(&mut self, now: u64, pauses: u8, outputs: &Outputs, inputs: &mut Inputs) {
        let [reads, finds, writes, takes, answers] =
            [0, 1, 2, 3, 4].map(|it| pauses >> it & 1 == 0);
        (inputs.read_ready, inputs.write_ready) = (reads, writes);
        inputs.found = self.found.take();
        inputs.answer = answers.then(|| self.answers.pop_front()).flatten();
        self.found = finds.then(|| self.read()).flatten();
        self.reads.extend(outputs.read.filter(|_| reads));
        self.writes.extend(outputs.write.filter(|_| writes));
        inputs.written_ready = takes && !self.writes.is_empty();
        if let Some(word) = outputs.written.filter(|_| inputs.written_ready) {
            self.write(now, word);
        }
        let crosses = |it: &Burst| it.address % 4_096 + 8 * it.words > 4_096 || it.words > 256;
        if let Some(burst) = outputs.read.into_iter().chain(outputs.write).find(crosses) {
            self.fault
                .get_or_insert(format!("a burst at {:#x} breaks the rules of AXI4", burst.address));
        }
    }

    fn is_kept(&self, address: u32) -> bool {
        address < FIRST_BUFFER || (self.keeps_buffers && address < FAULTY)
    }

    fn read(&mut self) -> Option<Datum> {
        let (address, last) = next_word(&mut self.reads)?;
        let data = if self.is_kept(address) { self.pages.word(address) } else { 0 };
        Some(Datum { data, last, error: address >= FAULTY, peer: 0 })
    }

    fn write(&mut self, now: u64, word: Written) {
        let Some((address, last)) = next_word(&mut self.writes) else { return };
        self.answers.extend(last.then_some(address >= FAULTY));
        let (first, count) = (word.strobes.trailing_zeros(), word.strobes.count_ones());
        if word.last != last || count + first + word.strobes.leading_zeros() != 8 && count > 0 {
            self.fault
                .get_or_insert(format!("the word at {address:#x} has a wrong `wlast` or `wstrb`"));
        } else if count > 0 && self.is_kept(address) {
            let start = address + first;
            self.pages.write(start, &word.data.to_le_bytes()[first as usize..][..count as usize]);
            match self.open.range_mut(..=start).next_back() {
                _ if address < FIRST_BUFFER => self.notices.push(address),
                Some((_, (end, cycle))) if start + count <= *end => *cycle = now,
                _ => drop(
                    self.fault
                        .get_or_insert(format!("{start:#x} is written, and no operation has it")),
                ),
            }
        }
    }
}

/// The address of the next word of the oldest burst, and whether it ends that.
fn next_word(bursts: &mut VecDeque<Burst>) -> Option<(u32, bool)> {
    let Burst { address, words } = bursts.pop_front()?;
    if words > 1 {
        bursts.push_front(Burst { address: address + 8, words: words - 1 });
    }
    Some((address, words == 1))
}
