//! Tells from batches of the measured cycles whether backlog and latency keep growing.

use std::ops::Range;

const BATCHES: usize = 10;
/// Student's t at 95% for 1 to 10 degrees of freedom.
const STUDENT: [f64; 10] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];
/// A mean latency has settled if its interval is within this share of it.
const TOLERANCE: f64 = 0.05;

/// The mean of `values`, and half the width of its confidence interval at 95%.
pub(crate) fn interval(values: &[f64]) -> Option<(f64, f64)> {
    let (count, freedom) = (values.len() as f64, values.len().checked_sub(1)?);
    let t = STUDENT.get(freedom.checked_sub(1)?).copied().unwrap_or(1.96 + 2.6 / freedom as f64);
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((mean, t * (squares / freedom as f64 / count).sqrt()))
}

/// Counts of packets.
#[derive(Clone, Copy, Default)]
struct Batch {
    created: u64,
    arrived: u64,
    /// The sum over those that arrived.
    latency: u64,
}

pub(crate) struct Backlog {
    cycles: Range<u64>,
    batches: [Batch; BATCHES],
    /// The longest queue at a source that has kept growing, over the root of the packets that the
    /// source made. Chance alone leaves about 1 in a queue at the edge of saturation.
    worst_source: f64,
}

impl Backlog {
    pub fn new(cycles: Range<u64>) -> Self {
        Self { cycles, batches: Default::default(), worst_source: 0.0 }
    }

    fn batch(&self, cycle: u64) -> Option<usize> {
        let Range { start, end } = self.cycles;
        self.cycles
            .contains(&cycle)
            .then(|| ((cycle - start) * BATCHES as u64 / (end - start)) as usize)
    }

    pub fn create(&mut self, cycle: u64) {
        self.batch(cycle).into_iter().for_each(|index| self.batches[index].created += 1);
    }

    pub fn arrive(&mut self, created: u64, now: u64) {
        if let Some(index) = self.batch(now) {
            self.batches[index].arrived += 1;
            self.batches[index].latency += now - created;
        }
    }

    /// A source never began `left` of the packets that it `made`, and lagged by so many cycles half
    /// way and at the end.
    pub fn leave(&mut self, left: usize, made: usize, [half_way, end]: [u64; 2]) {
        if (end / 4..end - end / 5).contains(&half_way) {
            self.worst_source = self.worst_source.max(left as f64 / (made as f64).sqrt());
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (sum, more) in self.batches.iter_mut().zip(&other.batches) {
            sum.created += more.created;
            sum.arrived += more.arrived;
            sum.latency += more.latency;
        }
        self.worst_source = self.worst_source.max(other.worst_source);
    }

    fn latencies(&self) -> Vec<f64> {
        let batches = self.batches.iter().filter(|batch| batch.arrived > 0);
        batches.map(|batch| batch.latency as f64 / batch.arrived as f64).collect()
    }

    /// See [`interval`].
    pub fn latency_interval(&self) -> Option<(f64, f64)> {
        interval(&self.latencies())
    }

    /// Whether the backlog keeps growing, and whether that is sure. `lost` has the cycles in which
    /// the packets that never arrived were made; they are no backlog. Nor is what fills the fabric in
    /// the cycles of one `crossing`.
    pub fn trend(
        &self,
        lost: impl Iterator<Item = u64>,
        burst: f64,
        crossing: u64,
    ) -> (bool, bool) {
        let mut growth = self.batches.map(|batch| batch.created as f64 - batch.arrived as f64);
        lost.filter_map(|cycle| self.batch(cycle)).for_each(|index| growth[index] -= 1.0);
        let filled = if crossing > self.cycles.start {
            self.batch(crossing - 1).map_or(BATCHES, |index| index + 1)
        } else {
            0
        };
        let Some((mean, doubt)) = interval(&growth[filled..]) else { return (false, false) };
        let created = self.batches.iter().map(|batch| batch.created as f64).sum::<f64>();
        // Growth in multiples of what chance leaves at the edge of saturation.
        let chance = (created.max(1.0) * burst).sqrt();
        let [early, late] = [&growth[..BATCHES / 2], &growth[BATCHES / 2..]]
            .map(|half| half.iter().sum::<f64>() / chance);
        let source = self.worst_source / burst.sqrt();
        if source > 4.0 || (mean > 2.0 * doubt && late > 2.0 && late > 0.7 * early) {
            return (true, true);
        }
        let latencies = self.latencies();
        let (first, second) = latencies.split_at(latencies.len() / 2);
        let mean_of = |half: &[f64]| half.iter().sum::<f64>() / half.len().max(1) as f64;
        let rise = mean_of(second) / mean_of(first);
        let is_growing =
            source > 3.0 || (mean > doubt && late > 0.0 && rise > 1.0 + 4.0 * TOLERANCE);
        let is_steady =
            self.latency_interval().is_some_and(|(latency, doubt)| doubt <= TOLERANCE * latency);
        (is_growing, created == 0.0 || (is_steady && mean <= doubt && source < 1.0))
    }
}
