//! Maps a routed network on to the parameters and constant inputs of its nodes.

use crate::routing_params::routing_params;
use crate::{Fabric, Spec, forest};
use flitsmith_hdl::format::{self, Route};
use flitsmith_hdl::{CollectiveParams, FabricParams, LinkParams, ManagementParams, NodeParams};
use flitsmith_hdl::{Memory, MemoryChoice};
use flitsmith_net::{EndpointId, Level, Network, Port, PortSet, Proof, RouterId, Tables};
use num_bigint::BigUint;
use sha2::{Digest, Sha256};
use std::collections::HashMap;

/// The parameters of a fabric's hardware.
pub struct Hardware {
    /// What all the nodes share.
    pub fabric: FabricParams,
    /// The distinct sizes of node.
    pub kinds: Vec<NodeParams>,
    /// By router: its index in `kinds`.
    pub kind_of: Vec<usize>,
    /// By router and input: the outputs that some route takes.
    pub turns: Vec<Vec<PortSet>>,
    /// By router: the index of its part.
    pub part_of: Vec<usize>,
    /// The tables' levels, lowest digit first.
    digit_levels: Vec<Level>,
}

impl Hardware {
    pub(crate) fn new(
        spec: &Spec,
        network: &Network,
        tables: &Tables,
        proof: &Proof,
        vcs: usize,
        part_of: Vec<usize>,
    ) -> Self {
        let mut digit_levels = tables.levels().to_vec();
        digit_levels.sort_by_key(|level| level.stride);
        let digit_of = |level| 1 + digit_levels.iter().take_while(|lower| *lower != level).count();
        let most_endpoints =
            network.routers().map(|r| network.endpoints(r).len()).max().unwrap_or(1);
        let levels = tables.levels().iter().map(digit_of).collect();
        let links = || network.routers().flat_map(|router| network.links(router));
        let is_writable = spec.reliability.writable_tables && !tables.levels().is_empty();
        let wish = &spec.collective;
        let collective = (!wish.trees.is_empty()).then_some(CollectiveParams {
            trees: wish.trees.len(),
            ops: wish.ops,
            types: wish.types,
            buffer_flits: wish.buffer_flits,
            timeout: wish.timeout,
            routers: network.router_count(),
            radix: network.max_radix(),
            is_writable: spec.reliability.writable_tables,
        });
        let mut fabric = FabricParams {
            collective,
            data_bits: spec.data_bits,
            vcs,
            user_bits: spec.streams.user_bits,
            message_classes: spec.streams.classes,
            class_weights: spec.streams.weights.clone(),
            voq: spec.voq,
            pipeline: spec.pipeline,
            memory: if spec.pipeline.has_switch_stage {
                spec.memory
            } else {
                MemoryChoice::Always(Memory::Lut)
            },
            has_flips: false,
            has_retry: spec.boards.parts.len() > 1
                || links().any(|(_, link)| spec.link(link.class).retry),
            ecc: spec.reliability.ecc,
            end_to_end: spec.reliability.end_to_end,
            management: spec.reliability.managed.then_some(ManagementParams {
                routers: network.router_count(),
                radix: network.max_radix(),
                counter_bits: spec.reliability.counter_bits,
                table_words: usize::from(is_writable),
                tree_words: collective.map_or(0, |it| it.trees * it.branch_words()),
            }),
            endpoints: network.endpoint_count(),
            digits: [most_endpoints]
                .into_iter()
                .chain(digit_levels.iter().map(|l| l.radix))
                .collect(),
            addresses: None,
            routing: routing_params(spec, network, tables, levels, vcs),
        };
        let (mut kinds, mut known) = (Vec::new(), HashMap::new());
        let kind = |router| {
            *known.entry(node_params(spec, network, &fabric, &part_of, router)).or_insert_with_key(
                |node| {
                    kinds.push(node.clone());
                    kinds.len() - 1
                },
            )
        };
        let kind_of = network.routers().map(kind).collect();
        if is_writable {
            let stride = kinds.iter().map(|node| format::entry(&fabric, node).1).max().unwrap_or(1);
            let words = (stride * fabric.digits[1]).div_ceil(32);
            fabric.management.iter_mut().for_each(|management| management.table_words = words);
        }
        let turns = |router| {
            let radix = network.radix(router);
            let every_turn = || vec![(0..radix).map(Port::at).collect(); radix];
            if is_writable { every_turn() } else { proof.turns(router) }
        };
        let turns = network.routers().map(turns).collect();
        let mut hardware = Self { fabric, kinds, kind_of, turns, part_of, digit_levels };
        let is_in_step = |router: RouterId| {
            let endpoints = network.endpoints(router);
            endpoints.is_empty() || endpoints.start == router.index() * most_endpoints
        };
        if !network.routers().all(is_in_step) {
            let address = |endpoint| hardware.address(network, EndpointId::at(endpoint));
            hardware.fabric.addresses = Some((0..network.endpoint_count()).map(address).collect());
        }
        hardware
    }

    /// The sizes of a router's node.
    pub fn node(&self, router: RouterId) -> &NodeParams {
        &self.kinds[self.kind_of[router.index()]]
    }

    /// The sizes of the link at a port.
    pub fn link(&self, router: RouterId, port: Port) -> LinkParams {
        let node = self.node(router);
        node.links[port.index() - node.endpoints]
    }

