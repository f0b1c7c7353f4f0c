//! How many paths join two routers that have endpoints. Disjoint paths share no cable.

use super::BUDGET;
use crate::{Link, Network, RouterId};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

/// More shortest paths than this count as this many.
const MOST_COUNTED: usize = 1_000;
const SAMPLED_ROUTERS: usize = 64;

/// By count of paths: the pairs that have it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally(pub BTreeMap<usize, usize>);

impl Tally {
    /// Of the counts.
    pub fn mean(&self) -> f64 {
        self.0.iter().map(|(paths, pairs)| paths * pairs).sum::<usize>() as f64
            / self.pairs_with(0).max(1) as f64
    }

    /// The pairs that have at least this many.
    pub fn pairs_with(&self, paths: usize) -> usize {
        self.0.range(paths..).map(|(_, pairs)| pairs).sum()
    }
}

/// The counts over all pairs, or over a sample of them.
#[derive(Clone, Debug, Serialize)]
pub struct Paths {
    /// The unordered pairs that were looked at.
    pub pairs: usize,
    /// Those are the pairs of a random few routers.
    pub sampled: bool,
    /// Shortest paths, disjoint or not.
    pub minimal: Tally,
    /// The most of them that are disjoint.
    pub disjoint_minimal: Tally,
    /// Disjoint paths of at most one hop more, found shortest first: a lower bound.
    pub disjoint_almost_minimal: Tally,
    /// The same, of at most one hop more than the diameter.
    pub disjoint_within_diameter_plus_one: Tally,
}

/// Counts the paths.
pub fn paths(network: &Network, diameter: usize) -> Paths {
    let mut routers = network.edge_routers();
    let sampled =
        routers.len() > SAMPLED_ROUTERS && routers.len().pow(2) / 2 * network.link_count() > BUDGET;
    if sampled {
        routers.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        routers.truncate(SAMPLED_ROUTERS);
    }
    let towards = |(index, &dest)| {
        let mut search = Search::new(network, dest);
        routers[..index]
            .iter()
            .map(|&source| search.counts(source, diameter as u32))
            .collect::<Vec<_>>()
    };
    let counts: Vec<_> = routers.par_iter().enumerate().flat_map_iter(towards).collect();
    let [minimal, disjoint_minimal, disjoint_almost_minimal, disjoint_within_diameter_plus_one] =
        std::array::from_fn(|kind| {
            let mut tally = Tally::default();
            counts.iter().for_each(|counts| *tally.0.entry(counts[kind]).or_default() += 1);
            tally
        });
    Paths {
        pairs: counts.len(),
        sampled,
        minimal,
        disjoint_minimal,
        disjoint_almost_minimal,
        disjoint_within_diameter_plus_one,
    }
}

/// Searches for paths to one router.
struct Search<'a> {
    network: &'a Network,
    /// By router, as are the next two.
    hops: Vec<u32>,
    shortest: Vec<usize>,
    /// The last search that came here, and the hops that it had left.
    seen: Vec<(u32, u32)>,
    searches: u32,
    /// By channel: a path takes its cable. `touched` lists all that were set.
    is_taken: Vec<bool>,
    touched: Vec<usize>,
}

impl<'a> Search<'a> {
    fn new(network: &'a Network, dest: RouterId) -> Self {
        let (order, hops) = network.breadth_first(dest);
        let mut shortest = vec![1; hops.len()];
        for &router in &order[1..] {
            let nearer =
                network.neighbours(router).filter(|peer| hops[peer.index()] < hops[router.index()]);
            shortest[router.index()] =
                nearer.map(|peer| shortest[peer.index()]).sum::<usize>().min(MOST_COUNTED);
        }
        let (seen, is_taken) = (vec![(0, 0); hops.len()], vec![false; 2 * network.link_count()]);
        Self { network, hops, shortest, seen, searches: 0, is_taken, touched: Vec::new() }
    }

    /// In the order of the fields of [`Paths`].
    fn counts(&mut self, source: RouterId, diameter: u32) -> [usize; 4] {
        let distance = self.hops[source.index()];
        let mut disjoint = 0;
        while self.extend(source, None) {
            disjoint += 1;
        }
        let mut counts = [self.shortest[source.index()], disjoint, disjoint, disjoint];
        for (kind, limit) in [(2, distance + 1), (3, diameter + 1)] {
            while self.extend(source, Some(limit)) {
                counts[kind..].iter_mut().for_each(|count| *count += 1);
            }
        }
        self.touched.drain(..).for_each(|channel| self.is_taken[channel] = false);
        counts
    }

    /// Finds one more path, of at most `limit` hops. Without a limit it augments the flow of shortest
    /// paths, and so may go back along a taken cable, which frees that.
    fn extend(&mut self, source: RouterId, limit: Option<u32>) -> bool {
        let (network, links) = (self.network, self.network.channel_links());
        self.searches += 1;
        self.seen[source.index()] = (self.searches, u32::MAX);
        let mut path = vec![(source, network.channels(source))];
        loop {
            let left = limit.map_or(0, |limit| limit.saturating_sub(path.len() as u32));
            let Some((router, channels)) = path.last_mut() else { return false };
            let here = self.hops[router.index()];
            if here == 0 {
                break;
            }
            let is_open = |&channel: &usize| {
                let next = links[channel].peer.index();
                let leads_on = match (limit, self.is_taken[channel]) {
                    (Some(_), is_taken) => self.hops[next] <= left && !is_taken,
                    (None, true) => self.hops[next] > here,
                    (None, false) => self.hops[next] < here,
                };
                leads_on && self.seen[next] < (self.searches, left)
            };
            match channels.find(is_open).map(|channel| links[channel].peer) {
                Some(next) => {
                    self.seen[next.index()] = (self.searches, left);
                    path.push((next, network.channels(next)));
                }
                None => drop(path.pop()),
            }
        }
        path.pop();
        for channel in path.iter().map(|(_, rest)| rest.start - 1) {
            let Link { peer, peer_port, .. } = links[channel];
            for way in [channel, network.channel(peer, peer_port)] {
                self.is_taken[way] ^= true;
                self.touched.push(way);
            }
        }
        true
    }
}
