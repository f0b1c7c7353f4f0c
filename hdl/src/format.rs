//! Wire formats: where each field lies in a flit, a credit and a routing table.

use crate::bundles::{Credit, Entry, Flit};
use crate::rtl::prelude::Value;
use crate::{FabricParams, NodeParams};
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

/// Where a table sends a flit that has to leave by a link.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    /// A bit for each output that it may take.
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
        let ports = if fabric.routing.selection.is_some() { ports } else { ports.ilog2().into() };
        let entry = Entry {
            leaves: true,
            ports: BigUint::from(ports).into(),
            class: class.into(),
            hops: hops.into(),
            has_onward: onward.is_some().into(),
            onward: onward.unwrap_or(0).into(),
            guide: guide.into(),
        };
        let entry = shape.adopt(&entry).word();
        for bit in (0..entry.bits()).filter(|&bit| entry.get_bit(bit)) {
            table.set_bit((index * shape.stride() + bit) as u64, true);
        }
    }
    table
}
