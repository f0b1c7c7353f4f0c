//! Latency against load, and the search for saturation.

mod buffers;
mod cluster;
mod files;

pub use buffers::{equal_buffers, slots_per_port};
pub use cluster::on_cluster;
pub use files::{csv, svg};

use crate::check::backlog::interval;
use crate::check::{JobFigures, Report, Status};
use crate::run::Run;
use flitsmith_base::{Error, Progress, within};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The search counts load in hundredths.
const STEPS: u32 = 100;
/// Below saturation there is a point at each multiple of this many hundredths.
const SPACING: u32 = 5;

/// The settings of a sweep, beside those of its runs. Start from [`Sweep::default`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// Runs at each load, with successive seeds.
    pub seeds: u32,
    /// The loads to run. Without any, it searches for saturation and fills in the curve below.
    pub loads: Vec<f64>,
}

/// The means of the runs at one load. Each interval is the half-width at 95% confidence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// The load.
    pub offered: f64,
    /// What most runs found.
    pub status: Status,
    /// Whether most runs settled; see [`Report::settled`].
    pub settled: bool,
    /// See [`Report::accepted_min_source`].
    pub accepted_min_source: f64,
    /// See [`Report::accepted`].
    pub accepted: f64,
    /// Its interval; none from one seed.
    pub accepted_ci: Option<f64>,
    /// The mean latency.
    pub latency: f64,
    /// Its interval.
    pub latency_ci: Option<f64>,
    /// The 99th percentile of latency.
    pub latency_p99: f64,
    /// See [`Report::mean_hops`].
    pub mean_hops: f64,
    /// See [`Report::nonminimal_fraction`].
    pub nonminimal_fraction: f64,
    /// See [`Report::completion_cycles`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion_cycles: Option<f64>,
    /// Its interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion_ci: Option<f64>,
    /// Those of a workload.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jobs: Vec<JobPoint>,
}

/// The means of one job's [figures](crate::JobFigures).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JobPoint {
    /// The job's.
    pub name: String,
    /// In flits per endpoint per cycle.
    pub accepted: f64,
    /// The mean latency.
    pub latency: f64,
    /// Its 99th percentile.
    pub latency_p99: f64,
    /// If the job is finite.
    pub completion_cycles: Option<f64>,
}

/// One fabric's points, by rising load.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Curve {
    /// The highest load that is stable, as are all those below it.
    pub saturation: f64,
    /// Whether that was searched for. Among given loads it is only a lower bound.
    pub searched: bool,
    /// See [`Point`].
    pub points: Vec<Point>,
}

/// What a point needs of one run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    is_saturated: bool,
    is_settled: bool,
    worst_source: f64,
    accepted: f64,
    latency: f64,
    p99: f64,
    hops: f64,
    detours: f64,
    completion: Option<f64>,
    by_job: Vec<JobPoint>,
}

impl Sample {
    /// Fails if the run did.
    pub fn of(
        run: &Run,
        (load, seed): (f64, u64),
        simulate: impl Fn(&Run) -> Result<Report, Error>,
    ) -> Result<Self, Error> {
        let report = simulate(&Run { load, seed, is_nested: true, ..run.clone() })?;
        let Report { accepted, latency, mean_hops: hops, nonminimal_fraction: detours, .. } =
            report;
        let sample = Self {
            is_saturated: report.status != Status::Stable,
            is_settled: report.settled,
            worst_source: report.accepted_min_source,
            accepted,
            latency: latency.mean,
            p99: latency.p99 as f64,
            hops,
            detours,
            completion: report.completion_cycles.map(|cycles| cycles as f64),
            by_job: report.jobs.iter().map(JobPoint::of).collect(),
        };
        report.failure().map_or(Ok(sample), Err)
    }
}

impl JobPoint {
    fn of(job: &JobFigures) -> Self {
        Self {
            name: job.name.clone(),
            accepted: job.accepted,
            latency: job.latency.mean,
            latency_p99: job.latency.p99 as f64,
            completion_cycles: job.completion_cycles.map(|cycles| cycles as f64),
        }
    }

    fn mean(samples: &[Sample], index: usize) -> Self {
        let own = || samples.iter().filter_map(|sample| sample.by_job.get(index));
        let mean = |of: fn(&Self) -> f64| own().map(of).sum::<f64>() / samples.len() as f64;
        let first = &samples[0].by_job[index];
        Self {
            name: first.name.clone(),
            accepted: mean(|job| job.accepted),
            latency: mean(|job| job.latency),
            latency_p99: mean(|job| job.latency_p99),
            completion_cycles: first
                .completion_cycles
                .map(|_| mean(|job| job.completion_cycles.unwrap_or(0.0))),
        }
    }
}

