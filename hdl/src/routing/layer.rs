use super::flowlets::Flowlets;
use super::lookup::Lookup;
use crate::parts::Product;
use crate::rtl::prelude::*;
use flitsmith_formats::{DRAW_BITS, Entry, FLOW_FACTORS, FabricParams, Flit};
use flitsmith_formats::{LayerChoice, LayerParams, NodeParams};

/// Picks the path layer of a frame that comes from an endpoint.
///
/// With substitutes, the table's entry for that layer names the one that the frame takes.
///
/// It is combinational, and grows with the logarithm of the layers.
#[derive(LogicBlock, Documented)]
pub(super) struct LayerChooser {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The routing table.
    pub(super) routes: Wire<In>,
    /// The arriving flit.
    pub(super) flit: Wire<In, Flit>,
    /// It begins a frame.
    pub(super) begins: Bit<In>,
    /// A random fraction.
    pub(super) draw: Wire<In>,
    /// That frame's layer.
    pub(super) layer: Wire<Out>,

    /// The two terms of the flow's fraction.
    term: Vec<Product>,
    /// A fraction times the layers that it picks among.
    scaled: Product,
    flowlets: Optional<Flowlets>,
    turn: Reg,
    lookup: Optional<Lookup>,
    /// The destination's digit, and then the layer that is picked.
    index: Vec<Wire<Local>>,
    entry: Wire<Local, Entry>,
    port: Wire<Local>,
    asked: Wire<Local>,
    is_free: Bit<Local>,
    factor: Vec<Const>,
    /// By the destination's port, if that decides.
    of_port: Vec<Const>,
    count: Const,
    half: Const,
    digit_low: Const,
    draw_bits: Const,
    by_port: Const<bool>,
    by_draw: Const<bool>,
    by_turn: Const<bool>,
    by_length: Const<bool>,
    by_user: Const<bool>,
    _total_bits: usize,
}

impl LayerChooser {
    pub(super) fn new(fabric: &FabricParams, node: &NodeParams, layers: &LayerParams) -> Self {
        let (entry, layer_bits) = (Entry::shape(fabric, node), index_bits(layers.count));
        let (digit, port_bits) = (fabric.digit_field(1), fabric.digit_field(0).len());
        let is_by = |choice| Const::new(layers.choice == choice);
        Self {
            about: About::of::<Self>("layer_chooser").with("substitutes", layers.has_substitutes),
            clock: Wire::default(),
            routes: Wire::new(entry.stride(fabric) << (digit.len() + layer_bits)),
            flit: Wire::like(&Flit::shape(fabric)),
            begins: Bit::default(),
            draw: Wire::new(DRAW_BITS),
            layer: Wire::new(layer_bits),
            term: many(2, || Product::new(DRAW_BITS, DRAW_BITS)),
            scaled: Product::new(DRAW_BITS + layer_bits, layer_bits + 1),
            flowlets: optional(layers.choice == LayerChoice::Flowlet, || Flowlets::new(layers)),
            turn: Reg::new(layer_bits),
            lookup: optional(layers.has_substitutes, || {
                Lookup::new(fabric, &entry, digit.len() + layer_bits)
            }),
            index: [digit.len(), layer_bits].map(Wire::new).into(),
            entry: Wire::like(&entry),
            port: Wire::new(port_bits),
            asked: Wire::new(layer_bits),
            is_free: Bit::default(),
            factor: FLOW_FACTORS.map(Const::new).into(),
            of_port: (0..1 << port_bits)
                .map(|port| Const::new(bits(port % layers.count, layer_bits)))
                .collect(),
            count: Const::new(bits(layers.count, layer_bits + 1)),
            half: Const::new(layers.count / 2),
            digit_low: Const::new(digit.start),
            draw_bits: Const::new(DRAW_BITS),
            by_port: is_by(LayerChoice::Destination),
            by_draw: Const::new(
                [LayerChoice::Random, LayerChoice::Flowlet].contains(&layers.choice),
            ),
            by_turn: is_by(LayerChoice::RoundRobin),
            by_length: is_by(LayerChoice::Length),
            by_user: is_by(LayerChoice::User),
            _total_bits: DRAW_BITS + layer_bits,
        }
    }
}

impl Logic for LayerChooser {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, turn);
        self.is_free.next = !self.flit.val().header.ordered.any();
        self.term[0].wide.next = self.flit.val().header.src.get_bits::<FIT>(0);
        self.term[0].narrow.next = self.factor[0].val();
        self.term[0].offset.next = 0.into();
        self.term[1].wide.next = self.flit.val().header.dest.get_bits::<FIT>(0);
        self.term[1].narrow.next = self.factor[1].val();
        self.term[1].offset.next = self.term[0].total.val();

        self.scaled.wide.next = self.term[1].total.val();
        self.scaled.narrow.next = self.count.val();
        self.scaled.offset.next = 0.into();
        if self.by_draw.val() && self.is_free.val() {
            self.scaled.wide.next = self.draw.val();
        } else if self.by_length.val() && self.is_free.val() {
            self.scaled.narrow.next = self.half.val();
            if !self.flit.val().last {
                self.scaled.narrow.next = self.count.val() - self.half.val();
                self.scaled.offset.next =
                    bits(self.half.val(), self._total_bits) << self.draw_bits.val();
            }
        }

        self.port.next = self.flit.val().header.dest.get_bits::<FIT>(0);
        self.asked.next = self.flit.val().user.get_bits::<FIT>(0);
        self.index[0].next =
            self.flit.val().header.dest.get_bits::<FIT>(self.digit_low.val().index());
        self.index[1].next = self.scaled.total.val().get_bits::<FIT>(self.draw_bits.val().index());
        if self.by_port.val() {
            self.index[1].next = self.of_port[self.port.val().index()].val();
        } else if self.by_user.val() && self.is_free.val() {
            self.index[1].next = 0.into();
            if self.asked.val() < self.count.val() {
                self.index[1].next = self.asked.val();
            }
        } else if self.by_turn.val() && self.is_free.val() {
            self.index[1].next = self.turn.q.val();
            if self.begins.val() {
                self.turn.d.next = self.turn.q.val() + 1;
                if self.turn.q.val() == self.count.val() - 1 {
                    self.turn.d.next = 0.into();
                }
            }
        }
        if self.flowlets.present.val() {
            clock!(self, clock, flowlets);
            self.flowlets.begins.next = self.begins.val() && self.is_free.val();
            self.flowlets.fraction.next = self.term[1].total.val();
            self.flowlets.drawn.next =
                self.scaled.total.val().get_bits::<FIT>(self.draw_bits.val().index());
            if self.is_free.val() {
                self.index[1].next = self.flowlets.layer.val();
            }
        }

        self.layer.next = self.index[1].val();
        self.entry.next = bits_as(0, &self.entry);
        if self.lookup.present.val() {
            self.lookup.routes.next = self.routes.val();
            self.lookup.digit.next = self.index.val();
            self.lookup.consulted.next = true;
            self.lookup.otherwise.next = bits_as(0, &self.entry);
            self.entry.next = self.lookup.decision.val();
            self.layer.next = self.entry.val().substitute;
        }
    }
}
