use super::packer::Packer;
use super::unpacker::Unpacker;
use crate::link::fec::{FecDecoder, FecEncoder};
use crate::link::framer::FramerPorts;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, PacketParams, RetryParams};

/// Sends packets, a symbol at a time. An arriving symbol lies below a bit that says that there is one.
#[derive(LogicBlock, Documented)]
pub(in crate::link) struct PacketFramer {
    about: About,
    io: FramerPorts,
    packer: Packer,
    unpacker: Unpacker,
    encoder: Optional<FecEncoder>,
    decoder: Optional<FecDecoder>,
    has_arrived: Reg<bool>,
    arrives: Bit<Local>,
    received: Wire<Local>,
    symbol_bits: Const,
}

impl PacketFramer {
    pub(in crate::link) fn new(
        fabric: &FabricParams,
        retry: &RetryParams,
        sizes: &PacketParams,
    ) -> Self {
        Self {
            about: About::of::<Self>("packet_framer").inline(),
            io: FramerPorts::new(fabric, retry),
            packer: Packer::new(fabric, retry, sizes),
            unpacker: Unpacker::new(fabric, retry, sizes),
            encoder: retry.fec(fabric).map(FecEncoder::new).into(),
            decoder: retry.fec(fabric).map(FecDecoder::new).into(),
            has_arrived: Reg::default(),
            arrives: Bit::default(),
            received: Wire::new(sizes.symbol_bits()),
            symbol_bits: Const::new(sizes.phy.symbol_bits),
        }
    }
}

impl Logic for PacketFramer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, packer, unpacker, has_arrived);
        self.packer.told.next = self.told.val();
        self.packer.is_up.next = self.is_up.val();
        self.packer.hello.next = self.hello.val();
        self.packer.flip.next = self.flip.val();
        self.packer.is_taken.next = self.is_taken.val();
        self.takes.next = self.packer.takes.val();
        self.leaving.next = self.packer.symbol.val().into();
        if self.encoder.present.val() {
            self.encoder.word.next = self.packer.symbol.val().into();
            self.leaving.next = self.encoder.coded.val();
        }

        self.arrives.next = self.arriving.val().get_bit(self.symbol_bits.val().index());
        self.has_arrived.d.next = self.arrives.val();
        self.unpacker.arrives.next = self.arrives.val();
        self.received.next = self.arriving.val().get_bits::<FIT>(0);
        self.unpacker.symbol.next = bits_as(self.received.val(), &self.unpacker.symbol);
        self.unpacker.was_wrong.next = false;
        if self.decoder.present.val() {
            clock!(self, clock, decoder);
            self.decoder.coded.next = self.arriving.val().get_bits::<FIT>(0);
            self.unpacker.arrives.next = self.has_arrived.q.val();
            self.received.next = self.decoder.word.val();
            self.unpacker.was_wrong.next = self.decoder.was_wrong.val();
        }
        self.unpacker.live.next = self.live.val();
        self.unpacker.is_up.next = self.is_up.val();
        self.good.next = self.unpacker.good.val();
        self.corrected.next = self.unpacker.corrected.val();
        self.garbled.next = self.unpacker.garbled.val();
        self.missed.next = self.unpacker.garbled.val();
        self.heard.next = self.unpacker.heard.val();
        self.has_status.next = self.unpacker.has_status.val();
        self.far_hello.next = self.unpacker.far_hello.val();
        self.offers.next = self.unpacker.offers.val();
        self.offer.next = self.unpacker.offer.val();
        self.upsets.next = self.unpacker.upsets.val();
    }
}
