//! Takes replies, and frees the window.

use super::boxes::Inbox;
use super::memory::{Ending, Job};
use super::packet::{Owner, Packet};
use super::registers::Settings;
use super::window::Window;
use super::words::{COMPLETION, REPLY, halves, joined};
use crate::engine::rdma::Datum;
use flitsmith_formats::rdma::{ENTRY_BYTES, register, status};

#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    Idle,
    /// With a reply's first word.
    Matching(Datum),
    /// Each of these with its slot.
    Writing(usize, Job),
    /// And whether its value has 64 bits.
    Loading(usize, bool),
}

#[derive(Default)]
pub(super) struct Collector {
    pub inbox: Inbox,
    /// The number in the last reply that was awaited, and what the last load gave.
    pub latest: u32,
    pub result: u64,
    phase: Phase,
}

impl Collector {
    pub fn is_idle(&self) -> bool {
        matches!(self.phase, Phase::Idle) && self.inbox.is_empty()
    }

    pub fn job(&self) -> Option<Job> {
        if let Phase::Writing(_, job) = self.phase { Some(job) } else { None }
    }

    /// Gives the slot that ends, with its status.
    pub fn step(&mut self, window: &Window, ending: Option<Ending>) -> Option<(usize, usize)> {
        match self.phase {
            Phase::Idle => {
                self.phase = Phase::Matching(self.inbox.begin()?);
                None
            }
            Phase::Matching(word) => self.check(word, window),
            Phase::Writing(slot, _) => {
                let Ending { is_spoilt, has_failed } = ending?;
                self.phase = Phase::Idle;
                (!is_spoilt)
                    .then_some((slot, if has_failed { status::LOCAL_MEMORY } else { status::OK }))
            }
            Phase::Loading(slot, is_wide) => {
                let word = self.inbox.peek()?;
                self.phase = Phase::Idle;
                let data = (!word.error).then_some(word.data)?;
                self.result = if is_wide { data } else { joined([halves(data)[1]; 2]) };
                Some((slot, status::OK))
            }
        }
    }

    fn check(&mut self, word: Datum, window: &Window) -> Option<(usize, usize)> {
        let [slot, seq, status, lane, is_hello, latest, _] = REPLY.unpack(word.data);
        let (slot, status) = (slot as usize, status as usize);
        self.phase = Phase::Idle;
        let is_meant = |it: &Packet| {
            (it.seq, it.target, it.owner == Owner::Hello) == (seq, word.peer, is_hello == 1)
        };
        let packet = window.awaited(slot).filter(is_meant)?;
        self.latest = latest;
        self.phase = match status {
            status::OK if packet.fetches => {
                Phase::Writing(slot, Job { address: packet.local, bytes: packet.bytes, lane })
            }
            status::OK if packet.owner == Owner::Load => Phase::Loading(slot, packet.bytes == 8),
            _ => return Some((slot, status)),
        };
        None
    }
}

/// Writes the completions.
#[derive(Default)]
pub(super) struct Retirer {
    pub completed: u16,
    /// That of the first packet of the oldest operation that has failed.
    pub status: usize,
    /// The completion that is being written.
    pub writing: Option<(Job, Datum)>,
}

impl Retirer {
    /// Says whether the oldest packet is freed.
    pub fn step(
        &mut self,
        oldest: Option<(Packet, usize)>,
        settings: &Settings,
        has_written: bool,
    ) -> bool {
        let Some((packet, status)) = oldest else { return false };
        if has_written {
            *self = Self { completed: self.completed.wrapping_add(1), ..Self::default() };
            return true;
        } else if matches!(packet.owner, Owner::Operation | Owner::Completion(_))
            && self.status == status::OK
        {
            self.status = status;
        }
        let Owner::Completion(id) = packet.owner else { return true };
        let address = settings.entry(register::COMPLETION_BASE, ENTRY_BYTES[1], self.completed);
        let data = COMPLETION.pack([id, self.status as u32, u32::from(self.completed) + 1, 0]);
        self.writing = Some((Job::new(address, 8), Datum { data, last: true, ..Datum::default() }));
        false
    }
}
