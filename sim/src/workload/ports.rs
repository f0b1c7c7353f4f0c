//! A workload's view of the fabric.

use super::endpoints::{Endpoints, Pause};
use super::message::Message;
use crate::check::scoreboard::Arrived;
use crate::check::statistics::Statistics;
use crate::engine::{BusPins, MemberPins, StreamPins};
use crate::run::{Experiment, MOST_PACKET_FLITS};
use flitsmith_base::{Error, within};
use std::ops::Range;

/// The endpoints that a [`Workload`](super::Workload) stands at, in one cycle.
pub struct Ports<'p, 'a> {
    pub(crate) shards: &'p mut [Endpoints<'a>],
    pub(crate) now: u64,
    /// The workload's place among those of the run.
    pub(crate) owner: u8,
}

impl<'a> Ports<'_, 'a> {
    /// The cycle, counted from the start of the run.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// The endpoints that it may send from: all of them, unless it is a [fork](super::Workload::fork).
    pub fn endpoints(&self) -> Range<usize> {
        self.shards[0].range.start..self.shards[self.shards.len() - 1].range.end
    }

    /// Queues a message at its source, behind those of its class that wait there.
    pub fn send(&mut self, message: Message) -> Result<(), Error> {
        let Message { source, dest, class, .. } = message;
        let Experiment { fabric, endpoint_count, .. } = self.shards[0].experiment;
        self.check(source, class)?;
        within("dest", dest, 0..=endpoint_count + fabric.hardware().fabric.groups() - 1)?;
        let flits = message.flits(self.shards[0].payload);
        if self.shards[0].is_closed {
            let problem = format!("endpoint {source} has sent a message after the run had ended");
            return Err(Error::input(problem, "stay `Busy` until the last one is sent"));
        } else if !(1..=MOST_PACKET_FLITS as usize).contains(&flits) {
            let problem = format!("a message from endpoint {source} has {flits} flits");
            return Err(Error::input(problem, format!("send 1 to {MOST_PACKET_FLITS} at a time")));
        }
        fabric.check_reach(source, dest)?;
        fabric.check_length(dest, flits)?;
        self.enqueue(message, self.now);
        Ok(())
    }

    /// Whether a source among its [`endpoints`](Self::endpoints) has sent all that it was given.
    #[inline]
    pub fn is_idle(&self, endpoint: usize, class: usize) -> bool {
        self.find(endpoint, class).is_some_and(|(shard, stream)| shard.is_idle(stream))
    }

    /// The destinations that congestion control holds at a source among its
    /// [`endpoints`](Self::endpoints). A message for one of them would keep those behind it waiting.
    #[inline]
    pub fn held(&self, endpoint: usize, class: usize) -> &[u32] {
        self.find(endpoint, class).map_or(&[], |(shard, stream)| &shard.pins.streams[stream].held)
    }

    /// Makes an endpoint take nothing in one class before the cycle `until`. A later call replaces
    /// that, so `u64::MAX` holds it until a call with 0. If such a hold stops all movement, the run
    /// ends in a deadlock.
    pub fn hold(&mut self, endpoint: usize, class: usize, until: u64) -> Result<(), Error> {
        self.check(endpoint, class)?;
        self.shard(endpoint).hold(endpoint, class, until);
        Ok(())
    }

    fn check(&self, endpoint: usize, class: usize) -> Result<(), Error> {
        within("endpoint", endpoint, self.endpoints().start..=self.endpoints().end - 1)?;
        within("class", class, 0..=self.shards[0].experiment.classes - 1)
    }

    #[inline]
    fn index(&self, endpoint: usize) -> usize {
        self.shards.partition_point(|shard| shard.range.end <= endpoint)
    }

    #[inline]
    fn find(&self, endpoint: usize, class: usize) -> Option<(&Endpoints<'a>, usize)> {
        let shard = self.shards.get(self.index(endpoint))?;
        let is_there = endpoint >= shard.range.start && class < shard.experiment.classes;
        is_there.then(|| (shard, shard.stream(endpoint, class)))
    }

    #[inline]
    fn shard(&mut self, endpoint: usize) -> &mut Endpoints<'a> {
        &mut self.shards[self.index(endpoint)]
    }

    /// Sends a message that was made in the cycle `created`, even to an endpoint that cannot have it.
    #[inline]
    pub(super) fn enqueue(&mut self, message: Message, created: u64) {
        let (owner, now) = (self.owner, self.now);
        self.shard(message.source).enqueue(message, owner, created, now);
    }

    /// Whether a source would begin a message in this very cycle.
    #[inline]
    pub(super) fn can_begin(&self, endpoint: usize, class: usize) -> bool {
        let is_free = |(shard, stream): (&Endpoints, _)| {
            shard.is_idle(stream) && !shard.stalls(stream, self.now).0
        };
        self.find(endpoint, class).is_some_and(is_free)
    }

    /// Whether an endpoint's source, and its sink, let this cycle pass.
    pub(super) fn stalls(&self, endpoint: usize) -> (bool, bool) {
        self.find(endpoint, 0)
            .map_or((false, false), |(shard, stream)| shard.stalls(stream, self.now))
    }

    /// Whether a workload that is not a fork has yet to finish.
    pub(super) fn is_prolonged(&self) -> bool {
        self.shards[0].is_prolonged
    }

    /// Moves the packets of jobs that have arrived to `all`.
    pub(super) fn take_arrived(&mut self, all: &mut Vec<Arrived>) {
        self.shards.iter_mut().for_each(|shard| all.append(&mut shard.arrived));
    }

    pub(super) fn statistics(&mut self) -> &mut Statistics {
        &mut self.shards[0].statistics
    }

    /// The pins of a stream, which from now on its caller alone drives and watches.
    pub(super) fn pins(&mut self, endpoint: usize, class: usize) -> &mut StreamPins {
        self.shard(endpoint).take_over(endpoint, class)
    }

    /// An endpoint's streams on one tree.
    pub(super) fn member(&mut self, endpoint: usize, tree: usize) -> &mut MemberPins {
        let shard = self.shard(endpoint);
        let trees = shard.experiment.fabric.trees().len();
        &mut shard.pins.members[(endpoint - shard.range.start) * trees + tree]
    }

    /// The management port. A fork may not use it, nor [`pause`](Self::pause).
    pub(super) fn bus(&mut self) -> &mut BusPins {
        &mut self.shards[0].pins.bus
    }

    pub(super) fn pause(&mut self) -> &mut Pause {
        &mut self.shards[0].pause
    }
}
