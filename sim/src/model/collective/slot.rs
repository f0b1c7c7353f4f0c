//! One tree in one router.

use super::Term;
use super::queue::TreeQueue;
use super::term::Arithmetic;
use flitsmith_formats::trees::{ERA_BITS, status};
use flitsmith_net::PortSet;
use num_bigint::BigUint;

/// The state of the router's ports in a cycle.
#[derive(Clone, Copy, Default)]
pub(super) struct Ports {
    pub dead: u128,
    pub blocked: u128,
    /// Some link is on its way up, or waits for a manager.
    pub is_pending: bool,
}

pub(super) struct Slot {
    /// As its registers hold them, and unpacked.
    packed: BigUint,
    pub children: u128,
    parent: u128,
    patience: u32,
    pub flush: bool,
    /// By port, and last the loop.
    pub queues: Vec<TreeQueue>,
    sent: Vec<u16>,
    /// By port: the last that was heard of `freed` at the far end.
    pub heard: Vec<u16>,
    depth: usize,
    era: u8,
    broken: bool,
    orphan: bool,
    waited: u32,
}

/// What a slot would do in a cycle.
#[derive(Clone, Copy, Default)]
pub(super) struct Requests {
    pub up: bool,
    pub down: bool,
    present: u128,
    is_waiting: bool,
    is_ripe: bool,
}

fn ports(mask: u128) -> impl Iterator<Item = usize> {
    PortSet(mask).iter().map(|port| port.index())
}

impl Slot {
    pub fn new(radix: usize, depth: usize, packed: BigUint) -> Self {
        let mut slot = Self {
            packed,
            children: 0,
            parent: 0,
            patience: 0,
            flush: false,
            queues: vec![TreeQueue::default(); radix + 1],
            sent: vec![0; radix + 1],
            heard: vec![0; radix],
            depth,
            era: 0,
            broken: false,
            orphan: false,
            waited: 0,
        };
        slot.unpack();
        slot
    }

    fn radix(&self) -> usize {
        self.heard.len()
    }

    fn unpack(&mut self) {
        let radix = self.radix();
        let mask = |low: usize| {
            (0..radix).map(|bit| u128::from(self.packed.bit((low + bit) as u64)) << bit).sum()
        };
        (self.children, self.parent) = (mask(0), mask(radix));
        self.patience = (&self.packed >> (2 * radix)).try_into().unwrap_or(0);
    }

    /// Writes one of its registers, which hold `width` bits in all.
    pub fn write(&mut self, word: usize, value: u32, width: usize) {
        for bit in 32 * word..(32 * word + 32).min(width) {
            self.packed.set_bit(bit as u64, value >> (bit % 32) & 1 == 1);
        }
        self.unpack();
    }

    /// The port that partial results leave by, unless they turn round here.
    pub fn way_up(&self) -> Option<usize> {
        ports(self.parent).next().filter(|_| !self.orphan)
    }

    fn source(&self) -> usize {
        self.way_up().unwrap_or(self.radix())
    }

    /// The words that it has sent by a port and that still take room there.
    fn unpaid(&self, port: usize, state: Ports) -> usize {
        let freed = self.heard.get(port).copied().unwrap_or(self.queues[port].freed);
        let is_dead = port < self.radix() && state.dead >> port & 1 == 1;
        if is_dead { 0 } else { usize::from(self.sent[port].wrapping_sub(freed)) }
    }

    pub fn is_busy(&self, state: Ports) -> bool {
        (0..=self.radix()).any(|port| self.unpaid(port, state) > 0)
    }

    pub fn requests(&self, state: Ports) -> Requests {
        let head = |port: usize| self.queues[port].head;
        let is_current = |port: &usize| head(*port).is_some_and(|term| term.era == self.era);
        let has_room = |port| self.unpaid(port, state) != self.depth;
        let present = ports(self.children).filter(is_current).map(|port| 1 << port).sum();
        let source = self.source();
        let is_waiting = (present != 0 || self.broken) && self.children != 0 && has_room(source);
        let is_ripe = match head(source).is_some_and(|term| term.is_fault()) {
            true => self.way_up().is_some() || is_current(&source),
            false => !self.broken && is_current(&source),
        };
        let is_due = self.is_complete(present) || self.waited == self.patience;
        let is_open = self.way_up().is_none_or(|port| state.blocked >> port & 1 == 0);
        let may_fall = || state.blocked & self.children == 0 && ports(self.children).all(has_room);
        let (up, down) =
            (is_waiting && is_due && is_open && !self.flush, is_ripe && may_fall() && !self.flush);
        Requests { up, down, present, is_waiting, is_ripe }
    }

