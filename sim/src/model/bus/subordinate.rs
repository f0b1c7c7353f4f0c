//! The network interface of a subordinate.

use super::frames::{Store, to_bytes, to_word};
use super::{Answers, BusModel, Command, FrameBeat, Inputs, Outputs, WriteBeat};
use crate::engine::bits::low_bits;
use crate::model::periods::Periods;
use flitsmith_formats::registers::response::SLVERR;
use flitsmith_formats::word::{Word, bits};
use flitsmith_formats::{
    BusParams, BusShape, EPOCH_BITS, ReplyMarks, RequestHeader, Value, Window,
};
use std::collections::VecDeque;

/// A request whose replies have not all been sent.
#[derive(Clone, Copy)]
struct Owed {
    manager: Option<u64>,
    replies: usize,
    /// That of the next.
    tag: u64,
}

pub(super) struct Subordinate {
    buses: BusParams,
    bus: BusShape,
    window: Window,
    screen: Store<FrameBeat>,
    /// The words of the header that have come, the highest first.
    words: Vec<Word>,
    in_data: bool,
    /// What the subordinate is offered.
    ar: Option<Command>,
    aw: Option<Command>,
    w: Option<WriteBeat>,
    /// The beats of its write that are not on offer yet.
    unwritten: usize,
    was_exclusive: bool,
    unfinished: usize,
    /// For reads, and for writes.
    owed: [VecDeque<Owed>; 2],
    serves_writes: bool,
    /// Reads, writes, and either.
    periods: Periods<3>,
    is_overdue: bool,
    is_dead: bool,
    has_timed_out: bool,
}

impl Subordinate {
    pub fn new(buses: BusParams, bus: BusShape, window: Window, timeout: usize) -> Self {
        Self {
            buses,
            bus,
            window,
            screen: Store::new(RequestHeader::screened_beats(&buses)),
            words: Vec::new(),
            in_data: false,
            ar: None,
            aw: None,
            w: None,
            unwritten: 0,
            was_exclusive: false,
            unfinished: 0,
            owed: Default::default(),
            serves_writes: false,
            periods: Periods::new(timeout),
            is_overdue: false,
            is_dead: false,
            has_timed_out: false,
        }
    }

    /// Whether the request whose header ends with `word` is a write, and what the subordinate gets.
    fn request(&self, word: Word, source: u64) -> (bool, Command) {
        let words = [word].into_iter().chain(self.words.iter().rev().cloned());
        let header = RequestHeader::shape(&self.buses).unpack(Word::concat(words));
        let (peer_bits, id_bits) = (self.buses.received.peer, self.bus.id_bits);
        let exclusive_id = (header.id.index() as u64) << peer_bits | source;
        let lock = header.lock.any() && id_bits >= peer_bits && exclusive_id >> id_bits == 0;
        let in_window = |address: usize| low_bits(address as u64, self.window.offset_bits());
        let address = self.window.base as u64 - in_window(self.window.base)
            + in_window(header.offset.index());
        let command = Command {
            id: if lock { exclusive_id } else { low_bits(self.window.endpoint as u64, id_bits) },
            address: low_bits(address, self.bus.address_bits),
            len: header.len.index(),
            size: self.bus.size() - header.shrink.index(),
            burst: header.mode.index() as u8 ^ 1,
            lock,
            cache: header.cache.index() as u64,
            prot: header.prot.index() as u64,
        };
        (header.writes, command)
    }

    fn admits(&self, writes: bool, command: &Command) -> bool {
        let is_alone = self.unfinished == 0 || !(command.lock || self.was_exclusive);
        let is_free = self.ar.is_none() && self.aw.is_none() && self.unwritten == 0;
        self.owed[usize::from(writes)].len() < self.buses.transactions
            && match self.is_dead {
                true => self.unfinished > 0,
                false => is_free && is_alone && !self.is_overdue,
            }
    }

    /// Gives whether `beat` is taken, and the request that begins.
    fn issue(
        &mut self,
        beat: Option<&FrameBeat>,
        to: &Answers,
        outputs: &mut Outputs,
    ) -> (bool, Option<(bool, Owed)>) {
        let (mut is_taken, mut begun, mut issued) = (false, None, None);
        if let Some(beat) = beat.filter(|_| !self.in_data) {
            let flit = to_word(&beat.bytes);
            let word = bits(flit.clone() >> 1, self.buses.word_bits());
            let request =
                (!flit.get_bit(0)).then(|| self.request(word.clone(), beat.peer.unwrap_or(0)));
            is_taken = request.is_none_or(|(writes, command)| self.admits(writes, &command));
            match request.filter(|_| is_taken) {
                Some((writes, command)) => {
                    let replies = if writes { 1 } else { command.len + 1 };
                    begun = Some((writes, Owed { manager: beat.peer, replies, tag: beat.tag }));
                    issued = request.filter(|_| !self.is_dead);
                    self.words.clear();
                }
                None => self.words.extend(is_taken.then_some(word)),
            }
        }
        outputs.to.ar = self.ar.or(issued.filter(|it| !it.0).map(|it| it.1));
        (outputs.to.aw, outputs.to.w) = (self.aw, self.w.clone());
        self.ar = outputs.to.ar.filter(|_| !to.ar_ready);
        self.aw.take_if(|_| to.aw_ready);
        self.w.take_if(|_| to.w_ready);
        let is_wanted = self.unwritten > 0 && !self.is_dead && self.in_data;
        let next = match is_wanted {
            true => beat.map(|it| it.bytes.clone()),
            false => Some(vec![(0, false); self.bus.bytes]),
        };
        is_taken |= self.in_data && beat.is_some() && (!is_wanted || self.w.is_none());
        if let Some(bytes) = next.filter(|_| self.unwritten > 0 && self.w.is_none()) {
            self.unwritten -= 1;
            self.w = Some(WriteBeat { bytes, last: self.unwritten == 0 });
        }
        if let Some((writes, command)) = issued {
            (self.was_exclusive, self.unfinished) = (command.lock, self.unfinished + 1);
            if writes {
                (self.aw, self.unwritten) = (Some(command), command.len + 1);
            }
        }
        if let Some(beat) = beat.filter(|_| is_taken && (self.in_data || begun.is_some())) {
            self.in_data = !beat.last;
        }
        (is_taken, begun)
    }

