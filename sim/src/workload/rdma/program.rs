//! The workload of a run of RDMA: each sender keeps some operations posted, and each end is checked.

use super::draw::{COUNTER, Drawn, FIRST_ZONE, REGIONS, SLACK};
use super::driver::{ENTRIES, Event, Work};
use super::figures::{Figures, RdmaReport, status_name};
use super::memory::{FAULTY, FIRST_BUFFER, Memory};
use super::node::Node;
use super::plain::{Plain, Span, number};
use super::{Kind, Rdma};
use crate::check::{Mismatch, Report};
use crate::rtl::RdmaChip;
use crate::run::Experiment;
use crate::workload::traffic::Pattern;
use crate::workload::{Ports, State, Workload};
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::rdma::{RETRIES, flag, op, status};
use rand::{Rng, RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

/// An operation that has started.
struct Open {
    drawn: Drawn,
    /// Its source and its target among the nodes, and its zone at each.
    ends: [usize; 2],
    zones: [u32; 2],
    /// The bytes that it may write.
    spans: Vec<Span>,
    started: u64,
}

/// What one node does.
#[derive(Default)]
struct Sender {
    /// The targets of the operations that have yet to start, and those that it has yet to greet.
    targets: VecDeque<usize>,
    strangers: BTreeSet<usize>,
    /// The next operation, if it waits for room.
    next: Option<Open>,
    queued: VecDeque<Open>,
    short: Option<Open>,
    is_greeting: bool,
    /// Its zones that are free.
    zones: Vec<u32>,
    /// By target: the last value that a compare-swap left there, as far as it knows.
    seen: BTreeMap<usize, u64>,
}

pub(crate) struct Program<'a> {
    experiment: &'a Experiment<'a>,
    plan: &'a Rdma,
    kind: Kind,
    nodes: Vec<Node>,
    senders: Vec<Sender>,
    plain: Plain,
    /// By source and target: the bytes and the start of each send that has not arrived.
    messages: BTreeMap<[usize; 2], VecDeque<(Vec<u8>, u64)>>,
    /// No operation has failed or been lost, so every byte of the memories is known.
    is_whole: bool,
    /// Every node has its regions; and has greeted its targets.
    is_set_up: bool,
    has_begun: bool,
    /// The operations that have ended, when the last did, and the cycles within which the next must.
    ended: u64,
    moved_at: u64,
    patience: u64,
    random: ChaCha8Rng,
    figures: Figures,
    fault: Option<Error>,
}

impl<'a> Program<'a> {
    /// `chips` has one for each RDMA endpoint, or none for a run in the model.
    pub fn new(
        experiment: &'a Experiment,
        plan: &'a Rdma,
        chips: Vec<RdmaChip>,
        lockstep: bool,
    ) -> Result<Self, Error> {
        let (Experiment { fabric, run, .. }, kind, mut chips) =
            (experiment, plan.kind()?, chips.into_iter());
        let ids = Vec::from_iter(
            (0..experiment.endpoint_count as u32).filter(|&id| fabric.is_rdma(id as usize)),
        );
        let (pattern, endpoints) = Pattern::among(&run.traffic, fabric, run.seed, &ids)?;
        let (mut random, bytes) = (ChaCha8Rng::seed_from_u64(run.seed), plan.bytes as u32);
        let stride = (bytes + SLACK).next_multiple_of(SLACK);
        let (mut nodes, mut senders, mut memories) = (Vec::new(), Vec::new(), Vec::new());
        for (rank, &id) in (0..).zip(&ids) {
            let mut memory = Memory::new(random.next_u64(), true);
            memory.pages.set_word(COUNTER, 0);
            memory.open(COUNTER..COUNTER + 8);
            memories.push(memory.pages.clone());
            let mut node = Node::new(experiment, id as usize, memory, (chips.next(), lockstep));
            REGIONS
                .into_iter()
                .for_each(|(key, bytes, rights)| node.driver.register(key, bytes, rights));
            let most = usize::from(ENTRIES) + (ids.len() + 1) * (plan.in_flight as usize + 1) * 2;
            let mut zones = (FIRST_ZONE..FAULTY - stride).step_by(stride as usize).take(most);
            for zone in zones.by_ref().take(ENTRIES.into()) {
                let first =
                    zone + if kind == Kind::Send { 0 } else { random.random_range(0..SLACK) };
                node.memory.open(first..first + bytes);
                node.driver.offer(&mut node.memory, [first, bytes]);
            }
            let target = |_| {
                let id = endpoints[pattern.destination(rank, &mut random) as usize];
                let problem = || {
                    Error::input(
                        format!("endpoint {id} has no RDMA interface"),
                        "give another ‹traffic›",
                    )
                };
                ids.binary_search(&id).map_err(|_| problem())
            };
            let count = if pattern.chances(rank).is_empty() { 0 } else { plan.count };
            let targets: VecDeque<_> = (0..count).map(target).collect::<Result<_, _>>()?;
            let strangers = targets.iter().copied().filter(|_| kind != Kind::All).collect();
            let zones = Vec::from_iter(zones).into_iter().rev().collect();
            senders.push(Sender { targets, strangers, zones, ..Sender::default() });
            nodes.push(node);
        }
        let timeout =
            ids.iter().map(|&id| fabric.rdma_timeout(id as usize)).max().unwrap_or(0) as u64;
        Ok(Self {
            experiment,
            plan,
            kind,
            nodes,
            senders,
            plain: Plain::new(memories),
            messages: BTreeMap::new(),
            is_whole: true,
            is_set_up: false,
            has_begun: false,
            ended: 0,
            moved_at: 0,
            patience: timeout * ((8 << RETRIES) + ids.len() as u64 + plan.bytes / 256)
                + experiment.longest_silence(),
            random,
            figures: Figures::default(),
            fault: None,
        })
    }

