//! The allreduce that endpoints do for themselves: recursive doubling, with frames on their streams.
//!
//! Ranks past the highest power of two hand their value to a partner first, and are told the result
//! last. A rank answers in the cycle after a frame has arrived, and computes in no time.

use crate::endpoints::Endpoints;
use flitsmith_net::EndpointId;

pub(super) struct Doubling<'a> {
    members: &'a [EndpointId],
    flits: u32,
    /// The exchanges are steps 1 to this; step 0 folds, and the one after them unfolds.
    exchanges: u8,
    /// By rank: the step whose frame it waits for, and a bit for each that has come.
    ranks: Vec<(u8, u32)>,
    unfinished: usize,
    pub started: u64,
}

impl<'a> Doubling<'a> {
    pub fn start(members: &'a [EndpointId], flits: u32, now: u64, side: &mut Endpoints) -> Self {
        let (count, exchanges) = (members.len(), members.len().ilog2() as u8);
        let mut all = Self {
            members,
            flits,
            exchanges,
            ranks: vec![(0, 0); count],
            unfinished: count,
            started: now,
        };
        for rank in 0..count {
            if let Some(partner) = rank.checked_sub(1 << exchanges) {
                all.send(rank, partner, 0, now, side);
                all.ranks[rank].0 = exchanges + 1;
            } else if rank + (1 << exchanges) >= count {
                all.receive(rank, 0, now, side);
            }
        }
        all
    }

    /// Answers the frames that have arrived, and says whether every rank has the result.
    pub fn step(&mut self, now: u64, side: &mut Endpoints) -> bool {
        for (endpoint, step) in std::mem::take(&mut side.noted) {
            self.receive(
                self.members.partition_point(|member| member.0 < endpoint),
                step,
                now,
                side,
            );
        }
        self.unfinished == 0
    }

    fn receive(&mut self, rank: usize, step: u8, now: u64, side: &mut Endpoints) {
        self.ranks[rank].1 |= 1 << step;
        while self.ranks[rank].1 >> self.ranks[rank].0 & 1 == 1 {
            self.ranks[rank].0 += 1;
            let next = self.ranks[rank].0;
            if next <= self.exchanges {
                self.send(rank, rank ^ 1 << (next - 1), next, now, side);
                continue;
            } else if rank + (1 << self.exchanges) < self.members.len() {
                self.send(rank, rank + (1 << self.exchanges), next, now, side);
            }
            self.unfinished -= 1;
        }
    }

    fn send(&self, from: usize, to: usize, step: u8, now: u64, side: &mut Endpoints) {
        side.send_first(self.members[from].index(), self.members[to].0, self.flits, step, now);
    }
}