    /// Gives whether a reply to a read is here, and one to a write.
    fn respond(&mut self, inputs: &Inputs, outputs: &mut Outputs) -> [bool; 2] {
        let (responses, served) = ([&inputs.to.r, &inputs.to.b], usize::from(self.serves_writes));
        let is_here =
            [0, 1].map(|k| !self.owed[k].is_empty() && (self.is_dead || responses[k].is_some()));
        let is_ready = self.is_dead || inputs.sent_ready;
        outputs.to.b_ready = self.serves_writes && is_ready;
        outputs.to.r_ready =
            !self.serves_writes && is_ready && (self.is_dead || !self.owed[0].is_empty());
        if let Some(owed) = self.owed[served].front_mut().filter(|_| is_here[served]) {
            let response = responses[served].as_ref().filter(|_| !self.is_dead);
            let (resp, data) = response.map_or((SLVERR, &[][..]), |it| (it.resp, &it.data));
            let marks = ReplyMarks { writes: self.serves_writes, resp: bits(usize::from(resp), 2) };
            let mut bytes = to_bytes(
                &Word::concat([Word::zero(8 * self.bus.bytes), marks.word()]),
                self.bus.bytes,
            );
            bytes.iter_mut().zip(data).for_each(|(byte, read)| byte.0 = *read);
            let tag = low_bits(owed.tag, self.buses.tag_bits());
            let (peer, is_blank) = (owed.manager, data.is_empty() && !self.buses.is_lossy());
            outputs.sent = Some(FrameBeat { bytes, last: true, error: false, peer, tag, is_blank });
            if inputs.sent_ready {
                (owed.replies, owed.tag) = (owed.replies - 1, owed.tag + (1 << EPOCH_BITS));
                self.owed[served].retain(|it| it.replies > 0);
            }
        }
        self.serves_writes = match self.serves_writes {
            true => is_here[1] && !inputs.sent_ready,
            false if is_here[0] && !inputs.sent_ready => false,
            false => is_here[1] || (self.is_dead && inputs.to.b.is_some()),
        };
        is_here
    }
}

impl BusModel for Subordinate {
    fn step(&mut self, inputs: &Inputs) -> Outputs {
        let (to, mut outputs) = (inputs.to, Outputs::default());
        let is_owed = self.owed.each_ref().map(|owed| !owed.is_empty());
        let (was_idle, is_starved) = (self.unfinished == 0, self.unwritten > 0 && self.w.is_none());
        let beat = if self.buses.is_lossy() {
            self.screen.shown.clone()
        } else {
            inputs.received.cloned()
        };
        let (is_taken, begun) = self.issue(beat.as_ref(), to, &mut outputs);
        outputs.received_ready = is_taken;
        if self.buses.is_lossy() {
            outputs.received_ready = self.screen.has_room();
            self.screen.step(inputs.received.map(|it| (it.clone(), it.last, !it.error)), is_taken);
        }
        let is_here = self.respond(inputs, &mut outputs);
        begun.into_iter().for_each(|(writes, owed)| self.owed[usize::from(writes)].push_back(owed));

        let own = &outputs.to;
        let finishes = (own.r_ready && to.r.as_ref().is_some_and(|it| it.last))
            || (own.b_ready && to.b.is_some());
        self.unfinished -= usize::from(finishes && !was_idle);
        let takes = (own.ar.is_some() && to.ar_ready)
            || (own.aw.is_some() && to.aw_ready)
            || (own.w.is_some() && to.w_ready);
        let moves = takes || is_starved || is_here.contains(&true) || !is_owed.contains(&true);
        let [reads, writes] = [0, 1].map(|k| is_here[k] || !is_owed[k]);
        if let Some(still) = self.periods.step([reads, writes, moves]) {
            self.is_overdue = still.contains(&true);
            self.is_dead |= still[2];
            self.has_timed_out |= still[2];
        }
        if was_idle && !is_owed.contains(&true) {
            (self.is_dead, self.is_overdue) = (false, false);
        }
        outputs
    }

    fn reset(&mut self) {
        *self = Self::new(self.buses, self.bus, self.window, self.periods.length);
    }

    fn has_timed_out(&mut self) -> bool {
        std::mem::take(&mut self.has_timed_out)
    }
}
