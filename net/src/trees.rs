//! The trees that collectives climb, and the proof that they cannot deadlock.

use crate::{EndpointId, Link, Network, Port, PortSet, RouterId};
use std::cmp::Reverse;

/// How many roots are tried for a tree.
const ROOTS_TRIED: usize = 12;
const UNREACHED: u64 = u64::MAX;

/// A router's part of a tree; empty if it has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Branch {
    /// The ports of its members, and of the routers below it.
    pub children: PortSet,
    /// `None` at the root.
    pub parent: Option<Port>,
    /// The most routers on a way down from it, itself included.
    pub height: usize,
}

/// A tree that spans some endpoints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    /// In order.
    pub members: Vec<EndpointId>,
    /// Where the result is made.
    pub root: RouterId,
    /// By router.
    pub branches: Vec<Branch>,
}

/// Grows trees of shortest paths, each on the links and at the root that those before it use least.
pub struct Grower<'a> {
    network: &'a Network,
    /// By channel, as is `uses`: the cycles that it takes, unless it is dead.
    costs: Vec<Option<u64>>,
    uses: Vec<u32>,
    /// By router.
    roots: Vec<u32>,
}

impl<'a> Grower<'a> {
    /// `cost` gives the cycles of a link, at least 1 and the same from both ends, or `None` to avoid it.
    pub fn new(network: &'a Network, cost: impl Fn(RouterId, Port, &Link) -> Option<u64>) -> Self {
        let ends =
            network.routers().flat_map(|router| network.links(router).map(move |it| (router, it)));
        let costs: Vec<_> = ends.map(|(router, (port, link))| cost(router, port, link)).collect();
        Self { network, uses: vec![0; costs.len()], costs, roots: vec![0; network.router_count()] }
    }

    /// A tree for `members`, which are in order, unless they and `root` cannot reach each other.
    pub fn grow(&mut self, members: &[EndpointId], root: Option<RouterId>) -> Option<Tree> {
        let network = self.network;
        let mut homes: Vec<_> = members.iter().map(|&member| network.router_of(member)).collect();
        homes.dedup();
        let root = root.or_else(|| self.centre(&homes))?;
        let distances = self.distances(root);
        let mut branches = vec![Branch::default(); network.router_count()];
        for &member in members {
            let router = network.router_of(member);
            let branch = &mut branches[router.index()];
            branch.children |= Port::at(member.index() - network.endpoints(router).start).into();
            branch.height = 1;
        }
        let mut routers: Vec<_> = network.routers().filter(|&router| router != root).collect();
        routers.sort_by_key(|router| Reverse(distances[router.index()]));
        for router in routers {
            let (branch, distance) = (branches[router.index()], distances[router.index()]);
            if branch.children.is_empty() {
                continue;
            }
            let is_nearer = |(port, link): &(Port, &Link)| {
                let cost = self.costs[network.channel(router, *port)];
                cost.and_then(|cost| cost.checked_add(distances[link.peer.index()]))
                    == Some(distance)
            };
            let burden = |(port, link): &(Port, &Link)| {
                let is_new = branches[link.peer.index()].children.is_empty();
                (self.uses[network.channel(router, *port)], is_new)
            };
            let (port, link) = network.links(router).filter(is_nearer).min_by_key(burden)?;
            self.uses[network.channel(router, port)] += 1;
            self.uses[network.channel(link.peer, link.peer_port)] += 1;
            branches[router.index()].parent = Some(port);
            let above = &mut branches[link.peer.index()];
            above.children |= link.peer_port.into();
            above.height = above.height.max(branch.height + 1);
        }
        self.roots[root.index()] += 1;
        Some(Tree { members: members.to_vec(), root, branches })
    }

    /// A router near to its furthest home. Each try finds a home that rules out more candidates.
    fn centre(&self, homes: &[RouterId]) -> Option<RouterId> {
        let mut at_least = self.distances(*homes.first()?);
        let mut best = None;
        for _ in 0..ROOTS_TRIED {
            let rank = |reach, router: RouterId| (reach, self.roots[router.index()], router);
            let (bound, uses, router) =
                self.network.routers().map(|r| rank(at_least[r.index()], r)).min()?;
            if bound == UNREACHED || best.is_some_and(|best| best <= (bound, uses, router)) {
                break;
            }
            let distances = self.distances(router);
            let furthest = *homes.iter().max_by_key(|home| distances[home.index()])?;
            best = best.into_iter().chain([rank(distances[furthest.index()], router)]).min();
            for (bound, distance) in at_least.iter_mut().zip(self.distances(furthest)) {
                *bound = distance.max(*bound);
            }
        }
        best.map(|(.., router)| router)
    }

