//! Compares what the model has with the bits of the RTL, field by field.

use crate::engine::bits;
use crate::engine::bits::low_bits;
use crate::engine::checksum::checksum;
use crate::engine::layout::{Bits, FlitLayout, WordLayout};
use crate::engine::payload::{Contents, Part, Payload};
use crate::model::{Flit, LinkWord, Term, Totals};
use crate::rtl::{Circuit, Net};
use flitsmith_formats::{
    Credit, FabricParams, Fec, Field, HINT_BITS, HeaderValues, RetryParams, Tag, Value, link_state,
};
use std::fmt::Display;

/// A field's name, and its value in the model and in the RTL.
pub(super) type Difference = (String, u64, u64);
pub(super) type Compared = Result<(), Difference>;

pub(super) struct Formats {
    flit: FlitLayout,
    tag: Vec<Field>,
    credit_vc: Bits,
    payload: Payload,
    first_hint_port: usize,

    /// The trees, and the width of each one's total.
    totals: (usize, usize),
}

impl Formats {
    pub fn new(params: &FabricParams) -> Self {
        let payload = Payload::of(params);
        Self {
            flit: FlitLayout::new(params),
            first_hint_port: params.routing.reported_ports().start,
            tag: Tag::shape(params).fields(),
            credit_vc: Credit::shape(params.link_vcs()).place(|it| &mut it.vc),
            payload,

            totals: params.collective.map_or((0, 0), |sizes| (sizes.trees, sizes.total_bits())),
        }
    }
}

pub(super) struct Compare<'a> {
    pub circuit: &'a Circuit,
    pub formats: &'a Formats,
}

pub(super) fn equal(name: impl Display, model: u64, rtl: u64) -> Compared {
    if rtl == model { Ok(()) } else { Err((name.to_string(), model, rtl)) }
}

