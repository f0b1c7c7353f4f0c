use super::detour::Detour;
use super::flow_hash::FlowHash;
use super::hop::{Hop, Way};
use super::layer::LayerChooser;
use super::lfsr::Lfsr;
use crate::bundles::{Congestion, RouteEvents, route_tables};
use crate::parts::VcHash;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit, NodeParams, SEED_BITS, Selection, leg};

record! {
    /// An output and a VC there.
    Exit {
        /// The output VC.
        vc: Word,
        /// The output.
        port: Word,
        /// The frame is discarded instead.
        discards: Word,
    }
}

impl Exit {
    pub(crate) fn shape(fabric: &FabricParams, node: &NodeParams) -> Self {
        let vc = Word::zero(index_bits(fabric.output_vcs(node)));
        let discards = Word::zero(fabric.has_writable_tables().into());
        Self { vc, port: Word::zero(node.port_bits()), discards }
    }
}

record! {
    /// What the first half has found out about a flit.
    Lookups {
        /// The flit begins its frame.
        is_first: bool,
        /// Its entry says to discard it.
        discards: bool,
        /// Its entry had one wrong bit.
        corrected: bool,
        /// Its entry had two.
        failed: bool,
        /// Random bits for its VC.
        vc_draw: Word,
/// It consults the tables in reverse.
reversed: Word,
        /// Its path layer.
        layer: Word,
        /// The route that it carries on.
        route: Word,
    }
}

/// Route computation: chooses the output and the VC of the flit that arrives at an input. If no
/// table sends it on by a link, the lowest digit of its address is its endpoint's port.
///
/// With adaptive routing, the choice is made for a frame's first flit and kept for the rest.
///
/// With a carried route, it takes the first hop of that, and has no table.
///
/// Its cost grows with the tables, which fold to a little logic if they are constants.
#[derive(LogicBlock, Documented)]
pub(crate) struct Route {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// A routing table, with an entry for each value of one digit of an address.
    pub(crate) routes: Vec<Wire<In>>,
    /// Keys the flow hash and starts the random numbers. Tie it to a constant.
    pub(crate) seed: Wire<In>,
    /// Sets this input's random numbers apart from the other inputs'. A constant.
    pub(crate) salt: Wire<In>,
    /// What the router knows of congestion.
    pub(crate) congestion: Congestion,
    /// The arriving flit.
    pub(crate) flit: Wire<In, Flit>,
    /// Where the flit of `routed` goes.
    pub(crate) exit: Wire<Out, Exit>,
    /// The flit, with the leg and the via that it carries on.
    pub(crate) routed: Wire<Out, Flit>,
    /// What happened to it.
    pub(crate) events: Wire<Out, RouteEvents>,
    lfsr: Lfsr,
    flow_hash: FlowHash,
    chooser: Optional<LayerChooser>,
    layer: Wire<Local>,
    to_dest: Hop,
    /// The next hop by the tables, or by the route that the flit carries.
    found: Wire<Local, Way>,
    detour: Optional<Detour>,
    vc_hash: VcHash,
    /// By VC: a frame has begun to arrive, and where it goes.
    in_frame: Vec<Reg<bool>>,
    kept: Vec<Reg<Exit>>,
    input_vc: Wire<Local>,
    /// Each of these is a register at a cut, and the signal after it.
    early: Wire<Local, Lookups>,
    cut_lookups: Optional<Reg<Lookups>>,
    lookups: Wire<Local, Lookups>,
    cut_flit: Optional<Reg<Flit>>,
    late: Wire<Local, Flit>,
    cut_way: Optional<Reg<Way>>,
    minimal: Wire<Local, Way>,
    frame_vc: Wire<Local>,
    decided: Wire<Local, Flit>,
    decided_exit: Wire<Local, Exit>,
    decided_events: Wire<Local, RouteEvents>,
    last_flit: Optional<Reg<Flit>>,
    last_exit: Optional<Reg<Exit>>,
    last_events: Optional<Reg<RouteEvents>>,
    by_flow: Bit<Local>,
    way: Wire<Local, Way>,
    old_leg: Wire<Local>,
    new_leg: Wire<Local>,
    chosen: Wire<Local, Exit>,
    is_adaptive: Const<bool>,
    /// The rest of a frame might be routed otherwise than its first flit.
    keeps: Const<bool>,
    is_link: Const<bool>,
    /// By VC: its message class, and the first VC of that on a link.
    class: Vec<Const>,
    first_vc: Vec<Const>,
    /// By VC: what its class adds to the bias.
    class_bias: Vec<Const>,
    has_classes: Const<bool>,
    always_by_flow: Const<bool>,
    follows_route: Const<bool>,
    /// Where the class of a carried hop starts, and where the hop ends.
    class_low: Const,
    hop_bits: Const,
    every_level: Const,
    outbound: Const,
    onward: Const,
    _endpoint_bits: usize,
}

