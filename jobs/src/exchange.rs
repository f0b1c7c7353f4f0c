//! Collectives and patterns as rounds of messages. Each round is worked out when it is due, so a long
//! exchange takes no more memory than a short one.

use serde::Serialize;
use std::sync::Arc;

/// An operation of all the members of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are MPI's")]
pub enum Collective {
    Allreduce,
    Allgather,
    ReduceScatter,
    Alltoall,
    Broadcast,
    Reduce,
    Gather,
    Scatter,
    Barrier,
}

impl Collective {
    pub(crate) const ALL: [(&str, Self); 9] = [
        ("allreduce", Self::Allreduce),
        ("allgather", Self::Allgather),
        ("reduce-scatter", Self::ReduceScatter),
        ("alltoall", Self::Alltoall),
        ("broadcast", Self::Broadcast),
        ("reduce", Self::Reduce),
        ("gather", Self::Gather),
        ("scatter", Self::Scatter),
        ("barrier", Self::Barrier),
    ];

    /// As a job file spells it.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    pub(crate) fn phases(self, algorithm: Algorithm) -> Vec<Phase> {
        use {Algorithm::*, Part::*, Phase::*};
        match (self, algorithm) {
            (Self::Allreduce | Self::Broadcast | Self::Reduce | Self::Barrier, Routers) => {
                vec![InRouters(self)]
            }
            (Self::Allreduce, Ring) => vec![Circle { behind: 1 }, Circle { behind: 0 }],
            (Self::Allreduce, Tree) | (Self::Barrier, _) => vec![Up(Whole), Down(Whole)],
            (Self::Allreduce, HalvingDoubling) => {
                vec![Fold(Whole), Halving, Doubling, Unfold(Whole)]
            }
            (Self::Allgather, Ring | Routers) => vec![Circle { behind: 0 }],
            (Self::Allgather, Tree) => vec![Up(Own), Down(Whole)],
            (Self::Allgather, HalvingDoubling) => vec![Fold(Own), Doubling, Unfold(Whole)],
            (Self::ReduceScatter, Ring | Routers) => vec![Circle { behind: 1 }],
            (Self::ReduceScatter, Tree) => vec![Up(Whole), Down(Own)],
            (Self::ReduceScatter, HalvingDoubling) => vec![Fold(Whole), Halving, Unfold(Own)],
            (Self::Alltoall, _) => vec![Pairwise],
            (Self::Broadcast, _) => vec![Down(Whole)],
            (Self::Reduce, _) => vec![Up(Whole)],
            (Self::Gather, _) => vec![Up(Own)],
            (Self::Scatter, _) => vec![Down(Own)],
        }
    }
}

/// What a collective is lowered to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    /// Pieces of the vector go round the members.
    Ring,
    /// A binomial tree.
    Tree,
    /// Recursive halving and doubling.
    HalvingDoubling,
    /// The routers' collective engine.
    Routers,
}

impl Algorithm {
    /// Each with its name.
    pub const ALL: [(&str, Self); 4] = [
        ("ring", Self::Ring),
        ("tree", Self::Tree),
        ("halving-doubling", Self::HalvingDoubling),
        ("routers", Self::Routers),
    ];
}

/// How much of the vector a message has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Whole,
    /// The pieces of the members on the side away from the root.
    Own,
}

/// Some rounds of one kind.
#[derive(Clone, Debug)]
pub(crate) enum Phase {
    /// Each member passes a piece to the next, starting with that of the member so far `behind` it.
    Circle {
        behind: u64,
    },
    /// Each sends a piece to the member one further on than in the round before.
    Pairwise,
    /// Along a binomial tree, to the first member and from it.
    Up(Part),
    Down(Part),
    /// The members past the highest power of two hand over to partners, and hear back from them.
    Fold(Part),
    Unfold(Part),
    Halving,
    Doubling,
    /// To both neighbours along each side of a torus.
    Halo(Vec<u64>),
    /// So many messages from the first half of the members to their partners in the second.
    Out(u32),
    /// One message back, which may be empty.
    Back {
        is_empty: bool,
    },
    Delay(u64),
    Rendezvous,
    InRouters(Collective),
}

