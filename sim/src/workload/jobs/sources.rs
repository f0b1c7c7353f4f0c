//! The ranks of the jobs that have no end of their own: synthetic traffic, and flows.

use super::plan::{Driver, Plan};
use super::sender::{RankId, Sender};
use crate::check::envelope::Purpose;
use crate::engine::bits::is_drawn;
use crate::run::{Experiment, NEVER};
use crate::workload::open_loop::{Packet, Source};
use crate::workload::{Message, Ports};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

struct Rank {
    id: RankId,
    stream: u32,
    source: Source,
    /// When its next flow begins, to a fraction of a cycle.
    next_flow: f64,
}

pub(super) struct Sources<'a> {
    plan: &'a Plan<'a>,
    ranks: Vec<Rank>,
    /// When each makes its next packet or flow, unless it has one waiting.
    due: BinaryHeap<Reverse<(u64, u32)>>,
}

impl<'a> Sources<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self { plan, ranks: Vec::new(), due: BinaryHeap::new() }
    }

    pub fn add(&mut self, id @ (job, rank): RankId, stream: u32, seed: u64) {
        let (mut source, mut next_flow) = (Source::new(rank, 0, (seed, job)), 0.0);
        let due = match &self.plan.jobs[usize::from(job)].driver {
            Driver::Traffic(traffic) => {
                source.take(traffic);
                source.next.created
            }
            Driver::Flows(flows) => {
                next_flow = flows.pause(&mut source.random);
                next_flow as u64
            }
            Driver::Program(..) => return,
        };
        self.due.push(Reverse((due, self.ranks.len() as u32)));
        self.ranks.push(Rank { id, stream, source, next_flow });
    }

    /// When one of them next makes something.
    pub fn next(&self) -> u64 {
        self.due.peek().map_or(NEVER, |Reverse((cycle, _))| *cycle)
    }

    /// When the oldest packet of synthetic traffic was made, or will be, that has not been sent.
    pub fn oldest_packet(&self) -> u64 {
        let is_traffic =
            |it: &&Rank| matches!(self.plan.jobs[usize::from(it.id.0)].driver, Driver::Traffic(_));
        self.ranks.iter().filter(is_traffic).map(|it| it.source.oldest()).min().unwrap_or(NEVER)
    }

    /// Queues what they have made by now.
    pub fn make(&mut self, sender: &mut Sender, ports: &mut Ports) {
        while self.next() <= ports.now() {
            let Some(Reverse((_, index))) = self.due.pop() else { break };
            let Rank { id, stream, ref mut source, ref mut next_flow } = self.ranks[index as usize];
            let Driver::Flows(flows) = &self.plan.jobs[usize::from(id.0)].driver else {
                sender.add_packet(stream, index);
                continue;
            };
            let (flow, now) = (flows.draw(id.1, &mut source.random), ports.now());
            sender.add_message((stream, id), flow, (now, Purpose::Flow), None);
            ports.statistics().backlog.create(now);
            *next_flow += flows.pause(&mut source.random);
            self.due.push(Reverse((*next_flow as u64, index)));
        }
    }

    /// Sends the oldest packet of a source that is not held. Says whether it did, and whether the source
    /// has another.
    pub fn send(&mut self, index: u32, ports: &mut Ports) -> (bool, bool) {
        let Rank { id: (job, rank), ref mut source, .. } = self.ranks[index as usize];
        let placed = &self.plan.jobs[usize::from(job)];
        let Driver::Traffic(traffic) = &placed.driver else { return (false, false) };
        let held = ports.held(traffic.endpoint(rank) as usize, placed.job.class);
        let is_held = |dest| held.contains(&traffic.endpoint(dest));
        let Some((Packet { created, dest, flits, .. }, key)) =
            source.take_open(traffic, ports.now(), is_held)
        else {
            return (false, true);
        };
        let [from, to] = [rank, dest].map(|it| traffic.endpoint(it) as usize);
        let (class, ordered) = (placed.job.class, is_drawn(!key, placed.ordered));
        let packet =
            Message { class, ordered, job: Some(job), ..Message::filler(from, to, flits, key) };
        ports.enqueue(packet, created);
        let has_more = source.oldest() <= ports.now();
        self.due.extend((!has_more).then_some(Reverse((source.next.created, index))));
        (true, has_more)
    }

    /// See [`Source::note_lag`].
    pub fn note_lags(&mut self, now: u64) {
        self.ranks.iter_mut().for_each(|rank| rank.source.note_lag(now));
    }

    /// See [`Source::abandon`].
    pub fn abandon(&mut self, experiment: &Experiment, ports: &mut Ports) {
        for Rank { id: (job, _), source, .. } in self.ranks.drain(..) {
            if let Driver::Traffic(traffic) = &self.plan.jobs[usize::from(job)].driver {
                source.abandon(traffic, experiment, ports.statistics());
            }
        }
    }
}
