//! The destinations of each source.

use rand::Rng;
use std::ops::Range;

pub(crate) enum Pattern {
    /// Among this many endpoints.
    Uniform(u32),
    /// By source.
    Fixed(Vec<u32>),
    /// By source: the first table gets a share of the packets, and the second the rest.
    Either { tables: [Vec<u32>; 2], share: f64 },
    /// One endpoint gets a share of the packets, and the rest are uniform.
    Hotspot { count: u32, target: u32, share: f64 },
    /// These endpoints get all the packets, each its share.
    Hotspots(Vec<(u32, f64)>),
    /// Every other endpoint sends to this one.
    Incast(u32),
    /// One of so many endpoints sends to all the others.
    Outcast { count: u32, root: u32 },
    /// To any endpoint of the group that is `by` groups on.
    GroupShift { count: u32, group: u32, by: u32 },
    /// Among one-way links: so many inputs send as the pattern says, to the outputs that follow them.
    Across(Box<Pattern>, u32),
    /// The members of a multicast group, which are in order, send to its number.
    Multicast { members: Vec<u32>, group: u32 },
}

impl Pattern {
    pub fn destination(&self, source: u32, random: &mut impl Rng) -> u32 {
        match *self {
            Self::Fixed(ref table) => table[source as usize],
            Self::Across(ref pattern, count) => count + pattern.destination(source, random),
            Self::Either { ref tables, share } => {
                tables[usize::from(!random.random_bool(share))][source as usize]
            }
            Self::Incast(target) | Self::Multicast { group: target, .. } => target,
            Self::Outcast { count, root } => (root + random.random_range(1..count)) % count,
            Self::Hotspot { target, share, .. } if random.random_bool(share) => target,
            Self::Uniform(count) | Self::Hotspot { count, .. } => random.random_range(0..count),
            Self::Hotspots(ref targets) => {
                let mut left: f64 = random.random();
                let is_drawn = |(_, share): &&(u32, f64)| {
                    left -= share;
                    left < 0.0
                };
                targets.iter().find(is_drawn).unwrap_or(&targets[0]).0
            }
            Self::GroupShift { count, group, by } => {
                ((source / group + by) * group + random.random_range(0..group)) % count
            }
        }
    }

    /// Runs of endpoints, and the chance of each endpoint in the run. They may overlap.
    pub fn chances(&self, source: u32) -> Vec<(Range<usize>, f64)> {
        let run = |first: u32, count: u32, share: f64| {
            (first as usize..(first + count) as usize, share / f64::from(count))
        };
        match *self {
            Self::Uniform(count) => vec![run(0, count, 1.0)],
            Self::Across(_, count) if source >= count => Vec::new(),
            Self::Across(ref pattern, count) => {
                let moved = |(ids, chance): (Range<usize>, _)| {
                    (ids.start + count as usize..ids.end + count as usize, chance)
                };
                pattern.chances(source).into_iter().map(moved).collect()
            }
            Self::Fixed(ref table) => vec![run(table[source as usize], 1, 1.0)],
            Self::Either { tables: [ref first, ref second], share } => {
                vec![
                    run(first[source as usize], 1, share),
                    run(second[source as usize], 1, 1.0 - share),
                ]
            }
            Self::Hotspot { count, target, share } => {
                vec![run(target, 1, share), run(0, count, 1.0 - share)]
            }
            Self::Hotspots(ref targets) => {
                targets.iter().map(|&(target, share)| run(target, 1, share)).collect()
            }
            Self::Incast(target) => Vec::from_iter((source != target).then(|| run(target, 1, 1.0))),
            Self::Outcast { count, root } if source == root => {
                let each = 1.0 / f64::from(count - 1);
                vec![(0..root as usize, each), (root as usize + 1..count as usize, each)]
            }
            Self::Outcast { .. } => Vec::new(),
            Self::Multicast { ref members, group } => {
                Vec::from_iter(members.binary_search(&source).is_ok().then(|| run(group, 1, 1.0)))
            }
            Self::GroupShift { count, group, by } => {
                vec![run((source / group + by) * group % count, group, 1.0)]
            }
        }
    }

    /// Whether a source has any of `sinks` to send to.
    pub(super) fn reaches(&self, source: usize, sinks: &[bool]) -> bool {
        let mut dests = self.chances(source as u32).into_iter();
        dests.any(|(ids, chance)| chance > 0.0 && sinks[ids].contains(&true))
    }

    /// The same pattern, where what it called `k` is the endpoint `ids[k]`.
    pub(super) fn renumbered(self, ids: &[u32]) -> Self {
        let id = |k: u32| ids[k as usize];
        let moved = |table: Vec<u32>| {
            let mut moved = table.clone();
            ids.iter().zip(table).for_each(|(&source, dest)| moved[source as usize] = id(dest));
            moved
        };
        match self {
            Self::Fixed(table) => Self::Fixed(moved(table)),
            Self::Either { tables, share } => Self::Either { tables: tables.map(moved), share },
            Self::Hotspot { count, target, share } => {
                Self::Hotspot { count, target: id(target), share }
            }
            Self::Hotspots(targets) => {
                Self::Hotspots(targets.iter().map(|&(k, share)| (id(k), share)).collect())
            }
            Self::Incast(target) => Self::Incast(id(target)),
            Self::Outcast { count, root } => Self::Outcast { count, root: id(root) },
            Self::Uniform(_)
            | Self::Across(..)
            | Self::GroupShift { .. }
            | Self::Multicast { .. } => self,
        }
    }
}
