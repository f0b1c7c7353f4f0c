//! The cycle-exact reference model.
//!
//! It shares parameters, tables and wire formats with the hardware, and no logic. Where hardware has
//! pipeline registers, the model has a calendar of the cycle in which each flit or credit is seen.

mod adapter;
mod arrivals;
mod bridge;
mod build;
pub(crate) mod bus;
mod cables;
mod calendar;
mod cells;
mod classes;
mod collective;
mod congestion;
mod crossing;
mod departures;
mod drain;
mod edge;
mod endpoint;
mod flit;
mod interfaces;
mod layers;
mod link;
mod link_word;
mod loads;
mod management;
mod multicast;
mod packets;
mod periods;

pub(crate) mod rdma;
mod router;
mod routing;
mod stalls;
mod table;

mod upsets;
mod wide_beat;
mod wires;
mod wiring;

pub(crate) use collective::{Term, Totals};
pub(crate) use flit::Flit;
pub(crate) use link_word::{Arrival, Completes, LinkWord, Symbol};
pub(crate) use wires::Wires;

use crate::engine::Pins;
use crate::engine::injector::Injector;
use crate::engine::monitor::Monitor;
use crate::engine::payload::Payload;
use crate::engine::{Engine, StreamPins};
use arrivals::Route;
use bridge::Bridge;
use cables::Cable;
use calendar::Calendar;
use cells::Cells;
pub(crate) use edge::{Edge, StageModel, renumbered};
use endpoint::Endpoint;
use flitsmith_base::Error;
use flitsmith_formats::FabricParams;

use flitsmith_gen::Fabric;
use flitsmith_net::{Port, RouterId};
use interfaces::Interface;
use loads::Loads;
use management::Registers;
use management::Stage;
use router::Routers;
use routing::Routing;
use std::ops::Range;
use std::sync::Arc;
use table::Table;
pub(crate) use wide_beat::WideBeat;
use wiring::{FarEnd, Place};

/// Cycles from a grant until its credit is on the input link.
const GRANT_TO_CREDIT: u64 = 1;

/// What a node has once, beside its router.
struct Node {
    seed: u64,
    /// The first after its reset.
    first_cycle: u64,
    /// Its ports and its endpoints' adapters, numbered through the shard.
    ports: Range<usize>,
    adapters: Range<usize>,
    bias: u32,
    table: Option<Box<Table>>,
    registers: Registers,
    /// What its link layers report.
    hints: Option<Arc<[u8]>>,
}

/// The routers of one shard, with their endpoints' adapters.
pub(crate) struct Model<'a> {
    fabric: &'a Fabric,
    params: &'a FabricParams,
    routing: Routing<'a>,
    shard: u32,
    first_router: usize,
    first_endpoint: usize,
    /// Its first port's number among all the fabric's.
    first_port: usize,
    interfaces: Arc<[&'static dyn Interface]>,
    nodes: Vec<Node>,
    routers: Routers,
    cells: Cells,
    /// By port, as are the next three.
    places: Vec<Place>,
    far_ends: Vec<FarEnd>,
    randoms: Vec<u64>,
    /// By endpoint, if there are path layers.
    choosers: Vec<layers::Chooser>,
    /// Then by VC: the route of the last frame that has begun to arrive.
    frames: Vec<Route>,
    loads: Loads,
    adapters: Vec<Endpoint>,
    /// Worked out once, as each flit needs them. The cuts are for an endpoint's input, and for a link's.
    counts_loads: bool,
    route_cuts: [u8; 2],
    cables: Vec<Cable>,
    /// Link words, each with the cycle in which it was on its cable.
    words: Calendar<(Place, u64, Arrival)>,
    /// By router, if there are trees; then also the totals that each port last sent, and those on their way.
    engines: Vec<collective::Engine>,
    freed: Vec<Totals>,
    totals: Calendar<(Place, Totals)>,
    /// By router, if there are groups; and the credits for them from an endpoint's port, each with its class.
    multicast: Vec<multicast::Engine>,
    copy_credits: Calendar<(u32, u8)>,
    bridge: Bridge,
    /// The last stage of the management chain in the shard before it, if there are several.
    chain_input: Option<Stage>,
    /// Each with its input: flits that have a cell, and flits that have none yet.
    arriving: Calendar<(u32, u32)>,
    flits: Calendar<(u32, Flit)>,
    /// Cells between the cuts of their routing.
    routed: Calendar<(u32, u32, Route)>,
    /// For an output with a link, for one with an endpoint, and for an endpoint.
    credits: Calendar<(u32, u8)>,
    egress_credits: Calendar<(u32, u8)>,
    ingress_credits: Calendar<(u32, u8)>,
    /// A neighbour's port, and its level.
    hints: Calendar<(Place, u8, u8)>,
    /// Whether a port's link is now dead.
    deaths: Calendar<(Place, bool)>,
    /// A router, and the word of one of its counters.
    events: Calendar<(u32, usize)>,
    /// Its calendars have collected from other shards.
    has_mail: bool,
    monitor: Monitor,
    injector: Option<Injector>,
    payload: Payload,
    /// The links without retry cycle by cycle, kept only for lockstep.
    pub wires: Option<Wires>,
}

