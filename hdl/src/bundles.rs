//! The records and port bundles that more than one module uses.

use crate::rtl::prelude::*;
use flitsmith_formats::{Credit, Entry, FabricParams, Flit, NodeParams, TRACKED_FLOWS};

/// The routing tables of a router, one for each level.
pub(crate) fn route_tables(fabric: &FabricParams, node: &NodeParams) -> Vec<Wire<In>> {
    let stride = Entry::shape(fabric, node).stride(fabric);
    let table = |&digit: &usize| {
        Wire::new(stride << (fabric.digit_field(digit).len() + fabric.routing.layer_bits()))
    };
    fabric.routing.levels.iter().map(table).collect()
}

/// What a router knows of congestion. All but the bias hold a field for each link.
#[derive(LogicInterface, Documented)]
pub(crate) struct Congestion {
    /// The load of each link.
    pub(crate) loads: Wire<In>,
    /// For each link, the loads that the router beyond it has reported.
    pub(crate) heard: Wire<In>,
    /// A bit for each link that has failed.
    pub(crate) dead: Wire<In>,
    /// What a detour must save, in flits times hops.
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
        /// Pulses for a word that was read with one wrong bit.
        corrected: bool,
        /// Pulses for a word that was read with two.
        failed: bool,
    }
}

impl Upsets {
    pub(crate) const NONE: Self = Self { corrected: false, failed: false };
}

record! {
    /// Pulses for what happened to the route of a flit.
    RouteEvents {
        /// Pulses when a frame has begun its first detour.
        detoured: bool,
        /// Pulses when a frame was discarded by its table entry.
        unroutable: bool,
        /// Pulses when a table entry had one wrong bit.
        table_corrected: bool,
        /// Pulses when a table entry had two.
        table_failed: bool,
        }
}

impl RouteEvents {
    pub(crate) const NONE: Self =
        Self { detoured: false, unroutable: false, table_corrected: false, table_failed: false };
}

record! {
    /// Pulses for what happened at an input a cycle ago.
    InputEvents {
        /// What happened in routing.
        route: RouteEvents,
        /// By bank: pulses when a stored flit had one wrong bit.
        buffer_corrected: Word,
        /// By bank: pulses when a stored flit had two.
        buffer_failed: Word,
    }
}

impl InputEvents {
    pub(crate) fn shape(banks: usize) -> Self {
        let [buffer_corrected, buffer_failed] = [banks; 2].map(Word::zero);
        Self { route: RouteEvents::NONE, buffer_corrected, buffer_failed }
    }
}

record! {
    /// What the management registers see of an endpoint. Each field has a bit for each message class.
    StreamStatus {
        /// Its source is in mid-frame, and offers no beat although one would be taken.
        starved: Word,
        /// Its sink does not take the beat that it is offered.
        refused: Word,
        /// Pulses for a frame that was discarded on its way in.
        dropped_in: Word,
        /// Pulses for a frame that was discarded on its way out.
        dropped_out: Word,
    }
}

impl StreamStatus {
    pub(crate) fn shape(fabric: &FabricParams) -> Self {
        let [starved, refused, dropped_in, dropped_out] =
            [fabric.router.message_classes; 4].map(Word::zero);
        Self { starved, refused, dropped_in, dropped_out }
    }
}

/// The receiving end of a channel. It takes a flit in any cycle, and later returns a credit for it.
#[derive(LogicInterface, Documented)]
#[join = "Tx"]
pub(crate) struct Rx {
    /// A flit that arrives; its sender holds a credit for it.
    pub(crate) flit: Wire<In, Flit>,
    /// The credit for a flit that has left the buffer.
    pub(crate) credit: Wire<Out, Credit>,
}

impl Rx {
    pub(crate) fn new(flit: &Flit) -> Self {
        Self { flit: Wire::like(flit), credit: Wire::like(&Credit::of(flit)) }
    }
}

