use super::credits::Credits;
use super::grant::Grant;
use super::records::Vacancy;
use super::transit_first::TransitFirst;
use crate::bundles::Tx;
use crate::parts::{ClassPriority, Shaper, numbers_by_bit};
use crate::rtl::prelude::*;
use flitsmith_formats::{Contents, FabricParams, Flit, NodeParams};

record! {
    /// The flit that is crossing the switch.
    InSwitch {
        /// There is a flit.
        valid: bool,
        /// It ends its frame.
        last: bool,
        /// Its output VC.
        vc: Word,
        /// Its input, if the contents does not tell its source.
        src: Word,
    }
}

/// One output of a router: its half of switch allocation, the state and the credits of its VCs, and
/// its register. A frame's first flit takes its VC by winning the switch, and its last frees it.
/// The switch is held only if the frame's next flit and a credit are at hand, so a hold never
/// wastes a cycle.
///
/// With a switch stage, a flit is on the link two cycles after it leaves its queue.
///
/// With no switch stage, a flit is on the link in the cycle after it leaves its queue.
///
/// The cost grows with the radix and with the VCs.
#[derive(LogicBlock, Documented)]
pub(crate) struct Output {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// To the link or the endpoint at this port.
    pub(crate) tx: Tx,
    /// By input: it asks for this output, within what `may_start` and `may_continue` allow.
    pub(crate) request: Vec<Bit<In>>,
    /// By input: its flit ends a frame.
    pub(crate) last: Wire<In>,
    /// By input: the next flit of that frame is there too.
    pub(crate) continues: Wire<In>,
    /// By input: that next flit does not end the frame.
    pub(crate) lingers: Wire<In>,
    /// By input: one bit of the VC that it asks for.
    pub(crate) vc_bit: Vec<Wire<In>>,
    /// By input: it asks in this message class.
    pub(crate) of_class: Vec<Wire<In>>,
    /// One-hot: the message class that goes first in this cycle.
    pub(crate) turn: Wire<In>,
    /// A bit for each message class of the endpoint that returns a credit.
    pub(crate) freed: Wire<In>,
    /// One-hot: the input whose flit leaves its queue at this edge.
    pub(crate) grant: Wire<Out>,
    /// By VC: a new frame may take it.
    pub(crate) may_start: Wire<Out>,
    /// By VC: the frame that has it may send a flit.
    pub(crate) may_continue: Wire<Out>,
    /// For the inputs' choice among their queues. It is engaged while the frame that is leaving has two more flits to send.
    pub(crate) vacancy: Wire<Out, Vacancy>,
    /// The switch stays with the input that was granted last.
    pub(crate) held: Bit<Out>,
    /// The watchdog claims a VC here: no frame may start on it, and the visited queue must be able to ask in every cycle.
    pub(crate) claimed: Bit<In>,
    /// The VC that the watchdog claims.
    pub(crate) claimed_vc: Wire<In>,
    /// No frame has the claimed VC.
    pub(crate) claim_is_free: Bit<Out>,
    /// From the switch.
    pub(crate) switched: Wire<In, Contents>,
    /// The link can take only the flits that are already granted.
    pub(crate) blocked: Wire<In>,
    /// Some VC has no credit.
    pub(crate) stalled: Bit<Out>,
    /// No credit is out.
    pub(crate) settled: Bit<Out>,

    arbiter: TransitFirst,
    class_priority: Optional<ClassPriority>,
    credits: Credits,
    /// By message class, if any has a most share.
    shaper: Vec<Shaper>,
    /// By VC: its class, and whether that has had its share.
    class_of: Vec<Const>,
    is_barred: Vec<Bit<Local>>,
    vcs_of: Vec<Const>,
    /// By VC: a frame has it. Pipelined allocation frees it as the last flit is granted.
    busy: Vec<Reg<bool>>,
    hold: Reg<bool>,
    timing: Grant,
    is_claimed: Vec<Bit<Local>>,
    /// By VC: a flit leaves by it.
    takes: Vec<Bit<Local>>,
    /// The frame that is leaving has another flit at hand; and that is not its last.
    has_next: Bit<Local>,
    is_lingering: Bit<Local>,
    is_pipelined: Const<bool>,
    /// The switch stays with this frame for the next cycle.
    keeps: Bit<Local>,

