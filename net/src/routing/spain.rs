use super::trees::{self, Form, hops, lightest, peer};
use crate::{NetError, Network, RouterId, Routing, Tables, Topology};
use petgraph::unionfind::UnionFind;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeSet;

const MOST_ROUTERS: usize = 256;
const DEFAULT_LAYERS: usize = 8;
/// The paths that are sought for each pair.
const PATHS: usize = 3;

/// SPAIN: for each pair it takes a shortest path, makes its links dear, and repeats. The paths are packed
/// into forests, each of which becomes a spanning tree and a layer. A source takes the layers in which its
/// path is at most a hop longer than the best.
#[derive(Clone, Copy, Debug)]
pub struct Spain {
    /// How many forests there are; by default as many as VCs, or else eight.
    pub layers: Option<usize>,
}

/// Two routers, the lower first.
type Edge = [usize; 2];

fn edge(a: RouterId, b: RouterId) -> Edge {
    [a.min(b).index(), a.max(b).index()]
}

#[derive(Clone)]
struct Forest {
    edges: BTreeSet<Edge>,
    parts: UnionFind<usize>,
}

impl Forest {
    /// How many edges the path would add, unless it would close a loop.
    fn growth(&self, path: &[RouterId]) -> Option<usize> {
        let new = path.windows(2).filter(|two| !self.edges.contains(&edge(two[0], two[1])));
        let parts = Vec::from_iter(new.map(|two| two[1]).chain([path[0]]));
        let distinct = BTreeSet::from_iter(parts.iter().map(|it| self.parts.find(it.index())));
        (distinct.len() == parts.len()).then_some(parts.len() - 1)
    }

    fn add(&mut self, [a, b]: Edge) {
        self.edges.extend(self.parts.union(a, b).then_some([a, b]));
    }
}

/// The routers of each path of a pair.
fn paths(network: &Network, [source, dest]: [RouterId; 2]) -> Vec<Vec<RouterId>> {
    let (mut dear, price) = (BTreeSet::new(), network.router_count() as u64);
    let path = |_| {
        let is_dear = |router, port| dear.contains(&edge(router, peer(network, router, port)));
        let tree =
            lightest(network, dest, |at, port, _| Some(1 + price * u64::from(is_dear(at, port))));
        let path = Vec::from_iter(hops(network, &tree, source).map(|it| it.0).chain([dest]));
        dear.extend(path.windows(2).map(|two| edge(two[0], two[1])));
        path
    };
    (0..PATHS).map(path).collect()
}

impl Routing for Spain {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let count = self.layers.or(vcs).unwrap_or(DEFAULT_LAYERS);
        trees::check_size(network, "spain", MOST_ROUTERS, count)?;
        let ends = network.edge_routers();
        let pairs =
            ends.iter().flat_map(|&a| ends.iter().filter(move |&&b| b > a).map(move |&b| [a, b]));
        let mut all = Vec::from_iter(pairs.map(|pair| paths(network, pair)));
        all.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
        let empty =
            Forest { edges: BTreeSet::new(), parts: UnionFind::new(network.router_count()) };
        let mut forests = vec![empty; count];
        for path in (0..PATHS).flat_map(|k| all.iter().map(move |paths| &paths[k])) {
            let fitting = forests.iter_mut().filter_map(|it| Some((it.growth(path)?, it)));
            if let Some((_, forest)) = fitting.min_by_key(|(growth, it)| (*growth, it.edges.len()))
            {
                path.windows(2).for_each(|two| forest.add(edge(two[0], two[1])));
            }
        }
        for forest in &mut forests {
            network.cables().for_each(|(router, _, link)| forest.add(edge(router, link.peer)));
        }
        let tree = |dest, forest: &Forest| {
            let has = |at, port| forest.edges.contains(&edge(at, peer(network, at, port)));
            lightest(network, dest, |at, port, _| has(at, port).then_some(1))
        };
        let of_dest = |dest| {
            forests.iter().filter(|_| ends.contains(&dest)).map(|it| tree(dest, it)).collect()
        };
        let tables = trees::tables(
            network,
            count,
            &Vec::from_iter(network.routers().map(of_dest)),
            Form::Plain,
        )?;
        let tables = if tables.layers() > count {
            trees::with_a_class_each(network, &tables)?
        } else {
            tables
        };
        Ok(trees::preferring_short(network, tables, 1))
    }
}
