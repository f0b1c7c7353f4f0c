//! The user's side of the streams: a source and a sink at each endpoint of a shard.

use crate::driver::Driver;
use crate::engine::{Beat, Pins};
use crate::payload::mix;
use crate::scoreboard::{Digest, Scoreboard, Sent};
use crate::tally::Tally;
use crate::traffic::{Packet, Source, WRITE};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;

/// The note on a packet that asks for a reply, and on the reply.
const REQUEST: u8 = u8::MAX;
const REPLY: u8 = u8::MAX - 1;
/// The note on the reply to a read or a write.
const ANSWER: u8 = WRITE - 1;

/// Up to this width of data, packets are numbered.
const NARROW_BITS: usize = 16;

/// The source and the sink of one message class.
struct Endpoint {
    id: u32,
    class: u32,
    /// Its sink waits until a reply has been sent.
    owes: bool,
    source: Source,
    /// The packet that is being sent, and its beats so far.
    sending: Option<(Packet, u32)>,
    receiving: Digest,
    /// Packets that go before those of its source.
    urgent: VecDeque<Packet>,
    /// How many cycles old its source's next packet was, half way through the measurement.
    half_way_lag: u64,
}

/// Times here count from the start of the run.
pub(crate) struct Endpoints<'a> {
    driver: &'a Driver<'a>,
    pub range: Range<usize>,
    /// By endpoint, then message class, as are the pins.
    endpoints: Vec<Endpoint>,
    pub pins: Vec<Pins>,
    /// By stream, destination and wish for order: the packets so far.
    counts: FxHashMap<(usize, u32, bool), u16>,
    pub scoreboard: Scoreboard,
    /// Packets for the scoreboards of other shards.
    pub outbox: Vec<Sent>,
    pub tally: Tally,
    /// No source begins a packet from this cycle on.
    pub closing: u64,
    /// The endpoint and the note of each packet with one that has arrived.
    pub noted: Vec<(u32, u8)>,
}

impl<'a> Endpoints<'a> {
    pub fn new(driver: &'a Driver, range: Range<usize>) -> Self {
        let (classes, streams) =
            (driver.classes, range.start * driver.classes..range.end * driver.classes);
        let endpoint = |stream| Endpoint {
            id: (stream / classes) as u32,
            class: (stream % classes) as u32,
            owes: false,
            source: Source::new(&driver.traffic, (stream / classes) as u32, stream % classes),
            sending: None,
            receiving: Digest::default(),
            urgent: VecDeque::new(),
            half_way_lag: 0,
        };
        Self {
            driver,
            endpoints: streams.clone().map(endpoint).collect(),
            pins: vec![Pins::default(); streams.len()],
            counts: FxHashMap::default(),
            scoreboard: Scoreboard::default(),
            outbox: Vec::new(),
            tally: Tally::new(driver.endpoint_count, classes, driver.measured.start..driver.end),
            closing: driver.closing,
            noted: Vec::new(),
            range,
        }
    }

    /// Sets the inputs of the fabric for a cycle.
    pub fn offer(&mut self, now: u64) {
        let driver = self.driver;
        if now == driver.measured.start.midpoint(driver.end) {
            self.endpoints
                .iter_mut()
                .for_each(|it| it.half_way_lag = now.saturating_sub(it.source.next.created));
        }
        for index in 0..self.endpoints.len() {
            let (mut source_stalls, mut sink_stalls) = self.stalls(index, now);
            if let Some(rate) = driver.port_rates.get(self.endpoints[index].id as usize) {
                let is_between_flits =
                    ((now + 1) as f64 * rate) as u64 == (now as f64 * rate) as u64;
                source_stalls |= is_between_flits;
                sink_stalls |= is_between_flits;
            }
            if !driver.schedule.stops.is_empty() {
                let Endpoint { id, sending, .. } = self.endpoints[index];
                let [source, sink] = driver.schedule.stopped(id, now);
                source_stalls |= source && sending.is_some_and(|(_, beats)| beats > 0);
                sink_stalls |= sink;
            }
            self.pins[index].sink_ready = !sink_stalls && !self.endpoints[index].owes;
            if self.pins[index].offered.is_some() || source_stalls {
                continue;
            }
            let endpoint = &self.endpoints[index];
            let is_due = endpoint.source.next.created <= now && now < self.closing;
            if endpoint.sending.is_none() && (is_due || !endpoint.urgent.is_empty()) {
                self.begin(index, now);
            }
            let sending = self.endpoints[index].sending;
            // The fabric must not heed `ordered` or `tdest` after the first beat, so they change.
            self.pins[index].ordered = sending.is_some_and(|(p, beat)| p.ordered == (beat == 0));
            self.pins[index].offered = sending.map(|(packet, beat)| Beat {
                word: driver.payload.word(packet.key, beat),
                peer: packet.dest ^ (beat & 1),
                last: beat + 1 == packet.flits,
                error: beat + 1 == packet.flits && driver.aborts(&packet),
                ..Beat::default()
            });
        }
    }

