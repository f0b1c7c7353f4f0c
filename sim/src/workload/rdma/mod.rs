//! Runs RDMA operations between endpoints, and checks each against a plain model of the memories.

mod carrier;
mod draw;
mod driver;
mod figures;
mod gearbox;
mod memory;
mod node;
mod pages;
mod plain;
mod program;

pub(crate) use carrier::{Carrier, News};
pub use figures::RdmaReport;
pub(crate) use program::Program;

use flitsmith_base::{Error, one_of, within};
use serde::Serialize;

/// What a run is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Put,
    Get,
    Send,
    /// On one word of each target.
    FetchAdd,
    CompareSwap,
    /// The first three at random, log-uniform in size, at any alignment and with gather lists.
    Mixed,
    /// Those, every atomic, the short path, and requests that must be refused.
    All,
}

const KINDS: [(&str, Kind); 7] = [
    ("put", Kind::Put),
    ("get", Kind::Get),
    ("send", Kind::Send),
    ("fetch-add", Kind::FetchAdd),
    ("compare-swap", Kind::CompareSwap),
    ("mixed", Kind::Mixed),
    ("all", Kind::All),
];
const MOST_BYTES: u64 = 1 << 22;

/// The operations of a run of RDMA. Start from [`Rdma::default`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rdma {
    /// `put`, `get`, `send`, `fetch-add`, `compare-swap`, `mixed` or `all`.
    pub op: String,
    /// The size of each; for `mixed` and `all`, the largest.
    pub bytes: u64,
    /// How many each sender does.
    pub count: u64,
    /// How many each has posted at once.
    pub in_flight: u64,
    /// Small operations go through the work queue too, and not by the short path.
    pub queued: bool,
}

impl Default for Rdma {
    fn default() -> Self {
        Self { op: "put".into(), bytes: 8, count: 100, in_flight: 1, queued: false }
    }
}

impl Rdma {
    /// The run with which `verify` tries the interfaces.
    pub(crate) fn stress() -> Self {
        Self { op: "all".into(), bytes: 5_000, count: 100, in_flight: 4, queued: false }
    }

    fn kind(&self) -> Result<Kind, Error> {
        let name = self.op.trim().to_lowercase().replace('_', "-");
        let unknown = || {
            let fix = format!("give {}", one_of(&name, KINDS.map(|it| it.0)));
            Error::input(format!("‹op› cannot be {:?}", self.op), fix)
        };
        KINDS.iter().find(|it| it.0 == name).map(|it| it.1).ok_or_else(unknown)
    }

    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        within("bytes", self.bytes, 1..=MOST_BYTES)?;
        within("count", self.count, 1..=10_000_000)?;
        within("in_flight", self.in_flight, 1..=16)?;
        match self.kind()? {
            Kind::FetchAdd | Kind::CompareSwap if ![4, 8].contains(&self.bytes) => {
                Err(Error::input(
                    format!("an atomic cannot have {} bytes", self.bytes),
                    "give 4 or 8 as ‹bytes›",
                ))
            }
            _ => Ok(()),
        }
    }
}
