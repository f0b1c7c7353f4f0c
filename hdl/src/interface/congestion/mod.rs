//! Congestion control: the two halves of it that stand between a stream and its adapters.

mod flow;
mod monitor;
mod pacer;
mod scheduler;

pub(super) use pacer::Pacer;
pub(super) use scheduler::Scheduler;

use crate::rtl::prelude::*;
use flitsmith_formats::{CongestionParams, FabricParams, verdict};

record! {
    /// What a destination tells one source.
    Notice {
        /// There is a notice.
        valid: bool,
        /// The number of the endpoint at the other end.
        peer: Word,
        /// 15 to double the window, 14 to keep it, and else the level of a grant.
        verdict: Word,
        /// The cycles until that grant may be used.
        delay: Word,
    }
}

impl Notice {
    fn shape(fabric: &FabricParams, sizes: &CongestionParams) -> Self {
        let [peer, verdict, delay] =
            [fabric.id_bits(), verdict::BITS, sizes.delay_bits()].map(Word::zero);
        Self { valid: false, peer, verdict, delay }
    }
}
