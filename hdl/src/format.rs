//! Wire formats: where each field lies in a flit, a credit and a routing table.

use crate::bundles::{Credit, Entry, Flit};
use crate::link::Frame;
use crate::rtl::prelude::Value;
use crate::{CollectiveParams, FabricParams, NodeParams, RetryParams, secded_bits, secded_check};
use num_bigint::BigUint;

/// A field of a packed word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: &'static str,
    /// Its lowest bit.
    pub low: usize,
    /// Its width, which may be 0.
    pub width: usize,
}

fn layout(shape: &impl Value) -> Vec<Field> {
    let mut end = 0;
    let place = |(name, width)| {
        end += width;
        Field { name, low: end - width, width }
    };
    shape.fields().into_iter().map(place).collect()
}

/// The fields of a flit on a link, lowest first.
pub fn flit(fabric: &FabricParams) -> Vec<Field> {
    layout(&Flit::shape(fabric))
}

/// The fields of a credit on a link, lowest first.
pub fn credit(fabric: &FabricParams) -> Vec<Field> {
    layout(&Credit::shape(fabric.vcs))
}

/// The fields of a frame on a link with retry, lowest first. The check covers all above it.
pub fn frame(fabric: &FabricParams, retry: &RetryParams) -> Vec<Field> {
    let width = retry.crc(fabric).bits;
    let raised = |field: Field| Field { low: field.low + width, ..field };
    let rest = layout(&Frame::shape(fabric, retry)).into_iter().map(raised);
    [Field { name: "crc", low: 0, width }].into_iter().chain(rest).collect()
}

/// The fields of a routing table's entry, and the distance between two entries. With ECC, its check
/// bits follow the fields.
pub fn entry(fabric: &FabricParams, node: &NodeParams) -> (Vec<Field>, usize) {
    let shape = Entry::shape(fabric, node);
    (layout(&shape), shape.stride(fabric))
}

/// The bits of a word in a RAM. With ECC, check bits and then a copy of all but the payload follow it.
#[derive(Clone, Copy, Debug)]
pub struct Stored {
    /// Those of the word and its checks.
    pub coded: usize,
    /// Those of the copy.
    pub copied: usize,
}

impl Stored {
    fn new(fabric: &FabricParams, bits: usize, payload: usize) -> Self {
        match fabric.ecc {
            true => Self { coded: bits + secded_bits(bits), copied: bits - payload },
            false => Self { coded: bits, copied: 0 },
        }
    }
}

/// What a router's buffer keeps of a flit. `data`, `keep`, `user` and `check` are lowest, in that order.
pub fn stored_flit(fabric: &FabricParams, node: &NodeParams) -> Stored {
    let cargo = crate::router::Cargo::shape(fabric, node, !node.links.is_empty());
    Stored::new(fabric, cargo.bits(), cargo.span("data", "check").len())
}

/// What a collective queue keeps of a word.
pub fn stored_term(fabric: &FabricParams, sizes: &CollectiveParams) -> Stored {
    let term = crate::collective::Term::queued(fabric, sizes);
    Stored::new(fabric, term.bits() - 1, term.span("data", "index").len())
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
}

/// The value of one routing table's port. `None` passes the flit on to the next table.
pub fn table(
    fabric: &FabricParams,
    node: &NodeParams,
    routes: impl Iterator<Item = Option<Route>>,
) -> BigUint {
    let shape = Entry::shape(fabric, node);
    let mut table = BigUint::ZERO;
    for (index, route) in routes.enumerate() {
        let Some(Route { ports, class, hops, onward, guide }) = route else { continue };
        let number = ports.checked_ilog2().unwrap_or(0).into();
        let most_hops = (1 << shape.hops.bits()) - 1;
        let entry = Entry {
            leaves: ports != 0,
            discards: (ports == 0).into(),
            ports: BigUint::from(fabric.routing.selection.map_or(number, |_| ports)).into(),
            class: class.into(),
            hops: hops.min(most_hops).into(),
            has_onward: onward.is_some().into(),
            onward: onward.unwrap_or(0).into(),
            guide: guide.into(),
        };
        let entry = shape.adopt(&entry).word();
        let set = (0..entry.bits()).filter(|&bit| entry.get_bit(bit));
        let mut word: BigUint = set.map(|bit| BigUint::from(1u8) << bit).sum();
        if fabric.ecc && fabric.has_writable_tables() {
            word |= BigUint::from(secded_check(&word, entry.bits())) << entry.bits();
        }
        table |= word << (index * shape.stride(fabric));
    }
    table
}

/// The value of a node's port for one tree. `parent` is zero at the root.
pub fn branch(node: &NodeParams, children: u128, parent: u128, patience: usize) -> BigUint {
    let radix = node.radix();
    (BigUint::from(patience) << radix | BigUint::from(parent)) << radix | BigUint::from(children)
}
