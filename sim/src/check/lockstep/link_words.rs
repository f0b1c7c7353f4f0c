//! Compares what the model has on a link with retry with the bits of the RTL. A check comes last, so that a wrong field is
//! named before the check that it spoils.

use super::compare::{Compare, Compared, equal};
use crate::engine::bits::{get, low_bits};
use crate::engine::checksum::checksum;
use crate::engine::layout::{Bits, WordLayout};
use crate::engine::symbols::{Analyser, Record};
use crate::model::{Arrival, Completes, LinkWord, Symbol};
use flitsmith_formats::{Fec, RetryParams, link_state};

/// The sizes of one such link.
pub(super) struct Link<'a> {
    pub compare: &'a Compare<'a>,
    pub sizes: &'a RetryParams,
    pub layout: &'a WordLayout,
}

impl Link<'_> {
    /// `analyser` has read the wire of a link between boards.
    pub fn compare(&self, wire: &[u8], analyser: Option<&Analyser>, model: &Arrival) -> Compared {
        let bits = self.layout.bits;
        if analyser.is_some() {
            equal("symbol.valid", matches!(model, Arrival::Symbol(_)).into(), get(wire, bits, 1))?;
        }
        match (model, analyser) {
            (Arrival::Word(word), _) => self.word(wire, word),
            (Arrival::Symbol(symbol), Some(analyser)) => {
                self.symbol(symbol, analyser)?;
                self.fec(wire, self.sizes.packets.map_or(0, |it| it.symbol_bits()))
            }
            _ => self.compare.same("frame", wire, (0, bits), 0),
        }
    }

    fn field(&self, wire: &[u8], name: &str, bits: &Bits, value: u64) -> Compared {
        self.compare.same(format_args!("frame.{name}"), wire, (bits.start, bits.len()), value)
    }

    fn word(&self, wire: &[u8], word: &LinkWord) -> Compared {
        let layout = self.layout;
        self.status(wire, word)?;
        match &word.flit {
            Some(flit) => self.compare.flit(wire, layout.payload.start, Some(flit))?,
            None if word.state == link_state::UP => {
                self.field(wire, "payload", &layout.payload, 0)?
            }
            None => {
                let hello = low_bits(self.sizes.hello(word.tables) as u64, layout.payload.len());
                self.field(wire, "payload", &layout.payload, hello)?;
            }
        }
        let (length, crc_bits) = (layout.payload.end, layout.crc.len());
        self.fec(wire, length)?;
        let byte = |low: usize| get(wire, low, (length - low).min(8)) as u8;
        let message: Vec<_> = (crc_bits..length).step_by(8).rev().map(byte).collect();
        self.field(
            wire,
            "crc",
            &layout.crc,
            low_bits((!checksum(crc_bits, &message)).into(), crc_bits),
        )
    }

    fn status(&self, wire: &[u8], word: &LinkWord) -> Compared {
        let layout = self.layout;
        self.field(wire, "state", &layout.state, word.state.into())?;
        self.field(wire, "seq", &layout.seq, word.seq.into())?;
        self.field(wire, "epoch", &layout.epoch, word.epoch.into())?;
        self.field(wire, "ack", &layout.ack, word.ack.into())?;
        self.field(wire, "nak", &layout.nak, word.nak.into())?;
        if let Some(totals) = &word.every_total {
            for (low, &total) in
                layout.credits.clone().step_by(self.sizes.total_bits).zip(totals.iter())
            {
                self.field(
                    wire,
                    "credit_total",
                    &(low..low + self.sizes.total_bits),
                    total.into(),
                )?;
            }
        } else {
            self.field(wire, "credit_vc", &layout.credit_vc, word.credit_vc.into())?;
            self.field(wire, "credit_total", &layout.credit_total, word.credit_total.into())?;
        }
        self.compare.hints(
            wire,
            layout.hints.start,
            word.hints.iter().flat_map(|all| all.iter().copied()),
        )?;
        self.compare.freed(wire, layout.freed.start, &word.freed)
    }

    fn symbol(&self, symbol: &Symbol, analyser: &Analyser) -> Compared {
        let layout = self.layout;
        equal("symbol.kind", symbol.kind.into(), analyser.kind.into())?;
        match (&symbol.completes, &analyser.record) {
            (Completes::Flit(it), Record::Flit(word)) => {
                self.field(word, "seq", &layout.seq, it.seq.into())?;
                self.field(word, "epoch", &layout.epoch, it.epoch.into())?;
                self.compare.flit(word, layout.payload.start, it.flit.as_ref())
            }
            (Completes::Packet(Some(status)), Record::Packet(Some(word)))
                if status.state == link_state::UP =>
            {
                self.status(word, status)
            }
            (Completes::Packet(Some(status)), Record::Packet(Some(word))) => {
                let width = self.sizes.packets.map_or(0, |it| it.status_symbols * it.payload_bits);
                let hello = (self.sizes.hello(status.tables) as u64) << 1 | u64::from(status.state);
                self.field(word, "hello", &(0..width), low_bits(hello, width))
            }
            (Completes::Packet(status), Record::Packet(word)) => {
                equal("packet.has_status", status.is_some().into(), word.is_some().into())
            }
            (Completes::Packet(_), _) => equal("packet.crc_holds", 1, 0),
            _ => Ok(()),
        }
    }

    /// The check bits of FEC lie above `length`.
    fn fec(&self, wire: &[u8], length: usize) -> Compared {
        let Some(decoder) = &self.layout.decoder else { return Ok(()) };
        let set = (0..self.layout.bits).filter(|&bit| get(wire, bit, 1) == 1);
        for (code, syndrome) in decoder.syndromes(&Vec::from_iter(set)).into_iter().enumerate() {
            let Some(check) = syndrome.checked_ilog2() else { continue };
            let first = (length..).find(|bit| bit % Fec::CODES == code).unwrap_or(length);
            let place = first + Fec::CODES * check as usize;
            self.field(wire, "fec", &(place..place + 1), 1 ^ get(wire, place, 1))?;
        }
        Ok(())
    }
}
