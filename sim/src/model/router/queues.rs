//! The queues of one router, as lists in one pool of memory, so that only stored flits take room.

use crate::model::flit::{Flit, Step};

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Queue {
    head: u32,
    tail: u32,
    /// The head flit's.
    pub step: Step,
    /// The frame at the head has its output VC.
    pub started: bool,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.head == END
    }
}

struct Cell {
    flit: Flit,
    step: Step,
    next: u32,
}

pub(super) struct Queues {
    /// By input, then queue.
    pub all: Vec<Queue>,
    pub per_input: usize,
    /// By input, a bit for each queue that has a flit, in `words` words.
    occupied: Vec<u64>,
    words: usize,
    cells: Vec<Cell>,
    free: u32,
}

impl Queues {
    pub fn new(inputs: usize, per_input: usize) -> Self {
        let empty = Queue { head: END, tail: END, step: Step::default(), started: false };
        let words = per_input.div_ceil(64);
        let (all, occupied) = (vec![empty; inputs * per_input], vec![0; inputs * words]);
        Self { all, per_input, occupied, words, cells: Vec::new(), free: END }
    }

    #[inline]
    pub fn push(&mut self, input: usize, index: usize, flit: Flit, step: Step) {
        let (cell, mut at) = (Cell { flit, step, next: END }, self.free);
        match self.cells.get_mut(at as usize) {
            Some(free) => self.free = std::mem::replace(free, cell).next,
            None => {
                at = self.cells.len() as u32;
                self.cells.push(cell);
            }
        }
        let queue = &mut self.all[input * self.per_input + index];
        if queue.is_empty() {
            (queue.head, queue.step) = (at, step);
            self.occupied[input * self.words + index / 64] |= 1 << (index % 64);
        } else {
            self.cells[queue.tail as usize].next = at;
        }
        queue.tail = at;
    }

    /// Takes the head flit of a queue that has one, and says whether another is behind it.
    #[inline]
    pub fn pop(&mut self, input: usize, index: usize) -> (Flit, Step, bool) {
        let queue = &mut self.all[input * self.per_input + index];
        let cell = &mut self.cells[queue.head as usize];
        let (flit, step, next) = (cell.flit, cell.step, cell.next);
        (cell.next, self.free) = (self.free, queue.head);
        (queue.head, queue.started) = (next, !flit.last);
        match self.cells.get(next as usize) {
            Some(second) => queue.step = second.step,
            None => self.occupied[input * self.words + index / 64] &= !(1 << (index % 64)),
        }
        (flit, step, next != END)
    }

    #[inline]
    pub fn at(&self, input: usize, index: usize) -> &Queue {
        &self.all[input * self.per_input + index]
    }

    /// Of a queue that has a flit.
    pub fn head_is_last(&self, input: usize, index: usize) -> bool {
        self.cells[self.at(input, index).head as usize].flit.last
    }

    pub fn has_flit(&self, input: usize) -> bool {
        self.occupied[input * self.words..][..self.words].iter().any(|&word| word != 0)
    }

    /// The first queue of an input within `range` that has a flit and passes `test`.
    #[inline]
    pub fn find(
        &self,
        input: usize,
        range: std::ops::Range<usize>,
        test: impl Fn(usize, &Queue) -> bool,
    ) -> Option<usize> {
        let mut from = range.start;
        while from < range.end {
            let rest = self.occupied[input * self.words + from / 64] >> (from % 64);
            if rest == 0 {
                from = from / 64 * 64 + 64;
                continue;
            }
            from += rest.trailing_zeros() as usize;
            if from < range.end && test(from, self.at(input, from)) {
                return Some(from);
            }
            from += 1;
        }
        None
    }
}