    crossing: Reg<InSwitch>,
    winner_src_bit: Vec<Bit<Local>>,
    has_src_bit: Vec<Const>,
    flit: Reg<Flit>,
    startable: Vec<Bit<Local>>,
    usable: Vec<Bit<Local>>,
    may_follow: Vec<Bit<Local>>,
    winner: Wire<Local, InSwitch>,
    taken_vc: Wire<Local>,
    winner_vc_bit: Vec<Bit<Local>>,
    passing: Wire<Local, InSwitch>,
    may_hold: Const<bool>,
    has_caps: Const<bool>,
    has_switch_stage: Const<bool>,
}

impl Output {
    /// For one of a column's `outputs`.
    pub(crate) fn new(
        fabric: &FabricParams,
        node: &NodeParams,
        port: usize,
        outputs: usize,
    ) -> Self {
        let (is_pipelined, may_hold) =
            (fabric.router.pipeline.is_pipelined, fabric.queues(node, outputs) > 1);
        let (radix, is_link) = (node.radix(), port >= node.endpoints);
        let (name, flit) = match is_link {
            true => ("output", Flit::shape(fabric)),
            false => ("ejection", Flit::ejected(fabric)),
        };
        let slots = fabric.output_slots(node, port);
        let vcs = slots.vcs;
        let class_vcs = vcs / fabric.router.message_classes;
        let capped = || fabric.router.classes().filter(|_| fabric.router.has_caps());
        let src = Word::zero(if node.links.is_empty() { flit.header.src.bits() } else { 0 });
        let src_bits = src.bits();
        let crossing = InSwitch { valid: false, last: false, vc: flit.vc.clone(), src };
        Self {
            about: About::of::<Self>(format!("{name}_{radix}"))
                .with("a switch", fabric.router.pipeline.has_switch_stage)
                .with("no switch", !fabric.router.pipeline.has_switch_stage)
                .qualified(format!("of_{}_flits", slots.total())),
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
            switched: Wire::like(&Contents::shape(fabric, node, is_link)),
            blocked: Wire::new(
                (is_link
                    && (node.links[port - node.endpoints].retry.is_some()
                        || fabric.trees() + fabric.groups() > 0))
                    .into(),
            ),
            stalled: Bit::default(),
            settled: Bit::default(),

            arbiter: TransitFirst::new(node),
            credits: Credits::new(slots, !is_link && vcs > 1),
            freed: Wire::new(if is_link { 0 } else { fabric.rival_classes() }),
            of_class: many(fabric.rival_classes(), || Wire::new(radix)),
            turn: Wire::new(fabric.router.turn_bits()),
            class_priority: optional(fabric.router.message_classes > 1, || {
                ClassPriority::new(fabric, radix)
            }),
            shaper: capped().map(|class| Shaper::new(class.most_percent)).collect(),
            class_of: (0..vcs * capped().count().min(1))
                .map(|vc| Const::new(vc / class_vcs))
                .collect(),
            vcs_of: (0..capped().count())
                .map(|class| Const::new(((1usize << class_vcs) - 1) << (class * class_vcs)))
                .collect(),
            is_barred: many(vcs, Bit::default),
            takes: many(vcs, Bit::default),
            busy: many(vcs, Reg::default),
            hold: Reg::default(),
            timing: Grant::new(radix, vcs, is_pipelined, may_hold),
            is_claimed: many(vcs, Bit::default),
            has_next: Bit::default(),
            is_lingering: Bit::default(),
            is_pipelined: Const::new(is_pipelined),
            lingers: Wire::new(radix),
            may_follow: many(vcs, Bit::default),
            vacancy: Wire::like(&Vacancy::shape(fabric.output_vcs(node))),
            keeps: Bit::default(),

            crossing: Reg::qualified(&crossing),
            startable: many(vcs, Bit::default),
            usable: many(vcs, Bit::default),
            winner: Wire::like(&crossing),
            taken_vc: Wire::like(&flit.vc),
            winner_vc_bit: many(flit.vc.bits(), Bit::default),
            winner_src_bit: many(src_bits, Bit::default),
            has_src_bit: numbers_by_bit(radix, src_bits),
            flit: Reg::qualified(&flit),
            passing: Wire::like(&crossing),
            has_switch_stage: Const::new(fabric.router.pipeline.has_switch_stage),
            may_hold: Const::new(may_hold),
            has_caps: Const::new(fabric.router.has_caps()),
        }
    }
}

