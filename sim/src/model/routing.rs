//! Addresses, hashes, and the choice of a frame's next hop.

use super::flit::{Flit, Step};
use super::loads::Loads;
use super::table::Table;
use flitsmith_formats::{
    COARSE_LOAD_BITS, DRAW_BITS, DetourParams, FabricParams, HeaderValues, Scope, Selection, leg,
    wish,
};
use flitsmith_gen::Fabric;
use flitsmith_net::{EndpointId, Entry, Network, Port, PortSet, RouterId, Tables};
use std::array::from_fn;
use std::ops::Range;

/// The input at which a frame arrives.
pub(super) struct Arrival<'a> {
    pub router: RouterId,
    pub seed: u64,
    pub is_from_endpoint: bool,
    /// The input's random number for this frame.
    pub random: u64,
    pub bias: u32,
    /// The frame's first `tuser`, if that steers it.
    pub user: u64,
    /// The router's table, if it is writable.
    pub table: Option<&'a Table>,
    pub loads: &'a Loads,
    /// Where the router's ports start among the shard's.
    pub first_port: usize,
}

pub(super) struct Routing<'a> {
    pub is_steered: bool,
    network: &'a Network,
    /// By router: where its ports start, if a route's every load counts.
    first_ports: Vec<usize>,
    tables: &'a Tables,
    params: &'a FabricParams,
    /// By endpoint.
    addresses: Vec<u32>,
    /// The bits of an address that index each table, and those that give the last port.
    level_fields: Vec<Range<usize>>,
    port_field: Range<usize>,
    address_bits: usize,
    via_digits: Vec<(usize, Range<usize>)>,
    via_draw_bits: usize,
    hash_bits: usize,
    /// The hash is linear, so it is that of each byte of the source and of the destination, combined.
    byte_hashes: Box<[[u8; 256]; 8]>,
}

impl Arrival<'_> {
    fn is_dead(&self, port: Port) -> bool {
        self.loads.dead[self.first_port + port.index()]
    }
}

fn field(word: u32, bits: &Range<usize>) -> usize {
    (word as usize & ((1 << bits.end) - 1)) >> bits.start
}

/// A point of Sobol's second sequence, whose direction numbers follow from the polynomial x + 1.
fn sobol(index: u32) -> usize {
    let directions = std::iter::successors(Some(1u32 << 31), |last| Some(last ^ last >> 1));
    let chosen = directions.take(32).enumerate().filter(|(bit, _)| index >> bit & 1 == 1);
    chosen.fold(0, |point, (_, direction)| point ^ direction) as usize >> (32 - DRAW_BITS)
}

fn flow(src: u32, dest: u32) -> u64 {
    u64::from(src) << 32 | u64::from(dest)
}

impl<'a> Routing<'a> {
    pub fn new(fabric: &'a Fabric) -> Self {
        let (hardware, network) = (fabric.hardware(), fabric.network());
        let params = &hardware.fabric;
        let address = |endpoint| hardware.address(network, EndpointId::at(endpoint));
        let masks = params.hash_masks();
        let hash = |bits: u64| {
            let parity =
                |&(src, dest): &(u32, u32)| (bits & flow(src, dest)).count_ones() as u8 & 1;
            masks.iter().rev().fold(0, |hash, masks| hash << 1 | parity(masks))
        };
        let first =
            |next: &mut usize, router| Some(std::mem::replace(next, *next + network.radix(router)));
        Self {
            is_steered: params.steering_bits() > 0,
            network,
            first_ports: network
                .routers()
                .filter(|_| fabric.sees_every_queue())
                .scan(0, first)
                .collect(),
            tables: fabric.tables(),
            params,
            addresses: (0..params.endpoints).map(address).collect(),
            level_fields: params.routing.levels.iter().map(|&d| params.digit_field(d)).collect(),
            port_field: params.digit_field(0),
            address_bits: params.address_bits(),
            via_digits: params.via_digits(),
            via_draw_bits: params.via_draw_bits(),
            hash_bits: masks.len(),
            byte_hashes: Box::new(from_fn(|place| {
                from_fn(|byte| hash((byte as u64) << (8 * place)))
            })),
        }
    }

    pub fn is_adaptive(&self) -> bool {
        self.params.routing.is_adaptive
    }

    /// Whether any choice depends on an input's random number.
    pub fn draws(&self) -> bool {
        let routing = &self.params.routing;
        routing.is_adaptive || routing.detours.is_some() || routing.selection.is_some()
    }

    /// Whether a number is that of an endpoint which takes frames.
    pub fn receives(&self, dest: u32) -> bool {
        self.params.receives(dest as usize)
    }

