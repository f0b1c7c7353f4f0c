//! The jobs of a run, fitted to a fabric.

use super::flows::Flows;
use super::placement::place;
use super::trees::{self, TreeCall};
use crate::run::{MOST_CYCLES, Run};
use crate::workload::Traffic;
use flitsmith_base::Error;
use flitsmith_gen::Fabric;
use flitsmith_jobs::{Action, Job, JobFile, Program, Work};
use std::sync::Arc;

/// Without a given length, a run lasts until about so many flows have begun.
const FLOWS: f64 = 1_000.0;

/// What drives a job's endpoints.
pub(super) enum Driver<'a> {
    Traffic(Traffic),
    Flows(Flows<'a>),
    /// With the call of each exchange that runs in the routers.
    Program(Arc<Program>, Vec<Option<TreeCall>>),
}

pub(super) struct Placed<'a> {
    pub job: &'a Job,
    /// By rank.
    pub endpoints: Vec<u32>,
    pub driver: Driver<'a>,
    pub load: f64,
    /// The longest frame of a message.
    pub frame_flits: u32,
    /// The share of its packets or messages that are promised order.
    pub ordered: f64,
    /// Its endpoints have RDMA interfaces, which carry its messages as sends.
    pub is_rdma: bool,
}

pub(crate) struct Plan<'a> {
    pub(super) jobs: Vec<Placed<'a>>,
    flit_bytes: u64,
}

impl<'a> Plan<'a> {
    pub fn new(fabric: &Fabric, run: &Run, file: &'a JobFile) -> Result<Self, Error> {
        let flit_bytes = fabric.hardware().fabric.router.data_bits as u64 / 8;
        let (placed, mut taken_trees) =
            (place(&file.jobs, fabric.network().endpoint_count(), run.seed)?, Vec::new());
        let fit = |(job, endpoints): (&'a Job, Vec<u32>)| {
            check_ports(fabric, job, &endpoints)?;
            let (load, lengths) = (
                job.load.unwrap_or(run.load),
                job.packet_flits.as_ref().unwrap_or(&run.packet_flits),
            );
            let mut of_program = |program: Arc<Program>| {
                let calls = trees::calls(fabric, &program, &endpoints, &mut taken_trees)?;
                Ok(Driver::Program(program, calls))
            };
            let (key, driver) = match &job.work {
                Work::Traffic(pattern) => {
                    let run = Run {
                        load,
                        packet_flits: lengths.clone(),
                        traffic: pattern.clone(),
                        ..run.clone()
                    };
                    ("traffic", Traffic::among(fabric, &run, &endpoints).map(Driver::Traffic))
                }
                Work::Flows(sizes) => (
                    "flow_sizes",
                    Flows::new(sizes, load, flit_bytes, endpoints.len()).map(Driver::Flows),
                ),
                Work::Program(program) => ("workload", of_program(program.clone())),
                Work::Pattern(it) => {
                    ("pattern", it.program(endpoints.len()).map(Arc::new).and_then(of_program))
                }
            };
            Ok(Placed {
                job,
                is_rdma: is_rdma(fabric, job, &endpoints)?,
                driver: driver.map_err(|error| job.locate(key, error))?,
                endpoints,
                load,
                frame_flits: lengths.iter().copied().max().unwrap_or(1),
                ordered: if fabric.tables().keeps_order() {
                    1.0
                } else {
                    job.ordered.unwrap_or(run.ordered)
                },
            })
        };
        Ok(Self {
            jobs: file.jobs.iter().zip(placed).map(fit).collect::<Result<_, Error>>()?,
            flit_bytes,
        })
    }

    /// Whether some rank waits for another without a message, so that no shard can run ahead.
    pub fn is_coupled(&self) -> bool {
        self.jobs.iter().filter_map(Placed::program).any(|program| program.is_coupled)
            || self.jobs.iter().any(|it| it.is_rdma)
    }

    /// The cycles in which enough flows begin to tell their slowdown, if some job has any.
    pub fn cycles_for_flows(&self) -> Option<u64> {
        let cycles = |placed: &Placed| match &placed.driver {
            Driver::Flows(flows) if placed.load > 0.0 => {
                Some((FLOWS * flows.interval / placed.endpoints.len() as f64) as u64)
            }
            _ => None,
        };
        Some(self.jobs.iter().filter_map(cycles).max()?.min(MOST_CYCLES))
    }

    /// A message without bytes still takes one.
    pub(super) fn flits(&self, bytes: u64) -> u64 {
        bytes.div_ceil(self.flit_bytes).max(1)
    }
}

impl Placed<'_> {
    pub fn program(&self) -> Option<&Program> {
        if let Driver::Program(program, _) = &self.driver { Some(program) } else { None }
    }
}

/// Whether a job runs over RDMA. One that could only in part is refused.
fn is_rdma(fabric: &Fabric, job: &Job, endpoints: &[u32]) -> Result<bool, Error> {
    let count = endpoints.iter().filter(|&&id| fabric.is_rdma(id as usize)).count();
    let (problem, fix) = match job.work {
        _ if count == 0 => return Ok(false),
        Work::Traffic(_) => ("is plain traffic", "give it endpoints with streams, or a program"),
        _ if count < endpoints.len() => {
            ("has other endpoints too", "give it endpoints of one kind")
        }
        _ => return Ok(true),
    };
    Err(job.locate(
        "endpoints",
        Error::input(format!("{:?} is on RDMA endpoints, and {problem}", job.name), fix),
    ))
}

/// Refuses a job that needs a class or a direction which its endpoints lack.
fn check_ports(fabric: &Fabric, job: &Job, endpoints: &[u32]) -> Result<(), Error> {
    let params = &fabric.hardware().fabric;
    if job.class >= params.router.message_classes {
        let fix = format!("set `router.message_classes = {}`", job.class + 1);
        return Err(job
            .locate("class", Error::input(format!("the fabric has no class {}", job.class), fix)));
    }
    let can = |from: usize, to: usize| {
        let [source, dest] = [from, to].map(|rank| endpoints[rank] as usize);
        let lack =
            [(source, fabric.sends(source), "send"), (dest, params.receives(dest), "receive")];
        let Some((id, _, verb)) = lack.into_iter().find(|(_, is_able, _)| !is_able) else {
            return Ok(());
        };
        let problem = format!("{:?} needs endpoint {id} to {verb}, which it cannot", job.name);
        Err(job.locate(
            "endpoints",
            Error::input(problem, "give the job other endpoints, or see their `direction`"),
        ))
    };
    let reaches = |from: usize, to: usize| {
        let reach = || fabric.check_reach(endpoints[from] as usize, endpoints[to] as usize);
        can(from, to).and_then(|()| reach().map_err(|error| job.locate("endpoints", error)))
    };
    let others = 0..if fabric.access().is_restricted() { endpoints.len() } else { 0 };
    let reaches_all = |rank| {
        can(rank, rank)?;
        others.clone().filter(|&to| to != rank).try_for_each(|to| reaches(rank, to))
    };
    (0..endpoints.len()).try_for_each(|rank| match &job.work {
        Work::Traffic(_) => Ok(()),
        Work::Flows(_) | Work::Pattern(_) => reaches_all(rank),
        Work::Program(program) => program.ranks[rank].iter().try_for_each(|it| match it.action {
            Action::Send { to, .. } => reaches(rank, to as usize),
            Action::Exchange { .. } => reaches_all(rank),
            _ => Ok(()),
        }),
    })
}
