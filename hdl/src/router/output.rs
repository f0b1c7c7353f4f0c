use super::credits::Credits;
use super::crossbar::inputs_by_bit;
use super::records::Cargo;
use super::transit_first::TransitFirst;
use crate::bundles::{Flit, Tx};
use crate::parts::Precedence;
use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams};

const ABOUT: &str = "One output of a router: the second half of switch allocation, the state of \
    its VCs, and its register. A frame's first flit takes its VC by winning the switch, and its \
    last frees it. A flit is on the link two cycles after its grant. The switch is held only if \
    the frame's next flit and a credit are at hand, so a hold never wastes a cycle.";

record! {
    /// The flit that is crossing the switch.
    Crossing {
        valid: bool,
        last: bool,
        vc: Word,
        /// Its input, if the cargo does not tell its source.
        src: Word,
    }
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Output {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) tx: Tx,
    /// By input, as are the next three. An input asks only for what `may_*` allow.
    pub(crate) request: Vec<Bit<In>>,
    pub(crate) last: Wire<In>,
    pub(crate) continues: Wire<In>,
    /// Each bit of the VC number.
    pub(crate) vc_bit: Vec<Wire<In>>,
    /// By message class: the inputs that ask in it.
    pub(crate) of_class: Vec<Wire<In>>,
    pub(crate) turn: Wire<In>,
    /// The credits of an endpoint that has several message classes.
    pub(crate) freed: Wire<In>,
    pub(crate) grant: Wire<Out>,
    /// By VC: a new frame may take it; the frame that has it may send.
    pub(crate) may_start: Wire<Out>,
    pub(crate) may_continue: Wire<Out>,
    pub(crate) held: Bit<Out>,
    /// The watchdog claims a VC here: no frame may start on it, and the switch is not held.
    pub(crate) claimed: Bit<In>,
    pub(crate) claimed_vc: Wire<In>,
    /// No frame has the claimed VC.
    pub(crate) claim_is_free: Bit<Out>,
    /// From the crossbar, one cycle after the grant.
    pub(crate) switched: Wire<In>,
    /// From registers: a link layer can take only a few more flits, or collectives need the link.
    pub(crate) blocked: Wire<In>,
    /// Some VC has no credit; none is out.
    pub(crate) stalled: Bit<Out>,
    pub(crate) settled: Bit<Out>,
    cargo: Wire<Local, Cargo>,
    arbiter: TransitFirst,
    precedence: Vec<Precedence>,
    credits: Credits,
    /// By VC: a frame has it.
    busy: Vec<Reg<bool>>,
    hold: Reg<bool>,
    /// With staged allocation: the input whose flit leaves in this cycle, and whether there is one.
    connected: Reg,
    moving: Reg<bool>,
    /// The switch stays with this frame for the next cycle.
    keeps: Bit<Local>,
    /// With staged allocation: the switch is free from the next cycle.
    frees: Bit<Local>,
    is_staged: Const<bool>,
    crossing: Reg<Crossing>,
    winner_src_bit: Vec<Bit<Local>>,
    has_src_bit: Vec<Const>,
    flit: Reg<Flit>,
    startable: Vec<Bit<Local>>,
    usable: Vec<Bit<Local>>,
    winner: Wire<Local, Crossing>,
    taken_vc: Wire<Local>,
    winner_vc_bit: Vec<Bit<Local>>,
    passing: Wire<Local, Crossing>,
    may_hold: Const<bool>,
    has_switch_stage: Const<bool>,
}

impl Output {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams, port: usize) -> Self {
        let (radix, is_link) = (node.radix(), port >= node.endpoints);
        let (name, flit) = match is_link {
            true => ("output", Flit::shape(fabric)),
            false => ("ejection", Flit::ejected(fabric)),
        };
        let slots = fabric.output_slots(node, port);
        let vcs = slots.vcs;
        let src = Word::zero(if node.links.is_empty() { flit.src.bits() } else { 0 });
        let src_bits = src.bits();
        let crossing = Crossing { valid: false, last: false, vc: flit.vc.clone(), src };
        Self {
            about: About::new(format!("{name}_{radix}"), ABOUT),
            clock: Wire::default(),
            tx: Tx::new(&flit),
            request: many(radix, Bit::default),
            last: Wire::new(radix),
            continues: Wire::new(radix),
            vc_bit: many(fabric.vc_bits(), || Wire::new(radix)),
            grant: Wire::new(radix),
            may_start: Wire::new(vcs),
            may_continue: Wire::new(vcs),
            held: Bit::default(),
            claimed: Bit::default(),
            claimed_vc: Wire::like(&flit.vc),
            claim_is_free: Bit::default(),
            switched: Wire::new(Cargo::shape(fabric, node, is_link).bits()),
            blocked: Wire::new(
                (is_link
                    && (node.links[port - node.endpoints].retry.is_some() || fabric.trees() > 0))
                    .into(),
            ),
            stalled: Bit::default(),
            settled: Bit::default(),
            cargo: Wire::like(&Cargo::shape(fabric, node, is_link)),
            arbiter: TransitFirst::new(node),
            credits: Credits::new(slots, !is_link && vcs > 1),
            freed: Wire::new(if is_link { 0 } else { fabric.rival_classes() }),
            of_class: many(fabric.rival_classes(), || Wire::new(radix)),
            turn: Wire::new(fabric.class_weights.len()),
            precedence: optional(fabric.message_classes > 1, || Precedence::new(fabric, radix)),
            busy: many(vcs, Reg::default),
            hold: Reg::default(),
            connected: Reg::new(radix),
            moving: Reg::default(),
            keeps: Bit::default(),
            frees: Bit::default(),
            is_staged: Const::new(fabric.pipeline.is_staged),
            crossing: Reg::qualified(&crossing),
            startable: many(vcs, Bit::default),
            usable: many(vcs, Bit::default),
            winner: Wire::like(&crossing),
            taken_vc: Wire::like(&flit.vc),
            winner_vc_bit: many(flit.vc.bits(), Bit::default),
            winner_src_bit: many(src_bits, Bit::default),
            has_src_bit: inputs_by_bit(radix, src_bits),
            flit: Reg::qualified(&flit),
            passing: Wire::like(&crossing),
            has_switch_stage: Const::new(fabric.pipeline.has_switch_stage),
            may_hold: Const::new(fabric.queues(node) > 1),
        }
    }
}