/// What a member does in one round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    /// It sends, and waits for so many messages of the same round.
    Messages(u32),
    /// It computes for so many cycles.
    Delay(u64),
    /// It waits until all the members are there, which they learn at once.
    Rendezvous,
    /// It gives its vector to the routers' engine.
    InRouters(Collective),
}

/// A collective or a pattern among a group of ranks. Its first member is the root.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// What messages call it.
    pub name: &'static str,
    /// The exchanges of one group follow each other.
    pub group: u32,
    /// The rank of each member.
    pub members: Arc<[u32]>,
    /// The whole vector, or a message of a pattern.
    pub bytes: u64,
    pub(crate) phases: Vec<Phase>,
    pub(crate) iterations: u64,
}

impl Exchange {
    /// How many rounds each member goes through.
    pub fn rounds(&self) -> u64 {
        self.iterations * self.phases.iter().map(|phase| self.length(phase)).sum::<u64>()
    }

    /// Whether it needs a collective tree, and for what.
    pub fn in_routers(&self) -> Option<Collective> {
        self.phases.iter().find_map(|phase| match phase {
            Phase::InRouters(collective) => Some(*collective),
            _ => None,
        })
    }

    pub(crate) fn has_rendezvous(&self) -> bool {
        self.phases.iter().any(|phase| matches!(phase, Phase::Rendezvous))
    }

    pub(crate) fn delay(&self) -> u128 {
        let each = |phase: &Phase| if let Phase::Delay(cycles) = phase { *cycles } else { 0 };
        u128::from(self.phases.iter().map(each).sum::<u64>()) * u128::from(self.iterations)
    }

    fn length(&self, phase: &Phase) -> u64 {
        let count = self.members.len() as u64;
        match phase {
            Phase::Circle { .. } | Phase::Pairwise => count - 1,
            Phase::Up(_) | Phase::Down(_) => count.next_power_of_two().ilog2().into(),
            Phase::Halving | Phase::Doubling => count.ilog2().into(),
            _ => 1,
        }
    }

    /// One of a member's [`rounds`](Self::rounds). `send` takes the rank and the bytes of each message.
    pub fn round(&self, member: u32, round: u64, mut send: impl FnMut(u32, u64)) -> Round {
        let mut step = round % (self.rounds() / self.iterations);
        for phase in &self.phases {
            match (step.checked_sub(self.length(phase)), phase) {
                (Some(rest), _) => step = rest,
                (None, Phase::Delay(cycles)) => return Round::Delay(*cycles),
                (None, Phase::Rendezvous) => return Round::Rendezvous,
                (None, Phase::InRouters(collective)) => return Round::InRouters(*collective),
                (None, _) => {
                    let send = &mut |to: u64, bytes| send(self.members[to as usize], bytes);
                    return Round::Messages(self.messages(phase, member.into(), step, send));
                }
            }
        }
        unreachable!("the phases have that many rounds")
    }

    /// The bytes of the pieces of `count` members, from `first` on.
    fn part(&self, part: Part, first: u64, count: u64) -> u64 {
        let all = self.members.len() as u64;
        let edge = |member: u64| self.bytes * member.min(all) / all;
        match part {
            Part::Whole => self.bytes,
            Part::Own => edge(first + count) - edge(first),
        }
    }

