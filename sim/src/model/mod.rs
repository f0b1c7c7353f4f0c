//! The cycle-exact reference model, written from the rules in `docs/architecture.md`.
//!
//! It shares parameters, tables and wire formats with the hardware, and no logic. Where hardware has
//! pipeline registers, the model has a calendar of the cycle in which each flit or credit is seen.

mod adapter;
mod calendar;
mod flit;
mod loads;
mod queues;
mod router;
mod routing;
mod watchdog;
mod wires;
mod wiring;

pub(crate) use flit::Flit;
pub(crate) use wires::Wires;

use crate::engine::{Engine, LinkCounts, Pins};
use crate::payload::low_bits;
use adapter::{Egress, Ingress};
use calendar::Calendar;
use flit::Step;
use flitsmith_gen::internal::Hardware;
use flitsmith_gen::{Error, Fabric};
use flitsmith_hdl::{FabricParams, HINT_PERIOD, input_salt};
use flitsmith_net::{Port, RouterId};
use loads::{Hint, Loads};
use router::{Departure, Router};
use routing::{Arrival, Routing};
use std::ops::Range;
use wiring::{FarEnd, Place};

/// A shard is worth a thread from this many router ports on.
const PORTS_PER_SHARD: usize = 1_000;

/// Cycles from a grant until the flit is on the output link, and until its credit is on the input link.
const GRANT_TO_FLIT: u64 = 2;
const GRANT_TO_CREDIT: u64 = 1;

/// A router, and what routing needs to know of it.
struct Site {
    router: Router,
    seed: u64,
    endpoints: usize,
    /// Its ports, numbered through the shard.
    ports: Range<usize>,
}

/// The routers of one shard, with their endpoints' adapters.
pub(crate) struct Model<'a> {
    params: &'a FabricParams,
    routing: Routing<'a>,
    shard: u32,
    first_router: usize,
    endpoints: Range<usize>,
    sites: Vec<Site>,
    /// By port, as are the next two.
    far_ends: Vec<FarEnd>,
    randoms: Vec<u64>,
    /// Then by VC: the step of the frame that has begun to arrive.
    frames: Vec<Option<Step>>,
    loads: Loads,
    adapters: Vec<(Ingress, Egress, Place)>,
    flits: Calendar<(Place, Flit)>,
    credits: Calendar<(Place, u8)>,
    ingress_credits: Calendar<(u32, u8)>,
    hints: Calendar<(Place, u8, u8)>,
    counts: LinkCounts,
    /// The links cycle by cycle, kept only for lockstep.
    pub wires: Option<Wires>,
}

impl<'a> Model<'a> {
    /// The fabric, cut into at most `threads` shards.
    pub fn shards(fabric: &'a Fabric, threads: usize) -> Vec<Self> {
        let network = fabric.network();
        let ports = network.endpoint_count() + 2 * network.link_count();
        let shards = wiring::cut(fabric, (ports / PORTS_PER_SHARD).clamp(1, threads));
        (0..shards.len()).map(|shard| Self::new(fabric, &shards, shard)).collect()
    }

