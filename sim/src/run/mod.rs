//! The settings of one run.

mod experiment;
mod faults;
mod trace;

pub(crate) use experiment::{Experiment, Injection, NEVER};
pub use faults::Faults;
pub(crate) use faults::{Ends, Schedule};
pub use trace::Trace;

use flitsmith_base::{Error, within};
use flitsmith_jobs::JobFile;
use flitsmith_spec::BookSimClass;
use serde::{Serialize, Serializer};
use std::sync::Arc;

pub(crate) const MOST_CYCLES: u64 = 1_000_000_000;
/// A trace may be longer, because its idle cycles are skipped.
pub(crate) const MOST_TRACE_CYCLES: u64 = 1_000_000_000_000_000;
pub(crate) const MOST_PACKET_FLITS: u32 = 65_536;
const MOST_THREADS: usize = 1_024;

/// The traffic of a run and its length. Start from [`Run::default`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The traffic pattern, such as `uniform` or `shift:4`.
    pub traffic: String,
    /// Flits offered per endpoint per cycle.
    pub load: f64,
    /// The lengths of packets; each packet takes one of them at random.
    pub packet_flits: Vec<u32>,
    /// The mean number of packets that a source sends back to back to one destination.
    pub burst: f64,
    /// Packets that replace the pattern, the load, the lengths and the bursts.
    pub trace: Option<Trace>,
    /// Jobs that replace the pattern. They take the load, the lengths, the bursts and the share of
    /// ordered packets from here unless they have their own. If any is finite, the run lasts until all those end.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_jobs")]
    pub workload: Option<Arc<JobFile>>,
    /// The share of packets that ask adaptive routing for the in-order route.
    pub ordered: f64,
    /// The chance that a source pauses before a beat, and that a sink is not ready, in each cycle.
    pub stall: f64,
    /// By message class: the flits that it offers, in place of an equal share of `load`.
    pub class_loads: Vec<f64>,
    /// The last class sends requests. An endpoint answers each in class 0, and takes nothing more of the
    /// request's class until it has sent that reply.
    pub replies: bool,
    /// By message class: its traffic in a BookSim configuration.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<BookSimClass>,
    /// Endpoints' clocks by name, each as a multiple of the fabric's. The others run at the fabric's rate.
    pub clocks: Vec<(String, f64)>,
    /// See [`Faults`].
    pub faults: Faults,
    /// Cycles before the measurement.
    pub warmup: u64,
    /// Measured cycles.
    pub cycles: u64,
    /// While the figures have not settled, the run is repeated at three and at nine times its length.
    pub extends: bool,
    /// Fixes the traffic, and so every figure.
    pub seed: u64,
    /// The threads to use; all the cores if `None`. The figures do not depend on it.
    #[serde(skip)]
    pub threads: Option<usize>,
    /// The report is to have [`Records`](crate::Records) of the ports, the ranks and the messages.
    #[serde(skip)]
    pub keeps_records: bool,
    /// And of each packet, with its path.
    #[serde(skip)]
    pub keeps_packets: bool,
    /// The share of packets that are sent to an endpoint that does not exist.
    #[serde(skip)]
    pub(crate) strays: f64,
    /// The host reads and writes registers at random.
    #[serde(skip)]
    pub(crate) probes: bool,
    /// It is one of many that share the threads, and takes none of its own.
    #[serde(skip)]
    pub(crate) is_nested: bool,
}

fn serialize_jobs<S: Serializer>(
    jobs: &Option<Arc<JobFile>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    jobs.as_deref().serialize(serializer)
}

impl Default for Run {
    fn default() -> Self {
        Self {
            traffic: "uniform".into(),
            load: 0.2,
            packet_flits: vec![4],
            burst: 1.0,
            trace: None,
            workload: None,
            keeps_records: false,
            keeps_packets: false,
            ordered: 0.0,
            stall: 0.0,
            class_loads: Vec::new(),
            replies: false,
            classes: Vec::new(),
            clocks: Vec::new(),
            extends: false,
            warmup: 1_000,
            cycles: 5_000,
            seed: 1,
            threads: None,
            strays: 0.0,
            probes: false,
            is_nested: false,
            faults: Faults::default(),
        }
    }
}

impl Run {
    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        within("load", self.load, 0.0..=1.0)?;
        self.faults.check()?;
        if self.workload.is_some() && (self.trace.is_some() || self.replies) {
            let problem = "a ‹workload› cannot have a ‹trace› or ‹replies›";
            return Err(Error::input(problem, "leave those out"));
        }
        self.class_loads.iter().try_for_each(|&load| within("class_loads", load, 0.0..=1.0))?;
        within("burst", self.burst, 1.0..=1e6)?;
        within("ordered", self.ordered, 0.0..=1.0)?;
        within("stall", self.stall, 0.0..=0.9)?;
        within("warmup", self.warmup, 0..=MOST_CYCLES)?;
        within(
            "cycles",
            self.cycles,
            1..=if self.skips_idle_cycles() { MOST_TRACE_CYCLES } else { MOST_CYCLES },
        )?;
        self.clocks.iter().try_for_each(|(_, ratio)| within("clock", *ratio, 0.001..=1e3))?;
        within("threads", self.threads.unwrap_or(1), 1..=MOST_THREADS)?;
        let none = self.packet_flits.is_empty().then_some(&0);
        let mut lengths = self.packet_flits.iter().chain(none);
        lengths.try_for_each(|&flits| within("packet_flits", flits, 1..=MOST_PACKET_FLITS))
    }

    fn skips_idle_cycles(&self) -> bool {
        self.trace.is_some() && !self.faults.touches_wires()
    }

    /// What each of so many message classes offers.
    pub(crate) fn loads(&self, classes: usize) -> Result<Vec<f64>, Error> {
        let share = |class: usize| {
            if self.classes.len() == classes && !self.replies {
                self.load * self.classes[class].share
            } else if self.replies {
                self.load * f64::from(class + 1 == classes)
            } else {
                self.load / classes as f64
            }
        };
        match self.class_loads.len() {
            0 => Ok((0..classes).map(share).collect()),
            given if given == classes => Ok(self.class_loads.clone()),
            given => Err(Error::input(
                format!(
                    "‹class_loads› has {given} loads, and `router.message_classes` is {classes}"
                ),
                "give one load for each class",
            )),
        }
    }

    /// Does `work` with this run's number of threads.
    pub fn on_threads<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        if self.is_nested {
            return work();
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        let refuse =
            |error| Error::input(format!("cannot start threads: {error}"), "lower ‹threads›");
        pool.map_err(refuse)?.install(work)
    }
}
