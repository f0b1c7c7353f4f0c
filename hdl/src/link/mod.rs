//! Links, and their optional layer for retry, bring-up and loss.

mod control;
mod credit_recovery;
mod credit_totals;
mod end;
mod fec;
mod framer;
mod layer;
mod packet;
mod phy;
mod receiver;
mod sender;

mod sideband;
mod symbol_pacer;

pub use end::CablePort;
pub(crate) use end::{Cable, LinkEnd};
pub(crate) use layer::LinkStatus;
pub(crate) use phy::{BenchEnd, Phy};
pub use phy::{BenchPort, PhyPort};
pub(crate) use receiver::Receiver;
pub(crate) use sender::Sender;

pub(crate) use sideband::SidebandPort;
