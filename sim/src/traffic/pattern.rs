//! The destinations of each source.

use super::worst_case::worst_case;
use flitsmith_gen::internal::one_of;
use flitsmith_gen::{Error, Fabric};
use flitsmith_net::{EndpointId, Level};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) enum Pattern {
    /// Among this many endpoints.
    Uniform(u32),
    /// By source.
    Fixed(Vec<u32>),
    /// One endpoint gets a share of the packets, and the rest are uniform.
    Hotspot {
        count: u32,
        target: u32,
        share: f64,
    },
    /// Every other endpoint sends to this one.
    Incast(u32),
    GroupShift {
        count: u32,
        group: u32,
    },
}

/// What a pattern is made from.
struct Request<'a> {
    fabric: &'a Fabric,
    count: u32,
    seed: u64,
    arguments: Vec<&'a str>,
}

/// A failure says what the pattern needs.
type Make = fn(&Request) -> Result<Pattern, String>;

/// Each pattern's name, the most arguments that it takes, and how it is made.
const PATTERNS: &[(&str, usize, Make)] = &[
    ("uniform", 0, |r| Ok(Pattern::Uniform(r.count))),
    ("bit-complement", 0, |r| Ok(r.each(|source| r.count - 1 - source))),
    ("bit-reverse", 0, |r| r.bits(1).map(|n| r.each(|source| source.reverse_bits() >> (32 - n)))),
    ("transpose", 0, |r| r.bits(2).map(|n| r.rotated(n, n / 2))),
    ("shuffle", 0, |r| r.bits(1).map(|n| r.rotated(n, 1))),
    ("tornado", 0, |r| Ok(r.each_digit(|radix| radix.div_ceil(2) - 1))),
    ("neighbour", 0, |r| Ok(r.each_digit(|_| 1))),
    ("shift", 1, |r| r.endpoint(1).map(|by| r.each(|source| (source + by) % r.count))),
    ("random-permutation", 0, |r| Ok(r.shuffled())),
    ("hotspot", 2, |r| r.hotspot()),
    ("incast", 1, |r| r.endpoint(0).map(Pattern::Incast)),
    ("group-shift", 0, |r| r.group_shift()),
    ("worst-case", 0, |r| worst_case(r.fabric).map(Pattern::Fixed)),
];

/// Other spellings, BookSim's among them.
const ALIASES: [(&str, &str); 7] = [
    ("neighbor", "neighbour"),
    ("bitcomp", "bit-complement"),
    ("bitrev", "bit-reverse"),
    ("randperm", "random-permutation"),
    ("permutation", "random-permutation"),
    ("bad-dragon", "group-shift"),
    ("worst", "worst-case"),
];

impl Pattern {
    /// `text` is a name, and any arguments after colons.
    pub fn new(text: &str, fabric: &Fabric, seed: u64) -> Result<Self, Error> {
        let mut words = text.split(':').map(str::trim);
        let name = words.next().unwrap_or_default().to_lowercase().replace(['_', ' '], "-");
        let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(&*name, |(_, to)| to);
        let problem = format!("`--traffic` cannot be {text:?}");
        let Some((_, most, make)) = PATTERNS.iter().find(|(known, ..)| *known == name) else {
            let fix = format!("give {}", one_of(name, PATTERNS.iter().map(|(name, ..)| *name)));
            return Err(Error::input(problem, fix));
        };
        let count = fabric.network().endpoint_count() as u32;
        let request = Request { fabric, count, seed, arguments: words.collect() };
        let made = match request.arguments.len() > *most {
            true => Err(format!("at most {most} values after its name")),
            false => make(&request),
        };
        made.map_err(|need| Error::input(problem, format!("`{name}` needs {need}")))
    }

    pub fn sends(&self, source: u32) -> bool {
        !matches!(self, Self::Incast(target) if *target == source)
    }

    pub fn destination(&self, source: u32, random: &mut impl Rng) -> u32 {
        match *self {
            Self::Fixed(ref table) => table[source as usize],
            Self::Incast(target) => target,
            Self::Hotspot { target, share, .. } if random.random_bool(share) => target,
            Self::Uniform(count) | Self::Hotspot { count, .. } => random.random_range(0..count),
            Self::GroupShift { count, group } => {
                ((source / group + 1) * group + random.random_range(0..group)) % count
            }
        }
    }
}

impl Request<'_> {
    fn each(&self, destination: impl Fn(u32) -> u32) -> Pattern {
        Pattern::Fixed((0..self.count).map(destination).collect())
    }

    /// The bits of an endpoint's number, which must be a multiple of `step`.
    fn bits(&self, step: u32) -> Result<u32, String> {
        let bits = self.count.ilog2();
        let fits = self.count.is_power_of_two() && bits.is_multiple_of(step);
        let need =
            || format!("a power of {} of endpoints, and there are {}", 1 << step, self.count);
        fits.then_some(bits).ok_or_else(need)
    }

    fn rotated(&self, bits: u32, by: u32) -> Pattern {
        self.each(|source| (source << by | source >> (bits - by)) % self.count)
    }

    /// Moves each coordinate of the router; without coordinates, the endpoint's number.
    fn each_digit(&self, ahead: fn(usize) -> usize) -> Pattern {
        let (network, levels) = (self.fabric.network(), self.fabric.coordinates());
        if levels.is_empty() {
            return self.each(|source| (source + ahead(self.count as usize) as u32) % self.count);
        }
        self.each(|source| {
            let home = network.router_of(EndpointId(source));
            let step = |router, level: &Level| {
                level.with(router, (level.digit(router) + ahead(level.radix)) % level.radix)
            };
            let first = |router| network.endpoints(router).start as u32;
            first(levels.iter().fold(home, step)) + source - first(home)
        })
    }

    fn shuffled(&self) -> Pattern {
        let mut table: Vec<_> = (0..self.count).collect();
        table.shuffle(&mut ChaCha8Rng::seed_from_u64(!self.seed));
        Pattern::Fixed(table)
    }

    /// The first argument.
    fn endpoint(&self, default: u32) -> Result<u32, String> {
        let number = self.arguments.first().map_or(Some(default), |text| text.parse().ok());
        let need = || format!("a number from 0 to {} after its colon", self.count - 1);
        number.filter(|&number| number < self.count).ok_or_else(need)
    }

    fn hotspot(&self) -> Result<Pattern, String> {
        let share = self.arguments.get(1).map_or(Some(0.1), |text| text.parse().ok());
        let share = share.filter(|share| (0.0..=1.0).contains(share));
        let share = share.ok_or("an endpoint and a share from 0 to 1, as in `hotspot:3:0.25`")?;
        Ok(Pattern::Hotspot { count: self.count, target: self.endpoint(0)?, share })
    }

    /// A group is the routers that share their top coordinate.
    fn group_shift(&self) -> Result<Pattern, String> {
        let top = self.fabric.coordinates().iter().max_by_key(|level| level.stride);
        let top = top.ok_or("a dragonfly or a grid; `worst-case` suits any topology")?;
        Ok(Pattern::GroupShift { count: self.count, group: self.count / top.radix as u32 })
    }
}
