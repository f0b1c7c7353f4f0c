//! The stages that fit a user's stream to the fabric's: widths, clocks, and whole frames.
//!
//! Each takes beats at `from` and gives them at `to`. A beat moves when it is valid and its side is
//! ready. No `from_ready` depends on `from`. `to` comes from registers, except in the stages that
//! only rearrange `tuser`, change an endpoint's number or discard frames.

mod beat_queue;
mod crossing;
mod drain;
mod frame_store;
mod narrower;
mod receive_buffer;
mod renumberer;
mod user_lanes;
mod widener;

pub(super) use beat_queue::BeatQueue;
pub(crate) use crossing::Crossing;
pub(crate) use drain::Drain;
pub(crate) use frame_store::FrameStore;
pub(crate) use narrower::Narrower;
pub(crate) use receive_buffer::ReceiveBuffer;
pub(crate) use renumberer::Renumberer;
pub(crate) use user_lanes::{UserMerger, UserSpreader};
pub(crate) use widener::Widener;

use crate::rtl::prelude::*;
use flitsmith_formats::{BeatShape, FabricParams, Flit};

record! {
    /// One beat of an AXI4-Stream.
    Beat {
        /// A beat is offered.
        valid: bool,
        /// It ends its frame.
        last: bool,
        /// Its frame must keep in order with its flow.
        ordered: Word,
        /// It is damaged, or closes a frame that was cut.
        error: Word,
        /// Its `tdest` on the way into the fabric, or its `tid` on the way out.
        peer: Word,
        /// Its `tuser`.
        user: Word,
        /// A bit for each of its bytes that counts.
        keep: Word,
        /// Its bytes, the first in the lowest bits.
        data: Word,
    }
}

flitsmith_formats::field_names! {
    /// The ports of the stages. A crossing has `writer` and `reader` in place of `clock`.
    StagePort: clock, writer, reader, from, from_ready, to, to_ready, oversize
}

flitsmith_formats::field_names! {
    /// The fields of a beat.
    BeatField: valid, last, ordered, error, peer, user, keep, data
}

impl Beat {
    /// The widths of its fields where it enters an ingress.
    pub(super) fn inbound(fabric: &FabricParams) -> Self {
        let Flit { header, user, keep, data, .. } = Flit::shape(fabric);
        let error = Word::zero(fabric.sources_flag_errors.into());
        Self {
            valid: false,
            last: false,
            ordered: header.ordered,
            error,
            peer: header.src,
            user,
            keep,
            data,
        }
    }

    pub(super) fn shape(
        shape @ BeatShape { bytes, peer, ordered, error, user, .. }: BeatShape,
    ) -> Self {
        let [ordered, error, peer, user, keep, data] =
            [ordered, error, peer, user * shape.lanes(), bytes, 8 * bytes].map(Word::zero);
        Self { valid: false, last: false, ordered, error, peer, user, keep, data }
    }
}
