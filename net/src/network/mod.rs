//! Routers, their endpoints, and the links between them.

mod builder;
mod damage;
mod rails;
mod router_names;

pub use builder::NetworkBuilder;
pub use damage::{CableName, Island};
pub use rails::Rails;
pub use router_names::RouterNames;

use crate::{EndpointId, NetError, Port, PortSet, RouterId, limits};
use std::collections::BTreeMap;
use std::ops::Range;

/// What kind of cable a link is. A spec can set each class's latency and buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkClass {
    /// Any link that is not of another class.
    Local,
    /// Between the groups of a dragonfly, or the halves of a Slim Fly.
    Global,
}

/// A link, as seen from one of its two routers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// The router at the far end.
    pub peer: RouterId,
    /// The port that it has there.
    pub peer_port: Port,
    /// Its class.
    pub class: LinkClass,
    /// Cycles from here to the far end, if the topology sets them itself.
    pub latency: Option<u16>,
}

/// What an imported file calls things. Each is empty if it names none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub routers: Vec<String>,
    /// The routers' ids, if the file also has labels and the ids are not 0, 1, 2 and so on.
    pub ids: Vec<String>,
    pub endpoints: Vec<String>,
    pub ports: BTreeMap<(RouterId, Port), String>,
}

/// A connected network within the [`limits`].
#[derive(Clone, Debug)]
pub struct Network {
    /// By router, and one more for the total; so is `first_link`.
    first_endpoint: Vec<u32>,
    first_link: Vec<u32>,
    links: Vec<Link>,
    /// By channel; empty if each counts as one hop.
    delays: Vec<u32>,
    is_one_way: bool,
    names: Names,
}

impl Network {
    /// How many routers it has.
    pub fn router_count(&self) -> usize {
        self.first_link.len() - 1
    }

    /// How many endpoints it has.
    pub fn endpoint_count(&self) -> usize {
        self.first_endpoint[self.router_count()] as usize
    }

    /// How many router-to-router cables it has.
    pub fn link_count(&self) -> usize {
        self.links.len() / 2
    }

    /// The same with each link only from its lower router to its higher one. The first half of the endpoints
    /// then sends, and the second receives.
    pub(crate) fn one_way(self) -> Self {
        Self { is_one_way: true, ..self }
    }

    /// Whether each link leads only from its lower router to its higher one.
    pub fn is_one_way(&self) -> bool {
        self.is_one_way
    }

    /// Its endpoints; with one-way links, its inputs, which are as many as its outputs.
    pub fn terminal_count(&self) -> usize {
        self.endpoint_count() >> usize::from(self.is_one_way)
    }

    /// Whether a router has endpoints that can send.
    pub fn sends(&self, router: RouterId) -> bool {
        !self.endpoints(router).is_empty() && self.endpoints(router).start < self.terminal_count()
    }

    /// Whether it has some that can receive.
    pub fn receives(&self, router: RouterId) -> bool {
        !(self.endpoints(router).is_empty() || self.is_one_way && self.sends(router))
    }

    /// Whether packets may go from a router to a neighbour.
    pub(crate) fn leads(&self, from: RouterId, to: RouterId) -> bool {
        !self.is_one_way || from < to
    }

    /// Its routers, in order.
    pub fn routers(&self) -> impl DoubleEndedIterator<Item = RouterId> + Clone + use<> {
        (0..self.router_count()).map(RouterId::at)
    }

    /// The numbers of a router's endpoints, which have its first ports.
    pub fn endpoints(&self, router: RouterId) -> Range<usize> {
        self.first_endpoint[router.index()] as usize
            ..self.first_endpoint[router.index() + 1] as usize
    }

    /// The router that an endpoint is on.
    pub fn router_of(&self, endpoint: EndpointId) -> RouterId {
        RouterId::at(self.first_endpoint.partition_point(|&first| first <= endpoint.0) - 1)
    }

    /// A router's links, with their ports.
    pub fn links(&self, router: RouterId) -> impl ExactSizeIterator<Item = (Port, &Link)> + Clone {
        let first = self.endpoints(router).len();
        let links = self.links[self.channels(router)].iter().enumerate();
        links.map(move |(index, link)| (Port::at(first + index), link))
    }

    /// The link at a port, unless that is an endpoint's or the router has no such port.
    pub fn link(&self, router: RouterId, port: Port) -> Option<&Link> {
        let index = port.index().checked_sub(self.endpoints(router).len())?;
        self.links[self.channels(router)].get(index)
    }

