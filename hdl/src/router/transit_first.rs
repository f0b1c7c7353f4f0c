use crate::parts::Arbiter;
use crate::rtl::prelude::*;
use flitsmith_formats::{NodeParams, TRANSIT_PASSES};

/// The arbiter of one output. Links take turns, and so do endpoints. Links go first, which keeps an
/// overloaded network moving, but pass a waiting endpoint only seven times.
///
/// It grants in the same cycle, and grows with the radix.
#[derive(LogicBlock, Documented)]
pub(crate) struct TransitFirst {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The grant is used.
    pub(crate) served: Bit<In>,
    /// By input: it asks.
    pub(crate) request: Wire<In>,
    /// One-hot: the winner.
    pub(crate) grant: Wire<Out>,
    endpoints: Arbiter,
    links: Arbiter,
    passed: Reg,
    from_endpoints: Wire<Local>,
    from_links: Wire<Local>,
    /// The endpoints' grants, then the links'.
    grants: Vec<Wire<Local>>,
    first_link: Const,
    has_endpoints: Const<bool>,
    has_links: Const<bool>,
}

impl TransitFirst {
    pub(crate) fn new(node: &NodeParams) -> Self {
        let (endpoints, links) = (node.endpoints, node.links.len());
        Self {
            about: About::of::<Self>(format!("transit_first_{endpoints}_{links}")).inline(),
            clock: Wire::default(),
            served: Bit::default(),
            request: Wire::new(node.radix()),
            grant: Wire::new(node.radix()),
            endpoints: Arbiter::new(endpoints),
            links: Arbiter::new(links),
            passed: Reg::new(index_bits(TRANSIT_PASSES + 1)),
            from_endpoints: Wire::new(endpoints),
            from_links: Wire::new(links),
            grants: [endpoints, links].map(Wire::new).into(),
            first_link: Const::new(endpoints),
            has_endpoints: Const::new(endpoints > 0),
            has_links: Const::new(links > 0),
        }
    }
}

impl Logic for TransitFirst {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, endpoints, links);
        dff_setup!(self, clock, passed);
        self.from_endpoints.next = self.request.val().get_bits::<FIT>(0);
        self.from_links.next = self.request.val().get_bits::<FIT>(self.first_link.val().index());
        self.endpoints.request.next = self.from_endpoints.val();
        self.links.request.next = self.from_links.val();
        self.endpoints.favour.next = 0.into();
        self.links.favour.next = 0.into();

        self.grants[0].next = self.endpoints.grant.val();
        self.grants[1].next = self.links.grant.val();
        self.endpoints.served.next = self.served.val() && self.from_endpoints.val().any();
        self.links.served.next = self.served.val() && self.from_links.val().any();
        if self.has_endpoints.val() && self.has_links.val() && self.from_endpoints.val().any() {
            if self.from_links.val().any() && !self.passed.q.val().all() {
                self.grants[0].next = 0.into();
                self.endpoints.served.next = false;
                self.passed.d.next = self.passed.q.val() + 1;
            } else {
                self.grants[1].next = 0.into();
                self.links.served.next = false;
                self.passed.d.next = 0.into();
            }
        }
        if !self.served.val() {
            self.passed.d.next = self.passed.q.val();
        }
        self.grant.next = self.grants.val();
    }
}
