//! A network with one-way links: what it cannot have, and the directions of its endpoints.

use flitsmith_net::{NetError, Network, Place};
use flitsmith_spec::Spec;
use std::collections::BTreeMap;

const ALGORITHMS: [&str; 8] =
    ["minimal", "ecmp", "spray", "minimal-adaptive", "source", "looping", "table", "custom"];

/// Refuses all that needs a way back, or changes the network.
pub(super) fn check(spec: &Spec) -> Result<(), NetError> {
    let (algorithm, endpoints) =
        (&spec.resolved()["routing"]["algorithm"], &spec.streams().endpoints);
    if !ALGORITHMS.iter().any(|name| algorithm == name) {
        let error = NetError::new(
            format!("{algorithm} needs links that work both ways"),
            "use `minimal` or `spray`",
        );
        return Err(error.at(Place::Key("routing.algorithm")));
    }
    let refused = [
        ("congestion.control", spec.controls_congestion()),
        ("management.writable_tables", spec.reliability().writable_tables),
        ("collective.trees", !spec.collective().trees.is_empty()),
        ("multicast", !spec.multicast().groups.is_empty()),
        ("protocol", spec.streams().interfaces() > 0),
        ("direction", endpoints.iter().any(|it| !it.sends || !it.receives)),
        ("routing.weights", spec.routing().router_delay.is_some()),
        ("topology.endpoints_per_router", spec.resolved()["topology"]["endpoints_per_router"] == 0),
        ("topology.failed_links", !spec.reliability().failed_links.is_empty()),
        ("topology.failed_routers", !spec.arrangement().failed_routers.is_empty()),
        ("topology.planes", spec.arrangement().rails.planes > 1),
        ("topology.rails", spec.arrangement().rails.rails > 1),
    ];
    refused.into_iter().find(|it| it.1).map_or(Ok(()), |(key, _)| {
        let problem = format!("this `{key}` does not suit one-way links");
        Err(NetError::new(problem, "remove it, or use a `fat-tree`").at(Place::Key(key)))
    })
}

/// Has the inputs only send, and the outputs only receive.
pub(super) fn direct(
    spec: &mut Spec,
    network: &Network,
    descriptions: &mut BTreeMap<usize, usize>,
) {
    if !network.is_one_way() {
        return;
    }
    let plain = [false, true].map(|sends| spec.direct(None, sends));
    for id in 0..network.endpoint_count() {
        let sends = id < network.terminal_count();
        spec.direct(Some(*descriptions.entry(id).or_insert(plain[usize::from(sends)])), sends);
    }
}
