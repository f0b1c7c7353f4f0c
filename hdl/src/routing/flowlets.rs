use crate::rtl::prelude::*;
use flitsmith_formats::{DRAW_BITS, FLOWLETS, LayerParams};

/// Keeps a flow on its path layer until it has begun no frame for a whole period.
///
/// It answers in the same cycle. It has a few bits for each flow that it tells apart.
#[derive(LogicBlock, Documented)]
pub(super) struct Flowlets {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A frame begins.
    pub(super) begins: Bit<In>,
    /// Its flow's fraction.
    pub(super) fraction: Wire<In>,
    /// A random layer.
    pub(super) drawn: Wire<In>,
    /// The frame's layer.
    pub(super) layer: Wire<Out>,

    timer: Reg,
    /// By flow: its layer, and whether it has begun a frame in this period, and in this or the last.
    kept: Vec<Reg>,
    is_fresh: Vec<Reg<bool>>,
    is_alive: Vec<Reg<bool>>,
    flow: Wire<Local>,
    flow_low: Const,
}

impl Flowlets {
    pub(super) fn new(layers: &LayerParams) -> Self {
        let layer_bits = index_bits(layers.count);
        Self {
            about: About::of::<Self>("flowlets"),
            clock: Wire::default(),
            begins: Bit::default(),
            fraction: Wire::new(DRAW_BITS),
            drawn: Wire::new(layer_bits),
            layer: Wire::new(layer_bits),
            timer: Reg::new(index_bits(layers.period)),
            kept: many(FLOWLETS, || Reg::data(&Word::zero(layer_bits))),
            is_fresh: many(FLOWLETS, Reg::default),
            is_alive: many(FLOWLETS, Reg::default),
            flow: Wire::new(index_bits(FLOWLETS)),
            flow_low: Const::new(DRAW_BITS - index_bits(FLOWLETS)),
        }
    }
}

impl Logic for Flowlets {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, timer);
        self.timer.d.next = self.timer.q.val() + 1;
        self.flow.next = self.fraction.val().get_bits::<FIT>(self.flow_low.val().index());
        self.layer.next = self.drawn.val();
        if self.is_alive[self.flow.val().index()].q.val() {
            self.layer.next = self.kept[self.flow.val().index()].q.val();
        }
        for f in 0..self.kept.len() {
            dff_setup!(self, clock, kept[f], is_fresh[f], is_alive[f]);
            if self.begins.val() && self.flow.val() == f {
                self.kept[f].d.next = self.layer.val();
                self.is_fresh[f].d.next = !self.timer.q.val().all();
                self.is_alive[f].d.next = true;
            } else if self.timer.q.val().all() {
                self.is_fresh[f].d.next = false;
                self.is_alive[f].d.next = self.is_fresh[f].q.val();
            }
        }
    }
}
