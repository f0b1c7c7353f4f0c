//! Synthetic traffic: where packets go and when they are made.

mod arrivals;
mod demand;
mod knuth;
mod pattern;
mod pattern_names;
mod worst_case;

pub use demand::demand;
pub(crate) use pattern::Pattern;

use crate::run::Run;
use flitsmith_base::Error;
use flitsmith_gen::Fabric;
use flitsmith_spec::{BookSimClass, OnOff, ReadWrite};
use std::ops::Range;
use std::sync::Arc;

/// Packets that are rarer than this lie so far apart that on and off make no difference.
const RAREST_ON_OFF: f64 = 1e-6;

/// In the burst that ends `verify`, this share of the packets is for multicast groups.
const COPIED_SHARE: f64 = 0.1;

/// A run's traffic, fitted to a fabric.
pub(crate) struct Traffic {
    classes: Vec<Class>,

    sinks: Sinks,
    burst: f64,

    /// The share of packets for an endpoint that does not exist, and its number.
    strays: Option<(f64, u32)>,
    /// The multicast groups that get [`COPIED_SHARE`] of the packets, whatever the pattern.
    groups: Range<u32>,
    /// For a job, the endpoint that each number stands for: its own, and then any others that it sends to.
    endpoints: Vec<u32>,
}

/// By destination: packets may be for it. There is one row for all sources, or one for each.
struct Sinks(Vec<Vec<bool>>);

impl Sinks {
    /// Among `endpoints`. With `strays`, also those whose frames are dropped at the source.
    fn new(fabric: &Fabric, endpoints: &[u32], has_strays: bool) -> Self {
        let (access, params) = (fabric.access(), &fabric.hardware().fabric);
        let row = |source: &u32| {
            let is_sink = |dest: usize| match params.receives(dest) || params.group(dest).is_some()
            {
                true => !access.is_restricted() || access.reaches(*source as usize, dest),
                false => has_strays,
            };
            endpoints.iter().map(|&dest| is_sink(dest as usize)).collect()
        };
        let rows = if access.is_restricted() { endpoints.len() } else { 1 };
        Self(endpoints.iter().take(rows).map(row).collect())
    }

    fn of(&self, source: usize) -> &[bool] {
        self.0.get(source).unwrap_or(&self.0[0])
    }
}

/// The traffic of one message class.
struct Class {
    pattern: Arc<Pattern>,
    /// By source: it can send, and the pattern gives it somewhere to send to.
    senders: Vec<bool>,
    /// The chance that a source begins a packet, or a burst, in a cycle; with `on_off`, while it is on.
    chance: f64,
    /// The chances that it turns on, and off.
    on_off: Option<[f64; 2]>,
    lengths: Vec<u32>,
    read_write: Option<ReadWrite>,
}

impl Traffic {
    pub fn new(fabric: &Fabric, run: &Run) -> Result<Self, Error> {
        let params = &fabric.hardware().fabric;
        let highest = (1 << params.id_bits()) - 1;
        let (first_group, end) =
            (params.endpoints as u32, (params.endpoints + params.groups()) as u32);
        let sinks = Sinks::new(fabric, &Vec::from_iter(0..end), run.strays > 0.0);
        let plain =
            BookSimClass { packet_flits: run.packet_flits.clone(), ..BookSimClass::default() };
        let mut classes: Vec<Class> = Vec::new();
        for (index, load) in run.loads(params.router.message_classes)?.into_iter().enumerate() {
            let given = run.classes.get(index).or(run.classes.last()).unwrap_or(&plain);
            let pattern = match (&given.traffic, classes.last()) {
                (Some(text), _) => Arc::new(Pattern::among_terminals(text, fabric)?),
                (None, Some(class)) => class.pattern.clone(),
                (None, None) => Arc::new(Pattern::new(&run.traffic, fabric, run.seed)?),
            };
            let senders = (0..params.endpoints)
                .map(|id| fabric.sends(id) && pattern.reaches(id, sinks.of(id)))
                .collect();
            check_lengths(fabric, &pattern, &given.packet_flits, |dest| dest)?;
            let (chance, on_off) = injection(given, load, run.burst);
            let (lengths, read_write) = (given.packet_flits.clone(), given.read_write);
            classes.push(Class { pattern, senders, chance, on_off, lengths, read_write });
        }
        Ok(Self {
            classes,

            sinks,
            burst: run.burst,

            strays: (run.strays > 0.0 && highest >= end).then_some((run.strays, highest)),
            groups: first_group..if run.probes { end } else { first_group },
            endpoints: Vec::new(),
        })
    }

    /// That of one job on `members`, in one class. Sources and destinations count as for [`endpoint`](Self::endpoint).
    pub fn among(fabric: &Fabric, run: &Run, members: &[u32]) -> Result<Self, Error> {
        let (pattern, endpoints) = Pattern::among(&run.traffic, fabric, run.seed, members)?;
        check_lengths(fabric, &pattern, &run.packet_flits, |dest| endpoints[dest as usize])?;
        let sinks = Sinks::new(fabric, &endpoints, false);
        let sends = |(rank, &id): (usize, &u32)| {
            fabric.sends(id as usize) && pattern.reaches(rank, sinks.of(rank))
        };
        let senders = members.iter().enumerate().map(sends).collect();
        let plain =
            BookSimClass { packet_flits: run.packet_flits.clone(), ..BookSimClass::default() };
        let (chance, on_off) = injection(&plain, run.load, run.burst);
        let (pattern, lengths) = (Arc::new(pattern), plain.packet_flits);
        let class = Class { pattern, senders, chance, on_off, lengths, read_write: None };
        Ok(Self {
            classes: vec![class],
            sinks,
            burst: run.burst,
            strays: None,
            groups: 0..0,
            endpoints,
        })
    }

    /// The endpoint that a job's source or destination stands for.
    pub fn endpoint(&self, number: u32) -> u32 {
        self.endpoints[number as usize]
    }
}

/// Refuses packets that are too long for a pattern's multicast group. `id` gives the fabric's number for it.
fn check_lengths(
    fabric: &Fabric,
    pattern: &Pattern,
    lengths: &[u32],
    id: impl Fn(u32) -> u32,
) -> Result<(), Error> {
    let Pattern::Multicast { group, .. } = *pattern else { return Ok(()) };
    lengths.iter().try_for_each(|&flits| fabric.check_length(id(group) as usize, flits as usize))
}

/// [`Class::chance`] and [`Class::on_off`] for a load.
fn injection(class: &BookSimClass, load: f64, burst: f64) -> (f64, Option<[f64; 2]>) {
    let (flits, rate) = (class.mean_flits(), load / class.mean_flits());
    match class.on_off.filter(|_| rate > RAREST_ON_OFF) {
        _ if burst > 1.0 => (load / (load + burst * flits * (1.0 - load)), None),
        Some(OnOff { alpha: Some(on), beta: Some(off), .. }) => {
            (rate * (on + off) / on, Some([on, off]))
        }
        Some(OnOff { alpha: Some(on), r1: Some(r1), .. }) if r1 > rate => {
            (r1, Some([on, on * (r1 - rate) / rate]))
        }
        Some(OnOff { beta: Some(off), r1: Some(r1), .. }) if r1 > rate => {
            (r1, Some([off * rate / (r1 - rate), off]))
        }
        _ => (rate, None),
    }
}
