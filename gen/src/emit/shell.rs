//! The top level of a fabric with described endpoints: its core, its edges, and the user's names.

use super::edges::Edges;
use super::role::Role;
use super::top::{Net, Top, literal};
use super::wiring::Share;
use flitsmith_formats::FieldName;
use flitsmith_hdl::StreamSignal;
use std::collections::HashMap;

const ABOUT: &str =
    "The fabric's top level: its core, and what fits each endpoint's streams to that.
README.md describes the ports.";

pub(super) fn shell(share: &Share, core: &Top, edges: Option<&Edges>) -> Top {
    let (mut top, mut at_edge) = (Top::new(share.name(), ABOUT), HashMap::new());
    if let Some(edges) = edges {
        top.nest("edges".into(), &edges.top, |top, port| match port.role {
            Role::CoreStream(stream, signal) => {
                at_edge.insert((stream, signal), port.name.clone());
                top.wire(port.name.clone(), port.width)
            }
            _ => top.forward(port),
        });
    }
    let renamed = |top: &mut Top, port: &Net, prefix: String, signal: &str| {
        top.port(format!("{prefix}_{signal}"), &port.as_port(), port.role.clone())
    };
    top.nest("core".into(), core, |top, port| match port.role {
        Role::Stream(stream, signal) => {
            let described = share.fabric.described(stream.endpoint);
            let is_absent = described
                .is_some_and(|it| if stream.is_inbound { !it.sends } else { !it.receives });
            match (is_absent, port.is_input(), at_edge.get(&(stream, signal))) {
                // No frame goes to an endpoint that does not receive; its sources drop them.
                (true, true, _) => literal(&u8::from(!stream.is_inbound).into(), port.width),
                (true, false, _) => top.wire(format!("core_{}_unused", port.name), port.width),
                (false, _, Some(wire)) => wire.clone(),
                (false, true, None) if signal == StreamSignal::Error => {
                    literal(&0u8.into(), port.width)
                }
                (false, _, None) => renamed(
                    top,
                    port,
                    stream.prefix(share.fabric.port_name(stream.endpoint)),
                    signal.name(),
                ),
            }
        }
        Role::Collective(member, signal) => renamed(
            top,
            port,
            member.prefix(share.fabric.port_name(member.endpoint)),
            signal.name(),
        ),
        _ => top.forward(port),
    });
    top
}
