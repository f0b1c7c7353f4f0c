//! Why a network cannot be built or routed.

use std::ops::Range;

/// Where in the user's input a problem lies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// In the topology as a whole.
    Topology,
    /// In the value of this spec key, by its dotted name.
    Key(&'static str),
    /// In these bytes of an imported file.
    Text(Range<usize>),
}

/// A problem with a network, and how to put it right.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{problem}")]
#[non_exhaustive]
pub struct NetError {
    /// What is wrong.
    pub problem: String,
    /// What to do about it.
    pub fix: String,
    /// Where it is.
    pub place: Place,
}

impl NetError {
    /// A problem with the topology as a whole.
    pub fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { problem: problem.into(), fix: fix.into(), place: Place::Topology }
    }

    /// The same problem, at `place`.
    pub fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }
}
