//! One direction of a cable between two boards in Verilator.

use flitsmith_formats::{PhyKind, PhyParams};
use flitsmith_hdl::TAP_BITS;
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use std::collections::VecDeque;

/// An edge of a lane comes up to this share of a bit time early or late.
const JITTER: f64 = 0.05;
/// One step of a delay line, in ns.
const TAP_NS: f64 = 0.025;
/// It remembers so many changes of its wires, which outlast any skew and any delay.
const MEMORY: usize = 64;

/// What the wires carry that are not joined to the far end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loose {
    /// They are pulled up.
    High,
    /// They are shorted to ground.
    Low,
    /// They float.
    Noisy,
}

/// Its lanes are skewed and jittery, and can have errors or fail. Bit 0 of its wires is the clock, and times are in ns.
pub struct Cable {
    phy: PhyParams,
    /// The chance that a bit is wrong.
    pub ber: f64,
    /// A bit for each wire that is not joined, and what those carry.
    loose: (u64, Loose),
    bit_time: f64,
    /// By lane: how much later it is than the clock. And the clock's own delay.
    lateness: Vec<f64>,
    flight: f64,
    /// Each change of the sender's wires, newest first; and the times of the edges of its clock that are under way.
    changes: VecDeque<(f64, u64)>,
    edges: VecDeque<(f64, u64)>,
    /// A SERDES begins its words so many bits into those that were sent.
    offset: usize,
    last_word: u64,
}

impl Cable {
    pub(super) fn new(phy: PhyParams) -> Self {
        Self {
            phy,
            ber: 0.0,
            loose: (0, Loose::High),
            bit_time: 0.0,
            lateness: vec![0.0; phy.lanes],
            flight: 0.0,
            changes: [(f64::MIN, 0)].into(),
            edges: VecDeque::new(),
            offset: 0,
            last_word: 0,
        }
    }

    /// Joins all its wires, each up to `skew` bit times longer than the shortest. `period` is that of the sender's clock.
    pub(super) fn plug(&mut self, period: f64, skew: f64, random: &mut ChaCha8Rng) {
        let word_bits = self.phy.kind.word_bits();
        self.bit_time = period / (word_bits * self.phy.kind.words_per_cycle()) as f64;
        let mut lengths = Vec::from_iter((0..=self.phy.lanes).map(|_| random.random::<f64>()));
        let [least, most] =
            [f64::min, f64::max].map(|pick| lengths.iter().copied().reduce(pick).unwrap_or(0.0));
        lengths
            .iter_mut()
            .for_each(|it| *it = (*it - least) / (most - least) * skew * self.bit_time);
        self.flight = lengths[0] + JITTER * self.bit_time;
        self.lateness = lengths[1..].iter().map(|length| length - lengths[0]).collect();
        self.offset = if skew > 0.0 { random.random_range(0..word_bits) } else { 0 };
        self.loose.0 = 0;
    }

    /// Parts all its wires.
    pub fn unplug(&mut self, loose: Loose) {
        self.loose = (u64::MAX, loose);
    }

    /// Parts one more of its lanes.
    pub fn fail(&mut self, lane: usize, loose: Loose) {
        let wires = if self.phy.kind == PhyKind::Serdes { u64::MAX } else { 2 << lane };
        self.loose = (self.loose.0 | wires, loose);
    }

    /// The sender's wires have this value from `now` on.
    pub(super) fn send(&mut self, now: f64, wires: u64) {
        let changed = self.changes[0].1 ^ wires;
        if changed & 1 == 1 {
            self.edges.push_back((now, wires));
        }
        if changed != 0 {
            self.changes.truncate(MEMORY);
            self.changes.push_front((now, wires));
        }
    }

    /// When the next edge of the clock arrives.
    pub(super) fn next_edge(&self) -> Option<f64> {
        self.edges.front().map(|(sent, _)| sent + self.flight)
    }

    /// What the receiver finds at that edge, behind delay lines with these `taps`.
    pub(super) fn receive(
        &mut self,
        taps: impl Fn(usize, usize) -> u64,
        random: &mut ChaCha8Rng,
    ) -> u64 {
        let Some((sent, at_edge)) = self.edges.pop_front() else { return 0 };
        let (clock, width) = (at_edge & 1, self.phy.port_bits() - 1);
        let mut data = 0;
        if self.phy.kind != PhyKind::Serdes {
            for (lane, lateness) in self.lateness.iter().enumerate() {
                let delay = TAP_NS * taps(lane * TAP_BITS, TAP_BITS) as f64;
                let when = sent - lateness - delay
                    + JITTER * self.bit_time * random.random_range(-1.0..1.0);
                let wires =
                    self.changes.iter().find(|(since, _)| *since <= when).map_or(0, |it| it.1);
                data |= wires >> 1 & 1 << lane;
            }
        } else if clock == 1 {
            let both = at_edge >> 1 << width | std::mem::replace(&mut self.last_word, at_edge >> 1);
            data = both >> (width - self.offset);
        }
        if self.ber > 0.0 {
            data ^=
                (0..width).map(|bit| u64::from(random.random_bool(self.ber)) << bit).sum::<u64>();
        }
        let stray = match self.loose {
            (0, _) | (_, Loose::Low) => 0,
            (_, Loose::High) => u64::MAX,
            (_, Loose::Noisy) => random.random(),
        };
        ((data << 1 | clock) & !self.loose.0 | stray & self.loose.0) & ((2 << width) - 1)
    }
}
