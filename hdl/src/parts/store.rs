//! A RAM, with or without ECC. [`Ram`] gives the timing.

use super::{Corrector, Parities};
use crate::bundles::Upsets;
use crate::rtl::prelude::*;
use flitsmith_formats::{Memory, secded_bits};
use std::ops::Range;

#[derive(SharedPorts, Documented)]
pub(crate) struct StorePorts {
    /// The clock of the write port, and of a read port that has one.
    pub(crate) clk: Bit<In>,
    /// Stores `write_data` at this edge.
    pub(crate) write: Bit<In>,
    /// Where it goes.
    pub(crate) write_address: Wire<In>,
    /// The word to store.
    pub(crate) write_data: Wire<In>,
    /// The stored bits that are to be written wrong, as a test.
    pub(crate) flips: Wire<In>,
    /// Fetches a word at this edge.
    pub(crate) read: Bit<In>,
    /// Where it comes from.
    pub(crate) read_address: Wire<In>,
    /// That word, corrected.
    pub(crate) read_data: Wire<Out>,
    /// `read_data` is a word that was written and is being used, so its errors count.
    pub(crate) used: Bit<In>,
    /// What was wrong with a word that is used.
    pub(crate) upsets: Wire<Out, Upsets>,
    /// The payload of `read_data` is beyond repair, whether or not it is used.
    pub(crate) is_damaged: Bit<Out>,
}

pub(crate) type Store = Variant<StorePorts>;

impl Store {
    /// There is ECC if a `payload` is given, which may be empty.
    pub(crate) fn new(
        memory: Memory,
        words: usize,
        width: usize,
        payload: Option<Range<usize>>,
    ) -> Self {
        Self::in_ram(words, width, payload, |bits| Ram::new(memory, words, bits))
    }

    /// The same in a RAM that `make` gives for a number of bits.
    pub(crate) fn in_ram(
        words: usize,
        width: usize,
        payload: Option<Range<usize>>,
        make: impl FnOnce(usize) -> Ram,
    ) -> Self {
        let stored_bits =
            payload.as_ref().map_or(width, |it| 2 * width + secded_bits(width) - it.len());
        let io = StorePorts {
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
            is_damaged: Bit::default(),
        };
        let (name, ram) = (format!("ecc_ram_{words}x{width}"), make(stored_bits));
        match payload {
            Some(payload) => Self::of(EccStore::new(name, io, ram, payload)),
            None => {
                Self::of(PlainStore { about: About::of::<PlainStore>("store").inline(), io, ram })
            }
        }
    }
}

/// A RAM as it is. It adds no logic and no latency.
#[derive(LogicBlock, Documented)]
struct PlainStore {
    about: About,
    io: StorePorts,
    ram: Ram,
}

impl Logic for PlainStore {
    #[hdl_gen]
    fn update(&mut self) {
        self.ram.clk.next = self.clk.val();
        self.ram.write.next = self.write.val();
        self.ram.write_address.next = self.write_address.val();
        self.ram.write_data.next = self.write_data.val();
        self.ram.read.next = self.read.val().into();
        self.ram.read_address.next = self.read_address.val();
        self.read_data.next = self.ram.read_data.val();
        self.upsets.next = bits_as(0, &self.upsets);
        self.is_damaged.next = false;
    }
}

/// A RAM whose words have check bits that correct one error and detect two. All of a word but its payload
/// is kept a second time, and that copy is used when two bits of the first are wrong. So any two wrong
/// bits can spoil only a payload.
///
/// It adds no cycle to the RAM's latency. For w bits its logic grows with w log w.
#[derive(LogicBlock, Documented)]
struct EccStore {
    about: About,
    io: StorePorts,
    ram: Ram,
    encoder: Parities,
    corrector: Corrector,
    /// The word, its check bits, and the copies of what lies below and above its payload.
    writing: Vec<Wire<Local>>,
    /// A word from the copies: below its payload, that, and above it.
    mended: Vec<Wire<Local>>,
    payload_low: Const,
    payload_end: Const,
    /// Where each copy is in a stored word.
    low_copy: Const,
    high_copy: Const,
    has_payload: Const<bool>,
}

impl EccStore {
    fn new(name: String, io: StorePorts, ram: Ram, payload: Range<usize>) -> Self {
        let width = io.write_data.val().bits();
        let (checks, below, above) = (secded_bits(width), payload.start, width - payload.end);
        Self {
            about: About::of::<Self>(name),
            io,
            ram,
            encoder: Parities::secded(width),
            corrector: Corrector::new(width),
            writing: [width, checks, below, above].map(Wire::new).into(),
            mended: [below, payload.len(), above].map(Wire::new).into(),
            payload_low: Const::new(payload.start),
            payload_end: Const::new(payload.end),
            low_copy: Const::new(width + checks),
            high_copy: Const::new(width + checks + below),
            has_payload: Const::new(!payload.is_empty()),
        }
    }
}

impl Logic for EccStore {
    #[hdl_gen]
    fn update(&mut self) {
        self.encoder.word.next = self.write_data.val();
        self.writing[0].next = self.write_data.val();
        self.writing[1].next = self.encoder.check.val();
        self.writing[2].next = self.write_data.val().get_bits::<FIT>(0);
        self.writing[3].next =
            self.write_data.val().get_bits::<FIT>(self.payload_end.val().index());
        self.ram.clk.next = self.clk.val();
        self.ram.write.next = self.write.val();
        self.ram.write_address.next = self.write_address.val();
        self.ram.write_data.next = self.flips.val() ^ self.writing.val();

        self.ram.read.next = self.read.val().into();
        self.ram.read_address.next = self.read_address.val();
        self.corrector.stored.next = self.ram.read_data.val().get_bits::<FIT>(0);
        self.mended[0].next = self.ram.read_data.val().get_bits::<FIT>(self.low_copy.val().index());
        self.mended[1].next =
            self.corrector.word.val().get_bits::<FIT>(self.payload_low.val().index());
        self.mended[2].next =
            self.ram.read_data.val().get_bits::<FIT>(self.high_copy.val().index());
        self.read_data.next = self.corrector.word.val();
        if self.corrector.upsets.val().failed {
            self.read_data.next = self.mended.val();
        }
        self.is_damaged.next = self.has_payload.val() && self.corrector.upsets.val().failed;
        self.upsets.next.failed = self.used.val() && self.is_damaged.val();
        self.upsets.next.corrected = self.used.val()
            && !self.is_damaged.val()
            && self.corrector.upsets.val().to_bits().any();
    }
}