    /// What keys a router's flow hash and starts its random numbers.
    pub fn seed(router: RouterId) -> u64 {
        let digest = Sha256::digest(router.0.to_le_bytes());
        digest[..8].iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte))
    }

    /// An endpoint's address: its port, then the digits of its router.
    pub fn address(&self, network: &Network, endpoint: EndpointId) -> u32 {
        let router = network.router_of(endpoint);
        let port = endpoint.index() - network.endpoints(router).start;
        let digits = [port].into_iter().chain(self.digit_levels.iter().map(|l| l.digit(router)));
        digits
            .enumerate()
            .map(|(k, digit)| (digit as u32) << self.fabric.digit_field(k).start)
            .sum()
    }

    /// The depth and the credit loop of the buffer that falls furthest short of its loop, if any does.
    pub(crate) fn worst_credit_loop(&self, network: &Network) -> Option<(usize, usize)> {
        let own = 1 + self.fabric.pipeline.router_cycles();
        let ends = |router| network.links(router).zip(&self.node(router).links);
        let links = network.routers().flat_map(ends).filter(|(_, near)| near.lanes == 0).map(
            |((_, link), near)| {
                let peer = self.node(link.peer);
                let far = peer.links[link.peer_port.index() - peer.endpoints];
                (
                    near.buffer_flits,
                    1 + self.fabric.pipeline.transit_cycles()
                        + near.latency
                        + far.latency
                        + near.added_round_trip(),
                )
            },
        );
        let endpoints = self.kinds.iter().map(|node| (node.endpoint_buffer_flits, own));
        let pooled = if self.fabric.voq { self.fabric.vcs + 1 } else { 2 };
        let usable = links.chain(endpoints).map(|(flits, cycles)| (flits * pooled / 2, cycles));
        let short = usable.filter(|(flits, cycles)| flits < cycles);
        short.max_by_key(|&(flits, cycles)| cycles * 1024 / flits)
    }
}

fn node_params(
    spec: &Spec,
    network: &Network,
    fabric: &FabricParams,
    part_of: &[usize],
    router: RouterId,
) -> NodeParams {
    let links = network.links(router).map(|(_, link)| {
        let crosses = part_of[router.index()] != part_of[link.peer.index()];
        let class = if crosses { spec.boards.link } else { spec.link(link.class) };
        let back = network.link(link.peer, link.peer_port).and_then(|back| back.latency);
        let [inward, outward] =
            [back, link.latency].map(|own| own.map_or(class.latency, usize::from));
        let bare = LinkParams {
            lanes: class.lanes,
            buffer_flits: class.buffer_flits,
            latency: inward,
            retry: class.retry.then_some(inward + outward),
            reports: fabric.hint_bits() > 0 && !network.endpoints(link.peer).is_empty(),
        };
        let more = bare.serial_latency(fabric);
        LinkParams { latency: inward + more, retry: bare.retry.map(|both| both + 2 * more), ..bare }
    });
    let endpoints = network.endpoints(router).len();
    NodeParams { endpoints, endpoint_buffer_flits: spec.buffer_flits, links: links.collect() }
}

impl Fabric {
    /// The inputs of a router's node that never change, by port name.
    #[doc(hidden)]
    pub fn node_constants(&self, router: RouterId) -> Vec<(String, BigUint)> {
        let (hardware, tables) = (self.hardware(), self.tables());
        let ids = self.network().endpoints(router).enumerate();
        let ids = ids.map(|(index, endpoint)| (format!("id_{index}"), endpoint.into()));
        let routes =
            (0..tables.levels().len()).map(|k| (format!("routes_{k}"), self.table(router, k)));
        let turns = hardware.turns[router.index()].iter().enumerate();
        let turns = turns.map(|(input, outputs)| (format!("turns_{input}"), outputs.0.into()));
        let seed = ("seed".into(), Hardware::seed(router).into());
        let branches =
            (0..self.trees().len()).map(|t| (format!("branch_{t}"), self.branch(t, router)));
        ids.chain(routes)
            .chain(turns)
            .chain(branches)
            .chain([seed, ("number".into(), router.0.into())])
            .collect()
    }

    /// A router's part of a tree, as it is built.
    #[doc(hidden)]
    pub fn branch(&self, tree: usize, router: RouterId) -> BigUint {
        forest::packed(self.hardware(), &self.trees()[tree], router)
    }

    /// One of a router's tables, as it is built.
    #[doc(hidden)]
    pub fn table(&self, router: RouterId, level: usize) -> BigUint {
        let (hardware, tables) = (self.hardware(), self.tables());
        let routes = (0..tables.levels()[level].radix).map(|digit| {
            let entry = tables.entry(router, level, digit)?;
            Some(Route {
                ports: entry.ports.0,
                class: entry.class.into(),
                hops: entry.hops.into(),
                onward: entry.onward.map(Port::index),
                guide: tables.guide(router, digit).map_or(0, RouterId::index),
            })
        });
        format::table(&hardware.fabric, hardware.node(router), routes)
    }

    /// The most cycles that a packet takes through the idle fabric, or a bound on that.
    #[doc(hidden)]
    pub fn crossing_cycles(&self) -> usize {
        let links = self.hardware().kinds.iter().flat_map(|node| &node.links);
        let own = self.hardware().fabric.pipeline.router_cycles();
        let hop = links
            .map(|link| {
                own + link.latency
                    + link.serial_latency(&self.hardware().fabric)
                    + link.added_round_trip() / 2
            })
            .max();
        4 + own + self.longest_route * hop.unwrap_or(0)
    }

    /// More cycles than a working fabric can hold a flit without delivering any.
    #[doc(hidden)]
    pub fn longest_silence(&self) -> usize {
        let (hardware, params) = (self.hardware(), &self.hardware().fabric);
        let links = hardware.kinds.iter().flat_map(|node| &node.links);
        let timeout = links.filter_map(|link| link.layer(params)).map(|retry| retry.timeout).max();
        // A reroute may lengthen routes several times over.
        let stretch = if params.has_writable_tables() { 16 } else { 6 };
        1_000 + stretch * self.crossing_cycles() + 3 * timeout.unwrap_or(0)
    }
}
