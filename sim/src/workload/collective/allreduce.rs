//! The allreduce that endpoints do for themselves, with frames on their streams.
//!
//! A rank answers in the cycle after a frame has arrived, and computes in no time.

use crate::engine::bits::mix;
use crate::workload::{Message, Ports};
use flitsmith_net::EndpointId;

/// In doubling and halving, ranks past the highest power of two hand their vector to a partner
/// first, and are told the result last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Algorithm {
    /// Partners at each distance exchange the whole vector.
    Doubling,
    /// They exchange ever smaller halves of it, and then gather the pieces.
    Halving,
    /// Each rank's piece goes round the ring twice.
    Ring,
}

impl Algorithm {
    /// Those that can split the vector, each with the fewest cycles that it can take, quickest last.
    pub fn candidates(ranks: usize, flits: u32) -> Vec<(u64, Self)> {
        let least = |algorithm: Self| {
            let steps = algorithm.exchanges(ranks, flits).into_iter();
            (steps.map(|(_, flits)| u64::from(flits) + 2).sum(), algorithm)
        };
        let all = [(Self::Ring, ranks), (Self::Halving, 2), (Self::Doubling, 1)].into_iter();
        let mut candidates: Vec<_> =
            all.filter(|&(_, pieces)| pieces <= flits as usize).map(|(it, _)| least(it)).collect();
        candidates.sort_by_key(|&(cycles, _)| std::cmp::Reverse(cycles));
        candidates
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Doubling => "recursive doubling",
            Self::Halving => "recursive halving",
            Self::Ring => "a ring",
        }
    }

    /// For each step, the distance to the partner and the flits for it.
    fn exchanges(self, ranks: usize, flits: u32) -> Vec<(usize, u32)> {
        let halves = (0..ranks.ilog2()).map(|round| (1 << round, flits.div_ceil(2 << round)));
        match self {
            Self::Doubling => halves.map(|(distance, _)| (distance, flits)).collect(),
            Self::Halving => halves.clone().chain(halves.rev()).collect(),
            Self::Ring => vec![(1, flits.div_ceil(ranks as u32)); 2 * (ranks - 1)],
        }
    }
}

pub(super) struct Allreduce<'a> {
    pub algorithm: Algorithm,
    members: &'a [EndpointId],
    flits: u32,
    /// These are steps 1 and up; step 0 folds, and the one after them unfolds.
    exchanges: Vec<(usize, u32)>,
    /// The ranks that take part in them.
    inner: usize,
    /// By rank: the step whose frame it waits for, and a bit for each later one that has come.
    ranks: Vec<(usize, u64)>,
    unfinished: usize,
    pub started: u64,
}

impl<'a> Allreduce<'a> {
    pub fn start(
        algorithm: Algorithm,
        members: &'a [EndpointId],
        flits: u32,
        ports: &mut Ports,
    ) -> Self {
        let count = members.len();
        let mut all = Self {
            algorithm,
            members,
            flits,
            exchanges: algorithm.exchanges(count, flits),
            inner: if algorithm == Algorithm::Ring { count } else { 1 << count.ilog2() },
            ranks: vec![(0, 0); count],
            unfinished: count,
            started: ports.now(),
        };
        for rank in 0..count {
            if let Some(partner) = rank.checked_sub(all.inner) {
                all.send([rank, partner], 0, flits, ports);
                all.ranks[rank].0 = all.exchanges.len() + 1;
            } else if rank + all.inner >= count {
                all.receive(rank, 0, ports);
            }
        }
        all
    }

    /// Answers the frames that have arrived, and says whether every rank has the result.
    pub fn step(&mut self, arrived: &[Message], ports: &mut Ports) -> bool {
        for message in arrived {
            let rank = self.members.partition_point(|member| member.index() < message.dest);
            self.receive(rank, message.tag as usize, ports);
        }
        self.unfinished == 0
    }

    fn receive(&mut self, rank: usize, step: usize, ports: &mut Ports) {
        // Round a ring, frames come in order.
        let is_ring = self.algorithm == Algorithm::Ring;
        self.ranks[rank].1 |= 1 << if is_ring { 0 } else { step - self.ranks[rank].0 };
        while self.ranks[rank].1 & 1 == 1 {
            let next = self.ranks[rank].0 + 1;
            self.ranks[rank] = (next, self.ranks[rank].1 >> 1);
            if let Some(&(distance, flits)) = self.exchanges.get(next - 1) {
                let (to, step) =
                    if is_ring { ((rank + 1) % self.inner, 0) } else { (rank ^ distance, next) };
                self.send([rank, to], step, flits, ports);
                continue;
            } else if rank + self.inner < self.members.len() {
                self.send([rank, rank + self.inner], next, self.flits, ports);
            }
            self.unfinished -= 1;
        }
    }

    fn send(&self, [from, to]: [usize; 2], step: usize, flits: u32, ports: &mut Ports) {
        let (from, to, now) = (self.members[from].index(), self.members[to].index(), ports.now());
        let message =
            Message::filler(from, to, flits, mix(mix(now << 8 | step as u64) ^ from as u64));
        ports.enqueue(Message { tag: step as u32, ..message }, now);
    }
}
