//! The management registers, their chain, and the AXI4-Lite port at its ends.

mod bridge;
mod counter;
mod endpoint;
mod ports;
mod registers;
mod table;

pub(crate) use bridge::Bridge;
pub use bridge::BridgePort;
pub(crate) use registers::Registers;

use crate::rtl::prelude::*;
use flitsmith_formats::ManagementParams;

record! {
    /// What passes along the chain in one cycle.
    Message {
        /// There is an access.
        valid: bool,
        /// Some router before this one has its alarm set. It is independent of the rest.
        alarm: bool,
        /// It is a write.
        writes: bool,
        /// The word within a router.
        word: Word,
        /// The router, or all ones for every router.
        router: Word,
        /// To be written, or the first value other than zero that has been read.
        data: Word,
    }
}

impl Message {
    pub(crate) fn shape(management: &ManagementParams) -> Self {
        let [word, router, data] =
            [management.word_bits(), management.router_bits(), 32].map(Word::zero);
        Self { valid: false, alarm: false, writes: false, word, router, data }
    }
}