    /// Has a node read a byte of the next target that it has not spoken to, so that no hello is timed.
    fn greet(&mut self, index: usize) {
        let sender = &mut self.senders[index];
        if let Some(target) = (!sender.is_greeting).then(|| sender.strangers.pop_first()).flatten()
        {
            let work = Work {
                op: op::GET,
                target: self.nodes[target].id,
                key: REGIONS[0].0,
                ..Work::default()
            };
            sender.is_greeting = true;
            self.nodes[index].driver.access(&work);
        }
    }

    /// Makes up a node's next operation, if there are zones for it.
    fn prepare(&mut self, source: usize) -> Option<Open> {
        let target = *self.senders[source].targets.front()?;
        if self.senders[source].zones.len().min(self.senders[target].zones.len()) < 2 {
            return None;
        }
        self.senders[source].targets.pop_front();
        let (ends, mut spans) = ([source, target], Vec::new());
        let zones = ends.map(|end| self.senders[end].zones.pop().unwrap_or_default());
        let mut drawn = self.plan.draw(self.kind, self.nodes[target].id, zones, &mut self.random);
        let work = &mut drawn.work;
        if drawn.expected != status::OK {
            return Some(Open { drawn, ends, zones, spans, started: 0 });
        } else if work.is_shared() {
            work.compare = self.senders[source].seen.get(&target).copied().unwrap_or(0);
            work.operand += if work.op == op::COMPARE_SWAP { work.compare } else { 0 };
        } else if work.op == op::COMPARE_SWAP && self.random.random() {
            work.compare = number(&self.plain.memories[target].read(work.remote(), work.bytes()));
        }
        if work.op != op::GET && work.op != op::SEND && !work.is_shared() {
            spans.push((target, work.remote(), work.bytes()));
        }
        for &[address, length] in &work.pieces {
            if [op::PUT, op::SEND].contains(&work.op) {
                let mut bytes = vec![0; length as usize];
                self.random.fill_bytes(&mut bytes);
                self.plain.memories[source].write(address, &bytes);
                self.nodes[source].memory.pages.write(address, &bytes);
                work.operand = number(&bytes[..bytes.len().min(8)]);
            } else if !drawn.is_short && (work.op == op::GET || work.flags & flag::FETCH != 0) {
                spans.push((source, address, length));
            }
        }
        Some(Open { drawn, ends, zones, spans, started: 0 })
    }

    fn start(&mut self, source: usize, now: u64) {
        let sender = &mut self.senders[source];
        if sender.queued.len() + usize::from(sender.short.is_some()) >= self.plan.in_flight as usize
        {
            return;
        }
        let Some(mut open) = sender.next.take().or_else(|| self.prepare(source)) else { return };
        let (sender, Drawn { work, is_short, expected }) = (&mut self.senders[source], &open.drawn);
        let is_send = work.op == op::SEND;
        // A window's status is known only once the interface is idle, so nothing starts behind it.
        if sender.short.is_some()
            || !self.nodes[source].driver.has_room(work.pieces.len())
            || (is_send && !self.nodes[open.ends[1]].has_receive())
        {
            sender.next = Some(open);
            return;
        }
        self.nodes[open.ends[1]].sends += u64::from(is_send);
        if is_send && *expected == status::OK {
            self.messages
                .entry(open.ends)
                .or_default()
                .push_back((self.plain.gathered(source, work), now));
        }
        open.spans
            .iter()
            .for_each(|&(node, first, count)| self.nodes[node].memory.open(first..first + count));
        self.figures.senders.entry(source).or_insert((0, [now; 2]));
        let Node { driver, memory, .. } = &mut self.nodes[source];
        open.started = now;
        if *is_short {
            driver.access(work);
            sender.short = Some(open);
        } else {
            driver.post(memory, work);
            sender.queued.push_back(open);
        }
    }