impl Route {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams, is_link: bool) -> Self {
        let (routing, flit, exit) =
            (&fabric.routing, Flit::shape(fabric), Exit::shape(fabric, node));
        let fields: Vec<_> =
            routing.levels.iter().map(|&digit| fabric.digit_field(digit)).collect();
        // An endpoint sends one frame at a time in each message class.
        let frames = if is_link || fabric.router.message_classes > 1 {
            fabric.input_vcs(is_link)
        } else {
            1
        };
        let of_class = |each: usize| {
            (0..frames)
                .map(|vc| {
                    Const::new(bits(
                        vc * fabric.router.message_classes / frames * each,
                        exit.vc.bits(),
                    ))
                })
                .collect()
        };
        let (cuts, vc_draw) = (fabric.route_cuts(is_link), Word::zero(fabric.hash_bits()));
        let lookups = Lookups {
            is_first: false,
            discards: false,
            corrected: false,
            failed: false,
            vc_draw,
            reversed: Word::zero(routing.has_both_orders.into()),
            layer: flit.header.layer.clone(),
            route: flit.header.route.clone(),
        };
        let (follows_route, hop) = (is_link && routing.carried_hops.is_some(), fabric.hop_fields());
        let layers = routing.layers.filter(|_| !is_link);
        let more_bias_bits = fabric.more_bias_bits();
        let detour = |detours| Detour::new(fabric, node, detours, is_link);
        Self {
            about: About::of::<Self>(format!("route_{}", node.radix()))
                .with("adaptive", routing.is_adaptive)
                .with("a carried", follows_route)
                .noted(
                    ["It is combinational.", "It takes one cycle.", "It takes two cycles."][cuts],
                )
                .qualified(if is_link { "from_link" } else { "from_endpoint" })
                .inline_if(node.links.is_empty() && cuts == 0),
            clock: Wire::default(),
            routes: route_tables(fabric, node),
            seed: Wire::new(SEED_BITS),
            salt: Wire::new(SEED_BITS),
            congestion: Congestion::new(fabric, node),
            routed: Wire::like(&flit),
            early: Wire::like(&lookups),
            cut_lookups: optional(cuts > 1, || Reg::data(&lookups)),
            lookups: Wire::like(&lookups),
            cut_flit: optional(cuts > 1, || Reg::qualified(&flit)),
            late: Wire::like(&flit),
            cut_way: optional(cuts > 1, || Reg::data(&Way::shape(fabric, node))),
            minimal: Wire::like(&Way::shape(fabric, node)),
            frame_vc: Wire::new(index_bits(frames)),
            decided: Wire::like(&flit),
            decided_exit: Wire::like(&exit),
            decided_events: Wire::like(&RouteEvents::NONE),
            last_flit: optional(cuts > 0, || Reg::qualified(&flit)),
            last_exit: optional(cuts > 0, || Reg::data(&exit)),
            last_events: optional(cuts > 0, || Reg::reset_to(&RouteEvents::NONE)),
            events: Wire::like(&RouteEvents::NONE),
            keeps: Const::new(
                routing.is_adaptive
                    || fabric.has_retry
                    || fabric.has_writable_tables()
                    || routing.layers.is_some()
                    || routing.carried_hops.is_some(),
            ),
            chooser: layers.map(|layers| LayerChooser::new(fabric, node, &layers)).into(),
            layer: Wire::new(routing.layer_bits()),
            found: Wire::like(&Way::shape(fabric, node)),
            follows_route: Const::new(follows_route),
            class_low: Const::new(hop[0] + hop[1]),
            hop_bits: Const::new(hop.iter().sum::<usize>()),
            lfsr: Lfsr::new(fabric, is_link),
            flow_hash: FlowHash::new(fabric),
            to_dest: Hop::new(fabric, node, &fields),
            detour: routing.detours.as_ref().map(detour).into(),
            vc_hash: VcHash::new(fabric, &routing.classes),
            in_frame: many(frames, Reg::default),
            kept: many(frames, || Reg::data(&exit)),
            input_vc: Wire::new(index_bits(frames)),
            by_flow: Bit::default(),
            way: Wire::like(&Way::shape(fabric, node)),
            old_leg: Wire::like(&flit.header.leg),
            new_leg: Wire::like(&flit.header.leg),
            chosen: Wire::like(&exit),
            exit: Wire::like(&exit),
            flit: Wire::like(&flit),
            is_adaptive: Const::new(routing.is_adaptive),
            is_link: Const::new(is_link),
            class: of_class(1),
            first_vc: of_class(fabric.class_vcs()),
            class_bias: (0..frames)
                .map(|vc| fabric.router.class(vc * fabric.router.message_classes / frames))
                .map(|class| Const::new(bits(class.bias, more_bias_bits)))
                .collect(),
            has_classes: Const::new(fabric.router.message_classes > 1),
            always_by_flow: Const::new(matches!(
                routing.selection,
                Some(Selection::Flow | Selection::Destination)
            )),
            every_level: Const::new(!Word::zero(fields.len())),
            outbound: Const::new(usize::from(leg::OUTBOUND)),
            onward: Const::new(usize::from(leg::ONWARD)),
            _endpoint_bits: index_bits(node.endpoints),
        }
    }
}