    fn is_complete(&self, present: u128) -> bool {
        present == self.children && !self.broken
    }

    fn lost(&self, state: Ports) -> u128 {
        state.dead & (self.children | self.parent)
    }

    /// The word that it sends up. Ports below `endpoints` have plain words.
    pub fn rising(
        &self,
        requests: Requests,
        state: Ports,
        math: &Arithmetic,
        router: usize,
        endpoints: usize,
    ) -> Term {
        if !self.is_complete(requests.present) {
            let suspects =
                if self.broken { self.lost(state) } else { self.children ^ requests.present };
            let data = (router << 8 | ports(suspects).next().unwrap_or(255)) as u64;
            return Term { data, status: status::TIMEOUT, era: self.era, ..Term::default() };
        }
        let word = |port: usize| {
            let term = self.queues[port].head.filter(|_| self.children >> port & 1 == 1)?;
            Some(if port < endpoints { math.encode(term) } else { term })
        };
        let mut words: Vec<_> = (0..self.radix()).map(word).collect();
        while words.len() > 1 {
            let pair = |pair: &[Option<Term>]| {
                pair.iter().flatten().copied().reduce(|a, b| math.combine(a, b))
            };
            words = words.chunks(2).map(pair).collect();
        }
        let term = Term { era: self.era, ..words[0].unwrap_or_default() };
        if self.way_up().is_none() { math.decode(term) } else { term }
    }

    /// The word that it sends down.
    pub fn falling(&self, state: Ports) -> Term {
        let term = self.queues[self.source()].head.unwrap_or_default();
        let highest = (1 << ERA_BITS) - 1;
        let next = match self.orphan {
            true => highest * u8::from(self.era == 0 && state.dead & self.parent != 0),
            false => self.era.min(highest - 1) % (highest - 1) + 1,
        };
        Term {
            era: if term.is_fault() && self.way_up().is_none() { next } else { term.era },
            ..term
        }
    }

    /// Ends a cycle in which these of its `requests` were `granted`. The ticks are the slow and the quick.
    /// Gives a bit for each number of wrong bits that some word had as it left its RAM.
    pub fn advance(
        &mut self,
        requests: Requests,
        granted: (bool, bool),
        state: Ports,
        ticks: (bool, bool),
    ) -> u8 {
        let mut found = 0;
        let ((up, down), source) = (granted, self.source());
        let restart = down.then(|| self.falling(state)).filter(Term::is_fault);
        let combines = up && self.is_complete(requests.present);
        for (port, queue) in self.queues.iter_mut().enumerate() {
            let has = |mask: u128| mask.checked_shr(port as u32).unwrap_or(0) & 1 == 1;
            let is_kept = has(requests.present)
                || (port == source && requests.is_ripe)
                || (self.orphan && has(self.parent));
            let is_taken = (combines && has(self.children)) || (down && port == source);
            let upsets = queue.advance(self.flush || is_taken || !is_kept);
            found |= if has(state.dead) { 0 } else { 1 << upsets };
            let sends = (up && port == source) || (down && has(self.children));
            self.sent[port] =
                if has(state.dead) { 0 } else { self.sent[port].wrapping_add(sends.into()) };
        }
        if !requests.is_waiting || up || restart.is_some() {
            self.waited = 0;
        } else if self.waited != self.patience && (ticks.0 || (self.broken && ticks.1)) {
            self.waited += 1;
        }
        if let Some(fault) = restart {
            (self.era, self.broken, self.orphan) = (fault.era, self.orphan, false);
        }
        self.broken |= self.lost(state) != 0;
        self.orphan |= state.dead & self.parent != 0;
        if self.flush {
            (self.era, self.broken, self.orphan) = (0, false, false);
        }
        found
    }
}
