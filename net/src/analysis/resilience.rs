use crate::Network;
use petgraph::unionfind::UnionFind;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

const TRIALS: usize = 201;

/// The share of the links that can fail in random order while every endpoint still reaches every
/// other: the median of many trials.
pub fn failures_survived(network: &Network) -> f64 {
    let cables: Vec<_> = network
        .cables()
        .map(|(router, _, link)| [router, link.peer].map(|end| end.index()))
        .collect();
    let has_endpoints: Vec<_> =
        network.routers().map(|router| !network.endpoints(router).is_empty()).collect();
    // Puts links back until the endpoints are joined, and gives how many were not needed.
    let trial = |seed: usize| {
        let (mut cables, mut matters) = (cables.clone(), has_endpoints.clone());
        cables.shuffle(&mut ChaCha8Rng::seed_from_u64(seed as u64));
        let (mut sets, mut apart) =
            (UnionFind::new(matters.len()), matters.iter().filter(|it| **it).count());
        while let Some(ends) = cables.pop_if(|_| apart > 1) {
            let [a, b] = ends.map(|end| sets.find_mut(end));
            if sets.union(a, b) {
                apart -= usize::from(matters[a] && matters[b]);
                matters[sets.find_mut(a)] = matters[a] || matters[b];
            }
        }
        cables.len()
    };
    let mut survived: Vec<_> = (0..TRIALS).into_par_iter().map(trial).collect();
    survived.sort_unstable();
    survived[TRIALS / 2] as f64 / cables.len().max(1) as f64
}
