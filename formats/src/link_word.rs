//! What a link with retry sends in each cycle, and its width on the wires.

use crate::flit::Flit;
use crate::params::{Crc, FabricParams, Fec, RetryParams};
use crate::record::Value;
use crate::sideband::Sideband;
use crate::word::Word;

crate::record! {
    /// What crosses the link in one cycle. On the wires, its inverted CRC lies below it.
    LinkWord {
        /// One of [`link_state`](crate::link_state).
        state: Word,
        /// The sequence number of this flit, or of the next if there is none.
        seq: Word,
        /// The last `nak` that was acted on.
        epoch: bool,
        /// The sequence number that the sender of this word expects next.
        ack: Word,
        /// Toggles to ask for all flits from `ack` on again.
        nak: bool,
        /// A packed [`Sideband`].
        sideband: Word,
        /// A packed [`Flit`], or zero. During bring-up it holds [`RetryParams::hello`].
        payload: Word,
    }
}

impl LinkWord {
    /// The widths of its fields.
    pub fn shape(fabric: &FabricParams, retry: &RetryParams) -> Self {
        Self {
            state: Word::zero(2),
            seq: Word::zero(retry.seq_bits()),
            epoch: false,
            ack: Word::zero(retry.seq_bits()),
            nak: false,
            sideband: Word::zero(Sideband::shape(fabric, Some(retry)).bits()),
            payload: Word::zero(Flit::on_link(fabric).bits()),
        }
    }

    /// The bits below its payload.
    pub fn status_bits(&self) -> usize {
        self.bits() - self.payload.bits()
    }
}

impl RetryParams {
    /// The width of a link word, or of a symbol, on the wires.
    pub fn cable_bits(&self, fabric: &FabricParams) -> usize {
        self.fec(fabric).map_or(self.checked_bits(fabric), Fec::bits)
    }

    /// Its forward error correction, if it has any.
    pub fn fec(&self, fabric: &FabricParams) -> Option<Fec> {
        self.has_fec.then(|| Fec { word_bits: self.checked_bits(fabric) })
    }

    /// Its width without that.
    pub fn checked_bits(&self, fabric: &FabricParams) -> usize {
        match self.packets {
            Some(packets) => packets.symbol_bits(),
            None => LinkWord::shape(fabric, self).bits() + self.crc(fabric).bits,
        }
    }

    /// The bits of [`hello`](Self::hello) that are sent. In a packet's status, they begin at the upper bit of its state.
    pub fn hello_bits(&self, fabric: &FabricParams) -> usize {
        self.packets
            .map_or(Flit::on_link(fabric).bits(), |it| it.status_symbols * it.payload_bits - 1)
    }

    /// The check on each link word.
    pub fn crc(&self, fabric: &FabricParams) -> Crc {
        Crc::for_message(LinkWord::shape(fabric, self).bits())
    }
}
