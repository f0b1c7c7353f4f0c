//! The destination's half: finds congestion, and gives the senders their turns.

use super::Notice;
use crate::engine::StreamPins;
use crate::engine::bits::low_bits;
use crate::model::Flit;
use flitsmith_formats::{
    CROWD, DEEP_BACKLOGS, IDLE_PENALTY, LONG_PERIODS, SENDER_HASH_BITS, SHALLOW_STRETCH,
};
use flitsmith_formats::{CongestionParams, HEADROOM_BITS, HeaderValues, NOTICE_QUEUE, verdict};
use std::collections::VecDeque;

/// One cycle of the schedule.
const CYCLE: usize = 1 << HEADROOM_BITS;

/// As much of an arriving flit as counts here.
struct Arrival {
    cycle: u64,
    header: HeaderValues,
    last: bool,
    word: u64,
}

/// The senders' turns at a congested endpoint.
#[derive(Clone, Copy)]
struct Schedule {
    level: usize,
    /// How far it reaches, in parts of a [`CYCLE`].
    horizon: usize,
}

pub(in crate::model) struct Scheduler {
    sizes: CongestionParams,
    data_bits: usize,
    first_cycle: u64,
    arrivals: VecDeque<Arrival>,
    /// The flits in the router for this stream, and those that join them in this cycle.
    waiting: usize,
    pub stored: usize,
    /// For how long a backlog has lasted.
    lasted: usize,
    /// A bit for the hash of each sender in that time, and whether the sink has refused a beat.
    senders: u32,
    has_refused: bool,

    in_frame: bool,
    schedule: Option<Schedule>,
    /// The credits for notices that have yet to go back.
    owed: usize,
    /// The notices to send, and one that has come.
    pub told: VecDeque<Notice>,
    pub heard: Option<Notice>,
}

impl Scheduler {
    pub fn new(sizes: CongestionParams, data_bits: usize, first_cycle: u64) -> Self {
        Self {
            sizes,
            data_bits: data_bits.min(sizes.notice_bits()),
            first_cycle,
            arrivals: VecDeque::new(),
            waiting: 0,
            stored: 0,
            lasted: 0,
            senders: 0,
            has_refused: false,

            in_frame: false,
            schedule: None,
            owed: 0,
            told: VecDeque::new(),
            heard: None,
        }
    }

    /// A flit will be on the router's output in `cycle`.
    pub fn expect(&mut self, cycle: u64, flit: &Flit) {
        let word = low_bits(flit.contents.word, self.data_bits)
            | u64::from(flit.header.spill) << self.data_bits;
        self.arrivals.push_back(Arrival { cycle, header: flit.header, last: flit.last, word });
    }

    pub fn has_arrival(&self, now: u64) -> bool {
        self.arrivals.front().is_some_and(|it| it.cycle == now)
    }

    /// `is_shared` says that another class has the router's output, and `has_told` that the first
    /// notice has left.
    pub fn step(&mut self, now: u64, pins: &StreamPins, is_shared: bool, has_told: bool) {
        let arrival = self.has_arrival(now).then(|| self.arrivals.pop_front()).flatten();
        let backlogs = self.waiting / self.sizes.backlog;
        let has_backlog = backlogs > 0;
        let is_used = pins.shown.is_some() || is_shared || self.in_frame;
        self.in_frame = pins.shown.as_ref().map_or(self.in_frame, |beat| !beat.last);
        let mut sender = 0;
        self.waiting =
            self.waiting + std::mem::take(&mut self.stored) - usize::from(arrival.is_some());
        match arrival {
            Some(Arrival { header, word, .. }) if header.notice => {
                self.heard = (!header.error).then(|| Notice::unpacked(header.src, word));
                self.owed += 1;
            }
            Some(Arrival { header, last, .. }) => {
                let digits = (0..u32::BITS).step_by(SENDER_HASH_BITS).map(|low| header.src >> low);
                sender = 1
                    << low_bits(
                        digits.fold(0, |hash, digit| hash ^ digit).into(),
                        SENDER_HASH_BITS,
                    );

                self.answer(header, last, has_backlog);
            }
            None => {}
        }
        if has_told {
            self.told.pop_front();
        }

        let (period, senders) = (self.sizes.persistence(), self.senders.count_ones() as usize);
        let has_lasted = self.lasted + 1 == LONG_PERIODS * period;
        let is_congested = (self.lasted >= period && senders >= CROWD)
            || (has_lasted && (senders > 1 || self.has_refused));

        self.schedule = match self.schedule {
            Some(schedule) => self.advanced(schedule, now, is_used, backlogs),
            None => is_congested.then_some(Schedule { level: 0, horizon: 0 }),
        };
        let refuses = pins.shown.is_some() && !pins.sink_ready;
        let lasted =
            if is_used { Some(self.lasted + 1) } else { self.lasted.checked_sub(IDLE_PENALTY) };
        (self.lasted, self.senders, self.has_refused) =
            match lasted.filter(|_| has_backlog && !has_lasted) {
                Some(lasted) => (lasted, self.senders | sender, self.has_refused || refuses),
                None => (0, 0, false),
            };
    }

    /// Whether it has a credit to return, in a cycle in which the egress has none.
    pub fn repay(&mut self) -> bool {
        let owed = self.owed;
        self.owed = owed.saturating_sub(1);
        owed > 0
    }

    /// Answers a source that asks, and one that does not yet know of the schedule.
    fn answer(&mut self, header: HeaderValues, last: bool, has_backlog: bool) {
        let is_unaware = last && !header.paced && !header.error && self.schedule.is_some();
        let room = if header.asks { NOTICE_QUEUE } else { usize::from(is_unaware) };
        if self.told.len() < room {
            let open = if has_backlog { verdict::KEEP } else { verdict::GROW };
            self.told.push_back(Notice {
                peer: header.src,
                verdict: self.schedule.map_or(open, |it| it.level),
                delay: self.schedule.map_or(0, |it| it.horizon / CYCLE),
            });
        }
    }

    /// The schedule after a cycle, unless its grants have grown so large that none is needed.
    fn advanced(
        &self,
        old: Schedule,
        now: u64,
        is_used: bool,
        backlogs: usize,
    ) -> Option<Schedule> {
        let (Schedule { level, horizon }, round_trip) = (old, self.sizes.round_trip);
        let is_full = horizon / CYCLE + 2 >= 1 << self.sizes.delay_bits();
        let moved = match (is_used, backlogs) {
            (true, _) if is_full => horizon,
            (true, 0) => horizon + 1,
            (true, DEEP_BACKLOGS..) => horizon + 1 + CYCLE,
            (true, _) => horizon + 1 + SHALLOW_STRETCH,
            (false, 1..) => horizon,
            (false, 0) => horizon.checked_sub(CYCLE).unwrap_or(horizon),
        };
        let is_review = (now + 1 - self.first_cycle).is_multiple_of(2 * round_trip as u64);
        let (level, horizon) = match horizon / CYCLE {
            0 if is_review => (level + 1, moved),
            far if is_review && level > 0 && far >= 4 * round_trip => (level - 1, horizon / 2),
            _ => (level, moved),
        };
        (level < self.sizes.open_level()).then_some(Schedule { level, horizon })
    }
}
