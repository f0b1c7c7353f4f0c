use super::records::Term;
use crate::FabricParams;
use crate::bundles::Flit;
use crate::rtl::prelude::*;
use crate::trees::{CollectiveParams, status};

const ABOUT: &str = "Lets the collective engine share a link with the router. The engine has \
    reserved the cycles in which it sends.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Tap {
    about: About,
    pub(super) from_link: Wire<In, Flit>,
    pub(super) to_router: Wire<Out, Flit>,
    pub(super) from_router: Wire<In, Flit>,
    pub(super) to_link: Wire<Out, Flit>,
    pub(super) received: Wire<Out, Term>,
    pub(super) is_received: Bit<Out>,
    pub(super) tree: Wire<Out>,
    pub(super) sent: Wire<In, Term>,
    pub(super) is_sent: Bit<In>,
    damaged: Const,
    ecc: Const<bool>,
}

impl Tap {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        let flit = Flit::shape(fabric);
        Self {
            about: About::new("collective_tap", ABOUT),
            from_link: Wire::like(&flit),
            to_router: Wire::like(&flit),
            from_router: Wire::like(&flit),
            to_link: Wire::like(&flit),
            received: Wire::like(&Term::queued(fabric, sizes)),
            is_received: Bit::default(),
            tree: Wire::like(&flit.tree),
            sent: Wire::like(&Term::shape(fabric, sizes)),
            is_sent: Bit::default(),
            damaged: Const::new(bits(usize::from(status::DAMAGED), fabric.status_bits())),
            ecc: Const::new(fabric.ecc),
        }
    }
}

impl Logic for Tap {
    #[hdl_gen]
    fn update(&mut self) {
        self.to_router.next = self.from_link.val();
        self.to_router.next.valid =
            self.from_link.val().valid && !self.from_link.val().collective.any();
        self.is_received.next = self.from_link.val().valid && self.from_link.val().collective.any();
        self.tree.next = self.from_link.val().tree;
        self.received.next = bits_as(0, &self.received);
        self.received.next.last = self.from_link.val().last;
        self.received.next.op = self.from_link.val().op;
        self.received.next.datatype = self.from_link.val().datatype;
        self.received.next.status = self.from_link.val().status;
        if self.ecc.val() && self.from_link.val().error.any() {
            self.received.next.status = self.from_link.val().status | self.damaged.val();
        }
        self.received.next.era = self.from_link.val().era;
        self.received.next.data = self.from_link.val().data.get_bits::<FIT>(0);
        self.received.next.index = self.from_link.val().src.get_bits::<FIT>(0);

        self.to_link.next = self.from_router.val();
        // The router leaves these zero. As they are not read, it has no wires for them.
        self.to_link.next.collective = 0.into();
        self.to_link.next.tree = 0.into();
        self.to_link.next.op = 0.into();
        self.to_link.next.datatype = 0.into();
        self.to_link.next.status = 0.into();
        self.to_link.next.era = 0.into();
        if self.is_sent.val() {
            self.to_link.next = bits_as(1, &self.to_link);
            self.to_link.next.collective = 1.into();
            self.to_link.next.tree = self.sent.val().tree;
            self.to_link.next.last = self.sent.val().last;
            self.to_link.next.op = self.sent.val().op;
            self.to_link.next.datatype = self.sent.val().datatype;
            self.to_link.next.status = self.sent.val().status;
            self.to_link.next.era = self.sent.val().era;
            self.to_link.next.data = self.sent.val().data;
            self.to_link.next.src = self.sent.val().index;
        }
    }
}
