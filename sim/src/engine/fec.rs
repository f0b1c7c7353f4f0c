//! What forward error correction makes of a pattern of wrong bits. The codes are linear, so the word itself does
//! not matter.

use flitsmith_formats::{Fec, secded_columns};
use std::collections::BTreeSet;

#[derive(Clone)]
pub(crate) struct Decoder {
    fec: Fec,
    /// By bit of a code's share of the word: the checks that it is in.
    columns: Vec<u32>,
}

impl Decoder {
    pub fn new(fec: Fec) -> Self {
        Self { fec, columns: secded_columns(fec.message_bits()) }
    }

    /// By code: the checks that fail if these bits of a good word are inverted.
    pub fn syndromes(&self, flips: &[usize]) -> [u32; Fec::CODES] {
        let mut syndromes = [0; Fec::CODES];
        for &bit in flips {
            syndromes[bit % Fec::CODES] ^= match bit.checked_sub(self.fec.word_bits) {
                Some(check) => 1 << (check / Fec::CODES),
                None => self.columns[bit / Fec::CODES],
            };
        }
        syndromes
    }

    /// The bits of the word that are wrong after it has been corrected.
    pub fn left(&self, flips: &[usize]) -> Vec<usize> {
        let blamed =
            self.syndromes(flips).into_iter().enumerate().filter_map(|(code, syndrome)| {
                Some(self.columns.iter().position(|&it| it == syndrome)? * Fec::CODES + code)
            });
        let is_in_word = |bit: &usize| *bit < self.fec.word_bits;
        let blamed = BTreeSet::from_iter(blamed.filter(is_in_word));
        Vec::from_iter(&blamed ^ &flips.iter().copied().filter(is_in_word).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_burst_of_four_bits_is_corrected_and_two_bits_of_one_code_are_left_to_the_crc() {
        for word_bits in [64, 117, 130, 1_211] {
            let (fec, decoder) = (Fec { word_bits }, Decoder::new(Fec { word_bits }));
            let burst = |first: usize| Vec::from_iter(first..fec.bits().min(first + Fec::CODES));
            assert!((0..fec.bits()).all(|first| decoder.left(&burst(first)).is_empty()));
            assert_eq!(decoder.left(&[5, 6, 9]), [5, 9]);
        }
    }
}
