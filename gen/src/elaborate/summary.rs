//! What `flitsmith check` reports.

use crate::elaborate::Fabric;
use flitsmith_formats::{Memory, Window};
use flitsmith_net::trees::Tree;
use serde::Serialize;
use std::fmt;

/// What the deadlock proof takes for granted.
const OF_STREAMS: &str = "The proof assumes that a source finishes each frame that it starts, and \
    that a sink accepts without waiting to send in the same message class.";
const OF_BUSES: &str = "The proof assumes nothing of a manager. A subordinate that does not answer \
    within its timeout gets no more requests, and they end with SLVERR.";

const OF_RDMA: &str = "The proof assumes of an RDMA endpoint only that its memory answers.";

/// A fabric's sizes and what was proven of it. Serialised, its fields are the JSON keys of `check`.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// How many routers it has.
    pub routers: usize,
    /// How many endpoints.
    pub endpoints: usize,
    /// How many links between routers.
    pub links: usize,
    /// The most ports that a router has.
    pub max_radix: usize,
    /// The most links on a shortest path.
    pub diameter: usize,
    /// The mean of those over all pairs.
    pub mean_distance: f64,
    longest_route: usize,
    table_entries: usize,
    layers: usize,
    /// The virtual channels of each port.
    pub vcs: usize,
    vc_classes: usize,
    /// How the inputs of the largest router keep their flits.
    queueing: String,
    banks: usize,
    buffer_flits: usize,
    memory: &'static str,
    pipeline: usize,
    in_order: bool,
    /// The proof holds.
    pub deadlock_free: bool,
    dependency_cycle: Option<Vec<CycleChannel>>,
    vcs_needed: Option<usize>,
    trees: Vec<TreeSummary>,
    multicast: Option<MulticastSummary>,
    address_map: Vec<MapEntry>,
    assumptions: String,
}

/// The addresses of one subordinate.
#[derive(Clone, Debug, Serialize)]
pub struct MapEntry {
    /// Its name, or else its number.
    pub name: String,
    /// Its first address.
    pub base: usize,
    /// In bytes.
    pub size: usize,
    /// Its protocol, as a spec names it.
    pub protocol: &'static str,
    /// The managers that reach it.
    pub managers: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct CycleChannel {
    router: u32,
    port: u8,
    vc: u8,
}

#[derive(Clone, Debug, Serialize)]
struct TreeSummary {
    members: usize,
    root: u32,
    /// The most routers between a member and the root, both included.
    height: usize,
}

#[derive(Clone, Debug, Serialize)]
struct MulticastSummary {
    /// Those of the tree that all groups share.
    links: usize,
    groups: Vec<GroupSummary>,
}

#[derive(Clone, Debug, Serialize)]
struct GroupSummary {
    number: usize,
    members: usize,
}

impl Fabric {
    /// The subordinates, by rising address.
    pub fn address_map(&self) -> Vec<MapEntry> {
        let entry = |Window { endpoint, base, size }| {
            let managers =
                self.descriptions.keys().filter(|&&id| self.access().reaches(id, endpoint));
            Some(MapEntry {
                name: self.port_name(endpoint),
                base,
                size,
                protocol: self.bus(endpoint)?.spec.protocol.name(),
                managers: managers.map(|&id| self.port_name(id)).collect(),
            })
        };
        self.hardware().buses.iter().flat_map(|it| it.windows()).filter_map(entry).collect()
    }

    pub(crate) fn assumptions(&self) -> String {
        let has_streams = self.spec().classes().streams > 0;
        let all = [
            has_streams.then_some(OF_STREAMS),
            self.hardware().buses.as_ref().map(|_| OF_BUSES),
            self.rdma().map(|_| OF_RDMA),
        ];
        Vec::from_iter(all.into_iter().flatten()).join(" ")
    }

