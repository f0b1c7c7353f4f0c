use super::Parities;
use crate::bundles::Upsets;
use crate::rtl::prelude::*;
use flitsmith_formats::{secded_bits, secded_columns};

/// Puts one wrong bit of a word right. If two are wrong, it says so and passes the word on as it
/// is.
///
/// It is combinational. For w bits its size grows with w log w.
#[derive(LogicBlock, Documented)]
pub(crate) struct Corrector {
    about: About,
    /// The word, with its check bits above it.
    pub(crate) stored: Wire<In>,
    /// The word, corrected.
    pub(crate) word: Wire<Out>,
    /// What was wrong with it.
    pub(crate) upsets: Wire<Out, Upsets>,
    parities: Parities,
    raw: Wire<Local>,
    check: Wire<Local>,
    syndrome: Wire<Local>,
    wrong: Vec<Bit<Local>>,
    column: Vec<Const>,
    width: Const,
}

impl Corrector {
    pub(crate) fn new(width: usize) -> Self {
        Self {
            about: About::of::<Self>(format!("corrector_{width}")),
            stored: Wire::new(width + secded_bits(width)),
            word: Wire::new(width),
            upsets: Wire::like(&Upsets::NONE),
            parities: Parities::secded(width),
            raw: Wire::new(width),
            check: Wire::new(secded_bits(width)),
            syndrome: Wire::new(secded_bits(width)),
            wrong: many(width, Bit::default),
            column: secded_columns(width).into_iter().map(|c| Const::new(c as usize)).collect(),
            width: Const::new(width),
        }
    }
}

impl Logic for Corrector {
    #[hdl_gen]
    fn update(&mut self) {
        self.raw.next = self.stored.val().get_bits::<FIT>(0);
        self.check.next = self.stored.val().get_bits::<FIT>(self.width.val().index());
        self.parities.word.next = self.raw.val();
        self.syndrome.next = self.parities.check.val() ^ self.check.val();
        for k in 0..self.wrong.len() {
            self.wrong[k].next = self.syndrome.val() == self.column[k].val();
        }
        self.word.next = self.raw.val() ^ self.wrong.val();
        self.upsets.next.corrected = self.syndrome.val().xor();
        self.upsets.next.failed = self.syndrome.val().any() && !self.syndrome.val().xor();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rtl::tests::in_icarus;
    use num_bigint::BigUint;

    /// The widths are those of a step, a table entry, and the built-in fabric's contents.
    #[test]
    fn every_single_error_is_corrected_and_every_double_one_flagged() {
        for width in [2usize, 6, 26, 87] {
            let data =
                BigUint::from(0x5a5a_1234_dead_beef_0f0f_c3c3u128) % (BigUint::from(1u8) << width);
            let total = width + secded_bits(width);
            let good = bits(
                BigUint::from(flitsmith_formats::secded_check(&data, width)) << width | &data,
                total,
            );
            let flip = |bit: usize| bits(1, total) << bit;
            let pairs: Vec<_> =
                (0..=total).flat_map(|a| (a..=total).map(move |b| (a, b))).collect();
            let stored = |&(a, b): &_| vec![("stored", good.clone() ^ flip(a) ^ flip(b))];
            let results =
                in_icarus(&Corrector::new(width), &pairs.iter().map(stored).collect::<Vec<_>>());
            for (&(a, b), result) in pairs.iter().zip(results) {
                let errors = if a == b { 0 } else { 1 + usize::from(b < total) };
                assert_eq!(result.clone() >> width, errors, "bits {a} and {b} of {width}");
                assert!(errors == 2 || bits(result, width) == data.clone());
            }
        }
    }
}
