//! One run: chooses its workloads, and puts them on an engine.

use super::testbench::Testbench;
use crate::check::diagnosis::Demand;
use crate::check::lockstep::Lockstep;
use crate::check::{Impact, Mismatch, Report};
use crate::engine::Engine;
use crate::model::Model;
use crate::rtl::{Build, Rtl};
use crate::run::{Experiment, Injection, MOST_CYCLES, Run};
use crate::workload::jobs::{Jobs, Plan, Shared};
use crate::workload::{Arrivals, Host, OpenLoop, Replay, Replies, Traffic, Workload};
use flitsmith_base::{Error, ErrorKind, Progress};
use flitsmith_gen::Fabric;
use flitsmith_net::RouterId;
use std::path::Path;

/// One run of the reference model.
pub fn simulate(fabric: &Fabric, run: &Run, progress: &dyn Progress) -> Result<Report, Error> {
    with_impact(fabric, run, |run| Simulation::new(fabric, run)?.on_model(None, progress))
}

/// One run of the Verilog, in Verilator.
pub fn simulate_rtl(rtl: &Rtl, run: &Run, progress: &dyn Progress) -> Result<Report, Error> {
    with_impact(rtl.fabric(), run, |run| {
        Ok(Simulation::new(rtl.fabric(), run)?.on_rtl(rtl, false, None, progress)?.0)
    })
}

/// The same, writing every signal to the VCD file `waveform`. `rtl` must have [`Assembly::Top`](crate::Assembly::Top).
pub fn trace_rtl(
    rtl: &Rtl,
    run: &Run,
    waveform: &Path,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    if run.faults.touches_wires() {
        let problem = "a waveform is of the whole fabric, whose wires cannot be given faults";
        return Err(Error::input(problem, "leave out ‹waveform›, or those faults"));
    }
    until_settled(rtl.fabric(), run, |run| {
        let simulation = Simulation::new(rtl.fabric(), run)?;
        let mut engine = rtl.start(run, Some(RouterId(0)), Build::Quick, progress)?;
        engine.trace(RouterId(0), waveform);
        Ok(simulation.drive(None, &mut [engine], 0, progress)?.0)
    })
}

/// Runs `workload` in the reference model until it is done.
///
/// It takes the place of the traffic of `run`, whose stalls, clocks, faults, seed and threads still
/// apply. Every cycle is measured, and [`Report::total_cycles`] is when the last message had arrived.
pub fn simulate_workload(
    fabric: &Fabric,
    run: &Run,
    workload: &mut dyn Workload,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    Simulation::closed_loop(fabric, run)?.on_model(Some(workload), progress)
}

/// The same on the Verilog. With `lockstep`, the model runs too, and any difference is an error.
pub fn simulate_workload_rtl(
    rtl: &Rtl,
    run: &Run,
    workload: &mut dyn Workload,
    lockstep: bool,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let simulation = Simulation::closed_loop(rtl.fabric(), run)?;
    let (report, mismatch) = simulation.on_rtl(rtl, lockstep, Some(workload), progress)?;
    let fix = "if the Verilog was edited, generate it again";
    mismatch.map_or(Ok(report), |it| {
        Err(Error::new(ErrorKind::Design, format!("mismatch at {it}"), fix))
    })
}

/// As [`until_settled`], and again with the congestors silent if some job is one.
fn with_impact(
    fabric: &Fabric,
    run: &Run,
    simulate: impl Fn(&Run) -> Result<Report, Error>,
) -> Result<Report, Error> {
    let mut report = until_settled(fabric, run, &simulate)?;
    if let Some(file) = run.workload.as_ref().and_then(|file| file.without_congestors()) {
        let (workload, keeps_records, keeps_packets) = (Some(file.clone().into()), false, false);
        let quiet = Run { workload, keeps_records, keeps_packets, ..run.clone() };
        let quiet = until_settled(fabric, &quiet, &simulate)?;
        for ((loaded, quiet), job) in report.jobs.iter_mut().zip(&quiet.jobs).zip(&file.jobs) {
            loaded.impact =
                (!job.is_congestor && loaded.accepted > 0.0).then(|| Impact::new(loaded, quiet));
        }
    }
    Ok(report)
}