    /// The ports of `router` whose links go to `peer`.
    pub fn ports_to(&self, router: RouterId, peer: RouterId) -> PortSet {
        self.links(router).filter(|(_, link)| link.peer == peer).map(|(port, _)| port).collect()
    }

    /// How many ports a router has in use.
    pub fn radix(&self, router: RouterId) -> usize {
        self.endpoints(router).len() + self.channels(router).len()
    }

    /// The largest radix.
    pub fn max_radix(&self) -> usize {
        self.routers().map(|router| self.radix(router)).max().unwrap_or(0)
    }

    /// What an imported file calls a router.
    pub fn router_name(&self, router: RouterId) -> Option<&str> {
        self.names.routers.get(router.index()).map(String::as_str)
    }

    /// What an imported file calls an endpoint.
    pub fn endpoint_name(&self, endpoint: EndpointId) -> Option<&str> {
        self.names
            .endpoints
            .get(endpoint.index())
            .map(String::as_str)
            .filter(|name| !name.is_empty())
    }

    /// What an imported file calls a port.
    pub fn port_name(&self, router: RouterId, port: Port) -> Option<&str> {
        self.names.ports.get(&(router, port)).map(String::as_str)
    }

    pub(crate) fn names(&self) -> &Names {
        &self.names
    }

    /// The routers that have endpoints.
    pub fn edge_routers(&self) -> Vec<RouterId> {
        self.routers().filter(|&router| !self.endpoints(router).is_empty()).collect()
    }

    /// Each cable once, from its lower router.
    pub fn cables(&self) -> impl Iterator<Item = (RouterId, Port, &Link)> {
        let from = move |router| {
            self.links(router)
                .filter(move |(_, link)| link.peer > router)
                .map(move |(port, link)| (router, port, link))
        };
        self.routers().flat_map(from)
    }

    /// The same routers and links, with so many endpoints on each.
    pub fn with_endpoints(&self, counts: Vec<usize>) -> Result<Self, NetError> {
        let mut builder = NetworkBuilder::new(counts);
        builder.names.routers = self.names.routers.clone();
        builder.names.ids = self.names.ids.clone();
        for (router, &count) in self.routers().zip(&builder.endpoints) {
            let old = self.endpoints(router);
            let name = |index| {
                old.clone()
                    .nth(index)
                    .and_then(|id| self.names.endpoints.get(id))
                    .cloned()
                    .unwrap_or_default()
            };
            builder.names.endpoints.extend((0..count).map(name));
            let kept = (0..old.len().min(count))
                .map(|port| (port, port))
                .chain((old.len()..self.radix(router)).zip(count..limits::RADIX));
            builder.names.ports.extend(kept.filter_map(|(old, new)| {
                Some(((router, Port::at(new)), self.port_name(router, Port::at(old))?.into()))
            }));
        }
        for (router, _, link) in self.cables() {
            builder.cable([router, link.peer], link.class, self.latencies(link));
        }
        builder.build()
    }

    /// The latencies that a link has of its own: onwards, and back.
    pub fn latencies(&self, link: &Link) -> [Option<u16>; 2] {
        [link.latency, self.link(link.peer, link.peer_port).and_then(|back| back.latency)]
    }

    /// The same network, whose shortest paths are those of least total `delay`, which is at least 1.
    pub fn with_delays(self, delay: impl Fn(&Link) -> u32) -> Self {
        Self { delays: self.links.iter().map(|link| delay(link).max(1)).collect(), ..self }
    }

    /// What a channel adds to the length of a path.
    pub(crate) fn delay(&self, channel: usize) -> u32 {
        self.delays.get(channel).copied().unwrap_or(1)
    }

    pub(crate) fn has_delays(&self) -> bool {
        !self.delays.is_empty()
    }

    /// A channel is one direction of a link. These are the numbers of those that leave `router`.
    pub(crate) fn channels(&self, router: RouterId) -> Range<usize> {
        self.first_link[router.index()] as usize..self.first_link[router.index() + 1] as usize
    }

    pub(crate) fn channel(&self, router: RouterId, port: Port) -> usize {
        self.channels(router).start + port.index() - self.endpoints(router).len()
    }

    /// Each channel's link.
    pub(crate) fn channel_links(&self) -> &[Link] {
        &self.links
    }

    pub(crate) fn neighbours(&self, router: RouterId) -> impl Iterator<Item = RouterId> {
        self.links[self.channels(router)].iter().map(|link| link.peer)
    }
}
