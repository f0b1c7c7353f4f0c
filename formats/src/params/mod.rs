//! The numbers that size the hardware. The reference model reads the same ones.

mod board;
mod bus;
mod classes;
mod codes;
mod congestion;
mod edge;
mod layers;
mod link;
mod multicast;
mod packet;
mod pipeline;
pub mod rdma;
pub mod registers;
mod router;
mod routing;
pub mod self_test_map;
pub mod trees;

pub use board::*;
pub use bus::*;
pub use classes::*;
pub use codes::*;
pub use congestion::*;
pub use edge::*;
pub use layers::*;
pub use link::*;
pub use multicast::*;
pub use packet::*;
pub use pipeline::Pipeline;
pub use registers::ManagementParams;
pub use router::{Memory, MemoryChoice, Queueing, RouterParams, TrafficClass};
pub use routing::*;
pub use trees::CollectiveParams;

use crate::word::index_bits;
use std::ops::Range;

/// The depth of the queue between a router and an endpoint's output; more than its credit loop.
pub const EJECTION_FLITS: usize = 8;

/// The most flits that cross the switch under one grant.
pub const HOLD_FLITS: usize = 16;

/// The banks of a router, unless that leaves an input fewer than two. At two block RAMs each, they fit
/// in the largest ECP5.
const MOST_BANKS: usize = 96;

/// The depth of a block RAM at its widest.
pub const BLOCK_RAM_WORDS: usize = 512;

/// From this radix, replay buffers are block RAM, and so are the buffers that are deeper than one LUT RAM.
const LEAST_BLOCK_RAM_RADIX: usize = 8;
const LUT_RAM_WORDS: usize = 16;

/// How often flits from links may pass a flit from an endpoint at an output; one less than a power
/// of two.
pub const TRANSIT_PASSES: usize = 7;

/// What all the nodes of a fabric have in common.
#[derive(Clone, Debug)]
pub struct FabricParams {
    /// What the spec says of the routers.
    pub router: RouterParams,
    /// Virtual channels per port.
    pub vcs: usize,
    /// How inputs keep their flits.
    pub queueing: Queueing,
    /// The most ports that a router has.
    pub max_radix: usize,
    /// Routes take at least two thirds of the turns from an input to an output.
    pub takes_most_turns: bool,

    /// A flit has a `tuser` for each of this many equal parts of its data, so that narrow beats which
    /// share it keep their own.
    pub user_lanes: usize,
    /// The endpoints that receive nothing, in rising order.
    pub send_only: Vec<usize>,
    /// The stages before some source can find a frame damaged or cut, so streams enter with `error`.
    pub sources_flag_errors: bool,
    /// The highest value of `tdest` is no endpoint's, so that a stage can have a frame dropped.
    pub has_spare_number: bool,
    /// A sink's stream comes straight from its queue, a cycle sooner than from a register. A sink that
    /// is always ready has no queue either, which saves another.
    pub has_short_egress: bool,
    /// How many endpoints the fabric has.
    pub endpoints: usize,
    /// The radix of each digit of an address, lowest first. Digit 0 is the port at the last router.
    pub digits: Vec<usize>,
    /// Each endpoint's address, if that is not simply its number written in `digits`.
    pub addresses: Option<Vec<u32>>,
    /// Some link has a link layer, and so can die.
    pub has_retry: bool,
    /// It is spread over several boards.
    pub has_boards: bool,
    /// Each link layer has an input that spoils its words, for the self-test.
    pub has_flips: bool,
    /// See [`ManagementParams`].
    pub management: Option<ManagementParams>,
    /// See [`CollectiveParams`].
    pub collective: Option<CollectiveParams>,
    /// See [`CongestionParams`].
    pub congestion: Option<CongestionParams>,
    /// See [`MulticastParams`].
    pub multicast: Option<MulticastParams>,
    /// See [`RoutingParams`].
    pub routing: RoutingParams,
}

