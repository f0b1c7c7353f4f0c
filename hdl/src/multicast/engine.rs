use super::copier::Copier;
use super::link_share::LinkShare;
use crate::bundles::{CopySide, Rx, Tx};
use crate::parts::{Arbiter, ClassPriority, OneHotMux};
use crate::rtl::prelude::*;
use flitsmith_formats::{
    FabricParams, Flit, GAP_PERIOD, MulticastParams, NodeParams, PHASE_CYCLES,
};

/// Copies multicast frames to the links and the endpoints of one router, a flit a cycle. A flit waits in
/// one register until each of its links has had an idle cycle. Half of the time, the router has to make one.
///
/// A flit from a link is on the next three cycles later. The cost grows with the links times the
/// message classes.
#[derive(LogicBlock, Documented)]
pub(crate) struct Multicast {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// For each group, a bit for each port that has a member beyond it.
    pub(crate) groups: Wire<In>,
    /// A bit for each link that can be in the tree. Tie it to a constant.
    pub(crate) spanned: Wire<In>,
    /// One-hot: the message class that goes first in this cycle.
    pub(crate) turn: Wire<In>,
    /// One message class of one endpoint.
    pub(crate) endpoint: Vec<CopySide>,
    /// From one link.
    pub(crate) from_link: Vec<Rx>,
    /// To one link.
    pub(crate) to_link: Vec<Tx>,
    /// From the router's output for one link.
    pub(crate) from_router: Vec<Rx>,
    /// To the router's input for one link.
    pub(crate) to_router: Vec<Tx>,
    /// By link: it can take only the flits that are already granted.
    pub(crate) blocked: Vec<Bit<In>>,
    /// By link: the router is to grant no flit.
    pub(crate) reserved: Vec<Bit<Out>>,
    /// By link: a copy leaves.
    pub(crate) sent: Vec<Bit<Out>>,
    /// By port: no credit is out.
    pub(crate) settled: Vec<Bit<Out>>,
    link: Vec<LinkShare>,
    copier: Vec<Copier>,
    class_priority: Optional<ClassPriority>,
    arbiter: Arbiter,
    flit_mux: OneHotMux<Flit>,
    target_mux: OneHotMux<Word>,
    flit: Reg<Flit>,
    /// The ports that have yet to take it.
    pending: Reg,
    age: Reg,
    /// By class, and then by port and class.
    wants: Vec<Bit<Local>>,
    is_settled: Vec<Vec<Bit<Local>>>,
    /// By port: it takes the flit in this cycle.
    takes: Vec<Bit<Local>>,
    is_free: Bit<Local>,
    of_class: Vec<Const>,
    vc: Vec<Const>,
    endpoints: Const,
    classes: Const,
    phase_bit: Const,
}

impl Multicast {
    pub(crate) fn new(fabric: &FabricParams, sizes: &MulticastParams, node: &NodeParams) -> Self {
        let (outer, inner) = (Flit::on_link(fabric), Flit::shape(fabric));
        let (classes, radix, links) =
            (fabric.router.message_classes, node.radix(), node.links.len());
        Self {
            about: About::of::<Self>(format!("multicast_{radix}"))
                .qualified(format!("with_{}_endpoints", node.endpoints)),
            clock: Wire::default(),
            groups: Wire::new(sizes.table_bits()),
            spanned: Wire::new(links),
            turn: Wire::new(fabric.router.turn_bits()),
            endpoint: many(node.endpoints * classes, || CopySide::new(fabric)),
            from_link: many(links, || Rx::new(&outer)),
            to_link: many(links, || Tx::new(&outer)),
            from_router: many(links, || Rx::new(&inner)),
            to_router: many(links, || Tx::new(&inner)),
            blocked: many(links, Bit::default),
            reserved: many(links, Bit::default),
            sent: many(links, Bit::default),
            settled: many(radix, Bit::default),
            link: many(links, || LinkShare::new(fabric, sizes)),
            copier: many(classes, || Copier::new(fabric, sizes, node)),
            class_priority: optional(classes > 1, || ClassPriority::new(fabric, classes)),
            arbiter: Arbiter::new(classes),
            flit_mux: OneHotMux::new(&outer, classes),
            target_mux: OneHotMux::new(&Word::zero(radix), classes),
            flit: Reg::data(&outer),
            pending: Reg::new(radix),
            age: Reg::new(index_bits(GAP_PERIOD)),
            wants: many(classes, Bit::default),
            is_settled: many(radix, || many(classes, Bit::default)),
            takes: many(radix, Bit::default),
            is_free: Bit::default(),
            of_class: (0..classes).map(|class| Const::new(1usize << class)).collect(),
            vc: (fabric.vcs..fabric.link_vcs()).map(Const::new).collect(),
            endpoints: Const::new(node.endpoints),
            classes: Const::new(classes),
            phase_bit: Const::new(index_bits(PHASE_CYCLES)),
        }
    }
}

