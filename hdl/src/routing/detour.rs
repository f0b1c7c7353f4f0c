use super::cost::Cost;
use super::draw::DrawVia;
use super::hop::{Hop, Way};
use super::least_loaded::LeastLoaded;
use crate::bundles::{Congestion, route_tables};
use crate::rtl::prelude::*;
use flitsmith_formats::{
    DRAW_BITS, DetourParams, Entry, FabricParams, NodeParams, Scope, leg, wish,
};

symbols! {
    /// What a frame can ask for.
    Wishes {
        minimal = wish::MINIMAL,
        detour = wish::DETOUR,
        via = wish::VIA,
    }
}

record! {
    /// What the weighing needs, beside the three ways.
    Facts {
        /// A detour may begin here.
        decides: bool,
        /// The user has asked for one.
        is_forced: Word,
/// The minimal route leaves by a link.
        leaves: bool,
        /// The frame is on its way to a via.
        is_outbound: bool,
        /// The via that was drawn, or that the frame carries.
        drawn_via: Word,
        /// The second via.
        rival_via: Word,
        /// What a detour must save.
        bias: Word,
    }
}

/// Decides whether a frame goes towards a via. Where a detour may begin, it draws a via. Elsewhere
/// it follows the via that the frame carries.
///
/// With loads, it weighs the two routes by load times hops, as UGAL does.
///
/// With a cut, the decision comes a cycle after the frame's first flit.
///
/// With no cut, the decision comes in the cycle of the frame's first flit.
///
/// It looks each via up, so it grows with the tables and with the radix.
#[derive(LogicBlock, Documented)]
pub(super) struct Detour {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A routing table, with an entry for each value of one digit of an address.
    pub(super) routes: Vec<Wire<In>>,
    /// What the router knows of congestion.
    pub(super) congestion: Congestion,
    /// What its message class adds to the bias.
    pub(super) class_bias: Wire<In>,
    /// The frame must keep to the minimal route.
    pub(super) ordered: Bit<In>,
    /// What its `tuser` asks for in two bits, and then the via that it names.
    pub(super) wish: Wire<In>,
    /// The leg that it arrives on.
    pub(super) leg: Wire<In>,
    /// The via that it carries.
    pub(super) carried_via: Wire<In>,
    /// The next hop towards its destination.
    pub(super) minimal: Wire<In, Way>,
    /// The via that the destination's entry suggests.
    pub(super) guide: Wire<In>,
    /// By table: the destination's entry leaves by a link.
    pub(super) leaving: Wire<In>,
    /// A random fraction that chooses among an entry's ports.
    pub(super) draw: Wire<In>,
    /// Two random fractions, from which the next cycle's vias are drawn.
    pub(super) fractions: Wire<In>,
    /// The frame goes towards a via.
    pub(super) taken: Bit<Out>,
    /// The next hop towards that via.
    pub(super) way: Wire<Out, Way>,
    /// That via.
    pub(super) via: Wire<Out>,
    /// The two vias, of which the second is tried only by UGAL that looks ahead.
    draw_via: Vec<DrawVia>,
    drawn_via: Vec<Reg>,
    vias: Vec<Wire<Local>>,
    /// The minimal way, the drawn one and its rival, before the cut and after it.
    found: Vec<Wire<Local, Way>>,
    early: Wire<Local, Facts>,
    cut: Vec<Reg<Way>>,
    cut_facts: Optional<Reg<Facts>>,
    ways: Vec<Wire<Local, Way>>,
    facts: Wire<Local, Facts>,
    cost: Vec<Cost>,
    direct: Wire<Local, Way>,
    hop: Vec<Hop>,
    least_loaded: Optional<LeastLoaded>,
    /// The two lowest bits of `wish`.
    asked: Wire<Local>,
    drawn: Wire<Local, Way>,
    rival: Wire<Local, Way>,
    decides: Bit<Local>,
    drawn_is_fit: Bit<Local>,
    rival_wins: Bit<Local>,
    saves: Bit<Local>,
    may_decide: Const<bool>,
    drawn_is_alive: Bit<Local>,
    by_level: Const<bool>,
    weighed: Const<bool>,
    tries_two: Const<bool>,
    has_guides: Const<bool>,
    is_listed: Const<bool>,
    wishes: Wishes,
    outbound: Const,
    every_level: Const,
    fraction_bits: Const,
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
        let bias_bits = fabric.bias_bits().max(fabric.more_bias_bits());
        let cost_bits = 1 + bias_bits.max(way.load.bits() + way.hops.bits() + 1);
        let [via, bias] = [fabric.via_bits(), bias_bits].map(Word::zero);
        let is_steered = detours.is_steered && !is_link;
        let facts = Facts {
            is_forced: Word::zero(is_steered.into()),
            decides: false,
            leaves: false,
            is_outbound: false,
            drawn_via: via.clone(),
            rival_via: via.clone(),
            bias,
        };
        let cuts = usize::from(fabric.route_cuts(is_link) > 1);
        Self {
            clock: Wire::default(),
            drawn_via: many(2, || Reg::data(&via)),
            found: many(3, || Wire::like(&way)),
            early: Wire::like(&facts),
            cut: many(3 * cuts, || Reg::data(&way)),
            cut_facts: optional(cuts > 0, || Reg::data(&facts)),
            ways: many(3, || Wire::like(&way)),
            facts: Wire::like(&facts),
            cost: [0, after, after].map(|more| Cost::new(&way, more, cost_bits)).into(),
            direct: Wire::like(&way),
            about: About::of::<Self>(format!("detour_{}", node.radix()))
                .with("loads", weighing.is_some())
                .with("a cut", cuts > 0)
                .with("no cut", cuts == 0)
                .qualified(if is_link { "from_link" } else { "from_endpoint" }),
            routes: route_tables(fabric, node),
            congestion: Congestion::new(fabric, node),
            ordered: Bit::default(),
            class_bias: Wire::new(fabric.more_bias_bits()),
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
            hop: many(2, || Hop::new(fabric, node, &fields)),
            drawn: Wire::like(&way),
            wish: Wire::new(if is_steered { fabric.steering_bits() } else { 0 }),
            asked: Wire::new(2),
            wishes: Wishes::new(2),
            is_listed: Const::new(detours.is_listed),
            least_loaded: optional(!detours.level_links.is_empty(), || {
                LeastLoaded::new(fabric, node, &detours.level_links)
            }),
            rival: Wire::like(&way),
            way: Wire::like(&way),
            decides: Bit::default(),
            drawn_is_fit: Bit::default(),
            rival_wins: Bit::default(),
            saves: Bit::default(),
            may_decide: Const::new(fabric.decides_detours(is_link)),
            drawn_is_alive: Bit::default(),
            by_level: Const::new(detours.scope == Scope::EachLevel),
            weighed: Const::new(weighing.is_some()),
            tries_two: Const::new(weighing.is_some_and(|weighing| weighing.tries_two)),
            has_guides: Const::new(weighing.is_some_and(|weighing| weighing.has_guides)),
            outbound: Const::new(usize::from(leg::OUTBOUND)),
            every_level: Const::new(!Word::zero(detours.levels)),
            fraction_bits: Const::new(fabric.via_draw_bits()),
        }
    }
}

