//! The stages that fit a user's stream to the fabric's: widths, clocks, and whole frames.
//!
//! Each takes beats at `from` and gives them at `to`. A beat moves when it is valid and its side is
//! ready. No `from_ready` depends on `from`. `to` comes from registers, except in the two stages that
//! only rearrange `tuser`.

mod beat_queue;
mod crossing;
mod frame_store;
mod narrower;
mod receive_buffer;
mod user_lanes;
mod widener;

pub(crate) use crossing::Crossing;
pub(crate) use frame_store::FrameStore;
pub(crate) use narrower::Narrower;
pub(crate) use receive_buffer::ReceiveBuffer;
pub(crate) use user_lanes::{UserMerger, UserSpreader};
pub(crate) use widener::Widener;

use crate::params::edge::BeatShape;
use crate::rtl::prelude::*;

record! {
    /// One beat of an AXI4-Stream.
    Beat {
        valid: bool,
        last: bool,
        ordered: Word,
        error: Word,
        /// `tdest` or `tid`.
        peer: Word,
        user: Word,
        keep: Word,
        data: Word,
    }
}

impl Beat {
    fn shape(shape @ BeatShape { bytes, peer, ordered, error, user, .. }: BeatShape) -> Self {
        let [ordered, error, peer, user, keep, data] =
            [ordered, error, peer, user * shape.lanes(), bytes, 8 * bytes].map(Word::zero);
        Self { valid: false, last: false, ordered, error, peer, user, keep, data }
    }
}