impl FabricParams {
    /// The width of a VC number.
    pub fn vc_bits(&self) -> usize {
        index_bits(self.vcs)
    }

    /// Whether a frame can be known to be damaged.
    pub fn flags_errors(&self) -> bool {
        self.flits_carry_errors() || self.router.end_to_end
    }

    /// Whether a flit can be flagged before it reaches its endpoint.
    pub fn flits_carry_errors(&self) -> bool {
        self.has_retry || self.router.ecc || self.ingress_flags_errors()
    }

    /// Whether it can be flagged as it enters the fabric.
    pub fn ingress_flags_errors(&self) -> bool {
        self.management.is_some() || self.multicast.is_some() || self.sources_flag_errors
    }

    /// Whether a number is that of an endpoint which takes frames.
    pub fn receives(&self, endpoint: usize) -> bool {
        endpoint < self.endpoints && self.send_only.binary_search(&endpoint).is_err()
    }

    /// The width of the `tuser` of all of a flit's lanes.
    pub fn flit_user_bits(&self) -> usize {
        self.router.user_bits * self.user_lanes
    }

    /// The width of a flit's `tdata`, `tkeep` and `tuser` together.
    pub fn beat_bits(&self) -> usize {
        self.router.data_bits + self.keep_bits() + self.flit_user_bits()
    }

    /// The width of the register [`TABLES`](registers::TABLES).
    pub fn table_state_bits(&self) -> usize {
        let has_words = |sizes: ManagementParams| sizes.end_word() > sizes.first_table_word();
        if self.management.is_some_and(has_words) { registers::tables::BITS } else { 0 }
    }

    /// Whether routing tables are registers.
    pub fn has_writable_tables(&self) -> bool {
        self.management.is_some_and(|management| management.table_words > 0)
    }

    /// The width of the bias of detours.
    pub fn bias_bits(&self) -> usize {
        let fixed = |weighing: &Weighing| index_bits(weighing.bias + 1);
        let width = |weighing| self.management.map_or(fixed(weighing), |_| registers::BIAS_BITS);
        self.routing.weighing().map_or(0, width)
    }

    /// The width in which a message class's own bias is added to that; 0 if none has any.
    pub fn more_bias_bits(&self) -> usize {
        match self.router.classes().map(|class| class.bias).max() {
            Some(most @ 1..) if self.routing.weighing().is_some() => {
                1 + self.bias_bits().max(index_bits(most + 1))
            }
            _ => 0,
        }
    }

    /// The VCs of one message class on a link.
    pub fn class_vcs(&self) -> usize {
        self.vcs / self.router.message_classes
    }

    /// The message classes, or none if there is no choice to make.
    pub fn rival_classes(&self) -> usize {
        if self.router.message_classes > 1 { self.router.message_classes } else { 0 }
    }

    /// The message classes, or none without congestion control.
    pub fn controlled_classes(&self) -> usize {
        self.congestion.map_or(0, |_| self.router.message_classes)
    }

    /// The VCs of one message class at an input from an endpoint. Queues by output leave no use for a second.
    pub fn ingress_vcs(&self) -> usize {
        if self.queueing == Queueing::Vc { self.class_vcs() } else { 1 }
    }

    /// Whether the VCs of an input share their slots.
    pub fn is_pooled(&self) -> bool {
        self.queueing == Queueing::Voq
    }

    /// The banks of each input: as many as the router has columns.
    pub fn banks(&self, node: &NodeParams) -> usize {
        let wanted = match self.queueing {
            Queueing::Vc => 1,
            // A queue is chosen a cycle before it asks, which costs a single bank a fifth of its throughput.
            Queueing::Voq => 1 + usize::from(self.router.pipeline.is_pipelined),
            Queueing::Banked if self.vcs * node.endpoint_buffer_flits <= BLOCK_RAM_WORDS => 4,
            // So deep a buffer is asked for where throughput counts for more than RAM.
            Queueing::Banked => 6,
        };
        wanted.min((MOST_BANKS / node.radix().max(1)).max(2)).min(node.radix()).max(1)
    }

