use crate::parts::Parities;
use crate::rtl::prelude::*;
use flitsmith_formats::{CRC_PREFIX, LinkSymbol, PACKET_CRC, PacketParams, symbol_kind};

symbols! {
    /// What a symbol ends.
    Kinds {
        more = symbol_kind::MORE,
        beat = symbol_kind::BEAT,
        last = symbol_kind::LAST,
        end = symbol_kind::END,
    }
}

/// Takes a packet's CRC one symbol further. It is zero after the last symbol of a good packet.
///
/// It is combinational. Its size grows with the width of a symbol.
#[derive(LogicBlock, Documented)]
pub(super) struct PacketCrc {
    about: About,
    /// The CRC of the symbols before.
    pub(super) earlier: Wire<In>,
    /// The next symbol.
    pub(super) symbol: Wire<In, LinkSymbol>,
    /// The CRC with that.
    pub(super) later: Wire<Out>,
    parities: Parities,
    sum: Wire<Local>,
    after_payload: Wire<Local>,
    feedback: Const,
    payload_bits: Const,
    crc_bits: Const,
    kind: Kinds,
    _sum_bits: usize,
    _crc_bits: usize,
}

impl PacketCrc {
    pub(super) fn new(sizes: &PacketParams) -> Self {
        let (crc, payload_bits) = (PACKET_CRC, sizes.payload_bits);
        Self {
            about: About::of::<Self>("packet_crc"),
            earlier: Wire::new(crc.bits),
            symbol: Wire::like(&sizes.symbol()),
            later: Wire::new(crc.bits),
            parities: Parities::crc(crc, payload_bits),
            sum: Wire::new(crc.bits + payload_bits),
            after_payload: Wire::new(crc.bits),
            feedback: Const::new(bits(crc.polynomial as usize, crc.bits)),
            payload_bits: Const::new(payload_bits),
            crc_bits: Const::new(crc.bits),
            kind: Kinds::new(symbol_kind::BITS),
            _sum_bits: crc.bits + payload_bits,
            _crc_bits: crc.bits,
        }
    }

    /// What a packet's CRC starts from.
    pub(super) fn first() -> Word {
        let columns = PACKET_CRC.columns(8).into_iter().enumerate();
        let ones = columns.filter(|(bit, _)| CRC_PREFIX >> bit & 1 == 1);
        bits(ones.fold(0, |sum, (_, column)| sum ^ column as usize), PACKET_CRC.bits)
    }
}

impl Logic for PacketCrc {
    #[hdl_gen]
    fn update(&mut self) {
        self.sum.next = (bits(self.earlier.val(), self._sum_bits) << self.payload_bits.val())
            ^ (bits(self.symbol.val().payload, self._sum_bits) << self.crc_bits.val());
        self.parities.word.next = self.sum.val().get_bits::<FIT>(self.crc_bits.val().index());
        self.after_payload.next = bits(self.sum.val(), self._crc_bits) ^ self.parities.check.val();
        self.later.next = self.after_payload.val();
        if self.symbol.val().kind == self.kind.beat.val()
            || self.symbol.val().kind == self.kind.last.val()
        {
            self.later.next = self.after_payload.val() << 1;
            if self.after_payload.val().get_bit(self.crc_bits.val().index() - 1)
                != (self.symbol.val().kind == self.kind.last.val())
            {
                self.later.next = (self.after_payload.val() << 1) ^ self.feedback.val();
            }
        }
    }
}
