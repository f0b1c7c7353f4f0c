//! Sources that do not wait for anything. Each makes a packet only when the one before is taken, but
//! with the time that it would have had, so a backlog takes no memory.

use super::message::Message;
use super::ports::Ports;
use super::{State, Workload};
use crate::check::statistics::Statistics;
use crate::engine::bits::is_drawn;
use crate::run::{Experiment, Injection, NEVER};
use flitsmith_base::Error;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::collections::{BTreeMap, VecDeque};
use std::iter::from_fn;

/// A source makes no further packet while this many wait for destinations that are held.
const MOST_PARKED: usize = 2_048;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packet {
    pub created: u64,
    pub dest: u32,
    pub flits: u32,
    pub tag: u32,
}

/// When the packets of an open loop are made, and where they go.
pub(crate) trait Arrivals: Sync {
    /// The packet that a source makes after its `next`, if there is one.
    fn after(&self, source: &mut Source) -> Option<Packet>;

    /// Whether an endpoint makes any packets.
    fn sends(&self, endpoint: usize) -> bool;

    /// If the packets come to an end: the cycle by which a fabric that is always ready would have
    /// taken them all, at a flit a cycle.
    fn end(&self) -> Option<u64> {
        None
    }
}

/// One endpoint's source in one message class.
pub(crate) struct Source {
    pub id: u32,
    pub class: usize,
    /// The oldest packet that has not been taken.
    pub next: Packet,
    /// How many packets it has made.
    pub made: usize,
    pub random: Box<ChaCha8Rng>,
    /// Decides the filler of `next`, and whether it asks for order.
    key: u64,
    /// By destination: the older packets that congestion control has held, each with its key.
    parked: BTreeMap<u32, VecDeque<(Packet, u64)>>,
    /// How many cycles old its oldest packet was, half way through the measurement.
    half_way_lag: u64,
}

impl Source {
    /// The first [`take`](Self::take) makes its first packet. Each job has random numbers of its own.
    pub(super) fn new(id: u32, class: usize, (seed, job): (u64, u16)) -> Self {
        let mut random = Box::new(ChaCha8Rng::seed_from_u64(seed));
        random.set_stream(u64::from(job) << 48 | (class as u64) << 32 | u64::from(id));
        Self {
            id,
            class,
            next: Packet::default(),
            made: 0,
            random,
            key: 0,
            parked: BTreeMap::new(),
            half_way_lag: 0,
        }
    }

    /// Half of the measurement is over.
    pub(super) fn note_lag(&mut self, now: u64) {
        self.half_way_lag = now.saturating_sub(self.oldest());
    }

    /// When the oldest packet was made that has not been sent, or will be.
    pub(super) fn oldest(&self) -> u64 {
        self.parked.values().map(|queue| queue[0].0.created).fold(self.next.created, u64::min)
    }

    /// Counts the packets that were made and never begun.
    pub(super) fn abandon(
        mut self,
        arrivals: &dyn Arrivals,
        experiment: &Experiment,
        statistics: &mut Statistics,
    ) {
        let (lag, mut left) = (experiment.end.saturating_sub(self.oldest()), 0);
        let parked = std::mem::take(&mut self.parked).into_values().flatten();
        let unmade = from_fn(|| (self.next.created < experiment.end).then(|| self.take(arrivals)));
        for (Packet { created, dest, flits, .. }, _) in parked.chain(unmade) {
            for _ in 0..experiment.fabric.access().members(dest as usize).map_or(1, <[_]>::len) {
                statistics.create(created, flits, &experiment.measured);
                statistics.backlog.create(created);
            }
            left += 1;
        }
        statistics.backlog.leave(left, self.made, [self.half_way_lag, lag]);
    }

