//! What crosses a link between boards: link packets, which are cut into symbols.
//!
//! A packet is any number of [`FlitRecord`]s, then a status, and then a CRC. Each of those fills whole symbols, and its
//! highest bits go first. The status is a [`LinkWord`](crate::LinkWord) without its payload. A packet of one flit may lack it. An `END`
//! that closes neither a flit nor a whole status and CRC is a gap, and drops what came since the last one.

use crate::flit::{Flit, Reduction};
use crate::header::Header;
use crate::params::{FabricParams, PacketParams, RetryParams, symbol_kind};
use crate::record::Value;
use crate::word::Word;

crate::record! {
    /// What a PHY moves at a time.
    LinkSymbol {
        /// What it ends: 0 nothing, 1 a flit, 2 the last flit of a frame, 3 a packet.
        kind: Word,
        /// A piece of a record.
        payload: Word,
    }
}

crate::record! {
    /// A flit in a packet. The fields from `seq` up are its head, which is left out if it follows from the flit before.
    FlitRecord {
        /// The beat's `tdata`.
        data: Word,
        /// The beat's `tuser`.
        user: Word,
        /// The end-to-end CRC of its frame so far.
        check: Word,
        /// Its sequence number.
        seq: Word,
        /// The last `nak` that was acted on.
        epoch: bool,
        /// Its virtual channel.
        vc: Word,
        /// Where it comes from and where it goes.
        header: Header,
        /// The beat's `tkeep`.
        keep: Word,
        /// Zero unless it is a word of the collective engine.
        reduction: Reduction,
        /// Its multicast group, if it is on a VC for those.
        group: Word,
    }
}

impl FlitRecord {
    /// The widths of its fields.
    pub fn shape(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let Flit { vc, header, check, user, keep, data, reduction, group, .. } =
            Flit::on_link(fabric);
        let seq = Word::zero(retry.seq_bits());
        Self { data, user, check, seq, epoch: false, vc, header, keep, reduction, group }
    }

    /// The bits below its head.
    pub fn body_bits(&self) -> usize {
        self.data.bits() + self.user.bits() + self.check.bits()
    }

    /// The bits that a flit without a head has from the flit before. Its `seq` is the next, and the rest of its head is zero.
    pub fn inherited(&self) -> Word {
        let ones = self.unpack(!Word::zero(self.bits()));
        let Self { data, user, check, seq, .. } = self.unpack(0.into());
        Self { data, user, check, seq, header: ones.header.of_later_flit(), ..ones }.word()
    }
}

impl PacketParams {
    /// The widths of a symbol's fields.
    pub fn symbol(&self) -> LinkSymbol {
        LinkSymbol { kind: Word::zero(symbol_kind::BITS), payload: Word::zero(self.payload_bits) }
    }
}
