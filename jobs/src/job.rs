//! One job: what it does, and where.

use crate::flow_sizes::FlowSizes;
use crate::pattern::Pattern;
use crate::program::Program;
use flitsmith_base::{Error, Source};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

/// What a job does.
#[derive(Clone, Debug)]
pub enum Work {
    /// Packets in the pattern of this name, for as long as the run lasts.
    Traffic(String),
    /// Messages between random endpoints, for as long as the run lasts.
    Flows(FlowSizes),
    /// A program from a file.
    Program(Arc<Program>),
    /// A built-in program.
    Pattern(Pattern),
}

/// Which endpoints a job has.
#[derive(Clone, Debug)]
pub enum Endpoints {
    /// These, in this order.
    Listed(Vec<RangeInclusive<usize>>),
    /// Some that no other job has; all of the fabric's if there is no count.
    Placed {
        /// How many.
        count: Option<usize>,
        /// They are drawn at random, and are not the lowest.
        is_random: bool,
    },
}

/// A job. Where it has `None`, the run's own setting holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// What results call it.
    pub name: String,
    /// See [`Endpoints`].
    pub endpoints: Endpoints,
    /// See [`Work`].
    pub work: Work,
    /// Flits offered per endpoint per cycle, if it is not finite.
    pub load: Option<f64>,
    /// The lengths of its packets. Messages are cut into the longest.
    pub packet_flits: Option<Vec<u32>>,
    /// The cycle in which its program starts.
    pub start_cycle: u64,
    /// Its message class.
    pub class: usize,
    /// The share of its packets or messages that ask for the in-order route.
    pub ordered: Option<f64>,
    /// It is there to disturb the others, whose figures are compared with those of a run in which it is silent.
    pub is_congestor: bool,
    /// Where its keys were written.
    pub(crate) places: Vec<(&'static str, Arc<Source>, Range<usize>)>,
}

impl Job {
    /// Whether it comes to an end by itself.
    pub fn is_finite(&self) -> bool {
        matches!(self.work, Work::Program(_) | Work::Pattern(_))
    }

    /// `error`, at the value of `key` or else at the job.
    pub fn locate(&self, key: &str, error: Error) -> Error {
        match self.places.iter().find(|(own, ..)| *own == key).or(self.places.first()) {
            Some((_, source, span)) => error.at(source, span.clone()),
            None => error,
        }
    }
}

impl Work {
    /// How many ranks it must have, if it says.
    pub fn ranks(&self) -> Option<usize> {
        match self {
            Self::Program(program) => Some(program.ranks.len()),
            Self::Pattern(pattern) => pattern.ranks(),
            Self::Traffic(_) | Self::Flows(_) => None,
        }
    }
}
