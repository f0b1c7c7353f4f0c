//! The cycle-exact reference model, written from the rules in `docs/architecture.md`.
//!
//! It shares parameters, tables and wire formats with the hardware, and no logic. Where hardware has
//! pipeline registers, the model has a calendar of the cycle in which each flit or credit is seen.

mod adapter;
mod calendar;
mod flit;
mod router;
mod routing;
mod watchdog;
mod wires;

pub(crate) use flit::Flit;
pub(crate) use wires::Wires;

use crate::engine::{Engine, LinkCounts, Pins};
use adapter::{Egress, Ingress};
use calendar::{Calendar, Event, Place};
use flitsmith_gen::{Error, Fabric};
use flitsmith_net::{Port, RouterId};
use router::{Departure, Router};
use routing::Routing;
use std::ops::Range;

/// A shard is worth a thread from this many router ports on.
const PORTS_PER_SHARD: usize = 1_000;

/// Cycles from a grant until the flit is on the output link, and until its credit is on the input link.
const GRANT_TO_FLIT: u64 = 2;
const GRANT_TO_CREDIT: u64 = 1;

/// What a router's port is wired to.
#[derive(Clone, Copy)]
enum FarEnd {
    /// By its index in the shard.
    Endpoint(u32),
    Router {
        place: Place,
        latency: u64,
        shard: u32,
    },
}

/// The routers of one shard, with their endpoints' adapters.
pub(crate) struct Model<'a> {
    routing: Routing<'a>,
    shard: u32,
    first_router: usize,
    endpoints: Range<usize>,
    routers: Vec<Router>,
    /// By router and port.
    far_ends: Vec<Vec<FarEnd>>,
    adapters: Vec<(Ingress, Egress, Place)>,
    calendar: Calendar,
    /// By shard: events for it, with their cycles.
    outboxes: Vec<Vec<(u64, Event)>>,
    departures: Vec<Departure>,
    counts: LinkCounts,
    /// The links cycle by cycle, kept only for lockstep.
    pub wires: Option<Wires>,
}

impl<'a> Model<'a> {
    /// The fabric, cut into at most `threads` shards.
    pub fn shards(fabric: &'a Fabric, threads: usize) -> Vec<Self> {
        let network = fabric.network();
        let ports = network.endpoint_count() + 2 * network.link_count();
        Self::cut(fabric, (ports / PORTS_PER_SHARD).clamp(1, threads))
    }

    /// Cuts along the top digit of the routers' numbers, where the links are fewest or longest.
    pub fn cut(fabric: &'a Fabric, count: usize) -> Vec<Self> {
        let routers = fabric.network().router_count();
        let strides = fabric.tables().levels().iter().map(|level| level.stride);
        let unit = strides.filter(|stride| routers / stride >= count).max().unwrap_or(1);
        let count = count.min(routers);
        let mut edges: Vec<_> = (0..count).map(|k| routers / unit * k / count * unit).collect();
        edges.push(routers);
        (0..count).map(|shard| Self::new(fabric, &edges, shard)).collect()
    }

    fn new(fabric: &'a Fabric, edges: &[usize], shard: usize) -> Self {
        let (network, hardware) = (fabric.network(), fabric.hardware());
        let routers = || (edges[shard]..edges[shard + 1]).map(RouterId::at);
        let first_endpoint = network.endpoints(RouterId::at(edges[shard])).start;
        let far_ends = |router| {
            let endpoints = network.endpoints(router);
            let endpoints = endpoints.map(|id| FarEnd::Endpoint((id - first_endpoint) as u32));
            let links = network.links(router).map(|(_, link)| {
                let peer = hardware.node(link.peer);
                FarEnd::Router {
                    place: Place { router: link.peer, port: link.peer_port },
                    latency: peer.links[link.peer_port.index() - peer.endpoints].latency as u64,
                    shard: edges.partition_point(|&edge| edge <= link.peer.index()) as u32 - 1,
                }
            });
            endpoints.chain(links).collect()
        };
        let adapters = routers().flat_map(|router| {
            network.endpoints(router).enumerate().map(move |(port, id)| {
                let depth = hardware.node(router).endpoint_buffer_flits;
                let ingress = Ingress::new(id as u32, hardware.fabric.vcs, depth);
                (ingress, Egress::default(), Place { router, port: Port::at(port) })
            })
        });
        let adapters: Vec<_> = adapters.collect();
        let latencies = hardware.kinds.iter().flat_map(|node| &node.links).map(|link| link.latency);
        Self {
            routing: Routing::new(fabric),
            shard: shard as u32,
            first_router: edges[shard],
            endpoints: first_endpoint..first_endpoint + adapters.len(),
            routers: routers().map(|id| Router::new(&hardware.fabric, hardware.node(id))).collect(),
            far_ends: routers().map(far_ends).collect(),
            adapters,
            calendar: Calendar::new(latencies.max().unwrap_or(1) + GRANT_TO_FLIT as usize),
            outboxes: vec![Vec::new(); edges.len() - 1],
            departures: Vec::new(),
            counts: LinkCounts::default(),
            wires: None,
        }
    }

