//! How messages name things: by an imported file's number, or by position and the file's name.

use flitsmith_net::{Network, Port, RouterId};

fn named(kind: &str, number: String, name: Option<&str>) -> String {
    match name.filter(|name| *name != number) {
        Some(name) => format!("{kind} {number} ({name:?})"),
        None => format!("{kind} {number}"),
    }
}

/// `router 3`, with its name if it has one.
pub fn router(network: &Network, router: RouterId) -> String {
    match network.router_name(router).filter(|name| name.parse::<u64>().is_ok()) {
        Some(number) => format!("router {number}"),
        None => named("router", router.to_string(), network.router_name(router)),
    }
}

/// `port 2`, with its name if it has one.
pub fn port(network: &Network, router: RouterId, port: Port) -> String {
    named("port", port.to_string(), network.port_name(router, port))
}
