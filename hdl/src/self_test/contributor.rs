use crate::rtl::prelude::*;
use flitsmith_formats::CollectiveParams;
use flitsmith_formats::trees::{STATUSES, op};

/// The user's side of an endpoint's stream of contributions to one tree.
#[derive(LogicInterface, Documented)]
pub(super) struct Contributing {
    /// The beat's bytes, the first in the lowest bits.
    tdata: Wire<Out>,
    /// A beat is offered. It must stay as it is until it is taken.
    tvalid: Bit<Out>,
    /// A beat that is offered is taken at this edge.
    tready: Bit<In>,
    /// The beat ends its frame.
    tlast: Bit<Out>,
    /// The code of the operation.
    op: Wire<Out>,
    /// The code of the type.
    datatype: Wire<Out>,
    /// In a broadcast it only listens; in any other operation it wants no result.
    passive: Bit<Out>,
}

impl Contributing {
    pub(super) fn new(sizes: &CollectiveParams) -> Self {
        let [tdata, op, datatype] = [sizes.value_bits(), 4, 3].map(Wire::new);
        let ([tvalid, tlast, passive], tready) = Default::default();
        Self { tdata, tvalid, tready, tlast, op, datatype, passive }
    }
}

/// The user's side of its stream of results.
#[derive(LogicInterface, Documented)]
pub(super) struct Listening {
    /// The beat's bytes, the first in the lowest bits.
    tdata: Wire<In>,
    /// A beat is offered. It must stay as it is until it is taken.
    tvalid: Bit<In>,
    /// A beat that is offered is taken at this edge.
    tready: Bit<Out>,
    /// The faults and arithmetic flags of the result.
    status: Wire<In>,
}

impl Listening {
    pub(super) fn new(sizes: &CollectiveParams) -> Self {
        let ([tdata, status], (tvalid, tready)) =
            ([sizes.value_bits(), STATUSES.len()].map(Wire::new), Default::default());
        Self { tdata, tvalid, tready, status }
    }
}

/// Runs one allreduce after another on a tree. A member sends a random number, and above it its own
/// number less that one, so the halves of a right sum add up to a constant. Without an integer sum
/// it runs barriers.
///
/// Its verdict comes a cycle after the result. Its size is fixed.
#[derive(LogicBlock, Documented)]
pub(super) struct Contributor {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The endpoint's number. Tie it to a constant.
    pub(super) id: Wire<In>,
    /// Random bits, which are new in each cycle.
    pub(super) random: Wire<In>,
    /// To the tree.
    pub(super) s_coll: Contributing,
    /// From the tree.
    pub(super) m_coll: Listening,
    /// Pulses for a result that is right.
    pub(super) right: Bit<Out>,
    /// Pulses for a result that is not.
    pub(super) wrong: Bit<Out>,
    /// Pulses for a result that reports a fault.
    pub(super) fault: Bit<Out>,
    offered: Reg<bool>,
    waiting: Reg<bool>,
    drawn: Reg,
    rest: Reg,
    answered: Reg<bool>,
    failed: Reg<bool>,
    folded: Reg,
    total: Const,
    op: Const,
    datatype: Const,
}

impl Contributor {
    pub(super) fn new(sizes: &CollectiveParams, members: &[usize]) -> Self {
        let datatype = (0..4).find(|&datatype| sizes.has(op::SUM, datatype));
        Self {
            about: About::of::<Self>("contributor"),
            clock: Wire::default(),
            id: Wire::new(16),
            random: Wire::new(16),
            s_coll: Contributing::new(sizes),
            m_coll: Listening::new(sizes),
            right: Bit::default(),
            wrong: Bit::default(),
            fault: Bit::default(),
            offered: Reg::default(),
            waiting: Reg::default(),
            drawn: Reg::data(&Word::zero(4)),
            rest: Reg::data(&Word::zero(16)),
            answered: Reg::default(),
            failed: Reg::default(),
            folded: Reg::data(&Word::zero(16)),
            total: Const::new(datatype.map_or(0, |_| members.iter().sum::<usize>() % (1 << 16))),
            op: Const::new(usize::from(datatype.map_or(op::BARRIER, |_| op::SUM))),
            datatype: Const::new(usize::from(datatype.unwrap_or(0))),
        }
    }
}

impl Logic for Contributor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, offered, waiting, drawn, rest, answered, failed, folded);
        self.s_coll.tdata.next = (bits(self.rest.q.val(), 32) << 16) | self.drawn.q.val();
        self.s_coll.tvalid.next = self.offered.q.val();
        self.s_coll.tlast.next = true;
        self.s_coll.op.next = self.op.val();
        self.s_coll.datatype.next = self.datatype.val();
        self.s_coll.passive.next = false;
        self.m_coll.tready.next = true;
        if self.offered.q.val() {
            self.offered.d.next = !self.s_coll.tready.val();
            self.waiting.d.next = self.s_coll.tready.val();
        } else if self.waiting.q.val() {
            self.waiting.d.next = !self.m_coll.tvalid.val();
        } else {
            self.offered.d.next = self.random.val().get_bits::<4>(8).all();
            self.drawn.d.next = bits(self.random.val(), 4);
            self.rest.d.next = self.id.val() - bits(self.random.val(), 4);
        }
        self.answered.d.next = self.m_coll.tvalid.val();
        self.failed.d.next = self.m_coll.status.val().get_bits::<3>(0).any();
        self.folded.d.next =
            self.m_coll.tdata.val().get_bits::<16>(0) + self.m_coll.tdata.val().get_bits::<16>(16);
        self.fault.next = self.answered.q.val() && self.failed.q.val();
        self.right.next = self.answered.q.val()
            && !self.failed.q.val()
            && self.folded.q.val() == self.total.val();
        self.wrong.next = self.answered.q.val()
            && !self.failed.q.val()
            && self.folded.q.val() != self.total.val();
    }
}
