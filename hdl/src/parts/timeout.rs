use crate::rtl::prelude::*;

/// By width from 2: the taps of a shift register that passes through every value but one, counted
/// from 1. A test checks each.
const TAPS: [&[usize]; 31] = [
    &[2, 1],
    &[3, 2],
    &[4, 3],
    &[5, 3],
    &[6, 5],
    &[7, 6],
    &[8, 6, 5, 4],
    &[9, 5],
    &[10, 7],
    &[11, 9],
    &[12, 6, 4, 1],
    &[13, 4, 3, 1],
    &[14, 5, 3, 1],
    &[15, 14],
    &[16, 15, 13, 4],
    &[17, 14],
    &[18, 11],
    &[19, 6, 2, 1],
    &[20, 17],
    &[21, 19],
    &[22, 21],
    &[23, 18],
    &[24, 23, 22, 17],
    &[25, 22],
    &[26, 6, 2, 1],
    &[27, 5, 2, 1],
    &[28, 25],
    &[29, 27],
    &[30, 6, 4, 1],
    &[31, 28],
    &[32, 22, 2, 1],
];

fn taps(width: usize) -> usize {
    TAPS[width - TAPS[0][0]].iter().map(|tap| 1 << (tap - 1)).sum()
}

/// Cuts time into periods, and says at the end of each which things have not moved in it.
///
/// A thing that stops is found after one period at least, and two at most. It counts with a shift
/// register, which takes few LUTs.
#[derive(LogicBlock, Documented)]
pub(crate) struct Timeout {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// A bit for each thing that moves in this cycle, or has no need to.
    pub(crate) moves: Wire<In>,
    /// This cycle ends a period.
    pub(crate) ends: Bit<Out>,
    /// A bit for each thing that has not moved in this period so far.
    pub(crate) still: Wire<Out>,
    cycles: Reg,
    moved: Reg,
    taps: Const,
    /// The value before the one that it starts with.
    last: Const,
}

impl Timeout {
    /// `period` is a power of two, and a period lasts one cycle less.
    pub(crate) fn new(things: usize, period: usize) -> Self {
        Self {
            about: About::of::<Self>(format!("timeout_{period}")),
            clock: Wire::default(),
            moves: Wire::new(things),
            ends: Bit::default(),
            still: Wire::new(things),
            cycles: Reg::new(index_bits(period)),
            moved: Reg::new(things),
            taps: Const::new(taps(index_bits(period))),
            last: Const::new(period / 2),
        }
    }
}

impl Logic for Timeout {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycles, moved);
        self.cycles.d.next =
            (self.cycles.q.val() << 1) | !(self.cycles.q.val() & self.taps.val()).xor();
        self.ends.next = self.cycles.q.val() == self.last.val();
        self.still.next = !(self.moved.q.val() | self.moves.val());
        self.moved.d.next = !self.still.val();
        if self.ends.val() {
            self.moved.d.next = 0.into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `x` to the power `exponent`, modulo the polynomial of the taps.
    fn power(exponent: u64, width: usize) -> u64 {
        let modulus = (taps(width) as u64) << 1 | 1;
        let reduced = |value: u64| if value >> width == 1 { value ^ modulus } else { value };
        let product = |a: u64, b: u64| {
            (0..width).rev().fold(0, |sum, bit| reduced(sum << 1) ^ ((b >> bit & 1) * a))
        };
        (0..64).rev().fold(1, |sum, bit| reduced(product(sum, sum) << (exponent >> bit & 1)))
    }

    #[test]
    fn every_shift_register_has_the_longest_period() {
        for width in TAPS.map(|taps| taps[0]) {
            let period = (1u64 << width) - 1;
            let divisors = (2..=period.isqrt()).filter(|divisor| period.is_multiple_of(*divisor));
            let mut shorter = divisors.flat_map(|divisor| [divisor, period / divisor]);
            assert_eq!(power(period, width), 1, "{width}");
            assert!(shorter.all(|cycles| power(cycles, width) != 1), "{width}");
        }
    }
}