/// The sending end of a channel. It spends one credit of a VC on each flit.
#[derive(LogicInterface, Documented)]
pub(crate) struct Tx {
    /// A flit that leaves, at the cost of one credit.
    pub(crate) flit: Wire<Out, Flit>,
    /// A credit that comes back.
    pub(crate) credit: Wire<In, Credit>,
}

impl Tx {
    pub(crate) fn new(flit: &Flit) -> Self {
        Self { flit: Wire::like(flit), credit: Wire::like(&Credit::of(flit)) }
    }
}

flitsmith_formats::field_names! {
    /// The signals of a stream into the fabric or out of it.
    StreamSignal: tdata, tkeep, tuser, tvalid, tready, tlast, tdest, tid, ordered, error, dropped, held
}

/// An AXI4-Stream into the fabric.
#[derive(LogicInterface, Documented)]
#[join = "StreamSource"]
pub(crate) struct StreamIn {
    /// The beat's bytes, the first in the lowest bits.
    pub(crate) tdata: Wire<In>,
    /// A bit for each byte of `tdata` that counts.
    pub(crate) tkeep: Wire<In>,
    /// The user's own bits, which travel with the beat.
    pub(crate) tuser: Wire<In>,
    /// A beat is offered. It must stay as it is until it is taken.
    pub(crate) tvalid: Bit<In>,
    /// A beat that is offered is taken at this edge.
    pub(crate) tready: Bit<Out>,
    /// The beat ends its frame.
    pub(crate) tlast: Bit<In>,
    /// The number of the destination. It is read with a frame's first beat.
    pub(crate) tdest: Wire<In>,
    /// With a frame's first beat: keep it in order with its flow, on the minimal route.
    pub(crate) ordered: Wire<In>,
    /// The beat is damaged, or closes a frame that was cut.
    pub(crate) error: Wire<In>,
    /// High for one cycle after the first beat of a frame that no endpoint takes.
    pub(crate) dropped: Bit<Out>,
    /// Eight fields, each zero or a 1 above the number of a destination that congestion control holds.
    pub(crate) held: Wire<Out>,
}

impl StreamIn {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        Self {
            tdata: Wire::new(fabric.router.data_bits),
            tkeep: Wire::new(fabric.keep_bits()),
            tuser: Wire::new(fabric.flit_user_bits()),
            tvalid: Bit::default(),
            tready: Bit::default(),
            tlast: Bit::default(),
            tdest: Wire::new(fabric.id_bits()),
            ordered: Wire::new(fabric.routing.is_adaptive.into()),
            error: Wire::new(fabric.sources_flag_errors.into()),
            dropped: Bit::default(),
            held: Wire::new(
                fabric.congestion.map_or(0, |_| TRACKED_FLOWS * (fabric.id_bits() + 1)),
            ),
        }
    }
}

/// The same from its source's side.
#[derive(LogicInterface, Documented)]
pub(crate) struct StreamSource {
    /// Its `tdata`.
    pub(crate) tdata: Wire<Out>,
    /// Its `tkeep`.
    pub(crate) tkeep: Wire<Out>,
    /// Its `tuser`.
    pub(crate) tuser: Wire<Out>,
    /// Its `tvalid`.
    pub(crate) tvalid: Bit<Out>,
    /// Its `tready`.
    pub(crate) tready: Bit<In>,
    /// Its `tlast`.
    pub(crate) tlast: Bit<Out>,
    /// Its `tdest`.
    pub(crate) tdest: Wire<Out>,
    /// Its `ordered`.
    pub(crate) ordered: Wire<Out>,
    /// Its `error`.
    pub(crate) error: Wire<Out>,
    /// Its `dropped`.
    pub(crate) dropped: Bit<In>,
    /// Its `held`.
    pub(crate) held: Wire<In>,
}

impl StreamSource {
    /// For a stream that shows nothing as held.
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        let StreamIn { tdata, tkeep, tuser, tdest, ordered, error, .. } = StreamIn::new(fabric);
        let [tdata, tkeep, tuser, tdest, ordered, error] =
            [tdata, tkeep, tuser, tdest, ordered, error].map(|wire| Wire::like(&wire.val()));
        let (tvalid, tready, tlast, dropped) = Default::default();
        let held = Wire::new(0);
        Self { tdata, tkeep, tuser, tvalid, tready, tlast, tdest, ordered, error, dropped, held }
    }
}

