//! Reads the work queue, and cuts its entries into packets.

use super::memory::Job;
use super::packet::{Owner, Packet, is_atomic};
use super::registers::Settings;
use super::words::{WORK, halves};
use crate::engine::rdma::Datum;
use flitsmith_formats::rdma::{ENTRY_BYTES, PACKET_BITS, flag, op, register, status};

const PACKET_BYTES: u32 = 1 << PACKET_BITS;
/// The cycles between an entry's last word and its first packet.
const CHECK_CYCLES: u8 = 2;

#[derive(Default)]
enum Phase {
    #[default]
    Idle,
    Reading(Job, Vec<u64>),
    /// An entry, which waits so many more cycles.
    Cutting(Entry, u8),
}

/// What is left of an entry. Its `packet` has all the bytes of that.
struct Entry {
    packet: Packet,
    id: u32,
    ends_send: bool,
}

#[derive(Default)]
pub(super) struct Fetcher {
    phase: Phase,
    fetched: u16,
    /// The operations that have started.
    pub started: u16,
    /// The last entry was not the last of its operation.
    is_continued: bool,
}

impl Fetcher {
    pub fn is_full(&self, settings: &Settings) -> bool {
        self.started.wrapping_sub(settings.count(register::COMPLETION_HEAD)) > settings.mask()
    }

    pub fn job(&self) -> Option<Job> {
        if let Phase::Reading(job, _) = self.phase { Some(job) } else { None }
    }

    pub fn packet(&self) -> Option<Packet> {
        let Phase::Cutting(entry, 0) = &self.phase else { return None };
        let Entry { packet, id, ends_send } = *entry;
        let owner = if entry.is_final() && !self.is_continued {
            Owner::Completion(id)
        } else {
            Owner::Operation
        };
        let last = ends_send && packet.bytes <= PACKET_BYTES;
        Some(Packet { owner, last, bytes: packet.bytes.min(PACKET_BYTES), ..packet })
    }

    /// `failing` is the number of the operation that has a failed packet, if the oldest has.
    pub fn step(
        &mut self,
        settings: &Settings,
        word: Option<Datum>,
        is_taken: bool,
        failing: Option<u16>,
    ) {
        let may_start = self.is_continued || !(settings.is_paused() || self.is_full(settings));
        match &mut self.phase {
            Phase::Idle if may_start && self.fetched != settings.count(register::WORK_TAIL) => {
                let address = settings.entry(register::WORK_BASE, ENTRY_BYTES[0], self.fetched);
                self.phase = Phase::Reading(Job::new(address, ENTRY_BYTES[0] as u32), Vec::new());
                self.fetched = self.fetched.wrapping_add(1);
                self.started = self.started.wrapping_add((!self.is_continued).into());
            }
            Phase::Idle => {}
            Phase::Reading(_, words) => {
                words.extend(word.map(|it| it.data));
                if let Some(word) = word.filter(|it| it.last) {
                    let (entry, is_continued) = Entry::new(words, word.error);
                    (self.phase, self.is_continued) =
                        (Phase::Cutting(entry, CHECK_CYCLES), is_continued);
                }
            }
            Phase::Cutting(_, wait @ 1..) => *wait -= 1,
            Phase::Cutting(entry, _) if is_taken && entry.is_final() => self.phase = Phase::Idle,
            Phase::Cutting(entry, _) if is_taken => entry.advance(),
            Phase::Cutting(entry, _) if failing == Some(self.started) => {
                entry.packet.fault = status::INVALID
            }
            Phase::Cutting(..) => {}
        }
    }
}

impl Entry {
    /// Also says whether more entries of its operation follow.
    fn new(words: &[u64], is_unreadable: bool) -> (Self, bool) {
        let [op, flags, target, key, id] = WORK.unpack(words[0]);
        let ([local, offset], [length, rest]) = (halves(words[1]), halves(words[2]));
        let is_valid = !is_unreadable && op::ALL.iter().any(|known| known.1 == op as usize);
        let (is_send, is_get) = (op as usize == op::SEND, op as usize == op::GET);
        let (op, has) = (op as usize % 16, |bit| flags as usize & bit != 0);
        let (bytes, rest) =
            if is_atomic(op) { (if has(flag::WIDE) { 8 } else { 4 }, 0) } else { (length, rest) };
        let span = u64::from(bytes) + u64::from(rest);
        let wraps = u64::from(local) + u64::from(bytes) > 1 << 32 && !is_atomic(op);
        let fault = match u32::try_from(span + u64::from(offset)) {
            _ if !is_valid || bytes == 0 || wraps => status::INVALID,
            Ok(_) => status::OK,
            Err(_) => status::OUT_OF_BOUNDS,
        };
        let packet = Packet {
            op,
            fault,
            is_fenced: has(flag::FENCE),
            first: is_send && offset == 0,
            fetches: is_get || (is_atomic(op) && has(flag::FETCH)),
            target,
            key,
            local,
            bytes,
            offset,
            span: span as u32,
            data: words[2],
            compare: words[3],
            ..Packet::default()
        };
        let is_continued = is_valid && rest > 0;
        (Self { packet, id, ends_send: is_send && !is_continued }, is_continued)
    }

    fn is_final(&self) -> bool {
        self.packet.fault != status::OK || self.packet.bytes <= PACKET_BYTES
    }

    fn advance(&mut self) {
        let it = &mut self.packet;
        (it.first, it.is_fenced) = (false, false);
        (it.local, it.offset) = (it.local + PACKET_BYTES, it.offset + PACKET_BYTES);
        (it.bytes, it.span) = (it.bytes - PACKET_BYTES, it.span - PACKET_BYTES);
    }
}
