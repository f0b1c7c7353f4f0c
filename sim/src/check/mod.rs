//! What checks a run, and works out its figures: the scoreboard, lockstep, and the report.

pub(crate) mod backlog;
mod details;
pub(crate) mod diagnosis;
pub(crate) mod edges;
pub(crate) mod lockstep;
mod recovery;
mod report;
pub(crate) mod scoreboard;
pub(crate) mod statistics;

pub use details::{Details, LinkLoad};
pub use diagnosis::Status;
pub use lockstep::Mismatch;
pub use recovery::Recovery;
pub use report::{ClassFigures, Report};
pub use scoreboard::Packets;
pub use statistics::Latency;