    /// Checks an operation that has ended. A load from a window has given `loaded`, in that cycle.
    fn end(&mut self, open: Open, status: usize, loaded: Option<(u64, u64)>, now: u64) {
        let Open {
            drawn: Drawn { work, expected, .. },
            ends: ends @ [source, target],
            spans,
            started,
            ..
        } = &open;
        let name = format!(
            "operation {} of endpoint {} on endpoint {}",
            work.op, self.nodes[*source].id, work.target
        );
        self.figures.count(status);
        if status != *expected {
            self.figures.failed += 1;
            let is_explained = self.nodes[*target].is_gone
                || (status == status::TIMEOUT && self.experiment.run.faults.may_lose());
            if !is_explained {
                self.figures.fail(format!(
                    "{name} ends with {}, and not {}",
                    status_name(status),
                    status_name(*expected)
                ));
            }
            return self.abandon(open);
        }
        let written =
            spans.iter().map(|&(node, first, _)| self.nodes[node].memory.close(first)).max();
        ends.iter().zip(open.zones).for_each(|(&end, zone)| self.senders[end].zones.push(zone));
        self.figures.checked += 1;
        if status != status::OK {
            self.nodes[*target].sends -= u64::from(work.op == op::SEND);
            return;
        }
        self.figures.time(1, now - started);
        self.figures
            .senders
            .entry(*source)
            .and_modify(|it| (it.0, it.1[1]) = (it.0 + u64::from(work.bytes()), now));
        if work.op != op::SEND {
            self.figures.time(0, loaded.map(|it| it.1).or(written).unwrap_or(now) - started);
            let value = loaded.map(|(word, _)| {
                word.to_le_bytes()[work.offset as usize % 8..][..work.bytes() as usize].to_vec()
            });
            if !self.is_right(&open, value) {
                self.figures.fail(format!("{name} gives wrong bytes"));
            }
        }
    }

    /// Carries an operation out in the plain model, and compares. `value` is what a load has given.
    fn is_right(&mut self, open: &Open, value: Option<Vec<u8>>) -> bool {
        let (work, [source, target]) = (&open.drawn.work, open.ends);
        let fetched = open
            .spans
            .iter()
            .filter(|span| work.pieces.contains(&[span.1, span.2]) && span.0 == source);
        let back = if work.is_shared() {
            let [address, length] = work.pieces[0];
            let old = value
                .clone()
                .unwrap_or_else(|| self.nodes[source].memory.pages.read(address, length));
            let raises = work.op == op::ADD || number(&old) == work.compare;
            raises.then(|| self.plain.raise(target, number(&old)));
            self.senders[source].seen.insert(target, number(&old) + u64::from(raises));
            old
        } else {
            self.plain.serve(open.ends, work)
        };
        let mut rest = &back[..];
        for &(node, first, count) in fetched.filter(|_| work.op != op::PUT) {
            self.plain.memories[node]
                .write(first, rest.split_off(..count as usize).unwrap_or_default());
        }
        value.is_none_or(|value| value == back) && open.spans.iter().all(|&span| self.agrees(span))
    }

    fn agrees(&mut self, (node, first, count): Span) -> bool {
        self.plain.memories[node].read(first, count)
            == self.nodes[node].memory.pages.read(first, count)
    }

    /// Its bytes stay open, as its packets may still come. So its zones are the last to be used again.
    fn abandon(&mut self, open: Open) {
        self.is_whole = false;
        self.messages.remove(&open.ends);
        for (end, zone) in open.ends.into_iter().zip(open.zones) {
            self.senders[end].zones.insert(0, zone);
        }
    }

