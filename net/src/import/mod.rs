//! Reads networks from files. The format is told from the content.

mod anynet;
mod draft;
mod edge_list;
mod lines;
mod netbench;

use crate::{NetError, Network};

/// Reads an edge list or a BookSim anynet file.
///
/// Where the file names no endpoints, each router gets `endpoints_per_router`, or one. Errors point
/// into `text`.
pub fn import(text: &str, endpoints_per_router: Option<usize>) -> Result<Network, NetError> {
    let draft = match lines::lines(text).next() {
        None => return Err(NetError::new("the file holds no network", edge_list::FORM)),
        Some(first) if anynet::starts(&first) => anynet::read(text)?,
        Some(_) => edge_list::read(text)?,
    };
    draft.finish(endpoints_per_router)
}
