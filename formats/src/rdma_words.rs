//! The 64-bit words of RDMA: in frames, and in the queues that software shares with an interface.
//!
//! A request is a [`RequestWord`], an [`ExtentWord`], and the data of a put or a send, or the operand
//! and the comparand of an atomic. A reply is a [`ReplyWord`], and the data of a get or the old value.

use crate::rdma::{ADDRESS_BITS, HALF_BITS, PACKET_BITS, SEQ_BITS, SLOTS};
use crate::word::{Word, index_bits};

crate::record! {
    /// The first word of a request.
    RequestWord {
        /// The slot that waits for its reply.
        slot: Word,
        /// Its place among the packets from its source to its target.
        seq: Word,
        /// Its operation.
        op: Word,
        /// It begins a send.
        first: bool,
        /// It ends one.
        last: bool,
        /// The byte of its first word at which its data starts.
        lane: Word,
        /// Its bytes, less one.
        len: Word,
        /// The key of the region.
        key: Word,
        /// Zero.
        spare: bool,
    }
}

impl RequestWord {
    /// The widths of its fields.
    pub fn shape() -> Self {
        let [slot, seq, op, lane, len, key] =
            [index_bits(SLOTS), SEQ_BITS, 4, 3, PACKET_BITS, HALF_BITS].map(Word::zero);
        Self { slot, seq, op, first: false, last: false, lane, len, key, spare: false }
    }
}

crate::record! {
    /// The second.
    ExtentWord {
        /// Where its bytes lie in the region or the receive.
        offset: Word,
        /// The bytes from there to the end of its whole operation, so that all packets are refused alike.
        span: Word,
    }
}

impl ExtentWord {
    /// The widths of its fields.
    pub fn shape() -> Self {
        Self { offset: Word::zero(ADDRESS_BITS), span: Word::zero(ADDRESS_BITS) }
    }
}

crate::record! {
    /// The first word of a reply.
    ReplyWord {
        /// The request's slot.
        slot: Word,
        /// Its sequence number.
        seq: Word,
        /// How it has ended.
        status: Word,
        /// The byte of the next word at which the data starts.
        lane: Word,
        /// The request was a hello.
        is_hello: bool,
        /// The latest sequence number that the target had seen from its source.
        latest: Word,
        /// Zero.
        spare: Word,
    }
}

impl ReplyWord {
    /// The widths of its fields.
    pub fn shape() -> Self {
        let [slot, seq, status, lane, latest, spare] =
            [index_bits(SLOTS), SEQ_BITS, 3, 3, SEQ_BITS, 6].map(Word::zero);
        Self { slot, seq, status, lane, is_hello: false, latest, spare }
    }
}

crate::record! {
    /// The first word of an entry of the work queue. The others hold the local address and the offset,
    /// the length and the bytes of the later pieces or else the operand, and the comparand.
    WorkWord {
        /// Its operation.
        op: Word,
        /// Its flags.
        flags: Word,
        /// The position of its target.
        target: Word,
        /// The key of the region.
        key: Word,
        /// What its completion will carry.
        id: Word,
    }
}

impl WorkWord {
    /// The widths of its fields.
    pub fn shape() -> Self {
        let [op, flags, target, key, id] = [8, 8, HALF_BITS, HALF_BITS, HALF_BITS].map(Word::zero);
        Self { op, flags, target, key, id }
    }
}

crate::record! {
    /// An entry of the completion queue.
    CompletionWord {
        /// That of its operation.
        id: Word,
        /// How that has ended.
        status: Word,
        /// The completions so far, with this one.
        serial: Word,
        /// Zero.
        spare: Word,
    }
}

impl CompletionWord {
    /// The widths of its fields.
    pub fn shape() -> Self {
        let [id, status, serial, spare] = [HALF_BITS; 4].map(Word::zero);
        Self { id, status, serial, spare }
    }
}

crate::record! {
    /// The second word of an entry of the receive queue. The first holds its address and its size.
    ReceiptWord {
        /// The bytes of the message.
        bytes: Word,
        /// The position of its source.
        source: Word,
        /// 1, once the message is whole.
        is_filled: Word,
    }
}

impl ReceiptWord {
    /// The widths of its fields.
    pub fn shape() -> Self {
        let [bytes, source, is_filled] = [ADDRESS_BITS, HALF_BITS, HALF_BITS].map(Word::zero);
        Self { bytes, source, is_filled }
    }
}
