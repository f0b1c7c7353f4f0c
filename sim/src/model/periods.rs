//! A timer that finds what has stood still.

/// Watches `N` things through periods of one cycle less than `length`.
pub(super) struct Periods<const N: usize> {
    pub length: usize,
    now: usize,
    /// The period in which each thing last moved, counted from 1.
    moved_in: [usize; N],
}

impl<const N: usize> Periods<N> {
    pub fn new(length: usize) -> Self {
        Self { length, now: 0, moved_in: [0; N] }
    }

    /// At the end of a period, says which things have stood still in all of it.
    pub fn step(&mut self, moves: [bool; N]) -> Option<[bool; N]> {
        let (length, period) = (self.length - 1, self.now / (self.length - 1) + 1);
        self.moved_in.iter_mut().zip(moves).filter(|it| it.1).for_each(|it| *it.0 = period);
        self.now += 1;
        self.now.is_multiple_of(length).then(|| self.moved_in.map(|last| last < period))
    }
}
