//! A run in lockstep, followed by a burst that takes the fabric to its limits.

use super::simulation::Simulation;
use crate::check::lockstep::{Lockstep, Mismatch, Recording};
use crate::check::{Report, Soak, soak};
use crate::rtl::{Build, Rtl};
use crate::run::{Faults, MOST_CYCLES, NEVER, Run};
use crate::workload::{Collective, Rdma};
use crate::workload::{Collectives, Workload};
use flitsmith_base::{Error, ErrorKind, Progress, Scratch};
use flitsmith_net::RouterId;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

/// The cycles before a mismatch that its waveform shows.
const WAVEFORM_CYCLES: u64 = 300;
const STRESS_CYCLES: u64 = 1_000;
/// Up to this many cycles times ports, a model is not worth optimising.
const SHORT_RUN: u64 = 150_000;

/// The result of [`verify`]. Serialised, its fields are the JSON keys of `verify`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The figures of the run, as the RTL gave them. The burst is not in them.
    #[serde(flatten)]
    pub report: Report,
    /// Flits on links and beats at sinks, each compared bit for bit.
    pub flits_compared: u64,
    /// 0 or 1, as lockstep ends at the first.
    pub mismatches: u64,
    /// That one.
    pub mismatch: Option<Mismatch>,
    /// The file that shows the cycles before it.
    pub waveform: Option<PathBuf>,
    /// The beats of read data and the write responses that managers were given, each of them checked.
    pub bus_answers: u64,
    /// The RDMA operations that were checked.
    pub rdma_results: u64,
    /// What a link between boards did with its PHYs, if there is one.
    pub board_link: Option<Soak>,
    #[serde(skip)]
    stress_failure: Option<Error>,
    #[serde(skip)]
    interface_failure: Option<Error>,
}

/// Runs the model and the RTL in lockstep, with the scoreboard on the RTL.
///
/// Once `run` has drained, a burst at full load with long frames, stalls and frames for no endpoint,
/// and with collectives on every tree, fills the buffers, so that faults which a light load would hide show too. After a mismatch, a
/// waveform is written to a new file in `waveform_folder`, if that is given.
pub fn verify(
    rtl: &Rtl,
    run: &Run,
    waveform_folder: Option<&Path>,
    progress: &dyn Progress,
) -> Result<Verdict, Error> {
    let simulation = Simulation::new(rtl.fabric(), run)?;
    run.on_threads(|| {
        let mut verdict = compare(rtl, &simulation, None, progress)?;
        if let Some((mismatch, folder)) = verdict.mismatch.as_ref().zip(waveform_folder) {
            verdict.waveform = write_waveform(rtl, &simulation, mismatch, folder, progress).ok();
        }
        if let Some((edges, mut chip)) =
            verdict.mismatch.is_none().then(|| rtl.edges()).transpose()?.flatten()
        {
            let (beats, mismatch) =
                crate::check::edges::verify(rtl.fabric(), edges, &mut chip, run.seed)?;
            rtl.cover_edges(&mut chip)?;
            verdict.flits_compared += beats;
            (verdict.mismatches, verdict.mismatch) = (mismatch.is_some().into(), mismatch);
        }
        let buses = rtl.fabric().hardware().buses.as_ref();
        if let Some(buses) = buses.filter(|_| verdict.failure().is_none()) {
            let (shell, mut chip) = rtl.whole()?;
            match crate::check::buses::verify(rtl.fabric(), buses, shell, &mut chip, run.seed) {
                Ok(answers) => verdict.bus_answers = answers,
                Err(fault) => (verdict.mismatches, verdict.interface_failure) = (1, Some(fault)),
            }
            rtl.cover_whole(&mut chip)?;
        }
        if rtl.fabric().rdma().is_some() && verdict.failure().is_none() {
            let faults =
                Faults { stop_sinks: Vec::new(), stop_sources: Vec::new(), ..run.faults.clone() };

            let trial = Run {
                stall: 0.1,
                seed: run.seed,
                cycles: run.cycles,
                faults,
                is_nested: true,
                ..Run::default()
            };
            match Rdma::stress().simulate_rtl(rtl, &trial, true, progress) {
                Ok(report) => {
                    (verdict.rdma_results, verdict.interface_failure) =
                        (report.results_checked, report.failure())
                }
                Err(fault) if fault.kind() == ErrorKind::Design => {
                    verdict.interface_failure = Some(fault)
                }
                Err(other) => return Err(other),
            }
            verdict.mismatches = verdict.interface_failure.is_some().into();
        }
        if verdict.failure().is_none() {
            match soak(rtl.fabric(), 0, run.seed, progress) {
                Ok(found) => verdict.board_link = found,
                Err(fault) if fault.kind() == ErrorKind::Design => {
                    (verdict.mismatches, verdict.interface_failure) = (1, Some(fault))
                }
                Err(other) => return Err(other),
            }
        }
        Ok(verdict)
    })
}

