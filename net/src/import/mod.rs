//! Reads networks from files. The format is told from the content.

mod anynet;
mod csv;
mod dot;
mod draft;
mod edge_list;
mod graph;
mod graphml;
mod infiniband;
mod lines;
mod netbench;

use crate::{NetError, Network};
use draft::Draft;

pub(crate) use edge_list::ENDPOINTS_MARK;

type Test = fn(&str) -> bool;
type Read = fn(&str) -> Result<Draft, NetError>;

/// The formats that say what they are.
fn marked_format(text: &str) -> Option<Read> {
    let formats: [(Test, Read); 3] = [
        (graphml::is_one, graphml::read),
        (dot::is_one, dot::read),
        (infiniband::is_one, infiniband::read),
    ];
    formats.into_iter().find(|(is_one, _)| is_one(text)).map(|(_, read)| read)
}

/// Whether `text` is surely a topology file, however much it looks like a spec.
#[doc(hidden)]
pub fn is_marked(text: &str) -> bool {
    marked_format(text).is_some()
}

/// Reads an edge list, CSV, GraphML, DOT, a BookSim anynet file, or an `ibnetdiscover` or ibsim file.
///
/// Where the file names no endpoints, each router gets `endpoints_per_router`, or one. Errors point
/// into `text`.
pub fn import(text: &str, endpoints_per_router: Option<usize>) -> Result<Network, NetError> {
    let read: Read = match (marked_format(text), lines::lines(text).next()) {
        (Some(read), _) => read,
        (_, None) => return Err(NetError::new("the file holds no network", edge_list::FORM)),
        _ if csv::is_one(text) => csv::read,
        (_, Some(first)) if anynet::starts(&first) => anynet::read,
        _ => edge_list::read,
    };
    read(text)?.finish(endpoints_per_router)
}