impl Curve {
    /// The saturation, marked if it is only a bound.
    pub fn saturation_text(&self) -> String {
        format!("{}{:.2}", if self.searched { "" } else { "≥ " }, self.saturation)
    }
}

impl Default for Sweep {
    fn default() -> Self {
        Self { seeds: 3, loads: Vec::new() }
    }
}

impl Sweep {
    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        within("seeds", self.seeds, 1..=1_000)?;
        self.loads.iter().try_for_each(|&load| within("loads", load, 0.0..=1.0))
    }

    /// Measures one curve. `simulate` does a run, and is called from all of rayon's threads.
    /// `progress` advances once for each.
    pub fn curve(
        &self,
        run: &Run,
        simulate: &(dyn Fn(&Run) -> Result<Report, Error> + Sync),
        progress: &dyn Progress,
    ) -> Result<Curve, Error> {
        self.curve_of(run.seed, &|point| {
            Sample::of(run, point, simulate).inspect(|_| progress.advance(1))
        })
    }

    /// The same from `sample`, which takes a load and a seed.
    fn curve_of(
        &self,
        seed: u64,
        sample: &(dyn Fn((f64, u64)) -> Result<Sample, Error> + Sync),
    ) -> Result<Curve, Error> {
        self.check()?;
        let point = |load: f64| {
            let one = |index: u32| sample((load, seed.wrapping_add(index.into())));
            let reports: Result<Vec<_>, _> = (0..self.seeds).into_par_iter().map(one).collect();
            Ok(Point::new(load, &reports?))
        };
        let mut points = match self.loads.is_empty() {
            true => search(&|step| point(f64::from(step) / f64::from(STEPS)))?,
            false => self.loads.par_iter().map(|&load| point(load)).collect::<Result<_, _>>()?,
        };
        points.sort_by(|a, b| a.offered.total_cmp(&b.offered));
        // A short program says nothing of what the fabric could carry.
        let tells = |point: &Point| point.settled || point.completion_cycles.is_none();
        let stable = points.iter().take_while(|it| it.status == Status::Stable && tells(it));
        Ok(Curve {
            saturation: stable.last().map_or(0.0, |point| point.offered),
            searched: self.loads.is_empty(),
            points,
        })
    }
}

/// Bisects for the highest stable load, then adds the points below it and the one at full load.
fn search(point: &(dyn Fn(u32) -> Result<Point, Error> + Sync)) -> Result<Vec<Point>, Error> {
    let (mut points, mut stable, mut unstable) = (BTreeMap::new(), 0, STEPS + 1);
    while unstable - stable > 1 {
        let middle = (stable + unstable) / 2;
        match points.entry(middle).or_insert(point(middle)?).status {
            Status::Stable => stable = middle,
            _ => unstable = middle,
        }
    }
    let spacing = (stable / 8).clamp(1, SPACING) as usize;
    let below = (0..stable).step_by(spacing).map(|step| step.max(1));
    let mut rest: Vec<_> = below.chain([STEPS]).filter(|step| !points.contains_key(step)).collect();
    rest.dedup();
    let rest: Result<Vec<_>, _> = rest.into_par_iter().map(point).collect();
    Ok(points.into_values().chain(rest?).collect())
}

impl Point {
    fn new(offered: f64, reports: &[Sample]) -> Self {
        let count = reports.len() as f64;
        let mean = |of: fn(&Sample) -> f64| reports.iter().map(of).sum::<f64>() / count;
        let interval = |of: fn(&Sample) -> f64| {
            interval(&Vec::from_iter(reports.iter().map(of))).map(|(_, half_width)| half_width)
        };
        let completion = |report: &Sample| report.completion.unwrap_or(0.0);
        let is_stable = mean(|report| f64::from(!report.is_saturated)) > 0.5;
        Self {
            offered,
            status: if is_stable { Status::Stable } else { Status::Saturated },
            settled: mean(|report| f64::from(report.is_settled)) > 0.5,
            accepted_min_source: mean(|report| report.worst_source),
            accepted: mean(|report| report.accepted),
            accepted_ci: interval(|report| report.accepted),
            latency: mean(|report| report.latency),
            latency_ci: interval(|report| report.latency),
            latency_p99: mean(|report| report.p99),
            mean_hops: mean(|report| report.hops),
            nonminimal_fraction: mean(|report| report.detours),
            completion_cycles: reports[0].completion.map(|_| mean(completion)),
            completion_ci: reports[0].completion.and_then(|_| interval(completion)),
            jobs: (0..reports[0].by_job.len())
                .map(|index| JobPoint::mean(reports, index))
                .collect(),
        }
    }
}