/// Does `run` with `simulate`, and longer ones if it [`extends`](Run::extends).
fn until_settled(
    fabric: &Fabric,
    run: &Run,
    simulate: impl Fn(&Run) -> Result<Report, Error>,
) -> Result<Report, Error> {
    // Flows are so long that one run takes the place of several.
    if let Some(file) = run.workload.as_ref().filter(|file| run.extends && !file.is_finite())
        && let Some(cycles) = Plan::new(fabric, run, file)?.cycles_for_flows()
        && cycles > run.cycles
    {
        return simulate(&Run { warmup: run.warmup.max(cycles / 5), cycles, ..run.clone() });
    }
    let mut report = simulate(run)?;
    let is_allowed = |times: &u64| run.extends && times * run.cycles.max(run.warmup) <= MOST_CYCLES;
    for times in [3, 9].into_iter().filter(is_allowed) {
        if !report.settled && report.failure().is_none() {
            let (warmup, cycles) = (times * run.warmup, times * run.cycles);
            report = simulate(&Run { warmup, cycles, ..run.clone() })?;
        }
    }
    Ok(report)
}

/// A run that is ready to start.
pub(super) struct Simulation<'a> {
    pub experiment: Experiment<'a>,
    /// Its open loop, if it has one.
    arrivals: Option<Box<dyn Arrivals>>,
    jobs: Option<Plan<'a>>,
}

impl<'a> Simulation<'a> {
    /// With the traffic, the trace or the jobs of `run`.
    pub fn new(fabric: &'a Fabric, run: &'a Run) -> Result<Self, Error> {
        if let Some(file) = &run.workload {
            let injection =
                if file.is_finite() { Injection::ClosedLoop } else { Injection::Steady };
            let experiment = Experiment::new(fabric, run, injection)?;
            return Ok(Self {
                experiment,
                arrivals: None,
                jobs: Some(Plan::new(fabric, run, file)?),
            });
        }
        let injection = if run.trace.is_some() { Injection::Trace } else { Injection::Steady };
        let (experiment, traffic) =
            (Experiment::new(fabric, run, injection)?, Traffic::new(fabric, run)?);
        let arrivals: Box<dyn Arrivals> = match &run.trace {
            Some(trace) => Box::new(Replay::new(&experiment, trace)?),
            None => Box::new(traffic),
        };
        Ok(Self { experiment, arrivals: Some(arrivals), jobs: None })
    }

    pub fn closed_loop(fabric: &'a Fabric, run: &'a Run) -> Result<Self, Error> {
        let experiment = Experiment::new(fabric, run, Injection::ClosedLoop)?;
        Ok(Self {
            experiment: Experiment { carries_bytes: true, ..experiment },
            arrivals: None,
            jobs: None,
        })
    }

    pub fn on_model(
        &self,
        program: Option<&mut dyn Workload>,
        progress: &dyn Progress,
    ) -> Result<Report, Error> {
        let Experiment { fabric, run, .. } = self.experiment;
        let meet_each_cycle = Host::is_needed(&self.experiment)
            || self.jobs.as_ref().is_some_and(Plan::is_coupled)
            || program.as_ref().is_some_and(|it| it.fork().is_none());
        run.on_threads(|| {
            let threads = (!run.is_nested).then(rayon::current_num_threads);
            let mut shards = Model::shards(fabric, threads, !meet_each_cycle);
            Ok(self.drive(program, &mut shards, 0, progress)?.0)
        })
    }

    pub fn on_rtl(
        &self,
        rtl: &Rtl,
        lockstep: bool,
        program: Option<&mut dyn Workload>,
        progress: &dyn Progress,
    ) -> Result<(Report, Option<Mismatch>), Error> {
        let Experiment { fabric, run, .. } = self.experiment;
        run.on_threads(|| {
            let engine = rtl.start(run, None, Build::Fast, progress)?;
            if !lockstep {
                return Ok((self.drive(program, &mut [engine], 0, progress)?.0, None));
            }
            let mut both = [Lockstep::new(fabric, engine)];
            let (report, _) = self.drive(program, &mut both, 0, progress)?;
            Ok((report, both[0].mismatch.take()))
        })
    }

