//! The top level of a fabric with described endpoints: its core, its edges, and the user's names.

use super::{Edges, Share, Top, literal, split_port};
use flitsmith_hdl::ModulePort;

const ABOUT: &str =
    "The fabric's top level: its core, and what fits each endpoint's streams to that.
README.md describes the ports.";

pub(super) fn shell(share: &Share, core: &Top, edges: Option<&Edges>) -> Top {
    let (mut top, edges) = (Top::new(share.name(), ABOUT), edges.map(|edges| edges.top.module()));
    if let Some(edges) = &edges {
        top.add("edges".into(), edges, |top, port| {
            match port.name.starts_with("core_")
                && !port.name.ends_with("_clk")
                && !port.name.ends_with("_rst")
            {
                true => top.wire(port.name.clone(), port.width),
                false => top.port(port.name.clone(), port),
            }
        });
    }
    let is_at_edge =
        |name: &str| edges.iter().flat_map(|edges| &edges.ports).any(|port| port.name == name);
    let connect = |top: &mut Top, port: &ModulePort| {
        let (inner, parts) = (format!("core_{}", port.name), split_port(&port.name));
        let Some((bundle, endpoint, signal)) =
            parts.filter(|(bundle, ..)| bundle.ends_with("_axis") || bundle.ends_with("_coll"))
        else {
            return top.port(port.name.clone(), port);
        };
        let is_absent = share.fabric.described(endpoint).is_some_and(|it| {
            (bundle == "s_axis" && !it.sends) || (bundle == "m_axis" && !it.receives)
        });
        match (is_absent, port.is_input) {
            // No frame goes to an endpoint that does not receive; its sources drop them.
            (true, true) => literal(&u8::from(bundle == "m_axis").into(), port.width),
            (true, false) => top.wire(format!("{inner}_unused"), port.width),
            _ if is_at_edge(&inner) => inner,
            (false, true) if signal.ends_with("error") => literal(&0u8.into(), port.width),
            _ => top.port(format!("{bundle}_{}_{signal}", share.fabric.port_name(endpoint)), port),
        }
    };
    top.add("core".into(), &core.module(), connect);
    top
}