impl Logic for Multicast {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, flit, pending, age);
        clock!(self, clock, arbiter);
        self.age.d.next = self.age.q.val() + 1;
        self.is_free.next = !(self.pending.q.val() & !self.takes.val()).any();
        self.arbiter.request.next = self.wants.val();
        self.arbiter.favour.next = 0.into();
        self.arbiter.served.next = self.is_free.val() && self.wants.val().any();
        if self.class_priority.present.val() {
            self.class_priority.request.next = self.wants.val();
            self.class_priority.turn.next = self.turn.val();
            self.arbiter.request.next = self.class_priority.kept.val();
            for c in 0..self.of_class.len() {
                self.class_priority.of_class[c].next = self.of_class[c].val();
            }
        }
        self.flit_mux.select.next = self.arbiter.grant.val();
        self.target_mux.select.next = self.arbiter.grant.val();
        self.pending.d.next = self.pending.q.val() & !self.takes.val();
        if self.is_free.val() {
            self.flit.d.next = self.flit_mux.chosen.val();
            self.pending.d.next = self.target_mux.chosen.val();
        }

        for c in 0..self.copier.len() {
            clock!(self, clock, copier[c]);
            self.copier[c].groups.next = self.groups.val();
            self.copier[c].goes.next = self.is_free.val() && self.arbiter.grant.val().get_bit(c);
            self.wants[c].next = self.copier[c].chosen.val().to_bits().get_bit(0);
            self.flit_mux.option[c].next = self.copier[c].chosen.val();
            self.target_mux.option[c].next = self.copier[c].targets.val();
            if self.is_free.val() && self.arbiter.grant.val().get_bit(c) {
                self.flit.d.next.vc = self.vc[c].val();
            }
            for p in 0..self.settled.len() {
                self.is_settled[p][c].next = self.copier[c].settled[p].val();
                self.settled[p].next = self.is_settled[p].val().all();
            }
            for e in 0..self.endpoints.val().index() {
                self.takes[e].next = self.pending.q.val().get_bit(e);
                self.copier[c].head[e].next =
                    self.endpoint[e * self.classes.val().index() + c].offered.val();
                self.copier[c].returned[e].next =
                    self.endpoint[e * self.classes.val().index() + c].freed.val();
                self.endpoint[e * self.classes.val().index() + c].taken.next =
                    self.copier[c].taken.val().get_bit(e);
                self.endpoint[e * self.classes.val().index() + c].copy.next = self.flit.q.val();
                self.endpoint[e * self.classes.val().index() + c].arrives.next =
                    self.takes[e].val() && self.flit.q.val().vc == self.vc[c].val();
            }
            for l in 0..self.link.len() {
                self.copier[c].head[l + self.endpoints.val().index()].next =
                    bits_as(0, &self.flit.d);
                if self.spanned.val().get_bit(l) {
                    self.copier[c].head[l + self.endpoints.val().index()].next =
                        self.link[l].head[c].val();
                }
                self.copier[c].returned[l + self.endpoints.val().index()].next =
                    self.link[l].returned[c].val();
                self.link[l].taken[c].next =
                    self.copier[c].taken.val().get_bit(l + self.endpoints.val().index());
            }
        }

        for l in 0..self.link.len() {
            clock!(self, clock, link[l]);
            Rx::link(&mut self.from_link[l], &mut self.link[l].from_link);
            Tx::link(&mut self.to_link[l], &mut self.link[l].to_link);
            Rx::link(&mut self.from_router[l], &mut self.link[l].from_router);
            Tx::link(&mut self.to_router[l], &mut self.link[l].to_router);
            self.link[l].copy.next = self.flit.q.val();
            self.link[l].is_due.next = self.spanned.val().get_bit(l)
                && self.pending.q.val().get_bit(l + self.endpoints.val().index())
                && !self.blocked[l].val();
            self.sent[l].next = self.link[l].leaves.val();
            self.takes[l + self.endpoints.val().index()].next = self.link[l].leaves.val();
            self.reserved[l].next = self.spanned.val().get_bit(l)
                && ((self.pending.q.val().get_bit(l + self.endpoints.val().index())
                    && self.age.q.val().get_bit(self.phase_bit.val().index()))
                    || (!self.age.q.val().any()
                        && !self.settled[l + self.endpoints.val().index()].val()));
        }
    }
}
