//! Links, and their optional layer for retry, bring-up and loss.

mod control;
mod credit_recovery;
mod credit_totals;
mod end;
mod fec;
mod layer;
mod receiver;
mod sender;
mod serial;
mod sideband;

pub use end::CablePort;
pub(crate) use end::{Cable, LinkEnd};
pub(crate) use layer::LinkStatus;
pub(crate) use receiver::Receiver;
pub(crate) use sender::Sender;
pub(crate) use serial::Serial;
pub use serial::SerialPort;
pub(crate) use sideband::SidebandPort;
