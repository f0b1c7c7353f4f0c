//! The sizes, the codes and the registers of the RDMA interface.

use super::{BeatShape, BusShape, Memory, MemoryChoice};

/// The bytes of a word, on the interface's buses and in its frames.
pub const WORD_BYTES: usize = 8;
/// The most bytes that a packet carries, and the span that no burst leaves, as a power of two.
pub const PACKET_BITS: usize = 11;
/// The packets that an interface can have outstanding; a power of two.
pub const SLOTS: usize = 8;
/// The width of a sequence number.
pub const SEQ_BITS: usize = 24;
/// The regions that an interface can have; a power of two. The low bits of a key choose one.
pub const REGIONS: usize = 16;
/// The width of a key, and of the counts by which queues are indexed.
pub const HALF_BITS: usize = 16;
/// The width of an address, an offset and a length.
pub const ADDRESS_BITS: usize = 32;
/// How often a packet is sent again, each time after twice the wait.
pub const RETRIES: usize = 6;
/// The words that wait to be sent, in each message class.
pub const OUTBOX_WORDS: usize = 1_024;
/// The room that a frame needs there.
pub const FRAME_WORDS: usize = (1 << PACKET_BITS) / WORD_BYTES + 4;
/// The words that have arrived, likewise.
pub const INBOX_WORDS: usize = 4;
/// The bytes of an entry of the work queue, the completion queue and the receive queue.
pub const ENTRY_BYTES: [usize; 3] = [32, 8, 16];
/// The bytes of a window, as a power of two. The registers lie below the first.
pub const WINDOW_BITS: usize = 12;

/// The bus to an interface's memory.
pub const MEMORY_BUS: BusShape =
    BusShape { bytes: WORD_BYTES, address_bits: ADDRESS_BITS, id_bits: 1, len_bits: 8 };
/// The bus to its registers and windows.
pub const REGISTER_BUS: BusShape =
    BusShape { bytes: WORD_BYTES, address_bits: WINDOW_BITS + 2, id_bits: 0, len_bits: 0 };

