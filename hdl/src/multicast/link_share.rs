use super::queue::Queue;
use crate::bundles::{Rx, Tx};
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit, MulticastParams};

/// Lets multicast share a link with the router, on a VC of its own for each message class. Its flits and
/// its credits take the cycles that the router leaves idle.
///
/// It adds no cycle for the router. It has a queue for each message class.
#[derive(LogicBlock, Documented)]
pub(crate) struct LinkShare {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// From the link.
    pub(crate) from_link: Rx,
    /// To the link.
    pub(crate) to_link: Tx,
    /// From the router's output.
    pub(crate) from_router: Rx,
    /// To the router's input.
    pub(crate) to_router: Tx,
    /// The flit that is being copied, with its VC on a link.
    pub(super) copy: Wire<In, Flit>,
    /// This link has yet to take it, and has room.
    pub(super) is_due: Bit<In>,
    /// It leaves in this cycle.
    pub(super) leaves: Bit<Out>,
    /// The oldest flit that has come in one message class.
    pub(super) head: Vec<Wire<Out, Flit>>,
    /// By message class: that flit leaves at this edge.
    pub(super) taken: Vec<Bit<In>>,
    /// By message class: a credit comes back.
    pub(super) returned: Vec<Bit<Out>>,
    queue: Vec<Queue>,
    /// By message class: the credits that the far end is owed, and whether a lower class is owed any.
    owed: Vec<Reg>,
    is_behind: Vec<Wire<Local>>,
    pays: Vec<Bit<Local>>,
    vc: Vec<Const>,
    first_vc: Const,
}

impl LinkShare {
    pub(super) fn new(fabric: &FabricParams, sizes: &MulticastParams) -> Self {
        let (outer, inner) = (Flit::on_link(fabric), Flit::shape(fabric));
        let classes = fabric.router.message_classes;
        Self {
            about: About::of::<Self>("multicast_link"),
            clock: Wire::default(),
            from_link: Rx::new(&outer),
            to_link: Tx::new(&outer),
            from_router: Rx::new(&inner),
            to_router: Tx::new(&inner),
            copy: Wire::like(&outer),
            is_due: Bit::default(),
            leaves: Bit::default(),
            head: many(classes, || Wire::like(&outer)),
            taken: many(classes, Bit::default),
            returned: many(classes, Bit::default),
            queue: many(classes, || Queue::new(fabric, sizes)),
            owed: many(classes, || Reg::new(index_bits(sizes.slots + 1))),
            is_behind: many(classes + 1, || Wire::new(1)),
            pays: many(classes, Bit::default),
            vc: (fabric.vcs..fabric.link_vcs()).map(Const::new).collect(),
            first_vc: Const::new(fabric.vcs),
        }
    }
}

impl Logic for LinkShare {
    #[hdl_gen]
    fn update(&mut self) {
        self.to_router.flit.next = bits_as(0, &self.to_router.flit);
        self.to_router.flit.next.valid =
            self.from_link.flit.val().valid && self.from_link.flit.val().vc < self.first_vc.val();
        self.to_router.flit.next.vc = self.from_link.flit.val().vc.get_bits::<FIT>(0);
        self.to_router.flit.next.last = self.from_link.flit.val().last;
        self.to_router.flit.next.header = self.from_link.flit.val().header;
        self.to_router.flit.next.check = self.from_link.flit.val().check;
        self.to_router.flit.next.user = self.from_link.flit.val().user;
        self.to_router.flit.next.keep = self.from_link.flit.val().keep;
        self.to_router.flit.next.data = self.from_link.flit.val().data;
        self.to_router.flit.next.reduction = self.from_link.flit.val().reduction;
        self.from_router.credit.next.valid =
            self.to_link.credit.val().valid && self.to_link.credit.val().vc < self.first_vc.val();
        self.from_router.credit.next.vc = self.to_link.credit.val().vc.get_bits::<FIT>(0);

        self.leaves.next = self.is_due.val() && !self.from_router.flit.val().valid;
        self.to_link.flit.next = self.from_router.flit.val();
        if self.leaves.val() {
            self.to_link.flit.next = self.copy.val();
        }

        self.from_link.credit.next = self.to_router.credit.val();
        self.is_behind[0].next = self.to_router.credit.val().valid.into();
        for c in 0..self.queue.len() {
            clock!(self, clock, queue[c], owed[c]);
            self.queue[c].flit.next = self.from_link.flit.val();
            self.queue[c].stores.next =
                self.from_link.flit.val().valid && self.from_link.flit.val().vc == self.vc[c].val();
            self.queue[c].taken.next = self.taken[c].val();
            self.head[c].next = self.queue[c].head.val();
            self.returned[c].next =
                self.to_link.credit.val().valid && self.to_link.credit.val().vc == self.vc[c].val();
            self.pays[c].next = self.owed[c].q.val().any() && !self.is_behind[c].val().any();
            self.is_behind[c + 1].next = self.is_behind[c].val() | self.owed[c].q.val().any();
            self.owed[c].d.next = self.owed[c].q.val() + self.taken[c].val() - self.pays[c].val();
            if self.pays[c].val() {
                self.from_link.credit.next.valid = true;
                self.from_link.credit.next.vc = self.vc[c].val();
            }
        }
    }
}
