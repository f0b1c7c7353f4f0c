//! The RDMA interface.
//!
//! Work passes from the fetcher or the registers to the admitter, which gives each packet a slot. The
//! sender makes frames of slots, the collector takes their replies, and the retirer frees them in order.
//! The responder serves other endpoints. All share one reader and one writer of memory.

mod admitter;
mod atomic;
mod bursts;
mod collector;
mod fetcher;
mod history;
mod inbox;
mod outbox;
mod reader;
mod records;
mod regions;
mod registers;
mod responder;
mod retirer;
mod sender;
mod slots;
mod table;
mod top;
mod writer;

pub(crate) use top::Rdma;
pub use top::RdmaPort;
