//! The fewest links whose removal leaves half of the endpoints on each side, as nearly as whole
//! routers allow.

use super::BUDGET;
use crate::{Level, Network, RouterId, limits};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// Up to this many routers, every cut is tried.
const MOST_ENUMERATED: usize = 22;

/// The true figure lies between the two, and is exact if they are equal.
#[derive(Clone, Copy, Debug)]
pub struct Bisection {
    /// The smallest cut that was found.
    pub at_most: usize,
    /// What traffic between all pairs proves.
    pub at_least: usize,
}

/// `coordinates` are the digits of a router's number, if it has any.
pub fn bisection(network: &Network, coordinates: &[Level]) -> Bisection {
    let at_most = smallest_cut(network, coordinates);
    let is_exact = network.router_count() <= MOST_ENUMERATED;
    Bisection {
        at_most,
        at_least: if is_exact { at_most } else { congestion_bound(network).min(at_most) },
    }
}

/// The `links` of a cut over half the endpoints. With them all on one router, which does not block, 1.
pub fn relative_bisection(network: &Network, links: usize) -> f64 {
    if network.edge_routers().len() == 1 {
        1.0
    } else {
        links as f64 / (network.endpoint_count() / 2) as f64
    }
}

/// See [`Bisection::at_most`].
pub fn smallest_cut(network: &Network, coordinates: &[Level]) -> usize {
    let routers: Vec<_> = network.routers().collect();
    if routers.len() <= MOST_ENUMERATED {
        let mut cut = Cut::new(network);
        // In a Gray code, one router changes sides at each step.
        let sizes = (1..1u32 << (routers.len() - 1)).filter_map(|step| {
            cut.flip(step.trailing_zeros() as usize);
            cut.is_even().then_some(cut.links)
        });
        return sizes.min().unwrap_or(0) as usize;
    }
    let along = |level: &Level| {
        let mut order = routers.clone();
        order.sort_by_key(|&router| level.digit(router));
        order
    };
    let tries = (500_000 / (network.link_count() + routers.len())).clamp(1, 100);
    let random = (0..tries).flat_map(|seed| {
        let mut order = routers.clone();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed as u64));
        [network.breadth_first(order[0]).0, order]
    });
    let starts: Vec<_> =
        coordinates.iter().map(along).chain(random).chain([routers.clone()]).collect();
    starts.par_iter().map(|order| Cut::halving(network, order).refined()).min().unwrap_or(0)
}

/// By how many endpoints the halves may differ.
fn slack(network: &Network) -> i64 {
    let counts: Vec<_> =
        network.edge_routers().iter().map(|&router| network.endpoints(router).len()).collect();
    let is_even = counts.len() % 2 == 0 && counts.iter().all(|count| *count == counts[0]);
    if is_even { 0 } else { counts.into_iter().max().unwrap_or(0) as i64 }
}

/// Routers by their gain. One whose gain changes is added again, and its old entry passed over.
#[derive(Default)]
struct Buckets(Vec<Vec<usize>>);

impl Buckets {
    fn push(&mut self, gain: i64, router: usize) {
        let index = (gain + limits::RADIX as i64) as usize;
        self.0.resize(self.0.len().max(index + 1), Vec::new());
        self.0[index].push(router);
    }

    /// The highest gain and router that `is_current`.
    fn best(&mut self, is_current: impl Fn(i64, usize) -> bool) -> Option<(i64, usize)> {
        loop {
            let gain = self.0.len() as i64 - 1 - limits::RADIX as i64;
            match self.0.last()?.last() {
                Some(&router) if is_current(gain, router) => return Some((gain, router)),
                Some(_) => drop(self.0.last_mut()?.pop()),
                None => drop(self.0.pop()),
            }
        }
    }
}

struct Cut<'a> {
    network: &'a Network,
    /// By router, as is the next.
    is_left: Vec<bool>,
    /// The links that its changing sides would save.
    gains: Vec<i64>,
    links: i64,
    /// The endpoints on the left, less those on the right.
    excess: i64,
    slack: i64,
}

impl<'a> Cut<'a> {
    /// With every router on the right.
    fn new(network: &'a Network) -> Self {
        let gains =
            network.routers().map(|router| -(network.channels(router).len() as i64)).collect();
        let (is_left, excess) =
            (vec![false; network.router_count()], -(network.endpoint_count() as i64));
        Self { network, is_left, gains, links: 0, excess, slack: slack(network) }
    }

