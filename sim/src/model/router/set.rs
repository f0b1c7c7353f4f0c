//! A set of small numbers, which is quick to walk when it is nearly empty.

#[derive(Default)]
pub(super) struct Set(Vec<u64>);

impl Set {
    /// Makes room for the numbers below `end`.
    pub fn reach(&mut self, end: usize) {
        self.0.resize(end.div_ceil(64), 0);
    }

    #[inline(always)]
    pub fn has(&self, number: usize) -> bool {
        self.0[number / 64] >> (number % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn insert_if(&mut self, number: usize, is_member: bool) {
        self.0[number / 64] |= u64::from(is_member) << (number % 64);
    }

    #[inline(always)]
    pub fn remove_if(&mut self, number: usize, is_gone: bool) {
        self.0[number / 64] &= !(u64::from(is_gone) << (number % 64));
    }

    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (index, &word) in self.0.iter().enumerate() {
            for_each_bit(word, |bit| visit(64 * index + bit));
        }
    }

    /// Visits the members that `other` lacks, and empties that.
    #[inline(always)]
    pub fn for_each_but(&self, other: &mut Self, mut visit: impl FnMut(usize)) {
        for (index, (word, other)) in self.0.iter().zip(&mut other.0).enumerate() {
            for_each_bit(word & !std::mem::take(other), |bit| visit(64 * index + bit));
        }
    }

    /// Keeps the members that `keep` is true of.
    #[inline(always)]
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (index, word) in self.0.iter_mut().enumerate() {
            let mut kept = 0;
            for_each_bit(*word, |bit| kept |= u64::from(keep(64 * index + bit)) << bit);
            *word = kept;
        }
    }
}

#[inline(always)]
pub(super) fn for_each_bit(mut word: u64, mut visit: impl FnMut(usize)) {
    while word != 0 {
        visit(word.trailing_zeros() as usize);
        word &= word - 1;
    }
}
