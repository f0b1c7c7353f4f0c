//! The patterns that `--traffic` names.

use super::worst_case::worst_case;
use super::{Pattern, knuth};
use flitsmith_base::{Error, one_of};
use flitsmith_gen::Fabric;
use flitsmith_net::{EndpointId, Level};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use std::cell::RefCell;

/// What a pattern is made from.
struct Request<'a> {
    fabric: &'a Fabric,
    count: u32,
    seed: u64,
    arguments: Vec<&'a str>,
    /// For a job on only some endpoints: those, and then the targets that lie outside it.
    members: Option<RefCell<Vec<u32>>>,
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
    ("tornado", 2, |r| r.each_digit(|radix| radix.div_ceil(2) - 1)),
    ("neighbour", 2, |r| r.each_digit(|_| 1)),
    ("diagonal", 0, |r| {
        Ok(r.either(1.0 / 3.0, |source, first| (source + u32::from(first)) % r.count))
    }),
    ("asymmetric", 0, |r| {
        Ok(r.either(0.5, |source, first| source % r.half() + u32::from(first) * (r.count / 2)))
    }),
    ("shift", 1, |r| r.number(1, r.count).map(|by| r.each(|source| (source + by) % r.count))),
    ("random-permutation", 1, |r| r.shuffled()),
    ("to", 1_024, |r| r.listed()),
    ("hotspots", 1_024, |r| r.hotspots()),
    ("hotspot", 2, |r| r.hotspot()),
    ("incast", 1, |r| r.first_target().map(Pattern::Incast)),
    ("outcast", 1, |r| r.outcast()),
    ("group-shift", 1, |r| r.group_shift()),
    ("worst-case", 0, |r| r.worst_case()),
    ("multicast", 1, |r| r.multicast()),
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
        Ok(Self::named("‹traffic›", text, fabric, seed, None)?.0)
    }

    /// The same for a job, with the endpoint that each of the pattern's numbers stands for.
    pub fn among(
        text: &str,
        fabric: &Fabric,
        seed: u64,
        members: &[u32],
    ) -> Result<(Self, Vec<u32>), Error> {
        let is_whole = members.iter().copied().eq(0..fabric.network().endpoint_count() as u32);
        let (pattern, all) =
            Self::named("`traffic`", text, fabric, seed, (!is_whole).then_some(members))?;
        let whole = || (0..(members.len() + fabric.hardware().fabric.groups()) as u32).collect();
        Ok((pattern, all.unwrap_or_else(whole)))
    }

    /// The same for a pattern from the fabric's BookSim configuration, which counts in its terminals.
    pub fn among_terminals(text: &str, fabric: &Fabric) -> Result<Self, Error> {
        let (pattern, _) = Self::named("the configuration's `traffic`", text, fabric, 0, None)?;
        Ok(match fabric.spec().booksim() {
            Some(book) => pattern.renumbered(&book.terminals(fabric.network())),
            None => pattern,
        })
    }

    fn named(
        origin: &str,
        text: &str,
        fabric: &Fabric,
        seed: u64,
        members: Option<&[u32]>,
    ) -> Result<(Self, Option<Vec<u32>>), Error> {
        let mut words = text.split(':').map(str::trim);
        let name = words.next().unwrap_or_default().to_lowercase().replace(['_', ' '], "-");
        let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(&*name, |(_, to)| to);
        let problem = format!("{origin} cannot be {text:?}");
        let Some((_, most, make)) = PATTERNS.iter().find(|(known, ..)| *known == name) else {
            let fix = format!("give {}", one_of(name, PATTERNS.iter().map(|(name, ..)| *name)));
            return Err(Error::input(problem, fix));
        };
        let count = members.map_or(fabric.network().terminal_count(), <[u32]>::len) as u32;
        let is_across = members.is_none() && fabric.network().is_one_way();
        let members = members.map(|members| RefCell::new(members.into()));
        let request = Request { fabric, count, seed, arguments: words.collect(), members };
        let made = match request.arguments.len() > *most {
            true => Err(format!("at most {most} values after its name")),
            false => make(&request),
        };
        let pattern =
            made.map_err(|need| Error::input(problem, format!("`{name}` needs {need}")))?;
        let pattern = if is_across { Self::Across(Box::new(pattern), count) } else { pattern };
        Ok((pattern, request.members.map(RefCell::into_inner)))
    }
}

