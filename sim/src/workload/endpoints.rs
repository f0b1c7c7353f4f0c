//! The user's side of the streams: turns messages into beats and back, at each endpoint of a shard.

use super::message::Message;
use crate::check::scoreboard::{Arrived, Digest, Scoreboard, Sent};
use crate::check::statistics::Statistics;
use crate::engine::bits::mix;
use crate::engine::payload::Payload;
use crate::engine::{Beat, Pins, StreamPins};
use crate::run::{Experiment, Injection, NEVER};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;

/// Up to this width of data, the filler of a flow's packets is numbered.
const NARROW_BITS: usize = 16;

/// When the manager may have kept the endpoints waiting.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pause {
    /// The cycle in which it began to answer an alarm, if it is still at it.
    pub since: Option<u64>,
    /// The last cycle in which it ended a reroute, or cut an endpoint off.
    pub ended_at: u64,
}

impl Pause {
    /// Whether nothing has moved for more than `patience` cycles, with the manager not to blame.
    pub fn is_silent(self, now: u64, active_at: u64, patience: u64) -> bool {
        self.since.unwrap_or(now) > active_at.max(self.ended_at) + patience
    }
}

/// A message at its source.
struct Outgoing {
    message: Message,
    owner: u8,
    created: u64,
    flits: u32,
    /// The beats that the fabric has taken.
    taken: u32,
    /// It ends with `error`, as a frame does that the stages before the fabric have cut.
    aborts: bool,
}

/// The source and the sink of one message class.
#[derive(Default)]
struct Stream {
    id: u32,
    class: u8,
    /// Its sink takes nothing before this cycle.
    held_until: u64,
    /// It cannot pause at all.
    is_always_ready: bool,
    /// A workload drives its pins.
    is_taken_over: bool,
    /// The first is being sent, if `has_begun`.
    queue: VecDeque<Outgoing>,
    has_begun: bool,
    /// The frame that is arriving. Its bytes are kept only for a closed loop.
    digest: Digest,
    bytes: Vec<u8>,
}

impl Stream {
    fn sending(&self) -> Option<&Outgoing> {
        self.queue.front().filter(|_| self.has_begun)
    }
}

/// Times here count from the start of the run.
pub(crate) struct Endpoints<'a> {
    pub experiment: &'a Experiment<'a>,
    pub payload: Payload,
    pub range: Range<usize>,
    /// By endpoint, then message class, as are their pins.
    streams: Vec<Stream>,
    pub pins: Pins,
    /// By stream, destination and wish for order: the packets so far.
    counts: FxHashMap<(usize, usize, bool), u16>,
    pub scoreboard: Scoreboard,
    /// Packets for the scoreboards of other shards.
    pub outbox: Vec<Sent>,
    /// Messages that have arrived, each with the workload that has yet to take it.
    pub inbox: Vec<(u8, Message)>,
    /// The same for the packets of jobs.
    pub arrived: Vec<Arrived>,
    /// Every packet with its last word, if the run keeps them.
    pub recorded: Vec<(Arrived, u64)>,
    pub statistics: Statistics,
    /// See [`Ports::is_prolonged`](super::Ports::is_prolonged).
    pub is_prolonged: bool,
    pub pause: Pause,
    /// The last cycle that a hold with an end was meant to last until.
    pub held_until: u64,
    /// The run has ended, and only settles.
    pub is_closed: bool,
}

impl<'a> Endpoints<'a> {
    pub fn new(experiment: &'a Experiment, range: Range<usize>) -> Self {
        let (params, classes) = (&experiment.fabric.hardware().fabric, experiment.classes);
        let stream = |index: usize| Stream {
            id: (index / classes) as u32,
            class: (index % classes) as u8,
            is_always_ready: experiment.fabric.is_always_ready(index / classes, index % classes),
            ..Stream::default()
        };
        let steady = experiment.measured.start..experiment.end;
        Self {
            experiment,
            payload: Payload::of(params),
            streams: (range.start * classes..range.end * classes).map(stream).collect(),
            pins: Pins::new(params, range.len()),
            counts: FxHashMap::default(),
            scoreboard: Scoreboard::default(),
            outbox: Vec::new(),
            inbox: Vec::new(),
            arrived: Vec::new(),
            recorded: Vec::new(),
            statistics: Statistics::new(experiment.endpoint_count, classes, steady),
            is_prolonged: false,
            pause: Pause::default(),
            held_until: 0,
            is_closed: false,
            range,
        }
    }

    #[inline]
    pub(super) fn stream(&self, endpoint: usize, class: usize) -> usize {
        (endpoint - self.range.start) * self.experiment.classes + class
    }

    #[inline]
    pub(super) fn is_idle(&self, stream: usize) -> bool {
        self.streams[stream].queue.is_empty()
    }

    pub(super) fn take_over(&mut self, endpoint: usize, class: usize) -> &mut StreamPins {
        let index = self.stream(endpoint, class);
        self.streams[index].is_taken_over = true;
        &mut self.pins.streams[index]
    }

