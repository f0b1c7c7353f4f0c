//! The largest networks that Flitsmith takes. Anything larger is refused before it is built.

use crate::NetError;

/// Routers in a network.
pub const ROUTERS: usize = 32_768;
/// Endpoints in a network.
pub const ENDPOINTS: usize = 524_288;
/// Ports of one router.
pub const RADIX: usize = 128;
/// Virtual channels of one port.
pub const VCS: usize = 16;
/// Path layers.
pub const PATH_LAYERS: usize = 64;
/// Cycles on one link.
pub const LATENCY: usize = 1_000;
/// Routing table entries in all the routers together.
pub const TABLE_ENTRIES: usize = 300_000_000;

pub(crate) fn check_positive(sizes: &[usize]) -> Result<(), NetError> {
    match sizes.contains(&0) {
        true => Err(NetError::new("one of the topology's sizes is 0", "give at least 1")),
        false => Ok(()),
    }
}

/// Refuses a network of this size if it is too large. Saturate a count that overflows.
pub fn check_size(routers: usize, endpoints: usize, radix: usize) -> Result<(), NetError> {
    let sizes = [
        (routers, ROUTERS, "routers", "choose smaller sizes"),
        (radix, RADIX, "ports on one router", "give each router fewer links or endpoints"),
        (endpoints, ENDPOINTS, "endpoints", "choose smaller sizes, or fewer endpoints per router"),
    ];
    match sizes.into_iter().find(|(count, limit, ..)| count > limit) {
        None => Ok(()),
        Some((count, limit, what, fix)) => {
            let count = if count == usize::MAX { "far too many".into() } else { count.to_string() };
            Err(NetError::new(format!("the network has {count} {what}; the limit is {limit}"), fix))
        }
    }
}
