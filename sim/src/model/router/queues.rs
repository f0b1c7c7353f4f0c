//! The queues of one router, as lists in one pool of memory, so that only stored flits take room.

use crate::model::flit::{Flit, Step};

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Queue {
    head: u32,
    tail: u32,
    /// The head flit's.
    pub step: Step,
    pub last: bool,
    /// The frame at the head has its output VC.
    pub started: bool,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.head == END
    }

    /// Of a queue that has a flit.
    pub fn has_several(&self) -> bool {
        self.head != self.tail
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
        let empty =
            Queue { head: END, tail: END, step: Step::default(), last: false, started: false };
        let words = per_input.div_ceil(64);
        let (all, occupied) = (vec![empty; inputs * per_input], vec![0; inputs * words]);
        Self { all, per_input, occupied, words, cells: Vec::new(), free: END }
    }

    #[inline(always)]
    pub fn push(&mut self, input: usize, index: usize, flit: &Flit, step: Step) {
        let (cell, mut at) = (|| Cell { flit: flit.clone(), step, next: END }, self.free);
        match self.cells.get_mut(at as usize) {
            Some(free) => (self.free, *free) = (free.next, cell()),
            None => {
                at = self.cells.len() as u32;
                self.cells.push(cell());
            }
        }
        let queue = &mut self.all[input * self.per_input + index];
        // Written without branches, which would be guessed wrong half of the time.
        let was_empty = queue.is_empty();
        self.cells[if was_empty { at } else { queue.tail } as usize].next =
            if was_empty { END } else { at };
        (queue.head, queue.step, queue.last) =
            if was_empty { (at, step, flit.last) } else { (queue.head, queue.step, queue.last) };
        self.occupied[input * self.words + index / 64] |= 1 << (index % 64);
        queue.tail = at;
    }

    #[inline(always)]
    fn words<const PLAIN: bool>(&self) -> usize {
        if PLAIN { 1 } else { self.words }
    }

    /// Takes the head flit of a queue that has one, and says whether another is behind it.
    #[inline(always)]
    pub fn pop<const PLAIN: bool>(&mut self, input: usize, index: usize) -> (&Flit, Step, bool) {
        let queue = &mut self.all[input * self.per_input + index];
        let cell = &mut self.cells[queue.head as usize];
        let (at, last, step, next) = (queue.head as usize, cell.flit.last, cell.step, cell.next);
        (cell.next, self.free) = (self.free, queue.head);
        (queue.head, queue.started) = (next, !last);
        let head = &self.cells[if next == END { at } else { next as usize }];
        (queue.step, queue.last) = (head.step, head.flit.last);
        let word = input * self.words::<PLAIN>() + if PLAIN { 0 } else { index / 64 };
        self.occupied[word] ^= u64::from(next == END) << (index % 64);
        (&self.cells[at].flit, step, next != END)
    }

    #[inline(always)]
    pub fn at(&self, input: usize, index: usize) -> &Queue {
        &self.all[input * self.per_input + index]
    }

    /// The one queue of an input that has a flit, if it is quick to tell that there is just one.
    #[inline(always)]
    pub fn sole<const PLAIN: bool>(&self, input: usize) -> Option<usize> {
        let word = self.occupied[input * self.words::<PLAIN>()];
        (self.words::<PLAIN>() == 1 && word & word.wrapping_sub(1) == 0)
            .then(|| word.trailing_zeros() as usize)
    }

    #[inline(always)]
    pub fn has_flit<const PLAIN: bool>(&self, input: usize) -> bool {
        if self.words::<PLAIN>() == 1 {
            return self.occupied[input] != 0;
        }
        self.occupied[input * self.words::<PLAIN>()..][..self.words::<PLAIN>()]
            .iter()
            .any(|&word| word != 0)
    }

    /// Visits each queue of an input that has a flit.
    #[inline(always)]
    pub fn for_each<const PLAIN: bool>(&self, input: usize, mut visit: impl FnMut(usize, &Queue)) {
        for word in 0..self.words::<PLAIN>() {
            let mut rest = self.occupied[input * self.words::<PLAIN>() + word];
            while rest != 0 {
                let index = 64 * word + rest.trailing_zeros() as usize;
                visit(index, self.at(input, index));
                rest &= rest - 1;
            }
        }
    }
}
