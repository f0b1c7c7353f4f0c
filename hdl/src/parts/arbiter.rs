//! Round-robin arbiters. Once a grant is served, the requesters above it come first, so a steady
//! request waits for each other one at most once.

use crate::rtl::prelude::*;

/// Above this many requesters, a carry chain is smaller than a tree of ORs, and as quick. The tree has
/// the merit that synthesis drops the requesters which never ask.
const MOST_WITHOUT_CARRY: usize = 15;

#[derive(SharedPorts, Documented)]
pub(crate) struct ArbiterPorts {
    pub(crate) clock: Wire<In, Clock>,
    /// A bit for each requester that asks.
    pub(crate) request: Wire<In>,
    /// One-hot: the winner; zero without a request.
    pub(crate) grant: Wire<Out>,
    /// This cycle's grant is used, so its winner goes last from the next cycle.
    pub(crate) served: Bit<In>,
    /// One-hot: the requester that goes first from the next cycle; zero to leave the order alone.
    pub(crate) favour: Wire<In>,
}

/// The smallest of the arbiters for a number of requesters.
pub(crate) type Arbiter = Variant<ArbiterPorts>;

impl Arbiter {
    pub(crate) fn new(requesters: usize) -> Self {
        Self::named(format!("arbiter_{requesters}"), requesters, 0)
    }

    /// One that has the port `favour`.
    pub(crate) fn with_favour(requesters: usize) -> Self {
        Self::named(format!("arbiter_{requesters}_with_favour"), requesters, requesters)
    }

    fn named(name: String, requesters: usize, favour_bits: usize) -> Self {
        let io = ArbiterPorts {
            clock: Wire::default(),
            request: Wire::new(requesters),
            grant: Wire::new(requesters),
            served: Bit::default(),
            favour: Wire::new(favour_bits),
        };
        match requesters {
            0 | 1 => Self::of(Uncontested { about: About::of::<Uncontested>(name).inline(), io }),
            2..=MOST_WITHOUT_CARRY => Self::of(PrefixArbiter::new(name, io, requesters)),
            _ => Self::of(CarryArbiter::new(name, io, requesters)),
        }
    }
}

/// Grants the only requester whenever it asks. It is only a wire.
#[derive(LogicBlock, Documented)]
struct Uncontested {
    about: About,
    io: ArbiterPorts,
}

impl Logic for Uncontested {
    #[hdl_gen]
    fn update(&mut self) {
        self.grant.next = self.request.val();
    }
}

/// Round-robin arbiter, made of parallel-prefix ORs. A steady request waits for each other one at most
/// once.
///
/// It grants in the cycle of the request. For n requesters its size grows with n log n, and its depth
/// with log n.
#[derive(LogicBlock, Documented)]
struct PrefixArbiter {
    about: About,
    io: ArbiterPorts,
    /// The requesters that come first.
    ahead: Reg,
    /// In steps, each request spread over all the bits above it: those ahead, and all of them.
    spread_ahead: Vec<Wire<Local>>,
    spread_all: Vec<Wire<Local>>,
    /// The winner and everything above it.
    from_winner: Wire<Local>,
    steps: Const,
    /// Only a requester that asks is granted.
    grants_a_request: Assertion,
}

impl PrefixArbiter {
    fn new(name: String, io: ArbiterPorts, requesters: usize) -> Self {
        let steps = index_bits(requesters);
        Self {
            about: About::of::<Self>(name),
            io,
            ahead: Reg::new(requesters),
            spread_ahead: many(steps + 1, || Wire::new(requesters)),
            spread_all: many(steps + 1, || Wire::new(requesters)),
            from_winner: Wire::new(requesters),
            steps: Const::new(steps),
            grants_a_request: Assertion::default(),
        }
    }
}

impl Logic for PrefixArbiter {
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
        self.grant.next = self.from_winner.val() & !(self.from_winner.val() << 1);
        if self.favour.val().any() {
            self.ahead.d.next = !(self.favour.val() - 1);
        } else if self.served.val() {
            self.ahead.d.next = self.from_winner.val() << 1;
        }
        self.grants_a_request.holds.next = !(self.grant.val() & !self.request.val()).any();
    }
}

/// Round-robin arbiter, made of a carry chain. A steady request waits for each other one at most once.
///
/// It grants in the cycle of the request. Its size and its depth grow with the number of requesters.
#[derive(LogicBlock, Documented)]
struct CarryArbiter {
    about: About,
    io: ArbiterPorts,
    /// One-hot: the requester that comes first.
    ahead: Reg,
    /// The requests twice over. Subtracting `ahead` clears the first from there on, and no other.
    twice: Vec<Wire<Local>>,
    difference: Wire<Local>,
    lower: Wire<Local>,
    upper: Wire<Local>,
    count: Const,
    top: Const,
    /// At most one requester is granted.
    grants_one: Assertion,
}

impl CarryArbiter {
    fn new(name: String, io: ArbiterPorts, requesters: usize) -> Self {
        Self {
            about: About::of::<Self>(name),
            io,
            ahead: Reg::reset_to(&bits(1, requesters)),
            twice: many(2, || Wire::new(requesters)),
            difference: Wire::new(2 * requesters),
            lower: Wire::new(requesters),
            upper: Wire::new(requesters),
            count: Const::new(requesters),
            top: Const::new(requesters - 1),
            grants_one: Assertion::default(),
        }
    }
}

impl Logic for CarryArbiter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, ahead);
        self.twice[0].next = self.request.val();
        self.twice[1].next = self.request.val();
        self.difference.next = self.twice.val() - self.ahead.q.val();
        self.lower.next = self.difference.val().get_bits::<FIT>(0);
        self.upper.next = self.difference.val().get_bits::<FIT>(self.count.val().index());
        self.grant.next = self.request.val() & !(self.lower.val() & self.upper.val());
        if self.favour.val().any() {
            self.ahead.d.next = self.favour.val();
        } else if self.served.val() && self.request.val().any() {
            self.ahead.d.next = (self.grant.val() << 1) | (self.grant.val() >> self.top.val());
        }
        self.grants_one.holds.next = !(self.grant.val() & (self.grant.val() - 1)).any();
    }
}
