//! Planes and rails: several ways from each endpoint into the network.

use crate::{NetError, Network, NetworkBuilder, Place, RouterId, limits};

/// The endpoints of each router move to a small router of their own, which has their rails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rails {
    /// The copies of the network that stand side by side.
    pub planes: usize,
    /// The routers of each plane that an endpoint has a cable to.
    pub rails: usize,
}

impl Rails {
    /// A network as it is.
    pub const NONE: Self = Self { planes: 1, rails: 1 };

    /// The router that one rail leads to, from the endpoints that were on `edges[edge]`.
    pub(crate) fn attachment(self, edges: &[RouterId], edge: usize, rail: usize) -> RouterId {
        edges[(edge + rail * edges.len() / self.rails) % edges.len()]
    }

    /// The endpoints' routers come first, and then each plane. Endpoints keep their numbers.
    pub fn network(self, plane: &Network) -> Result<Network, NetError> {
        let (edges, count) = (plane.edge_routers(), plane.router_count());
        if self.rails > edges.len() {
            let problem = format!(
                "{} rails need as many routers with endpoints, and there are {}",
                self.rails,
                edges.len()
            );
            return Err(NetError::new(problem, "give fewer, or use `planes`")
                .at(Place::Key("topology.rails")));
        }
        limits::check_size(edges.len() + self.planes * count, 0, 0)?;
        let own = edges.iter().map(|&router| plane.endpoints(router).len());
        let mut builder = NetworkBuilder::new(own.chain(vec![0; self.planes * count]).collect());
        builder.names.endpoints = plane.names.endpoints.clone();
        for first in (0..self.planes).map(|index| edges.len() + index * count) {
            for (edge, &router) in edges.iter().enumerate() {
                for rail in
                    (0..self.rails).flat_map(|rail| plane.endpoints(router).map(move |_| rail))
                {
                    builder.join(edge, first + self.attachment(&edges, edge, rail).index());
                }
            }
            for (router, _, link) in plane.cables() {
                let ends = [router, link.peer].map(|end| RouterId::at(first + end.index()));
                builder.cable(ends, link.class, plane.latencies(link));
            }
        }
        builder.build()
    }
}
