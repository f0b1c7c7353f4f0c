//! Reads the packets of a link between boards from its symbols, as an analyser on the cable would.

use super::checksum::checksum;
use flitsmith_formats::symbol_kind::{BITS, END, LAST, MORE};
use flitsmith_formats::word::{Word, bits};
use flitsmith_formats::{
    CRC_PREFIX, FabricParams, Flit, FlitRecord, LinkWord, PACKET_CRC, PacketParams, RetryParams,
    Value, link_state,
};
use num_bigint::BigUint;

/// What a symbol has completed. The bytes are those of a link word without a CRC.
#[derive(Clone, Debug)]
pub(crate) enum Record {
    Nothing,
    /// The word has a flit, with its number and its epoch.
    Flit(Vec<u8>),
    /// A packet whose CRC holds, and its status if it has one.
    Packet(Option<Vec<u8>>),
}

pub(crate) struct Analyser {
    sizes: PacketParams,
    /// Both are zero.
    flit: Flit,
    word: LinkWord,
    /// The flit before.
    last: FlitRecord,
    /// The payloads since a symbol last ended something, and all that the packet's CRC covers so far.
    pieces: Word,
    covered: BigUint,
    /// The kind of the latest symbol, and what it completed.
    pub kind: u8,
    pub record: Record,
}

impl Analyser {
    pub fn new(params: &FabricParams, retry: &RetryParams, sizes: PacketParams) -> Self {
        Self {
            sizes,
            flit: Flit::on_link(params),
            word: LinkWord::shape(params, retry),
            last: FlitRecord::shape(params, retry),
            pieces: Word::zero(0),
            covered: CRC_PREFIX.into(),
            kind: END,
            record: Record::Nothing,
        }
    }

    pub fn take(&mut self, bytes: &[u8]) {
        let (symbol, width) = (BigUint::from_bytes_le(bytes), self.sizes.payload_bits);
        let payload = bits(&symbol >> BITS, width);
        self.kind = bits(symbol, BITS).index() as u8;
        self.covered = &self.covered << width | payload.value();
        self.pieces = Word::concat([payload, self.pieces.clone()]);
        self.record = match self.kind {
            MORE => return self.record = Record::Nothing,
            END => self.end_packet(),
            kind => self.end_flit(kind == LAST),
        };
        self.pieces = Word::zero(0);
    }

    fn end_flit(&mut self, last: bool) -> Record {
        self.covered = &self.covered << 1 | BigUint::from(last);
        if self.pieces.bits() == self.sizes.flit_symbols * self.sizes.payload_bits {
            self.last = self.last.unpack(self.pieces.clone());
        } else {
            let (body, seq) =
                (bits(self.pieces.clone(), self.last.body_bits()), self.last.seq.clone() + 1);
            self.last = FlitRecord {
                seq,
                ..self.last.unpack(self.last.word() & self.last.inherited() | body)
            };
        }
        let FlitRecord { data, user, check, seq, epoch, vc, header, keep, reduction, group } =
            self.last.clone();
        let flit =
            Flit { valid: true, vc, last, header, check, user, keep, data, reduction, group };
        let (state, payload) =
            (bits(usize::from(link_state::UP), 2), self.flit.adopt(&flit).word());
        Record::Flit(
            self.bytes(LinkWord { state, seq, epoch, payload, ..self.word.clone() }.word()),
        )
    }

    fn end_packet(&mut self) -> Record {
        let covered = std::mem::replace(&mut self.covered, CRC_PREFIX.into());
        if checksum(PACKET_CRC.bits, &covered.to_bytes_be()) != 0 {
            return Record::Nothing;
        }
        let has_status = self.pieces.bits() == self.sizes.tail_symbols() * self.sizes.payload_bits;
        let status = self.pieces.clone() >> (self.sizes.crc_symbols() * self.sizes.payload_bits);
        Record::Packet(has_status.then(|| self.bytes(status)))
    }

    fn bytes(&self, word: Word) -> Vec<u8> {
        let mut bytes = word.value().to_bytes_le();
        bytes.resize(word.bits().max(self.word.bits()).div_ceil(8), 0);
        bytes
    }
}
