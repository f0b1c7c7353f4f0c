//! What a run keeps on request, to show why it went as it did. None of it grows in memory with the run.

use flitsmith_base::Spool;
use std::ops::Range;

/// The most stretches that the time of a run is cut into.
const STRETCHES: usize = 96;
/// Their length in cycles, in the shortest of runs.
pub(crate) const SHORTEST_STRETCH: u64 = 4;

/// Sums over time. As the run goes on, its stretches merge in pairs.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    stretch: u64,
    rows: Vec<[u64; STRETCHES]>,
}

impl Series {
    pub(crate) fn new(rows: usize) -> Self {
        Self { stretch: SHORTEST_STRETCH, rows: vec![[0; STRETCHES]; rows] }
    }

    /// The cycles of one stretch.
    pub fn stretch(&self) -> u64 {
        self.stretch
    }

    /// The sums of a row, in the stretches that have the first `cycles`.
    pub fn row(&self, row: usize, cycles: u64) -> &[u64] {
        &self.rows[row][..STRETCHES.min(cycles.div_ceil(self.stretch) as usize)]
    }

    /// Makes room for so many cycles.
    pub(crate) fn reach(&mut self, cycles: u64) {
        while cycles > self.stretch * STRETCHES as u64 {
            self.stretch *= 2;
            for row in &mut self.rows {
                *row = std::array::from_fn(|at| row.iter().skip(2 * at).take(2).sum());
            }
        }
    }

    pub(crate) fn add(&mut self, row: usize, cycle: u64, amount: u64) {
        self.reach(cycle + 1);
        self.rows[row][(cycle / self.stretch) as usize] += amount;
    }

    /// Adds `rate` for each of these cycles.
    pub(crate) fn spread(&mut self, row: usize, Range { mut start, end }: Range<u64>, rate: u64) {
        self.reach(end);
        while start < end {
            let next = end.min((start / self.stretch + 1) * self.stretch);
            self.add(row, start, (next - start) * rate);
            start = next;
        }
    }
}

/// What the ports did over time. Each has a row, router by router.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PortHistory {
    /// The flits that left by a link.
    pub flits: Series,
    /// The flits that were queued for an output, summed over the cycles. Only the model can tell.
    pub queued: Option<Series>,
}

/// What the ranks of one job did over time. Of a large job it has every so many ranks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// The job's place in its file.
    pub job: usize,
    /// Row `k` is the rank `k * step`.
    pub step: usize,
    /// The cycles in which it computed.
    pub computing: Series,
    /// Those in which it did not, and had a message on its way out.
    pub sending: Series,
    /// By row: when it finished, if it did.
    pub ends: Vec<Option<u64>>,
}

/// See [`Run::keeps_records`](crate::Run::keeps_records).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Records {
    /// Unless the fabric has more than [`MOST_PORTS`](Self::MOST_PORTS).
    pub ports: Option<PortHistory>,
    /// One for each job that is a program.
    pub timelines: Vec<Timeline>,
    /// A CSV file with a row for each message.
    pub messages: Option<Spool>,
    /// The same for each packet.
    pub packets: Option<Spool>,
}

impl Records {
    /// See [`ports`](Self::ports).
    pub const MOST_PORTS: usize = 50_000;

    /// Gives every series the same stretches, which hold so many cycles.
    pub(crate) fn reach(&mut self, cycles: u64) {
        let ports = self.ports.iter_mut().flat_map(|it| [Some(&mut it.flits), it.queued.as_mut()]);
        let ranks = self.timelines.iter_mut().flat_map(|it| [&mut it.computing, &mut it.sending]);
        let all: Vec<_> = ports.flatten().chain(ranks).collect();
        let longest = all.iter().map(|it| it.stretch * STRETCHES as u64).fold(cycles, u64::max);
        all.into_iter().for_each(|series| series.reach(longest));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_keeps_its_sums_as_the_run_grows() {
        let mut series = Series::new(1);
        series.spread(0, 2..11, 3);
        assert_eq!(series.row(0, 11), [6, 12, 9]);
        series.add(0, 1_000_000_000, 5);
        let row = series.row(0, 1_000_000_001);
        assert_eq!((row[0], row[row.len() - 1], row.iter().sum()), (27, 5, 32));
    }
}