    fn receive(&mut self, target: usize, (source, address, bytes): (u32, u32, u32), now: u64) {
        let from = self.nodes.partition_point(|node| node.id < source);
        let Some((sent, started)) =
            self.messages.get_mut(&[from, target]).and_then(VecDeque::pop_front)
        else {
            if self.is_whole {
                self.figures.fail(format!("endpoint {source} has sent no such message"));
            }
            return;
        };
        self.plain.memories[target].write(address, &sent);
        self.figures.time(0, now - started);
        if self.is_whole && (bytes as usize != sent.len() || !self.agrees((target, address, bytes)))
        {
            self.figures.fail(format!("a message from endpoint {source} arrives with wrong bytes"));
        }
    }

    /// Also compares all the memories.
    pub fn report(&mut self, background: Report, mismatch: Option<Mismatch>) -> RdmaReport {
        let is_whole = self.is_whole && mismatch.is_none();
        if let Some(node) = self.plain.settle_counters(is_whole) {
            self.figures.fail(format!(
                "the counter of endpoint {} does not give each value once",
                self.nodes[node].id
            ));
        } else if is_whole && self.messages.values().any(|waiting| !waiting.is_empty()) {
            self.figures.fail("a message has ended well, and not arrived".into());
        }
        for (node, plain) in
            self.nodes.iter_mut().zip(&mut self.plain.memories).filter(|_| is_whole)
        {
            if let Some(address) = node.memory.pages.difference(plain, FIRST_BUFFER) {
                self.figures
                    .fail(format!("the memory of endpoint {} is wrong at {address:#x}", node.id));
            }
        }
        std::mem::take(&mut self.figures).report(background, mismatch)
    }

    pub fn into_chips(self) -> Vec<RdmaChip> {
        self.nodes.into_iter().filter_map(|node| node.chip).collect()
    }
}

impl Workload for Program<'_> {
    fn step(&mut self, ports: &mut Ports) -> Result<(), Error> {
        self.fault.take().map_or(Ok(()), Err)?;
        let (now, mut events) = (ports.now(), Vec::new());
        self.is_set_up = self.is_set_up || self.nodes.iter().all(|node| node.driver.is_idle());
        let has_greeted = |it: &Sender| !it.is_greeting && it.strangers.is_empty();
        self.has_begun = self.has_begun || (self.is_set_up && self.senders.iter().all(has_greeted));
        for index in 0..self.nodes.len() {
            self.nodes[index].step(self.experiment, ports, &mut events)?;
            for event in events.drain(..) {
                let sender = &mut self.senders[index];
                match event {
                    Event::Completed(status) => sender
                        .queued
                        .pop_front()
                        .into_iter()
                        .for_each(|it| self.end(it, status, None, now)),
                    Event::Accessed { status, cycles, value } => {
                        sender.is_greeting = false;
                        let Some(open) = sender.short.take() else { continue };
                        let loaded = (open.drawn.work.op != op::PUT).then_some((value, cycles.end));
                        self.end(Open { started: cycles.start, ..open }, status, loaded, now);
                    }
                    Event::Received { source, address, bytes } => {
                        self.receive(index, (source, address, bytes), now)
                    }
                }
            }
            match (self.is_set_up, self.has_begun) {
                (_, true) => self.start(index, now),
                (true, _) => self.greet(index),
                _ => {}
            }
        }
        let ended = self.figures.checked + self.figures.failed;
        if std::mem::replace(&mut self.ended, ended) != ended {
            self.moved_at = now;
        }
        let stuck = || {
            Error::new(
                ErrorKind::Design,
                format!("no RDMA operation has ended since cycle {}", self.moved_at),
                "see whether a fault keeps the fabric from moving",
            )
        };
        (now <= self.moved_at + self.patience).then_some(()).ok_or_else(stuck)
    }

    fn reset(&mut self, endpoints: Range<usize>) {
        for index in (0..self.nodes.len())
            .filter(|&it| endpoints.contains(&(self.nodes[it].id as usize)))
            .collect::<Vec<_>>()
        {
            self.fault = self.nodes[index].reset(self.experiment).err();
            let Sender { queued, short, zones, .. } = std::mem::take(&mut self.senders[index]);
            self.senders[index].zones = zones;
            self.is_whole = false;
            queued.into_iter().chain(short).for_each(|open| self.abandon(open));
        }
    }

    fn state(&self, _now: u64) -> State {
        let is_done = |it: &Sender| {
            it.targets.is_empty() && it.next.is_none() && it.queued.is_empty() && it.short.is_none()
        };
        if self.senders.iter().all(is_done) { State::Done } else { State::Busy }
    }

    fn progress(&self) -> Option<f64> {
        Some(self.ended as f64 / (self.plan.count as f64 * self.nodes.len() as f64))
    }
}