    /// Gives the oldest packet that was made by `now` and whose destination is not held, and its key.
    #[inline]
    pub(super) fn take_open(
        &mut self,
        arrivals: &dyn Arrivals,
        now: u64,
        is_held: impl Fn(u32) -> bool,
    ) -> Option<(Packet, u64)> {
        let open = self.parked.iter_mut().filter(|(dest, _)| !is_held(**dest));
        if let Some((&dest, queue)) = open.min_by_key(|(_, queue)| queue[0].0.created) {
            let packet = queue.pop_front();
            if queue.is_empty() {
                self.parked.remove(&dest);
            }
            return packet;
        }
        let mut room = MOST_PARKED - self.parked.values().map(VecDeque::len).sum::<usize>();
        while self.next.created <= now && room > 0 {
            let (packet, key) = self.take(arrivals);
            if !is_held(packet.dest) {
                return Some((packet, key));
            }
            self.parked.entry(packet.dest).or_default().push_back((packet, key));
            room -= 1;
        }
        None
    }

    /// Gives `next`, and its key.
    pub(super) fn take(&mut self, arrivals: &dyn Arrivals) -> (Packet, u64) {
        let packet = arrivals.after(self).unwrap_or(Packet { created: NEVER, ..Packet::default() });
        self.made += 1;
        let key = self.random.random();
        (std::mem::replace(&mut self.next, packet), std::mem::replace(&mut self.key, key))
    }
}

pub(crate) struct OpenLoop<'a> {
    experiment: &'a Experiment<'a>,
    arrivals: &'a dyn Arrivals,
    /// The share of packets that are promised order, which is all where routing keeps it anyway.
    ordered: f64,
    sources: Vec<Source>,
    /// By source: when its next packet is made.
    due: Vec<u64>,
}

impl<'a> OpenLoop<'a> {
    pub fn new(experiment: &'a Experiment, arrivals: &'a dyn Arrivals) -> Self {
        let ordered =
            if experiment.fabric.tables().keeps_order() { 1.0 } else { experiment.run.ordered };
        Self { experiment, arrivals, ordered, sources: Vec::new(), due: Vec::new() }
    }

    pub(super) fn unstarted(&self) -> Self {
        Self::new(self.experiment, self.arrivals)
    }

    #[inline(never)]
    fn send(&mut self, index: usize, ports: &mut Ports) {
        let source = &mut self.sources[index];
        let held = ports.held(source.id as usize, source.class);
        let packet = source.take_open(self.arrivals, ports.now(), |dest| held.contains(&dest));
        self.due[index] = source.oldest();
        let Some((Packet { created, dest, flits, tag }, key)) = packet else { return };
        let ordered = is_drawn(!key, self.ordered);
        let message = Message::filler(source.id as usize, dest as usize, flits, key);
        ports.enqueue(Message { class: source.class, ordered, tag, ..message }, created);
    }
}

impl Workload for OpenLoop<'_> {
    fn start(&mut self, ports: &mut Ports) -> Result<(), Error> {
        for id in ports.endpoints().map(|id| id as u32) {
            for class in 0..self.experiment.classes {
                let mut source = Source::new(id, class, (self.experiment.run.seed, 0));
                source.take(self.arrivals);
                self.due.push(source.next.created);
                self.sources.push(source);
            }
        }
        Ok(())
    }

    fn step(&mut self, ports: &mut Ports) -> Result<(), Error> {
        let (now, Experiment { measured, end, injection, .. }) = (ports.now(), self.experiment);
        if now == measured.start.midpoint(*end) {
            self.sources.iter_mut().for_each(|source| source.note_lag(now));
        }
        if *injection == Injection::Steady && now >= *end && !ports.is_prolonged() {
            return Ok(());
        }
        for index in 0..self.due.len() {
            let Source { id, class, .. } = &self.sources[index];
            if self.due[index] <= now && ports.can_begin(*id as usize, *class) {
                self.send(index, ports);
            }
        }
        Ok(())
    }

    fn finish(&mut self, ports: &mut Ports) {
        self.due.clear();
        for source in self.sources.drain(..) {
            source.abandon(self.arrivals, self.experiment, ports.statistics());
        }
    }

    fn state(&self, now: u64) -> State {
        if self.experiment.injection == Injection::Steady {
            return if now < self.experiment.end { State::Busy } else { State::Done };
        }
        let due = self.due.iter().copied().min().filter(|&due| due != NEVER);
        due.map_or(State::Done, State::IdleUntil)
    }

    fn fork(&self) -> Option<Box<dyn Workload + '_>> {
        Some(Box::new(self.unstarted()))
    }
}
