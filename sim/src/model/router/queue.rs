//! One queue, as a list of cells.

use crate::model::cells::{Cells, END};
use crate::model::flit::Step;

#[derive(Clone, Copy)]
pub(super) struct Queue {
    head: u32,
    tail: u32,
    /// The head flit's.
    pub step: Step,
    pub last: bool,
    /// The frame at the head has its output VC.
    pub started: bool,
    /// The watchdog has a claim for it in this cycle.
    pub is_urgent: bool,
    /// The cycle after the last in which it lost a flit.
    pub after_pop: u64,
}

impl Queue {
    pub fn new() -> Self {
        let (step, last, started, is_urgent) = Default::default();
        Self { head: END, tail: END, step, last, started, is_urgent, after_pop: u64::MAX }
    }

    pub fn is_empty(&self) -> bool {
        self.head == END
    }

    /// Of a queue that has a flit.
    pub fn has_several(&self) -> bool {
        self.head != self.tail
    }

    /// It has a head flit, and did not lose one a cycle ago.
    pub fn is_waiting(&self, now: u64) -> bool {
        !self.is_empty() & (self.after_pop != now)
    }

    #[inline(always)]
    pub fn push(&mut self, cells: &mut Cells, at: u32, step: Step) {
        // Written without branches, which would be guessed wrong half of the time.
        let before = if self.is_empty() { at } else { self.tail };
        self.head = if self.is_empty() { at } else { self.head };
        (cells[before].next, self.tail) = (at, at);
        (cells[at].next, cells[at].step) = (END, step);
        self.show(cells, self.head);
    }

    /// Takes the head flit of a queue that has one.
    #[inline(always)]
    pub fn pop(&mut self, cells: &Cells, now: u64) -> u32 {
        let at = self.head;
        (self.head, self.started, self.after_pop) = (cells[at].next, !self.last, now + 1);
        self.show(cells, if self.is_empty() { at } else { self.head });
        at
    }

    #[inline(always)]
    fn show(&mut self, cells: &Cells, head: u32) {
        (self.step, self.last) = (cells[head].step, cells[head].flit.last);
    }

    pub fn cells(&self, cells: &Cells) -> impl Iterator<Item = u32> {
        let some = |at: u32| (at != END).then_some(at);
        std::iter::successors(some(self.head), move |&at| some(cells[at].next))
    }
}
