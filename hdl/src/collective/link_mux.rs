use crate::rtl::prelude::*;
use flitsmith_formats::Reduction;
use flitsmith_formats::trees::{CollectiveParams, status};
use flitsmith_formats::{FabricParams, Flit, Tag, Term};

/// Lets the collective engine share a link with the router. The engine has reserved the cycles in
/// which it sends.
///
/// It is combinational, and grows with the width.
#[derive(LogicBlock, Documented)]
pub(super) struct LinkMux {
    about: About,
    /// What arrives by the link.
    pub(super) from_link: Wire<In, Flit>,
    /// The same, unless it is for the engine.
    pub(super) to_router: Wire<Out, Flit>,
    /// What the router sends.
    pub(super) from_router: Wire<In, Flit>,
    /// The same, or the engine's own word.
    pub(super) to_link: Wire<Out, Flit>,
    /// The arriving flit as a word of the engine.
    pub(super) received: Wire<Out, Term>,
    /// There is such a word.
    pub(super) is_received: Bit<Out>,
    /// Its tree.
    pub(super) tree: Wire<Out>,
    /// The engine's own word.
    pub(super) sent: Wire<In, Term>,
    /// That word leaves by this link.
    pub(super) is_sent: Bit<In>,
    /// The `via` and the `dest` of the arriving flit, and the rest of its tag.
    pieces: Vec<Wire<Local>>,
    heard: Wire<Local, Tag>,
    told: Wire<Local, Tag>,
    /// Where the second and the third piece start.
    starts: Vec<Const>,
    damaged: Const,
    no_reduction: Const<Reduction>,
    ecc: Const<bool>,
}

impl LinkMux {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        let (flit, tag) = (Flit::shape(fabric), Tag::shape(fabric));
        let (via, dest) = (&flit.header.via, &flit.header.dest);
        Self {
            about: About::of::<Self>("collective_link_mux"),
            from_link: Wire::like(&flit),
            to_router: Wire::like(&flit),
            from_router: Wire::like(&flit),
            to_link: Wire::like(&flit),
            received: Wire::like(&Term::queued(fabric, sizes)),
            is_received: Bit::default(),
            tree: Wire::like(&tag.tree),
            pieces: [via, dest, &flit.reduction.tag].map(Wire::like).into(),
            heard: Wire::like(&tag),
            told: Wire::like(&tag),
            starts: [via.bits(), via.bits() + dest.bits()].map(Const::new).into(),
            sent: Wire::like(&Term::shape(fabric, sizes)),
            is_sent: Bit::default(),
            damaged: Const::new(bits(usize::from(status::DAMAGED), fabric.status_bits())),
            ecc: Const::new(fabric.router.ecc),
            no_reduction: Const::new(flit.reduction),
        }
    }
}

impl Logic for LinkMux {
    #[hdl_gen]
    fn update(&mut self) {
        self.to_router.next = self.from_link.val();
        self.to_router.next.valid =
            self.from_link.val().valid && !self.from_link.val().reduction.collective.any();
        self.is_received.next =
            self.from_link.val().valid && self.from_link.val().reduction.collective.any();
        self.pieces[0].next = self.from_link.val().header.via;
        self.pieces[1].next = self.from_link.val().header.dest;
        self.pieces[2].next = self.from_link.val().reduction.tag;
        self.heard.next = bits_as(self.pieces.val(), &self.heard);
        self.tree.next = self.heard.val().tree;
        self.received.next = bits_as(0, &self.received);
        self.received.next.last = self.from_link.val().last;
        self.received.next.op = self.heard.val().op;
        self.received.next.datatype = self.heard.val().datatype;
        self.received.next.status = self.heard.val().status;
        if self.ecc.val() && self.from_link.val().header.error.any() {
            self.received.next.status = self.heard.val().status | self.damaged.val();
        }
        self.received.next.era = self.heard.val().era;
        self.received.next.data = self.from_link.val().data.get_bits::<FIT>(0);
        self.received.next.index = self.from_link.val().header.src.get_bits::<FIT>(0);

        self.told.next.tree = self.sent.val().tree;
        self.told.next.op = self.sent.val().op;
        self.told.next.datatype = self.sent.val().datatype;
        self.told.next.status = self.sent.val().status;
        self.told.next.era = self.sent.val().era;
        self.to_link.next = self.from_router.val();
        // The router leaves this zero. As it is not read, the router has no wires for it.
        self.to_link.next.reduction = self.no_reduction.val();
        if self.is_sent.val() {
            self.to_link.next = bits_as(1, &self.to_link);
            self.to_link.next.reduction.collective = 1.into();
            self.to_link.next.last = self.sent.val().last;
            self.to_link.next.header.via = self.told.val().to_bits().get_bits::<FIT>(0);
            self.to_link.next.header.dest =
                self.told.val().to_bits().get_bits::<FIT>(self.starts[0].val().index());
            self.to_link.next.reduction.tag =
                self.told.val().to_bits().get_bits::<FIT>(self.starts[1].val().index());
            self.to_link.next.data = self.sent.val().data;
            self.to_link.next.header.src = self.sent.val().index;
        }
    }
}