impl Compare<'_> {
    /// A field of any width, whose bits from 64 up must be zero.
    fn same(
        &self,
        name: impl Display,
        net: Net,
        (low, width): (usize, usize),
        model: u64,
    ) -> Compared {
        (0..width).step_by(64).try_for_each(|at| {
            let rtl = bits::get(self.circuit.read(net), low + at, (width - at).min(64));
            equal(&name, if at == 0 { model } else { 0 }, rtl)
        })
    }

    fn part(&self, part: Part, net: Net, base: usize, contents: &Contents) -> Compared {
        self.formats.payload.lanes(part, contents).try_for_each(|(low, width, lane)| {
            self.same(
                format_args!("flit.{}[{}:{low}]", part.name(), low + width - 1),
                net,
                (base + low, width),
                lane,
            )
        })
    }

    pub fn flit(&self, net: Net, base: usize, flit: Option<&Flit>) -> Compared {
        let Some(flit) = flit else { return self.same("flit.valid", net, (base, 1), 0) };
        let (layout, term) =
            (&self.formats.flit, if flit.collective { Term::of(flit) } else { Term::default() });
        let same = |name: &str, bits: &Bits, value| {
            self.same(format_args!("flit.{name}"), net, (base + bits.start, bits.len()), value)
        };
        same("valid", &(0..1), 1)?;
        same("vc", &layout.vc, flit.vc.into())?;
        same("last", &layout.last, flit.last.into())?;
        let tag = [term.tree, term.op, term.datatype, term.status, term.era]
            .into_iter()
            .zip(&self.formats.tag);
        let tag = tag.fold(0, |tag, (value, field)| tag | u64::from(value) << field.low);
        let (via_bits, dest_bits) = (layout.via.len(), layout.dest.len());
        let header = if flit.collective {
            let (via, dest) =
                (low_bits(tag, via_bits) as u32, low_bits(tag >> via_bits, dest_bits) as u32);
            HeaderValues { via, dest, ..flit.header }
        } else {
            flit.header
        };
        for (field, value) in layout.header.iter().zip(header.numbers()) {
            same(field.name(), &(field.low..field.low + field.width), value)?;
        }
        same("check", &layout.check, flit.check.into())?;
        for (part, bits) in Part::ALL.into_iter().zip(&layout.beat).rev() {
            match flit.collective {
                true => {
                    same(part.name(), bits, if matches!(part, Part::Data) { term.data } else { 0 })?
                }
                false => self.part(part, net, base + bits.start, &flit.contents)?,
            }
        }
        same("group", &layout.group, flit.group.into())?;
        same("collective", &layout.collective, flit.collective.into())?;
        same("tag", &layout.tag, tag >> (via_bits + dest_bits))
    }

    pub fn credit(&self, net: Net, vc: Option<u8>) -> Compared {
        let bits = &self.formats.credit_vc;
        self.same("credit.valid", net, (0, 1), vc.is_some().into())?;
        vc.map_or(Ok(()), |vc| self.same("credit.vc", net, (bits.start, bits.len()), vc.into()))
    }

    pub fn hints(&self, net: Net, base: usize, levels: impl Iterator<Item = u8>) -> Compared {
        let first = self.formats.first_hint_port;
        levels.enumerate().skip(first).try_for_each(|(port, level)| {
            self.same(
                format_args!("hints[{port}]"),
                net,
                (base + (port - first) * HINT_BITS, HINT_BITS),
                level.into(),
            )
        })
    }

    pub fn freed(&self, net: Net, base: usize, totals: &Totals) -> Compared {
        let (trees, width) = self.formats.totals;
        totals[..trees].iter().enumerate().try_for_each(|(tree, &total)| {
            self.same(
                format_args!("freed[{tree}]"),
                net,
                (base + tree * width, width),
                low_bits(total.into(), width),
            )
        })
    }

    /// The CRC comes last, so that a wrong field is named before the check that it spoils.
    pub fn link_word(
        &self,
        net: Net,
        sizes: &RetryParams,
        layout: &WordLayout,
        frame: Option<&LinkWord>,
    ) -> Compared {
        let (length, crc_bits) = (layout.payload.end, layout.crc.len());
        let Some(frame) = frame else { return self.same("frame", net, (0, layout.bits), 0) };
        let same = |name: &str, bits: &Bits, value| {
            self.same(format_args!("frame.{name}"), net, (bits.start, bits.len()), value)
        };
        same("state", &layout.state, frame.state.into())?;
        same("seq", &layout.seq, frame.seq.into())?;
        same("epoch", &layout.epoch, frame.epoch.into())?;
        same("ack", &layout.ack, frame.ack.into())?;
        same("nak", &layout.nak, frame.nak.into())?;
        same("credit_vc", &layout.credit_vc, frame.credit_vc.into())?;
        same("credit_total", &layout.credit_total, frame.credit_total.into())?;
        self.hints(
            net,
            layout.hints.start,
            frame.hints.iter().flat_map(|all| all.iter().copied()),
        )?;
        self.freed(net, layout.freed.start, &frame.freed)?;
        match &frame.flit {
            Some(flit) => self.flit(net, layout.payload.start, Some(flit))?,
            None if frame.state == link_state::UP => same("payload", &layout.payload, 0)?,
            None => same(
                "payload",
                &layout.payload,
                low_bits(sizes.hello(frame.tables) as u64, layout.payload.len()),
            )?,
        }
        if let Some(decoder) = &layout.decoder {
            let set =
                (0..layout.bits).filter(|&bit| bits::get(self.circuit.read(net), bit, 1) == 1);
            for (code, syndrome) in decoder.syndromes(&Vec::from_iter(set)).into_iter().enumerate()
            {
                let Some(check) = syndrome.checked_ilog2() else { continue };
                let first = (length..).find(|bit| bit % Fec::CODES == code).unwrap_or(length);
                let place = first + Fec::CODES * check as usize;
                same("fec", &(place..place + 1), 1 ^ bits::get(self.circuit.read(net), place, 1))?;
            }
        }
        let byte = |low: usize| bits::get(self.circuit.read(net), low, (length - low).min(8)) as u8;
        let message: Vec<_> = (crc_bits..length).step_by(8).rev().map(byte).collect();
        self.same(
            "frame.crc",
            net,
            (0, crc_bits),
            low_bits((!checksum(crc_bits, &message)).into(), crc_bits),
        )
    }
}
