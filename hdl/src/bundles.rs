//! The records and port bundles that more than one module uses.

use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams};

record! {
    /// One beat of a frame. Every flit carries the header beside its data.
    Flit {
        valid: bool,
        vc: Word,
        /// Ends its frame.
        last: bool,
        /// The destination's address.
        dest: Word,
        /// The source's endpoint number.
        src: Word,
        keep: Word,
        data: Word,
    }
}

impl Flit {
    pub(crate) fn shape(fabric: &FabricParams) -> Self {
        Self {
            valid: false,
            vc: Word::zero(fabric.vc_bits()),
            last: false,
            dest: Word::zero(fabric.address_bits()),
            src: Word::zero(fabric.id_bits()),
            keep: Word::zero(fabric.keep_bits()),
            data: Word::zero(fabric.data_bits),
        }
    }

    /// A flit on its way to an endpoint, which has one VC and needs no address.
    pub(crate) fn ejected(fabric: &FabricParams) -> Self {
        Self { vc: Word::zero(0), dest: Word::zero(0), ..Self::shape(fabric) }
    }
}

record! {
    /// Says that one slot of a VC's buffer is free again.
    Credit {
        valid: bool,
        vc: Word,
    }
}

impl Credit {
    pub(crate) fn shape(vcs: usize) -> Self {
        Self { valid: false, vc: Word::zero(index_bits(vcs)) }
    }

    /// The credit that answers `flit`.
    pub(crate) fn of(flit: &Flit) -> Self {
        Self { valid: false, vc: flit.vc.clone() }
    }
}

record! {
    /// An entry of a routing table.
    Entry {
        /// False where this digit of the address is the router's own.
        leaves: bool,
        port: Word,
        class: Word,
    }
}

impl Entry {
    pub(crate) fn shape(fabric: &FabricParams, node: &NodeParams) -> Self {
        let class = Word::zero(index_bits(fabric.classes.len()));
        Self { leaves: false, port: Word::zero(node.port_bits()), class }
    }

    /// The distance between entries: a power of two, so that finding one takes no multiplier.
    pub(crate) fn stride(&self) -> usize {
        self.bits().next_power_of_two()
    }
}

/// The routing tables of a router, one for each level.
pub(crate) fn route_tables(fabric: &FabricParams, node: &NodeParams) -> Vec<Wire<In>> {
    let stride = Entry::shape(fabric, node).stride();
    fabric
        .levels
        .iter()
        .map(|&digit| Wire::new(stride << fabric.digit_field(digit).len()))
        .collect()
}

/// The receiving end of a channel. It takes a flit in any cycle, and later returns a credit for it.
#[derive(LogicInterface)]
#[join = "Tx"]
pub(crate) struct Rx {
    pub(crate) flit: Wire<In, Flit>,
    pub(crate) credit: Wire<Out, Credit>,
}

impl Rx {
    pub(crate) fn new(flit: &Flit) -> Self {
        Self { flit: Wire::like(flit), credit: Wire::like(&Credit::of(flit)) }
    }
}

/// The sending end of a channel. It spends one credit of a VC on each flit.
#[derive(LogicInterface)]
pub(crate) struct Tx {
    pub(crate) flit: Wire<Out, Flit>,
    pub(crate) credit: Wire<In, Credit>,
}

impl Tx {
    pub(crate) fn new(flit: &Flit) -> Self {
        Self { flit: Wire::like(flit), credit: Wire::like(&Credit::of(flit)) }
    }
}

/// An AXI4-Stream into the fabric.
#[derive(LogicInterface)]
pub(crate) struct StreamIn {
    pub(crate) tdata: Wire<In>,
    pub(crate) tkeep: Wire<In>,
    pub(crate) tvalid: Bit<In>,
    pub(crate) tready: Bit<Out>,
    pub(crate) tlast: Bit<In>,
    /// Sampled on a frame's first beat.
    pub(crate) tdest: Wire<In>,
    /// High for one cycle after the first beat of a frame for no endpoint.
    pub(crate) dropped: Bit<Out>,
}

impl StreamIn {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        Self {
            tdata: Wire::new(fabric.data_bits),
            tkeep: Wire::new(fabric.keep_bits()),
            tvalid: Bit::default(),
            tready: Bit::default(),
            tlast: Bit::default(),
            tdest: Wire::new(fabric.id_bits()),
            dropped: Bit::default(),
        }
    }
}

/// An AXI4-Stream out of the fabric.
#[derive(LogicInterface)]
pub(crate) struct StreamOut {
    pub(crate) tdata: Wire<Out>,
    pub(crate) tkeep: Wire<Out>,
    pub(crate) tvalid: Bit<Out>,
    pub(crate) tready: Bit<In>,
    pub(crate) tlast: Bit<Out>,
    /// The source.
    pub(crate) tid: Wire<Out>,
}

impl StreamOut {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        Self {
            tdata: Wire::new(fabric.data_bits),
            tkeep: Wire::new(fabric.keep_bits()),
            tvalid: Bit::default(),
            tready: Bit::default(),
            tlast: Bit::default(),
            tid: Wire::new(fabric.id_bits()),
        }
    }
}
