//! The codes of RDMA, and the records that pass between the parts of its interface.

use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{
    ADDRESS_BITS, HALF_BITS, HELLO, PACKET_BITS, RdmaParams, SEQ_BITS, SLOTS,
};
use flitsmith_formats::rdma::{op, status};

symbols! {
    /// The operations.
    Ops {
        put = op::PUT,
        get = op::GET,
        send = op::SEND,
        hello = HELLO,
        add = op::ADD,
        and = op::AND,
        or = op::OR,
        xor = op::XOR,
        min = op::MIN,
        max = op::MAX,
        compare_swap = op::COMPARE_SWAP,
    }
}

symbols! {
    /// A target's refusals.
    Refusals {
        bad_key = status::BAD_KEY,
        no_right = status::NO_RIGHT,
        out_of_bounds = status::OUT_OF_BOUNDS,
        misaligned = status::MISALIGNED,
        no_receive = status::NO_RECEIVE,
        remote_memory = status::REMOTE_MEMORY,
    }
}

symbols! {
    /// The faults that a source finds by itself.
    Faults {
        out_of_bounds = status::OUT_OF_BOUNDS,
        no_target = status::NO_TARGET,
        timeout = status::TIMEOUT,
        invalid = status::INVALID,
        local_memory = status::LOCAL_MEMORY,
    }
}

/// The width of a count of slots, which has a bit more than a slot's number.
pub(super) fn count_bits() -> usize {
    index_bits(SLOTS) + 1
}

record! {
    /// Bytes of memory to read or to write.
    Job {
        /// It is asked for, and stays so until it has ended.
        valid: bool,
        /// The first byte.
        address: Word,
        /// The bytes, less one.
        len: Word,
        /// For a write: the byte of the first word at which they start.
        lane: Word,
    }
}

impl Job {
    pub(super) fn shape() -> Self {
        let [address, len, lane] = [ADDRESS_BITS, PACKET_BITS, 3].map(Word::zero);
        Self { valid: false, address, len, lane }
    }
}

record! {
    /// A word of a frame, or of memory.
    Datum {
        /// There is one.
        valid: bool,
        /// It is the last.
        last: bool,
        /// It is damaged. From memory: it or one before it is.
        error: bool,
        /// Its bytes.
        data: Word,
    }
}

impl Datum {
    pub(super) fn shape() -> Self {
        Self { valid: false, last: false, error: false, data: Word::zero(64) }
    }
}

record! {
    /// How a write ends.
    Ending {
        /// It ends in this cycle.
        valid: bool,
        /// Its frame was cut or damaged, so some bytes were left out.
        is_spoilt: bool,
        /// The memory answered with an error.
        has_failed: bool,
    }
}

impl Ending {
    pub(super) const NONE: Self = Self { valid: false, is_spoilt: false, has_failed: false };
}

record! {
    /// A word for an outbox.
    Posting {
        /// There is one.
        valid: bool,
        /// It ends its frame.
        last: bool,
        /// It may leave, with all before it.
        commits: bool,
        /// It is dropped, with all that may not leave yet.
        aborts: bool,
        /// The endpoint that it is for.
        peer: Word,
        /// Its bytes.
        data: Word,
    }
}

impl Posting {
    pub(super) fn shape(sizes: &RdmaParams) -> Self {
        let [peer, data] = [sizes.sent.peer, 64].map(Word::zero);
        Self { valid: false, last: false, commits: false, aborts: false, peer, data }
    }
}

record! {
    /// What the sender needs of a packet.
    Order {
        /// Its operation.
        op: Word,
        /// Unless it is zero: the status with which it ends unsent.
        fault: Word,
        /// It begins a send.
        first: bool,
        /// It ends one.
        last: bool,
        /// Its data is `data`, and not in memory.
        is_inline: bool,
        /// The key of the region.
        key: Word,
        /// Where its bytes lie there.
        offset: Word,
        /// The bytes from there to the end of its operation.
        span: Word,
        /// Its data, or its operand.
        data: Word,
    }
}

