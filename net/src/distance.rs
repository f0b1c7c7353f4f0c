//! Shortest-path distances between routers.

use crate::{Link, Network, Port, RouterId};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Router-to-router hops, over pairs of distinct routers. Both are 0 for a single router.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distances {
    /// The largest.
    pub diameter: usize,
    /// The mean.
    pub mean: f64,
}

impl Network {
    /// Measures the distances between all pairs of routers.
    pub fn distances(&self) -> Distances {
        let routers = self.router_count();
        let batches = (0..routers.div_ceil(64)).into_par_iter();
        let (diameter, total) = batches
            .map(|batch| self.flood(batch * 64..routers.min(batch * 64 + 64)))
            .reduce(|| (0, 0), |a, b| (a.0.max(b.0), a.1 + b.1));
        Distances { diameter, mean: total as f64 / (routers * (routers - 1)).max(1) as f64 }
    }

    /// Searches from up to 64 sources at once, a bit for each. Gives the largest distance and the sum.
    fn flood(&self, sources: std::ops::Range<usize>) -> (usize, u64) {
        let mut seen = vec![0u64; self.router_count()];
        let mut arriving = seen.clone();
        let mut frontier: Vec<_> = sources.map(|r| (RouterId::at(r), 1u64 << (r % 64))).collect();
        frontier.iter().for_each(|(router, bit)| seen[router.index()] = *bit);
        let (mut distance, mut total, mut touched) = (0, 0, Vec::new());
        loop {
            for (router, bits) in frontier.drain(..) {
                for peer in self.neighbours(router) {
                    let new = bits & !seen[peer.index()];
                    if new != 0 && arriving[peer.index()] == 0 {
                        touched.push(peer);
                    }
                    arriving[peer.index()] |= new;
                }
            }
            if touched.is_empty() {
                return (distance, total);
            }
            distance += 1;
            for router in touched.drain(..) {
                let bits = std::mem::take(&mut arriving[router.index()]);
                seen[router.index()] |= bits;
                total += u64::from(bits.count_ones()) * distance as u64;
                frontier.push((router, bits));
            }
        }
    }

    /// The routers, nearest to `origin` first, and each one's hops from it.
    pub fn breadth_first(&self, origin: RouterId) -> (Vec<RouterId>, Vec<u32>) {
        self.breadth_first_from(vec![origin])
    }

    /// The same, from the nearest of several routers.
    pub(crate) fn breadth_first_from(&self, origins: Vec<RouterId>) -> (Vec<RouterId>, Vec<u32>) {
        let mut hops = vec![u32::MAX; self.router_count()];
        origins.iter().for_each(|origin| hops[origin.index()] = 0);
        let (mut order, mut next) = (origins, 0);
        while let Some(&router) = order.get(next) {
            for peer in self.neighbours(router) {
                if hops[peer.index()] == u32::MAX {
                    hops[peer.index()] = hops[router.index()] + 1;
                    order.push(peer);
                }
            }
            next += 1;
        }
        (order, hops)
    }
}

impl Network {
    /// The routers, nearest to `dest` first, and the length of each one's shortest path to it.
    pub(crate) fn nearest_first(&self, dest: RouterId) -> (Vec<RouterId>, Vec<u32>) {
        if !self.has_delays() {
            return self.breadth_first(dest);
        }
        let (order, lengths) =
            self.lightest_first(dest, |_, _, channel| Some(self.delay(channel).into()));
        (order, lengths.into_iter().map(|length| length as u32).collect())
    }

    /// The same by Dijkstra's search. `weight` takes a router, its port and that channel, and gives
    /// `None` for one that may not be used.
    pub(crate) fn lightest_first(
        &self,
        dest: RouterId,
        weight: impl Fn(RouterId, Port, usize) -> Option<u64>,
    ) -> (Vec<RouterId>, Vec<u64>) {
        let (mut order, mut lengths) = (Vec::new(), vec![u64::MAX; self.router_count()]);
        let mut pending = BinaryHeap::from([Reverse((0, dest))]);
        lengths[dest.index()] = 0;
        while let Some(Reverse((length, router))) = pending.pop() {
            if length > lengths[router.index()] {
                continue;
            }
            order.push(router);
            for (_, &Link { peer, peer_port, .. }) in self.links(router) {
                if lengths[peer.index()] <= length {
                    continue;
                }
                let total = weight(peer, peer_port, self.channel(peer, peer_port))
                    .map(|step| length + step);
                if let Some(total) = total.filter(|&total| total < lengths[peer.index()]) {
                    lengths[peer.index()] = total;
                    pending.push(Reverse((total, peer)));
                }
            }
        }
        (order, lengths)
    }

    /// The links of `router` that start a shortest path, by the lengths of [`Self::nearest_first`].
    pub(crate) fn nearer(
        &self,
        router: RouterId,
        lengths: &[u32],
    ) -> impl Iterator<Item = (Port, usize)> {
        let links = self.links(router).zip(self.channels(router));
        links.filter_map(move |((port, link), channel)| {
            let next = link.peer.index();
            (lengths[next] + self.delay(channel) == lengths[router.index()]).then_some((port, next))
        })
    }
}
