//! Cuts messages into frames. At each source, the destinations and the jobs take turns by frame, and the
//! messages for one destination follow each other.

use super::plan::Plan;
use crate::check::envelope::{Envelope, Purpose};
use crate::engine::bits::{is_drawn, mix};
use crate::workload::{Message, Ports};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// A job, and a rank of it.
pub(super) type RankId = (u16, u32);

struct Outgoing {
    envelope: Arc<Envelope>,
    /// The flits that are not yet in a frame.
    left: u64,
    is_ordered: bool,
    /// The operation that waits until it is sent.
    operation: Option<u32>,
}

/// A message that RDMA carries, with the operation that waits until it is sent.
pub(super) type Posted = (Arc<Envelope>, Option<u32>);

enum Turn {
    Message(Outgoing),
    /// A source of synthetic traffic that has a packet.
    Packet(u32),
}

/// One endpoint's source in one message class.
#[derive(Default)]
struct Stream {
    endpoint: usize,
    class: usize,
    turns: VecDeque<Turn>,
    /// What waits until the frame that is being sent has been taken.
    ending: Option<(RankId, u32)>,
    is_busy: bool,
    /// Decides the filler.
    key: u64,
}

pub(super) struct Sender<'a> {
    /// The messages of jobs over RDMA, for their carrier to take.
    pub posted: Vec<Posted>,
    plan: &'a Plan<'a>,
    seed: u64,
    streams: Vec<Stream>,
    places: FxHashMap<(usize, usize), u32>,
    /// The streams that have work.
    busy: Vec<u32>,
    /// By job and pair of ranks, while a message between them has its turns: those that follow it.
    behind: FxHashMap<(u16, [u32; 2]), VecDeque<Outgoing>>,
}

impl<'a> Sender<'a> {
    pub fn new(plan: &'a Plan, seed: u64) -> Self {
        let (posted, streams, places, busy, behind) = Default::default();
        Self { posted, plan, seed, streams, places, busy, behind }
    }

    pub fn is_busy(&self) -> bool {
        !(self.busy.is_empty() && self.posted.is_empty())
    }

    /// The number of the stream that a rank sends by.
    pub fn stream(&mut self, (job, rank): RankId) -> u32 {
        let placed = &self.plan.jobs[usize::from(job)];
        let (endpoint, class) = (placed.endpoints[rank as usize] as usize, placed.job.class);
        *self.places.entry((endpoint, class)).or_insert_with(|| {
            let key = mix(mix(self.seed) ^ (class << 32 | endpoint) as u64);
            self.streams.push(Stream { endpoint, class, key, ..Stream::default() });
            self.streams.len() as u32 - 1
        })
    }

    fn add_turn(&mut self, index: u32, turn: Turn) {
        let stream = &mut self.streams[index as usize];
        stream.turns.push_back(turn);
        if !std::mem::replace(&mut stream.is_busy, true) {
            self.busy.push(index);
        }
    }

    /// A source of synthetic traffic has a packet for a stream.
    pub fn add_packet(&mut self, stream: u32, source: u32) {
        self.add_turn(stream, Turn::Packet(source));
    }

    /// Queues a message of so many bytes for another rank.
    pub fn add_message(
        &mut self,
        (stream, (job, from)): (u32, RankId),
        (to, bytes): (u32, u64),
        (start, purpose): (u64, Purpose),
        operation: Option<u32>,
    ) {
        let (left, key) = (self.plan.flits(bytes), &mut self.streams[stream as usize].key);
        *key = key.wrapping_add(1);
        let envelope =
            Envelope { job, ranks: [from, to], bytes, start, purpose, missing: left.into() };
        if self.plan.jobs[usize::from(job)].is_rdma {
            return self.posted.push((Arc::new(envelope), operation));
        }
        let is_ordered = is_drawn(*key, self.plan.jobs[usize::from(job)].ordered);
        let message = Outgoing { envelope: Arc::new(envelope), left, is_ordered, operation };
        match self.behind.entry((job, [from, to])) {
            Entry::Occupied(mut queue) => queue.get_mut().push_back(message),
            Entry::Vacant(queue) => {
                queue.insert(VecDeque::new());
                self.add_turn(stream, Turn::Message(message));
            }
        }
    }

    /// Gives each operation whose message the fabric has taken whole.
    pub fn sent(&mut self, ports: &Ports, mut ended: impl FnMut(RankId, u32)) {
        for &index in &self.busy {
            let Stream { endpoint, class, ref mut ending, .. } = self.streams[index as usize];
            if let Some((rank, operation)) = ending.take_if(|_| ports.is_idle(endpoint, class)) {
                ended(rank, operation);
            }
        }
    }

    /// Gives each idle stream its next frame. `packet` lets a source send one, and says whether it did
    /// and whether it has another.
    pub fn feed(
        &mut self,
        ports: &mut Ports,
        mut packet: impl FnMut(u32, &mut Ports) -> (bool, bool),
    ) {
        let Self { plan, streams, busy, behind, .. } = self;
        busy.retain(|&index| {
            let stream = &mut streams[index as usize];
            let mut is_idle = ports.is_idle(stream.endpoint, stream.class);
            for _ in 0..stream.turns.len() {
                let Some(turn) = is_idle.then(|| stream.turns.pop_front()).flatten() else { break };
                let next = match turn {
                    Turn::Packet(source) => {
                        let (has_sent, has_more) = packet(source, ports);
                        is_idle = !has_sent;
                        has_more.then_some(Turn::Packet(source))
                    }
                    Turn::Message(message) if stream.is_held(plan, &message, ports) => {
                        Some(Turn::Message(message))
                    }
                    Turn::Message(mut message) => {
                        stream.send_frame(plan, &mut message, ports);
                        is_idle = false;
                        if message.left > 0 {
                            Some(Turn::Message(message))
                        } else {
                            let Envelope { job, ranks, .. } = *message.envelope;
                            stream.ending = message.operation.map(|it| ((job, ranks[0]), it));
                            let next = behind.get_mut(&(job, ranks)).and_then(VecDeque::pop_front);
                            if next.is_none() {
                                behind.remove(&(job, ranks));
                            }
                            next.map(Turn::Message)
                        }
                    }
                };
                stream.turns.extend(next);
            }
            stream.is_busy = !stream.turns.is_empty() || stream.ending.is_some();
            stream.is_busy
        });
    }
}

impl Stream {
    fn is_held(&self, plan: &Plan, message: &Outgoing, ports: &Ports) -> bool {
        let Envelope { job, ranks: [_, to], .. } = *message.envelope;
        let dest = plan.jobs[usize::from(job)].endpoints[to as usize];
        ports.held(self.endpoint, self.class).contains(&dest)
    }

    fn send_frame(&mut self, plan: &Plan, message: &mut Outgoing, ports: &mut Ports) {
        let Envelope { job, ranks: [_, to], .. } = *message.envelope;
        let placed = &plan.jobs[usize::from(job)];
        let (flits, dest) =
            (message.left.min(placed.frame_flits.into()), placed.endpoints[to as usize]);
        (message.left, self.key) = (message.left - flits, self.key.wrapping_add(1));
        let frame = Message {
            class: self.class,
            ordered: message.is_ordered,
            job: Some(job),
            envelope: Some(message.envelope.clone()),
            ..Message::filler(self.endpoint, dest as usize, flits as u32, mix(self.key))
        };
        ports.enqueue(frame, ports.now());
    }
}
