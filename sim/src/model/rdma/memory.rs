//! The two ways to an interface's memory, each of which three clients share.

use crate::engine::rdma::{Burst, Datum, Inputs, Written};
use flitsmith_formats::rdma::PACKET_BITS;
use std::collections::VecDeque;

/// Bytes of memory. For a write, they start at the byte `lane` of the client's first word.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub address: u32,
    pub bytes: u32,
    pub lane: u32,
}

impl Job {
    pub fn new(address: u32, bytes: u32) -> Self {
        Self { address, bytes, lane: 0 }
    }

    fn bursts(self) -> VecDeque<Burst> {
        let (span, first) = (1 << PACKET_BITS, self.address & !7);
        let words = (self.address % 8 + self.bytes).div_ceil(8);
        let before = words.min((span - first % span) / 8);
        let both = [(first, before), (first.wrapping_add(8 * before), words - before)];
        both.into_iter()
            .filter(|it| it.1 > 0)
            .map(|(address, words)| Burst { address, words })
            .collect()
    }
}

/// The next client that has a job, in turn.
fn choose(jobs: [Option<Job>; 3], first: &mut usize) -> Option<(usize, Job)> {
    let (client, job) = (*first..3).chain(0..*first).find_map(|it| Some((it, jobs[it]?)))?;
    *first = client + 1;
    Some((client, job))
}

#[derive(Default)]
pub(super) struct Reader {
    pub bursts: VecDeque<Burst>,
    owner: Option<usize>,
    first: usize,
    unfinished: usize,
    has_failed: bool,
    word: Option<Datum>,
}

impl Reader {
    /// The word that a client gets in this cycle.
    pub fn word(&self, client: usize) -> Option<Datum> {
        self.word.filter(|_| self.owner == Some(client))
    }

    pub fn step(&mut self, jobs: [Option<Job>; 3], inputs: &Inputs) {
        if inputs.read_ready {
            self.bursts.pop_front();
        }
        if self.word.is_some_and(|word| word.last) {
            self.owner = None;
        } else if self.owner.is_none()
            && let Some((client, job)) = choose(jobs, &mut self.first)
        {
            (self.owner, self.bursts, self.has_failed) = (Some(client), job.bursts(), false);
            self.unfinished = self.bursts.len();
        }
        self.word = inputs.found.map(|word| {
            self.unfinished -= usize::from(word.last);
            self.has_failed |= word.error;
            Datum { last: self.unfinished == 0, error: self.has_failed, ..word }
        });
    }
}

/// How a write has ended.
#[derive(Clone, Copy, Default)]
pub(super) struct Ending {
    pub is_spoilt: bool,
    pub has_failed: bool,
}

/// A write that is under way.
struct Write {
    client: usize,
    /// What is left of it, and the words that it has yet to take.
    job: Job,
    words: u32,
    /// Bytes that it has taken and not written, and how many.
    held: u128,
    count: u32,
    /// Its bytes move to lower lanes, so it takes two words before it writes one.
    is_priming: bool,
    unanswered: usize,
    ending: Ending,
}

#[derive(Default)]
pub(super) struct Writer {
    pub bursts: VecDeque<Burst>,
    pub beat: Option<Written>,
    first: usize,
    write: Option<Write>,
}

impl Writer {
    /// The end of a client's job, if that is in this cycle.
    pub fn ending(&self, client: usize) -> Option<Ending> {
        let write = self.write.as_ref()?;
        (write.client == client && write.unanswered == 0).then_some(write.ending)
    }

    /// Gives the client whose word it takes.
    pub fn step(
        &mut self,
        jobs: [Option<Job>; 3],
        words: [Option<Datum>; 3],
        inputs: &Inputs,
    ) -> Option<usize> {
        if inputs.write_ready {
            self.bursts.pop_front();
        }
        self.beat.take_if(|_| inputs.written_ready);
        let Some(write) = &mut self.write else {
            let (client, job) = choose(jobs, &mut self.first)?;
            self.bursts = job.bursts();
            self.write = Some(Write {
                client,
                job,
                words: (job.lane + job.bytes).div_ceil(8),
                held: 0,
                count: 0,
                is_priming: job.lane > job.address % 8,
                unanswered: self.bursts.len(),
                ending: Ending::default(),
            });
            return None;
        };
        if write.unanswered == 0 {
            self.write = None;
            return None;
        }
        write.unanswered -= usize::from(inputs.answer.is_some());
        write.ending.has_failed |= inputs.answer == Some(true);
        let needs = write.words > 0 && !write.ending.is_spoilt;
        if self.beat.is_some() || write.job.bytes == 0 {
            return None;
        } else if needs {
            write.take(words[write.client]?);
        }
        self.beat = (!std::mem::take(&mut write.is_priming)).then(|| write.next_beat());
        needs.then_some(write.client)
    }
}

impl Write {
    fn take(&mut self, word: Datum) {
        let skipped = std::mem::take(&mut self.job.lane);
        self.words -= 1;
        self.ending.is_spoilt = word.error || (word.last && self.words > 0);
        self.held |= u128::from(word.data >> (8 * skipped)) << (8 * self.count);
        self.count += 8 - skipped;
    }

    fn next_beat(&mut self) -> Written {
        let lane = self.job.address % 8;
        let count = self.job.bytes.min(8 - lane);
        let strobes = if self.ending.is_spoilt { 0 } else { (((1u32 << count) - 1) << lane) as u8 };
        let data = (self.held as u64) << (8 * lane);
        (self.held, self.count) = (self.held >> (8 * count), self.count.saturating_sub(count));
        (self.job.address, self.job.bytes) =
            (self.job.address.wrapping_add(count), self.job.bytes - count);
        let last = self.job.bytes == 0 || self.job.address.is_multiple_of(1 << PACKET_BITS);
        Written { data, strobes, last }.masked()
    }
}
