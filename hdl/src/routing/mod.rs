//! Route computation, and the sensing of congestion that adaptive routes need.

mod cost;
mod detour;
mod dice;
mod draw;
mod hop;
mod loads;
mod lookup;
mod select;
mod sensor;

pub(crate) use sensor::Sensor;

use crate::bundles::{Congestion, Flit, InputEvents, route_tables};
use crate::parts::VcHash;
use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams, SEED_BITS, Selection, leg};
use detour::Detour;
use dice::Dice;
use hop::{Hop, Way};

const ABOUT: &str = "Chooses the output and VC of the flit that is arriving at an input, in the \
    same cycle or with cuts one or two later. If no table leaves, the lowest digit of the address is the endpoint's port. An \
    adaptive choice is made for a frame's first flit and kept for the rest.";

record! {
    /// An output and a VC there.
    Exit {
        vc: Word,
        port: Word,
        /// The frame is discarded instead.
        discards: Word,
    }
}

impl Exit {
    pub(crate) fn shape(fabric: &FabricParams, node: &NodeParams) -> Self {
        let vc = Word::zero(index_bits(if node.links.is_empty() {
            fabric.message_classes
        } else {
            fabric.vcs
        }));
        let discards = Word::zero(fabric.has_writable_tables().into());
        Self { vc, port: Word::zero(node.port_bits()), discards }
    }
}

