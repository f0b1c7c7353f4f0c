use crate::routing::Exit;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit, NodeParams};
use std::ops::Range;

/// Takes from an input the flits that are for one column, and counts their outputs from the column's first.
///
/// It is combinational, and is only wires if the column has every output.
#[derive(LogicBlock, Documented)]
pub(crate) struct Tap {
    about: About,
    /// The flit that the input stores at this edge, in this column or another.
    pub(crate) flit: Wire<In, Flit>,
    /// Where it leaves the router.
    pub(crate) exit: Wire<In, Exit>,
    /// A bit for each of the router's outputs that some route takes from the input.
    pub(crate) turns: Wire<In>,
    /// The flit, if it is for this column.
    pub(crate) own_flit: Wire<Out, Flit>,
    /// Its exit within the column.
    pub(crate) own_exit: Wire<Out, Exit>,
    /// The turns into the column.
    pub(crate) own_turns: Wire<Out>,
    place: Vec<Bit<Local>>,
    /// A bit for each output that is in the column; and for each of those with one bit of its place set.
    is_own: Const,
    has_place_bit: Vec<Const>,
    first_output: Const,
    is_whole: Const<bool>,
}

impl Tap {
    pub(crate) fn new(
        fabric: &FabricParams,
        node: &NodeParams,
        ports: &Range<usize>,
        own_exit: &Exit,
    ) -> Self {
        let those = |test: &dyn Fn(usize) -> bool| {
            let is_one = |port| ports.contains(&port) && test(port - ports.start);
            Const::new(Word::concat((0..1 << node.port_bits()).map(|port| is_one(port).into())))
        };
        let is_whole = ports.len() == node.radix();
        let place_bits = if is_whole { 0 } else { own_exit.port.bits() };
        Self {
            about: About::of::<Self>("tap").inline(),
            flit: Wire::like(&Flit::shape(fabric)),
            exit: Wire::like(&Exit::shape(fabric, node)),
            turns: Wire::new(node.radix()),
            own_flit: Wire::like(&Flit::shape(fabric)),
            own_exit: Wire::like(own_exit),
            own_turns: Wire::new(ports.len()),
            place: many(place_bits, Bit::default),
            is_own: those(&|_| true),
            has_place_bit: (0..place_bits).map(|bit| those(&|at| at >> bit & 1 == 1)).collect(),
            first_output: Const::new(ports.start),
            is_whole: Const::new(is_whole),
        }
    }
}

impl Logic for Tap {
    #[hdl_gen]
    fn update(&mut self) {
        self.own_turns.next = self.turns.val().get_bits::<FIT>(self.first_output.val().index());
        self.own_flit.next = self.flit.val();
        self.own_exit.next.vc = self.exit.val().vc;
        self.own_exit.next.discards = self.exit.val().discards;
        self.own_exit.next.port = self.exit.val().port.get_bits::<FIT>(0);
        for k in 0..self.place.len() {
            self.place[k].next = self.has_place_bit[k].val().get_bit(self.exit.val().port.index());
            self.own_exit.next.port = self.place.val();
        }
        // Synthesis drops a bank that no route reaches.
        if !self.is_whole.val() {
            self.own_flit.next.valid = self.flit.val().valid
                && self.own_turns.val().any()
                && self.is_own.val().get_bit(self.exit.val().port.index());
        }
    }
}
