//! The codes and sizes of the collective engine.

use super::{FabricParams, NodeParams};
use crate::word::index_bits;

/// The name of each operation, by its code.
pub const OPS: [&str; 10] =
    ["barrier", "broadcast", "sum", "min", "max", "minloc", "maxloc", "and", "or", "xor"];
/// The name of each type, by its code. Bit 0 of a code says 64 bits, bit 1 unsigned, bit 2 floating.
pub const TYPES: [&str; 6] = ["i32", "i64", "u32", "u64", "f32", "f64"];
/// The name of each bit of a status.
pub const STATUSES: [&str; 7] =
    ["mismatch", "timeout", "unsupported", "overflow", "invalid", "inexact", "damaged"];

/// The codes of [`OPS`].
#[allow(missing_docs)]
pub mod op {
    pub const BARRIER: u8 = 0;
    pub const BROADCAST: u8 = 1;
    pub const SUM: u8 = 2;
    pub const MIN: u8 = 3;
    pub const MAX: u8 = 4;
    pub const MINLOC: u8 = 5;
    pub const MAXLOC: u8 = 6;
    pub const AND: u8 = 7;
    pub const OR: u8 = 8;
    pub const XOR: u8 = 9;
}

/// The masks of [`STATUSES`].
#[allow(missing_docs)]
pub mod status {
    pub const MISMATCH: u8 = 1;
    pub const TIMEOUT: u8 = 2;
    pub const UNSUPPORTED: u8 = 4;
    pub const OVERFLOW: u8 = 8;
    pub const INVALID: u8 = 16;
    pub const INEXACT: u8 = 32;
    pub const DAMAGED: u8 = 64;
    /// Those that end an operation and restart its tree.
    pub const FAULTS: u8 = MISMATCH | TIMEOUT | UNSUPPORTED;
}

/// The most trees that a fabric has.
pub const MOST_TREES: usize = 16;
/// The operations that a member can have in flight on a tree.
pub const WINDOW: usize = 8;
/// The width of the number that tells the words after a restart from those before.
pub const ERA_BITS: usize = 3;
/// In each period the engine starts nothing for two cycles, so that ordinary traffic gets a turn.
pub const REST_PERIOD: usize = 32;
/// The cycles from taking a result until it is on the links.
pub const FALL_CYCLES: usize = 4;
/// The cycles that a floating-point addition takes.
pub const FLOAT_CYCLES: usize = 3;

/// Whether an operation has a meaning for a type.
pub fn is_defined(op: u8, datatype: u8) -> bool {
    usize::from(op) < OPS.len()
        && usize::from(datatype) < TYPES.len()
        && (datatype < 4 || op <= op::MAX)
}

/// The sizes of the collective engine.
#[derive(Clone, Copy, Debug)]
pub struct CollectiveParams {
    /// How many trees it holds.
    pub trees: usize,
    /// A bit for each code of an operation that is built.
    pub ops: u16,
    /// The same for types.
    pub types: u8,
    /// The depth of each of its queues; a power of two.
    pub buffer_flits: usize,
    /// The cycles between two ticks of the clock by which routers wait for their children.
    pub timeout: usize,
    /// The routers of the fabric.
    pub routers: usize,
    /// The most ports that one has.
    pub radix: usize,
    /// Trees are registers.
    pub is_writable: bool,
}

impl CollectiveParams {
    /// Whether a pair is built. A barrier and a broadcast ignore the type.
    pub fn has(&self, op: u8, datatype: u8) -> bool {
        op <= op::BROADCAST
            || (is_defined(op, datatype)
                && self.ops >> op & 1 == 1
                && self.types >> datatype & 1 == 1)
    }

    /// Whether one of `ops` is built for one of `types`.
    pub fn has_any(&self, ops: &[u8], types: std::ops::Range<u8>) -> bool {
        types.into_iter().any(|datatype| ops.iter().any(|&op| self.has(op, datatype)))
    }

    /// The width of a word.
    pub fn value_bits(&self) -> usize {
        if self.types & 0b10_1010 != 0 { 64 } else { 32 }
    }

    /// Whether `minloc` or `maxloc` is built.
    pub fn locates(&self) -> bool {
        self.has_any(&[op::MINLOC, op::MAXLOC], 0..4)
    }

    /// The width of what goes beside a word: an endpoint's number, or the top of an integer sum.
    pub fn index_bits(&self, fabric: &FabricParams) -> usize {
        if self.locates() || self.has_any(&[op::SUM], 0..4) { fabric.id_bits() } else { 0 }
    }

    /// The width of a running total of the words that have left a queue.
    pub fn total_bits(&self) -> usize {
        index_bits(self.buffer_flits) + 1
    }

    /// The width of the ticks that a router waits: twice its height in the tree.
    pub fn patience_bits(&self) -> usize {
        index_bits(2 * self.routers + 1)
    }

    /// The cycles that one level of combining takes.
    pub fn level_cycles(&self) -> usize {
        if self.has_any(&[op::SUM], 4..6) { FLOAT_CYCLES } else { 1 }
    }

    /// The levels of combining in a router with `radix` ports.
    pub fn levels(radix: usize) -> usize {
        index_bits(radix).max(3)
    }

    /// The cycles from taking words until they are combined and on a link; more than [`FALL_CYCLES`].
    pub fn depth(&self, radix: usize) -> usize {
        2 + Self::levels(radix) * self.level_cycles()
    }

    /// The width of a router's part of a tree: its children, its parent, and its patience.
    pub fn branch_bits(&self, node: &NodeParams) -> usize {
        2 * node.radix() + self.patience_bits()
    }

    /// The registers that each tree takes in a router, if they are writable.
    pub fn branch_words(&self) -> usize {
        if self.is_writable { (2 * self.radix + self.patience_bits()).div_ceil(32) } else { 0 }
    }
}

impl FabricParams {
    /// How many trees the fabric holds.
    pub fn trees(&self) -> usize {
        self.collective.map_or(0, |collective| collective.trees)
    }

    /// The width of a status. Only ECC can find a word damaged.
    pub fn status_bits(&self) -> usize {
        STATUSES.len() - usize::from(!self.router.ecc)
    }

    /// The width of the running totals of all the trees, as a link carries them.
    pub fn freed_bits(&self) -> usize {
        self.collective.map_or(0, |collective| collective.trees * collective.total_bits())
    }
}
