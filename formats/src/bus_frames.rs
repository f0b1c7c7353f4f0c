//! The frames of memory-mapped transactions.
//!
//! A request is a header, and for a write its beats. The header is cut into words, each of which fills
//! `tdata` and `tkeep` above a bit that says that another word follows. The highest word goes first,
//! and all but the lowest are left out if they are zero. A reply is a frame of one flit for each beat.

use crate::params::BusParams;
use crate::record::Value;
use crate::word::{Word, index_bits};

crate::record! {
    /// What a request says. The fields that are most often zero are the highest.
    RequestHeader {
        /// It is a write.
        writes: bool,
        /// Its beats, less one.
        len: Word,
        /// AXI's `prot`.
        prot: Word,
        /// AXI's `cache`.
        cache: Word,
        /// The low bits of its address.
        offset: Word,
        /// How much its `size` is below that of a whole flit.
        shrink: Word,
        /// Its `burst`, with the low bit inverted so that INCR is zero.
        mode: Word,
        /// It is an exclusive access.
        lock: Word,
        /// The ID of an exclusive access, or else zero.
        id: Word,
    }
}

impl RequestHeader {
    /// The widths of its fields.
    pub fn shape(buses: &BusParams) -> Self {
        let only = |is_there: bool, width| Word::zero(if is_there { width } else { 0 });
        let sizes = index_bits(buses.sent.bytes) + 1;
        Self {
            writes: false,
            len: Word::zero(buses.len_bits),
            prot: Word::zero(3),
            cache: only(buses.id_bits.is_some(), 4),
            offset: Word::zero(buses.offset_bits),
            shrink: only(buses.has_narrow_beats, index_bits(sizes)),
            mode: only(buses.len_bits > 0, 2),
            lock: only(buses.id_bits.is_some(), 1),
            id: Word::zero(buses.id_bits.unwrap_or(0)),
        }
    }

    /// The beats of the buffer in which a request is checked: room for the longest, and for a few short ones.
    pub fn screened_beats(buses: &BusParams) -> usize {
        (Self::words(buses) + (1 << buses.len_bits)).next_power_of_two().max(2 * buses.transactions)
    }

    /// The words that it is cut into.
    pub fn words(buses: &BusParams) -> usize {
        Self::shape(buses).bits().div_ceil(buses.word_bits())
    }
}

crate::record! {
    /// What a reply has in `tkeep`.
    ReplyMarks {
        /// It answers a write.
        writes: bool,
        /// AXI's `resp`.
        resp: Word,
    }
}

impl ReplyMarks {
    /// The widths of its fields.
    pub fn shape() -> Self {
        Self { writes: false, resp: Word::zero(2) }
    }
}
