//! Flows that begin at random, and their slowdown.

use crate::check::Slowdown;
use crate::run::Experiment;
use flitsmith_base::Error;
use flitsmith_jobs::FlowSizes;
use flitsmith_net::{EndpointId, RouterId};
use hdrhistogram::Histogram;
use rand::Rng;
use rustc_hash::FxHashMap;

/// Slowdowns are counted in these parts of 1.
const PARTS: f64 = 1_000.0;
/// How many times between two routers are remembered.
const REMEMBERED: usize = 1 << 22;

/// A Poisson process at each rank.
pub(super) struct Flows<'a> {
    pub sizes: &'a FlowSizes,
    /// The mean cycles between two flows of a rank.
    pub interval: f64,
    ranks: u32,
}

impl<'a> Flows<'a> {
    pub fn new(
        sizes: &'a FlowSizes,
        load: f64,
        flit_bytes: u64,
        ranks: usize,
    ) -> Result<Self, Error> {
        if ranks < 2 {
            return Err(Error::input("flows have only one endpoint", "give them two or more"));
        }
        let interval = sizes.mean_flits(flit_bytes) / load;
        Ok(Self { sizes, interval, ranks: ranks as u32 })
    }

    /// The cycles until a rank's next flow.
    pub fn pause(&self, random: &mut impl Rng) -> f64 {
        -(1.0 - random.random::<f64>()).ln() * self.interval
    }

    /// The rank that a flow is for, and its size.
    pub fn draw(&self, from: u32, random: &mut impl Rng) -> (u32, u64) {
        let to = (from + random.random_range(1..self.ranks)) % self.ranks;
        (to, self.sizes.quantile(random.random()))
    }
}

/// The slowdowns of one job's flows, by size.
pub(super) struct Slowdowns {
    by_size: Vec<(u64, Histogram<u64>)>,
    /// By source, then router: see [`Fabric::least_latencies`].
    least: FxHashMap<RouterId, Vec<u32>>,
}

impl Slowdowns {
    pub fn new(sizes: &FlowSizes) -> Self {
        let mut tenths: Vec<_> =
            (1..=10).map(|tenth| sizes.quantile(f64::from(tenth) / 10.0)).collect();
        tenths.dedup();
        let empty = Histogram::new(3).expect("three figures are within its range");
        Self {
            by_size: tenths.into_iter().map(|bytes| (bytes, empty.clone())).collect(),
            least: Default::default(),
        }
    }

    pub fn record(
        &mut self,
        Experiment { fabric, port_rates, .. }: &Experiment,
        ends: [u32; 2],
        (bytes, flits): (u64, u64),
        cycles: u64,
    ) {
        let [from, to] = ends.map(|id| fabric.network().router_of(EndpointId(id)));
        if self.least.len() * fabric.network().router_count() > REMEMBERED {
            self.least.clear();
        }
        let latency =
            self.least.entry(from).or_insert_with(|| fabric.least_latencies(from))[to.index()];
        let rate = ends
            .iter()
            .filter_map(|&id| port_rates.get(id as usize))
            .fold(1.0, |least, it| it.min(least));
        let slowdown = cycles as f64 / (f64::from(latency) + 1.0 + (flits - 1) as f64 / rate);
        let row =
            self.by_size.partition_point(|(most, _)| *most < bytes).min(self.by_size.len() - 1);
        self.by_size[row].1 += (slowdown * PARTS).round() as u64;
    }

    pub fn figures(&self) -> Vec<Slowdown> {
        let row = |(bytes_up_to, all): &(u64, Histogram<u64>)| {
            let [p50, p99] = [0.5, 0.99].map(|share| all.value_at_quantile(share) as f64 / PARTS);
            Slowdown { bytes_up_to: *bytes_up_to, flows: all.len(), p50, p99 }
        };
        self.by_size.iter().map(row).filter(|row| row.flows > 0).collect()
    }
}