    /// Measures the fabric.
    pub fn summary(&self) -> Summary {
        let (network, tables) = (self.network(), self.tables());
        let distances = network.distances();
        let channel = |c: &flitsmith_net::Channel| CycleChannel {
            router: c.router.0,
            port: c.port.0,
            vc: c.vc.0,
        };
        let tree = |tree: &Tree| TreeSummary {
            members: tree.members.len(),
            root: tree.root.0,
            height: tree.branches[tree.root.index()].height,
        };
        let group = |(index, members): (usize, &Vec<_>)| GroupSummary {
            number: self.access().number(network.endpoint_count() + index),
            members: members.len(),
        };
        let (params, kinds) = (&self.hardware().fabric, &self.hardware().kinds);
        let largest = kinds.iter().max_by_key(|node| node.radix()).expect("a fabric has a router");
        Summary {
            queueing: self.spec().resolved()["router"]["queueing"]
                .as_str()
                .unwrap_or_default()
                .into(),
            banks: params.banks(largest),
            buffer_flits: largest.buffer_flits(largest.radix() - 1),
            memory: match params.buffer_memory(largest, largest.radix() - 1) {
                Memory::Lut => "lut",
                Memory::Block => "block",
            },
            pipeline: params.router.pipeline.transit_cycles() + 1,
            trees: self.trees().iter().map(tree).collect(),
            multicast: self.groups().map(|it| MulticastSummary {
                links: it.link_count(),
                groups: it.members.iter().enumerate().map(group).collect(),
            }),
            routers: network.router_count(),
            endpoints: network.endpoint_count(),
            links: network.link_count(),
            max_radix: network.max_radix(),
            diameter: distances.diameter,
            mean_distance: distances.mean,
            longest_route: self.longest_route,
            table_entries: tables
                .levels()
                .iter()
                .map(|level| level.radix * tables.path_layers())
                .sum(),
            layers: tables.path_layers(),
            vcs: self.hardware().fabric.vcs,
            vc_classes: tables.layers(),
            in_order: tables.keeps_order(),
            deadlock_free: self.deadlock.is_none(),
            dependency_cycle: self.deadlock.as_ref().map(|d| d.cycle.iter().map(channel).collect()),
            vcs_needed: self.deadlock.as_ref().and_then(|deadlock| deadlock.vcs_needed),
            address_map: self.address_map(),
            assumptions: self.assumptions(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let answer = |holds| if holds { "yes" } else { "no" };
        writeln!(out, "routers        {} (radix up to {})", self.routers, self.max_radix)?;
        writeln!(out, "endpoints      {}", self.endpoints)?;
        writeln!(out, "links          {}", self.links)?;
        writeln!(
            out,
            "diameter       {} (mean distance {:.3})",
            self.diameter, self.mean_distance
        )?;
        writeln!(out, "longest route  {}", self.longest_route)?;
        writeln!(out, "table entries  {} per router", self.table_entries)?;
        if self.layers > 1 {
            writeln!(out, "path layers    {}", self.layers)?;
        }
        writeln!(out, "VCs            {} (VC classes: {})", self.vcs, self.vc_classes)?;
        let Self { queueing, banks, buffer_flits, memory, pipeline, .. } = self;
        writeln!(out, "queueing       {queueing} (banks an input: {banks})")?;
        writeln!(out, "buffers        {buffer_flits} flits a VC (memory: {memory})")?;
        writeln!(out, "cycles a hop   {pipeline}")?;
        for (index, TreeSummary { members, root, height }) in self.trees.iter().enumerate() {
            writeln!(
                out,
                "tree {index:<9} {members} members, root at router {root}, height {height}"
            )?;
        }
        if let Some(MulticastSummary { links, groups }) = &self.multicast {
            writeln!(out, "multicast      on a tree of {links} links, which has no loop")?;
            for (index, GroupSummary { number, members }) in groups.iter().enumerate() {
                writeln!(out, "group {index:<8} {members} members, tdest {number}")?;
            }
        }
        for MapEntry { name, base, size, protocol, .. } in &self.address_map {
            let last = base + (size - 1);
            writeln!(out, "addresses      {base:#010x} to {last:#010x}: {name} ({protocol})")?;
        }
        writeln!(out, "in order       {}", answer(self.in_order))?;
        write!(out, "deadlock free  {}", answer(self.deadlock_free))?;
        if self.deadlock_free { write!(out, "\n\n{}", self.assumptions) } else { Ok(()) }
    }
}
