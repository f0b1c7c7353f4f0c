//! Compares what the model has with the bits of the RTL, field by field.

use crate::checksum::checksum;
use crate::damage::{Damage, Damages};
use crate::engine::{BusPins, MemberPins, Pins};
use crate::model::{Flit, Frame, Term, Totals};
use crate::payload::{Part, Payload, low_bits};
use crate::rtl::{Circuit, EndpointNets, Net, bits};
use flitsmith_hdl::format::{self, Field};
use flitsmith_hdl::{FabricParams, HINT_BITS, RetryParams, link_state};
use std::fmt::Display;

/// A field's name, and its value in the model and in the RTL.
pub(super) type Difference = (String, u64, u64);
type Compared = Result<(), Difference>;

pub(super) struct Formats {
    flit: Vec<Field>,
    credit: Vec<Field>,
    payload: Payload,
    id_bits: usize,
    /// The trees, and the width of each one's total.
    totals: (usize, usize),
}

impl Formats {
    pub fn new(params: &FabricParams) -> Self {
        let payload = Payload::of(params);
        Self {
            flit: format::flit(params),
            credit: format::credit(params),
            payload,
            id_bits: params.id_bits(),
            totals: params.collective.map_or((0, 0), |sizes| (sizes.trees, sizes.total_bits())),
        }
    }
}

pub(super) struct Compare<'a> {
    pub circuit: &'a Circuit,
    pub formats: &'a Formats,
    pub damages: &'a Damages,
}