impl Logic for Output {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter, credits, hold, timing, crossing, flit);
        self.arbiter.request.next = self.request.val();
        if self.class_priority.present.val() {
            self.class_priority.request.next = self.request.val();
            self.class_priority.turn.next = self.turn.val();
            self.arbiter.request.next = self.class_priority.kept.val();
            for c in 0..self.of_class.len() {
                self.class_priority.of_class[c].next = self.of_class[c].val();
            }
        }
        self.credits.freed.next = self.freed.val();
        self.credits.returned.next = self.tx.credit.val();
        self.timing.is_asked.next = self.request.val().any();
        self.timing.chosen.next = self.arbiter.grant.val();
        self.timing.last.next = self.winner.val().last;
        self.timing.keeps.next = self.keeps.val();
        self.timing.is_held.next = self.hold.q.val();
        self.has_next.next = (self.grant.val() & self.continues.val()).any();
        self.timing.continues.next = self.has_next.val();
        self.is_lingering.next = (self.grant.val() & self.lingers.val()).any();
        self.timing.available.next = self.credits.available.val();
        self.timing.several.next = self.credits.several.val();

        self.arbiter.served.next = self.timing.served.val();
        self.grant.next = self.timing.grant.val();

        self.winner.next.valid = self.timing.valid.val();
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
            self.takes[v].next = self.winner.val().valid && self.winner.val().vc == v;
            self.credits.spent[v].next = self.takes[v].val();
            self.is_barred[v].next = false;
            if self.takes[v].val() {
                self.busy[v].d.next = !(self.winner.val().last
                    || (self.is_pipelined.val() && self.keeps.val() && !self.is_lingering.val()));
            }
            self.is_claimed[v].next =
                self.may_hold.val() && self.claimed.val() && self.claimed_vc.val() == v;
            self.usable[v].next = self.timing.has_credit.val().get_bit(v)
                && !self.blocked.val().any()
                && !self.is_barred[v].val();
            self.startable[v].next =
                self.usable[v].val() && !self.busy[v].q.val() && !self.is_claimed[v].val();
            self.may_follow[v].next = self.startable[v].val();
            if self.is_pipelined.val() && self.hold.q.val() && self.crossing.q.val().vc == v {
                self.may_follow[v].next = self.usable[v].val() && !self.is_claimed[v].val();
            }
        }
        for c in 0..self.shaper.len() {
            clock!(self, clock, shaper[c]);
            self.shaper[c].sent.next = (self.takes.val() & self.vcs_of[c].val()).any();
        }
        for v in 0..self.class_of.len() {
            self.is_barred[v].next = self.shaper[self.class_of[v].val().index()].is_barred.val();
        }
        self.vacancy.next.may_follow = self.may_follow.val();
        self.vacancy.next.may_continue = self.usable.val();
        self.vacancy.next.is_engaged = self.is_lingering.val() && !self.claimed.val();
        self.may_start.next = self.startable.val();
        self.may_continue.next = self.usable.val();
        self.taken_vc.next = self.winner.val().vc;
        self.claim_is_free.next =
            self.claimed.val() && !self.busy[self.claimed_vc.val().index()].q.val();
        self.hold.d.next = self.keeps.val();
        self.keeps.next = self.has_next.val()
            && self.credits.several[self.taken_vc.val().index()].val()
            && (self.is_pipelined.val() || !self.claimed.val())
            && !self.blocked.val().any();
        if self.has_caps.val() && self.is_barred[self.taken_vc.val().index()].val() {
            self.keeps.next = false;
        }
        self.stalled.next = !self.credits.available.val().all();
        self.settled.next = self.credits.settled.val();
        self.held.next = self.hold.q.val();

        self.crossing.d.next = self.winner.val();
        self.passing.next = self.winner.val();
        if self.has_switch_stage.val() {
            self.passing.next = self.crossing.q.val();
        }
        self.flit.d.next = bits_as(0, &self.flit.d);
        self.flit.d.next.valid = self.passing.val().valid;
        self.flit.d.next.vc = self.passing.val().vc;
        self.flit.d.next.last = self.passing.val().last;
        self.flit.d.next.header = self.switched.val().header;
        self.flit.d.next.header.src = self.switched.val().header.src | self.passing.val().src;
        self.flit.d.next.check = self.switched.val().check;
        self.flit.d.next.user = self.switched.val().user;
        self.flit.d.next.keep = self.switched.val().keep;
        self.flit.d.next.data = self.switched.val().data;
        self.tx.flit.next = self.flit.q.val();
    }
}