impl Request<'_> {
    fn half(&self) -> u32 {
        (self.count / 2).max(1)
    }

    /// `destination` also takes whether a packet is among the first `share`.
    fn either(&self, share: f64, destination: impl Fn(u32, bool) -> u32) -> Pattern {
        let table =
            |is_first| (0..self.count).map(|source| destination(source, is_first)).collect();
        Pattern::Either { tables: [true, false].map(table), share }
    }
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

    /// Moves each digit of the endpoint's number, if the arguments give their radix and count.
    fn each_digit(&self, ahead: fn(usize) -> usize) -> Result<Pattern, String> {
        let numbers: Vec<_> = self.arguments.iter().map(|text| text.parse::<u32>().ok()).collect();
        match numbers[..] {
            [] => Ok(self.each_coordinate(ahead)),
            [Some(radix @ 1..), Some(digits @ 1..=32)]
                if radix.checked_pow(digits).is_some_and(|all| all <= self.count) =>
            {
                let moved = |source: u32, weight: u32| {
                    (source / weight + ahead(radix as usize) as u32) % radix * weight
                };
                Ok(self
                    .each(|source| (0..digits).map(|digit| moved(source, radix.pow(digit))).sum()))
            }
            _ => Err(format!(
                "a radix and a count of digits that make at most {} endpoints, or neither",
                self.count
            )),
        }
    }

    /// Moves each coordinate of the router; without coordinates, the endpoint's number.
    fn each_coordinate(&self, ahead: fn(usize) -> usize) -> Pattern {
        let (network, levels) = (self.fabric.network(), self.fabric.coordinates());
        if levels.is_empty() || self.members.is_some() {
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

    /// With a seed of its own, it is BookSim's permutation.
    fn shuffled(&self) -> Result<Pattern, String> {
        if let Some(seed) = self.arguments.first() {
            let seed = seed.parse().map_err(|_| "a whole number as its seed")?;
            return Ok(Pattern::Fixed(knuth::permutation(self.count, seed)));
        }
        let mut table: Vec<_> = (0..self.count).collect();
        table.shuffle(&mut ChaCha8Rng::seed_from_u64(!self.seed));
        Ok(Pattern::Fixed(table))
    }

    fn listed(&self) -> Result<Pattern, String> {
        let target = |text: &&str| text.parse().ok().filter(|&id| id < self.count);
        let table = self.arguments.iter().map(target).collect::<Option<Vec<_>>>();
        let need = || {
            format!("a destination from 0 to {} for each of {} sources", self.count - 1, self.count)
        };
        table.filter(|it| it.len() == self.count as usize).map(Pattern::Fixed).ok_or_else(need)
    }

    fn hotspots(&self) -> Result<Pattern, String> {
        let target = |text: &&str| {
            let (id, weight) = text.split_once('=').unwrap_or((text, "1"));
            Some((
                self.target(id.parse().ok().filter(|&id| id < self.all())?),
                f64::from(weight.parse::<u32>().ok()?),
            ))
        };
        let targets: Vec<_> =
            self.arguments.iter().map(target).collect::<Option<_>>().unwrap_or_default();
        let total: f64 = targets.iter().map(|(_, weight)| weight).sum();
        let shares = targets.iter().map(|&(id, weight)| (id, weight / total));
        let need = || {
            format!(
                "endpoints from 0 to {} and their weights, as in `hotspots:0=3:1=1`",
                self.all() - 1
            )
        };
        (total > 0.0).then(|| Pattern::Hotspots(shares.collect())).ok_or_else(need)
    }

    /// The first argument, which must be below `end`.
    fn number(&self, default: u32, end: u32) -> Result<u32, String> {
        let number = self.arguments.first().map_or(Some(default), |text| text.parse().ok());
        let need = || format!("a number from 0 to {} after its colon", end - 1);
        number.filter(|&number| number < end).ok_or_else(need)
    }

    /// The endpoints of the fabric.
    fn all(&self) -> u32 {
        let network = self.fabric.network();
        (if self.members.is_some() { network.endpoint_count() } else { network.terminal_count() })
            as u32
    }

    /// The pattern's number for an endpoint of the fabric.
    fn target(&self, id: u32) -> u32 {
        let Some(mut members) = self.members.as_ref().map(RefCell::borrow_mut) else { return id };
        let known = members.iter().position(|&member| member == id);
        members.extend(known.is_none().then_some(id));
        known.unwrap_or(members.len() - 1) as u32
    }

    /// That of the first argument, or else of the pattern's first endpoint.
    fn first_target(&self) -> Result<u32, String> {
        match self.arguments.is_empty() {
            true => Ok(0),
            false => self.number(0, self.all()).map(|id| self.target(id)),
        }
    }

    fn check_is_whole(&self) -> Result<(), String> {
        if self.fabric.network().is_one_way() {
            return Err("links that work both ways".into());
        }
        self.members.is_none().then_some(()).ok_or("all the fabric's endpoints, in order".into())
    }

    fn hotspot(&self) -> Result<Pattern, String> {
        let share = self.arguments.get(1).map_or(Some(0.1), |text| text.parse().ok());
        let share = share.filter(|share| (0.0..=1.0).contains(share));
        let share = share.ok_or("an endpoint and a share from 0 to 1, as in `hotspot:3:0.25`")?;
        Ok(Pattern::Hotspot { count: self.count, target: self.first_target()?, share })
    }

    fn outcast(&self) -> Result<Pattern, String> {
        let (count, root) = (self.count, self.first_target()?);
        (root < count)
            .then_some(Pattern::Outcast { count, root })
            .ok_or("one of the job's endpoints".into())
    }

    fn multicast(&self) -> Result<Pattern, String> {
        let groups = self.fabric.hardware().fabric.groups() as u32;
        if groups == 0 {
            return Err("a `[[multicast]]` in the spec".into());
        }
        let number = self.all() + self.number(0, groups)?;
        let all = self.fabric.access().members(number as usize).unwrap_or_default();
        let id =
            |source: u32| self.members.as_ref().map_or(source, |it| it.borrow()[source as usize]);
        let is_member = |&source: &u32| all.binary_search(&(id(source) as usize)).is_ok();
        let members = Vec::from_iter((0..self.count).filter(is_member));
        match members.is_empty() {
            true => Err("a member of the group among the job's endpoints".into()),
            false => Ok(Pattern::Multicast { members, group: self.target(number) }),
        }
    }

    /// A group is the routers that share their top coordinate.
    fn group_shift(&self) -> Result<Pattern, String> {
        self.check_is_whole()?;
        let top = self.fabric.coordinates().iter().max_by_key(|level| level.stride);
        let top = top.ok_or("a dragonfly or a grid; `worst-case` suits any topology")?;
        let by = self.arguments.first().map_or(Some(1), |text| text.parse().ok());
        let by = by.filter(|&by| by < top.radix as u32);
        let by = by.ok_or_else(|| format!("a number of groups from 0 to {}", top.radix - 1))?;
        Ok(Pattern::GroupShift { count: self.count, group: self.count / top.radix as u32, by })
    }

    /// On a dragonfly, a shift by as many groups as a router has global links fills one global link
    /// of minimal routes, and one local link of each group that detours pass through.
    fn worst_case(&self) -> Result<Pattern, String> {
        self.check_is_whole()?;
        let topology = &self.fabric.spec().resolved()["topology"];
        let top = self.fabric.coordinates().iter().max_by_key(|level| level.stride);
        match (top, topology["global_links"].as_u64()) {
            (Some(top), Some(links))
                if topology["kind"] == "dragonfly"
                    && top.radix as u64 == top.stride as u64 * links + 1 =>
            {
                let by = self.count / top.radix as u32 * links as u32;
                Ok(self.each(|source| (source + by) % self.count))
            }
            _ => worst_case(self.fabric).map(Pattern::Fixed),
        }
    }
}
