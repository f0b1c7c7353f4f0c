//! The plain model: memories on which each operation happens at once, and the words that all share.

use super::draw::COUNTER;
use super::driver::Work;
use super::memory::FIRST_BUFFER;
use super::pages::Pages;
use flitsmith_formats::rdma::op;
use std::collections::BTreeMap;

/// Bytes of one endpoint's memory: its index among the nodes, the first address, and how many.
pub(super) type Span = (usize, u32, u32);

pub(super) struct Plain {
    /// By node.
    pub memories: Vec<Pages>,
    /// By node: each value that its counter has been raised from.
    raised: BTreeMap<usize, Vec<u64>>,
}

pub(super) fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |all, &byte| all << 8 | u64::from(byte))
}

impl Work {
    /// The address of its bytes at the target, unless it is a send.
    pub(super) fn remote(&self) -> u32 {
        FIRST_BUFFER + self.offset
    }

    pub(super) fn is_shared(&self) -> bool {
        self.op >= op::ADD && self.remote() == COUNTER
    }
}

impl Plain {
    pub fn new(memories: Vec<Pages>) -> Self {
        Self { memories, raised: BTreeMap::new() }
    }

    /// The local bytes of a put or a send.
    pub fn gathered(&mut self, source: usize, work: &Work) -> Vec<u8> {
        work.pieces
            .iter()
            .flat_map(|&[address, length]| self.memories[source].read(address, length))
            .collect()
    }

    /// Carries out the target's part of a put, a get or an atomic, and gives the bytes that go back.
    pub fn serve(&mut self, [source, target]: [usize; 2], work: &Work) -> Vec<u8> {
        let old = self.memories[target].read(work.remote(), work.bytes());
        let new = match work.op {
            op::GET => return old,
            op::PUT => self.gathered(source, work),
            _ => atomic(work, &old),
        };
        self.memories[target].write(work.remote(), &new);
        old
    }

    /// Notes that a node's counter was raised from a value.
    pub fn raise(&mut self, node: usize, from: u64) {
        self.raised.entry(node).or_default().push(from);
    }

    /// Sets each counter to the times that it was raised. Gives the first that was not raised once from each
    /// value from 0 on. If some operations have failed, values may be missing.
    pub fn settle_counters(&mut self, is_whole: bool) -> Option<usize> {
        let mut wrong = None;
        for (&node, values) in &mut self.raised {
            values.sort_unstable();
            self.memories[node].set_word(COUNTER, values.len() as u64);
            let has_gap = is_whole && values.last() != Some(&(values.len() as u64 - 1));
            wrong = wrong.or((has_gap || !values.is_sorted_by(|a, b| a < b)).then_some(node));
        }
        wrong
    }
}

/// What an atomic stores over `old`.
fn atomic(work: &Work, old: &[u8]) -> Vec<u8> {
    let spare = 64 - 8 * old.len();
    let [was, operand, compare] =
        [number(old), work.operand, work.compare].map(|it| (it << spare) as i64 >> spare);
    let new = match work.op {
        op::ADD => was.wrapping_add(operand),
        op::AND => was & operand,
        op::OR => was | operand,
        op::XOR => was ^ operand,
        op::MIN => was.min(operand),
        op::MAX => was.max(operand),
        op::COMPARE_SWAP if was != compare => was,
        _ => operand,
    };
    new.to_le_bytes()[..old.len()].into()
}