    fn distances(&self, from: RouterId) -> Vec<u64> {
        self.network.lightest_first(from, |_, _, channel| self.costs[channel]).1
    }
}

impl Tree {
    /// Checks the branches as routers will hold them, and names what is wrong.
    ///
    /// Each queue serves one tree at one port, and waits only for the next queue on the way up, or
    /// on the way down. So if heights fall along every child link, no queue waits for itself.
    pub fn prove(&self, network: &Network) -> Result<(), String> {
        let mut reached = Vec::new();
        for (router, branch) in network.routers().zip(&self.branches) {
            let fault = |what: &str| Err(format!("router {router} {what}"));
            if branch.children.is_empty() != (branch.parent.is_none() && router != self.root) {
                return fault("has children and no parent, or a parent and no children");
            }
            let above = branch.parent.map(|port| network.link(router, port));
            let is_adopted = |link: &Link| {
                self.branches[link.peer.index()].children.iter().any(|port| port == link.peer_port)
            };
            if above.is_some_and(|link| router == self.root || !link.is_some_and(is_adopted)) {
                return fault("has a parent that does not have it as a child");
            }
            for port in branch.children.iter() {
                let Some(link) = network.link(router, port) else {
                    reached.push(EndpointId::at(network.endpoints(router).start + port.index()));
                    continue;
                };
                let below = self.branches[link.peer.index()];
                if below.parent != Some(link.peer_port) || below.height >= branch.height {
                    return fault(&format!("has a child at port {port} that is not below it"));
                }
            }
        }
        (reached == self.members).then_some(()).ok_or("its leaves are not its members".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Topology;
    use crate::topology::Grid;

    fn grown(grid: Grid, count: usize) -> (Network, Vec<Tree>) {
        let network = grid.network().unwrap();
        let members: Vec<_> = (0..network.endpoint_count()).map(EndpointId::at).collect();
        let mut grower = Grower::new(&network, |_, _, _| Some(1));
        let trees = (0..count).map(|_| grower.grow(&members, None).unwrap()).collect();
        (network, trees)
    }

    #[test]
    fn a_tree_is_rooted_at_the_centre() {
        let (network, trees) = grown(Grid::mesh(vec![9, 9], 1), 1);
        assert_eq!((trees[0].root, trees[0].branches[40].height), (RouterId(40), 9));
        assert_eq!(trees[0].prove(&network), Ok(()));
    }

    #[test]
    fn trees_take_different_roots_and_links() {
        let (network, trees) = grown(Grid::torus(vec![4, 4], 1), 2);
        assert_ne!(trees[0].root, trees[1].root);
        let cables = |tree: &Tree| -> Vec<_> {
            let ends = network.routers().zip(&tree.branches);
            let ends = ends
                .filter_map(|(router, it)| Some((router, network.link(router, it.parent?)?.peer)));
            ends.map(|(a, b)| (a.min(b), a.max(b))).collect()
        };
        assert!(
            cables(&trees[0]).iter().filter(|cable| cables(&trees[1]).contains(cable)).count() <= 4
        );
    }

    #[test]
    fn the_proof_refuses_a_loop_and_a_lost_member() {
        let (network, trees) = grown(Grid::torus(vec![4], 1), 1);
        let mut looped = trees[0].clone();
        for (router, branch) in network.routers().zip(&mut looped.branches) {
            let port = |step| network.ports_to(router, RouterId((router.0 + step) % 4));
            *branch = Branch {
                children: PortSet(port(1).0 | 1),
                parent: port(3).iter().next(),
                height: 1,
            };
        }
        assert!(looped.prove(&network).is_err());
        let mut short = trees[0].clone();
        short.branches[short.root.index()].children.0 &= !1;
        assert!(short.prove(&network).unwrap_err().contains("members"));
    }
}