/// An AXI4-Stream out of the fabric.
#[derive(LogicInterface, Documented)]
#[join = "StreamSink"]
pub(crate) struct StreamOut {
    /// The beat's bytes, the first in the lowest bits.
    pub(crate) tdata: Wire<Out>,
    /// A bit for each byte of `tdata` that counts.
    pub(crate) tkeep: Wire<Out>,
    /// The user's own bits, which travel with the beat.
    pub(crate) tuser: Wire<Out>,
    /// A beat is offered. It must stay as it is until it is taken.
    pub(crate) tvalid: Bit<Out>,
    /// A beat that is offered is taken at this edge.
    pub(crate) tready: Bit<In>,
    /// The beat ends its frame.
    pub(crate) tlast: Bit<Out>,
    /// The number of the source.
    pub(crate) tid: Wire<Out>,
    /// High from a damaged beat to the end of its frame.
    pub(crate) error: Wire<Out>,
}

impl StreamOut {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        Self {
            tdata: Wire::new(fabric.router.data_bits),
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

/// The same from its sink's side.
#[derive(LogicInterface, Documented)]
pub(crate) struct StreamSink {
    /// Its `tdata`.
    pub(crate) tdata: Wire<In>,
    /// Its `tkeep`.
    pub(crate) tkeep: Wire<In>,
    /// Its `tuser`.
    pub(crate) tuser: Wire<In>,
    /// Its `tvalid`.
    pub(crate) tvalid: Bit<In>,
    /// Its `tready`.
    pub(crate) tready: Bit<Out>,
    /// Its `tlast`.
    pub(crate) tlast: Bit<In>,
    /// Its `tid`.
    pub(crate) tid: Wire<In>,
    /// Its `error`.
    pub(crate) error: Wire<In>,
}

impl StreamSink {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        let StreamOut { tdata, tkeep, tuser, tid, error, .. } = StreamOut::new(fabric);
        let [tdata, tkeep, tuser, tid, error] =
            [tdata, tkeep, tuser, tid, error].map(|wire| Wire::like(&wire.val()));
        let (tvalid, tready, tlast) = Default::default();
        Self { tdata, tkeep, tuser, tvalid, tready, tlast, tid, error }
    }
}

/// Where one message class of an endpoint meets the multicast engine.
#[derive(LogicInterface, Documented)]
#[join = "CopySide"]
pub(crate) struct CopyPort {
    /// The endpoint's next flit for a group.
    pub(crate) offered: Wire<Out, Flit>,
    /// That flit leaves at this edge.
    pub(crate) taken: Bit<In>,
    /// The flit that is being copied.
    pub(crate) copy: Wire<In, Flit>,
    /// It is for this endpoint; the engine holds a credit for it.
    pub(crate) arrives: Bit<In>,
    /// A credit goes back.
    pub(crate) freed: Bit<Out>,
}

impl CopyPort {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        let ((taken, arrives, freed), flit) = (Default::default(), Flit::on_link(fabric));
        Self { offered: Wire::like(&flit), taken, copy: Wire::like(&flit), arrives, freed }
    }
}

/// The same from the engine's side.
#[derive(LogicInterface, Documented)]
pub(crate) struct CopySide {
    /// The endpoint's next flit for a group.
    pub(crate) offered: Wire<In, Flit>,
    /// That flit leaves at this edge.
    pub(crate) taken: Bit<Out>,
    /// The flit that is being copied.
    pub(crate) copy: Wire<Out, Flit>,
    /// It is for this endpoint, at the cost of one credit.
    pub(crate) arrives: Bit<Out>,
    /// A credit comes back.
    pub(crate) freed: Bit<In>,
}

impl CopySide {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        let ((taken, arrives, freed), flit) = (Default::default(), Flit::on_link(fabric));
        Self { offered: Wire::like(&flit), taken, copy: Wire::like(&flit), arrives, freed }
    }
}