    fn halving(network: &'a Network, order: &[RouterId]) -> Self {
        let mut cut = Self::new(network);
        for router in order {
            if !cut.is_even() {
                cut.flip(router.index());
            }
        }
        cut
    }

    fn is_even(&self) -> bool {
        self.excess.abs() <= self.slack
    }

    fn flip(&mut self, router: usize) {
        let (id, is_left) = (RouterId::at(router), !self.is_left[router]);
        self.links -= self.gains[router];
        (self.is_left[router], self.gains[router]) = (is_left, -self.gains[router]);
        self.excess += self.network.endpoints(id).len() as i64 * if is_left { 2 } else { -2 };
        for peer in self.network.neighbours(id) {
            self.gains[peer.index()] += if self.is_left[peer.index()] == is_left { -2 } else { 2 };
        }
    }

    /// Passes of Fiduccia and Mattheyses, until one saves nothing.
    fn refined(mut self) -> usize {
        while self.pass() {}
        self.links as usize
    }

    /// Moves each router once, the best first, and goes back to the best even cut on the way.
    fn pass(&mut self) -> bool {
        // Those on the right and on the left that have endpoints, and those that have none.
        let heap_of = |cut: &Self, router: usize| match cut
            .network
            .endpoints(RouterId::at(router))
            .is_empty()
        {
            true => 2,
            false => usize::from(cut.is_left[router]),
        };
        let mut heaps: [Buckets; 3] = Default::default();
        (0..self.gains.len())
            .for_each(|router| heaps[heap_of(self, router)].push(self.gains[router], router));
        let (mut moved, mut is_moved, mut best) =
            (Vec::new(), vec![false; self.gains.len()], (self.links, 0));
        loop {
            let (allowed, is_current) =
                ([self.excess <= 0, self.excess >= 0, true], |gain, router: usize| {
                    !is_moved[router] && gain == self.gains[router]
                });
            let tops = heaps
                .iter_mut()
                .zip(allowed)
                .filter_map(|(heap, is_allowed)| is_allowed.then(|| heap.best(is_current))?);
            let Some((_, router)) = tops.max() else { break };
            self.flip(router);
            is_moved[router] = true;
            moved.push(router);
            for peer in self
                .network
                .neighbours(RouterId::at(router))
                .map(RouterId::index)
                .filter(|&peer| !is_moved[peer])
            {
                heaps[heap_of(self, peer)].push(self.gains[peer], peer);
            }
            if self.is_even() && self.links < best.0 {
                best = (self.links, moved.len());
            }
        }
        moved[best.1..].iter().for_each(|&router| self.flip(router));
        best.1 > 0
    }
}

/// If all pairs of endpoints can be routed with at most L on a cable, a cut that parts P pairs has at
/// least P / L cables.
fn congestion_bound(network: &Network) -> usize {
    let (dests, channels) = (network.edge_routers(), 2 * network.link_count());
    if dests.len() * channels > BUDGET {
        return 1;
    }
    let add_routes = |mut loads: Vec<f64>, &dest: &RouterId| {
        let (order, hops) = network.breadth_first(dest);
        let pairs =
            |router| (network.endpoints(router).len() * network.endpoints(dest).len()) as f64;
        let mut flows: Vec<_> = network.routers().map(pairs).collect();
        for &router in order[1..].iter().rev() {
            let nearer = || {
                network
                    .neighbours(router)
                    .zip(network.channels(router))
                    .filter(|(peer, _)| hops[peer.index()] < hops[router.index()])
            };
            let share = flows[router.index()] / nearer().count() as f64;
            for (peer, channel) in nearer() {
                flows[peer.index()] += share;
                loads[channel] += share;
            }
        }
        loads
    };
    let loads = super::load::summed(&dests, channels, add_routes);
    let both_ways = |(router, port, link): (_, _, &crate::Link)| {
        loads[network.channel(router, port)] + loads[network.channel(link.peer, link.peer_port)]
    };
    let most = network.cables().map(both_ways).fold(0.0, f64::max);
    let (endpoints, slack) = (network.endpoint_count() as f64, slack(network) as f64);
    ((endpoints * endpoints - slack * slack) / 2.0 / most - 1e-6).ceil() as usize
}
