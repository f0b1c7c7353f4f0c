//! The input-queued router.

mod buffer;
mod credits;
mod crossbar;
mod free_list;
mod grant;
mod input;
mod output;
mod queue;
mod queue_arbiter;
mod records;
mod staged_requester;
mod top;
mod transit_first;
mod watchdog;

pub(crate) use top::Router;
pub use top::StatusPort;
