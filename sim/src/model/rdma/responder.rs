//! Serves the requests of other endpoints.

use super::boxes::{Inbox, Outbox};
use super::memory::{Ending, Job};
use super::packet::is_atomic;
use super::registers::Settings;
use super::source::Source;
use super::words::{RECEIPT, REPLY, REQUEST, halves};
use crate::engine::rdma::Datum;
use flitsmith_formats::rdma::{ENTRY_BYTES, HELLO, RdmaParams, op, register, status};

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Extent,
    /// A send chooses its receive, and reads where that is.
    Choosing,
    Finding,
    Checking,
    Operand,
    Comparand,
    Loading,
    /// An atomic takes so many more cycles.
    Combining(u8),
    Writing,
    Notifying,
    Replying,
    Reading,
    OldValue,
}

/// The request that is being served.
#[derive(Default)]
struct Request {
    peer: u32,
    slot: u32,
    seq: u32,
    op: usize,
    first: bool,
    last: bool,
    lane: u32,
    bytes: u32,
    key: u32,
    offset: u32,
    span: u32,
    /// The address and the size of its region or its receive.
    bounds: [u32; 2],
    /// The number of that receive, and the address of its entry.
    receive: u16,
    entry: u32,
    status: usize,
    /// Its end is not to be recorded.
    is_known: bool,
    /// A value of 32 bits stands in the upper half of each.
    operand: u64,
    compare: u64,
    old: u64,
}

impl Request {
    fn address(&self) -> u32 {
        self.bounds[0].wrapping_add(self.offset)
    }

    /// The byte of a word at which an atomic's value starts.
    fn value_lane(&self) -> u32 {
        8 - self.bytes
    }

    fn stored(&self) -> u64 {
        let Self { old, operand, compare, .. } = *self;
        match self.op {
            op::ADD => old.wrapping_add(operand),
            op::AND => old & operand,
            op::OR => old | operand,
            op::XOR => old ^ operand,
            op::MIN => (old as i64).min(operand as i64) as u64,
            op::MAX => (old as i64).max(operand as i64) as u64,
            op::COMPARE_SWAP if old != compare => old,
            _ => operand,
        }
    }
}

pub(super) struct Responder {
    pub inbox: Inbox,
    /// The receives that have been filled, and those that sends have taken.
    pub filled: u16,
    claimed: u16,
    sources: Vec<Source>,
    clearing: usize,
    /// The bounds of the receive that was read last, while nothing but its source's sends has come since.
    remembered: Option<[u32; 2]>,
    phase: Phase,
    it: Request,
}

impl Responder {
    pub fn new(sizes: &RdmaParams) -> Self {
        let (count, (inbox, phase, it)) = (1 << sizes.received.peer, Default::default());
        Self {
            inbox,
            filled: 0,
            claimed: 0,
            sources: vec![Source::default(); count],
            clearing: count,
            remembered: None,
            phase,
            it,
        }
    }

    pub fn is_serving(&self) -> bool {
        self.phase != Phase::Idle
    }

    pub fn is_notifying(&self) -> bool {
        self.phase == Phase::Notifying
    }

    pub fn read_job(&self) -> Option<Job> {
        match self.phase {
            Phase::Finding => Some(Job::new(self.it.entry, 8)),
            Phase::Loading | Phase::Reading => Some(Job::new(self.it.address(), self.it.bytes)),
            _ => None,
        }
    }

    /// With its next word, if it has one.
    pub fn write_job(&self) -> Option<(Job, Option<Datum>)> {
        let (it, only) = (&self.it, |data| Some(Datum { data, last: true, ..Datum::default() }));
        let job = |lane| Job { address: it.address(), bytes: it.bytes, lane };
        match self.phase {
            Phase::Writing if is_atomic(it.op) => Some((job(it.value_lane()), only(it.stored()))),
            Phase::Writing => Some((job(it.lane), self.inbox.peek())),
            Phase::Notifying => {
                let receipt = RECEIPT.pack([it.offset + it.span, it.peer, 1]);
                Some((Job::new(it.entry + 8, 8), only(receipt)))
            }
            _ => None,
        }
    }

    /// The writer has taken that word.
    pub fn advance(&mut self) {
        if self.phase == Phase::Writing && !is_atomic(self.it.op) {
            self.inbox.take();
        }
    }

    pub fn step(
        &mut self,
        settings: &Settings,
        (found, ending): (Option<Datum>, Option<Ending>),
        (outbox, has_room): (&mut Outbox, bool),
    ) {
        let may_begin = has_room && self.clearing == 0;
        self.clearing = self.clearing.saturating_sub(1);
        let next = match self.phase {
            Phase::Idle => {
                may_begin.then(|| self.inbox.begin()).flatten().map(|word| self.begin(word))
            }
            Phase::Extent | Phase::Operand | Phase::Comparand => {
                self.inbox.take().map(|word| self.take(word, settings))
            }
            Phase::Choosing => Some(self.choose(settings)),
            Phase::Checking => Some(self.check()),
            Phase::Finding | Phase::Loading | Phase::Reading => {
                found.and_then(|word| self.found(word, outbox))
            }
            Phase::Combining(0) => Some(Phase::Writing),
            Phase::Combining(cycles) => Some(Phase::Combining(cycles - 1)),
            Phase::Writing | Phase::Notifying => ending.map(|ending| self.written(ending)),
            Phase::Replying => Some(self.reply(outbox)),
            Phase::OldValue => {
                outbox.push(self.it.peer, self.it.old, true, false);
                Some(Phase::Idle)
            }
        };
        self.phase = next.unwrap_or(self.phase);
    }

