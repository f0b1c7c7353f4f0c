//! The files that go with the Verilog: its test bench and its README.

use super::role::{Role, StreamId, side};
use super::{Share, Top};
use crate::elaborate::ASSUMPTIONS;
use askama::Template;
use flitsmith_base::VERSION;
use flitsmith_formats::FabricParams;
use flitsmith_formats::FieldName;
use flitsmith_formats::trees::{OPS, STATUSES, TYPES};
use flitsmith_hdl::StreamSignal;
use flitsmith_spec::EndpointSpec;
use std::ops::Range;

#[derive(Template)]
#[template(path = "bench.v")]
struct Bench<'a> {
    name: String,
    dut: &'a str,
    endpoints: Range<usize>,
    data_bits: usize,
    id_bits: usize,
    patience: usize,
    send_only: &'a [usize],
    connections: Vec<(&'a str, String)>,
}

#[derive(Template)]
#[template(path = "readme.md")]
struct Readme<'a> {
    name: &'a str,
    version: &'a str,
    endpoints: String,
    has_bench: bool,
    is_part: bool,
    data_bits: usize,
    id_bits: usize,
    keeps_order: bool,
    params: &'a FabricParams,
    cables: Vec<Cable>,
    described: Vec<(usize, String, &'a EndpointSpec)>,
    ops: String,
    types: String,
    statuses: String,
    assumptions: &'a str,
}

/// A link that leaves the module.
struct Cable {
    near: String,
    far: String,
    /// The least that it adds to a beat's time, and the time from one beat to the next.
    cycles: usize,
    period: usize,
}

/// A share has one if frames between its endpoints stay inside it.
pub(super) fn bench(share: &Share, top: &Top) -> Option<String> {
    let (fabric, all) = (share.fabric, share.endpoints());
    let endpoints =
        *all.first().filter(|_| share.routers.len() == 1 || share.cables().count() == 0)?
            ..all.last()? + 1;
    let params = &fabric.hardware().fabric;
    let connections = top.ports.iter().map(|port| {
        let is_driven = |stream: StreamId, signal| {
            stream.class == 0
                && signal != StreamSignal::Tuser
                && !(stream.is_inbound && signal == StreamSignal::Error)
        };
        let value = match port.role {
            Role::Stream(stream, signal) if is_driven(stream, signal) => {
                format!("at[{}].{}_{}", stream.endpoint, side(stream.is_inbound), signal.name())
            }
            Role::Clock(..) => port.name.clone(),
            _ if port.is_input() => format!("{}'d0", port.width),
            _ => String::new(),
        };
        (port.name.as_str(), value)
    });
    let (data_bits, id_bits, patience) =
        (params.router.data_bits, params.id_bits(), fabric.longest_silence());
    let bench = Bench {
        name: share.name(),
        dut: &top.name,
        endpoints,
        data_bits,
        id_bits,
        patience,
        send_only: &params.send_only,
        connections: connections.collect(),
    };
    Some(bench.to_string())
}

pub(super) fn readme(share: &Share, has_bench: bool) -> String {
    let (fabric, params) = (share.fabric, &share.params);
    let cables = share.cables().map(|(router, port, link)| {
        let far = fabric.hardware().link(link.peer, link.peer_port);
        Cable {
            near: format!("r{router}_p{port}"),
            far: format!("r{}_p{}", link.peer, link.peer_port),
            cycles: params.router.pipeline.transit_cycles()
                + far.latency
                + far.added_round_trip() / 2,
            period: far.layer(params).map_or(1, |retry| retry.period),
        }
    });
    let all = share.endpoints();
    let runs = all
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| format!("from {} to {}", run[0], run[run.len() - 1]));
    let endpoints = runs.collect::<Vec<_>>().join(" and ");
    let codes = |names: &[&str], mask: u16| {
        let built = names.iter().enumerate().filter(|(code, _)| mask >> code & 1 == 1);
        built.map(|(code, name)| format!("{code} {name}")).collect::<Vec<_>>().join(", ")
    };
    let collective = fabric.spec().collective();
    let readme = Readme {
        ops: codes(&OPS, collective.ops | 0b11),
        types: codes(&TYPES, collective.types.into()),
        statuses: codes(&STATUSES[..params.status_bits()], u16::MAX),
        name: &share.name(),
        has_bench,
        is_part: share.part.is_some(),
        version: VERSION,
        endpoints,
        data_bits: params.router.data_bits,
        id_bits: params.id_bits(),
        params,
        keeps_order: fabric.tables().keeps_order(),
        cables: cables.collect(),
        described: all
            .iter()
            .filter_map(|&id| Some((id, fabric.port_name(id), fabric.described(id)?)))
            .collect(),
        assumptions: ASSUMPTIONS,
    };
    readme.to_string()
}