impl Order {
    pub(super) fn shape() -> Self {
        let [op, fault, key, offset, span, data] =
            [4, 4, HALF_BITS, ADDRESS_BITS, ADDRESS_BITS, 64].map(Word::zero);
        Self { op, fault, first: false, last: false, is_inline: false, key, offset, span, data }
    }
}

record! {
    /// What both the sender and the collector need.
    Transfer {
        /// Its target.
        target: Word,
        /// Its sequence number.
        seq: Word,
        /// Where its bytes lie in local memory.
        local: Word,
        /// Its bytes, less one.
        len: Word,
        /// It is a hello.
        is_hello: bool,
        /// Its reply has bytes for local memory.
        to_memory: bool,
        /// Its reply has a word for a load from a window.
        to_register: bool,
    }
}

impl Transfer {
    pub(super) fn shape(sizes: &RdmaParams) -> Self {
        let [target, seq, local, len] =
            [sizes.sent.peer, SEQ_BITS, ADDRESS_BITS, PACKET_BITS].map(Word::zero);
        Self { target, seq, local, len, is_hello: false, to_memory: false, to_register: false }
    }
}

record! {
    /// What the retirer needs.
    Ticket {
        /// That of its operation.
        id: Word,
        /// It ends an operation of the work queue.
        completes: bool,
        /// It is an access to a window.
        is_short: bool,
        /// It is a hello.
        is_hello: bool,
    }
}

impl Ticket {
    pub(super) fn shape() -> Self {
        Self { id: Word::zero(HALF_BITS), completes: false, is_short: false, is_hello: false }
    }
}

record! {
    /// A packet that has no slot yet.
    Packet {
        /// It is offered, and stays so until it is taken.
        valid: bool,
        /// It waits until all before it have ended.
        is_fenced: bool,
        /// Its target, as software gave it.
        target: Word,
        /// Where its bytes lie in local memory.
        local: Word,
        /// Its bytes, less one.
        len: Word,
        /// Its reply has bytes for local memory.
        to_memory: bool,
        /// Its reply has a word for a load from a window.
        to_register: bool,
        /// What a compare-swap expects.
        compare: Word,
        /// For the sender.
        order: Order,
        /// For the retirer.
        ticket: Ticket,
    }
}

impl Packet {
    pub(super) fn shape() -> Self {
        let [target, local, len, compare] =
            [HALF_BITS, ADDRESS_BITS, PACKET_BITS, 64].map(Word::zero);
        let (order, ticket) = (Order::shape(), Ticket::shape());
        let [valid, is_fenced, to_memory, to_register] = [false; 4];
        Self {
            valid,
            is_fenced,
            target,
            local,
            len,
            to_memory,
            to_register,
            compare,
            order,
            ticket,
        }
    }
}

record! {
    /// The end of a packet.
    Verdict {
        /// It ends in this cycle.
        valid: bool,
        /// Its status.
        status: Word,
    }
}

impl Verdict {
    pub(super) fn shape() -> Self {
        Self { valid: false, status: Word::zero(4) }
    }
}

record! {
    /// Where one queue lies in memory.
    Ring {
        /// Its address.
        base: Word,
        /// Its entries, less one.
        mask: Word,
        /// Software's count: of the entries that it has posted, or of the completions that it has taken.
        count: Word,
    }
}

impl Ring {
    pub(super) fn shape() -> Self {
        let [base, mask, count] = [ADDRESS_BITS, HALF_BITS, HALF_BITS].map(Word::zero);
        Self { base, mask, count }
    }
}

record! {
    /// A write to the registers of one region.
    RegionWrite {
        /// It sets the region's address.
        base: bool,
        /// It sets its size.
        size: bool,
        /// It sets its key and its rights.
        key: bool,
        /// The region.
        index: Word,
        /// The address or the key, below the size.
        data: Word,
    }
}

impl RegionWrite {
    pub(super) fn shape() -> Self {
        let [index, data] = [index_bits(flitsmith_formats::rdma::REGIONS), 64].map(Word::zero);
        Self { base: false, size: false, key: false, index, data }
    }
}
