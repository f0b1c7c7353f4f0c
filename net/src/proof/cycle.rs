//! Looks for a cycle in the channel dependency graph.

use super::Channel;
use super::walk::Dependencies;
use crate::{Network, Vc};
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

/// The graph's nodes are the *bands* of each channel: runs of VCs that are in the same classes.
struct Graph<'a> {
    network: &'a Network,
    dependencies: &'a Dependencies,
    /// Each band's first VC.
    bands: Vec<usize>,
    /// Each class's bands.
    classes: Vec<Range<usize>>,
}

/// A short cycle, if there is any. `classes` gives the VCs of each class.
pub(super) fn find(
    network: &Network,
    dependencies: &Dependencies,
    classes: &[Range<usize>],
) -> Option<Vec<Channel>> {
    let mut bands: Vec<_> = classes.iter().flat_map(|class| [class.start, class.end]).collect();
    bands.sort_unstable();
    bands.dedup();
    let band = |vc| bands.partition_point(|&first| first < vc);
    let classes = classes.iter().map(|class| band(class.start)..band(class.end)).collect();
    bands.pop();
    let graph = Graph { network, dependencies, bands, classes };
    let cycle = graph.shortest_cycle_through(graph.node_on_cycle()?);
    Some(cycle.into_iter().map(|node| graph.describe(node)).collect())
}

impl Graph<'_> {
    fn successors(&self, node: usize, mut visit: impl FnMut(usize)) {
        let (channel, band) = (node / self.bands.len(), node % self.bands.len());
        let router = self.network.channel_links()[channel].peer;
        for class in (0..self.classes.len()).filter(|&class| self.classes[class].contains(&band)) {
            for (next_class, bands) in self.classes.iter().enumerate() {
                for port in self.dependencies.next(channel, class, next_class).iter() {
                    let first = self.network.channel(router, port) * self.bands.len();
                    bands.clone().for_each(|band| visit(first + band));
                }
            }
        }
    }

    fn node_on_cycle(&self) -> Option<usize> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            Unseen,
            Open,
            Done,
        }
        let mut state = vec![State::Unseen; self.network.channel_links().len() * self.bands.len()];
        let (mut stack, mut found) = (Vec::new(), None);
        for root in 0..state.len() {
            stack.push(root);
            while let (Some(&node), None) = (stack.last(), found) {
                if state[node] != State::Unseen {
                    state[node] = State::Done;
                    stack.pop();
                    continue;
                }
                state[node] = State::Open;
                self.successors(node, |next| match state[next] {
                    State::Unseen => stack.push(next),
                    State::Open => found = Some(next),
                    State::Done => {}
                });
            }
            if found.is_some() {
                break;
            }
        }
        found
    }

    fn shortest_cycle_through(&self, start: usize) -> Vec<usize> {
        let (mut came_from, mut queue) = (HashMap::new(), VecDeque::from([start]));
        while !came_from.contains_key(&start) {
            let node = queue.pop_front().expect("`start` is on a cycle");
            self.successors(node, |next| {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    node
                });
            });
        }
        let back = |node: &usize| (*node != start).then(|| came_from[node]);
        let mut cycle: Vec<_> = std::iter::successors(Some(came_from[&start]), back).collect();
        cycle.reverse();
        cycle
    }

    fn describe(&self, node: usize) -> Channel {
        let link = self.network.channel_links()[node / self.bands.len()];
        let back = self.network.link(link.peer, link.peer_port).expect("a link has two ends");
        let vc = Vc::at(self.bands[node % self.bands.len()]);
        Channel { router: back.peer, port: back.peer_port, vc }
    }
}
