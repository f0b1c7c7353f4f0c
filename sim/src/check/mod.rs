//! What checks a run, and works out its figures: the scoreboard, lockstep, and the report.

pub(crate) mod backlog;
pub(crate) mod buses;
mod cables;
mod details;
pub(crate) mod diagnosis;
pub(crate) mod edges;
pub(crate) mod envelope;
mod job_figures;
pub(crate) mod lockstep;
pub(crate) mod records;
mod recovery;
mod report;
pub(crate) mod scoreboard;
pub(crate) mod statistics;

pub use cables::{Soak, soak};
pub use details::{Details, LinkLoad};
pub use diagnosis::Status;
pub(crate) use job_figures::JobsOutcome;
pub use job_figures::{Impact, JobFigures, Messages, SizeFigures, Slowdown, WaitingRank};
pub use lockstep::Mismatch;
pub use records::{PortHistory, Records, Series, Timeline};
pub use recovery::Recovery;
pub use report::{ClassFigures, Report};
pub use scoreboard::Packets;
pub use statistics::Latency;
