//! The memory of a shard's flits. A flit keeps its cell from router to router, so a hop copies nothing.

use super::flit::{Flit, Step};
use std::ops::{Index, IndexMut};

/// The number of no cell.
pub(super) const END: u32 = u32::MAX;

pub(super) struct Cell {
    pub flit: Flit,
    pub step: Step,
    /// The cell behind it in its queue.
    pub next: u32,
}

pub(super) struct Cells {
    all: Vec<Cell>,
    free: u32,
}

impl Default for Cells {
    fn default() -> Self {
        Self { all: Vec::new(), free: END }
    }
}

impl Cells {
    /// A free cell, whose flit is for the caller to set.
    #[inline(always)]
    pub fn take(&mut self) -> (u32, &mut Flit) {
        if self.free == END {
            self.grow();
        }
        let (at, cell) = (self.free, &mut self.all[self.free as usize]);
        self.free = cell.next;
        (at, &mut cell.flit)
    }

    #[cold]
    fn grow(&mut self) {
        self.free = self.all.len() as u32;
        self.all.push(Cell { flit: Flit::default(), step: Step::default(), next: END });
    }

    #[inline(always)]
    pub fn release(&mut self, at: u32) {
        (self.all[at as usize].next, self.free) = (self.free, at);
    }
}

impl Index<u32> for Cells {
    type Output = Cell;

    #[inline(always)]
    fn index(&self, at: u32) -> &Cell {
        &self.all[at as usize]
    }
}

impl IndexMut<u32> for Cells {
    #[inline(always)]
    fn index_mut(&mut self, at: u32) -> &mut Cell {
        &mut self.all[at as usize]
    }
}