impl Logic for Route {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, lfsr);
        self.input_vc.next = self.flit.val().vc.get_bits::<FIT>(0);
        self.early.next.is_first = !self.in_frame[self.input_vc.val().index()].q.val();
        self.lfsr.seed.next = self.seed.val();
        self.lfsr.salt.next = self.salt.val();
        self.lfsr.used.next = self.flit.val().valid && self.early.val().is_first;
        self.flow_hash.seed.next = self.seed.val();
        self.flow_hash.src.next = self.flit.val().header.src;
        self.flow_hash.dest.next = self.flit.val().header.dest;

        self.by_flow.next = self.flit.val().header.ordered.any();
        for k in 0..self.routes.len() {
            self.to_dest.routes[k].next = self.routes[k].val();
        }
        Congestion::link(&mut self.congestion, &mut self.to_dest.congestion);
        self.to_dest.place.next = self.flit.val().header.dest.get_bits::<FIT>(0);
        self.to_dest.consulted.next = self.every_level.val();
        self.early.next.reversed = self.flit.val().header.leg.get_bits::<FIT>(0);
        if !self.is_link.val() {
            self.early.next.reversed = 0.into();
            if !self.by_flow.val() {
                self.early.next.reversed = self.lfsr.port_draw.val().get_bits::<FIT>(0);
            }
        }
        self.to_dest.reversed.next = self.early.val().reversed;
        self.to_dest.weighs.next = !self.by_flow.val();
        self.to_dest.draw.next = self.lfsr.port_draw.val();
        if self.always_by_flow.val() || self.by_flow.val() {
            self.to_dest.draw.next = self.flow_hash.hash.val();
        }

        self.layer.next = self.flit.val().header.layer;
        if self.chooser.present.val() {
            clock!(self, clock, chooser);
            for k in 0..self.routes.len() {
                self.chooser.routes.next = self.routes[k].val().get_bits::<FIT>(0);
            }
            self.chooser.flit.next = self.flit.val();
            self.chooser.begins.next = self.flit.val().valid && self.early.val().is_first;
            self.chooser.draw.next = self.lfsr.port_draw.val();
            self.layer.next = self.chooser.layer.val();
        }
        self.to_dest.layer.next = self.layer.val();
        self.early.next.layer = self.layer.val().get_bits::<FIT>(0);
        self.found.next = self.to_dest.way.val();
        self.early.next.route = self.to_dest.rest.val();
        if self.follows_route.val() {
            self.found.next = bits_as(0, &self.found);
            self.found.next.leaves = self.flit.val().header.route.get_bit(0);
            self.found.next.port = self.flit.val().header.route.get_bits::<FIT>(1);
            self.found.next.class =
                self.flit.val().header.route.get_bits::<FIT>(self.class_low.val().index());
            self.early.next.route = self.flit.val().header.route >> self.hop_bits.val();
        }
        self.early.next.discards = self.to_dest.discards.val();
        self.early.next.corrected = self.to_dest.upsets.val().corrected;
        self.early.next.failed = self.to_dest.upsets.val().failed;
        self.early.next.vc_draw = self.lfsr.vc_draw.val();

        self.lookups.next = self.early.val();
        self.late.next = self.flit.val();
        self.minimal.next = self.found.val();
        if self.cut_flit.present.val() {
            clock!(self, clock, cut_lookups, cut_flit, cut_way);
            self.cut_lookups.d.next = self.early.val();
            self.cut_flit.d.next = self.flit.val();
            self.cut_way.d.next = self.found.val();
            self.lookups.next = self.cut_lookups.q.val();
            self.late.next = self.cut_flit.q.val();
            self.minimal.next = self.cut_way.q.val();
        }
        self.frame_vc.next = self.late.val().vc.get_bits::<FIT>(0);
        self.decided.next = self.late.val();
        self.old_leg.next = 0.into();
        if self.is_link.val() {
            self.old_leg.next = self.late.val().header.leg;
        }
        self.way.next = self.minimal.val();
        self.new_leg.next = self.old_leg.val();
        if self.lookups.val().reversed.any() {
            self.new_leg.next = self.lookups.val().reversed;
        }
        self.decided.next.header.via = 0.into();
        if self.detour.present.val() {
            for k in 0..self.routes.len() {
                self.detour.routes[k].next = self.routes[k].val();
            }
            Congestion::link(&mut self.congestion, &mut self.detour.congestion);
            self.detour.class_bias.next = self.class_bias[self.input_vc.val().index()].val();
            self.detour.ordered.next = self.by_flow.val();
            self.detour.wish.next = self.flit.val().user.get_bits::<FIT>(0);
            clock!(self, clock, detour);
            self.detour.leg.next = 0.into();
            if self.is_link.val() {
                self.detour.leg.next = self.flit.val().header.leg;
            }
            self.detour.carried_via.next = self.flit.val().header.via;
            self.detour.minimal.next = self.to_dest.way.val();
            self.detour.guide.next = self.to_dest.guide.val();
            self.detour.leaving.next = self.to_dest.leaving.val().get_bits::<FIT>(0);
            self.detour.draw.next = self.lfsr.port_draw.val();
            self.detour.fractions.next = self.lfsr.fractions.val();
            if self.detour.taken.val() {
                self.way.next = self.detour.way.val();
                self.new_leg.next = self.outbound.val();
                if self.lookups.val().is_first {
                    self.decided.next.header.via = self.detour.via.val();
                }
            } else if self.old_leg.val() == self.outbound.val() {
                self.new_leg.next = self.onward.val();
            }
        }

        self.vc_hash.src.next = self.late.val().header.src;
        self.vc_hash.dest.next = self.late.val().header.dest;
        self.vc_hash.takes_any.next =
            self.is_adaptive.val() && !self.late.val().header.ordered.any();
        self.vc_hash.random.next = self.lookups.val().vc_draw;
        self.vc_hash.leg.next = self.new_leg.val();
        self.vc_hash.vc_class.next = self.way.val().class;
        self.chosen.next.port = bits(self.late.val().header.dest, self._endpoint_bits);
        self.chosen.next.vc = 0.into();
        if self.way.val().leaves {
            self.chosen.next.port = self.way.val().port;
            self.chosen.next.vc = self.vc_hash.vc.val().get_bits::<FIT>(0);
        }
        if self.has_classes.val() {
            self.chosen.next.vc = self.class[self.frame_vc.val().index()].val();
            if self.way.val().leaves {
                self.chosen.next.vc = (self.first_vc[self.frame_vc.val().index()].val()
                    + self.vc_hash.vc.val())
                .get_bits::<FIT>(0);
            }
        }

        self.chosen.next.discards = self.lookups.val().discards.into();
        if self.chosen.val().discards.any() {
            self.chosen.next.port = 0.into();
        }

        self.decided_events.next = bits_as(0, &self.events);
        if self.late.val().valid && self.lookups.val().is_first {
            self.decided_events.next.detoured =
                self.new_leg.val().any() && !self.old_leg.val().any();
            self.decided_events.next.unroutable = self.chosen.val().discards.any();
            self.decided_events.next.table_corrected = self.lookups.val().corrected;
            self.decided_events.next.table_failed = self.lookups.val().failed;
        }

        self.decided_exit.next = self.chosen.val();
        self.decided.next.header.leg = self.new_leg.val();
        self.decided.next.header.layer = self.lookups.val().layer;
        self.decided.next.header.route = self.lookups.val().route;
        if self.keeps.val() && !self.lookups.val().is_first {
            self.decided_exit.next = self.kept[self.frame_vc.val().index()].q.val();
            self.decided.next.header.leg = 0.into();
            self.decided.next.header.layer = 0.into();
            self.decided.next.header.route = 0.into();
        }
        for v in 0..self.kept.len() {
            dff_setup!(self, clock, in_frame[v], kept[v]);
            if self.flit.val().valid && self.input_vc.val() == v {
                self.in_frame[v].d.next = !self.flit.val().last;
            }
            if self.late.val().valid && self.frame_vc.val() == v {
                self.kept[v].d.next = self.decided_exit.val();
            }
        }

        self.routed.next = self.decided.val();
        self.exit.next = self.decided_exit.val();
        self.events.next = self.decided_events.val();
        if self.last_flit.present.val() {
            clock!(self, clock, last_flit, last_exit, last_events);
            self.last_flit.d.next = self.decided.val();
            self.last_exit.d.next = self.decided_exit.val();
            self.last_events.d.next = self.decided_events.val();
            self.routed.next = self.last_flit.q.val();
            self.exit.next = self.last_exit.q.val();
            self.events.next = self.last_events.q.val();
        }
    }
}