record! {
    /// What the first half has found out about a flit.
    Findings {
        is_first: bool,
        discards: bool,
        corrected: bool,
        failed: bool,
        vc_draw: Word,
/// It consults the tables in reverse.
reversed: Word,
    }
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Route {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) routes: Vec<Wire<In>>,
    pub(crate) seed: Wire<In>,
    pub(crate) salt: Wire<In>,
    pub(crate) congestion: Congestion,
    pub(crate) flit: Wire<In, Flit>,
    pub(crate) exit: Wire<Out, Exit>,
    /// The flit for that exit, with the leg and the via that it carries on.
    pub(crate) routed: Wire<Out, Flit>,
    /// These pulse in this cycle, and say nothing of the buffer.
    pub(crate) events: Wire<Out, InputEvents>,
    dice: Dice,
    to_dest: Hop,
    detour: Vec<Detour>,
    vc_hash: VcHash,
    /// By VC: a frame has begun to arrive, and where it goes.
    in_frame: Vec<Reg<bool>>,
    kept: Vec<Reg<Exit>>,
    input_vc: Wire<Local>,
    /// Each of these is a register at a cut, and the signal after it.
    early: Wire<Local, Findings>,
    cut_findings: Vec<Reg<Findings>>,
    findings: Wire<Local, Findings>,
    cut_flit: Vec<Reg<Flit>>,
    late: Wire<Local, Flit>,
    cut_way: Vec<Reg<Way>>,
    minimal: Wire<Local, Way>,
    frame_vc: Wire<Local>,
    decided: Wire<Local, Flit>,
    decided_exit: Wire<Local, Exit>,
    decided_events: Wire<Local, InputEvents>,
    last_flit: Vec<Reg<Flit>>,
    last_exit: Vec<Reg<Exit>>,
    last_events: Vec<Reg<InputEvents>>,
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
    has_classes: Const<bool>,
    always_by_flow: Const<bool>,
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
        let frames =
            if is_link || fabric.message_classes > 1 { fabric.input_vcs(is_link) } else { 1 };
        let of_class = |each: usize| {
            (0..frames)
                .map(|vc| {
                    Const::new(bits(vc * fabric.message_classes / frames * each, exit.vc.bits()))
                })
                .collect()
        };
        let (cuts, vc_draw) = (fabric.pipeline.route_cuts, Word::zero(fabric.hash_bits()));
        let findings = Findings {
            is_first: false,
            discards: false,
            corrected: false,
            failed: false,
            vc_draw,
            reversed: Word::zero(routing.has_both_orders.into()),
        };
        let detour = |detours| Detour::new(fabric, node, detours, is_link);
        Self {
            about: About::new(format!("route_{}", node.radix()), ABOUT),
            clock: Wire::default(),
            routes: route_tables(fabric, node),
            seed: Wire::new(SEED_BITS),
            salt: Wire::new(SEED_BITS),
            congestion: Congestion::new(fabric, node),
            routed: Wire::like(&flit),
            early: Wire::like(&findings),
            cut_findings: optional(cuts > 1, || Reg::data(&findings)),
            findings: Wire::like(&findings),
            cut_flit: optional(cuts > 1, || Reg::qualified(&flit)),
            late: Wire::like(&flit),
            cut_way: optional(cuts > 1, || Reg::data(&Way::shape(fabric, node))),
            minimal: Wire::like(&Way::shape(fabric, node)),
            frame_vc: Wire::new(index_bits(frames)),
            decided: Wire::like(&flit),
            decided_exit: Wire::like(&exit),
            decided_events: Wire::like(&InputEvents::NONE),
            last_flit: optional(cuts > 0, || Reg::qualified(&flit)),
            last_exit: optional(cuts > 0, || Reg::data(&exit)),
            last_events: optional(cuts > 0, || Reg::reset_to(&InputEvents::NONE)),
            events: Wire::like(&InputEvents::NONE),
            keeps: Const::new(
                routing.is_adaptive || fabric.has_retry || fabric.has_writable_tables(),
            ),
            dice: Dice::new(fabric, is_link),
            to_dest: Hop::new("dest", fabric, node, &fields),
            detour: routing.detours.iter().map(detour).collect(),
            vc_hash: VcHash::new("link", fabric, &routing.classes),
            in_frame: many(frames, Reg::default),
            kept: many(frames, || Reg::data(&exit)),
            input_vc: Wire::new(index_bits(frames)),
            by_flow: Bit::default(),
            way: Wire::like(&Way::shape(fabric, node)),
            old_leg: Wire::like(&flit.leg),
            new_leg: Wire::like(&flit.leg),
            chosen: Wire::like(&exit),
            exit: Wire::like(&exit),
            flit: Wire::like(&flit),
            is_adaptive: Const::new(routing.is_adaptive),
            is_link: Const::new(is_link),
            class: of_class(1),
            first_vc: of_class(fabric.class_vcs()),
            has_classes: Const::new(fabric.message_classes > 1),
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
        clock!(self, clock, dice);
        self.input_vc.next = self.flit.val().vc.get_bits::<FIT>(0);
        self.early.next.is_first = !self.in_frame[self.input_vc.val().index()].q.val();
        self.dice.seed.next = self.seed.val();
        self.dice.salt.next = self.salt.val();
        self.dice.used.next = self.flit.val().valid && self.early.val().is_first;
        self.dice.src.next = self.flit.val().src;
        self.dice.dest.next = self.flit.val().dest;

        self.by_flow.next = self.flit.val().ordered.any();
        for k in 0..self.routes.len() {
            self.to_dest.routes[k].next = self.routes[k].val();
        }
        Congestion::link(&mut self.congestion, &mut self.to_dest.congestion);
        self.to_dest.place.next = self.flit.val().dest.get_bits::<FIT>(0);
        self.to_dest.consulted.next = self.every_level.val();
        self.early.next.reversed = self.flit.val().leg.get_bits::<FIT>(0);
        if !self.is_link.val() {
            self.early.next.reversed = 0.into();
            if !self.by_flow.val() {
                self.early.next.reversed = self.dice.port_draw.val().get_bits::<FIT>(0);
            }
        }
        self.to_dest.reversed.next = self.early.val().reversed;
        self.to_dest.weighs.next = !self.by_flow.val();
        self.to_dest.draw.next = self.dice.port_draw.val();
        if self.always_by_flow.val() || self.by_flow.val() {
            self.to_dest.draw.next = self.dice.flow_hash.val();
        }

        self.early.next.discards = self.to_dest.discards.val();
        self.early.next.corrected = self.to_dest.upsets.val().corrected;
        self.early.next.failed = self.to_dest.upsets.val().failed;
        self.early.next.vc_draw = self.dice.vc_draw.val();

        self.findings.next = self.early.val();
        self.late.next = self.flit.val();
        self.minimal.next = self.to_dest.way.val();
        for _c in 0..self.cut_flit.len() {
            clock!(self, clock, cut_findings[0], cut_flit[0], cut_way[0]);
            self.cut_findings[0].d.next = self.early.val();
            self.cut_flit[0].d.next = self.flit.val();
            self.cut_way[0].d.next = self.to_dest.way.val();
            self.findings.next = self.cut_findings[0].q.val();
            self.late.next = self.cut_flit[0].q.val();
            self.minimal.next = self.cut_way[0].q.val();
        }
        self.frame_vc.next = self.late.val().vc.get_bits::<FIT>(0);
        self.decided.next = self.late.val();
        self.old_leg.next = 0.into();
        if self.is_link.val() {
            self.old_leg.next = self.late.val().leg;
        }
        self.way.next = self.minimal.val();
        self.new_leg.next = self.old_leg.val();
        if self.findings.val().reversed.any() {
            self.new_leg.next = self.findings.val().reversed;
        }
        self.decided.next.via = 0.into();
        for _d in 0..self.detour.len() {
            for k in 0..self.routes.len() {
                self.detour[0].routes[k].next = self.routes[k].val();
            }
            Congestion::link(&mut self.congestion, &mut self.detour[0].congestion);
            self.detour[0].ordered.next = self.by_flow.val();
            clock!(self, clock, detour[0]);
            self.detour[0].leg.next = 0.into();
            if self.is_link.val() {
                self.detour[0].leg.next = self.flit.val().leg;
            }
            self.detour[0].carried_via.next = self.flit.val().via;
            self.detour[0].minimal.next = self.to_dest.way.val();
            self.detour[0].guide.next = self.to_dest.guide.val();
            self.detour[0].leaving.next = self.to_dest.leaving.val().get_bits::<FIT>(0);
            self.detour[0].draw.next = self.dice.port_draw.val();
            self.detour[0].fractions.next = self.dice.fractions.val();
            if self.detour[0].taken.val() {
                self.way.next = self.detour[0].way.val();
                self.new_leg.next = self.outbound.val();
                if self.findings.val().is_first {
                    self.decided.next.via = self.detour[0].via.val();
                }
            } else if self.old_leg.val() == self.outbound.val() {
                self.new_leg.next = self.onward.val();
            }
        }

        self.vc_hash.src.next = self.late.val().src;
        self.vc_hash.dest.next = self.late.val().dest;
        self.vc_hash.takes_any.next = self.is_adaptive.val() && !self.late.val().ordered.any();
        self.vc_hash.random.next = self.findings.val().vc_draw;
        self.vc_hash.leg.next = self.new_leg.val();
        self.vc_hash.vc_class.next = self.way.val().class;
        self.chosen.next.port = bits(self.late.val().dest, self._endpoint_bits);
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

        self.chosen.next.discards = self.findings.val().discards.into();
        if self.chosen.val().discards.any() {
            self.chosen.next.port = 0.into();
        }

        self.decided_events.next = bits_as(0, &self.events);
        if self.late.val().valid && self.findings.val().is_first {
            self.decided_events.next.detoured =
                self.new_leg.val().any() && !self.old_leg.val().any();
            self.decided_events.next.unroutable = self.chosen.val().discards.any();
            self.decided_events.next.table_corrected = self.findings.val().corrected;
            self.decided_events.next.table_failed = self.findings.val().failed;
        }

        self.decided_exit.next = self.chosen.val();
        self.decided.next.leg = self.new_leg.val();
        if self.keeps.val() && !self.findings.val().is_first {
            self.decided_exit.next = self.kept[self.frame_vc.val().index()].q.val();
            self.decided.next.leg = 0.into();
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
        for _c in 0..self.last_flit.len() {
            clock!(self, clock, last_flit[0], last_exit[0], last_events[0]);
            self.last_flit[0].d.next = self.decided.val();
            self.last_exit[0].d.next = self.decided_exit.val();
            self.last_events[0].d.next = self.decided_events.val();
            self.routed.next = self.last_flit[0].q.val();
            self.exit.next = self.last_exit[0].q.val();
            self.events.next = self.last_events[0].q.val();
        }
    }
}
