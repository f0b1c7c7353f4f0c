//! The replies that a manager awaits, to its reads or to its writes.

use super::Response;
use crate::model::periods::Periods;
use flitsmith_formats::registers::response::{DECERR, SLVERR};
use flitsmith_formats::{BusParams, BusShape, EPOCH_BITS};
use std::collections::VecDeque;

const EPOCHS: u64 = 1 << EPOCH_BITS;

/// Its `resp` and its data.
pub(super) type Reply = (u8, Vec<u8>);

/// A request that has left: its subordinate if it has one, its ID, and its replies.
pub(super) type Sent = (Option<usize>, u64, usize);

pub(super) struct Replies {
    buses: BusParams,
    /// `bytes` is 0 for writes.
    bus: BusShape,
    /// How many have come or been made up since reset, and how many more are awaited.
    arrived: u64,
    pending: usize,
    source: Option<usize>,
    /// Each transaction's ID, and the replies that the manager has yet to take.
    open: VecDeque<(u64, usize)>,
    buffer: VecDeque<Reply>,
    shown: Option<Reply>,

    periods: Periods<1>,
    gives_up: bool,
    is_fresh: bool,
    epoch: u64,
    pub has_timed_out: bool,
}

impl Replies {
    pub fn new(buses: BusParams, bus: BusShape, timeout: usize) -> Self {
        Self {
            buses,
            bus,
            arrived: 0,
            pending: 0,
            source: None,
            open: VecDeque::new(),
            buffer: VecDeque::new(),
            shown: None,

            periods: Periods::new(timeout),
            gives_up: false,
            is_fresh: buses.is_lossy(),
            epoch: 0,
            has_timed_out: false,
        }
    }

    pub fn reset(&mut self) {
        *self = Self { epoch: self.epoch, ..Self::new(self.buses, self.bus, self.periods.length) };
    }

    fn room(&self) -> usize {
        self.buses.reply_beats(self.bus.len_bits)
    }

    pub fn admits(&self, subordinate: Option<usize>) -> bool {
        let keeps_list = self.bus.id_bits + self.bus.len_bits > 0;
        let spare = if self.bus.len_bits > 0 { self.room() / 2 } else { 0 };
        self.pending + self.buffer.len() + spare < self.room()
            && (self.pending == 0 || self.source == subordinate)
            && !(keeps_list && self.open.len() == self.buses.transactions)
            && !(self.gives_up || self.is_fresh)
    }

    /// Whether the last request went to a subordinate.
    pub fn was_mapped(&self) -> bool {
        self.source.is_some()
    }

    /// That of the next request.
    pub fn tag(&self) -> u64 {
        let place = (self.arrived + self.pending as u64) % (2 * self.room() as u64);
        if self.buses.is_lossy() { place * EPOCHS + self.epoch } else { 0 }
    }

    /// How many replies before the one with this tag have not come, if it is awaited.
    fn skipped(&self, tag: u64) -> Option<u64> {
        let skipped = (tag / EPOCHS).wrapping_sub(self.arrived) % (2 * self.room() as u64);
        let is_awaited = tag % EPOCHS == self.epoch
            && skipped < self.pending as u64
            && self.source.is_some()
            && !self.gives_up;
        if self.buses.is_lossy() { is_awaited.then_some(skipped) } else { Some(0) }
    }

    /// Gives what the manager is shown, and whether the fabric's reply is taken.
    pub fn step(
        &mut self,
        offered: Option<(u64, Reply)>,
        is_ready: bool,
        is_sending: bool,
        sent: Option<Sent>,
    ) -> (Option<Response>, bool) {
        let skipped = offered.as_ref().and_then(|it| self.skipped(it.0));
        let (offered, is_next) = (offered.map(|it| it.1), skipped == Some(0));
        let response =
            self.shown.clone().zip(self.open.front()).map(|((resp, mut data), &(id, left))| {
                data.iter_mut().filter(|_| resp >= SLVERR).for_each(|byte| *byte = 0);
                Response { id, resp, last: left == 1, data }
            });
        if let Some((_, left)) = self.open.front_mut().filter(|_| is_ready && response.is_some()) {
            *left -= 1;
            self.open.retain(|(_, left)| *left > 0);
        }
        let is_free = is_ready || self.shown.is_none();
        if is_free {
            self.shown = self.buffer.pop_front();
        }

        let was_pending = self.pending > 0;
        let failure = match self.source {
            None => Some(DECERR),
            Some(_) => (self.gives_up || skipped > Some(0)).then_some(SLVERR),
        };
        let failure = failure.filter(|_| was_pending).map(|resp| (resp, vec![0; self.bus.bytes]));
        let arriving = failure.or(offered.filter(|_| is_next));
        let moves = !was_pending || is_sending || arriving.is_some();
        if let Some(reply) = arriving {
            (self.arrived, self.pending) = (self.arrived + 1, self.pending - 1);
            match is_next && is_free && self.shown.is_none() {
                true => self.shown = Some(reply),
                false => self.buffer.push_back(reply),
            }
        }
        if let Some((subordinate, id, replies)) = sent {
            (self.source, self.pending) = (subordinate, self.pending + replies);
            self.open.push_back((id, replies));
        }
        let times_out = self.buses.is_lossy() && self.periods.step([moves]) == Some([true]);
        self.gives_up = times_out || (self.gives_up && was_pending);
        self.has_timed_out |= times_out;
        if std::mem::take(&mut self.is_fresh) || times_out {
            self.epoch = (self.epoch + 1) % EPOCHS;
        }
        (response, skipped.is_none() || is_next)
    }
}
