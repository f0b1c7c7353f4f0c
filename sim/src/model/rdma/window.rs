//! The packets that are outstanding, and their timer.

use super::packet::Packet;
use flitsmith_formats::rdma::{RETRIES, SLOTS, status};
use std::collections::VecDeque;

pub(super) struct Window {
    /// Oldest first, each with its status once it has ended.
    packets: VecDeque<(Packet, Option<usize>)>,
    /// The slot of the oldest, and how many have been sent in this round.
    first: usize,
    sent: usize,
    timeout: usize,
    waited: usize,
    tries: usize,
}

/// What happens to a window in one cycle.
#[derive(Default)]
pub(super) struct Changes {
    pub admitted: Option<Packet>,
    /// The sender is through with its packet.
    pub passes: bool,
    /// Slots that end, each with its status. The first to name a slot counts.
    pub endings: [Option<(usize, usize)>; 2],
    pub retires: bool,
}

impl Window {
    pub fn new(timeout: usize) -> Self {
        Self { packets: VecDeque::new(), first: 0, sent: 0, timeout, waited: 0, tries: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.packets.is_empty()
    }

    pub fn has_room(&self) -> bool {
        self.packets.len() < SLOTS && self.tries == 0
    }

    /// The packet that is sent next, with its slot and whether it has ended.
    pub fn due(&self) -> Option<(Packet, usize, bool)> {
        let (packet, status) = self.packets.get(self.sent)?;
        Some((*packet, (self.first + self.sent) % SLOTS, status.is_some()))
    }

    fn place(&self, slot: usize) -> usize {
        (slot + SLOTS - self.first) % SLOTS
    }

    /// The packet in a slot, unless it has ended.
    pub fn awaited(&self, slot: usize) -> Option<Packet> {
        self.packets.get(self.place(slot)).filter(|it| it.1.is_none()).map(|it| it.0)
    }

    /// The oldest, with its status, if it can be freed.
    pub fn oldest(&self) -> Option<(Packet, usize)> {
        let (packet, status) = self.packets.front().filter(|_| self.sent > 0)?;
        Some((*packet, (*status)?))
    }

    /// Says whether it gives up. It `is_quiet` if no word waits to leave and none has come.
    pub fn step(&mut self, changes: Changes, is_quiet: bool) -> bool {
        let is_timed =
            is_quiet && self.sent == self.packets.len() && self.awaited(self.first).is_some();
        let expires = is_timed && self.waited == self.timeout << self.tries;
        let gives_up = expires && self.tries == RETRIES;
        self.waited =
            if expires || changes.retires { 0 } else { self.waited + usize::from(is_timed) };
        self.sent += usize::from(changes.passes);
        if gives_up {
            self.packets.iter_mut().for_each(|it| it.1 = it.1.or(Some(status::TIMEOUT)));
        } else if expires {
            (self.sent, self.tries) = (0, self.tries + 1);
        } else if self.is_empty() {
            self.tries = 0;
        }
        for (slot, status) in changes.endings.into_iter().flatten() {
            let place = self.place(slot);
            self.packets[place].1.get_or_insert(status);
        }
        if changes.retires {
            self.packets.pop_front();
            (self.first, self.sent) = ((self.first + 1) % SLOTS, self.sent - 1);
        }
        self.packets.extend(changes.admitted.map(|packet| (packet, None)));
        gives_up
    }
}