    /// The multicast group that a number stands for, if any, and the most flits of its frames.
    #[inline(always)]
    pub fn group(&self, dest: u32) -> Option<(u8, usize)> {
        let sizes = self.params.multicast?;
        Some((self.params.group(dest as usize)? as u8, sizes.frame_flits))
    }

    /// The header of a frame from `src` to the endpoint `dest`.
    pub fn header(&self, src: u32, dest: u32, ordered: bool) -> Flit {
        let dest = self.addresses[dest as usize];
        let vc = self.hashed_vc(self.vc_hash(src, dest), &(0..self.params.ingress_vcs()));
        let ordered = ordered && self.params.routing.is_adaptive;
        let header = HeaderValues { dest, src, ordered, ..HeaderValues::default() };
        Flit { vc, header, ..Flit::default() }
    }

    /// Routes a frame by its first flit, whose leg and via it may change.
    #[inline(always)]
    pub fn step(&self, at: &Arrival, flit: &mut Flit) -> Step {
        let is_reversed = self.params.routing.has_both_orders
            && match at.is_from_endpoint {
                true => !flit.header.ordered && at.random & 1 == 1,
                false => flit.header.leg == leg::REVERSED,
            };
        let (mut found, mut levels, layer) =
            (None, self.level_fields.len(), usize::from(flit.header.layer));
        if self.params.routing.carried_hops.is_some() {
            (found, levels) = (self.carried_hop(at, flit).map(|entry| (0, entry)), 0);
        }
        for level in (0..levels).map(|step| if is_reversed { levels - 1 - step } else { step }) {
            if let Some(entry) =
                self.entry(at, layer, level, field(flit.header.dest, &self.level_fields[level]))
            {
                found = Some((level, entry));
                break;
            }
        }
        if is_reversed {
            flit.header.leg = leg::REVERSED;
        }
        let Some((level, entry)) = found else {
            let discards = at.table.is_some_and(|table| table.cells[self.cell(flit)].discards);
            let port = if discards { 0 } else { self.last_port(flit) };
            return Step { output: (at.first_port + port) as u32, discards, ..Step::default() };
        };
        let mut hop = (self.select(at, flit, entry), entry);
        if let Some(detours) = &self.params.routing.detours {
            match self.detour(at, flit, detours, level, hop) {
                Some(instead) => (hop, flit.header.leg) = (instead, leg::OUTBOUND),
                None if flit.header.leg == leg::OUTBOUND => {
                    (flit.header.leg, flit.header.via) = (leg::ONWARD, 0)
                }
                None => {}
            }
            flit.header.layer = 0;
        }
        let drawn = (at.random >> DRAW_BITS) as u8 & ((1 << self.hash_bits) - 1);
        let hash = if self.is_adaptive() && !flit.header.ordered {
            drawn
        } else {
            self.vc_hash(flit.header.src, flit.header.dest)
        };
        let class =
            &self.params.routing.classes[usize::from(flit.header.leg)][usize::from(hop.1.class)];
        let output = (at.first_port + hop.0.index()) as u32;
        Step { output, vc: self.hashed_vc(hash, class), ..Step::default() }
    }

    /// Takes the next hop off a flit's route, which the source's router first writes.
    #[inline(never)]
    fn carried_hop(&self, at: &Arrival, flit: &mut Flit) -> Option<Entry> {
        let [_, port_bits, class_bits] = self.params.hop_fields();
        if at.is_from_endpoint {
            let dest = RouterId::at(self.router_digit(flit));
            let mut hops = self.tables.path(self.network, 0, [at.router, dest]).map(|it| it.1);
            let first = hops.next();
            flit.header.route = Vec::from_iter(hops).iter().rfold(0, |later, hop| {
                ((later << class_bits | u64::from(hop.class)) << port_bits
                    | u64::from(hop.ports.0.ilog2()))
                    << 1
                    | 1
            });
            return first;
        }
        let [is_hop, port, class] = [1, port_bits, class_bits].map(|bits| {
            let rest = flit.header.route >> bits;
            (std::mem::replace(&mut flit.header.route, rest) - (rest << bits)) as u8
        });
        (is_hop == 1).then(|| Entry::new(Port(port).into(), class))
    }

