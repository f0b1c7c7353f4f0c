//! Maps a routed network on to the parameters of its nodes.

use crate::elaborate::access::Access;
use crate::elaborate::buses::Buses;
use crate::elaborate::latency::least_latencies;
use crate::elaborate::routing_params::routing_params;
use flitsmith_base::Error;
use flitsmith_formats::{
    CollectiveParams, CongestionParams, Entry, FabricParams, LinkParams, ManagementParams, Memory,
    MemoryChoice, MulticastParams, NodeParams, RouterParams,
};
use flitsmith_net::{
    EndpointId, Level, Link, LinkClass, Network, Port, PortSet, Proof, RouterId, Tables,
};
use flitsmith_spec::{Multicast, Spec};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, HashMap};

const MOST_ROUTE_BITS: usize = 64;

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
    /// The same without those that no endpoint has a use for, if there are such.
    used_turns: Option<Vec<Vec<PortSet>>>,
    /// Its memory-mapped buses, if it has any.
    pub buses: Option<Buses>,
    /// By router: the index of its part.
    pub part_of: Vec<usize>,
    /// The tables' levels, lowest digit first.
    digit_levels: Vec<Level>,
}

impl Hardware {
    pub(crate) fn new(
        spec: &Spec,
        network: &Network,
        (tables, proof): (&Tables, &Proof),
        vcs: usize,
        part_of: Vec<usize>,
        descriptions: &BTreeMap<usize, usize>,
        access: &Access,
    ) -> Result<Self, Error> {
        let mut digit_levels = tables.levels().to_vec();
        digit_levels.sort_by_key(|level| level.stride);
        let digit_of = |level| 1 + digit_levels.iter().take_while(|lower| *lower != level).count();
        let most_endpoints =
            network.routers().map(|r| network.endpoints(r).len()).max().unwrap_or(1);
        let levels = tables.levels().iter().map(digit_of).collect();
        let links = || network.routers().flat_map(|router| network.links(router));
        let is_writable = spec.reliability().writable_tables && !tables.levels().is_empty();
        let wish = spec.collective();
        let collective = (!wish.trees.is_empty()).then_some(CollectiveParams {
            trees: wish.trees.len(),
            ops: wish.ops,
            types: wish.types,
            buffer_flits: wish.buffer_flits,
            timeout: wish.timeout,
            routers: network.router_count(),
            radix: network.max_radix(),
            is_writable: spec.reliability().writable_tables,
        });
        let latency = |link: &Link| {
            network
                .latencies(link)
                .map(|own| own.map_or(spec.link(link.class).latency, usize::from))
        };
        let Multicast { groups, frame_flits } = spec.multicast();
        let multicast = (!groups.is_empty()).then(|| {
            let longest = links().flat_map(|(_, link)| latency(link)).max().unwrap_or(0);
            MulticastParams::new(groups.len(), *frame_flits, longest, network.max_radix())
        });
        let router = spec.router();
        let memory = if router.pipeline.has_switch_stage {
            router.memory
        } else {
            MemoryChoice::Always(Memory::Lut)
        };
        let turns = |router| {
            let radix = network.radix(router);
            let every_turn = || vec![(0..radix).map(Port::at).collect(); radix];
            if is_writable { every_turn() } else { proof.turns(router) }
        };
        let turns: Vec<Vec<PortSet>> = network.routers().map(turns).collect();
        // Notices go against the frames.
        let used_turns = access
            .used_turns(network, (!is_writable).then_some(tables), &turns)
            .filter(|_| !spec.controls_congestion());

        let taken: usize = used_turns
            .as_ref()
            .unwrap_or(&turns)
            .iter()
            .flatten()
            .map(|outputs| outputs.len())
            .sum();
        let possible: usize = turns.iter().map(|inputs| inputs.len().pow(2)).sum();
        let mut fabric = FabricParams {
            max_radix: network.max_radix(),
            takes_most_turns: 3 * taken >= 2 * possible,

            collective,
            vcs,
            congestion: None,
            multicast,
            queueing: spec.queueing(),
            user_lanes: spec
                .streams()
                .lane_bytes(router)
                .map_or(1, |bytes| router.data_bits / 8 / bytes),
            send_only: descriptions
                .iter()
                .filter(|(_, index)| !spec.streams().endpoints[**index].receives)
                .map(|(id, _)| *id)
                .collect(),
            sources_flag_errors: spec
                .streams()
                .endpoints
                .iter()
                .any(|it| it.can_spoil(spec.router().ecc)),
            router: RouterParams { memory, ..router.clone() },
            has_flips: false,
            has_spare_number: (0..network.endpoint_count()).any(|id| access.looks_up(id)),
            has_short_egress: false,
            has_boards: spec.boards().parts.len() > 1,
            has_retry: spec.boards().parts.len() > 1
                || links().any(|(_, link)| spec.link(link.class).retry),

            management: spec.reliability().managed.then_some(ManagementParams {
                routers: network.router_count(),
                radix: network.max_radix(),
                counter_bits: spec.reliability().counter_bits,
                stall_timeout: spec.reliability().stall_timeout,
                table_words: usize::from(is_writable),
                tree_words: collective.map_or(0, |it| it.trees * it.branch_words()),
                group_words: multicast
                    .filter(|_| spec.reliability().writable_tables)
                    .map_or(0, |it| it.table_words()),
            }),
            endpoints: network.endpoint_count(),
            digits: [most_endpoints]
                .into_iter()
                .chain(digit_levels.iter().map(|l| l.radix))
                .collect(),
            addresses: None,
            routing: routing_params(spec, network, (tables, proof.longest_route()), levels, vcs),
        };
        if fabric.route_bits() > MOST_ROUTE_BITS {
            let problem = format!(
                "the longest route takes {} bits of a flit; the limit is {MOST_ROUTE_BITS}",
                fabric.route_bits()
            );
            return Err(spec.locate(
                Error::input(problem, "use `minimal`, which has the same routes"),
                &["routing.algorithm"],
            ));
        }
        let buses = Buses::new(spec, &fabric, descriptions, access)?;
        if let Some(Buses { params, endpoints }) = &buses {
            fabric.router.user_bits = params.tag_bits().max(router.user_bits);
            fabric.has_short_egress = !params.is_lossy()
                && endpoints.len() == fabric.endpoints
                && !spec.controls_congestion();
        }
        if spec.controls_congestion() {
            // Notices widen the flits of a link between boards, and so lengthen the round trip a little.
            let round_trip = 2 * longest_latency(spec, network, &fabric, &part_of);
            let depth = spec.buffer_flits().into_iter().min().unwrap_or(0);
            fabric.congestion = Some(CongestionParams::new(round_trip, fabric.endpoints, depth));
        }
        let (mut kinds, mut known) = (Vec::new(), HashMap::new());
        let kind = |router| {
            let mut node = node_params(spec, network, &fabric, &part_of, router);
            if let Some(buses) = buses.as_ref().filter(|_| fabric.has_short_egress) {
                let own = buses.endpoints[network.endpoints(router)].iter();
                node.pausing_classes =
                    own.map(|it| it.window.map(|_| spec.classes().requests)).collect();
            }
            *known.entry(node).or_insert_with_key(|node| {
                kinds.push(node.clone());
                kinds.len() - 1
            })
        };
        let kind_of = network.routers().map(kind).collect();
        if is_writable {
            let stride = kinds
                .iter()
                .map(|node| Entry::shape(&fabric, node).stride(&fabric))
                .max()
                .unwrap_or(1);
            let words = (stride * fabric.table_entries()).div_ceil(32);
            fabric.management.iter_mut().for_each(|management| management.table_words = words);
        }
        let mut hardware =
            Self { fabric, kinds, kind_of, turns, used_turns, buses, part_of, digit_levels };
        let is_in_step = |router: RouterId| {
            let endpoints = network.endpoints(router);
            endpoints.is_empty() || endpoints.start == router.index() * most_endpoints
        };
        if !network.routers().all(is_in_step) {
            let address = |endpoint| hardware.address(network, EndpointId::at(endpoint));
            hardware.fabric.addresses = Some((0..network.endpoint_count()).map(address).collect());
        }
        Ok(hardware)
    }

