//! What puts a link layer's words on the wires under a check, and takes them off again.

use super::fec::{FecDecoder, FecEncoder};
use crate::bundles::Upsets;
use crate::parts::{CrcCheck, Parities};
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, LinkWord, RetryParams};

#[derive(SharedPorts, Documented)]
pub(super) struct FramerPorts {
    pub(super) clock: Wire<In, Clock>,
    /// What the link layer has to say. Its payload is a flit or zero.
    pub(super) told: Wire<In, LinkWord>,
    /// The link is up.
    pub(super) is_up: Bit<In>,
    /// What it says until then: its signature, and the state of its tables.
    pub(super) hello: Wire<In>,
    /// The flit in `told`, if there is one, is taken at this edge.
    pub(super) takes: Bit<Out>,
    /// Spoils the next CRC.
    pub(super) flip: Wire<In>,
    /// For the far end.
    pub(super) leaving: Wire<Out>,
    /// That is taken at this edge.
    pub(super) is_taken: Bit<In>,

    /// From the far end.
    pub(super) arriving: Wire<In>,
    /// Something has arrived whose CRC holds.
    pub(super) good: Bit<Out>,
    /// FEC has put that right.
    pub(super) corrected: Bit<Out>,
    /// Something has arrived whose CRC fails.
    pub(super) garbled: Bit<Out>,
    /// That, or nothing where something was due.
    pub(super) missed: Bit<Out>,
    /// What the far end says, with `good`.
    pub(super) heard: Wire<Out, LinkWord>,
    /// That has more than its state.
    pub(super) has_status: Bit<Out>,
    /// The far end's `hello`, if it is not up.
    pub(super) far_hello: Wire<Out>,
    /// Both ends are up, or this one is about to be, and `good` is high.
    pub(super) live: Bit<In>,
    /// There is an `offer`.
    pub(super) offers: Bit<Out>,
    /// For the receiver: a sequence number, an epoch, and a flit or zero.
    pub(super) offer: Wire<Out, LinkWord>,
    /// The ECC errors that were found in this cycle.
    pub(super) upsets: Wire<Out, Upsets>,
}

impl FramerPorts {
    pub(super) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let (word, cable_bits) = (LinkWord::shape(fabric, retry), retry.cable_bits(fabric));
        Self {
            clock: Wire::default(),
            told: Wire::like(&word),
            is_up: Bit::default(),
            hello: Wire::new(retry.hello_bits(fabric)),
            takes: Bit::default(),
            flip: Wire::new(fabric.has_flips.into()),
            leaving: Wire::new(cable_bits),
            is_taken: Bit::default(),
            arriving: Wire::new(cable_bits + usize::from(retry.packets.is_some())),
            good: Bit::default(),
            corrected: Bit::default(),
            garbled: Bit::default(),
            missed: Bit::default(),
            heard: Wire::like(&word),
            has_status: Bit::default(),
            far_hello: Wire::new(retry.hello_bits(fabric)),
            live: Bit::default(),
            offers: Bit::default(),
            offer: Wire::like(&word),
            upsets: Wire::like(&Upsets::NONE),
        }
    }
}

/// Sends a link word in every cycle, above its CRC. That is inverted, so that silence is no word.
#[derive(LogicBlock, Documented)]
pub(super) struct WordFramer {
    about: About,
    io: FramerPorts,
    encoder: Optional<FecEncoder>,
    decoder: Optional<FecDecoder>,
    /// The arriving word after those, and the leaving one before them.
    received: Wire<Local>,
    checked: Wire<Local>,
    word: Wire<Local, LinkWord>,
    crc_in: CrcCheck,
    crc_out: Parities,
    cable: Reg,
    crc_bits: Const,
    _checked_bits: usize,
}

impl WordFramer {
    pub(super) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let (word, crc) = (LinkWord::shape(fabric, retry), retry.crc(fabric));
        let checked_bits = retry.checked_bits(fabric);
        Self {
            about: About::of::<Self>("word_framer").inline(),
            io: FramerPorts::new(fabric, retry),
            encoder: retry.fec(fabric).map(FecEncoder::new).into(),
            decoder: retry.fec(fabric).map(FecDecoder::new).into(),
            received: Wire::new(checked_bits),
            checked: Wire::new(checked_bits),
            word: Wire::like(&word),
            crc_in: CrcCheck::new(crc, word.bits()),
            crc_out: Parities::crc(crc, word.bits()),
            cable: Reg::new(retry.cable_bits(fabric)),
            crc_bits: Const::new(crc.bits),
            _checked_bits: checked_bits,
        }
    }
}

impl Logic for WordFramer {
    #[hdl_gen]
    fn update(&mut self) {
        self.received.next = self.arriving.val().get_bits::<FIT>(0);
        self.corrected.next = false;
        if self.decoder.present.val() {
            clock!(self, clock, decoder);
            self.decoder.coded.next = self.arriving.val();
            self.received.next = self.decoder.word.val();
            self.corrected.next = self.decoder.was_wrong.val() && self.good.val();
        }
        self.crc_in.received.next = self.received.val();
        self.good.next = self.crc_in.good.val();
        self.missed.next = !self.good.val();
        self.garbled.next = !self.good.val() && self.received.val().any();
        self.heard.next = bits_as(self.received.val() >> self.crc_bits.val(), &self.heard);
        self.has_status.next = true;
        self.far_hello.next = self.heard.val().payload;
        self.offers.next = self.live.val();
        self.offer.next = self.heard.val();
        self.upsets.next = bits_as(0, &self.upsets);

        clock!(self, clock, cable);
        self.takes.next = true;
        self.word.next = self.told.val();
        if !self.is_up.val() {
            self.word.next.payload = self.told.val().payload | self.hello.val();
        }
        self.crc_out.word.next = self.word.val().into();
        self.checked.next = (bits(self.word.val(), self._checked_bits) << self.crc_bits.val())
            | !(self.crc_out.check.val() ^ self.flip.val());
        self.cable.d.next = self.checked.val();
        if self.encoder.present.val() {
            self.encoder.word.next = self.checked.val();
            self.cable.d.next = self.encoder.coded.val();
        }
        self.leaving.next = self.cable.q.val();
    }
}