    /// Makes a packet that its endpoint sends next, and whose arrival is noted.
    pub fn send_first(&mut self, source: usize, dest: u32, flits: u32, note: u8, now: u64) {
        self.queue((source - self.range.start) * self.driver.classes, dest, flits, note, now);
    }

    fn queue(&mut self, stream: usize, dest: u32, flits: u32, note: u8, now: u64) {
        let endpoint = &mut self.endpoints[stream];
        let key = mix(mix(now << 8 | u64::from(note)) ^ u64::from(endpoint.id));
        endpoint.urgent.push_back(Packet {
            created: now,
            key,
            dest,
            flits,
            ordered: note != ANSWER,
            note: Some(note),
        });
    }

    #[inline(always)]
    fn stalls(&self, index: usize, now: u64) -> (bool, bool) {
        let run = self.driver.run;
        if run.stall == 0.0 {
            return (false, false);
        }
        let draw =
            mix(mix(run.seed ^ ((self.range.start * self.driver.classes + index) as u64) << 32)
                .wrapping_add(now));
        let threshold = (run.stall * f64::from(u32::MAX)) as u32;
        ((draw as u32) < threshold, ((draw >> 32) as u32) < threshold)
    }

    #[inline(never)]
    fn begin(&mut self, index: usize, now: u64) {
        let (driver, Endpoint { id: source, class, .. }) = (self.driver, &self.endpoints[index]);
        let (source, class) = (*source, *class);
        let Endpoint { source: own, urgent, .. } = &mut self.endpoints[index];
        let asks = driver.run.replies && class as usize + 1 == driver.classes;
        let mut packet = urgent.pop_front().unwrap_or_else(|| {
            let packet = own.take(&driver.traffic);
            Packet { note: asks.then_some(REQUEST).or(packet.note), ..packet }
        });
        self.tally.owed -= u64::from(packet.note == Some(ANSWER));
        packet.key = self.distinct_key(index, &packet);
        self.endpoints[index].sending = Some((packet, 0));
        self.tally.begin(&packet, now);
        if !driver.fabric.hardware().fabric.receives(packet.dest as usize) {
            self.tally.strays += 1;
            return;
        } else if driver.aborts(&packet) {
            return;
        }
        self.tally.create(&packet, &driver.measured);
        let digest = (0..packet.flits).fold(Digest::default(), |digest, beat| {
            let word = driver.payload.word(packet.key, beat);
            digest.with(Beat { word, peer: source, ..Beat::default() })
        });
        let from_trace = driver.run.trace.is_some();
        let measured = driver.measured.contains(if from_trace { &packet.created } else { &now });
        let Packet { dest, created, ordered, note, .. } = packet;
        let sent = Sent {
            class: class as u8,
            source,
            dest,
            digest,
            created,
            begun: now,
            ordered,
            measured,
            note,
            ..Sent::default()
        };
        match self.range.contains(&(packet.dest as usize)) {
            true => self.scoreboard.expect(sent),
            false => self.outbox.push(sent),
        }
    }

    /// A key whose low bits, which the first beat carries, say whether the packet asks for order. Where
    /// beats are so narrow that packets could look alike by chance, they also count those of its flow.
    fn distinct_key(&mut self, stream: usize, packet: &Packet) -> u64 {
        let mut key = packet.key << 1;
        if self.driver.payload.data_bits <= NARROW_BITS {
            let count = self.counts.entry((stream, packet.dest, packet.ordered)).or_default();
            *count = count.wrapping_add(1);
            key = (packet.key << u16::BITS | u64::from(*count)) << 1;
        }
        key | u64::from(packet.ordered)
    }

