use crate::parts::PopCount;
use crate::rtl::prelude::*;
use flitsmith_formats::{CROWD, DEEP_BACKLOGS, IDLE_PENALTY, LONG_PERIODS, SENDER_HASH_BITS};
use flitsmith_formats::{CongestionParams, FabricParams, NodeParams};

/// Finds congestion at an endpoint: a backlog in its router that lasts although the endpoint is hardly
/// ever idle. One source alone is no congestion unless the sink is slow. A jam inside the fabric leaves
/// the endpoint idle, and so is none either.
///
/// A flit shows in the next cycle. Its cost grows with the radix.
#[derive(LogicBlock, Documented)]
pub(super) struct Monitor {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// By input of the router: it stored a flit for this stream a cycle ago.
    pub(super) stored: Wire<In>,
    /// Such a flit arrives.
    pub(super) arrives: Bit<In>,
    /// It is no notice.
    pub(super) is_data: Bit<In>,
    /// Its source.
    pub(super) src: Wire<In>,
    /// The stream or its port is in use.
    pub(super) is_used: Bit<In>,
    /// The sink does not take the beat that it is offered.
    pub(super) refused: Bit<In>,
    /// There is a backlog.
    pub(super) has_backlog: Bit<Out>,
    /// It is deep.
    pub(super) is_deep: Bit<Out>,
    /// It is congestion.
    pub(super) is_congested: Bit<Out>,
    count: PopCount,
    waiting: Reg,
    /// For how long the backlog has lasted. In that time: a bit for the hash of each sender, how many of
    /// those are set, and whether the sink has refused a beat.
    lasted: Reg,
    seen: Reg,
    senders: Reg,
    has_refused: Reg<bool>,
    /// The hash of the source's digits below each.
    hash: Vec<Wire<Local>>,
    own_hash: Wire<Local>,
    digit: Vec<Wire<Local>>,
    digits: Const,
    hash_bits: Const,
    first_seen: Const,
    backlog: Const,
    deep: Const,
    period: Const,
    crowd: Const,
    penalty: Const,
}

impl Monitor {
    pub(super) fn new(fabric: &FabricParams, sizes: &CongestionParams, node: &NodeParams) -> Self {
        let slots: usize = (0..node.radix()).map(|port| fabric.vcs * node.buffer_flits(port)).sum();
        let (deep, digits) =
            (DEEP_BACKLOGS * sizes.backlog, fabric.id_bits().div_ceil(SENDER_HASH_BITS));
        let hash_bits = SENDER_HASH_BITS.min(fabric.id_bits());
        Self {
            about: About::of::<Self>("congestion_monitor").inline(),
            clock: Wire::default(),
            stored: Wire::new(node.radix()),
            arrives: Bit::default(),
            is_data: Bit::default(),
            src: Wire::new(fabric.id_bits()),
            is_used: Bit::default(),
            refused: Bit::default(),
            has_backlog: Bit::default(),
            is_deep: Bit::default(),
            is_congested: Bit::default(),
            count: PopCount::new(node.radix()),
            waiting: Reg::new(index_bits(slots + deep)),
            lasted: Reg::new(index_bits(LONG_PERIODS * sizes.persistence())),
            seen: Reg::new(1 << hash_bits),
            senders: Reg::new(index_bits(CROWD + 1)),
            has_refused: Reg::default(),
            hash: many(digits + 1, || Wire::new(hash_bits)),
            own_hash: Wire::new(hash_bits),
            digit: many(digits, || Wire::new(hash_bits)),
            digits: Const::new(digits),
            hash_bits: Const::new(hash_bits),
            first_seen: Const::new(bits(1, 1 << hash_bits)),
            backlog: Const::new(sizes.backlog),
            deep: Const::new(deep),
            period: Const::new(sizes.persistence()),
            crowd: Const::new(CROWD),
            penalty: Const::new(IDLE_PENALTY),
        }
    }
}

impl Logic for Monitor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, waiting, lasted, seen, senders, has_refused);
        self.count.members.next = self.stored.val();
        self.waiting.d.next = self.waiting.q.val() + self.count.count.val() - self.arrives.val();
        self.has_backlog.next = self.waiting.q.val() >= self.backlog.val();
        self.is_deep.next = self.waiting.q.val() >= self.deep.val();
        self.is_congested.next = (self.lasted.q.val() >= self.period.val()
            && self.senders.q.val() == self.crowd.val())
            || (self.lasted.q.val().all()
                && (self.senders.q.val() > 1 || self.has_refused.q.val()));

        self.hash[0].next = 0.into();
        for k in 0..self.digit.len() {
            self.digit[k].next = self.src.val().get_bits::<FIT>(k * self.hash_bits.val().index());
            self.hash[k + 1].next = self.hash[k].val() ^ self.digit[k].val();
        }
        self.own_hash.next = self.hash[self.digits.val().index()].val();
        if self.is_data.val() && !self.seen.q.val().get_bit(self.own_hash.val().index()) {
            self.seen.d.next = self.seen.q.val() | (self.first_seen.val() << self.own_hash.val());
            self.senders.d.next = self.senders.q.val() + (self.senders.q.val() != self.crowd.val());
        }
        self.has_refused.d.next = self.has_refused.q.val() || self.refused.val();
        self.lasted.d.next = self.lasted.q.val() - self.penalty.val();
        if self.is_used.val() {
            self.lasted.d.next = self.lasted.q.val() + 1;
        }
        if !self.has_backlog.val()
            || self.lasted.q.val().all()
            || (!self.is_used.val() && self.lasted.q.val() < self.penalty.val())
        {
            self.lasted.d.next = 0.into();
            self.seen.d.next = 0.into();
            self.senders.d.next = 0.into();
            self.has_refused.d.next = false;
        }
    }
}