fn equal(name: impl Display, model: u64, rtl: u64) -> Compared {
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

    fn part(
        &self,
        prefix: &str,
        part: Part,
        (net, base): (Net, usize),
        word: u64,
        damage: Damage,
    ) -> Compared {
        let payload = self.formats.payload;
        payload.lanes(part, word).try_for_each(|(low, width, lane)| {
            let lane = lane ^ self.damages.mask(damage, payload.low(part) + low, width);
            self.same(
                format_args!("{prefix}{}[{}:{low}]", part.name(), low + width - 1),
                net,
                (base + low, width),
                lane,
            )
        })
    }

    pub fn flit(&self, net: Net, base: usize, flit: Option<Flit>) -> Compared {
        let Some(flit) = flit else { return self.same("flit.valid", net, (base, 1), 0) };
        let term = if flit.collective { Term::of(&flit) } else { Term::default() };
        self.formats.flit.iter().try_for_each(|&Field { name, low, width }| {
            let part = |part| self.part("flit.", part, (net, base + low), flit.word, flit.damage);
            let value = match name {
                "valid" => 1,
                "collective" => flit.collective.into(),
                "tree" => term.tree.into(),
                "op" => term.op.into(),
                "datatype" => term.datatype.into(),
                "status" => term.status.into(),
                "era" => term.era.into(),
                "data" if flit.collective => term.data,
                "via" | "dest" | "keep" | "user" if flit.collective => 0,
                "vc" => flit.vc.into(),
                "last" => flit.last.into(),
                "error" => flit.error.into(),
                "ordered" => flit.ordered.into(),
                "leg" => flit.leg.into(),
                "via" => flit.via.into(),
                "dest" => flit.dest.into(),
                "src" => flit.src.into(),
                "check" => flit.check.into(),
                "keep" => return part(Part::Keep),
                "user" => return part(Part::User),
                "data" => return part(Part::Data),
                _ => unreachable!("the model has every field of a flit"),
            };
            self.same(format_args!("flit.{name}"), net, (base + low, width), value)
        })
    }

    pub fn credit(&self, net: Net, vc: Option<u8>) -> Compared {
        let Some(vc) = vc else { return self.same("credit.valid", net, (0, 1), 0) };
        let mut fields = self.formats.credit.iter().zip([1, vc.into()]);
        fields.try_for_each(|(&Field { name, low, width }, value)| {
            self.same(format_args!("credit.{name}"), net, (low, width), value)
        })
    }

    pub fn hints(&self, net: Net, base: usize, levels: impl Iterator<Item = u8>) -> Compared {
        levels.enumerate().try_for_each(|(port, level)| {
            self.same(
                format_args!("hints[{port}]"),
                net,
                (base + port * HINT_BITS, HINT_BITS),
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
    pub fn frame(
        &self,
        net: Net,
        sizes: &RetryParams,
        fields: &[Field],
        frame: Option<&Frame>,
    ) -> Compared {
        let (length, crc_bits) = (fields.iter().map(|field| field.width).sum(), fields[0].width);
        let Some(frame) = frame else { return self.same("frame", net, (0, length), 0) };
        fields[1..].iter().try_for_each(|&Field { name, low, width }| {
            let value = match name {
                "state" => frame.state.into(),
                "seq" => frame.seq.into(),
                "epoch" => frame.epoch.into(),
                "ack" => frame.ack.into(),
                "nak" => frame.nak.into(),
                "credit_vc" => frame.credit_vc.into(),
                "credit_total" => frame.credit_total.into(),
                "hints" => {
                    return self.hints(
                        net,
                        low,
                        frame.hints.iter().flat_map(|all| all.iter().copied()),
                    );
                }
                "freed" => return self.freed(net, low, &frame.freed),
                "payload" if frame.flit.is_some() => return self.flit(net, low, frame.flit),
                "payload" if frame.state == link_state::UP => 0,
                "payload" => low_bits(sizes.hello(frame.tables) as u64, width),
                _ => unreachable!("the model has every field of a frame"),
            };
            self.same(format_args!("frame.{name}"), net, (low, width), value)
        })?;
        let byte = |low: usize| bits::get(self.circuit.read(net), low, (length - low).min(8)) as u8;
        let message: Vec<_> = (crc_bits..length).step_by(8).rev().map(byte).collect();
        self.same(
            "frame.crc",
            net,
            (0, crc_bits),
            low_bits((!checksum(crc_bits, &message)).into(), crc_bits),
        )
    }

    pub fn streams(&self, nets: &EndpointNets, model: &Pins) -> Compared {
        let flag = |name, net, value: bool| self.same(name, net, (0, 1), value.into());
        flag("s_axis_tready", nets.into.ready, model.fabric_ready)?;
        flag("s_axis_dropped", nets.dropped, model.dropped)?;
        flag("m_axis_tvalid", nets.out.valid, model.shown.is_some())?;
        let Some(beat) = model.shown else { return Ok(()) };
        flag("m_axis_tlast", nets.out.last, beat.last)?;
        nets.out.error.map_or(Ok(()), |net| flag("m_axis_error", net, beat.error))?;
        self.same("m_axis_tid", nets.out.peer, (0, self.formats.id_bits), beat.peer.into())?;
        let mut parts = nets.out.parts.iter();
        parts.try_for_each(|&(part, net)| {
            self.part("m_axis_t", part, (net, 0), beat.word, beat.damage)
        })
    }
}

pub(super) fn member(model: &MemberPins, rtl: &MemberPins) -> Compared {
    let outputs = |pins: &MemberPins| {
        let answer = pins.shown.unwrap_or_default();
        [
            ("s_coll_tready", pins.fabric_ready.into()),
            ("s_coll_restarted", pins.restarted.into()),
            ("m_coll_tvalid", pins.shown.is_some().into()),
            ("m_coll_tlast", answer.last.into()),
            ("m_coll_status", answer.status.into()),
            ("m_coll_index", answer.index.into()),
            ("m_coll_tdata", answer.data),
        ]
    };
    first_difference(outputs(model), outputs(rtl))
}

pub(super) fn bus(model: &BusPins, rtl: &BusPins) -> Compared {
    let outputs = |pins: &BusPins| {
        let (data, response) = pins.answer.unwrap_or_default();
        [
            ("s_axil_awready", pins.write_ready.into()),
            ("s_axil_bvalid", pins.written.is_some().into()),
            ("s_axil_bresp", pins.written.unwrap_or_default().into()),
            ("s_axil_arready", pins.read_ready.into()),
            ("s_axil_rvalid", pins.answer.is_some().into()),
            ("s_axil_rresp", response.into()),
            ("irq", pins.irq.into()),
            ("s_axil_rdata", data.into()),
        ]
    };
    first_difference(outputs(model), outputs(rtl))
}

fn first_difference<const N: usize>(model: [(&str, u64); N], rtl: [(&str, u64); N]) -> Compared {
    model.into_iter().zip(rtl).try_for_each(|((name, model), (_, rtl))| equal(name, model, rtl))
}
