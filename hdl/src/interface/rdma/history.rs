use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{SEQ_BITS, SLOTS};

record! {
    /// Which packets of one source a target has served.
    Served {
        /// It has served any since its reset.
        is_known: bool,
        /// The latest sequence number among them.
        latest: Word,
        /// For that number and the seven before it, four bits: a 1 below the status, if it was served.
        outcomes: Word,
    }
}

impl Served {
    pub(super) fn shape() -> Self {
        Self { is_known: false, latest: Word::zero(SEQ_BITS), outcomes: Word::zero(4 * SLOTS) }
    }
}

/// Tells a new packet from one that is sent again. A source has only its last eight outstanding, so an
/// earlier one is stale.
///
/// Its outputs are right from the second cycle in which its inputs stand.
#[derive(LogicBlock, Documented)]
pub(super) struct History {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// What is kept of the packet's source.
    pub(super) served: Wire<In, Served>,
    /// The packet's sequence number.
    pub(super) seq: Wire<In>,
    /// How it ends.
    pub(super) status: Wire<In>,
    /// Its source no longer waits for it.
    pub(super) is_stale: Bit<Out>,
    /// It has been served before.
    pub(super) is_repeat: Bit<Out>,
    /// How it ended then.
    pub(super) earlier: Wire<Out>,
    /// What is to be kept with it.
    pub(super) updated: Wire<Out, Served>,
    /// How far it lies behind the latest; negative if it is ahead.
    age: Reg,
    kept: Reg<Served>,
    is_ahead: Bit<Local>,
    place: Wire<Local>,
    lead: Wire<Local>,
    outcome: Wire<Local>,
    entry: Wire<Local>,
}

impl History {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("rdma_history"),
            clock: Wire::default(),
            served: Wire::like(&Served::shape()),
            seq: Wire::new(SEQ_BITS),
            status: Wire::new(3),
            is_stale: Bit::default(),
            is_repeat: Bit::default(),
            earlier: Wire::new(3),
            updated: Wire::like(&Served::shape()),
            age: Reg::data(&Word::zero(SEQ_BITS)),
            kept: Reg::data(&Served::shape()),
            is_ahead: Bit::default(),
            place: Wire::new(5),
            lead: Wire::new(5),
            outcome: Wire::new(4),
            entry: Wire::new(4 * SLOTS),
        }
    }
}

// The body shifts by literals.
const _: () = assert!(SLOTS == 8 && SEQ_BITS == 24);

impl Logic for History {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, age, kept);
        self.age.d.next = self.served.val().latest - self.seq.val();
        self.kept.d.next = self.served.val();
        self.is_ahead.next = self.age.q.val().get_bit(23) || !self.kept.q.val().is_known;
        self.is_stale.next = !self.is_ahead.val() && self.age.q.val().get_bits::<20>(3).any();
        self.place.next = bits(self.age.q.val(), 5) << 2;
        self.lead.next = bits(!self.age.q.val(), 5) << 2;
        self.outcome.next = (self.kept.q.val().outcomes >> self.place.val()).get_bits::<4>(0);
        self.is_repeat.next = !self.is_ahead.val() && self.outcome.val().get_bit(0);
        self.earlier.next = self.outcome.val().get_bits::<3>(1);
        self.entry.next = (bits(self.status.val(), 4) << 1) | 1;
        self.updated.next.is_known = true;
        self.updated.next.latest = self.kept.q.val().latest;
        self.updated.next.outcomes =
            self.kept.q.val().outcomes | (self.entry.val() << self.place.val());
        if self.is_ahead.val() {
            self.updated.next.latest = self.seq.val();
            self.updated.next.outcomes = self.entry.val();
            if self.kept.q.val().is_known && self.age.q.val().get_bits::<21>(3).all() {
                self.updated.next.outcomes =
                    ((self.kept.q.val().outcomes << 4) << self.lead.val()) | self.entry.val();
            }
        }
    }
}
