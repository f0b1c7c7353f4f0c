//! Compares the outputs of the model's interfaces with the RTL's.

use super::compare::{Compared, Difference, equal};
use crate::engine::payload::Payload;
use crate::engine::{BusPins, MemberPins, Pins, StreamPins};
use flitsmith_formats::FabricParams;
use flitsmith_spec::stream_name;

/// The first output that differs, and its endpoint if it has one.
pub(super) fn compare(
    params: &FabricParams,
    model: &Pins,
    rtl: &Pins,
) -> Result<(), (Option<usize>, Difference)> {
    let (trees, classes) = (params.trees(), params.router.message_classes);
    for (index, (model, rtl)) in model.members.iter().zip(&rtl.members).enumerate() {
        let (id, tree) = (index / trees, index % trees);
        member(model, rtl).map_err(|it| (Some(id), named(it, &format!("{id}_{tree}"))))?;
    }
    for (index, (model, rtl)) in model.streams.iter().zip(&rtl.streams).enumerate() {
        let (id, class) = (index / classes, index % classes);
        stream(params, model, rtl).map_err(|it| (Some(id), named(it, &stream_name(id, class))))?;
    }
    bus(&model.bus, &rtl.bus).map_err(|difference| (None, difference))
}

/// Puts the name of a port in place of the `*` in that of its signal.
fn named((signal, model, rtl): Difference, port: &str) -> Difference {
    (signal.replace('*', port), model, rtl)
}

fn stream(params: &FabricParams, model: &StreamPins, rtl: &StreamPins) -> Compared {
    let outputs = |pins: &StreamPins| {
        let beat = pins.shown.as_ref();
        [
            ("s_axis_*_tready", pins.fabric_ready.into()),
            ("s_axis_*_dropped", pins.dropped.into()),
            (
                "s_axis_*_held",
                pins.held
                    .iter()
                    .fold(0, |all: u64, &dest| all.rotate_left(8) ^ u64::from(dest + 1)),
            ),
            ("m_axis_*_tvalid", beat.is_some().into()),
            ("m_axis_*_tlast", beat.is_some_and(|beat| beat.last).into()),
            ("m_axis_*_error", beat.is_some_and(|beat| beat.error && params.flags_errors()).into()),
            ("m_axis_*_tid", beat.map_or(0, |beat| beat.peer.into())),
        ]
    };
    first_difference(outputs(model), outputs(rtl))?;
    let (Some(model), Some(rtl)) = (&model.shown, &rtl.shown) else { return Ok(()) };
    let lanes = |contents| Payload::of(params).all_lanes(contents);
    lanes(&model.contents).zip(lanes(&rtl.contents)).try_for_each(|(model, (.., rtl))| {
        let (part, low, width, model) = model;
        equal(format_args!("m_axis_*_t{}[{}:{low}]", part.name(), low + width - 1), model, rtl)
    })
}

fn member(model: &MemberPins, rtl: &MemberPins) -> Compared {
    let outputs = |pins: &MemberPins| {
        let answer = pins.shown.unwrap_or_default();
        [
            ("s_coll_*_tready", pins.fabric_ready.into()),
            ("s_coll_*_restarted", pins.restarted.into()),
            ("m_coll_*_tvalid", pins.shown.is_some().into()),
            ("m_coll_*_tlast", answer.last.into()),
            ("m_coll_*_status", answer.status.into()),
            ("m_coll_*_index", answer.index.into()),
            ("m_coll_*_tdata", answer.data),
        ]
    };
    first_difference(outputs(model), outputs(rtl))
}

fn bus(model: &BusPins, rtl: &BusPins) -> Compared {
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
