use super::credit_return::CreditReturn;
use crate::bundles::{Congestion, InputEvents, Rx, Upsets, route_tables};
use crate::routing::{Exit, Route};
use crate::rtl::prelude::*;
use flitsmith_formats::{Credit, FabricParams, Flit, NodeParams, SEED_BITS};

/// What an input has once, however many banks it has: route computation, and the way back for credits.
///
/// One cycle after a flit leaves the only bank, its credit is on the link. The cost is that of routing.
#[derive(LogicBlock, Documented)]
pub(crate) struct Input {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// From the link or the endpoint at this port.
    pub(crate) rx: Rx,
    /// A routing table, with an entry for each value of one digit of an address.
    pub(crate) routes: Vec<Wire<In>>,
    /// Keys the flow hash and starts the random numbers. Tie it to a constant.
    pub(crate) seed: Wire<In>,
    /// Sets this input's random numbers apart from the other inputs'. A constant.
    pub(crate) salt: Wire<In>,
    /// What the router knows of congestion.
    pub(crate) congestion: Congestion,
    /// The flit that a bank stores at this edge.
    pub(crate) flit: Wire<Out, Flit>,
    /// Where it leaves the router.
    pub(crate) exit: Wire<Out, Exit>,
    /// One-hot: the output for which a flit was stored a cycle ago.
    pub(crate) stored: Wire<Out>,
    /// The VC that it takes there.
    pub(crate) stored_vc: Wire<Out>,
    /// The credit for a flit that leaves one bank at this edge.
    pub(crate) vacated: Vec<Wire<In, Credit>>,
    /// The ECC errors that one bank finds in this cycle.
    pub(crate) upsets: Vec<Wire<In, Upsets>>,
    /// For the management registers, a cycle late.
    pub(crate) events: Wire<Out, InputEvents>,
    route: Route,
    stored_for: Reg,
    stored_in: Reg,
    credit_return: Optional<CreditReturn>,
    credit: Reg<Credit>,
    happened: Reg<InputEvents>,
    corrected: Vec<Bit<Local>>,
    failed: Vec<Bit<Local>>,
    _radix: usize,
}

impl Input {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams, port: usize) -> Self {
        let (is_link, radix, banks) = (port >= node.endpoints, node.radix(), fabric.banks(node));
        let slots = fabric.slots(node.buffer_flits(port), is_link);
        let stored_vc = Word::zero(index_bits(fabric.controlled_classes()));
        let (credit, events) = (Credit::shape(slots.vcs), InputEvents::shape(banks));
        Self {
            about: About::of::<Self>("input").inline(),
            clock: Wire::default(),
            rx: Rx::new(&Flit::shape(fabric)),
            routes: route_tables(fabric, node),
            seed: Wire::new(SEED_BITS),
            salt: Wire::new(SEED_BITS),
            congestion: Congestion::new(fabric, node),
            flit: Wire::like(&Flit::shape(fabric)),
            exit: Wire::like(&Exit::shape(fabric, node)),
            stored: Wire::new(radix),
            vacated: many(banks, || Wire::like(&credit)),
            upsets: many(banks, || Wire::like(&Upsets::NONE)),
            events: Wire::like(&events),
            route: Route::new(fabric, node, is_link),
            stored_for: Reg::new(radix),
            stored_vc: Wire::like(&stored_vc),
            stored_in: Reg::data(&stored_vc),
            credit_return: optional(banks > 1, || CreditReturn::new(slots, banks)),
            credit: Reg::qualified(&credit),
            happened: Reg::reset_to(&events),
            corrected: many(banks, Bit::default),
            failed: many(banks, Bit::default),
            _radix: radix,
        }
    }
}

impl Logic for Input {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, route, credit, stored_for, stored_in, happened);
        self.stored_vc.next = self.stored_in.q.val();
        self.stored_in.d.next = self.exit.val().vc.get_bits::<FIT>(0);
        for k in 0..self.routes.len() {
            self.route.routes[k].next = self.routes[k].val();
        }
        self.route.seed.next = self.seed.val();
        self.route.salt.next = self.salt.val();
        Congestion::link(&mut self.congestion, &mut self.route.congestion);
        self.route.flit.next = self.rx.flit.val();
        self.flit.next = self.route.routed.val();
        self.exit.next = self.route.exit.val();
        self.stored.next = self.stored_for.q.val();
        self.stored_for.d.next = 0.into();
        if self.flit.val().valid && !self.exit.val().discards.any() {
            self.stored_for.d.next = bits(1, self._radix) << self.exit.val().port;
        }

        self.credit.d.next = self.vacated[0].val();
        if self.credit_return.present.val() {
            clock!(self, clock, credit_return);
            for b in 0..self.vacated.len() {
                self.credit_return.vacated[b].next = self.vacated[b].val();
            }
            self.credit.d.next = self.credit_return.credit.val();
        }
        self.rx.credit.next.valid = self.credit.q.val().valid;
        self.rx.credit.next.vc = self.credit.q.val().vc;

        for b in 0..self.upsets.len() {
            self.corrected[b].next = self.upsets[b].val().to_bits().get_bit(0);
            self.failed[b].next = self.upsets[b].val().to_bits().get_bit(1);
        }
        self.happened.d.next.route = self.route.events.val();
        self.happened.d.next.buffer_corrected = self.corrected.val();
        self.happened.d.next.buffer_failed = self.failed.val();
        self.events.next = self.happened.q.val();
    }
}