fn compare(
    rtl: &Rtl,
    simulation: &Simulation,
    trace: Option<Recording>,
    progress: &dyn Progress,
) -> Result<Verdict, Error> {
    let experiment = &simulation.experiment;
    let cycles = experiment.measured.end.min(if experiment.run.workload.is_some() {
        NEVER
    } else {
        experiment.end
    });
    let work = (cycles.min(MOST_CYCLES) + STRESS_CYCLES)
        * (experiment.endpoint_count + 2 * rtl.fabric().network().link_count()) as u64;
    let build = if work <= SHORT_RUN { Build::Quick } else { Build::Fast };
    let engine =
        rtl.start(experiment.run, trace.as_ref().map(|trace| trace.router), build, progress)?;
    let mut lockstep = [Lockstep::new(rtl.fabric(), engine)];
    lockstep[0].trace = trace;
    let (report, next_cycle) = simulation.drive(None, &mut lockstep, 0, progress)?;
    let mut stress_failure = None;
    // The burst expects a whole fabric, with the tables that it was built with.
    if report.failure().is_none()
        && !experiment.run.faults.may_lose()
        && !experiment.run.faults.has_upsets()
    {
        let stress = Run {
            load: 1.0,
            class_loads: vec![1.0; experiment.classes],
            packet_flits: vec![1, 1, 1, 2, 2, 3, 4, 4, 5, 8, 17, 40],
            ordered: 0.3,
            stall: 0.15,
            warmup: 0,
            cycles: STRESS_CYCLES,
            seed: experiment.run.seed,
            strays: 0.02,
            probes: true,
            ..Run::default()
        };
        let collective = Collective::stress(stress.seed);
        let burst = Simulation::new(rtl.fabric(), &stress)?;
        let has_trees = !rtl.fabric().trees().is_empty();
        let mut program = has_trees.then(|| Collectives::new(&burst.experiment, &collective));
        let workload = program.as_mut().map(|it| it as &mut dyn Workload);
        let (report, _) = burst.drive(workload, &mut lockstep, next_cycle, progress)?;
        stress_failure = match program {
            Some(program) => program.report(report, None).failure(),
            None => report.failure(),
        };
    }
    rtl.cover(&mut lockstep[0].rtl, experiment.run)?;
    let [Lockstep { flits_compared, mismatch, .. }] = lockstep;
    let mismatches = mismatch.is_some().into();
    let (waveform, bus_answers, rdma_results, board_link, interface_failure) = Default::default();
    Ok(Verdict {
        report,
        flits_compared,
        mismatches,
        mismatch,
        waveform,
        bus_answers,
        board_link,
        rdma_results,
        stress_failure,
        interface_failure,
    })
}

/// Repeats the run with tracing on, and gives the waveform a name that no file has.
fn write_waveform(
    rtl: &Rtl,
    simulation: &Simulation,
    mismatch: &Mismatch,
    folder: &Path,
    progress: &dyn Progress,
) -> Result<PathBuf, Error> {
    let unwritable = |error| Error::io("write", folder, &error);
    let scratch = Scratch::within(folder).map_err(unwritable)?;
    let file =
        tempfile::Builder::new().make_in(scratch.path(), |path| std::fs::File::create_new(path));
    let mut file = file.map_err(unwritable)?.into_temp_path();
    let from_cycle = mismatch.cycle.saturating_sub(WAVEFORM_CYCLES);
    let trace =
        Recording { from_cycle, router: RouterId(mismatch.router), path: file.to_path_buf() };
    compare(rtl, simulation, Some(trace), progress)?;
    let mut path = folder.join("mismatch.vcd");
    for number in 2.. {
        match file.persist_noclobber(&path) {
            Ok(()) => break,
            Err(taken) if taken.error.kind() == std::io::ErrorKind::AlreadyExists => {
                file = taken.path
            }
            Err(other) => return Err(unwritable(other.error)),
        }
        path.set_file_name(format!("mismatch-{number}.vcd"));
    }
    Ok(path)
}

impl Verdict {
    /// The mismatch, or else what the scoreboard found wrong, if anything.
    pub fn failure(&self) -> Option<Error> {
        if self.interface_failure.is_some() {
            return self.interface_failure.clone();
        }
        let Some(mismatch) = &self.mismatch else {
            let failure = self.report.failure().or(self.stress_failure.clone())?;
            let same = "the model does the same, so the fault is in the design and not in an edit";
            let fix = if failure.fix().contains("flitsmith verify") {
                same.into()
            } else {
                failure.fix()
            };
            return Some(Error::new(ErrorKind::Design, failure.to_string(), fix));
        };
        let fix = match &self.waveform {
            Some(path) => {
                format!("the waveform is in {}; cycle N starts at N * 10 ns", path.display())
            }
            None => "no waveform was written".into(),
        };
        Some(Error::new(ErrorKind::Design, format!("mismatch at {mismatch}"), fix))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.mismatch.is_none() {
            writeln!(out, "{}", self.report)?;
        }
        if self.bus_answers > 0 {
            writeln!(out, "buses      {} answers checked", self.bus_answers)?;
        }
        if let Some(link) = &self.board_link {
            writeln!(out, "PHY        {} flits checked through its faults", link.flits)?;
        }
        if self.rdma_results > 0 {
            writeln!(out, "RDMA       {} operations checked", self.rdma_results)?;
        }
        write!(
            out,
            "lockstep   {} flits compared, {} mismatches",
            self.flits_compared, self.mismatches
        )
    }
}
