//! Puts a network together, and refuses one that cannot work.

use super::{Link, LinkClass, Names, Network};
use crate::{NetError, Place, Port, RouterId, limits};
use std::ops::Range;

struct Cable {
    ends: [RouterId; 2],
    class: LinkClass,
    latency: [Option<u16>; 2],
}

/// Puts a [`Network`] together. A router's links get their ports in the order that they are added.
pub struct NetworkBuilder {
    pub(super) endpoints: Vec<usize>,
    cables: Vec<Cable>,
    pub(crate) names: Names,
    /// Where a file first names each router.
    pub(crate) places: Vec<Range<usize>>,
}

impl NetworkBuilder {
    /// Starts with one router for each entry of `endpoints`, which has that many endpoints.
    pub fn new(endpoints: Vec<usize>) -> Self {
        Self { endpoints, cables: Vec::new(), names: Names::default(), places: Vec::new() }
    }

    /// Adds a link between two routers.
    pub fn link(&mut self, a: RouterId, b: RouterId, class: LinkClass) {
        self.cable([a, b], class, [None; 2]);
    }

    /// Adds a local link between routers given by index.
    pub(crate) fn join(&mut self, a: usize, b: usize) {
        self.link(RouterId::at(a), RouterId::at(b), LinkClass::Local);
    }

    /// Adds a link with latencies of its own: from its first end to its second, and back.
    pub(crate) fn cable(
        &mut self,
        ends: [RouterId; 2],
        class: LinkClass,
        latency: [Option<u16>; 2],
    ) {
        self.cables.push(Cable { ends, class, latency });
    }

    /// The network, if it is connected and within the limits.
    pub fn build(self) -> Result<Network, NetError> {
        let radices = self.radices()?;
        let endpoints = self.endpoints.iter().fold(0usize, |sum, n| sum.saturating_add(*n));
        limits::check_size(radices.len(), endpoints, 0)?;
        if let Some(router) = radices.iter().position(|&radix| radix > limits::RADIX) {
            let problem = format!("has {} ports; the limit is {}", radices[router], limits::RADIX);
            return Err(self.fault(router, &problem, "give it fewer links or endpoints"));
        } else if endpoints < 2 {
            let problem = format!("the network has {endpoints} endpoints and needs at least 2");
            return Err(NetError::new(problem, "add endpoints or routers"));
        }
        let mut links = vec![Vec::new(); radices.len()];
        for Cable { ends, class, latency } in &self.cables {
            let ports = ends.map(|end| self.endpoints[end.index()] + links[end.index()].len());
            for (near, far) in [(0, 1), (1, 0)] {
                let (peer, peer_port) = (ends[far], Port::at(ports[far]));
                let link = Link { peer, peer_port, class: *class, latency: latency[near] };
                links[ends[near].index()].push(link);
            }
        }
        self.check_connected(&links)?;
        Ok(Network {
            first_endpoint: running_totals(self.endpoints.iter().copied()),
            first_link: running_totals(links.iter().map(Vec::len)),
            links: links.concat(),
            delays: Vec::new(),
            is_one_way: false,
            names: self.names,
        })
    }

    fn radices(&self) -> Result<Vec<usize>, NetError> {
        let mut radices = self.endpoints.clone();
        for &Cable { ends: [a, b], .. } in &self.cables {
            if a == b || a.max(b).index() >= radices.len() {
                let problem = format!("no link can join routers {a} and {b}");
                return Err(NetError::new(problem, "join two different routers that exist"));
            }
            for end in [a, b] {
                radices[end.index()] = radices[end.index()].saturating_add(1);
            }
        }
        Ok(radices)
    }

    fn check_connected(&self, links: &[Vec<Link>]) -> Result<(), NetError> {
        let (mut reached, mut pending) = (vec![false; links.len()], vec![0]);
        while let Some(router) = pending.pop() {
            if !std::mem::replace(&mut reached[router], true) {
                pending.extend(links[router].iter().map(|link| link.peer.index()));
            }
        }
        let Some(stranded) = reached.iter().position(|reached| !reached) else { return Ok(()) };
        let (first, cut_off) = (self.name(0), reached.iter().filter(|r| !**r).count());
        let problem = format!(
            "cannot reach router {first}: the network is disconnected, with {cut_off} of {} \
             routers cut off",
            links.len()
        );
        Err(self.fault(stranded, &problem, "add a link that joins the parts, or remove one part"))
    }

    fn name(&self, router: usize) -> String {
        self.names.routers.get(router).cloned().unwrap_or_else(|| router.to_string())
    }

    fn fault(&self, router: usize, problem: &str, fix: &str) -> NetError {
        let place = self.places.get(router).cloned().map_or(Place::Topology, Place::Text);
        NetError::new(format!("router {} {problem}", self.name(router)), fix).at(place)
    }
}

fn running_totals(counts: impl Iterator<Item = usize>) -> Vec<u32> {
    let totals = counts.scan(0, |total, count| {
        *total += count as u32;
        Some(*total)
    });
    [0].into_iter().chain(totals).collect()
}
