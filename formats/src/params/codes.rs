//! The error-detecting and error-correcting codes, as parts of the wire formats.

use super::FabricParams;
use num_bigint::BigUint;

/// A cyclic redundancy check: the remainder of the message times `x^bits`, highest bit first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crc {
    /// Its width.
    pub bits: usize,
    /// With its top term.
    pub polynomial: u32,
}

/// Each polynomial, with the longest message that has Hamming distance 6. The first four are from
/// Koopman's tables. The last is the BCH code of length 8,191 for two errors, times x + 1.
pub const CRCS: [(Crc, usize); 5] = [
    (Crc { bits: 16, polynomial: 0x1_3d65 }, 135),
    (Crc { bits: 17, polynomial: 0x2_e49d }, 240),
    (Crc { bits: 19, polynomial: 0xa_d0b5 }, 494),
    (Crc { bits: 24, polynomial: 0x17b_01bd }, 2_026),
    (Crc { bits: 27, polynomial: 0xd7f_3fdd }, 8_164),
];

impl FabricParams {
    /// The check that travels with each flit from source to destination, if there is one. It covers,
    /// highest first: the check of the frame's previous flit, the numbers of the source and of the
    /// destination, `last`, `tuser`, `tkeep` and `tdata`.
    pub fn end_to_end_crc(&self) -> Option<Crc> {
        let own = 2 * self.id_bits() + 1 + self.beat_bits();
        let mut fitting = CRCS.iter().filter(|(crc, longest)| crc.bits + own <= *longest);
        self.router.end_to_end.then(|| fitting.next().expect("the limits keep flits short").0)
    }

    /// The width of that check.
    pub fn check_bits(&self) -> usize {
        self.end_to_end_crc().map_or(0, |crc| crc.bits)
    }
}

impl Crc {
    /// The narrowest that detects any five errors in a message of this many bits.
    pub fn for_message(bits: usize) -> Self {
        CRCS.iter().find(|(_, longest)| bits <= *longest).expect("the limits keep frames short").0
    }

    /// For each bit of a message, lowest first, what it adds to the check.
    pub fn columns(self, message_bits: usize) -> Vec<u32> {
        let times_x = |&value: &u32| {
            Some(value << 1 ^ if value >> (self.bits - 1) == 1 { self.polynomial } else { 0 })
        };
        let lowest = self.polynomial ^ 1 << self.bits;
        std::iter::successors(Some(lowest), times_x).take(message_bits).collect()
    }
}

/// The forward error correction of a link word: interleaved codes of Hsiao's. Their checks lie above the word,
/// and each bit of the whole belongs to the code whose number is its place modulo [`CODES`](Self::CODES).
#[derive(Clone, Copy, Debug)]
pub struct Fec {
    /// The width of the word with its CRC.
    pub word_bits: usize,
}

impl Fec {
    /// The codes, and so the longest burst that is corrected.
    pub const CODES: usize = 4;

    /// The most bits of the word that one code has.
    pub fn message_bits(self) -> usize {
        self.word_bits.div_ceil(Self::CODES)
    }

    /// The same with its checks.
    pub fn code_bits(self) -> usize {
        self.message_bits() + secded_bits(self.message_bits())
    }

    /// The width of the word with all the checks.
    pub fn bits(self) -> usize {
        self.word_bits + Self::CODES * secded_bits(self.message_bits())
    }

    /// The place of one bit of a code, whose checks count last. That of a bit which the word lacks, and which is
    /// taken for zero, is [`bits`](Self::bits).
    pub fn place(self, code: usize, bit: usize) -> usize {
        let first_check =
            self.word_bits + (code + Self::CODES - self.word_bits % Self::CODES) % Self::CODES;
        match bit.checked_sub(self.message_bits()) {
            Some(check) => first_check + Self::CODES * check,
            None => Some(bit * Self::CODES + code)
                .filter(|&it| it < self.word_bits)
                .unwrap_or(self.bits()),
        }
    }
}

/// The check bits that correct one error and detect two in a word of `bits`.
pub fn secded_bits(bits: usize) -> usize {
    (3..).find(|&checks| (1 << (checks - 1)) - checks >= bits).expect("the count has no bound")
}

/// For each bit of a word, the checks that it is in: Hsiao's code, with the lightest odd weights.
pub fn secded_columns(bits: usize) -> Vec<u32> {
    let all = 0..1u32 << secded_bits(bits);
    let mut columns: Vec<_> =
        all.filter(|c| c.count_ones() % 2 == 1 && c.count_ones() > 1).collect();
    columns.sort_by_key(|column| column.count_ones());
    columns.truncate(bits);
    columns
}

/// The check bits of `word`.
pub fn secded_check(word: &BigUint, bits: usize) -> u32 {
    let columns = secded_columns(bits).into_iter().enumerate();
    columns.filter(|(bit, _)| word.bit(*bit as u64)).fold(0, |check, (_, column)| check ^ column)
}