    pub(super) fn hold(&mut self, endpoint: usize, class: usize, until: u64) {
        let index = self.stream(endpoint, class);
        self.streams[index].held_until = until;
        self.held_until = self.held_until.max(if until < NEVER { until } else { 0 });
    }

    /// How many sinks their workloads are holding, with no end given.
    pub fn held(&self) -> usize {
        self.streams.iter().filter(|stream| stream.held_until >= NEVER).count()
    }

    #[inline]
    pub(super) fn enqueue(&mut self, mut message: Message, owner: u8, created: u64, now: u64) {
        let (index, Experiment { run, fabric, .. }) =
            (self.stream(message.source, message.class), self.experiment);
        let flits = message.flits(self.payload) as u32;
        message.filler =
            message.filler.map(|(_, key)| (flits, self.distinct(index, key, &message)));
        let aborts = run.probes
            && fabric.hardware().fabric.sources_flag_errors
            && message.filler.is_some_and(|(_, key)| (key >> 32).is_multiple_of(16));
        let outgoing = Outgoing { message, owner, created, flits, taken: 0, aborts };
        // A queue that only grows is no sign of life.
        if self.is_idle(index) {
            self.statistics.active_until = now + 1;
        }
        self.streams[index].queue.push_back(outgoing);
        self.statistics.queued += u64::from(flits);
    }

    /// A key whose low bits, which the first beat carries, say whether the packet asks for order. Where
    /// beats are so narrow that packets could look alike by chance, they also count those of its flow.
    fn distinct(&mut self, stream: usize, mut key: u64, message: &Message) -> u64 {
        if self.payload.data_bits <= NARROW_BITS {
            let count = self.counts.entry((stream, message.dest, message.ordered)).or_default();
            *count = count.wrapping_add(1);
            key = key << u16::BITS | u64::from(*count);
        }
        key << 1 | u64::from(message.ordered)
    }

    /// Whether a stream's source, and its sink, let a cycle pass by chance or as their port is slow.
    #[inline(always)]
    pub(super) fn stalls(&self, index: usize, now: u64) -> (bool, bool) {
        let Experiment { run, port_rates, classes, .. } = self.experiment;
        if let Some(rate) = port_rates.get(self.streams[index].id as usize)
            && ((now + 1) as f64 * rate) as u64 == (now as f64 * rate) as u64
        {
            return (true, true);
        } else if run.stall == 0.0 {
            return (false, false);
        }
        let key = mix(run.seed ^ ((self.range.start * classes + index) as u64) << 32);
        let (draw, threshold) =
            (mix(key.wrapping_add(now)), (run.stall * f64::from(u32::MAX)) as u32);
        ((draw as u32) < threshold, ((draw >> 32) as u32) < threshold)
    }

    /// Sets the inputs of the fabric for a cycle.
    pub fn offer(&mut self, now: u64) {
        let schedule = &self.experiment.schedule;
        for index in 0..self.streams.len() {
            let ((mut source_stalls, mut sink_stalls), stream) =
                (self.stalls(index, now), &self.streams[index]);
            if stream.is_taken_over {
                continue;
            } else if !schedule.stops.is_empty() {
                let [source, sink] = schedule.stopped(stream.id, now);
                source_stalls |= source && stream.sending().is_some_and(|it| it.taken > 0);
                sink_stalls |= sink;
            }
            let pins = &mut self.pins.streams[index];
            pins.sink_ready = (!sink_stalls && now >= stream.held_until) || stream.is_always_ready;
            if pins.offered.is_some() || source_stalls {
                continue;
            }
            let Some(&Outgoing { ref message, flits, taken, aborts, .. }) = stream.queue.front()
            else {
                continue;
            };
            // The fabric must not heed `ordered` or `tdest` after the first beat, so they change.
            pins.ordered = message.ordered == (taken == 0);
            pins.offered = Some(Beat {
                contents: message.beat(self.payload, taken),
                peer: message.dest as u32 ^ (taken & 1),
                last: taken + 1 == flits,
                error: taken + 1 == flits && aborts,
            });
            if !stream.has_begun {
                self.begin(index, now);
            }
        }
    }