    /// The hop towards a via, if the frame takes that and not `minimal`, which `level` gave.
    #[inline(never)]
    fn detour(
        &self,
        at: &Arrival,
        flit: &mut Flit,
        detours: &DetourParams,
        level: usize,
        minimal: (Port, Entry),
    ) -> Option<(Port, Entry)> {
        let is_open = match detours.scope {
            Scope::Source => at.is_from_endpoint,
            Scope::SourceGroup => flit.header.leg == leg::DIRECT,
            Scope::EachLevel => flit.header.leg != leg::OUTBOUND,
        };
        let asked = at.user as usize % 4;
        let (decides, by_level) = (
            is_open && !flit.header.ordered && asked != wish::MINIMAL,
            detours.scope == Scope::EachLevel,
        );
        if level >= detours.levels || !(decides || (flit.header.leg == leg::OUTBOUND && !by_level))
        {
            return None;
        }
        let levels = if by_level { level..level + 1 } else { 0..detours.levels };
        let towards = |via| {
            let entry_at = |k: usize| {
                let (radix, bits) = &self.via_digits[k];
                self.entry(at, 0, k, Some(field(via, bits)).filter(|digit| digit < radix)?)
            };
            let entry = levels.clone().find_map(entry_at)?;
            let port = self.select(at, flit, entry);
            (!at.is_dead(port)).then_some((via, (port, entry)))
        };
        let mut best = match (decides, detours.level_links.get(level)) {
            (false, _) => towards(flit.header.via),
            (_, Some(links)) => {
                self.least_loaded(at, links, minimal.0).map(|port| (0, (port, minimal.1)))
            }
            _ if asked == wish::VIA => {
                towards((at.user >> 2) as u32 % (1 << self.params.via_bits()))
            }
            _ if detours.is_listed => self.guide(at, flit).and_then(towards),
            _ => towards(self.draw_via(at.random, 0)),
        };
        if let Some(weighing) =
            detours.weighing.as_ref().filter(|_| decides && asked < wish::DETOUR)
        {
            let load = |(port, entry): (Port, Entry)| {
                let port = at.first_port + port.index();
                at.loads.of(port)
                    + entry.onward.map_or(0, |next| at.loads.beyond(port, next.index()))
            };
            if weighing.tries_two {
                let guide = self.guide(at, flit).filter(|_| weighing.has_guides);
                let rival = towards(guide.unwrap_or_else(|| self.draw_via(at.random, 1)));
                best = match [
                    best.filter(|(_, hop)| hop.0 != minimal.0),
                    rival.filter(|(_, hop)| hop.0 != minimal.0),
                ] {
                    [Some(a), Some(b)] if a.1.0 != b.1.0 && load(a.1) < load(b.1) => Some(a),
                    [drawn, rival] => rival.or(drawn),
                };
            }
            let cost = |hop: (Port, Entry), more| load(hop) * (u64::from(hop.1.hops) + more as u64);
            let saves = |via, hop: (Port, Entry)| match detours.is_global {
                true => {
                    self.queued(at, flit, None, minimal.0)
                        > self.queued(at, flit, Some(via), hop.0) + u64::from(at.bias)
                }
                false => cost(minimal, 0) > cost(hop, weighing.hops_after_via) + u64::from(at.bias),
            };
            best = best.filter(|&(via, hop)| saves(via, hop) || at.is_dead(minimal.0));
        }
        let (via, hop) = best?;
        flit.header.via = if by_level { 0 } else { via };
        Some(hop)
    }

    /// The port of that one of `links` which is least loaded, other than `minimal`.
    fn least_loaded(&self, at: &Arrival, links: &Range<usize>, minimal: Port) -> Option<Port> {
        let (endpoints, count) =
            (self.network.endpoints(at.router).len(), self.network.links(at.router).len());
        let key = |port: &Port| {
            let tie = (port.index() - endpoints) ^ (at.random as usize % count.next_power_of_two());
            (at.loads.of(at.first_port + port.index()) >> COARSE_LOAD_BITS, tie)
        };
        let ports = links.clone().map(|link| Port::at(endpoints + link));
        ports.filter(|&port| port != minimal && !at.is_dead(port)).min_by_key(key)
    }

    /// The sum of the loads along the route that leaves by `first`, and goes by way of `via` if there is one.
    fn queued(&self, at: &Arrival, flit: &Flit, mut via: Option<u32>, first: Port) -> u64 {
        let (mut router, mut port, mut sum) = (at.router, Some(first), 0);
        while let Some((out, link)) =
            port.and_then(|port| Some((port, self.network.link(router, port)?)))
        {
            sum += at.loads.of(self.first_ports[router.index()] + out.index());
            router = link.peer;
            let entry = |(level, bits), place| self.tables.entry(router, level, field(place, bits));
            let to_via = via.and_then(|via| {
                (0..).zip(self.via_digits.iter().map(|it| &it.1)).find_map(|it| entry(it, via))
            });
            via = via.filter(|_| to_via.is_some());
            let to_dest =
                || (0..).zip(&self.level_fields).find_map(|it| entry(it, flit.header.dest));
            port = to_via.or_else(to_dest).and_then(|entry| entry.ports.iter().next());
        }
        sum
    }

