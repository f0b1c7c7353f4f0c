use super::shortest::ranks;
use super::trees::{self, Tree, hops, lightest, peer};
use crate::{Entry, Link, NetError, Network, Port, RouterId, Routing, Tables, Topology, VcClasses};
use petgraph::acyclic::Acyclic;
use petgraph::data::Build;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

const MOST_ROUTERS: usize = 1_024;

/// Nue: each VC has its own destinations. It reserves the turns of a spanning tree as an escape, and then
/// searches balanced shortest paths that close no cycle of dependencies. So any number of VCs will do.
#[derive(Clone, Copy, Debug)]
pub struct Nue;

impl Routing for Nue {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        trees::check_size(network, "nue", MOST_ROUTERS, 1)?;
        let (rank, mut dests) = (ranks(network, false), network.edge_routers());
        dests.sort_by_key(|dest| rank[dest.index()]);
        let (count, mut loads) =
            (vcs.unwrap_or(1).min(dests.len()), vec![0; 2 * network.link_count()]);
        let mut searches =
            Vec::from_iter(dests[..count].iter().map(|&root| Search::new(network, root)));
        let mut columns = vec![Vec::new(); network.router_count()];
        for (index, &dest) in dests.iter().enumerate() {
            let tree = searches[index % count].route(dest, &loads);
            for &source in &dests {
                hops(network, &tree, source)
                    .for_each(|(at, port)| loads[network.channel(at, port)] += 1);
            }
            let entry = |port: Option<Port>| Some(Entry::new(port?.into(), (index % count) as u8));
            columns[dest.index()] = tree.into_iter().map(entry).collect();
        }
        Tables::new(network, trees::flat(network), VcClasses::layered(count), |_, dest| {
            columns[dest].clone()
        })
    }
}

/// The dependencies between the channels of one VC.
struct Search<'a> {
    network: &'a Network,
    /// The channels of the spanning tree, in both directions.
    escape: BTreeSet<usize>,
    waits: Acyclic<DiGraph<(), ()>>,
    /// Whether each dependency that was tried is in `waits`.
    tried: HashMap<[usize; 2], bool>,
    /// Those that the present try has tried.
    fresh: Vec<([usize; 2], Option<EdgeIndex>)>,
}

impl<'a> Search<'a> {
    fn new(network: &'a Network, root: RouterId) -> Self {
        let (tree, mut waits) =
            (lightest(network, root, |_, _, _| Some(1)), Acyclic::<DiGraph<_, _>>::new());
        (0..2 * network.link_count()).for_each(|_| _ = waits.add_node(()));
        let back = |link: &Link| network.channel(link.peer, link.peer_port);
        let ups = network.routers().filter_map(|it| Some(network.channel(it, tree[it.index()]?)));
        let escape =
            BTreeSet::from_iter(ups.flat_map(|up| [up, back(&network.channel_links()[up])]));
        let mut search = Self {
            network,
            escape: escape.clone(),
            waits,
            tried: HashMap::new(),
            fresh: Vec::new(),
        };
        for &channel in &escape {
            let link = &network.channel_links()[channel];
            for &next in escape.range(network.channels(link.peer)).filter(|&&it| it != back(link)) {
                search.admits([channel, next]);
            }
        }
        search
    }

    fn admits(&mut self, wait: [usize; 2]) -> bool {
        *self.tried.entry(wait).or_insert_with(|| {
            let [from, to] = wait.map(NodeIndex::new);
            let edge = self.waits.try_add_edge(from, to, ()).ok();
            self.fresh.push((wait, edge));
            edge.is_some()
        })
    }

    /// A router that a try leaves out takes its escape path in the next.
    fn route(&mut self, dest: RouterId, loads: &[u64]) -> Tree {
        let network = self.network;
        let escape =
            lightest(network, dest, |_, _, channel| self.escape.contains(&channel).then_some(1));
        let mut pinned = vec![None; escape.len()];
        loop {
            self.fresh.clear();
            let tree = self.grow(dest, loads, &pinned);
            let left = network.routers().filter(|&it| it != dest && tree[it.index()].is_none());
            let left = Vec::from_iter(left.flat_map(|it| hops(network, &escape, it)));
            if left.is_empty() {
                return tree;
            }
            left.into_iter().for_each(|(router, port)| pinned[router.index()] = Some(port));
            for (wait, edge) in self.fresh.drain(..).rev() {
                self.tried.remove(&wait);
                edge.map(|edge| self.waits.remove_edge(edge));
            }
        }
    }

    fn grow(&mut self, dest: RouterId, loads: &[u64], pinned: &Tree) -> Tree {
        let (network, mut tree) = (self.network, vec![None; pinned.len()]);
        // A hop weighs as much as the flows from a quarter of the routers.
        let hop = network.router_count() as u64 / 4 + 1;
        let mut pending = BinaryHeap::from([Reverse((0, dest, None))]);
        while let Some(Reverse((length, router, port))) = pending.pop() {
            if let Some(port) = port {
                let next = peer(network, router, port);
                let onward = tree[next.index()].map(|onward| network.channel(next, onward));
                let is_open = router != dest && tree[router.index()].is_none();
                if !is_open
                    || !onward.is_none_or(|it| self.admits([network.channel(router, port), it]))
                {
                    continue;
                }
            }
            tree[router.index()] = port;
            for (_, &Link { peer, peer_port, .. }) in network.links(router) {
                if pinned[peer.index()].is_none_or(|port| port == peer_port) {
                    let weight = hop + loads[network.channel(peer, peer_port)];
                    pending.push(Reverse((length + weight, peer, Some(peer_port))));
                }
            }
        }
        tree
    }
}
