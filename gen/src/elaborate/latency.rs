//! The latencies of the idle fabric.

use flitsmith_formats::{FabricParams, LinkParams};
use flitsmith_net::{Network, Port, RouterId};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// By router: the cycles from `from` by the quickest path. `link_at` gives the sizes of the link at a port.
pub(super) fn least_latencies(
    network: &Network,
    params: &FabricParams,
    link_at: impl Fn(RouterId, Port) -> LinkParams,
    from: RouterId,
) -> Vec<u32> {
    let mut least = vec![u32::MAX; network.router_count()];
    let mut open = BinaryHeap::from([Reverse((params.local_cycles(), from))]);
    while let Some(Reverse((cycles, router))) = open.pop() {
        if least[router.index()] == u32::MAX {
            least[router.index()] = cycles as u32;
            open.extend(network.links(router).map(|(_, link)| {
                let [hop, _] = link_at(link.peer, link.peer_port).crossing_cycles(params);
                Reverse((cycles + params.router.pipeline.transit_cycles() + hop, link.peer))
            }));
        }
    }
    least
}