    /// By router and input: the outputs that it has a way to.
    pub fn built_turns(&self) -> &[Vec<PortSet>] {
        self.used_turns.as_ref().unwrap_or(&self.turns)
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
}

/// The cycles from the first endpoint to the furthest, by the quickest path through the idle fabric.
fn longest_latency(
    spec: &Spec,
    network: &Network,
    fabric: &FabricParams,
    part_of: &[usize],
) -> usize {
    let nodes =
        Vec::from_iter(network.routers().map(|it| node_params(spec, network, fabric, part_of, it)));
    let link = |router: RouterId, port: Port| {
        let node = &nodes[router.index()];
        node.links[port.index() - node.endpoints]
    };
    let least = least_latencies(network, fabric, link, network.router_of(EndpointId(0)));
    least.into_iter().max().unwrap_or(0) as usize
}

fn node_params(
    spec: &Spec,
    network: &Network,
    fabric: &FabricParams,
    part_of: &[usize],
    router: RouterId,
) -> NodeParams {
    let [endpoint_buffer_flits, local, global, between_boards] = spec.buffer_flits();
    let links = network.links(router).map(|(_, link)| {
        let crosses = part_of[router.index()] != part_of[link.peer.index()];
        let class = if crosses { spec.boards().link } else { spec.link(link.class) };
        let board = crosses.then_some(spec.boards().phy);
        let added = usize::from(class.fec) + board.map_or(0, |it| it.kind.usual_latency());
        let [outward, inward] =
            network.latencies(link).map(|own| own.map_or(class.latency, usize::from) + added);
        let usual = LinkParams {
            fec: class.fec,
            board,
            buffer_flits: match link.class {
                _ if crosses => between_boards,
                LinkClass::Global => global,
                _ => local,
            },
            latency: inward,
            retry: class.retry.then_some(inward + outward),
            reports: fabric.hint_bits() > 0 && !network.endpoints(link.peer).is_empty(),
        };
        let Some(phy) = usual.packets(fabric).map(|it| it.phy) else { return usual };
        LinkParams { latency: inward + phy.latency() - phy.kind.usual_latency(), ..usual }
    });
    let endpoints = network.endpoints(router).len();
    NodeParams {
        endpoints,
        endpoint_buffer_flits,
        pausing_classes: Vec::new(),
        links: links.collect(),
    }
}