    fn new(fabric: &'a Fabric, shards: &[Range<usize>], shard: usize) -> Self {
        let (network, hardware) = (fabric.network(), fabric.hardware());
        let (params, routers) = (&hardware.fabric, shards[shard].clone().map(RouterId::at));
        let first_endpoint = network.endpoints(RouterId::at(shards[shard].start)).start;
        let (mut sites, mut far_ends, mut randoms) = (Vec::new(), Vec::new(), Vec::new());
        let (mut adapters, mut in_flight) = (Vec::new(), Vec::new());
        for id in routers {
            let (node, seed, first) = (hardware.node(id), Hardware::seed(id), far_ends.len());
            far_ends.extend(wiring::far_ends(fabric, shards, first_endpoint, id));
            randoms.extend((0..node.radix()).map(|port| (seed ^ input_salt(port)) | 1));
            in_flight.resize(first + node.endpoints, 0);
            in_flight.extend(node.links.iter().map(|link| link.in_flight()));
            for (port, endpoint) in network.endpoints(id).enumerate() {
                let slots = params.slots(node.endpoint_buffer_flits, false);
                let place = Place { router: sites.len() as u32, port: Port::at(port) };
                adapters.push((Ingress::new(endpoint as u32, slots), Egress::default(), place));
            }
            let (router, ports) = (Router::new(params, node), first..far_ends.len());
            sites.push(Site { router, seed, endpoints: node.endpoints, ports });
        }
        let latencies = hardware.kinds.iter().flat_map(|node| &node.links).map(|link| link.latency);
        let reach = latencies.max().unwrap_or(1) + GRANT_TO_FLIT as usize;
        Self {
            params,
            routing: Routing::new(fabric),
            shard: shard as u32,
            first_router: shards[shard].start,
            endpoints: first_endpoint..first_endpoint + adapters.len(),
            sites,
            frames: vec![None; far_ends.len() * params.vcs],
            counts: LinkCounts::new(far_ends.len()),
            far_ends,
            randoms,
            loads: Loads::new(&params.routing, in_flight.into_iter()),
            adapters,
            flits: Calendar::new(reach, shard, shards.len()),
            credits: Calendar::new(reach, shard, shards.len()),
            ingress_credits: Calendar::new(2, shard, 0),
            hints: Calendar::new(reach, shard, shards.len()),
            wires: None,
        }
    }

    /// The levels that a router reports on its links in the cycle of the last step.
    pub fn hints(&self, router: RouterId) -> impl Iterator<Item = u8> {
        self.sites[router.index()].ports.clone().map(|port| self.loads.reported(port))
    }

    /// Brings loads up to date, and passes on those that have changed since they were last sampled.
    fn update_loads(&mut self, now: u64) {
        self.loads.settle(now);
        for (place, far_port, level) in self.hints.take(now) {
            let port = self.sites[place.router as usize].ports.start + place.port.index();
            self.loads.hear(Hint { port: port as u32, far_port, level });
        }
        if self.params.routing.hint_ports() == 0 || now % HINT_PERIOD as u64 != 1 {
            return;
        }
        for site in &self.sites {
            for (index, port) in site.ports.clone().enumerate().skip(site.endpoints) {
                let Some(level) = self.loads.report(port) else { continue };
                for far_end in &self.far_ends[site.ports.clone()] {
                    let FarEnd::Router { place, latency, shard } = *far_end else { continue };
                    self.hints.post(
                        shard,
                        now + u64::from(latency) + 1,
                        (place, index as u8, level),
                    );
                }
            }
        }
    }

    /// Routes and stores the flits that were on the input links a cycle ago, and counts the credits.
    fn receive(&mut self, now: u64) {
        let counts_loads = self.params.routing.counts_loads();
        for (Place { router, port }, mut flit) in self.flits.take(now) {
            let site = &mut self.sites[router as usize];
            let input = site.ports.start + port.index();
            let frame = &mut self.frames[input * self.params.vcs + usize::from(flit.vc)];
            let step = frame.unwrap_or_else(|| {
                let is_link = port.index() >= site.endpoints;
                let at = Arrival {
                    router: RouterId::at(self.first_router + router as usize),
                    seed: site.seed,
                    is_from_endpoint: !is_link,
                    random: next_random(&mut self.randoms[input], self.params.xorshift(is_link)),
                    loads: &self.loads,
                    first_port: site.ports.start,
                };
                self.routing.step(&at, &mut flit)
            });
            *frame = (!flit.last).then_some(step);
            if counts_loads && step.port.index() >= site.endpoints {
                self.loads.change(now, site.ports.start + step.port.index(), 1);
            }
            site.router.store(port, flit, step);
        }
        for (Place { router, port }, vc) in self.credits.take(now) {
            let site = &mut self.sites[router as usize];
            site.router.refund(port, vc);
            if counts_loads && port.index() >= site.endpoints {
                self.loads.change(now, site.ports.start + port.index(), -1);
            }
        }
    }

