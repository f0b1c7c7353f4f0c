//! The disjoint paths that a routing's layers really give.

use super::Tally;
use crate::{Network, RouterId, Tables};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Past this many pairs, the sources are sampled.
const MOST_PAIRS: usize = 100_000;
/// Among more different paths than this, only the shortest are searched.
const MOST_PATHS: usize = 12;

/// The cables of a path, each by its two routers.
type Path = Vec<[RouterId; 2]>;

fn most_disjoint(paths: &[&Path]) -> usize {
    let Some((first, rest)) = paths.split_first() else { return 0 };
    let others = Vec::from_iter(
        rest.iter().copied().filter(|it| !it.iter().any(|link| first.contains(link))),
    );
    let with = 1 + most_disjoint(&others);
    if others.len() == rest.len() { with } else { with.max(most_disjoint(rest)) }
}

/// For ordered pairs of routers with endpoints: the most paths that share no link, among those of the layers
/// that the source takes. Parallel cables count as one.
pub fn layer_paths(network: &Network, tables: &Tables) -> Tally {
    let edges = network.edge_routers();
    let of_pair = |source: RouterId, dest: RouterId| {
        let path = |picked| {
            let hops = tables.path(
                network,
                tables.substitute(source, dest.index(), picked),
                [source, dest],
            );
            let routers = Vec::from_iter(hops.map(|it| it.0).chain([dest]));
            (
                routers.len(),
                Path::from_iter(routers.windows(2).map(|it| [it[0].min(it[1]), it[0].max(it[1])])),
            )
        };
        let paths = BTreeSet::from_iter((0..tables.path_layers()).map(path));
        most_disjoint(&Vec::from_iter(paths.iter().map(|it| &it.1).take(MOST_PATHS)))
    };
    let sources = edges
        .par_iter()
        .step_by(edges.len().pow(2).div_ceil(MOST_PAIRS))
        .filter(|&&it| network.sends(it));
    let counts = sources.flat_map_iter(|&source| {
        let dests = edges.iter().filter(move |&&it| it != source && network.receives(it));
        dests.map(move |&dest| of_pair(source, dest))
    });
    let mut tally = Tally::default();
    counts
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|count| *tally.0.entry(count).or_default() += 1);
    tally
}
