use crate::rtl::prelude::*;

const ABOUT: &str = "The check bits of a linear code: each is the parity of some bits of a word. \
    Combinational; its depth grows with the logarithm of the width.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Parities {
    about: About,
    pub(crate) word: Wire<In>,
    pub(crate) check: Vec<Bit<Out>>,
    covered: Vec<Const>,
}

impl Parities {
    /// `columns` has, for each bit of the word, the checks that it is in.
    pub(crate) fn new(name: &str, columns: &[u32], checks: usize) -> Self {
        let row =
            |check| Word::concat(columns.iter().map(|column| (column >> check & 1 == 1).into()));
        Self {
            about: About::new(format!("{name}_of_{}", columns.len()), ABOUT),
            word: Wire::new(columns.len()),
            check: many(checks, Bit::default),
            covered: (0..checks).map(|check: usize| Const::new(row(check))).collect(),
        }
    }

    pub(crate) fn crc(crc: crate::Crc, message_bits: usize) -> Self {
        Self::new(&format!("crc{}", crc.bits), &crc.columns(message_bits), crc.bits)
    }

    pub(crate) fn secded(bits: usize) -> Self {
        Self::new("secded", &crate::secded_columns(bits), crate::secded_bits(bits))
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
