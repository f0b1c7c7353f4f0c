//! The input-queued router.

mod bank;
mod buffer;
mod column;
mod credit_return;
mod credits;
mod crossbar;
mod fetch;
mod free_list;
mod grant;
mod input;
mod lookahead;
mod output;
mod queue;
mod queue_arbiter;
mod records;
mod requester;
mod tap;
mod top;
mod transit_first;
mod watchdog;

pub(crate) use top::Router;
pub use top::StatusPort;
