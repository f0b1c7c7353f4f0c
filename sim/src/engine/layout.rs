//! Where the fields of flits and of link words lie on their wires.

use super::fec::Decoder;
use flitsmith_formats::{
    CreditTotal, FabricParams, Field, Flit, LinkWord, RetryParams, Sideband, Value,
};
use std::ops::Range;

pub(crate) type Bits = Range<usize>;

/// `bits`, in a record that starts at `base`.
pub(crate) fn within(base: usize, bits: &Bits) -> Bits {
    base + bits.start..base + bits.end
}

/// Its valid bit is the lowest.
#[derive(Clone)]
pub(crate) struct FlitLayout {
    pub vc: Bits,
    pub last: Bits,
    /// Every field of the header, in order.
    pub header: Vec<Field>,
    pub leg: Bits,
    pub via: Bits,
    pub notice: Bits,
    pub dest: Bits,
    pub source: Bits,
    pub check: Bits,
    /// `data`, `keep` and `user`.
    pub beat: [Bits; 3],
    pub collective: Bits,
    /// The part of a collective word's tag that is not in its header.
    pub tag: Bits,
    pub group: Bits,
}

impl FlitLayout {
    pub fn new(params: &FabricParams) -> Self {
        let flit = Flit::on_link(params);
        let header = flit.place(|it| &mut it.header).start;
        Self {
            vc: flit.place(|it| &mut it.vc),
            last: flit.place(|it| &mut it.last),
            header: flit
                .header
                .fields()
                .into_iter()
                .map(|it| Field { low: header + it.low, ..it })
                .collect(),
            leg: flit.place(|it| &mut it.header.leg),
            notice: flit.place(|it| &mut it.header.notice),
            via: flit.place(|it| &mut it.header.via),
            dest: flit.place(|it| &mut it.header.dest),
            source: flit.place(|it| &mut it.header.src),
            check: flit.place(|it| &mut it.check),
            beat: [
                flit.place(|it| &mut it.data),
                flit.place(|it| &mut it.keep),
                flit.place(|it| &mut it.user),
            ],
            collective: flit.place(|it| &mut it.reduction.collective),
            tag: flit.place(|it| &mut it.reduction.tag),
            group: flit.place(|it| &mut it.group),
        }
    }

    /// For each bit of the beat and then of the check, its place.
    pub fn payload_places(&self) -> Vec<usize> {
        self.beat.iter().chain([&self.check]).cloned().flatten().collect()
    }
}

/// A link word above its CRC. One that is read from a packet has no CRC.
pub(crate) struct WordLayout {
    pub crc: Bits,
    pub state: Bits,
    pub seq: Bits,
    pub epoch: Bits,
    pub ack: Bits,
    pub nak: Bits,
    /// The credits, and the two fields of those if they are one VC's total.
    pub credits: Bits,
    pub credit_vc: Bits,
    pub credit_total: Bits,
    pub hints: Bits,
    pub freed: Bits,
    /// The highest field, but for the check bits of FEC.
    pub payload: Bits,
    /// The width of the whole or of a symbol, and its FEC.
    pub bits: usize,
    pub decoder: Option<Decoder>,
}

impl WordLayout {
    pub fn new(params: &FabricParams, retry: &RetryParams) -> Self {
        let (word, sideband) =
            (LinkWord::shape(params, retry), Sideband::shape(params, Some(retry)));
        let total = CreditTotal::shape(params, retry);
        let crc_bits = retry.packets.map_or(retry.crc(params).bits, |_| 0);
        let in_word = |bits| within(crc_bits, &bits);
        let in_sideband = |bits| within(in_word(word.place(|it| &mut it.sideband)).start, &bits);
        let in_credit =
            |bits| within(in_sideband(sideband.place(|it| &mut it.credit)).start, &bits);
        Self {
            crc: 0..crc_bits,
            bits: retry.cable_bits(params),
            decoder: retry.fec(params).map(Decoder::new),
            state: in_word(word.place(|it| &mut it.state)),
            seq: in_word(word.place(|it| &mut it.seq)),
            epoch: in_word(word.place(|it| &mut it.epoch)),
            ack: in_word(word.place(|it| &mut it.ack)),
            nak: in_word(word.place(|it| &mut it.nak)),
            credits: in_sideband(sideband.place(|it| &mut it.credit)),
            credit_vc: in_credit(total.place(|it| &mut it.vc)),
            credit_total: in_credit(total.place(|it| &mut it.total)),
            hints: in_sideband(sideband.place(|it| &mut it.hints)),
            freed: in_sideband(sideband.place(|it| &mut it.freed)),
            payload: in_word(word.place(|it| &mut it.payload)),
        }
    }
}