    /// The outputs of each column.
    pub fn columns(&self, node: &NodeParams) -> Vec<Range<usize>> {
        let (radix, count) = (node.radix(), self.banks(node));
        (0..count).map(|k| k * radix / count..(k + 1) * radix / count).collect()
    }

    /// The VCs of an input from a link, or from an endpoint.
    pub fn input_vcs(&self, is_link: bool) -> usize {
        if is_link { self.vcs } else { self.ingress_vcs() * self.router.message_classes }
    }

    /// The most VCs that an output of a router has.
    pub fn output_vcs(&self, node: &NodeParams) -> usize {
        if node.links.is_empty() { self.router.message_classes } else { self.vcs }
    }

    /// The queues that an input from a link has for a column of `outputs`.
    pub fn queues(&self, node: &NodeParams, outputs: usize) -> usize {
        let vcs = self.input_vcs(!node.links.is_empty());
        if self.is_pooled() { vcs * outputs } else { vcs }
    }

    /// How the slots of an input are divided, if the spec gives each VC `flits`.
    pub fn slots(&self, flits: usize, is_link: bool) -> Slots {
        let (vcs, total) = (self.input_vcs(is_link), self.vcs * flits);
        let own = if self.is_pooled() && is_link && vcs > 1 { flits / 2 } else { total / vcs };
        Slots { vcs, own, shared: total - vcs * own }
    }

    /// The slots of the ingress of one message class.
    pub fn ingress_slots(&self, node: &NodeParams) -> Slots {
        Slots { vcs: self.ingress_vcs(), ..self.slots(node.endpoint_buffer_flits, false) }
    }

    /// The injection limit, where the first router weighs detours by hints: a frame begins only on a VC that has
    /// at most this many credits out. Its route would else be chosen by loads that are stale when it leaves.
    pub fn injection_limit(&self, node: &NodeParams) -> Option<usize> {
        let (own, weighing) = (self.ingress_slots(node).own, self.routing.weighing()?);
        let limit = (own / 4).max(self.ingress_loop(node));
        (weighing.tries_two && limit + 1 < own).then_some(limit)
    }

    /// The cycles after which an ingress can spend a credit again. Banks add one.
    pub fn ingress_loop(&self, node: &NodeParams) -> usize {
        1 + usize::from(self.banks(node) > 1) + self.router_cycles()
    }

    /// The rings of a bank's RAM, or its one pool, and the width of a place in each.
    pub fn rings(&self, node: &NodeParams, port: usize) -> (usize, usize) {
        let slots = self.slots(node.buffer_flits(port), port >= node.endpoints);
        let rings = if self.is_pooled() { 1 } else { slots.vcs };
        (rings, index_bits(slots.total() / rings))
    }

    /// The form of the narrow RAMs at an input: those of its descriptors and its free slots.
    pub fn descriptor_memory(&self, node: &NodeParams, port: usize) -> Memory {
        self.router.memory.for_words(self.input_words(node, port))
    }

    /// The form of the RAMs for the contents of an input's flits.
    pub fn buffer_memory(&self, node: &NodeParams, port: usize) -> Memory {
        match node.radix() >= LEAST_BLOCK_RAM_RADIX {
            true => self
                .router
                .memory
                .beyond(LUT_RAM_WORDS * self.banks(node), self.input_words(node, port)),
            false => self.descriptor_memory(node, port),
        }
    }

    fn input_words(&self, node: &NodeParams, port: usize) -> usize {
        let (rings, slot_bits) = self.rings(node, port);
        self.banks(node) * (rings << slot_bits)
    }

    /// The form of a replay buffer of this depth.
    pub fn replay_memory(&self, flits: usize) -> Memory {
        let rows = if self.max_radix >= LEAST_BLOCK_RAM_RADIX { 0 } else { 2 };
        self.router.memory.beyond(rows * LUT_RAM_WORDS, flits)
    }

