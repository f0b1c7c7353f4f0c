//! The files that go with the Verilog: its test bench and its README.

use super::ASSUMPTIONS;
use super::wiring::Top;
use crate::{Fabric, VERSION};
use askama::Template;
use flitsmith_hdl::FabricParams;
use flitsmith_hdl::trees::{OPS, STATUSES, TYPES};
use flitsmith_net::RouterId;
use std::ops::Range;

#[derive(Template)]
#[template(path = "bench.v")]
struct Bench<'a> {
    name: &'a str,
    endpoints: Range<usize>,
    data_bits: usize,
    id_bits: usize,
    patience: usize,
    connections: Vec<(&'a str, String)>,
}

#[derive(Template)]
#[template(path = "readme.md")]
struct Readme<'a> {
    name: &'a str,
    version: &'a str,
    endpoints: Range<usize>,
    data_bits: usize,
    id_bits: usize,
    keeps_order: bool,
    params: &'a FabricParams,
    cables: Vec<(String, String)>,
    ops: String,
    types: String,
    statuses: String,
    assumptions: &'a str,
}

pub(super) fn bench(fabric: &Fabric, top: &Top, endpoints: Range<usize>) -> String {
    let params = &fabric.hardware().fabric;
    let connections = top.ports.iter().map(|port| {
        let value = match port.name.splitn(4, '_').collect::<Vec<_>>()[..] {
            [side, "axis", endpoint, signal] => format!("at[{endpoint}].{side}_{signal}"),
            ["clk" | "rst"] => port.name.clone(),
            _ if port.direction == "input" => format!("{}'d0", port.width),
            _ => String::new(),
        };
        (port.name.as_str(), value)
    });
    let (data_bits, id_bits, patience) =
        (params.data_bits, params.id_bits(), fabric.longest_silence());
    Bench {
        name: &top.name,
        endpoints,
        data_bits,
        id_bits,
        patience,
        connections: connections.collect(),
    }
    .to_string()
}

pub(super) fn readme(fabric: &Fabric, routers: &Range<usize>, endpoints: Range<usize>) -> String {
    let (network, params) = (fabric.network(), &fabric.hardware().fabric);
    let cables = routers.clone().map(RouterId::at).flat_map(|router| {
        let leaving =
            network.links(router).filter(|(_, link)| !routers.contains(&link.peer.index()));
        leaving.map(move |(port, link)| {
            (format!("r{router}_p{port}"), format!("r{}_p{}", link.peer, link.peer_port))
        })
    });
    let codes = |names: &[&str], mask: u16| {
        let built = names.iter().enumerate().filter(|(code, _)| mask >> code & 1 == 1);
        built.map(|(code, name)| format!("{code} {name}")).collect::<Vec<_>>().join(", ")
    };
    let collective = &fabric.spec().collective;
    let readme = Readme {
        ops: codes(&OPS, collective.ops | 0b11),
        types: codes(&TYPES, collective.types.into()),
        statuses: codes(&STATUSES, u16::MAX),
        name: fabric.spec().name(),
        version: VERSION,
        endpoints,
        data_bits: params.data_bits,
        id_bits: params.id_bits(),
        params,
        keeps_order: fabric.tables().keeps_order(),
        cables: cables.collect(),
        assumptions: ASSUMPTIONS,
    };
    readme.to_string()
}
