//! How messages name things: by number, and also as an imported file does if that differs.

use flitsmith_net::{Network, Port, RouterId};

fn named(kind: &str, number: String, name: Option<&str>) -> String {
    match name.filter(|name| *name != number) {
        Some(name) => format!("{kind} {number} ({name:?})"),
        None => format!("{kind} {number}"),
    }
}

pub(crate) fn router(network: &Network, router: RouterId) -> String {
    named("router", router.to_string(), network.router_name(router))
}

pub(crate) fn port(network: &Network, router: RouterId, port: Port) -> String {
    named("port", port.to_string(), network.port_name(router, port))
}
