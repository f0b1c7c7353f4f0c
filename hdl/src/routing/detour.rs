use super::draw::DrawVia;
use super::hop::{Hop, Way};
use crate::bundles::{Congestion, Entry, route_tables};
use crate::rtl::prelude::*;
use crate::{DRAW_BITS, DetourParams, FabricParams, NodeParams, Scope, leg};

const ABOUT: &str = "Decides whether a frame goes towards a via. Where a detour may begin, it \
    draws a via and weighs the two routes by load times hops. Elsewhere it follows the via that \
    the frame carries. Combinational.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Detour {
    about: About,
    pub(super) routes: Vec<Wire<In>>,
    pub(super) congestion: Congestion,
    /// From the frame's first flit.
    pub(super) ordered: Bit<In>,
    pub(super) leg: Wire<In>,
    pub(super) carried_via: Wire<In>,
    /// From the hop towards its destination.
    pub(super) minimal: Wire<In, Way>,
    pub(super) guide: Wire<In>,
    pub(super) leaving: Wire<In>,
    /// A draw among ports, and two fractions.
    pub(super) draw: Wire<In>,
    pub(super) fractions: Wire<In>,
    pub(super) taken: Bit<Out>,
    pub(super) way: Wire<Out, Way>,
    pub(super) via: Wire<Out>,
    /// The two vias, of which the second is tried only by UGAL that looks ahead.
    draw_via: Vec<DrawVia>,
    vias: Vec<Wire<Local>>,
    hop: Vec<Hop>,
    drawn: Wire<Local, Way>,
    rival: Wire<Local, Way>,
    decides: Bit<Local>,
    drawn_is_fit: Bit<Local>,
    rival_wins: Bit<Local>,
    saves: Bit<Local>,
    may_decide: Const<bool>,
    can_die: Const<bool>,
    by_level: Const<bool>,
    weighed: Const<bool>,
    tries_two: Const<bool>,
    has_guides: Const<bool>,
    outbound: Const,
    every_level: Const,
    fraction_bits: Const,
    /// As wide as a cost.
    hops_after_via: Const,
    _cost_bits: usize,
}

impl Detour {
    pub(super) fn new(
        fabric: &FabricParams,
        node: &NodeParams,
        detours: &DetourParams,
        is_link: bool,
    ) -> Self {
        let (way, weighing) = (Way::shape(fabric, node), detours.weighing.as_ref());
        let fields: Vec<_> = fabric.via_digits().into_iter().map(|(_, field)| field).collect();
        let after = weighing.map_or(0, |weighing| weighing.hops_after_via);
        let cost_bits = 1 + fabric.bias_bits().max(way.load.bits() + way.hops.bits() + 1);
        Self {
            about: About::new(format!("detour_{}", node.radix()), ABOUT),
            routes: route_tables(fabric, node),
            congestion: Congestion::new(fabric, node),
            ordered: Bit::default(),
            leg: Wire::new(fabric.routing.leg_bits()),
            carried_via: Wire::new(fabric.via_bits()),
            minimal: Wire::like(&way),
            guide: Wire::like(&Entry::shape(fabric, node).guide),
            leaving: Wire::new(detours.levels),
            draw: Wire::new(DRAW_BITS),
            fractions: Wire::new(2 * fabric.via_draw_bits()),
            taken: Bit::default(),
            via: Wire::new(fabric.via_bits()),
            draw_via: many(2, || DrawVia::new(fabric)),
            vias: many(2, || Wire::new(fabric.via_bits())),
            hop: many(2, || Hop::new("via", fabric, node, &fields)),
            drawn: Wire::like(&way),
            rival: Wire::like(&way),
            way: Wire::like(&way),
            decides: Bit::default(),
            drawn_is_fit: Bit::default(),
            rival_wins: Bit::default(),
            saves: Bit::default(),
            may_decide: Const::new(fabric.decides_detours(is_link)),
            can_die: Const::new(fabric.has_retry),
            by_level: Const::new(detours.scope == Scope::EachLevel),
            weighed: Const::new(weighing.is_some()),
            tries_two: Const::new(weighing.is_some_and(|weighing| weighing.tries_two)),
            has_guides: Const::new(weighing.is_some_and(|weighing| weighing.has_guides)),
            outbound: Const::new(usize::from(leg::OUTBOUND)),
            every_level: Const::new(!Word::zero(detours.levels)),
            fraction_bits: Const::new(fabric.via_draw_bits()),
            hops_after_via: Const::new(bits(after, cost_bits)),
            _cost_bits: cost_bits,
        }
    }
}

impl Logic for Detour {
    #[hdl_gen]
    fn update(&mut self) {
        self.decides.next = !self.ordered.val() && !self.leg.val().any();
        if self.by_level.val() {
            self.decides.next = !self.ordered.val() && self.leg.val() != self.outbound.val();
        }
        for n in 0..self.hop.len() {
            self.draw_via[n].fraction.next =
                self.fractions.val().get_bits::<FIT>(n * self.fraction_bits.val().index());
            self.vias[n].next = self.draw_via[n].via.val();
            for k in 0..self.routes.len() {
                self.hop[n].routes[k].next = self.routes[k].val();
            }
            Congestion::link(&mut self.congestion, &mut self.hop[n].congestion);
            self.hop[n].place.next = self.vias[n].val();
            self.hop[n].draw.next = self.draw.val();
            self.hop[n].weighs.next = true;
            self.hop[n].consulted.next = self.every_level.val();
            if self.by_level.val() {
                self.hop[n].consulted.next = self.leaving.val() & !(self.leaving.val() - 1);
            }
        }
        if !(self.by_level.val() || (self.may_decide.val() && self.decides.val())) {
            self.vias[0].next = self.carried_via.val();
        }
        if self.has_guides.val() {
            self.vias[1].next = self.guide.val();
        }
        self.drawn.next = self.hop[0].way.val();
        self.rival.next = self.hop[1].way.val();
        if self.can_die.val() {
            self.drawn.next.leaves = self.hop[0].way.val().leaves && !self.drawn.val().dead.any();
            self.rival.next.leaves = self.hop[1].way.val().leaves && !self.rival.val().dead.any();
        }

        self.drawn_is_fit.next = self.drawn.val().leaves
            && !(self.tries_two.val() && self.drawn.val().port == self.minimal.val().port);
        self.rival_wins.next = self.rival.val().leaves
            && self.rival.val().port != self.minimal.val().port
            && !(self.drawn_is_fit.val()
                && self.drawn.val().port != self.rival.val().port
                && self.drawn.val().load < self.rival.val().load);
        self.saves.next = bits(self.minimal.val().load, self._cost_bits) * self.minimal.val().hops
            > (self.hops_after_via.val() + self.way.val().hops) * self.way.val().load
                + self.congestion.bias.val();

        self.way.next = self.drawn.val();
        self.via.next = self.vias[0].val();
        self.taken.next = !self.by_level.val()
            && self.leaving.val().any()
            && self.leg.val() == self.outbound.val()
            && self.drawn.val().leaves;
        if self.may_decide.val() && self.decides.val() {
            self.taken.next = self.leaving.val().any()
                && (self.drawn_is_fit.val() || (self.tries_two.val() && self.rival_wins.val()))
                && (!self.weighed.val() || self.saves.val() || self.minimal.val().dead.any());
            if self.tries_two.val() && self.rival_wins.val() {
                self.way.next = self.rival.val();
                self.via.next = self.vias[1].val();
            }
        }
    }
}
