//! The entries of a routing table.

use crate::params::{FabricParams, NodeParams, secded_bits, secded_check};
use crate::record::Value;
use crate::word::{Word, index_bits};
use num_bigint::BigUint;

crate::record! {
    /// An entry of a routing table.
    Entry {
        /// The path layer that a source takes if it picks this entry's.
        substitute: Word,
/// The destination cannot be reached. Only writable tables have this.
        discards: Word,
        /// False where this digit of the address is the router's own.
        leaves: bool,
        /// A bit for each candidate output, or a number if no entry of the fabric has two.
        ports: Word,
        /// The VC class at that output.
        class: Word,
        /// About how many hops are left.
        hops: Word,
        /// The output at the next router is certain.
        has_onward: Word,
        /// That output, counted from the first that is reported.
        onward: Word,
        /// A via that is worth trying.
        guide: Word,
        /// With source routing: the later hops, the next one lowest.
        rest: Word,
    }
}

impl Entry {
    /// The widths of its fields.
    pub fn shape(fabric: &FabricParams, node: &NodeParams) -> Self {
        let (routing, weighing) = (&fabric.routing, fabric.routing.weighing());
        let (has_guides, substitutes) =
            (routing.has_guides(), routing.layers.filter(|it| it.has_substitutes));
        Self {
            substitute: Word::zero(substitutes.map_or(0, |_| routing.layer_bits())),
            rest: Word::zero(fabric.route_bits()),
            leaves: false,
            discards: Word::zero(fabric.has_writable_tables().into()),
            ports: Word::zero(routing.selection.map_or(node.port_bits(), |_| node.radix())),
            class: Word::zero(index_bits(routing.classes[0].len())),
            hops: Word::zero(weighing.map_or(0, |weighing| weighing.hop_bits)),
            has_onward: Word::zero(routing.hint_ports().min(1)),
            onward: Word::zero(index_bits(routing.reported_ports().len())),
            guide: Word::zero(if has_guides { fabric.via_bits() } else { 0 }),
        }
    }

    /// The distance between entries: a power of two, so that finding one takes no multiplier.
    pub fn stride(&self, fabric: &FabricParams) -> usize {
        (self.bits() + self.check_bits(fabric)).next_power_of_two()
    }

    /// The width of the ECC bits that follow the fields.
    pub fn check_bits(&self, fabric: &FabricParams) -> usize {
        if fabric.router.ecc && fabric.has_writable_tables() { secded_bits(self.bits()) } else { 0 }
    }
}

/// Where a table sends a flit that has to leave by a link.
#[derive(Clone, Copy, Debug, Default)]
pub struct Route {
    /// A bit for each output that it may take; with none, it is discarded.
    pub ports: u128,
    /// The VC class there.
    pub class: usize,
    /// About how many hops are left.
    pub hops: usize,
    /// The output that it takes at the next router.
    pub onward: Option<usize>,
    /// A via that is worth trying.
    pub guide: usize,
    /// The path layer that a source takes in place of this one.
    pub substitute: usize,
    /// The later hops, as a flit carries them.
    pub rest: u64,
}

/// The value of one routing table's port, for a digit of this `radix`. `route` takes a path layer and a value of
/// the digit; its `None` passes the flit on to the next table.
pub fn pack(
    fabric: &FabricParams,
    node: &NodeParams,
    radix: usize,
    route: impl Fn(usize, usize) -> Option<Route>,
) -> BigUint {
    let shape = Entry::shape(fabric, node);
    let mut table = BigUint::ZERO;
    for (layer, digit) in
        (0..fabric.routing.layer_count()).flat_map(|it| (0..radix).map(move |digit| (it, digit)))
    {
        let Some(Route { ports, class, hops, onward, guide, substitute, rest }) =
            route(layer, digit)
        else {
            continue;
        };
        let index = layer << index_bits(radix) | digit;
        let number = ports.checked_ilog2().unwrap_or(0).into();
        let most_hops = (1 << shape.hops.bits()) - 1;
        let entry = Entry {
            leaves: ports != 0,
            discards: (ports == 0).into(),
            ports: BigUint::from(fabric.routing.selection.map_or(number, |_| ports)).into(),
            class: class.into(),
            hops: hops.min(most_hops).into(),
            has_onward: onward.is_some().into(),
            onward: onward.map_or(0, |port| port - fabric.routing.reported_ports().start).into(),
            guide: guide.into(),
            substitute: substitute.into(),
            rest: BigUint::from(rest).into(),
        };
        let entry = shape.adopt(&entry).word();
        let set = (0..entry.bits()).filter(|&bit| entry.get_bit(bit));
        let mut word: BigUint = set.map(|bit| BigUint::from(1u8) << bit).sum();
        if fabric.router.ecc && fabric.has_writable_tables() {
            word |= BigUint::from(secded_check(&word, entry.bits())) << entry.bits();
        }
        table |= word << (index * shape.stride(fabric));
    }
    table
}