    /// Runs its own workloads and `program` on `shards`, which are empty and about to take the cycle
    /// numbered `start`. Also gives the cycle that they take next.
    pub fn drive(
        &self,
        program: Option<&mut dyn Workload>,
        shards: &mut [impl Engine],
        start: u64,
        progress: &dyn Progress,
    ) -> Result<(Report, u64), Error> {
        let (experiment, arrivals) = (&self.experiment, self.arrivals.as_deref());
        let mut host = Host::is_needed(experiment).then(|| Host::new(experiment));
        let mut traffic = arrivals.map(|arrivals| -> Box<dyn Workload> {
            let open_loop = OpenLoop::new(experiment, arrivals);
            match Replies::are_needed(experiment) {
                true => Box::new(Replies::new(experiment, open_loop)),
                false => Box::new(open_loop),
            }
        });
        let shared = self.jobs.as_ref().map(|plan| Shared::new(experiment, plan)).transpose()?;
        let mut jobs = shared.as_ref().map(Jobs::new);
        let workloads = [
            program.map(|it| it as &mut dyn Workload),
            host.as_mut().map(|it| it as &mut dyn Workload),
            traffic.as_deref_mut().map(|it| it as &mut dyn Workload),
            jobs.as_mut().map(|it| it as &mut dyn Workload),
        ];
        let testbench = Testbench::new(experiment, workloads.into_iter().flatten(), shards, start)?;
        let (mut outcome, next_cycle) = testbench.run(progress)?;
        drop(jobs);
        outcome.jobs = shared.map(Shared::outcome);
        let completion = outcome.jobs.as_ref().and_then(|jobs| jobs.completion);
        outcome.statistics.active_until =
            outcome.statistics.active_until.max(completion.unwrap_or(0));
        outcome.recovery = host.and_then(|host| host.recovery);
        outcome.demand = arrivals.map(|arrivals| Demand {
            senders: (0..experiment.endpoint_count).map(|id| arrivals.sends(id)).collect(),
            end: arrivals.end(),
        });
        Ok((Report::new(&outcome), next_cycle))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::{Collective, Collectives};
    use flitsmith_base::Silent;
    use flitsmith_spec::Spec;

    #[test]
    fn faults_reroutes_and_collectives_give_the_same_figures_however_the_model_is_cut() {
        let keys = "topology.kind=torus topology.dims=[3,3] routing.algorithm=ugal router.ecc=true \
            management.writable_tables=true management.stall_timeout=512 collective.trees=2 collective.timeout=256";
        for (latency, seed) in [(1, 1), (3, 2)] {
            let keys = format!("{keys} link.latency={latency}");
            let keys: Vec<_> = keys.split_whitespace().map(String::from).collect();
            let fabric = Fabric::new(Spec::built_in(&keys).unwrap(), &Silent).unwrap();
            let mut run = Run { load: 0.1, warmup: 0, cycles: 4_000, seed, ..Run::default() };
            (run.faults.ber, run.faults.upsets) = (1e-5, 0.01);
            run.faults.fail_links = vec!["4:7@300-1500".into()];
            run.faults.reset_routers = vec!["5@900".into()];
            run.faults.stop_sinks = vec!["8@2000-3900".into()];
            let (simulation, plan) =
                (Simulation::new(&fabric, &run).unwrap(), Collective::default());
            let figures = |cuts: &[usize]| {
                let routers: Vec<_> = cuts.windows(2).map(|pair| pair[0]..pair[1]).collect();
                let mut shards = Model::of_routers(&fabric, &routers);
                let mut program = Collectives::new(&simulation.experiment, &plan);
                let (report, _) =
                    simulation.drive(Some(&mut program), &mut shards, 0, &Silent).unwrap();
                let recovery = report.recovery.clone().unwrap();
                assert!(
                    report.retries > 0 && recovery.corrected > 0 && !recovery.reroutes.is_empty()
                );
                let report = program.report(report, None);
                assert!(report.failure().is_none(), "{:?}", report.failure());
                serde_json::to_string(&report).unwrap()
            };
            let whole = figures(&[0, 9]);
            assert_eq!(figures(&[0, 5, 9]), whole);
            assert_eq!(figures(&[0, 1, 4, 8, 9]), whole);
        }
    }
}
