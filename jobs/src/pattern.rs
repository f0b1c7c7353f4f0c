//! The built-in programs.

use crate::exchange::{Algorithm, Collective, Exchange, Phase};
use crate::program::{Action, Draft, Origin, Program};
use crate::settings::{MOST_BYTES, Settings};
use flitsmith_base::Error;
use flitsmith_spec::Reader;
use serde_json::Value;
use std::sync::Arc;

const MOST_SIZES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Collective(Collective, Option<Algorithm>),
    Halo,
    PingPong,
    Bandwidth,
}

/// A built-in program, which suits any number of ranks.
#[derive(Clone, Debug)]
pub struct Pattern {
    kind: Kind,
    algorithm: Algorithm,
    /// It runs with each of these sizes in turn.
    pub sizes: Vec<u64>,
    iterations: u64,
    compute_cycles: u64,
    window: u32,
    dims: Option<Vec<usize>>,
}

/// Every name of a pattern. A collective has one with each algorithm that makes a difference to it.
fn names() -> Vec<(String, Kind)> {
    let mut all = Vec::new();
    for (name, collective) in Collective::ALL {
        all.push((name.to_string(), Kind::Collective(collective, None)));
        let algorithms = match collective {
            Collective::Allreduce => &Algorithm::ALL[..],
            Collective::Allgather | Collective::ReduceScatter => &Algorithm::ALL[..3],
            Collective::Broadcast | Collective::Reduce | Collective::Barrier => {
                &[Algorithm::ALL[1], Algorithm::ALL[3]]
            }
            _ => &[],
        };
        for (suffix, algorithm) in algorithms {
            all.push((format!("{name}-{suffix}"), Kind::Collective(collective, Some(*algorithm))));
        }
    }
    let others = [
        ("all-to-all", Kind::Collective(Collective::Alltoall, None)),
        ("halo", Kind::Halo),
        ("ping-pong", Kind::PingPong),
        ("bandwidth", Kind::Bandwidth),
    ];
    all.extend(others.map(|(name, kind)| (name.into(), kind)));
    all
}

impl Pattern {
    /// Reads the keys of a job, which `key` names in full.
    pub(crate) fn read(
        reader: &mut Reader,
        key: impl Fn(&str) -> String,
        settings: &Settings,
    ) -> Self {
        let names = names();
        let options: Vec<_> = names.iter().map(|(name, kind)| (name.as_str(), *kind)).collect();
        let kind = reader.choice(&key("pattern"), &options);
        let size = |value: &Value| settings.bytes(value.as_u64()?).ok();
        let expected =
            format!("a whole number up to {MOST_BYTES}, or a list of up to {MOST_SIZES}");
        if !matches!(kind, Kind::Collective(Collective::Barrier, _)) {
            reader.require(&key("bytes"), "the size of a message or a vector");
        }
        let sizes = reader.optional(&key("bytes"), &expected, |value| match value.as_array() {
            Some(all) if (1..=MOST_SIZES).contains(&all.len()) => all.iter().map(size).collect(),
            _ => Some(vec![size(value)?]),
        });
        for (name, owner, setting) in [
            ("window", Kind::Bandwidth, "pattern = \"bandwidth\""),
            ("dims", Kind::Halo, "pattern = \"halo\""),
        ] {
            if kind != owner {
                reader.needs(&key(name), setting);
            }
        }
        Self {
            kind,
            algorithm: settings.collectives,
            sizes: sizes.unwrap_or(vec![0]),
            iterations: reader.number_or(&key("iterations"), 1..=1_000_000_000, 1) as u64,
            compute_cycles: reader.number_or(&key("compute_cycles"), 0..=1 << 50, 0) as u64,
            window: reader.number_or(&key("window"), 1..=65_536, 64) as u32,
            dims: reader.optional_numbers(&key("dims"), 1..=1 << 20),
        }
    }

    /// How many ranks it must have, if it says.
    pub fn ranks(&self) -> Option<usize> {
        Some(self.dims.as_ref()?.iter().copied().fold(1, usize::saturating_mul))
    }

    /// The cycles of one message or operation, if all the iterations of a size took `cycles`.
    pub fn cycles_each(&self, cycles: u64) -> f64 {
        let each = match self.kind {
            Kind::PingPong => 2,
            Kind::Bandwidth => self.window,
            _ => 1,
        };
        (cycles as f64 / self.iterations as f64 - self.compute_cycles as f64) / f64::from(each)
    }

    /// The program for so many ranks. It has one exchange for each size, which all ranks start together.
    pub fn program(&self, ranks: usize) -> Result<Program, Error> {
        if ranks < 2 {
            return Err(Error::input(
                "a pattern has only one rank",
                "give it two endpoints or more",
            ));
        }
        let (name, mut phases, pieces) = match self.kind {
            Kind::Collective(collective, algorithm) => {
                use Collective::{Allgather, Alltoall, Gather, Scatter};
                let is_by_piece = matches!(collective, Allgather | Alltoall | Gather | Scatter);
                let phases = collective.phases(algorithm.unwrap_or(self.algorithm));
                (collective.name(), phases, if is_by_piece { ranks as u64 } else { 1 })
            }
            Kind::Halo => ("halo", vec![Phase::Halo(self.sides(ranks))], 1),
            Kind::PingPong => {
                ("ping-pong", vec![Phase::Out(1), Phase::Back { is_empty: false }], 1)
            }
            Kind::Bandwidth => {
                ("bandwidth", vec![Phase::Out(self.window), Phase::Back { is_empty: true }], 1)
            }
        };
        if self.compute_cycles > 0 {
            phases.insert(0, Phase::Delay(self.compute_cycles));
        }
        use Collective::{Broadcast, Gather, Reduce, Scatter};
        // Nothing else keeps their senders from running ahead into the next iteration.
        let has_root =
            matches!(self.kind, Kind::Collective(Broadcast | Gather | Reduce | Scatter, _));
        phases.extend((has_root && self.iterations > 1).then_some(Phase::Rendezvous));
        let mut before = Vec::new();
        let (members, mut draft) = (Arc::from_iter(0..ranks as u32), Draft::default());
        for (index, size) in (0..).zip(&self.sizes) {
            let (members, phases, iterations) = (members.clone(), phases.clone(), self.iterations);
            let bytes = Settings::default().bytes(size * pieces)?;
            draft.exchanges.push(Exchange { name, group: 0, members, bytes, phases, iterations });
            let add = |member| draft.add(member, Action::Exchange { index, member }, 0);
            let own = Vec::from_iter((0..ranks as u32).map(add));
            if !before.is_empty() {
                let between = draft.add(0, Action::Delay { cycles: 0, processor: None }, 0);
                before.iter().for_each(|&earlier| draft.order(earlier, between, false));
                own.iter().for_each(|&later| draft.order(between, later, false));
            }
            before = own;
        }
        draft.finish(Origin::BuiltIn)
    }

    /// Those of `dims`, or else the two that are nearest to a square.
    fn sides(&self, ranks: usize) -> Vec<u64> {
        let short = (1..=ranks.isqrt()).rfind(|side| ranks.is_multiple_of(*side)).unwrap_or(1);
        let sides = self.dims.clone().unwrap_or(vec![ranks / short, short]);
        sides.into_iter().map(|side| side as u64).collect()
    }
}