impl Model<'_> {
    /// The levels that a router reported in the cycle of the last step.
    pub fn hints(&self, router: RouterId) -> impl Iterator<Item = u8> {
        self.nodes[router.index()].ports.clone().map(|port| self.loads.reported(port))
    }

    /// Whether a CRC has missed an error that it cannot follow.
    pub fn has_lost_track(&self) -> bool {
        self.monitor.counts.unfollowed.is_some()
    }

    fn router_id(&self, index: usize) -> RouterId {
        RouterId::at(self.first_router + index)
    }

    /// What left a port with a link layer in the cycle of the last step.
    pub fn link_word(&self, router: RouterId, port: Port) -> &Arrival {
        let far_end = self.far_ends[self.nodes[router.index()].ports.start + port.index()];
        let FarEnd::Layer { cable } = far_end else { return &Arrival::Nothing };
        &self.cables[cable as usize].shown
    }

    #[inline(never)]
    fn step_adapters(&mut self, now: u64, pins: &mut [StreamPins]) {
        for (endpoint, pins) in
            self.adapters.iter_mut().zip(pins.chunks_exact_mut(self.params.router.message_classes))
        {
            let port = endpoint.place.at;
            endpoint.step(
                now,
                pins,
                &self.routing,
                |flit, vc| {
                    let (cell, own) = self.cells.take();
                    (*own, own.vc) = (flit.clone(), vc);
                    self.arriving.add(now + 1, (port, cell));
                },
                |class, is_copy| match is_copy {
                    true => self.copy_credits.add(now + 2, (port, class)),
                    false => self.egress_credits.add(now + 2, (port, class)),
                },
            );
        }
    }
}

impl Engine for Model<'_> {
    fn endpoints(&self) -> Range<usize> {
        self.first_endpoint..self.first_endpoint + self.adapters.len()
    }

    fn step(&mut self, now: u64, pins: &mut Pins) -> Result<(), Error> {
        if std::mem::take(&mut self.has_mail) {
            self.flits.file();
            self.credits.file();
            self.hints.file();
            self.totals.file();
            self.words.file();
        }
        self.update_loads(now);
        self.receive(now);
        let interfaces = Arc::clone(&self.interfaces);
        interfaces.iter().for_each(|interface| interface.receive(self, now));
        interfaces.iter().for_each(|interface| interface.step(self, now, pins));
        self.step_routers(now);
        self.step_cables(now);
        let resets: Vec<_> =
            self.injector.iter().flat_map(|injector| injector.resets(now)).collect();
        resets.into_iter().for_each(|router| self.reset(router, now));
        self.launch_words(now + 1);
        Ok(())
    }

    fn monitor(&mut self) -> &mut Monitor {
        &mut self.monitor
    }

    fn arm(&mut self, injector: Injector) {
        self.injector = Some(injector);
        self.launch_words(0);
    }

    fn is_settled(&self) -> Option<bool> {
        Some(!(0..self.nodes.len()).any(|index| self.is_busy(index)))
    }

    fn queued(&self) -> Option<Vec<u32>> {
        Some(self.routers.queued(&self.cells))
    }

    fn lookahead(&self) -> u64 {
        let crossing = self.far_ends.iter().filter_map(|far| match far {
            FarEnd::Router { latency, shard, .. } if *shard != self.shard => Some(*latency),
            _ => None,
        });
        // What the engines send leaves in the cycle of their step, and a router's flit in the next.
        let leaves =
            if self.engines.is_empty() && self.multicast.is_empty() { GRANT_TO_CREDIT } else { 0 };
        let bypass = u64::from(self.params.router.pipeline.has_bypass);
        let plain = crossing.map(|latency| (u64::from(latency) + leaves - bypass).max(1));
        let layers = self.cables.iter().filter(|cable| cable.far.1 != self.shard);
        plain.chain(layers.map(|cable| cable.far.2.into())).min().unwrap_or(u64::MAX)
    }

    fn exchange(shards: &mut [Self]) {
        let count = shards.len();
        for pair in (0..count).flat_map(|to| (0..count).map(move |from| [to, from])) {
            let Ok([to, from]) = shards.get_disjoint_mut(pair) else { continue };
            to.has_mail = true;
            to.flits.collect(&mut from.flits);
            to.credits.collect(&mut from.credits);
            to.hints.collect(&mut from.hints);
            to.totals.collect(&mut from.totals);
            to.words.collect(&mut from.words);
            if pair[0] == (pair[1] + 1) % count {
                to.chain_input = Some(from.chain_output());
            }
        }
    }
}
