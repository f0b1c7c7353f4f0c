//! The records and port bundles that more than one module uses.

use crate::rtl::prelude::*;
use crate::trees::ERA_BITS;
use crate::{FabricParams, NodeParams, secded_bits};

record! {
    /// One beat of a frame. Every flit carries the header beside its data.
    Flit {
        valid: bool,
        vc: Word,
        /// Ends its frame.
        last: bool,
        /// It is known to be damaged, or stands in for the end of a frame that was cut.
        error: Word,
        /// Its frame takes the one route of its flow. Only adaptive routing has this.
        ordered: Word,
        /// In a frame's first flit: whether it is before, on or after a detour, and by way of where.
        leg: Word,
        via: Word,
        /// The destination's address.
        dest: Word,
        /// The source's endpoint number.
        src: Word,
        /// The end-to-end check of its frame so far.
        check: Word,
        user: Word,
        keep: Word,
        data: Word,
        /// It is the collective engine's word, with the rest of its header here. It takes no VC.
        collective: Word,
        tree: Word,
        op: Word,
        datatype: Word,
        status: Word,
        era: Word,
    }
}

impl Flit {
    pub(crate) fn shape(fabric: &FabricParams) -> Self {
        let [collective, tree, op, datatype, status, era] =
            [1, index_bits(fabric.trees()), 4, 3, fabric.status_bits(), ERA_BITS]
                .map(|width| Word::zero(if fabric.trees() > 0 { width } else { 0 }));
        Self {
            collective,
            tree,
            op,
            datatype,
            status,
            era,
            valid: false,
            vc: Word::zero(fabric.vc_bits()),
            last: false,
            error: Word::zero(fabric.flits_carry_errors().into()),
            check: Word::zero(fabric.check_bits()),
            ordered: Word::zero(fabric.routing.is_adaptive.into()),
            leg: Word::zero(fabric.routing.leg_bits()),
            via: Word::zero(if fabric.carries_via() { fabric.via_bits() } else { 0 }),
            dest: Word::zero(fabric.address_bits()),
            src: Word::zero(fabric.id_bits()),
            user: Word::zero(fabric.flit_user_bits()),
            keep: Word::zero(fabric.keep_bits()),
            data: Word::zero(fabric.data_bits),
        }
    }

    /// A flit on its way to an endpoint, which has a VC for each message class and needs no route.
    pub(crate) fn ejected(fabric: &FabricParams) -> Self {
        let [vc, ordered, leg, via, dest] =
            [index_bits(fabric.message_classes), 0, 0, 0, 0].map(Word::zero);
        Self { vc, ordered, leg, via, dest, ..Self::shape(fabric) }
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
        /// The destination cannot be reached. Only writable tables have this.
        discards: Word,
        /// False where this digit of the address is the router's own.
        leaves: bool,
        /// A bit for each candidate, or a number if no entry of the fabric has two.
        ports: Word,
        class: Word,
        /// The rest is for weighing detours: the hops left, the output at the next router if that
        /// is certain, and a via that is worth trying.
        hops: Word,
        has_onward: Word,
        onward: Word,
        guide: Word,
    }
}

impl Entry {
    pub(crate) fn shape(fabric: &FabricParams, node: &NodeParams) -> Self {
        let (routing, weighing) = (&fabric.routing, fabric.routing.weighing());
        let has_guides = weighing.is_some_and(|weighing| weighing.has_guides);
        Self {
            leaves: false,
            discards: Word::zero(fabric.has_writable_tables().into()),
            ports: Word::zero(routing.selection.map_or(node.port_bits(), |_| node.radix())),
            class: Word::zero(index_bits(routing.classes[0].len())),
            hops: Word::zero(weighing.map_or(0, |weighing| weighing.hop_bits)),
            has_onward: Word::zero(routing.hint_ports().min(1)),
            onward: Word::zero(index_bits(routing.hint_ports())),
            guide: Word::zero(if has_guides { fabric.via_bits() } else { 0 }),
        }
    }

    /// The distance between entries: a power of two, so that finding one takes no multiplier.
    pub(crate) fn stride(&self, fabric: &FabricParams) -> usize {
        (self.bits() + self.check_bits(fabric)).next_power_of_two()
    }

    pub(crate) fn check_bits(&self, fabric: &FabricParams) -> usize {
        if fabric.ecc && fabric.has_writable_tables() { secded_bits(self.bits()) } else { 0 }
    }
}

/// The routing tables of a router, one for each level.
pub(crate) fn route_tables(fabric: &FabricParams, node: &NodeParams) -> Vec<Wire<In>> {
    let stride = Entry::shape(fabric, node).stride(fabric);
    let table = |&digit: &usize| Wire::new(stride << fabric.digit_field(digit).len());
    fabric.routing.levels.iter().map(table).collect()
}

