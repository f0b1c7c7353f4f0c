//! The management registers, their chain, and the AXI4-Lite port at its ends.

mod bridge;
mod counter;
mod endpoint;
mod ports;
mod registers;
mod table;

pub(crate) use bridge::Bridge;
pub(crate) use registers::Registers;

use crate::ManagementParams;
use crate::rtl::prelude::*;

record! {
    /// What passes along the chain in one cycle.
    Message {
        valid: bool,
        /// Some router before this one has its alarm set. It is independent of the rest.
        alarm: bool,
        writes: bool,
        word: Word,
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