    fn begin(&mut self, word: Datum) -> Phase {
        let [slot, seq, op, first, last, lane, len, key, _] = REQUEST.unpack(word.data);
        let (peer, op, first, last, bytes) =
            (word.peer, op as usize, first == 1, last == 1, len + 1);
        let old = self.sources[peer as usize].old;
        self.remembered.take_if(|_| peer != self.it.peer || op != op::SEND);
        self.it = Request {
            peer,
            slot,
            seq,
            op,
            first,
            last,
            lane,
            bytes,
            key,
            old,
            ..Request::default()
        };
        Phase::Extent
    }

    /// Takes a word of the header, or of an atomic.
    fn take(&mut self, word: Datum, settings: &Settings) -> Phase {
        let it = &mut self.it;
        match self.phase {
            _ if word.error => Phase::Idle,
            Phase::Operand => {
                it.operand = word.data << (8 * it.value_lane());
                Phase::Comparand
            }
            Phase::Comparand => {
                it.compare = word.data << (8 * it.value_lane());
                Phase::Loading
            }
            _ => {
                [it.offset, it.span] = halves(word.data);
                (it.bounds, it.status) = settings.region(it.key, it.op);
                it.receive = self.sources[it.peer as usize].receive.unwrap_or(self.claimed);
                if it.op == op::SEND { Phase::Choosing } else { Phase::Checking }
            }
        }
    }

    fn choose(&mut self, settings: &Settings) -> Phase {
        let it = &mut self.it;
        it.entry = settings.entry(register::RECEIVE_BASE, ENTRY_BYTES[2], it.receive);
        it.status = status::NO_RECEIVE;
        let is_posted = it.first && self.claimed != settings.count(register::RECEIVE_TAIL);
        let is_open = self.sources[it.peer as usize].receive.is_some();
        match self.remembered.filter(|_| is_open) {
            Some(bounds) => (it.bounds, it.status) = (bounds, status::OK),
            None if is_posted || is_open => return Phase::Finding,
            None => {}
        }
        Phase::Checking
    }

    fn check(&mut self) -> Phase {
        let (source, it) = (&self.sources[self.it.peer as usize], &mut self.it);
        if it.op == HELLO {
            (it.status, it.is_known) = (status::OK, true);
            return Phase::Replying;
        } else if source.is_stale(it.seq) {
            return Phase::Idle;
        }
        let (earlier, end) = (source.outcome(it.seq), u64::from(it.offset) + u64::from(it.span));
        it.is_known = earlier.is_some();
        it.status = match (earlier.filter(|_| it.op != op::GET), it.status) {
            (Some(status), _) => status,
            (_, status::OK) if it.bytes > it.span || end > u64::from(it.bounds[1]) => {
                status::OUT_OF_BOUNDS
            }
            (_, status::OK) if is_atomic(it.op) && !it.address().is_multiple_of(it.bytes) => {
                status::MISALIGNED
            }
            (_, status) => status,
        };
        match it.status != status::OK || it.is_known || it.op == op::GET {
            true => Phase::Replying,
            false if is_atomic(it.op) => Phase::Operand,
            false => Phase::Writing,
        }
    }

    /// Takes a word from memory, and gives the next phase after the last.
    fn found(&mut self, word: Datum, outbox: &mut Outbox) -> Option<Phase> {
        let it = &mut self.it;
        let next = match self.phase {
            Phase::Finding => {
                it.bounds = halves(word.data);
                self.remembered = (!word.error).then_some(it.bounds);
                Phase::Checking
            }
            Phase::Loading => {
                it.old = word.data >> (8 * (it.address() % 8)) << (8 * it.value_lane());
                if word.error { Phase::Replying } else { Phase::Combining(1) }
            }
            _ => {
                outbox.push_read(it.peer, word);
                it.is_known = true;
                if word.error { Phase::Replying } else { Phase::Idle }
            }
        };
        it.status = if word.error { status::REMOTE_MEMORY } else { status::OK };
        word.last.then_some(next)
    }

    fn written(&mut self, ending: Ending) -> Phase {
        if self.phase == Phase::Notifying {
            self.filled = self.filled.wrapping_add(1);
        } else if ending.is_spoilt {
            return Phase::Idle;
        } else if ending.has_failed {
            self.it.status = status::REMOTE_MEMORY;
        } else if self.it.op == op::SEND && self.it.last {
            return Phase::Notifying;
        }
        Phase::Replying
    }

    fn reply(&mut self, outbox: &mut Outbox) -> Phase {
        let (it, source) = (&self.it, &mut self.sources[self.it.peer as usize]);
        let next = match it.op {
            _ if it.status != status::OK => Phase::Idle,
            op::GET => Phase::Reading,
            op if is_atomic(op) => Phase::OldValue,
            _ => Phase::Idle,
        };
        let lane = match next {
            Phase::Reading => it.address() % 8,
            _ if is_atomic(it.op) => it.value_lane(),
            _ => 0,
        };
        let latest = source.latest.filter(|_| it.op == HELLO).unwrap_or(0);
        let word = REPLY.pack([
            it.slot,
            it.seq,
            it.status as u32,
            lane,
            (it.op == HELLO).into(),
            latest,
            0,
        ]);
        outbox.push(it.peer, word, next == Phase::Idle, next == Phase::Reading);
        if !it.is_known {
            source.record(it.seq, it.status);
            source.old = it.old;
            if it.op == op::SEND && it.status == status::OK {
                self.claimed = self.claimed.wrapping_add(source.receive.is_none().into());
                source.receive = (!it.last).then_some(it.receive);
            }
        }
        next
    }
}
