use super::UpDown;
use crate::{
    Entry, Level, NetError, Network, Place, Port, RouterId, Routing, Tables, Topology, VcClasses,
    limits,
};
use petgraph::acyclic::Acyclic;
use petgraph::data::Build;
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::HashMap;

const MOST_ROUTERS: usize = 2_048;

/// Shortest paths that balance the links, as in DFSSSP, put into layers that have no dependency
/// cycle, as in LASH. Destinations for which the VCs run out get up/down routes in the last layer.
#[derive(Clone, Copy, Debug)]
pub struct Lash;

type Column = Vec<Option<Entry>>;

impl Routing for Lash {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        if network.router_count() > MOST_ROUTERS {
            let error = NetError::new(
                format!("`lash` takes up to {MOST_ROUTERS} routers"),
                "use `minimal` or `updown`",
            );
            return Err(error.at(Place::Key("routing.algorithm")));
        }
        let vcs = vcs.unwrap_or(limits::VCS).max(1);
        let mut columns = layered(network, vcs);
        if columns.iter().any(Option::is_none) {
            let updown = UpDown.tables(network, network, None)?;
            columns = layered(network, vcs - 1);
            for (dest, column) in
                network.routers().zip(&mut columns).filter(|(_, column)| column.is_none())
            {
                let entries = network.routers().map(updown.towards(dest));
                *column = Some(
                    entries.map(|entry| Some(Entry::new(entry?.ports, vcs as u8 - 1))).collect(),
                );
            }
        }
        let highest = columns.iter().flatten().flatten().flatten().map(|entry| entry.class).max();
        let levels =
            (network.router_count() > 1).then(|| Level::flat(network)).into_iter().collect();
        let classes = VcClasses::layered(usize::from(highest.unwrap_or(0)) + 1);
        Tables::new(network, levels, classes, |_, dest| columns[dest].clone().unwrap_or_default())
    }
}

/// The dependencies between the channels of one layer.
struct Layer {
    waits: Acyclic<DiGraph<(), ()>>,
    /// Whether each that was tried could be added.
    tried: HashMap<[usize; 2], bool>,
}

impl Layer {
    fn new(channels: usize) -> Self {
        let mut waits = Acyclic::<DiGraph<(), ()>>::new();
        for _ in 0..channels {
            waits.add_node(());
        }
        Self { waits, tried: HashMap::new() }
    }

    fn admits(&mut self, wait: [usize; 2]) -> bool {
        let [from, to] = wait.map(NodeIndex::new);
        *self.tried.entry(wait).or_insert_with(|| self.waits.try_add_edge(from, to, ()).is_ok())
    }
}

/// By destination: its entries, if they fit `count` layers. A route only ever moves to a lower layer,
/// and an entry takes the next one's layer unless that would close a cycle there.
fn layered(network: &Network, count: usize) -> Vec<Option<Column>> {
    let (mut loads, mut layers) = (vec![0; 2 * network.link_count()], Vec::<Layer>::new());
    let column = |dest| {
        let mut entries: Column = vec![None; network.router_count()];
        if network.endpoints(dest).is_empty() {
            return Some(entries);
        }
        let mut onward: Vec<Option<(usize, usize)>> = vec![None; entries.len()];
        for (router, port, next) in balanced_tree(network, dest, &mut loads) {
            let (channel, mut layer) = (network.channel(router, port), 0);
            if let Some((next_channel, next_layer)) = onward[next] {
                layers.resize_with(layers.len().max(next_layer + 1), || {
                    Layer::new(2 * network.link_count())
                });
                layer =
                    next_layer + usize::from(!layers[next_layer].admits([channel, next_channel]));
            }
            onward[router.index()] = Some((channel, layer));
            entries[router.index()] =
                Some((layer < count).then(|| Entry::new(port.into(), layer as u8))?);
        }
        Some(entries)
    };
    network.routers().map(column).collect()
}

/// Each router, nearest to `dest` first, with its port and next router on the shortest path that has
/// the least load so far. Adds the flows to `dest` to `loads`.
fn balanced_tree(
    network: &Network,
    dest: RouterId,
    loads: &mut [usize],
) -> Vec<(RouterId, Port, usize)> {
    let (order, lengths) = network.nearest_first(dest);
    let (mut path_loads, mut tree) = (vec![0; order.len()], Vec::new());
    for &router in &order[1..] {
        let ways = network.nearer(router, &lengths);
        let lightest = ways
            .map(|(port, next)| {
                (loads[network.channel(router, port)] + path_loads[next], port, next)
            })
            .min();
        if let Some((load, port, next)) = lightest {
            path_loads[router.index()] = load;
            tree.push((router, port, next));
        }
    }
    let mut sources: Vec<_> =
        network.routers().map(|router| network.endpoints(router).len()).collect();
    for &(router, port, next) in tree.iter().rev() {
        loads[network.channel(router, port)] +=
            sources[router.index()] * network.endpoints(dest).len();
        sources[next] += sources[router.index()];
    }
    tree
}
