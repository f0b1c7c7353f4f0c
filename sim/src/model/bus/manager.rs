//! The network interface of a manager.

use super::frames::{Store, to_bytes, to_word};
use super::replies::Replies;
use super::{BusModel, Bytes, Command, FrameBeat, Inputs, Outputs, WriteBeat};
use flitsmith_formats::word::{Word, bits};
use flitsmith_formats::{BusParams, BusShape, ReplyMarks, RequestHeader, Value, Window};

pub(super) struct Manager {
    buses: BusParams,
    bus: BusShape,
    windows: Vec<Window>,
    /// For reads, and for writes.
    replies: [Replies; 2],
    state: State,
}

struct State {
    store: Store<WriteBeat>,
    serves_writes: bool,
    /// The flits of the request that have left; `None` once its header has, and its data follows.
    header_flits: Option<usize>,
    /// What is taken from the manager in this cycle: a read, a write, and a beat that has no store.
    takes: [bool; 3],
}

impl State {
    fn new(bus: BusShape) -> Self {
        let store = Store::new(2 << bus.len_bits);
        Self { store, serves_writes: false, header_flits: Some(0), takes: [false; 3] }
    }
}

impl Manager {
    pub fn new(buses: BusParams, bus: BusShape, windows: Vec<Window>, timeout: usize) -> Self {
        let replies = [bus, BusShape { bytes: 0, len_bits: 0, ..bus }]
            .map(|shape| Replies::new(buses, shape, timeout));
        Self { buses, bus, windows, replies, state: State::new(bus) }
    }

    fn subordinate(&self, command: &Command) -> Option<usize> {
        let has = |it: &&Window| (it.base..=it.last()).contains(&(command.address as usize));
        self.windows.iter().find(has).map(|window| window.endpoint)
    }

    /// The flits of a request's header.
    fn header(&self, command: &Command) -> Vec<Bytes> {
        let number = |value: u64| Word::from(value as usize);
        let header = RequestHeader::shape(&self.buses).adopt(&RequestHeader {
            writes: self.state.serves_writes,
            len: command.len.into(),
            prot: number(command.prot),
            cache: number(command.cache),
            offset: number(command.address),
            shrink: (self.bus.size() - command.size).into(),
            mode: number((command.burst ^ 1).into()),
            lock: command.lock.into(),
            id: number(if command.lock { command.id } else { 0 }),
        });
        let (header, width) = (header.word(), self.buses.word_bits());
        let words =
            if (header.clone() >> width).any() { RequestHeader::words(&self.buses) } else { 1 };
        let flit = |word: usize| {
            let flit =
                Word::concat([(word > 0).into(), bits(header.clone() >> (word * width), width)]);
            to_bytes(&flit, self.bus.bytes)
        };
        (0..words).rev().map(flit).collect()
    }
}

impl BusModel for Manager {
    fn step(&mut self, inputs: &Inputs) -> Outputs {
        let (from, has_store, mut outputs) =
            (inputs.from, self.bus.len_bits > 0, Outputs::default());
        let State { serves_writes, header_flits, takes, .. } = self.state;
        let beat = match has_store {
            true => self.state.store.shown.clone(),
            false => from.w.clone().filter(|_| !takes[2]).map(|it| WriteBeat { last: true, ..it }),
        };
        (outputs.from.ar_ready, outputs.from.aw_ready) = (takes[0], takes[1]);
        outputs.from.w_ready = if has_store { self.state.store.has_room() } else { takes[2] };
        let waiting =
            [from.ar.filter(|_| !takes[0]), from.aw.filter(|_| !takes[1] && beat.is_some())];
        let (served, mut sent) = (usize::from(serves_writes), None);
        let (replies, mut beat_leaves, mut finishes) = (&self.replies[served], false, false);
        let asking = waiting[served].filter(|it| replies.admits(self.subordinate(it)));
        match (header_flits, asking) {
            (None, _) => {
                let WriteBeat { bytes, last } = beat.unwrap_or_default();
                let beat = FrameBeat { bytes, last, tag: replies.tag(), ..FrameBeat::default() };
                outputs.sent = replies.was_mapped().then_some(beat);
                beat_leaves = inputs.sent_ready || outputs.sent.is_none();
                finishes = beat_leaves && last;
            }
            (Some(gone), Some(command)) => {
                let (subordinate, flits) = (self.subordinate(&command), self.header(&command));
                let is_lowest = gone + 1 == flits.len();
                outputs.sent = subordinate.map(|endpoint| FrameBeat {
                    bytes: flits[gone].clone(),
                    last: is_lowest && !serves_writes,
                    peer: Some(endpoint as u64),
                    tag: replies.tag(),
                    ..FrameBeat::default()
                });
                if inputs.sent_ready || subordinate.is_none() {
                    let count = if serves_writes { 1 } else { command.len + 1 };
                    sent = is_lowest.then_some((subordinate, command.id, count));
                    self.state.header_flits = (!is_lowest).then_some(gone + 1);
                    finishes = is_lowest && !serves_writes;
                }
            }
            (Some(_), None) => {}
        }
        let is_sending = header_flits.is_none() || asking.is_some();
        if finishes {
            self.state.header_flits = Some(0);
        }
        if finishes || !is_sending {
            self.state.serves_writes = match serves_writes {
                true => from.aw.is_some() && waiting[0].is_none(),
                false => waiting[1].is_some(),
            };
        }
        self.state.takes =
            [sent.is_some() && !serves_writes, sent.is_some() && serves_writes, beat_leaves];
        let offered = from.w.clone().filter(|_| has_store);
        self.state.store.step(offered.map(|it| (it.clone(), it.last, true)), beat_leaves);

        let received = inputs
            .received
            .filter(|it| !it.error)
            .map(|it| (ReplyMarks::shape().unpack(to_word(&it.bytes) >> (8 * self.bus.bytes)), it));
        let [(r, takes_read), (b, takes_write)] = [false, true].map(|writes| {
            let offered = received.as_ref().filter(|(marks, _)| marks.writes == writes);
            let offered = offered.map(|(marks, beat)| {
                let data = beat.bytes.iter().filter(|_| !writes).map(|byte| byte.0);
                (beat.tag, (marks.resp.index() as u8, data.collect()))
            });
            let (is_ready, is_served) =
                (if writes { from.b_ready } else { from.r_ready }, writes == serves_writes);
            let replies = &mut self.replies[usize::from(writes)];
            replies.step(offered, is_ready, is_sending && is_served, sent.filter(|_| is_served))
        });
        (outputs.from.r, outputs.from.b) = (r, b);
        Outputs { received_ready: takes_read && takes_write, ..outputs }
    }

    fn reset(&mut self) {
        self.replies.iter_mut().for_each(Replies::reset);
        self.state = State::new(self.bus);
    }

    fn has_timed_out(&mut self) -> bool {
        self.replies.each_mut().map(|it| std::mem::take(&mut it.has_timed_out)).contains(&true)
    }
}