/// What a router knows of congestion. All but the bias hold a field for each link.
#[derive(LogicInterface)]
pub(crate) struct Congestion {
    /// Each link's load.
    pub(crate) loads: Wire<In>,
    /// What the router beyond each link has reported of its own.
    pub(crate) heard: Wire<In>,
    pub(crate) dead: Wire<In>,
    /// What a detour must save.
    pub(crate) bias: Wire<In>,
}

impl Congestion {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let load_bits = if fabric.routing.counts_loads() { fabric.routing.load_bits } else { 0 };
        let each = |bits| Wire::new(node.links.len() * bits);
        let (dead, bias) = (each(fabric.has_retry.into()), Wire::new(fabric.bias_bits()));
        Self { loads: each(load_bits), heard: each(fabric.hint_bits()), dead, bias }
    }
}

record! {
    /// Pulses for words that were read with one wrong bit, and with two.
    Upsets {
        corrected: bool,
        failed: bool,
    }
}

impl Upsets {
    pub(crate) const NONE: Self = Self { corrected: false, failed: false };
}

record! {
    /// Pulses for what happened at an input a cycle ago.
    InputEvents {
        detoured: bool,
        unroutable: bool,
        table_corrected: bool,
        table_failed: bool,
        buffer_corrected: bool,
        buffer_failed: bool,
    }
}

impl InputEvents {
    pub(crate) const NONE: Self = Self {
        detoured: false,
        unroutable: false,
        table_corrected: false,
        table_failed: false,
        buffer_corrected: false,
        buffer_failed: false,
    };
}

record! {
    /// What the management registers see of an endpoint. Each field has a bit for each message class.
    StreamStatus {
        /// Its source is in mid-frame, and offers no beat although one would be taken.
        starved: Word,
        /// Its sink does not take the beat that it is offered.
        refused: Word,
        /// Pulses for a frame that was discarded on its way in, and on its way out.
        dropped_in: Word,
        dropped_out: Word,
    }
}

impl StreamStatus {
    pub(crate) fn shape(fabric: &FabricParams) -> Self {
        let [starved, refused, dropped_in, dropped_out] =
            [fabric.message_classes; 4].map(Word::zero);
        Self { starved, refused, dropped_in, dropped_out }
    }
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
    pub(crate) tuser: Wire<In>,
    pub(crate) tvalid: Bit<In>,
    pub(crate) tready: Bit<Out>,
    pub(crate) tlast: Bit<In>,
    /// Sampled on a frame's first beat, as is `ordered`.
    pub(crate) tdest: Wire<In>,
    /// Asks for the in-order minimal route. Only adaptive routing has this.
    pub(crate) ordered: Wire<In>,
    /// The beat is damaged, or closes a frame that was cut.
    pub(crate) error: Wire<In>,
    /// High for one cycle after the first beat of a frame that no endpoint takes.
    pub(crate) dropped: Bit<Out>,
}

impl StreamIn {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        Self {
            tdata: Wire::new(fabric.data_bits),
            tkeep: Wire::new(fabric.keep_bits()),
            tuser: Wire::new(fabric.flit_user_bits()),
            tvalid: Bit::default(),
            tready: Bit::default(),
            tlast: Bit::default(),
            tdest: Wire::new(fabric.id_bits()),
            ordered: Wire::new(fabric.routing.is_adaptive.into()),
            error: Wire::new(fabric.sources_flag_errors.into()),
            dropped: Bit::default(),
        }
    }
}

/// An AXI4-Stream out of the fabric.
#[derive(LogicInterface)]
pub(crate) struct StreamOut {
    pub(crate) tdata: Wire<Out>,
    pub(crate) tkeep: Wire<Out>,
    pub(crate) tuser: Wire<Out>,
    pub(crate) tvalid: Bit<Out>,
    pub(crate) tready: Bit<In>,
    pub(crate) tlast: Bit<Out>,
    /// The source.
    pub(crate) tid: Wire<Out>,
    /// High from a damaged beat to the end of its frame.
    pub(crate) error: Wire<Out>,
}

impl StreamOut {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        Self {
            tdata: Wire::new(fabric.data_bits),
            tkeep: Wire::new(fabric.keep_bits()),
            tuser: Wire::new(fabric.flit_user_bits()),
            tvalid: Bit::default(),
            tready: Bit::default(),
            tlast: Bit::default(),
            tid: Wire::new(fabric.id_bits()),
            error: Wire::new(fabric.flags_errors().into()),
        }
    }
}
