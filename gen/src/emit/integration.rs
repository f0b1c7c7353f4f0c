//! The files by which build systems and the user's own sources take a fabric in.

use super::interfaces::{Interface, clocks, interfaces};
use super::role::{Domain, Role};
use super::{Edges, Net, Placed, Share, Top};
use crate::elaborate::MapEntry;
use askama::Template;
use flitsmith_base::VERSION;
use flitsmith_formats::Stage;
use std::collections::HashSet;

/// What the templates can show.
struct Facts<'a> {
    name: &'a str,
    version: &'a str,
    sources: Vec<&'a str>,
    has_bench: bool,
    ports: &'a [Net],
    clocks: Vec<&'a Domain>,
    streams: Vec<Interface<'a>>,
    buses: Vec<Interface<'a>>,
    /// The ports that are no clock, no reset and no signal of those.
    others: Vec<&'a Net>,
    id_bits: usize,
    /// The name of each endpoint that has one, in upper case, and its number.
    addresses: Vec<(String, usize)>,
    map: Vec<MapEntry>,
    /// Enough for every address in that.
    address_bits: u32,
    crossings: Vec<&'a Placed>,
}

macro_rules! templates {
    ($($name:ident $path:literal)+) => {$(
        #[derive(Template)]
        #[template(path = $path, escape = "none")]
        struct $name<'a> {
            it: &'a Facts<'a>,
        }
    )+};
}

templates! {
    Core "integration/fusesoc.core"
    Litex "integration/litex.py.in"
    Instance "integration/instance.veo"
    FileList "integration/files.tcl"
    Header "integration/addresses.h"
    VerilogHeader "integration/addresses.vh"
    Xdc "integration/crossings.xdc"
    Sdc "integration/crossings.sdc"
}

/// `sources` are the paths of the Verilog.
pub(super) fn files(
    share: &Share,
    top: &Top,
    edges: Option<&Edges>,
    sources: Vec<&str>,
    has_bench: bool,
) -> Vec<(String, String)> {
    let (fabric, name) = (share.fabric, top.name.as_str());
    let (streams, mut buses): (Vec<_>, Vec<_>) =
        interfaces(share, top).into_iter().partition(Interface::is_stream);
    buses.retain(Interface::is_litex_bus);
    let taken: HashSet<_> = streams
        .iter()
        .chain(&buses)
        .flat_map(|stream| stream.ports.values())
        .map(|port| port.name.clone())
        .collect();
    let is_other =
        |port: &&Net| !taken.contains(&port.name) && !matches!(port.role, Role::Clock(..));
    let named = fabric.descriptions.keys().filter_map(|&id| {
        let name = fabric.described(id).filter(|it| it.has_streams())?.name.as_ref()?;
        Some((name.to_uppercase(), fabric.access().number(id)))
    });
    let map = fabric.address_map();
    let is_wide = map.iter().any(|it| u32::try_from(it.size.max(it.base + (it.size - 1))).is_err());
    let it = &Facts {
        name,
        version: VERSION,
        sources,
        has_bench,
        ports: &top.ports,
        clocks: clocks(top).collect(),
        others: top.ports.iter().filter(is_other).collect(),
        streams,
        buses,
        map,
        address_bits: if is_wide { 64 } else { 32 },
        id_bits: fabric.number_bits(),
        addresses: named.collect(),
        crossings: edges
            .iter()
            .flat_map(|edges| &edges.stages)
            .filter(|placed| matches!(placed.stage, Stage::Cross { .. }))
            .collect(),
    };
    let mut files = vec![
        (format!("{name}.core"), Core { it }.to_string()),
        (format!("{name}_litex.py"), Litex { it }.to_string()),
        (format!("{name}.veo"), Instance { it }.to_string()),
        ("files.tcl".into(), FileList { it }.to_string()),
    ];
    if !it.addresses.is_empty() || !it.map.is_empty() {
        files.extend([
            (format!("{name}_addresses.h"), Header { it }.to_string()),
            (format!("{name}_addresses.vh"), VerilogHeader { it }.to_string()),
        ]);
    }
    if !it.crossings.is_empty() {
        files.extend([
            ("crossings.xdc".into(), Xdc { it }.to_string()),
            ("crossings.sdc".into(), Sdc { it }.to_string()),
        ]);
    }
    files.into_iter().map(|(path, text)| (path, text + "\n")).collect()
}
