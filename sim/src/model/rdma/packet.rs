//! A packet, from when it is offered until its slot is freed.

use flitsmith_formats::rdma::{HELLO, op};

/// Who waits for a packet's end.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Owner {
    /// An operation of the work queue that has more packets.
    #[default]
    Operation,
    /// One that it ends, with this id.
    Completion(u32),
    Store,
    Load,
    Hello,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Packet {
    pub owner: Owner,
    pub op: usize,
    /// Unless it is zero: the status with which it ends unsent.
    pub fault: usize,
    pub is_fenced: bool,
    /// It begins a send, and ends one.
    pub first: bool,
    pub last: bool,
    /// The data of its reply goes to memory.
    pub fetches: bool,
    pub target: u32,
    pub key: u32,
    pub seq: u32,
    pub local: u32,
    pub bytes: u32,
    pub offset: u32,
    pub span: u32,
    pub data: u64,
    pub compare: u64,
}

pub(super) fn is_atomic(op: usize) -> bool {
    op >= op::ADD
}

impl Packet {
    /// Whether no other may be outstanding beside it.
    pub fn is_alone(&self) -> bool {
        self.first
            || self.last
            || is_atomic(self.op)
            || [Owner::Load, Owner::Hello].contains(&self.owner)
    }

    pub fn reads_memory(&self) -> bool {
        [op::PUT, op::SEND].contains(&self.op) && self.owner != Owner::Store
    }

    /// The hello that goes before it.
    pub fn greeting(self) -> Self {
        Self { owner: Owner::Hello, op: HELLO, fetches: false, ..self }
    }
}