impl Logic for Output {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter, credits, hold, connected, moving, crossing, flit);
        self.arbiter.request.next = self.request.val();
        for _c in 0..self.precedence.len() {
            self.precedence[0].request.next = self.request.val();
            self.precedence[0].turn.next = self.turn.val();
            self.arbiter.request.next = self.precedence[0].kept.val();
            for c in 0..self.of_class.len() {
                self.precedence[0].of_class[c].next = self.of_class[c].val();
            }
        }
        self.credits.freed.next = self.freed.val();
        self.credits.returned.next = self.tx.credit.val();
        self.grant.next = self.arbiter.grant.val();
        self.winner.next.valid = self.request.val().any();
        self.arbiter.served.next = true;
        self.frees.next = !self.moving.q.val() || self.winner.val().last;
        self.moving.d.next = self.keeps.val() || (self.frees.val() && self.request.val().any());
        self.connected.d.next = 0.into();
        if self.keeps.val() {
            self.connected.d.next = self.connected.q.val();
        } else if self.frees.val() {
            self.connected.d.next = self.arbiter.grant.val();
        }
        if self.is_staged.val() {
            self.grant.next = self.connected.q.val();
            self.winner.next.valid = self.moving.q.val();
            self.arbiter.served.next = self.frees.val();
        }
        self.winner.next.last = (self.grant.val() & self.last.val()).any();
        self.winner.next.vc = 0.into();
        for k in 0..self.winner_vc_bit.len() {
            self.winner_vc_bit[k].next = (self.grant.val() & self.vc_bit[k].val()).any();
            self.winner.next.vc = self.winner_vc_bit.val();
        }
        self.winner.next.src = 0.into();
        for k in 0..self.winner_src_bit.len() {
            self.winner_src_bit[k].next = (self.grant.val() & self.has_src_bit[k].val()).any();
            self.winner.next.src = self.winner_src_bit.val();
        }

        for v in 0..self.busy.len() {
            dff_setup!(self, clock, busy[v]);
            self.credits.spent[v].next = self.winner.val().valid && self.winner.val().vc == v;
            if self.winner.val().valid && self.winner.val().vc == v {
                self.busy[v].d.next = !self.winner.val().last;
            }
            self.usable[v].next = self.credits.available[v].val();
            self.startable[v].next = self.usable[v].val() && !self.busy[v].q.val();
            if self.is_staged.val() {
                // The flit that is leaving may take a credit of this VC. If it is held and nothing can be
                // granted unless it is its frame's last, that frame's VC counts as free.
                if self.moving.q.val() {
                    self.usable[v].next = self.credits.several[v].val();
                }
                self.startable[v].next = self.usable[v].val()
                    && (!self.busy[v].q.val()
                        || (self.hold.q.val() && self.crossing.q.val().vc == v));
            } else if self.may_hold.val() {
                self.usable[v].next = self.credits.available[v].val() && !self.hold.q.val();
            }
            if self.may_hold.val() && self.claimed.val() && self.claimed_vc.val() == v {
                self.startable[v].next = false;
            }
            if self.blocked.val().any() {
                self.usable[v].next = false;
            }
        }
        self.may_start.next = self.startable.val();
        self.may_continue.next = self.usable.val();
        self.taken_vc.next = self.winner.val().vc;
        self.claim_is_free.next =
            self.claimed.val() && !self.busy[self.claimed_vc.val().index()].q.val();
        self.hold.d.next = self.keeps.val();
        self.keeps.next = (self.grant.val() & self.continues.val()).any()
            && self.credits.several[self.taken_vc.val().index()].val()
            && !self.claimed.val()
            && !self.blocked.val().any();
        self.stalled.next = !self.credits.available.val().all();
        self.settled.next = self.credits.settled.val();
        self.held.next = self.hold.q.val();

        self.cargo.next = bits_as(self.switched.val(), &self.cargo);
        self.crossing.d.next = self.winner.val();
        self.passing.next = self.winner.val();
        if self.has_switch_stage.val() {
            self.passing.next = self.crossing.q.val();
        }
        self.flit.d.next = bits_as(0, &self.flit.d);
        self.flit.d.next.valid = self.passing.val().valid;
        self.flit.d.next.vc = self.passing.val().vc;
        self.flit.d.next.last = self.passing.val().last;
        self.flit.d.next.dest = self.cargo.val().dest;
        self.flit.d.next.ordered = self.cargo.val().ordered;
        self.flit.d.next.leg = self.cargo.val().leg;
        self.flit.d.next.via = self.cargo.val().via;
        self.flit.d.next.src = self.cargo.val().src | self.passing.val().src;
        self.flit.d.next.check = self.cargo.val().check;
        self.flit.d.next.error = self.cargo.val().error;
        self.flit.d.next.user = self.cargo.val().user;
        self.flit.d.next.keep = self.cargo.val().keep;
        self.flit.d.next.data = self.cargo.val().data;
        self.tx.flit.next = self.flit.q.val();
    }
}