    /// Reads one of two parts of `random` as a fraction, and writes that in the via's digits.
    fn draw_via(&self, random: u64, part: usize) -> u32 {
        let (one, mut via) = (1 << self.via_draw_bits, 0);
        let mut fraction = (random >> (2 * DRAW_BITS + part * self.via_draw_bits)) as usize % one;
        for (radix, bits) in &self.via_digits {
            via |= (fraction * radix / one) << bits.start;
            fraction = fraction * radix % one;
        }
        via as u32
    }

    #[inline(always)]
    fn select(&self, at: &Arrival, flit: &Flit, entry: Entry) -> Port {
        match self.params.routing.selection {
            None => Port(entry.ports.0.trailing_zeros() as u8),
            Some(_) => self.choose(at, flit, entry),
        }
    }

    fn choose(&self, at: &Arrival, flit: &Flit, entry: Entry) -> Port {
        let mut entry = entry;
        if self.params.has_retry && self.is_adaptive() && !flit.header.ordered {
            let living: PortSet = entry.ports.iter().filter(|&port| !at.is_dead(port)).collect();
            entry.ports = if living.is_empty() { entry.ports } else { living };
        }
        let lowest = Port(entry.ports.0.trailing_zeros() as u8);
        let selection = match self.params.routing.selection {
            Some(selection) if entry.ports.0 & entry.ports.0.wrapping_sub(1) != 0 => selection,
            _ => return lowest,
        };
        let by_flow = selection == Selection::Flow || flit.header.ordered;
        let draw = match by_flow {
            _ if selection == Selection::Destination => sobol(flit.header.dest),
            true => self.flow_hash(at.seed, flit),

            false => at.random as usize % (1 << DRAW_BITS),
        };
        let mut ports = entry.ports.iter().skip((draw * entry.ports.len()) >> DRAW_BITS);
        let (first, second) = (ports.next().unwrap_or(lowest), ports.next().unwrap_or(lowest));
        let load = |port: Port| at.loads.of(at.first_port + port.index());
        let weighs = selection == Selection::LeastLoaded && !by_flow;
        if weighs && load(second) < load(first) { second } else { first }
    }

    /// A Toeplitz hash, keyed by the router, so that successive routers choose independently.
    fn flow_hash(&self, seed: u64, flit: &Flit) -> usize {
        let flow = u64::from(flit.header.src) << self.address_bits | u64::from(flit.header.dest);
        (0..DRAW_BITS).map(|bit| ((flow & seed >> bit).count_ones() as usize & 1) << bit).sum()
    }

    /// The port of a flit's destination at its router.
    pub fn last_port(&self, flit: &Flit) -> usize {
        field(flit.header.dest, &self.port_field)
    }

    fn router_digit(&self, flit: &Flit) -> usize {
        field(flit.header.dest, &self.level_fields[0])
    }

    /// The index of a flit's entry in a writable table.
    pub fn cell(&self, flit: &Flit) -> usize {
        usize::from(flit.header.layer) << self.level_fields[0].len() | self.router_digit(flit)
    }

    /// The layer that a frame takes if its source has `picked` that one.
    pub fn substitute(&self, at: &Arrival, flit: &Flit, picked: usize) -> u8 {
        let dest = self.router_digit(flit);
        match (self.params.routing.layers.is_some_and(|it| it.has_substitutes), at.table) {
            (false, _) => picked as u8,
            _ if self.entry(at, picked, 0, dest).is_none() => 0,
            (_, Some(table)) => table.cells[picked << self.level_fields[0].len() | dest].substitute,
            (_, None) => self.tables.substitute(at.router, dest, picked) as u8,
        }
    }

    #[inline(always)]
    fn entry(&self, at: &Arrival, layer: usize, level: usize, digit: usize) -> Option<Entry> {
        match at.table {
            Some(table) => table.cells[layer << self.level_fields[0].len() | digit].entry,
            None => self.tables.entry(
                at.router,
                level,
                layer * self.tables.levels()[level].radix + digit,
            ),
        }
    }

    fn guide(&self, at: &Arrival, flit: &Flit) -> Option<u32> {
        let dest = usize::from(flit.header.layer) * self.tables.levels()[0].radix
            + self.router_digit(flit);
        at.table
            .map(|table| table.cells[self.cell(flit)].guide)
            .or_else(|| Some(self.tables.guide(at.router, dest)?.0))
    }

    fn vc_hash(&self, src: u32, dest: u32) -> u8 {
        let bytes = flow(src, dest).to_le_bytes().into_iter().zip(&*self.byte_hashes);
        bytes.fold(0, |hash, (byte, hashes)| hash ^ hashes[usize::from(byte)])
    }

    fn hashed_vc(&self, hash: u8, class: &Range<usize>) -> u8 {
        (class.start + ((usize::from(hash) * class.len()) >> self.hash_bits)) as u8
    }
}
