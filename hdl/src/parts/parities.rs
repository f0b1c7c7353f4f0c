use crate::rtl::prelude::*;

/// The check bits of a CRC or an error-correcting code: each is the parity of some bits of a word.
///
/// It is combinational. Its size grows with the width times the checks, and its depth with the
/// logarithm of the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct Parities {
    about: About,
    /// The bits that are covered.
    pub(crate) word: Wire<In>,
    /// Their check bits.
    pub(crate) check: Vec<Bit<Out>>,
    covered: Vec<Const>,
}

impl Parities {
    /// `columns` has, for each bit of the word, the checks that it is in.
    pub(crate) fn new(name: &str, columns: &[u32], checks: usize) -> Self {
        let row =
            |check| Word::concat(columns.iter().map(|column| (column >> check & 1 == 1).into()));
        Self {
            about: About::of::<Self>(format!("{name}_of_{}", columns.len())),
            word: Wire::new(columns.len()),
            check: many(checks, Bit::default),
            covered: (0..checks).map(|check: usize| Const::new(row(check))).collect(),
        }
    }

    pub(crate) fn crc(crc: flitsmith_formats::Crc, message_bits: usize) -> Self {
        Self::new(&format!("crc{}", crc.bits), &crc.columns(message_bits), crc.bits)
    }

    pub(crate) fn secded(bits: usize) -> Self {
        Self::new(
            "secded",
            &flitsmith_formats::secded_columns(bits),
            flitsmith_formats::secded_bits(bits),
        )
    }
}

impl Logic for Parities {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.check.len() {
            self.check[k].next = (self.word.val() & self.covered[k].val()).xor();
        }
    }
}
