//! An endpoint's copies of multicast frames, which take turns with its other frames.

use crate::engine::StreamPins;
use crate::model::Flit;
use crate::model::adapter::Egress;
use flitsmith_formats::FabricParams;

pub(in crate::model) struct Merger {
    pub egress: Egress,
    first_group: u32,
    /// The last beat that was shown was a copy; and its frame has not been taken whole.
    was_copy: bool,
    is_held: bool,
}

impl Merger {
    pub fn new(params: &FabricParams) -> Self {
        let (egress, first_group) = (Egress::new(params, 0, false), params.endpoints as u32);
        Self { egress, first_group, was_copy: false, is_held: false }
    }

    pub fn store(&mut self, from_cycle: u64, flit: &Flit) {
        self.egress.id = self.first_group + u32::from(flit.group);
        self.egress.store(from_cycle, flit);
    }

    /// Whether the stream shows a copy in this cycle, and not the beat of `other`.
    pub fn shows_copy(&self, other: &Egress) -> bool {
        match self.is_held {
            true => self.was_copy,
            false => self.egress.is_showing() && !(self.was_copy && other.is_showing()),
        }
    }

    /// Takes a cycle, once the other egress has put its beat in `pins`. Says whether a slot came free.
    pub fn step(&mut self, now: u64, pins: &mut StreamPins, shows_copy: bool) -> bool {
        let mut own =
            StreamPins { sink_ready: pins.sink_ready && shows_copy, ..StreamPins::default() };
        let frees = self.egress.step(now, &mut own);
        if shows_copy {
            pins.shown = own.shown;
        }
        if let Some(beat) = &pins.shown {
            (self.was_copy, self.is_held) = (shows_copy, !(pins.sink_ready && beat.last));
        }
        frees
    }
}
