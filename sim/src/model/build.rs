//! Sets a shard up, and resets its routers.

use super::cables::Cable;
use super::calendar::Calendar;
use super::endpoint::Endpoint;
use super::loads::Loads;
use super::management::Registers;

use super::routing::Routing;
use super::table::Table;
use super::wiring::{FarEnd, Place};
use super::{Model, Node, Totals, collective, interfaces, multicast, wiring};
use crate::engine::monitor::{Monitor, ports};
use crate::engine::payload::Payload;
use flitsmith_formats::input_salt;
use flitsmith_gen::Fabric;
use flitsmith_gen::elaborate::Hardware;
use flitsmith_net::{Port, RouterId};
use std::ops::Range;

/// A shard is worth a thread from this many router ports on.
const PORTS_PER_SHARD: usize = 1_000;

/// Shards that can run for this many cycles on their own are made this small, in ports, whatever the
/// threads, so that each stays in the processor's cache for that time.
const LONG_STRIDE: usize = 32;
const CACHED_PORTS: usize = 250;
const MOST_CACHED_SHARDS: usize = 64;

/// Replaces an item, or adds it if it is the next.
pub(super) fn put<T>(items: &mut Vec<T>, index: usize, item: T) {
    match items.get_mut(index) {
        Some(old) => *old = item,
        None => items.push(item),
    }
}

impl<'a> Model<'a> {
    /// The fabric, cut into shards for so many threads; without any, it stays whole. With `runs_ahead`,
    /// each shard will run alone for as long as its links allow.
    pub fn shards(fabric: &'a Fabric, threads: Option<usize>, runs_ahead: bool) -> Vec<Self> {
        // Routing that sees every queue needs them all in one place.
        let (network, threads) = (fabric.network(), threads.filter(|_| !fabric.sees_every_queue()));
        let ports = network.endpoint_count() + 2 * network.link_count();
        let small = threads.filter(|_| runs_ahead).map(|threads| {
            wiring::cut(fabric, (ports / CACHED_PORTS).clamp(1, MOST_CACHED_SHARDS.max(threads)))
        });
        let is_long = |shards: &Vec<Range<usize>>| {
            let shard =
                |router: RouterId| shards.partition_point(|shard| shard.end <= router.index());
            let mut crossing =
                network.cables().filter(|(router, _, link)| shard(*router) != shard(link.peer));
            crossing.all(|(router, port, _)| {
                fabric.hardware().link(router, port).latency >= LONG_STRIDE
            })
        };
        let shards = small.filter(is_long).unwrap_or_else(|| {
            wiring::cut(fabric, (ports / PORTS_PER_SHARD).clamp(1, threads.unwrap_or(1)))
        });
        Self::of_routers(fabric, &shards)
    }

    /// A shard for each run of routers.
    pub fn of_routers(fabric: &'a Fabric, shards: &[Range<usize>]) -> Vec<Self> {
        let network = fabric.network();
        let first =
            |next: &mut usize, router| Some(std::mem::replace(next, *next + network.radix(router)));
        let firsts = Vec::from_iter(network.routers().scan(0, first));
        (0..shards.len()).map(|shard| Self::new(fabric, (shards, &firsts), shard)).collect()
    }

    fn new(
        fabric: &'a Fabric,
        (shards, firsts): (&[Range<usize>], &[usize]),
        shard: usize,
    ) -> Self {
        let (network, hardware) = (fabric.network(), fabric.hardware());
        let (params, routers) = (&hardware.fabric, shards[shard].clone().map(RouterId::at));
        let first_endpoint = network.endpoints(RouterId::at(shards[shard].start)).start;
        let far_ends = routers
            .clone()
            .flat_map(|id| wiring::far_ends(fabric, (shards, firsts), first_endpoint, id));
        let first_router = shards[shard].start as u32;
        let place = |(at, (router, port)): (u32, (RouterId, Port))| Place {
            router: router.0 - first_router,
            port,
            at,
        };
        let places = Vec::from_iter((0..).zip(ports(network, routers.clone())).map(place));
        let (far_ends, cables) =
            with_layers(fabric, first_router, places.iter().copied().zip(far_ends));
        let latencies = hardware.kinds.iter().flat_map(|node| &node.links).map(|link| link.latency);
        let reach = latencies.max().unwrap_or(1) + params.router_cycles().max(2);
        let mut model = Self {
            fabric,
            params,
            routing: Routing::new(fabric),
            shard: shard as u32,
            first_router: shards[shard].start,
            first_port: firsts[shards[shard].start],
            interfaces: interfaces::all(params).into(),
            first_endpoint,
            nodes: Vec::new(),
            routers: Default::default(),
            cells: Default::default(),
            places,
            route_cuts: [false, true].map(|is_link| params.route_cuts(is_link) as u8),
            randoms: vec![0; far_ends.len()],
            choosers: Vec::new(),
            frames: vec![Default::default(); far_ends.len() * params.vcs],
            loads: Loads::new(&params.routing, far_ends.len()),
            engines: Vec::new(),
            multicast: Vec::new(),
            copy_credits: Calendar::new(2, shard, 0),
            freed: vec![Totals::default(); if params.trees() > 0 { far_ends.len() } else { 0 }],
            totals: Calendar::new(reach, shard, shards.len()),
            far_ends,
            adapters: Vec::new(),
            counts_loads: params.routing.counts_loads(),
            cables,
            words: Calendar::new(reach, shard, shards.len()),
            chain_input: None,
            has_mail: false,
            bridge: Default::default(),
            flits: Calendar::new(reach, shard, shards.len()),
            credits: Calendar::new(reach, shard, shards.len()),
            routed: Calendar::new(2, shard, 0),
            arriving: Calendar::new(reach, shard, 0),
            egress_credits: Calendar::new(2, shard, 0),
            ingress_credits: Calendar::new(2, shard, 0),
            hints: Calendar::new(reach, shard, shards.len()),
            deaths: Calendar::new(3, shard, 0),
            events: Calendar::new(4, shard, 0),
            monitor: Monitor::new(fabric, shards[shard].clone()),
            injector: None,
            payload: Payload::of(params),
            wires: None,
        };
        routers.for_each(|router| model.start(router, 0));
        model
    }

