//! An input's bank of queues for one column.

use super::set::for_each_bit;
use crate::model::flit::Step;

#[derive(Default)]
pub(super) struct Bank {
    /// A bit for each of its first 64 queues that has a flit, and for the others.
    occupied: u64,
    more_occupied: Box<[u64]>,
    /// Its first queue, its port and its column, each numbered through the shard.
    pub queues: u32,
    pub input: u32,
    pub column: u32,
    /// Its port's number in the router, and whether that has a link.
    pub port: u8,
    pub is_link: bool,
    /// Its input has other banks, so its credits must take turns with theirs.
    pub has_siblings: bool,
    /// It has several queues, so a frame may hold the switch only for a while.
    pub is_shared: bool,
    /// The queues of one message class.
    pub class_queues: u16,
    /// The queue that it offers in this cycle, and the step of its head.
    pub pick: u16,
    pub offered: Step,
    /// The cycles in a row, up to its last grant, that an output held the switch for it.
    pub run: u8,
    /// With single-cycle allocation: the queue that comes first in the round robin, and the cycle after
    /// its last grant.
    pub first: u16,
    pub after_grant: u64,
    /// With pipelined allocation: the queue that asks next. Unless it was chosen, an arriving flit's
    /// queue takes its place.
    pub candidate: u16,
    pub has_chosen: bool,
    /// It sends in this cycle, and has more of the same frame to send.
    pub is_sending: bool,
    pub is_continuing: bool,
}

/// With `PLAIN`, a method may take it that there is one message class, and no bank of over 64 queues.
impl Bank {
    pub fn new(queues: usize) -> Self {
        let more_occupied = vec![0; (queues - 1) / 64].into();
        Self { more_occupied, is_shared: queues > 1, ..Self::default() }
    }

    #[inline(always)]
    pub fn queue(&self, index: u16) -> usize {
        self.queues as usize + usize::from(index)
    }

    #[inline(always)]
    fn word<const PLAIN: bool>(&mut self, index: u16) -> &mut u64 {
        match index < 64 || PLAIN {
            true => &mut self.occupied,
            false => &mut self.more_occupied[usize::from(index / 64 - 1)],
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, index: u16) {
        *self.word::<false>(index) |= 1 << (index % 64);
        self.candidate = if self.has_chosen { self.candidate } else { index };
    }

    #[inline(always)]
    pub fn clear_if<const PLAIN: bool>(&mut self, index: u16, is_empty: bool) {
        *self.word::<PLAIN>(index) ^= u64::from(is_empty) << (index % 64);
    }

    #[inline(always)]
    pub fn is_empty<const PLAIN: bool>(&self) -> bool {
        self.occupied == 0 && (PLAIN || self.more_occupied.iter().all(|&word| word == 0))
    }

    /// The one queue that has a flit, if it is quick to tell that there is just one.
    #[inline(always)]
    pub fn sole<const PLAIN: bool>(&self) -> Option<u16> {
        (PLAIN & (self.occupied & self.occupied.wrapping_sub(1) == 0))
            .then_some(self.occupied.trailing_zeros() as u16)
    }

    /// Visits each queue that has a flit.
    #[inline(always)]
    pub fn for_each<const PLAIN: bool>(&self, mut visit: impl FnMut(u16)) {
        for_each_bit(self.occupied, |bit| visit(bit as u16));
        for (index, &word) in (1..).zip(if PLAIN { &[] } else { &self.more_occupied[..] }) {
            for_each_bit(word, |bit| visit(64 * index + bit as u16));
        }
    }
}
