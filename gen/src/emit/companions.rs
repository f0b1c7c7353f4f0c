//! The files that go with the Verilog: its test bench and its README.

use super::role::{Domain, Role, StreamId, side};
use super::{Share, Top, bus_ports};
use crate::elaborate::{Fabric, MapEntry};
use askama::Template;
use flitsmith_base::VERSION;
use flitsmith_formats::FieldName;
use flitsmith_formats::trees::{OPS, STATUSES, TYPES};
use flitsmith_formats::{FabricParams, PhyKind};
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
    receive_only: Vec<usize>,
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
    phy: PhyKind,
    data_bits: usize,
    id_bits: usize,
    user_bits: usize,
    classes: usize,
    /// The prefix of each one's ports, its clock, and the widths of its data, addresses and IDs.
    buses: Vec<(String, Domain, [usize; 3])>,
    map: Vec<MapEntry>,
    /// The name and the clock of each RDMA endpoint.
    rdma: Vec<(String, Domain)>,
    keeps_order: bool,
    params: &'a FabricParams,
    cables: Vec<Cable>,
    described: Vec<(usize, String, &'a EndpointSpec)>,
    ops: String,
    types: String,
    statuses: String,
    assumptions: String,
}

/// A link that leaves the module.
struct Cable {
    near: String,
    far: String,
    /// What it adds to a beat's time while it is idle, and the time from one beat of a long frame to the next.
    cycles: String,
    period: f64,
}

/// A share has one if frames between its endpoints stay inside it, and any source reaches any sink.
pub(super) fn bench(share: &Share, top: &Top) -> Option<String> {
    let fabric = Some(share.fabric).filter(|it| !it.access().is_restricted())?;
    let all = share.endpoints();
    let endpoints =
        *all.first().filter(|_| share.routers.len() == 1 || share.cables().count() == 0)?
            ..all.last()? + 1;
    let params = &fabric.hardware().fabric;
    let connections = top.ports.iter().map(|port| {
        let is_driven = |stream: StreamId, signal| {
            stream.class == 0
                && ![StreamSignal::Tuser, StreamSignal::Held].contains(&signal)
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
        receive_only: all.into_iter().filter(|&id| !fabric.sends(id)).collect(),
        connections: connections.collect(),
    };
    Some(bench.to_string())
}

fn bus_row(fabric: &Fabric, endpoint: usize) -> Option<(String, Domain, [usize; 3])> {
    let bus = fabric.bus(endpoint).filter(|it| !it.spec.is_management())?;
    let widths = [8 * bus.shape.bytes, bus.shape.address_bits, bus.shape.id_bits];
    Some((bus_ports::prefix(bus, &fabric.port_name(endpoint)), fabric.domain(endpoint), widths))
}

pub(super) fn readme(share: &Share, has_bench: bool) -> String {
    let (fabric, params) = (share.fabric, &share.params);
    let cables = share.cables().map(|(router, port, link)| {
        let far = fabric.hardware().link(link.peer, link.peer_port);
        Cable {
            near: format!("r{router}_p{port}"),
            far: format!("r{}_p{}", link.peer, link.peer_port),
            cycles: match far
                .crossing_cycles(params)
                .map(|it| it + params.router.pipeline.transit_cycles())
            {
                [least, most] if least < most => format!("{least} to {most}"),
                [only, _] => only.to_string(),
            },
            period: far.flits_per_cycle(params).map_or(1.0, |rate| (10.0 / rate).round() / 10.0),
        }
    });
    let (with_buses, all): (Vec<_>, Vec<_>) = share
        .endpoints()
        .into_iter()
        .partition(|&id| fabric.described(id).is_some_and(|it| !it.has_streams()));
    let mut numbers = Vec::from_iter(all.iter().map(|&id| fabric.access().number(id)));
    numbers.sort_unstable();
    let runs = numbers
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
        phy: fabric.spec().boards().phy.kind,
        version: VERSION,
        endpoints,
        data_bits: params.router.data_bits,
        id_bits: fabric.number_bits(),
        user_bits: fabric.spec().router().user_bits,
        classes: fabric.spec().classes().streams,
        rdma: with_buses
            .iter()
            .filter(|&&id| fabric.is_rdma(id))
            .map(|&id| (fabric.port_name(id), fabric.domain(id)))
            .collect(),
        buses: with_buses.into_iter().filter_map(|id| bus_row(fabric, id)).collect(),
        map: fabric.address_map(),
        params,
        keeps_order: fabric.tables().keeps_order(),
        cables: cables.collect(),
        described: all
            .iter()
            .filter_map(|&id| {
                Some((fabric.access().number(id), fabric.port_name(id), fabric.described(id)?))
            })
            .collect(),
        assumptions: fabric.assumptions(),
    };
    readme.to_string()
}
