//! Reads networks from files. The format is told from the content, unless it is named.

mod anynet;
mod attributes;
mod counted;
mod csv;
mod dot;
mod draft;
mod edge_list;
mod gml;
mod graph;
mod graphml;
mod infiniband;
mod infiniband_ports;
mod lines;
mod matrix;
mod netbench;
mod ns3;
mod slurm;

use crate::{NetError, Network};
use draft::Draft;

pub(crate) use edge_list::ENDPOINTS_MARK;

/// A kind of topology file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What a user calls it.
    pub name: &'static str,
    /// The same in a sentence.
    about: &'static str,
    is_one: fn(&str) -> bool,
    read: fn(&str) -> Result<Draft, NetError>,
}

macro_rules! formats {
    ($($name:literal $about:literal $is_one:expr, $read:expr;)+) => {
        &[$(Format { name: $name, about: $about, is_one: $is_one, read: $read }),+]
    };
}

/// In the order in which they are tried.
pub const FORMATS: &[Format] = formats! {
    "graphml" "GraphML" graphml::is_one, graphml::read;
    "dot" "DOT" dot::is_one, dot::read;
    "gml" "GML" gml::is_one, gml::read;
    "ibnetdiscover" "the output of ibnetdiscover" infiniband::is_one, infiniband::read;
    "ibnetdiscover-ports" "the output of ibnetdiscover -p" infiniband_ports::is_one, infiniband_ports::read;
    "slurm" "Slurm's topology.conf" slurm::is_one, slurm::read;
    "netbench-sections" "a NetBench topology" netbench::has_sections, netbench::read_sections;
    "csv" "CSV with a header" csv::is_one, csv::read;
    "anynet" "a BookSim anynet file" anynet::is_one, anynet::read;
    "hpcc" "an ns-3 topology of HPCC or SimAI" ns3::is_hpcc, ns3::read_hpcc;
    "inet" "an Inet topology" ns3::is_inet, ns3::read_inet;
    "matrix" "an adjacency matrix" matrix::is_one, matrix::read;
    "host-switch" "a host-switch list" counted::has_hosts, counted::read_hosts;
    "counted-edges" "an edge list under a line of counts" counted::is_one, counted::read;
    "edges" "an edge list" |_| true, edge_list::read;
};
/// So many of those, from the first, say what they are.
const MARKED: usize = 7;

/// A network, and what was understood of its file.
pub struct Imported {
    /// See [`Network`].
    pub network: Network,
    /// The format's name.
    pub format: &'static str,
    /// The format, the sizes, and what was left out.
    pub summary: String,
}

/// Whether `text` is surely a topology file, however much it looks like a spec.
pub fn is_marked(text: &str) -> bool {
    FORMATS[..MARKED].iter().any(|format| (format.is_one)(text))
}

/// Reads a topology file in any of the formats that the manual lists.
///
/// Where the file names no endpoints, each router gets `endpoints_per_router`, or one. Errors point
/// into `text`.
pub fn import(text: &str, endpoints_per_router: Option<usize>) -> Result<Network, NetError> {
    import_as(text, None, endpoints_per_router).map(|imported| imported.network)
}

/// The same in a given format, if there is one.
pub fn import_as(
    text: &str,
    named: Option<Format>,
    endpoints_per_router: Option<usize>,
) -> Result<Imported, NetError> {
    let found = || FORMATS.iter().copied().find(|format| (format.is_one)(text));
    let format = named.or_else(found).expect("any text may be an edge list");
    let mut draft = (format.read)(text)?;
    if let Some(doubt) = draft.doubt.take().filter(|_| named.is_none()) {
        return Err(doubt);
    }
    let remarks: String = draft.remarks().iter().map(|remark| format!("; {remark}")).collect();
    let network = draft.finish(endpoints_per_router)?;
    let summary = format!(
        "{}: {}, {} and {}{remarks}",
        format.about,
        counted(network.router_count(), "router"),
        counted(network.endpoint_count(), "endpoint"),
        counted(network.link_count(), "link"),
    );
    Ok(Imported { network, format: format.name, summary })
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
