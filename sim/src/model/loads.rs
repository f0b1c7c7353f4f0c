//! What routers know of congestion: the load of each output, and their neighbours' reports.

use flitsmith_formats::{HINT_BITS, RoutingParams};

/// Cycles from when a flit or credit is seen until routing feels it.
const LAG: u64 = 3;

/// A neighbour's new report on one of its outputs, for the port that leads to it.
#[derive(Clone, Copy)]
pub(super) struct Hint {
    pub port: u32,
    pub far_port: u8,
    pub level: u8,
}

/// Ports are numbered through the whole shard.
pub(super) struct Loads {
    /// Flits that were stored for the port and whose credit is not back, less those in flight.
    counts: Vec<i32>,
    most: i32,
    /// The port's link is known to be dead.
    pub dead: Vec<bool>,
    /// By cycle, modulo the length: ports and what they gain.
    changes: [Vec<(u32, i32)>; LAG as usize + 1],
    /// The level that each port last reported.
    reported: Vec<u8>,
    /// By port, then the neighbour's port.
    heard: Vec<u8>,
    hint_ports: usize,
    hint_shift: usize,
}

impl Loads {
    /// Each port has yet to be reset.
    pub fn new(params: &RoutingParams, ports: usize) -> Self {
        let counts = vec![0; ports];
        Self {
            most: (1 << params.load_bits) - 1,
            dead: vec![false; counts.len()],
            changes: Default::default(),
            reported: vec![0; counts.len()],
            heard: vec![0; counts.len() * params.hint_ports()],
            hint_ports: params.hint_ports(),
            hint_shift: params.weighing().map_or(0, |weighing| weighing.hint_shift),
            counts,
        }
    }

    /// `in_flight` is the count that is no load.
    pub fn reset(&mut self, port: usize, in_flight: usize) {
        (self.counts[port], self.dead[port], self.reported[port]) = (-(in_flight as i32), false, 0);
        self.heard[port * self.hint_ports..][..self.hint_ports].fill(0);
        self.changes.iter_mut().for_each(|day| day.retain(|change| change.0 as usize != port));
    }

    #[inline]
    pub fn change(&mut self, now: u64, port: usize, by: i32) {
        self.changes[((now + LAG) % (LAG + 1)) as usize].push((port as u32, by));
    }

    pub fn settle(&mut self, now: u64) {
        for (port, by) in self.changes[(now % (LAG + 1)) as usize].drain(..) {
            self.counts[port as usize] += by;
        }
    }

    pub fn of(&self, port: usize) -> u64 {
        (if self.dead[port] { self.most } else { self.counts[port].clamp(0, self.most) }) as u64
    }

    /// The load that was last heard of an output of the neighbour at `port`.
    pub fn beyond(&self, port: usize, far_port: usize) -> u64 {
        match self.hint_ports {
            0 => 0,
            ports => (1u64 << self.heard[port * ports + far_port] >> 1) << self.hint_shift,
        }
    }

    /// Samples a port's load, and gives its level if that has changed.
    pub fn report(&mut self, port: usize) -> Option<u8> {
        let level = (u64::BITS - (self.of(port) >> self.hint_shift).leading_zeros())
            .min((1 << HINT_BITS) - 1) as u8;
        (std::mem::replace(&mut self.reported[port], level) != level).then_some(level)
    }

    pub fn reported(&self, port: usize) -> u8 {
        self.reported[port]
    }

    pub fn hear(&mut self, hint: Hint) {
        self.heard[hint.port as usize * self.hint_ports + usize::from(hint.far_port)] = hint.level;
    }
}