    /// Tells the scoreboard of the message that a stream has begun to offer.
    #[inline(never)]
    fn begin(&mut self, index: usize, now: u64) {
        let (experiment, stream) = (self.experiment, &mut self.streams[index]);
        let envelope = stream.queue[0].message.envelope.take();
        let Outgoing { ref message, owner, created, flits, aborts, .. } = stream.queue[0];
        (stream.has_begun, self.statistics.active_until) = (true, now + 1);
        let (fabric, members) =
            (experiment.fabric, experiment.fabric.access().members(message.dest));
        let is_carried = match members {
            Some(_) => fabric.check_length(message.dest, flits as usize).is_ok(),
            None => fabric.hardware().fabric.receives(message.dest),
        };
        self.statistics.strays += u64::from(!is_carried);
        self.statistics.copied += u64::from(flits) * members.map_or(0, <[_]>::len) as u64;
        if !is_carried || aborts {
            return;
        }
        let with_beat = |sum: Digest, beat| sum.with(stream.id, &message.beat(self.payload, beat));
        let is_steady = experiment.injection == Injection::Steady;
        let sent = Sent {
            source: stream.id,
            dest: message.dest as u32,
            class: stream.class,
            digest: (0..flits).fold(Digest::default(), with_beat),
            created,
            begun: now,
            // On a narrow fabric a copy can look like any other packet.
            ordered: members.map_or(message.ordered, |_| self.payload.data_bits > NARROW_BITS),
            is_copy: members.is_some(),
            measured: experiment.measured.contains(if is_steady { &now } else { &created }),
            owner,
            tag: message.tag,
            is_filler: message.filler.is_some(),
            flits,
            job: message.job,
            envelope,
            ..Sent::default()
        };
        let mut expect = |sent: Sent| {
            self.statistics.create(created, flits, &experiment.measured);
            // A backlog of messages is counted in those, and not in their frames.
            if sent.envelope.is_none() {
                self.statistics.backlog.create(created);
            }
            match self.range.contains(&(sent.dest as usize)) {
                true => self.scoreboard.expect(sent),
                false => self.outbox.push(sent),
            }
        };
        match members {
            Some(all) => {
                all.iter().for_each(|&id| expect(Sent { dest: id as u32, ..sent.clone() }))
            }
            None => expect(sent),
        }
    }

    /// Takes the outputs of the fabric in a cycle.
    pub fn observe(&mut self, now: u64) {
        let is_measured = self.experiment.measured.contains(&now);
        let keeps_bytes = self.experiment.carries_bytes;
        for index in 0..self.streams.len() {
            let (stream, pins) = (&mut self.streams[index], &mut self.pins.streams[index]);
            if stream.is_taken_over {
                continue;
            }
            self.statistics.drops += u64::from(pins.dropped);
            if let Some(beat) = pins.offered.take_if(|_| pins.fabric_ready) {
                stream.queue[0].taken += 1;
                if beat.last {
                    stream.queue.pop_front();
                    stream.has_begun = false;
                }
                self.statistics.take_in(now);
            }
            let Some(beat) = pins.shown.as_ref().filter(|_| pins.sink_ready) else { continue };
            self.statistics.deliver(beat, stream.class.into(), now, is_measured);
            stream.digest = stream.digest.with(beat.peer, &beat.contents);
            if keeps_bytes {
                stream.bytes.extend(self.payload.unpack(&beat.contents));
            }
            if let Beat { last: true, peer, error, ref contents } = *beat {
                let word = contents.word;
                self.arrive(index, (peer, error, word), now);
            }
        }
    }

    /// Takes the frame that a stream has had the last beat of.
    #[inline(never)]
    fn arrive(&mut self, index: usize, (source, is_flagged, word): (u32, bool, u64), now: u64) {
        let Stream { id, class, ref mut digest, ref mut bytes, .. } = self.streams[index];
        let (digest, bytes) = (std::mem::take(digest), std::mem::take(bytes));
        if is_flagged {
            self.scoreboard.packets.flagged += 1;
            return;
        }
        let Some(sent) = self.scoreboard.arrive((source, id, class), digest) else { return };
        if sent.envelope.is_none() {
            self.statistics.backlog.arrive(sent.created, now);
        }
        if sent.measured {
            self.statistics.record(class.into(), now - sent.created);
        }
        if self.experiment.run.keeps_packets {
            self.recorded.push((Arrived { sent: sent.clone(), cycle: now }, word));
        }
        if sent.job.is_some() {
            return self.arrived.push(Arrived { sent, cycle: now });
        }
        let message = Message::new(
            source as usize,
            id as usize,
            if sent.is_filler { Vec::new() } else { bytes },
        );
        let Sent { owner, ordered, tag, .. } = sent;
        self.inbox.push((owner, Message { class: class.into(), ordered, tag, ..message }));
    }

    /// The user's logic is reset with its router, and forgets what it was sending and receiving.
    pub fn reset(&mut self, ids: &Range<usize>) {
        for index in self.stream(ids.start, 0)..self.stream(ids.end, 0) {
            let stream = &mut self.streams[index];
            let unsent = stream.queue.iter().map(|it| u64::from(it.flits - it.taken));
            self.statistics.queued -= unsent.sum::<u64>();
            *stream = Stream { id: stream.id, class: stream.class, ..Stream::default() };
        }
        let first = self.range.start;
        self.pins
            .reset(&self.experiment.fabric.hardware().fabric, ids.start - first..ids.end - first);
    }

    /// Whether every source has sent all that it was given, but for those that stand still for good.
    pub fn has_sent_all(&self, now: u64) -> bool {
        let Experiment { schedule, end, injection, .. } = self.experiment;
        let is_over = *injection == Injection::Steady && now >= *end && !self.is_prolonged;
        let is_excused = |it: &Stream| it.queue.is_empty() || schedule.stopped(it.id, now)[0];
        self.statistics.taken == self.statistics.queued
            || (is_over && !schedule.stops.is_empty() && self.streams.iter().all(is_excused))
    }
}
