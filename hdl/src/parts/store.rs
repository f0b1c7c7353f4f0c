use super::{Corrector, Parities};
use crate::bundles::Upsets;
use crate::rtl::prelude::*;
use crate::{Memory, secded_bits};
use std::ops::Range;

const ABOUT: &str = "A RAM whose words have check bits that correct one error and detect two. All \
    of a word but its payload is kept a second time, and that copy is used when two bits of the first \
    are wrong. So any two wrong bits can spoil only a payload.";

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
    /// The payload of `read_data` is beyond repair, whether or not it is used.
    pub(crate) is_damaged: Bit<Out>,
    ram: Ram,
    encoder: Vec<Parities>,
    corrector: Vec<Corrector>,
    /// The word, its check bits, and the copies of what lies below and above its payload.
    writing: Vec<Wire<Local>>,
    /// A word from the copies: below its payload, that, and above it.
    mended: Vec<Wire<Local>>,
    found: Wire<Local, Upsets>,
    payload_low: Const,
    payload_end: Const,
    /// Where each copy is in a stored word.
    low_copy: Const,
    high_copy: Const,
    has_payload: Const<bool>,
}

impl Store {
    /// There is ECC if a `payload` is given, which may be empty.
    pub(crate) fn new(
        memory: Memory,
        words: usize,
        width: usize,
        payload: Option<Range<usize>>,
    ) -> Self {
        let (ecc, payload) = (payload.is_some(), payload.unwrap_or(0..width));
        let checks = if ecc { secded_bits(width) } else { 0 };
        let parts = [width, checks, payload.start, width - payload.end];
        let stored_bits = parts.iter().sum();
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
            is_damaged: Bit::default(),
            writing: parts.map(Wire::new).into(),
            mended: [parts[2], payload.len(), parts[3]].map(Wire::new).into(),
            found: Wire::like(&Upsets::NONE),
            payload_low: Const::new(payload.start),
            payload_end: Const::new(payload.end),
            low_copy: Const::new(width + checks),
            high_copy: Const::new(width + checks + payload.start),
            has_payload: Const::new(!payload.is_empty()),
        }
    }

    /// The same in a RAM that `make` gives for a number of bits.
    pub(crate) fn in_ram(self, make: impl FnOnce(usize) -> Ram) -> Self {
        Self { ram: make(self.flips.val().bits()), ..self }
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
        self.found.next = bits_as(0, &self.found);
        self.is_damaged.next = false;
        self.writing[0].next = self.write_data.val();
        self.writing[1].next = 0.into();
        self.writing[2].next = self.write_data.val().get_bits::<FIT>(0);
        self.writing[3].next =
            self.write_data.val().get_bits::<FIT>(self.payload_end.val().index());
        self.mended[0].next = self.ram.read_data.val().get_bits::<FIT>(self.low_copy.val().index());
        self.mended[1].next = 0.into();
        self.mended[2].next =
            self.ram.read_data.val().get_bits::<FIT>(self.high_copy.val().index());
        for _e in 0..self.encoder.len() {
            self.encoder[0].word.next = self.write_data.val();
            self.writing[1].next = self.encoder[0].check.val();
            self.ram.write_data.next = self.flips.val() ^ self.writing.val();
            self.corrector[0].stored.next = self.ram.read_data.val().get_bits::<FIT>(0);
            self.found.next = self.corrector[0].upsets.val();
            self.mended[1].next =
                self.corrector[0].word.val().get_bits::<FIT>(self.payload_low.val().index());
            self.read_data.next = self.corrector[0].word.val();
            if self.found.val().failed {
                self.read_data.next = self.mended.val();
            }
            self.is_damaged.next = self.has_payload.val() && self.found.val().failed;
            self.upsets.next.failed = self.used.val() && self.is_damaged.val();
            self.upsets.next.corrected =
                self.used.val() && !self.is_damaged.val() && self.found.val().to_bits().any();
        }
    }
}
