//! A topology and a routing algorithm that Flitsmith does not have.

use flitsmith_net::{Entry, Level, LinkClass, NetError, Network, NetworkBuilder, RouterId};
use flitsmith_net::{Routing, Tables, Topology, VcClasses};

const HUB: RouterId = RouterId(0);

/// So many routers in a ring, each with a spoke to a hub.
pub struct Wheel(pub usize);

impl Topology for Wheel {
    fn network(&self) -> Result<Network, NetError> {
        let mut builder = NetworkBuilder::new(vec![1; 1 + self.0]);
        for rim in 1..=self.0 {
            builder.link(RouterId::at(rim), RouterId::at(rim % self.0 + 1), LinkClass::Local);
            builder.link(RouterId::at(rim), HUB, LinkClass::Global);
        }
        builder.build()
    }
}

/// Straight to a neighbour, and through the hub to any other router.
pub struct ThroughHub;

impl Routing for ThroughHub {
    fn tables(
        &self,
        _: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let entry = |router, dest| {
            let direct = network.ports_to(router, dest);
            let ports = if direct.is_empty() { network.ports_to(router, HUB) } else { direct };
            (router != dest).then(|| Entry::new(ports, 0))
        };
        let column =
            |_, dest| network.routers().map(|router| entry(router, RouterId::at(dest))).collect();
        Tables::new(network, vec![Level::flat(network)], VcClasses::layered(1), column)
    }
}
