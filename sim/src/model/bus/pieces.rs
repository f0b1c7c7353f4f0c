//! The addresses of a burst, by the formulas of the AXI specification.

use super::Command;
use flitsmith_formats::{BusShape, RUN_BITS, burst};
use std::collections::VecDeque;

/// The address of each beat.
pub(crate) fn beat_addresses(command: &Command) -> impl Iterator<Item = u64> + use<> {
    let Command { address, len, size, burst: kind, .. } = *command;
    let (aligned, total) = (address >> size << size, (len as u64 + 1) << size);
    (0..=len as u64).map(move |beat| match kind {
        _ if beat == 0 => address,
        burst::FIXED => address,
        burst::WRAP => address / total * total + (aligned + (beat << size)) % total,
        _ => aligned + (beat << size),
    })
}

/// As much of a beat as another bus takes at once.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub id: u64,
    pub address: u64,
    pub ends_beat: bool,
    pub ends_burst: bool,
    /// The burst of the other bus that it ends, if it ends one.
    pub run: Option<Command>,
}

impl Piece {
    /// Where its bytes begin on the wider of two buses.
    pub fn lane(&self, narrow: BusShape, wide: BusShape) -> usize {
        self.address as usize % wide.bytes / narrow.bytes * narrow.bytes
    }
}

/// The pieces of a burst on the bus `to`.
pub(super) fn pieces(command: &Command, to: BusShape) -> VecDeque<Piece> {
    let (size, longest) = (command.size.min(to.size()), 1 << to.len_bits.min(RUN_BITS));
    let (mut all, mut run) = (VecDeque::new(), Vec::new());
    for (beat, first) in beat_addresses(command).enumerate() {
        let count = ((first | ((1 << command.size) - 1)) >> size) - (first >> size) + 1;
        for index in 0..count {
            let address = if index == 0 { first } else { ((first >> size) + index) << size };
            let ends_beat = index + 1 == count;
            let ends_burst = ends_beat && beat == command.len;
            run.push(address);
            let ends_run =
                ends_burst || run.len() == longest || (ends_beat && command.burst != burst::INCR);
            let lock = command.lock && ends_burst && run.len() == all.len() + 1;
            let whole = Command { address: run[0], len: run.len() - 1, size, lock, ..*command };
            let whole = ends_run.then_some(Command { burst: burst::INCR, ..whole });
            all.push_back(Piece { id: command.id, address, ends_beat, ends_burst, run: whole });
            run.retain(|_| !ends_run);
        }
    }
    all
}
