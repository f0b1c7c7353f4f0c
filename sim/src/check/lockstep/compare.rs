//! Compares what the model has with the bits of the RTL, field by field.

use crate::engine::bits;
use crate::engine::bits::low_bits;

use crate::engine::layout::{Bits, FlitLayout};
use crate::engine::payload::{Contents, Part, Payload};
use crate::model::{Flit, Term, Totals};
use flitsmith_formats::{Credit, FabricParams, Field, HINT_BITS, HeaderValues, Tag, Value};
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
    pub formats: &'a Formats,
}

pub(super) fn equal(name: impl Display, model: u64, rtl: u64) -> Compared {
    if rtl == model { Ok(()) } else { Err((name.to_string(), model, rtl)) }
}

impl Compare<'_> {
    /// A field of any width, whose bits from 64 up must be zero.
    pub fn same(
        &self,
        name: impl Display,
        wire: &[u8],
        (low, width): (usize, usize),
        model: u64,
    ) -> Compared {
        (0..width).step_by(64).try_for_each(|at| {
            let rtl = bits::get(wire, low + at, (width - at).min(64));
            equal(&name, if at == 0 { model } else { 0 }, rtl)
        })
    }

    fn part(&self, part: Part, wire: &[u8], base: usize, contents: &Contents) -> Compared {
        self.formats.payload.lanes(part, contents).try_for_each(|(low, width, lane)| {
            self.same(
                format_args!("flit.{}[{}:{low}]", part.name(), low + width - 1),
                wire,
                (base + low, width),
                lane,
            )
        })
    }

    pub fn flit(&self, wire: &[u8], base: usize, flit: Option<&Flit>) -> Compared {
        let Some(flit) = flit else { return self.same("flit.valid", wire, (base, 1), 0) };
        let (layout, term) =
            (&self.formats.flit, if flit.collective { Term::of(flit) } else { Term::default() });
        let same = |name: &str, bits: &Bits, value| {
            self.same(format_args!("flit.{name}"), wire, (base + bits.start, bits.len()), value)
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
                false => self.part(part, wire, base + bits.start, &flit.contents)?,
            }
        }
        same("group", &layout.group, flit.group.into())?;
        same("collective", &layout.collective, flit.collective.into())?;
        same("tag", &layout.tag, tag >> (via_bits + dest_bits))
    }

    pub fn credit(&self, wire: &[u8], vc: Option<u8>) -> Compared {
        let bits = &self.formats.credit_vc;
        self.same("credit.valid", wire, (0, 1), vc.is_some().into())?;
        vc.map_or(Ok(()), |vc| self.same("credit.vc", wire, (bits.start, bits.len()), vc.into()))
    }

    pub fn hints(&self, wire: &[u8], base: usize, levels: impl Iterator<Item = u8>) -> Compared {
        let first = self.formats.first_hint_port;
        levels.enumerate().skip(first).try_for_each(|(port, level)| {
            self.same(
                format_args!("hints[{port}]"),
                wire,
                (base + (port - first) * HINT_BITS, HINT_BITS),
                level.into(),
            )
        })
    }

    pub fn freed(&self, wire: &[u8], base: usize, totals: &Totals) -> Compared {
        let (trees, width) = self.formats.totals;
        totals[..trees].iter().enumerate().try_for_each(|(tree, &total)| {
            self.same(
                format_args!("freed[{tree}]"),
                wire,
                (base + tree * width, width),
                low_bits(total.into(), width),
            )
        })
    }
}
