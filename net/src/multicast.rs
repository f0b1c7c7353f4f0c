//! The ports by which multicast frames are copied, and the proof that they cannot deadlock.
//!
//! All groups share one spanning tree. A frame spreads from its source along that tree, wherever a member
//! lies beyond, and so needs no way to a root.

use crate::trees::Grower;
use crate::{EndpointId, Network, Port, PortSet, RouterId};
use petgraph::unionfind::UnionFind;

/// A spanning tree, or one for each island of a damaged network, with the groups on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    /// By router: its links in the tree.
    pub links: Vec<PortSet>,
    /// By group: its members, in order.
    pub members: Vec<Vec<EndpointId>>,
    /// By group, then router: the ports that have a member beyond them.
    pub ports: Vec<Vec<PortSet>>,
}

impl Groups {
    /// `islands` has the routers, in order, of each part that the links of `grower` hold together.
    pub fn grow(
        network: &Network,
        mut grower: Grower,
        islands: &[Vec<RouterId>],
        members: Vec<Vec<EndpointId>>,
    ) -> Self {
        let mut links = vec![PortSet(0); network.router_count()];
        let mut ports = vec![links.clone(); members.len()];
        for island in islands {
            let endpoints = island.iter().flat_map(|&router| network.endpoints(router));
            let Some(tree) = grower.grow(&Vec::from_iter(endpoints.map(EndpointId::at)), None)
            else {
                continue;
            };
            let mut upward = island.clone();
            upward.sort_by_key(|router| tree.branches[router.index()].height);
            let edge = |router: RouterId| {
                let port = tree.branches[router.index()].parent?;
                network.link(router, port).map(|link| [(router, port), (link.peer, link.peer_port)])
            };
            let edges = Vec::from_iter(upward.into_iter().filter_map(edge));
            edges.iter().flatten().for_each(|&(at, port)| links[at.index()] |= port.into());
            for (members, ports) in members.iter().zip(&mut ports) {
                let mut below = vec![0; network.router_count()];
                for &member in members.iter().filter(|it| tree.members.binary_search(it).is_ok()) {
                    let router = network.router_of(member);
                    below[router.index()] += 1;
                    ports[router.index()] |=
                        Port::at(member.index() - network.endpoints(router).start).into();
                }
                edges
                    .iter()
                    .for_each(|[child, parent]| below[parent.0.index()] += below[child.0.index()]);
                for &[child, parent] in &edges {
                    let beyond = below[child.0.index()];
                    for ((at, port), count) in
                        [(parent, beyond), (child, below[tree.root.index()] - beyond)]
                    {
                        ports[at.index()] |= PortSet::from_iter((count > 0).then_some(port));
                    }
                }
            }
        }
        Self { links, members, ports }
    }

    /// Checks the ports as routers will hold them, and names what is wrong.
    ///
    /// A frame starts over a link only once the queue there has room for all of it. So a queue waits only
    /// for queues further from it along the tree, and without a loop none waits for itself.
    pub fn prove(&self, network: &Network, islands: &[Vec<RouterId>]) -> Result<(), String> {
        let mut joined = UnionFind::new(network.router_count());
        for (router, port, link) in network.cables() {
            let is_used = self.links[router.index()].contains(port);
            if is_used != self.links[link.peer.index()].contains(link.peer_port) {
                return Err(format!(
                    "only one end of router {router}'s port {port} is in the tree"
                ));
            } else if is_used && !joined.union(router.index(), link.peer.index()) {
                return Err(format!("router {router}'s port {port} closes a loop"));
            }
        }
        for island in islands {
            let mut homes = island.iter().filter(|&&router| !network.endpoints(router).is_empty());
            let first = homes.next().map(|router| joined.find(router.index()));
            if let Some(router) = homes.find(|router| Some(joined.find(router.index())) != first) {
                return Err(format!("the tree does not reach router {router}"));
            }
        }
        for (group, (members, ports)) in self.members.iter().zip(&self.ports).enumerate() {
            let is_wrong = |&router: &RouterId| {
                let own =
                    network.endpoints(router).map(|id| members.binary_search(&EndpointId::at(id)));
                let own = own.enumerate().filter(|(_, found)| found.is_ok());
                let onward = network.links(router).filter(|(port, link)| {
                    self.links[router.index()].contains(*port)
                        && ports[link.peer.index()].iter().any(|far| far != link.peer_port)
                });
                let due = own.map(|(port, _)| Port::at(port)).chain(onward.map(|(port, _)| port));
                ports[router.index()] != due.collect()
            };
            if let Some(router) = network.routers().find(is_wrong) {
                return Err(format!(
                    "router {router} does not copy group {group} to just its members"
                ));
            }
        }
        Ok(())
    }

    /// How many links the tree has.
    pub fn link_count(&self) -> usize {
        self.links.iter().map(|links| links.len()).sum::<usize>() / 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Topology;
    use crate::topology::Grid;

    #[test]
    fn the_proof_refuses_a_loop_a_missing_copy_and_a_copy_too_many() {
        let network = Grid::torus(vec![5], 1).network().unwrap();
        let (whole, members) =
            ([network.routers().collect()], vec![vec![EndpointId(1), EndpointId(2)]]);
        let groups =
            Groups::grow(&network, Grower::new(&network, |_, _, _| Some(1)), &whole, members);
        assert_eq!((groups.prove(&network, &whole), groups.link_count()), (Ok(()), 4));
        let looped = Groups { links: vec![PortSet(0b110); 5], ..groups.clone() };
        assert!(looped.prove(&network, &whole).unwrap_err().contains("loop"));
        for (router, port) in (0..5).flat_map(|router| (0..3).map(move |port| (router, port))) {
            let mut wrong = groups.clone();
            wrong.ports[0][router].0 ^= 1 << port;
            assert!(wrong.prove(&network, &whole).is_err(), "router {router}, port {port}");
        }
    }
}