impl Logic for Detour {
    #[hdl_gen]
    fn update(&mut self) {
        self.asked.next = self.wish.val().get_bits::<FIT>(0);
        self.decides.next = !self.ordered.val()
            && !self.leg.val().any()
            && self.asked.val() != self.wishes.minimal.val();
        if self.by_level.val() {
            self.decides.next = !self.ordered.val() && self.leg.val() != self.outbound.val();
        }
        for n in 0..self.hop.len() {
            self.draw_via[n].fraction.next =
                self.fractions.val().get_bits::<FIT>(n * self.fraction_bits.val().index());
            clock!(self, clock, drawn_via[n]);
            self.drawn_via[n].d.next = self.draw_via[n].via.val();
            self.vias[n].next = self.drawn_via[n].q.val();
            for k in 0..self.routes.len() {
                self.hop[n].routes[k].next = self.routes[k].val();
            }
            Congestion::link(&mut self.congestion, &mut self.hop[n].congestion);
            self.hop[n].place.next = self.vias[n].val();
            self.hop[n].draw.next = self.draw.val();
            self.hop[n].layer.next = 0.into();
            self.hop[n].weighs.next = true;
            self.hop[n].reversed.next = 0.into();
            self.hop[n].consulted.next = self.every_level.val();
            if self.by_level.val() {
                self.hop[n].consulted.next = self.leaving.val() & !(self.leaving.val() - 1);
            }
        }
        if !(self.by_level.val() || (self.may_decide.val() && self.decides.val())) {
            self.vias[0].next = self.carried_via.val();
        } else if self.asked.val() == self.wishes.via.val() {
            self.vias[0].next = self.wish.val().get_bits::<FIT>(2);
        } else if self.is_listed.val() {
            self.vias[0].next = self.guide.val();
        }
        if self.has_guides.val() {
            self.vias[1].next = self.guide.val();
        }
        self.found[0].next = self.minimal.val();
        self.found[1].next = self.hop[0].way.val();
        self.found[2].next = self.hop[1].way.val();
        if self.least_loaded.present.val() {
            Congestion::link(&mut self.congestion, &mut self.least_loaded.congestion);
            self.least_loaded.level.next = self.leaving.val() & !(self.leaving.val() - 1);
            self.least_loaded.minimal.next = self.minimal.val();
            self.least_loaded.draw.next = self.draw.val();
            self.found[1].next = self.least_loaded.way.val();
        }
        self.early.next.is_forced = (self.asked.val() >= self.wishes.detour.val()).into();
        self.early.next.decides = self.may_decide.val() && self.decides.val();
        self.early.next.leaves = self.leaving.val().any();
        self.early.next.is_outbound = self.leg.val() == self.outbound.val();
        self.early.next.drawn_via = self.vias[0].val();
        self.early.next.rival_via = self.vias[1].val();
        self.early.next.bias = self.class_bias.val() + self.congestion.bias.val();

        self.facts.next = self.early.val();
        for k in 0..self.ways.len() {
            self.ways[k].next = self.found[k].val();
            self.cost[k].way.next = self.ways[k].val();
            self.cost[k].bias.next = self.facts.val().bias;
        }
        self.cost[0].bias.next = 0.into();
        if self.cut_facts.present.val() {
            clock!(self, clock, cut_facts);
            self.cut_facts.d.next = self.early.val();
            self.facts.next = self.cut_facts.q.val();
        }
        for k in 0..self.cut.len() {
            clock!(self, clock, cut[k]);
            self.cut[k].d.next = self.found[k].val();
            self.ways[k].next = self.cut[k].q.val();
        }
        self.direct.next = self.ways[0].val();
        self.drawn.next = self.ways[1].val();
        self.rival.next = self.ways[2].val();

        self.drawn_is_alive.next = self.drawn.val().leaves && !self.drawn.val().dead.any();
        self.drawn_is_fit.next = self.drawn_is_alive.val()
            && !(self.tries_two.val() && self.drawn.val().port == self.direct.val().port);
        self.rival_wins.next = self.tries_two.val()
            && self.rival.val().leaves
            && !self.rival.val().dead.any()
            && self.rival.val().port != self.direct.val().port
            && !(self.drawn_is_fit.val()
                && self.drawn.val().port != self.rival.val().port
                && self.drawn.val().load < self.rival.val().load);

        self.saves.next = self.cost[0].total.val() > self.cost[1].total.val();
        self.way.next = self.drawn.val();
        self.via.next = self.facts.val().drawn_via;
        self.taken.next = !self.by_level.val()
            && self.facts.val().leaves
            && self.facts.val().is_outbound
            && self.drawn_is_alive.val();
        if self.facts.val().is_forced.any() && self.facts.val().decides {
            self.taken.next = self.facts.val().leaves && self.drawn_is_alive.val();
        } else if self.may_decide.val() && self.facts.val().decides {
            self.taken.next = self.facts.val().leaves
                && (self.drawn_is_fit.val() || (self.tries_two.val() && self.rival_wins.val()))
                && (!self.weighed.val() || self.saves.val() || self.direct.val().dead.any());
            if self.tries_two.val() && self.rival_wins.val() {
                self.saves.next = self.cost[0].total.val() > self.cost[2].total.val();
                self.way.next = self.rival.val();
                self.via.next = self.facts.val().rival_via;
            }
        }
    }
}