    /// Resets one node, whose links all have retry, at the end of the cycle `now`.
    pub(super) fn reset(&mut self, id: RouterId, now: u64) {
        let index = id.index().wrapping_sub(self.first_router);
        let Some(adapters) = self.nodes.get(index).map(|node| node.adapters.clone()) else {
            return;
        };
        let router = index as u32;
        let is_other = |port: &u32| self.places[*port as usize].router != router;
        let mut spares = |input: &u32, cell: &u32| {
            if !is_other(input) {
                self.cells.release(*cell);
            }
            is_other(input)
        };
        self.arriving.retain(|(input, cell)| spares(input, cell));
        self.routed.retain(|(input, cell, _)| spares(input, cell));
        self.flits.retain(|(input, _)| is_other(input));
        self.credits.retain(|(output, _)| is_other(output));
        self.egress_credits.retain(|(output, _)| is_other(output));
        self.copy_credits.retain(|(output, _)| is_other(output));
        self.hints.retain(|(place, ..)| place.router != router);
        self.totals.retain(|(place, _)| place.router != router);
        self.deaths.retain(|(place, _)| place.router != router);
        self.events.retain(|(at, _)| *at != router);
        self.ingress_credits.retain(|(at, _)| !adapters.contains(&(*at as usize)));
        self.start(id, now + 1);
    }

    /// Gives a node the state that it has after a reset.
    fn start(&mut self, id: RouterId, first_cycle: u64) {
        let (fabric, params, index) = (self.fabric, self.params, id.index() - self.first_router);
        let (kind, seed, endpoints) =
            (fabric.hardware().node(id), Hardware::seed(id), fabric.network().endpoints(id));
        let first = index.checked_sub(1).map_or(0, |before| self.nodes[before].ports.end);
        for (port, at) in (first..first + kind.radix()).enumerate() {
            let place = self.places[at];
            let link = port.checked_sub(kind.endpoints).map(|link| kind.links[link]);
            self.randoms[at] = (seed ^ input_salt(port)) | 1;
            self.frames[at * params.vcs..][..params.vcs].fill(Default::default());
            self.loads.reset(at, link.map_or(0, |link| link.in_flight()));
            match (self.far_ends[at], link.and_then(|link| link.layer(params))) {
                (FarEnd::Endpoint(adapter), _) => {
                    let endpoint = Endpoint::new(
                        params,
                        (endpoints.start + port) as u32,
                        place,
                        kind,
                        first_cycle,
                    );
                    put(&mut self.adapters, adapter as usize, endpoint);
                    if params.routing.layers.is_some() {
                        put(&mut self.choosers, adapter as usize, Default::default());
                    }
                }
                (FarEnd::Layer { cable }, Some(sizes)) => {
                    let cable = &mut self.cables[cable as usize];
                    let old = std::mem::replace(cable, Cable::new(place, cable.far, params, sizes));
                    cable.shown = old.shown;
                }
                _ => {}
            }
        }
        self.routers.start((params, kind), first, first_cycle, &mut self.cells);
        let node = Node {
            seed,
            first_cycle,
            ports: first..first + kind.radix(),
            adapters: endpoints.start - self.first_endpoint..endpoints.end - self.first_endpoint,
            bias: params.routing.weighing().map_or(0, |weighing| weighing.bias as u32),
            table: params.has_writable_tables().then(|| Box::new(Table::new(fabric, id))),
            registers: params
                .management
                .map(|sizes| Registers::new(&sizes, kind.endpoints * params.router.message_classes))
                .unwrap_or_default(),
            hints: (params.hint_bits() > 0).then(|| vec![0; kind.radix()].into()),
        };
        put(&mut self.nodes, index, node);
        if let Some(sizes) = &params.multicast {
            put(&mut self.multicast, index, multicast::Engine::new(fabric, sizes, id, first_cycle));
        }
        if let Some(sizes) = params.collective {
            put(&mut self.engines, index, collective::Engine::new(fabric, sizes, id));
        }
    }
}

/// `far_ends`, with a link layer in place of each link that has retry, and those layers.
fn with_layers(
    fabric: &Fabric,
    first_router: u32,
    far_ends: impl Iterator<Item = (Place, FarEnd)>,
) -> (Vec<FarEnd>, Vec<Cable>) {
    let (hardware, mut cables) = (fabric.hardware(), Vec::new());
    let ends = far_ends.map(|(own, plain)| {
        let FarEnd::Router { place, latency, shard } = plain else { return plain };
        let link = hardware.link(RouterId(first_router + own.router), own.port);
        let Some(sizes) = link.layer(&hardware.fabric) else { return plain };
        cables.push(Cable::new(own, (place, shard, latency), &hardware.fabric, sizes));
        FarEnd::Layer { cable: cables.len() as u32 - 1 }
    });
    (ends.collect(), cables)
}