macro_rules! codes {
    ($(#[$doc:meta])* $module:ident: $($name:ident $value:literal $about:literal)+) => {
        $(#[$doc])*
        pub mod $module {
            $(#[doc = $about] pub const $name: usize = $value;)+
            /// Each name, with its value and its meaning.
            pub const ALL: &[(&str, usize, &str)] = &[$((stringify!($name), $value, $about)),+];
        }
    };
}

codes! {
    /// The operations. Those from `ADD` on are atomic.
    op:
    PUT 1 "Copies local bytes to a region of the target."
    GET 2 "Copies bytes of a region of the target to local memory."
    SEND 3 "Copies local bytes to the target's next receive."
    ADD 8 "Adds the operand."
    AND 9 "Keeps the bits that the operand has."
    OR 10 "Sets the operand's bits."
    XOR 11 "Inverts the operand's bits."
    MIN 12 "Keeps the lesser, in two's complement."
    MAX 13 "Keeps the greater."
    SWAP 14 "Stores the operand."
    COMPARE_SWAP 15 "Stores the operand if the old value equals `compare`."
}

/// The request by which an interface learns where a target's sequence numbers stand.
pub const HELLO: usize = 4;

codes! {
    /// The flags of an operation.
    flag:
    FETCH 1 "An atomic writes the old value to the local address."
    WIDE 2 "An atomic is of 64 bits, and not 32."
    FENCE 4 "It starts only when all before it have ended."
    RELAXED 8 "In MODE: stores to the window may pass each other."
}

codes! {
    /// How an operation ends. Those below `NO_TARGET` are a target's answers.
    status:
    OK 0 "It is done."
    BAD_KEY 1 "The target has no region with that key."
    NO_RIGHT 2 "The region does not allow it."
    OUT_OF_BOUNDS 3 "It does not fit in the region or the receive, or its range wraps."
    MISALIGNED 4 "An atomic's address is no multiple of its size."
    NO_RECEIVE 5 "The target has posted no receive."
    REMOTE_MEMORY 6 "The target's memory answered with an error."
    NO_TARGET 8 "There is no such RDMA endpoint."
    TIMEOUT 9 "The target did not answer. It may have been done, or a part of it."
    INVALID 10 "It is no operation, has no bytes, its local range wraps, or it could not be read."
    LOCAL_MEMORY 11 "The local memory answered with an error."
}

codes! {
    /// What a region allows.
    right:
    READ 1 "Gets."
    WRITE 2 "Puts."
    ATOMIC 4 "Atomics."
}

codes! {
    /// The bits of `CONTROL`.
    control:
    PAUSE 1 "No further operation of the work queue starts."
    IRQ_ON_COMPLETION 2 "The interrupt is high while COMPLETION_HEAD differs from COMPLETED."
    IRQ_ON_RECEIVE 4 "The interrupt is high while RECEIVE_HEAD differs from RECEIVED."
}

codes! {
    /// The bits of `STATE`.
    state:
    IDLE 1 "Every operation that has started has ended."
    FULL 2 "The completion queue has no room for another, so no operation starts."
    SERVING 4 "A request from another endpoint is being served."
    LOST 8 "The memory has refused a completion, or the end of a receive."
}

codes! {
    /// The byte addresses of the registers. Those from `STATE` on can be read, and the others written.
    register:
    CONTROL 0x00 "The CONTROL bits."
    MASK 0x04 "The entries of each queue, less one; a power of two up to 32,768."
    WORK_BASE 0x08 "The address of the work queue, a multiple of 32."
    WORK_TAIL 0x0c "The entries that software has posted there, in 16 bits."
    COMPLETION_BASE 0x10 "The address of the completion queue, a multiple of 8."
    COMPLETION_HEAD 0x14 "The completions that software has taken."
    RECEIVE_BASE 0x18 "The address of the receive queue, a multiple of 16."
    RECEIVE_TAIL 0x1c "The receives that software has posted."
    PEER 0x20 "For the windows: the target, and above bit 16 the key."
    PAGE 0x24 "The offset in that region at which they start, a multiple of 4,096."
    MODE 0x28 "The atomic window's operation, and above bit 8 the flags."
    RECEIVE_HEAD 0x2c "The filled receives that software has seen."
    OPERAND 0x30 "64 bits: that window's operand."
    COMPARE 0x38 "64 bits: what its COMPARE_SWAP expects."
    STATE 0x40 "The STATE bits."
    SHORT_STATUS 0x44 "The status of the first access to a window that failed. A write clears it."
    COMPLETED 0x48 "The completions that have been written."
    RECEIVED 0x4c "The receives that have been filled."
    RESULT 0x50 "64 bits: what the last load from a window gave."
    REGION 0x100 "Each region has 16 bytes from here: its address, its size, and its key with its rights above bit 16."
    WINDOW 0x1000 "A store here is a put, and a load a get of the aligned 8 bytes."
    ATOMIC_WINDOW 0x2000 "A load here is an atomic, and gives the old value."
}

/// What all the RDMA interfaces of a fabric have in common.
#[derive(Clone, Debug)]
pub struct RdmaParams {
    /// By endpoint: it has one.
    pub peers: Vec<bool>,
    /// The beats that an interface gives to the fabric.
    pub sent: BeatShape,
    /// Those that it gets.
    pub received: BeatShape,
    /// The form of its large RAMs.
    pub memory: MemoryChoice,
}

impl RdmaParams {
    /// Whether its tables by peer are block RAM.
    pub fn has_block_tables(&self) -> bool {
        self.memory != MemoryChoice::Always(Memory::Lut)
    }

    /// Whether it may use LUT RAM.
    pub fn has_lut_ram(&self) -> bool {
        self.memory != MemoryChoice::Always(Memory::Block)
    }
}
