//! The counts that a run's figures come from. They are sums, so shards can be added in any order.

use crate::check::backlog::Backlog;
use crate::engine::Beat;
use hdrhistogram::Histogram;
use serde::Serialize;
use std::ops::Range;

/// Cycles from a packet's creation to the arrival of its last flit, over the packets that were
/// begun in the measured cycles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Latency {
    /// The mean.
    pub mean: f64,
    /// The median.
    pub p50: u64,
    /// The 99th percentile.
    pub p99: u64,
    /// The longest.
    pub max: u64,
}

pub(crate) struct Statistics {
    /// Flits made in the measured cycles.
    pub created: u64,
    /// By source: flits delivered in the measured cycles.
    pub accepted: Vec<u64>,
    /// Flits over the whole run: given to sources, taken by the fabric, and delivered.
    pub queued: u64,
    pub taken: u64,
    pub delivered: u64,
    /// The flits of all the copies of the multicast frames that were begun.
    pub copied: u64,
    /// Frames sent to no endpoint, and pulses of `dropped`.
    pub strays: u64,
    pub drops: u64,
    pub backlog: Backlog,
    /// One past the last cycle in which a packet was begun or a beat moved.
    pub active_until: u64,
    pub latencies: Latencies,
    /// By message class, if there are several: its measured flits and latencies.
    pub classes: Vec<(u64, Latencies)>,
}

impl Statistics {
    pub fn new(endpoints: usize, classes: usize, measured: Range<u64>) -> Self {
        let latencies = Latencies::new();
        Self {
            created: 0,
            accepted: vec![0; endpoints],
            queued: 0,
            taken: 0,
            delivered: 0,
            copied: 0,
            strays: 0,
            drops: 0,
            backlog: Backlog::new(measured),
            active_until: 0,
            classes: vec![(0, latencies.clone()); if classes > 1 { classes } else { 0 }],

            latencies,
        }
    }

    /// Counts the flits of a packet that was made in `cycle`.
    pub fn create(&mut self, cycle: u64, flits: u32, measured: &Range<u64>) {
        if measured.contains(&cycle) {
            self.created += u64::from(flits);
        }
    }

    pub fn take_in(&mut self, now: u64) {
        self.taken += 1;
        self.active_until = now + 1;
    }

    pub fn deliver(&mut self, beat: &Beat, class: usize, now: u64, is_measured: bool) {
        self.classes
            .get_mut(class)
            .into_iter()
            .for_each(|(flits, _)| *flits += u64::from(is_measured && !beat.error));
        self.delivered += u64::from(!beat.error);
        self.active_until = now + 1;
        if let Some(accepted) = self.accepted.get_mut(beat.peer as usize) {
            *accepted += u64::from(is_measured && !beat.error);
        }
    }

    pub fn record(&mut self, class: usize, cycles: u64) {
        self.latencies.record(cycles);
        self.classes.get_mut(class).into_iter().for_each(|(_, latencies)| latencies.record(cycles));
    }

    pub fn plus(mut self, other: Self) -> Self {
        self.created += other.created;
        self.accepted.iter_mut().zip(other.accepted).for_each(|(sum, more)| *sum += more);
        self.queued += other.queued;
        self.taken += other.taken;
        self.delivered += other.delivered;
        self.copied += other.copied;
        self.strays += other.strays;
        self.drops += other.drops;
        self.backlog.add(&other.backlog);
        self.active_until = self.active_until.max(other.active_until);

        self.latencies.add(other.latencies);
        for (sum, (flits, latencies)) in self.classes.iter_mut().zip(other.classes) {
            sum.0 += flits;
            sum.1.add(latencies);
        }
        self
    }
}

/// The latencies of the measured packets. The histogram is exact up to 32,767 cycles.
#[derive(Clone)]
pub(crate) struct Latencies {
    histogram: Histogram<u64>,
    total: u128,
    max: u64,
}

impl Latencies {
    pub fn new() -> Self {
        let histogram = Histogram::new(4).expect("four figures are within its range");
        Self { histogram, total: 0, max: 0 }
    }

    fn add(&mut self, other: Self) {
        self.histogram += other.histogram;
        self.total += other.total;
        self.max = self.max.max(other.max);
    }

    pub fn record(&mut self, cycles: u64) {
        self.histogram += cycles;
        self.total += u128::from(cycles);
        self.max = self.max.max(cycles);
    }

    pub fn counts(&self) -> Vec<(u64, u64)> {
        let bins = self.histogram.iter_recorded();
        bins.map(|bin| (bin.value_iterated_to().min(self.max), bin.count_at_value())).collect()
    }

    pub fn summary(&self) -> Latency {
        let quantile = |share| self.histogram.value_at_quantile(share).min(self.max);
        let mean = self.total as f64 / self.histogram.len().max(1) as f64;
        Latency { mean, p50: quantile(0.5), p99: quantile(0.99), max: self.max }
    }
}
