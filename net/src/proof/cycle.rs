//! Looks for a cycle in the channel dependency graph.

use super::Channel;
use super::waits::Waits;
use crate::{Network, Vc};
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

/// The graph's nodes are the *bands* of each channel: runs of VCs that are in the same classes.
struct Graph<'a> {
    network: &'a Network,
    waits: &'a Waits<'a>,
    /// Each band's first VC.
    bands: Vec<usize>,
    /// By leg and class: its bands.
    classes: Vec<Vec<Range<usize>>>,
}

/// A short cycle, if there is any when each port has `vcs`.
pub(super) fn find(waits: &Waits, vcs: usize) -> Option<Vec<Channel>> {
    let legs = waits.tables.vc_ranges(vcs);
    let mut bands: Vec<_> = legs.iter().flatten().flat_map(|vcs| [vcs.start, vcs.end]).collect();
    bands.sort_unstable();
    bands.dedup();
    let band = |vc| bands.partition_point(|&first| first < vc);
    let leg = |leg: &Vec<Range<usize>>| {
        leg[..waits.routes.classes].iter().map(|vcs| band(vcs.start)..band(vcs.end)).collect()
    };
    let classes = legs.iter().map(leg).collect();
    bands.pop();
    let graph = Graph { network: waits.network, waits, bands, classes };
    let cycle = graph.shortest_cycle_through(graph.node_on_cycle()?);
    Some(cycle.into_iter().map(|node| graph.describe(node)).collect())
}

impl Graph<'_> {
    fn successors(&self, node: usize, mut visit: impl FnMut(usize)) {
        let (channel, band) = (node / self.bands.len(), node % self.bands.len());
        let router = self.network.channel_links()[channel].peer;
        for (leg, classes) in self.classes.iter().enumerate() {
            for class in (0..classes.len()).filter(|&class| classes[class].contains(&band)) {
                self.waits.after(channel, (leg, class), |(leg, class), ports| {
                    for port in ports.iter() {
                        let first = self.network.channel(router, port) * self.bands.len();
                        self.classes[leg][class].clone().for_each(|band| visit(first + band));
                    }
                });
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
