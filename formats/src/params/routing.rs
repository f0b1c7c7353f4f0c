//! The numbers that size route selection.

use super::layers::LayerParams;
use crate::word::index_bits;
use std::ops::Range;

/// The bits of the flow hash or random draw that chooses among an entry's ports.
pub const DRAW_BITS: usize = 8;
/// The width of a router's seed, which keys its flow hash and starts its random numbers.
pub const SEED_BITS: usize = 64;
/// The width of the load that a router reports for each of its outputs.
pub const HINT_BITS: usize = 3;
/// Cycles between two such reports; a power of two.
pub const HINT_PERIOD: usize = 16;

/// The lowest bits of a load, which do not count in the search for the least.
pub const COARSE_LOAD_BITS: usize = 1;

/// The values of a flit's `leg`.
pub mod leg {
    /// It has taken no detour.
    pub const DIRECT: u8 = 0;
    /// It is on its way to its via.
    pub const OUTBOUND: u8 = 1;
    /// It has been there.
    pub const ONWARD: u8 = 2;
    /// Under O1TURN, which has no detours: it consults the tables in reverse.
    pub const REVERSED: u8 = 1;
}

/// How a frame that does not ask for order chooses among an entry's ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// By the flow hash.
    Flow,
    /// By the destination's address, as a point of Sobol's second sequence: any run of address bits
    /// spreads its values evenly over the ports.
    Destination,
    /// By a random draw.
    Random,
    /// The less loaded of the drawn port and the next.
    LeastLoaded,
}

/// Where a frame may begin a detour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// At its first router.
    Source,
    /// At any router, while it is on the direct leg.
    SourceGroup,
    /// At any router, unless it is on the outbound leg, which lasts one hop.
    EachLevel,
}

/// How a router weighs a detour against the minimal route.
#[derive(Clone, Debug)]
pub struct Weighing {
    /// The width of an entry's count of hops.
    pub hop_bits: usize,
    /// The hops that are reckoned from the via to the destination.
    pub hops_after_via: usize,
    /// What a detour must save, in flits times hops.
    pub bias: usize,
    /// It tries a second via, and takes neither that leaves by the minimal port.
    pub tries_two: bool,
    /// Entries name that second via; otherwise it is drawn too.
    pub has_guides: bool,
    /// The outputs on which a neighbour reports; 0 if only local loads count.
    pub hint_ports: usize,
    /// The first of those that any entry names. Links carry no report on the ones below it.
    pub first_hint_port: usize,
    /// A report counts the significant bits of the load, less this many.
    pub hint_shift: usize,
}

/// Detours by way of a random via.
#[derive(Clone, Debug)]
pub struct DetourParams {
    /// A via has a digit for this many tables, counted from the first.
    pub levels: usize,
    /// See [`Scope`].
    pub scope: Scope,
    /// Without it, every frame that can takes a detour.
    pub weighing: Option<Weighing>,
    /// A frame's via is the guide of its destination's entry, and is not drawn.
    pub is_listed: bool,
    /// A frame's `tuser` may ask for a route; see [`wish`](super::layers::wish).
    pub is_steered: bool,
    /// By table: the links of its dimension, if a detour takes the least loaded of them.
    pub level_links: Vec<Range<usize>>,
    /// The loads along both whole routes count. Only the model can do this.
    pub is_global: bool,
}

/// What routers do with their tables.
#[derive(Clone, Debug)]
pub struct RoutingParams {
    /// The digit that indexes each table, in the order that they are consulted.
    pub levels: Vec<usize>,
    /// By leg and class: its VCs. Without detours or both orders there is one leg.
    pub classes: Vec<Vec<Range<usize>>>,
    /// Frames of one flow may take different routes, unless they ask for order.
    pub is_adaptive: bool,
    /// O1TURN: a frame's first router draws the order in which it consults the tables.
    pub has_both_orders: bool,
    /// Present if some entry has several ports; an entry is then a mask, and else a number.
    pub selection: Option<Selection>,
    /// See [`DetourParams`].
    pub detours: Option<DetourParams>,
    /// See [`LayerParams`].
    pub layers: Option<LayerParams>,
    /// With source routing: the most hops that a flit carries, which are all but its first.
    pub carried_hops: Option<usize>,
    /// The width of an output's load, which saturates.
    pub load_bits: usize,
}

impl RoutingParams {
    /// How many path layers there are.
    pub fn layer_count(&self) -> usize {
        self.layers.map_or(1, |it| it.count)
    }

    /// The width of a layer's number.
    pub fn layer_bits(&self) -> usize {
        index_bits(self.layer_count())
    }

    /// The same in a flit. Layers that differ only in their vias need none.
    pub fn carried_layer_bits(&self) -> usize {
        if self.detours.is_some() { 0 } else { self.layer_bits() }
    }

    /// Whether entries name a via.
    pub fn has_guides(&self) -> bool {
        self.weighing().is_some_and(|it| it.has_guides)
            || self.detours.as_ref().is_some_and(|it| it.is_listed)
    }

    /// How detours are weighed, if they are.
    pub fn weighing(&self) -> Option<&Weighing> {
        self.detours.as_ref()?.weighing.as_ref()
    }

    /// Whether routers count the load of their outputs.
    pub fn counts_loads(&self) -> bool {
        self.selection == Some(Selection::LeastLoaded) || self.weighing().is_some()
    }

    /// See [`Weighing::hint_ports`].
    pub fn hint_ports(&self) -> usize {
        self.weighing().map_or(0, |weighing| weighing.hint_ports)
    }

    /// The outputs whose loads links carry.
    pub fn reported_ports(&self) -> Range<usize> {
        self.weighing().map_or(0, |weighing| weighing.first_hint_port)..self.hint_ports()
    }

    /// The width of a flit's `leg`.
    pub fn leg_bits(&self) -> usize {
        index_bits(self.classes.len())
    }
}

/// What an input's random state starts as, before it is mixed with its router's seed.
pub fn input_salt(port: usize) -> u64 {
    (port as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