    /// Takes the outputs of the fabric in a cycle.
    pub fn observe(&mut self, now: u64) {
        let is_measured = self.driver.measured.contains(&now);
        for index in 0..self.pins.len() {
            let (endpoint, pins) = (&mut self.endpoints[index], &mut self.pins[index]);
            self.tally.drops += u64::from(pins.dropped);
            let mut has_replied = false;
            if let Some(beat) = pins.offered.take_if(|_| pins.fabric_ready) {
                has_replied = beat.last
                    && endpoint.sending.is_some_and(|(packet, _)| packet.note == Some(REPLY));
                endpoint.sending.iter_mut().for_each(|(_, beats)| *beats += 1);
                endpoint.sending.take_if(|_| beat.last);
                self.tally.take_in(now);
            }
            if let Some(beat) = pins.shown.filter(|_| pins.sink_ready) {
                self.tally.deliver(beat, endpoint.class as usize, now, is_measured);
                endpoint.receiving = endpoint.receiving.with(beat);
                if beat.last {
                    self.arrive(index, beat, now);
                }
            }
            if has_replied {
                self.endpoints[index + self.driver.classes - 1].owes = false;
                self.tally.owed -= 1;
            }
        }
    }

    /// Takes the frame that `beat` ends.
    #[inline(never)]
    fn arrive(&mut self, index: usize, beat: Beat, now: u64) {
        let Endpoint { id, class, receiving, owes, .. } = &mut self.endpoints[index];
        let (id, class, digest) = (*id, *class as u8, std::mem::take(receiving));
        if beat.error {
            self.scoreboard.packets.flagged += 1;
            return;
        }
        let Some(sent) = self.scoreboard.arrive((beat.peer, id, class), digest) else { return };
        self.tally.backlog.arrive(sent.created, now);
        if sent.measured {
            self.tally.record(class.into(), now - sent.created);
        }
        match sent.note {
            Some(REQUEST) => {
                (*owes, self.tally.owed) = (true, self.tally.owed + 1);
                self.send_first(
                    id as usize,
                    sent.source,
                    self.driver.run.packet_flits[0],
                    REPLY,
                    now,
                );
            }
            Some(REPLY | ANSWER) | None => {}
            Some(note) => match self.driver.traffic.reply_flits(class.into(), note) {
                Some(flits) => {
                    self.tally.owed += 1;
                    self.queue(index, sent.source, flits, ANSWER, now);
                }
                None => self.noted.push((id, note)),
            },
        }
    }

    /// The user's logic is reset with its router, and forgets the frames that it was in.
    pub fn reset(&mut self, ids: Range<usize>) {
        let classes = self.driver.classes;
        for index in
            (ids.start - self.range.start) * classes..(ids.end - self.range.start) * classes
        {
            let endpoint = &mut self.endpoints[index];
            self.tally.begun -=
                endpoint.sending.take().map_or(0, |(packet, sent)| u64::from(packet.flits - sent));
            self.tally.owed -= u64::from(std::mem::take(&mut endpoint.owes));
            endpoint.urgent.retain(|packet| packet.note != Some(REPLY));
            (endpoint.receiving, self.pins[index].offered) = (Digest::default(), None);
        }
    }

    /// Whether every source has sent all that it has begun or owes, but for those that stand still.
    pub fn has_sent_all(&self, now: u64) -> bool {
        if self.driver.schedule.stops.is_empty() {
            return self.tally.taken == self.tally.begun && self.tally.owed == 0;
        }
        let is_busy = |it: &&Endpoint| it.sending.is_some() || it.owes;
        self.endpoints
            .iter()
            .filter(is_busy)
            .all(|it| self.driver.schedule.stopped(it.id, now)[0] && now >= self.closing)
    }

    /// Whether its sources have no more packets.
    pub fn is_spent(&self) -> bool {
        self.endpoints.iter().all(|endpoint| endpoint.source.is_spent())
    }

    /// The cycle of its sources' next packet.
    pub fn next_due(&self) -> u64 {
        self.endpoints.iter().map(|endpoint| endpoint.source.next.created).min().unwrap_or(u64::MAX)
    }

    /// Counts the packets that were made and never begun.
    pub fn close(&mut self) {
        let Driver { traffic, measured, end, .. } = self.driver;
        for Endpoint { source, half_way_lag, .. } in &mut self.endpoints {
            let (lag, begun) = (end.saturating_sub(source.next.created), source.made);
            while source.next.created < *end {
                self.tally.create(&source.take(traffic), measured);
            }
            self.tally.backlog.leave(source.made - begun, source.made, [*half_way_lag, lag]);
        }
    }
}