    /// The cycles that routing takes at an input from a link, or from an endpoint. Weighing a detour
    /// would limit a pipelined router's clock, so the first router always takes two cycles for it.
    pub fn route_cuts(&self, is_link: bool) -> usize {
        let Pipeline { route_cuts, is_pipelined, .. } = self.router.pipeline;
        if is_pipelined && !is_link && self.routing.weighing().is_some() { 2 } else { route_cuts }
    }

    /// The cycles from an endpoint's input to a link, less the latency of that.
    pub fn router_cycles(&self) -> usize {
        let pipeline = self.router.pipeline;
        pipeline.cycles_after_routing() + self.route_cuts(false)
    }

    /// The cycles from when a beat is taken until a sink of the same router is shown it.
    pub fn local_cycles(&self) -> usize {
        4 + self.router_cycles() - usize::from(self.has_short_egress)
    }

    /// Whether the sink of a class at `port` of a node takes every beat at once, and so has no queue.
    pub fn is_always_ready(&self, node: &NodeParams, port: usize, class: usize) -> bool {
        self.has_short_egress && node.pausing_classes.get(port).is_some_and(|it| *it != Some(class))
    }

    /// The slots that an output sends into.
    pub fn output_slots(&self, node: &NodeParams, port: usize) -> Slots {
        match port < node.endpoints {
            true => Slots { vcs: self.router.message_classes, own: EJECTION_FLITS, shared: 0 },
            false => self.slots(node.buffer_flits(port), true),
        }
    }

    /// The radix of each digit of a via, and the bits that hold it.
    pub fn via_digits(&self) -> Vec<(usize, Range<usize>)> {
        let levels = self.routing.detours.as_ref().map_or(0, |detours| detours.levels);
        let mut end = 0;
        let place = |&digit: &usize| {
            let low = end;
            end += index_bits(self.digits[digit]);
            (self.digits[digit], low..end)
        };
        self.routing.levels[..levels].iter().map(place).collect()
    }

    /// The width of a via.
    pub fn via_bits(&self) -> usize {
        self.via_digits().last().map_or(0, |(_, field)| field.end)
    }

    /// The random bits that a via is drawn from. The spare ones even out the odds.
    pub fn via_draw_bits(&self) -> usize {
        (self.via_bits() + 6).min((SEED_BITS - 2 * DRAW_BITS) / 2)
    }

    /// Whether a frame can begin a detour at an input from an endpoint, or at one from a link.
    pub fn decides_detours(&self, is_link: bool) -> bool {
        self.routing.detours.as_ref().is_some_and(|it| !is_link || it.scope != Scope::Source)
    }

    /// The width of an input's xorshift generator, and its shifts: left, right, left.
    pub fn xorshift(&self, is_link: bool) -> (usize, [usize; 3]) {
        if self.decides_detours(is_link) { (SEED_BITS, [13, 7, 17]) } else { (16, [7, 9, 8]) }
    }

    /// The entries of the first table, up to the last that is used. Each path layer starts at a power of two.
    pub fn table_entries(&self) -> usize {
        ((self.routing.layer_count() - 1) << index_bits(self.digits[1])) + self.digits[1]
    }

    /// The widths of one hop of a carried route: a 1 if there is such a hop, its port, and its VC class.
    pub fn hop_fields(&self) -> [usize; 3] {
        [1, index_bits(self.max_radix), index_bits(self.routing.classes[0].len())]
    }

    /// The width of the route that a flit carries.
    pub fn route_bits(&self) -> usize {
        self.routing.carried_hops.unwrap_or(0) * self.hop_fields().iter().sum::<usize>()
    }

    /// The lowest bits of `tuser` that steer a frame.
    pub fn steering_bits(&self) -> usize {
        match (&self.routing.detours, self.routing.layers) {
            (Some(detours), _) if detours.is_steered => 2 + self.via_bits(),
            (_, Some(LayerParams { choice: LayerChoice::User, count, .. })) => index_bits(count),
            _ => 0,
        }
    }

