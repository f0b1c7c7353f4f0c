//! What runs on a fabric, as data. A [`JobFile`] lists jobs, and a job that ends is a [`Program`]: a
//! graph of sends, receives and delays. Nothing here knows a fabric, or runs anything.

mod chakra;
mod exchange;
mod flow_sizes;
mod goal;
mod htsim;
mod job;
mod job_file;
mod pattern;
mod program;
mod settings;

pub use exchange::{Algorithm, Collective, Exchange, Round};
pub use flow_sizes::FlowSizes;
pub use job::{Endpoints, Job, Work};
pub use job_file::JobFile;
pub use pattern::Pattern;
pub use program::{Action, Operation, Program, Successor};
pub use settings::{Settings, TimeUnit};