    /// Gives how many messages the member `own` is to receive.
    fn messages(&self, phase: &Phase, own: u64, step: u64, send: &mut impl FnMut(u64, u64)) -> u32 {
        let count = self.members.len() as u64;
        let (inner, half, last) = (1 << count.ilog2(), count / 2, self.length(phase) - 1);
        // One message goes one way between two members.
        let mut one_way = |from: u64, to: u64, bytes| {
            if from.max(to) < count && own == from {
                send(to, bytes);
            }
            u32::from(from.max(to) < count && own == to)
        };
        match *phase {
            Phase::Circle { behind } => {
                let piece = (own + count - step - behind) % count;
                send((own + 1) % count, self.part(Part::Own, piece, 1));
                1
            }
            Phase::Pairwise => {
                let to = (own + step + 1) % count;
                send(to, self.part(Part::Own, to, 1));
                1
            }
            Phase::Up(part) => {
                let parent = own >> (step + 1) << (step + 1);
                let child = parent + (1 << step);
                one_way(child, parent, self.part(part, child, 1 << step))
            }
            Phase::Down(part) => {
                let level = last - step;
                let parent = own >> (level + 1) << (level + 1);
                let child = parent + (1 << level);
                one_way(parent, child, self.part(part, child, 1 << level))
            }
            Phase::Fold(part) => one_way(own | inner, own % inner, self.part(part, own | inner, 1)),
            Phase::Unfold(part) => {
                one_way(own % inner, own | inner, self.part(part, own | inner, 1))
            }
            Phase::Halving | Phase::Doubling if own < inner => {
                let level = if matches!(phase, Phase::Halving) { step } else { last - step };
                send(own ^ 1 << level, self.bytes.div_ceil(2 << level));
                1
            }
            Phase::Halo(ref sides) => {
                let (mut stride, mut expected) = (1, 0);
                for &side in sides.iter().filter(|&&side| side > 1) {
                    let digit = own / stride % side;
                    for next in [digit + 1, digit + side - 1] {
                        send(own - digit * stride + next % side * stride, self.bytes);
                    }
                    (stride, expected) = (stride * side, expected + 2);
                }
                expected
            }
            Phase::Out(window) if own < 2 * half => {
                (0..window).map(|_| one_way(own % half, own % half + half, self.bytes)).sum()
            }
            Phase::Back { is_empty } if own < 2 * half => {
                one_way(own % half + half, own % half, if is_empty { 0 } else { self.bytes })
            }
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    /// Plays all the rounds. Gives the bytes sent, and whose data each member has heard of.
    fn play(collective: Collective, algorithm: Algorithm, count: u32) -> (u64, Vec<BTreeSet<u32>>) {
        let (phases, members) = (collective.phases(algorithm), (0..count).collect());
        let exchange =
            Exchange { name: "", group: 0, members, bytes: 1_000, phases, iterations: 1 };
        let (mut total, mut heard) = (0, Vec::from_iter((0..count).map(|it| BTreeSet::from([it]))));
        for round in 0..exchange.rounds() {
            let (before, mut arrived) = (heard.clone(), vec![0; count as usize]);
            let take_part = |member: u32| {
                exchange.round(member, round, |to, bytes| {
                    heard[to as usize].extend(&before[member as usize]);
                    arrived[to as usize] += 1;
                    total += bytes;
                })
            };
            let expected: Vec<_> = (0..count).map(take_part).collect();
            assert_eq!(expected, Vec::from_iter(arrived.into_iter().map(Round::Messages)));
        }
        (total, heard)
    }

    #[test]
    fn every_collective_brings_each_member_what_it_needs_at_any_size() {
        for (count, (_, collective)) in (1..=19).flat_map(|n| Collective::ALL.map(|it| (n, it))) {
            for (_, algorithm) in &Algorithm::ALL[..3] {
                let (_, heard) = play(collective, *algorithm, count);
                let has_all = |own: &BTreeSet<u32>| own.len() == count as usize;
                let is_right = match collective {
                    Collective::Broadcast | Collective::Scatter => {
                        heard.iter().all(|own| own.contains(&0))
                    }
                    Collective::Reduce | Collective::Gather => has_all(&heard[0]),
                    _ => heard.iter().all(has_all),
                };
                assert!(is_right, "{collective:?} by {algorithm:?} among {count}");
            }
        }
    }

    #[test]
    fn the_bytes_are_those_of_the_textbook() {
        let bytes = |collective, algorithm, count| play(collective, algorithm, count).0;
        assert_eq!(bytes(Collective::Allreduce, Algorithm::Ring, 7), 2 * 6 * 1_000);
        assert_eq!(bytes(Collective::Allreduce, Algorithm::Tree, 7), 2 * 6 * 1_000);
        assert_eq!(bytes(Collective::Allreduce, Algorithm::HalvingDoubling, 8), 2 * 7 * 1_000);
        assert_eq!(bytes(Collective::Allgather, Algorithm::HalvingDoubling, 8), 7 * 1_000);
        assert_eq!(bytes(Collective::Alltoall, Algorithm::Ring, 7), 6 * 1_000);
        assert_eq!(bytes(Collective::Gather, Algorithm::Tree, 8), 3 * 500);
    }
}