    /// The width of the loads that a router reports on a link.
    pub fn hint_bits(&self) -> usize {
        self.routing.reported_ports().len() * HINT_BITS
    }

    /// Whether flits carry their via; a detour of one hop needs none.
    pub fn carries_via(&self) -> bool {
        self.routing.detours.as_ref().is_some_and(|detours| detours.scope != Scope::EachLevel)
    }

    /// The width of `tdest` and `tid`.
    pub fn id_bits(&self) -> usize {
        index_bits(self.endpoints + self.groups() + usize::from(self.has_spare_number)).max(1)
    }

    /// The width of `tkeep`.
    pub fn keep_bits(&self) -> usize {
        self.router.data_bits / 8
    }

    /// The bits of an address that hold `digit`.
    pub fn digit_field(&self, digit: usize) -> Range<usize> {
        let low = self.digits[..digit].iter().map(|&radix| index_bits(radix)).sum();
        low..low + index_bits(self.digits[digit])
    }

    /// The width of an address.
    pub fn address_bits(&self) -> usize {
        self.digit_field(self.digits.len() - 1).end
    }

    /// The width of the flow hash. Two spare bits even out a VC count that is no power of two.
    pub fn hash_bits(&self) -> usize {
        let counts =
            self.routing.classes.iter().flatten().map(Range::len).chain([self.ingress_vcs()]);
        let bits = |count: usize| index_bits(count) + if count.is_power_of_two() { 0 } else { 2 };
        counts.map(bits).max().unwrap_or(0)
    }

    /// For each bit of the flow hash, the bits of the source and of the address whose parity it is.
    ///
    /// The two differ, or a permutation such as bit-complement would put every flow on one VC.
    pub fn hash_masks(&self) -> Vec<(u32, u32)> {
        let width = self.hash_bits();
        let every = |first: usize, step, end| (first..end).step_by(step).map(|bit| 1 << bit).sum();
        let masks = |bit| {
            (every(2 * bit, 2 * width, self.id_bits()), every(bit, width, self.address_bits()))
        };
        (0..width).map(masks).collect()
    }
}

/// The slots of one input's buffer.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    /// Its VCs.
    pub vcs: usize,
    /// Those that each VC has to itself.
    pub own: usize,
    /// Those that any VC may take once its own are full.
    pub shared: usize,
}

impl Slots {
    /// All of them.
    pub fn total(self) -> usize {
        self.vcs * self.own + self.shared
    }
}

/// The sizes of one node. Its router's endpoint ports come first, then its links.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NodeParams {
    /// How many endpoints it has.
    pub endpoints: usize,
    /// Flits per VC at the input from an endpoint.
    pub endpoint_buffer_flits: usize,
    /// With [`FabricParams::has_short_egress`], by endpoint: the one class whose sink can pause, if any.
    pub pausing_classes: Vec<Option<usize>>,
    /// Its links.
    pub links: Vec<LinkParams>,
}

impl NodeParams {
    /// The router's ports.
    pub fn radix(&self) -> usize {
        self.endpoints + self.links.len()
    }

    /// The width of a port number.
    pub fn port_bits(&self) -> usize {
        index_bits(self.radix())
    }

    /// Flits per VC at an input.
    pub fn buffer_flits(&self, port: usize) -> usize {
        let link = port.checked_sub(self.endpoints);
        link.map_or(self.endpoint_buffer_flits, |link| self.links[link].buffer_flits)
    }

    /// How often a flit may be passed over before the watchdog steps in. Round robin alone passes it
    /// over fewer times than there are ports. With pipelined allocation it is eligible twice for each.
    pub fn patience(&self, fabric: &FabricParams) -> usize {
        let cycles = 2 << usize::from(fabric.router.pipeline.is_pipelined);
        let least = fabric.router.patience.unwrap_or(cycles * self.radix().max(16) - 1);
        (least + 1).next_power_of_two() - 1
    }
}