    fn step_adapters(&mut self, now: u64, pins: &mut [Pins]) {
        for (endpoint, vc) in self.ingress_credits.take(now) {
            self.adapters[endpoint as usize].0.refund(vc);
        }
        for ((ingress, egress, place), pins) in self.adapters.iter_mut().zip(pins) {
            if let Some(flit) = ingress.step(pins, &self.routing) {
                self.flits.add(now + 1, (*place, flit));
            }
            if egress.step(now, pins) {
                self.credits.add(now + 2, (*place, 0));
            }
        }
    }

    /// Allocates each switch, and sends each granted flit on and its credit back.
    fn step_routers(&mut self, now: u64) {
        let (flit_cycle, credit_cycle) = (now + GRANT_TO_FLIT, now + GRANT_TO_CREDIT);
        for (index, Site { router, ports, .. }) in self.sites.iter_mut().enumerate() {
            router.step(now, |Departure { input, input_vc, output, flit }| {
                match self.far_ends[ports.start + output.index()] {
                    FarEnd::Endpoint(at) => {
                        self.counts.detours += u64::from(flit.leg != 0);
                        self.adapters[at as usize].1.store(flit_cycle + 1, flit);
                    }
                    FarEnd::Router { place, latency, shard } => {
                        self.counts.add(ports.start + output.index(), flit_cycle, flit.last);
                        self.flits.post(shard, flit_cycle + u64::from(latency), (place, flit));
                    }
                }
                match self.far_ends[ports.start + input.index()] {
                    FarEnd::Endpoint(at) => {
                        self.ingress_credits.add(credit_cycle + 1, (at, input_vc))
                    }
                    FarEnd::Router { place, latency, shard } => {
                        self.credits.post(
                            shard,
                            credit_cycle + u64::from(latency),
                            (place, input_vc),
                        );
                    }
                }
                if let Some(wires) = &mut self.wires {
                    wires.at(flit_cycle, RouterId::at(index), output).flit = Some(flit);
                    wires.at(credit_cycle, RouterId::at(index), input).credit = Some(input_vc);
                }
            });
        }
    }
}

/// Gives the state of one of Marsaglia's xorshift generators, and steps it.
fn next_random(state: &mut u64, (bits, [a, b, c]): (usize, [usize; 3])) -> u64 {
    let random = low_bits(*state, bits);
    let mixed = low_bits(random ^ random << a, bits);
    *state = (mixed ^ mixed >> b) ^ (mixed ^ mixed >> b) << c;
    random
}

impl Engine for Model<'_> {
    fn endpoints(&self) -> Range<usize> {
        self.endpoints.clone()
    }

    fn step(&mut self, now: u64, pins: &mut [Pins]) -> Result<(), Error> {
        self.update_loads(now);
        self.receive(now);
        self.step_adapters(now, pins);
        self.step_routers(now);
        Ok(())
    }

    fn counts(&mut self) -> &mut LinkCounts {
        &mut self.counts
    }

    fn lookahead(&self) -> u64 {
        let crossing = self.far_ends.iter().filter_map(|far| match far {
            FarEnd::Router { latency, shard, .. } if *shard != self.shard => Some(*latency),
            _ => None,
        });
        crossing.min().map_or(u64::MAX, |latency| u64::from(latency) + GRANT_TO_CREDIT)
    }

    fn exchange(shards: &mut [Self]) {
        let count = shards.len();
        for pair in (0..count).flat_map(|to| (0..count).map(move |from| [to, from])) {
            let Ok([to, from]) = shards.get_disjoint_mut(pair) else { continue };
            to.flits.collect(&mut from.flits);
            to.credits.collect(&mut from.credits);
            to.hints.collect(&mut from.hints);
        }
    }
}
