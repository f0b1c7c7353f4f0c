use crate::rtl::prelude::*;

const ABOUT: &str = "Round-robin arbiter. Grants one request in the same cycle. Once a grant is \
    served, the requesters above it come first, so a steady request waits for each other one at \
    most once.";

/// Above this many requesters, a carry chain is smaller than a tree of ORs, and as quick.
const MOST_WITHOUT_CARRY: usize = 10;

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Arbiter {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) request: Wire<In>,
    /// One-hot, or zero without a request.
    pub(crate) grant: Wire<Out>,
    /// This cycle's grant was used.
    pub(crate) served: Bit<In>,
    /// One-hot: the turns go on from that requester in the next cycle. Absent unless asked for.
    pub(crate) favour: Wire<In>,
    /// The requesters that come first or, with a carry chain, the lowest of them.
    ahead: Reg,
    /// In steps, each request spread over all the bits above it: those ahead, and all of them.
    spread_ahead: Vec<Wire<Local>>,
    spread_all: Vec<Wire<Local>>,
    /// The winner and everything above it.
    from_winner: Wire<Local>,
    steps: Const,
    has_carry: Const<bool>,
    /// The requests twice over. Subtracting `ahead` clears the first from there on, and no other.
    twice: Vec<Wire<Local>>,
    difference: Wire<Local>,
    lower: Wire<Local>,
    upper: Wire<Local>,
    count: Const,
    top: Const,
}

impl Arbiter {
    pub(crate) fn new(requesters: usize) -> Self {
        let has_carry = requesters > MOST_WITHOUT_CARRY;
        let steps = if has_carry { 0 } else { index_bits(requesters) };
        let pointer_bits = if requesters > 1 { requesters } else { 0 };
        Self {
            about: About::new(format!("arbiter_{requesters}"), ABOUT),
            clock: Wire::default(),
            request: Wire::new(requesters),
            grant: Wire::new(requesters),
            served: Bit::default(),
            favour: Wire::new(0),
            ahead: Reg::reset_to(&bits(has_carry, pointer_bits)),
            spread_ahead: many(steps + 1, || Wire::new(requesters)),
            spread_all: many(steps + 1, || Wire::new(requesters)),
            from_winner: Wire::new(requesters),
            steps: Const::new(steps),
            has_carry: Const::new(has_carry),
            twice: many(2, || Wire::new(requesters)),
            difference: Wire::new(2 * requesters),
            lower: Wire::new(requesters),
            upper: Wire::new(requesters),
            count: Const::new(requesters),
            top: Const::new(requesters.saturating_sub(1)),
        }
    }

    pub(crate) fn with_favour(requesters: usize) -> Self {
        Self {
            about: About::new(format!("arbiter_{requesters}_with_favour"), ABOUT),
            favour: Wire::new(requesters),
            ..Self::new(requesters)
        }
    }
}

impl Logic for Arbiter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, ahead);
        self.spread_ahead[0].next = self.request.val() & self.ahead.q.val();
        self.spread_all[0].next = self.request.val();
        for k in 0..self.steps.val().index() {
            self.spread_ahead[k + 1].next =
                self.spread_ahead[k].val() | (self.spread_ahead[k].val() << (1 << k));
            self.spread_all[k + 1].next =
                self.spread_all[k].val() | (self.spread_all[k].val() << (1 << k));
        }
        self.from_winner.next = self.spread_all[self.steps.val().index()].val();
        if self.spread_ahead[0].val().any() {
            self.from_winner.next = self.spread_ahead[self.steps.val().index()].val();
        }
        self.twice[0].next = self.request.val();
        self.twice[1].next = self.request.val();
        self.difference.next = self.twice.val() - self.ahead.q.val();
        self.lower.next = self.difference.val().get_bits::<FIT>(0);
        self.upper.next = self.difference.val().get_bits::<FIT>(self.count.val().index());
        if self.has_carry.val() {
            self.grant.next = self.request.val() & !(self.lower.val() & self.upper.val());
            if self.favour.val().any() {
                self.ahead.d.next = self.favour.val();
            } else if self.served.val() && self.request.val().any() {
                self.ahead.d.next = (self.grant.val() << 1) | (self.grant.val() >> self.top.val());
            }
        } else {
            self.grant.next = self.from_winner.val() & !(self.from_winner.val() << 1);
            if self.favour.val().any() {
                self.ahead.d.next = !(self.favour.val() - 1);
            } else if self.served.val() {
                self.ahead.d.next = self.from_winner.val() << 1;
            }
        }
    }
}
