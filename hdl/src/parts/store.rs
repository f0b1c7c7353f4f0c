use super::{Corrector, Parities};
use crate::bundles::Upsets;
use crate::rtl::prelude::*;
use crate::{Memory, secded_bits};

const ABOUT: &str = "A RAM whose words have check bits that correct one error and detect two.";

/// See [`ABOUT`], or without ECC a plain RAM. [`Ram`] gives the timing.
#[derive(LogicBlock)]
pub(crate) struct Store {
    about: About,
    pub(crate) clk: Bit<In>,
    pub(crate) write: Bit<In>,
    pub(crate) write_address: Wire<In>,
    pub(crate) write_data: Wire<In>,
    /// With ECC: bits of the word and its checks that are written wrong, as a test.
    pub(crate) flips: Wire<In>,
    pub(crate) read: Bit<In>,
    pub(crate) read_address: Wire<In>,
    pub(crate) read_data: Wire<Out>,
    /// `read_data` is a word that was written and is being used.
    pub(crate) used: Bit<In>,
    pub(crate) upsets: Wire<Out, Upsets>,
    ram: Ram,
    encoder: Vec<Parities>,
    corrector: Vec<Corrector>,
    width: Const,
    /// As wide as the stored word.
    check: Wire<Local>,
}

impl Store {
    pub(crate) fn new(memory: Memory, words: usize, width: usize, ecc: bool) -> Self {
        let stored_bits = width + if ecc { secded_bits(width) } else { 0 };
        Self {
            about: About::new(format!("store_{words}x{width}"), if ecc { ABOUT } else { "A RAM." }),
            clk: Bit::default(),
            write: Bit::default(),
            write_address: Wire::new(index_bits(words)),
            write_data: Wire::new(width),
            flips: Wire::new(stored_bits),
            read: Bit::default(),
            read_address: Wire::new(index_bits(words)),
            read_data: Wire::new(width),
            used: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            ram: Ram::new(memory, words, stored_bits),
            encoder: optional(ecc, || Parities::secded(width)),
            corrector: optional(ecc, || Corrector::new(width)),
            width: Const::new(width),
            check: Wire::new(stored_bits),
        }
    }

    /// See [`Ram::registered`].
    pub(crate) fn registered(words: usize, width: usize, ecc: bool) -> Self {
        let store = Self::new(Memory::Block, words, width, ecc);
        Self { ram: Ram::registered(words, store.flips.val().bits()), ..store }
    }
}

impl Logic for Store {
    #[hdl_gen]
    fn update(&mut self) {
        self.ram.clk.next = self.clk.val();
        self.ram.write.next = self.write.val();
        self.ram.write_address.next = self.write_address.val();
        self.ram.write_data.next = self.write_data.val();
        self.ram.read.next = self.read.val().into();
        self.ram.read_address.next = self.read_address.val();
        self.read_data.next = self.ram.read_data.val().get_bits::<FIT>(0);
        self.upsets.next = bits_as(0, &self.upsets);
        self.check.next = 0.into();
        for _e in 0..self.encoder.len() {
            self.encoder[0].word.next = self.write_data.val();
            self.ram.write_data.next =
                self.flips.val() ^ ((self.check.val() << self.width.val()) | self.write_data.val());
            self.check.next = self.encoder[0].check.val();
            self.corrector[0].stored.next = self.ram.read_data.val();
            self.read_data.next = self.corrector[0].word.val();
            if self.used.val() {
                self.upsets.next = self.corrector[0].upsets.val();
            }
        }
    }
}
