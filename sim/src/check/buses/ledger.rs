//! What the managers and the subordinates of the bench agree on, without knowing the fabric.

use crate::engine::bits::mix;
use flitsmith_formats::{PAGE_BITS, Window};
use rustc_hash::FxHashMap;

/// What every subordinate gives for a read of this address.
pub(super) fn byte_at(address: u64) -> u8 {
    mix(address) as u8
}

/// Whether the subordinate answers SLVERR here, as it does in one page of eight.
pub(super) fn is_refused(window: Window, address: u64) -> bool {
    window.size > 1 << PAGE_BITS && mix(address >> PAGE_BITS).is_multiple_of(8)
}

/// Follows each byte of each write, by its address and value.
#[derive(Default)]
pub(super) struct Ledger {
    asked: FxHashMap<(u64, u8), usize>,
    done: FxHashMap<(u64, u8), usize>,
    /// A fault has come since the fabric was last quiet, so any transaction may end with SLVERR.
    pub is_disturbed: bool,
}

fn take(counts: &mut FxHashMap<(u64, u8), usize>, byte: (u64, u8)) -> bool {
    counts.get_mut(&byte).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}

impl Ledger {
    pub fn ask(&mut self, byte: (u64, u8)) {
        *self.asked.entry(byte).or_default() += 1;
    }

    /// A subordinate writes a byte.
    pub fn write(&mut self, byte: (u64, u8)) -> Result<(), String> {
        *self.done.entry(byte).or_default() += 1;
        let fault =
            || format!("{:#04x} was written to {:#x}, which no manager asked for", byte.1, byte.0);
        take(&mut self.asked, byte).then_some(()).ok_or_else(fault)
    }

    /// A manager is told that a byte was written.
    pub fn confirm(&mut self, byte: (u64, u8)) -> Result<(), String> {
        let fault = || format!("a write to {:#x} ended well, and was not done", byte.0);
        take(&mut self.done, byte).then_some(()).ok_or_else(fault)
    }
}