    fn deliver_events(&mut self, now: u64) {
        for event in self.calendar.take(now) {
            match event {
                Event::Flit(Place { router, port }, flit) => {
                    let step = self.routing.step(router, &flit);
                    self.routers[router.index() - self.first_router].store(port, flit, step);
                }
                Event::Credit(Place { router, port }, vc) => {
                    self.routers[router.index() - self.first_router].refund(port, vc);
                }
                Event::IngressCredit(endpoint, vc) => self.adapters[endpoint as usize].0.refund(vc),
            }
        }
    }

    fn step_adapters(&mut self, now: u64, pins: &mut [Pins]) {
        for ((ingress, egress, place), pins) in self.adapters.iter_mut().zip(pins) {
            if let Some(flit) = ingress.step(pins, &self.routing) {
                self.calendar.add(now + 1, Event::Flit(*place, flit));
            }
            if egress.step(now, pins) {
                self.calendar.add(now + 2, Event::Credit(*place, 0));
            }
        }
    }

    /// Sends a granted flit on, and its credit back.
    fn depart(&mut self, now: u64, index: usize, departure: Departure) {
        let Departure { input, input_vc, output, flit } = departure;
        let (flit_cycle, credit_cycle) = (now + GRANT_TO_FLIT, now + GRANT_TO_CREDIT);
        match self.far_ends[index][output.index()] {
            FarEnd::Endpoint(at) => self.adapters[at as usize].1.store(flit_cycle + 1, flit),
            FarEnd::Router { place, latency, shard } => {
                self.counts.tails += u64::from(flit.last);
                self.post(shard, flit_cycle + latency, Event::Flit(place, flit));
            }
        }
        match self.far_ends[index][input.index()] {
            FarEnd::Endpoint(at) => {
                self.calendar.add(credit_cycle + 1, Event::IngressCredit(at, input_vc));
            }
            FarEnd::Router { place, latency, shard } => {
                self.post(shard, credit_cycle + latency, Event::Credit(place, input_vc));
            }
        }
        if let Some(wires) = &mut self.wires {
            let router = RouterId::at(self.first_router + index);
            wires.at(flit_cycle, router, output).flit = Some(flit);
            wires.at(credit_cycle, router, input).credit = Some(input_vc);
        }
    }

    fn post(&mut self, shard: u32, cycle: u64, event: Event) {
        match shard == self.shard {
            true => self.calendar.add(cycle, event),
            false => self.outboxes[shard as usize].push((cycle, event)),
        }
    }
}

impl Engine for Model<'_> {
    fn endpoints(&self) -> Range<usize> {
        self.endpoints.clone()
    }

    fn step(&mut self, now: u64, pins: &mut [Pins]) -> Result<(), Error> {
        self.deliver_events(now);
        self.step_adapters(now, pins);
        let mut departures = std::mem::take(&mut self.departures);
        for index in 0..self.routers.len() {
            self.routers[index].step(now, &mut departures);
            departures.drain(..).for_each(|departure| self.depart(now, index, departure));
        }
        self.departures = departures;
        Ok(())
    }

    fn take_counts(&mut self) -> LinkCounts {
        std::mem::take(&mut self.counts)
    }

    fn lookahead(&self) -> u64 {
        let crossing = self.far_ends.iter().flatten().filter_map(|far| match far {
            FarEnd::Router { latency, shard, .. } if *shard != self.shard => Some(*latency),
            _ => None,
        });
        crossing.min().map_or(u64::MAX, |latency| latency + GRANT_TO_CREDIT)
    }

    fn exchange(shards: &mut [Self]) {
        let count = shards.len();
        for (from, to) in (0..count).flat_map(|from| (0..count).map(move |to| (from, to))) {
            let mut events = std::mem::take(&mut shards[from].outboxes[to]);
            events.drain(..).for_each(|(cycle, event)| shards[to].calendar.add(cycle, event));
            shards[from].outboxes[to] = events;
        }
    }
}
