use crate::CollectiveParams;
use crate::rtl::prelude::*;
use crate::trees::{STATUSES, op};

const ABOUT: &str = "Runs one allreduce after another on a tree. A member sends a random number, \
and above it its own number less that one, so the halves of a right sum add up to a constant. \
Without an integer sum it runs barriers.";

/// The user's side of an endpoint's two streams on one tree.
#[derive(LogicInterface)]
pub(super) struct Member {
    s_tdata: Wire<Out>,
    s_tvalid: Bit<Out>,
    s_tready: Bit<In>,
    s_tlast: Bit<Out>,
    s_op: Wire<Out>,
    s_datatype: Wire<Out>,
    s_passive: Bit<Out>,
    m_tdata: Wire<In>,
    m_tvalid: Bit<In>,
    m_tready: Bit<Out>,
    m_status: Wire<In>,
}

impl Member {
    pub(super) fn new(sizes: &CollectiveParams) -> Self {
        let [s_tdata, s_op, s_datatype] = [sizes.value_bits(), 4, 3].map(Wire::new);
        let [m_tdata, m_status] = [sizes.value_bits(), STATUSES.len()].map(Wire::new);
        let ([s_tvalid, s_tlast, s_passive, m_tready], [s_tready, m_tvalid]) = Default::default();
        Self {
            s_tdata,
            s_tvalid,
            s_tready,
            s_tlast,
            s_op,
            s_datatype,
            s_passive,
            m_tdata,
            m_tvalid,
            m_tready,
            m_status,
        }
    }
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Contributor {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) id: Wire<In>,
    pub(super) random: Wire<In>,
    pub(super) member: Member,
    /// Pulses for a result that is right, for one that is not, and for a fault.
    pub(super) right: Bit<Out>,
    pub(super) wrong: Bit<Out>,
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
            about: About::new("contributor", ABOUT),
            clock: Wire::default(),
            id: Wire::new(16),
            random: Wire::new(16),
            member: Member::new(sizes),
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
        self.member.s_tdata.next = (bits(self.rest.q.val(), 32) << 16) | self.drawn.q.val();
        self.member.s_tvalid.next = self.offered.q.val();
        self.member.s_tlast.next = true;
        self.member.s_op.next = self.op.val();
        self.member.s_datatype.next = self.datatype.val();
        self.member.s_passive.next = false;
        self.member.m_tready.next = true;
        if self.offered.q.val() {
            self.offered.d.next = !self.member.s_tready.val();
            self.waiting.d.next = self.member.s_tready.val();
        } else if self.waiting.q.val() {
            self.waiting.d.next = !self.member.m_tvalid.val();
        } else {
            self.offered.d.next = self.random.val().get_bits::<4>(8).all();
            self.drawn.d.next = bits(self.random.val(), 4);
            self.rest.d.next = self.id.val() - bits(self.random.val(), 4);
        }
        self.answered.d.next = self.member.m_tvalid.val();
        self.failed.d.next = self.member.m_status.val().get_bits::<3>(0).any();
        self.folded.d.next = self.member.m_tdata.val().get_bits::<16>(0)
            + self.member.m_tdata.val().get_bits::<16>(16);
        self.fault.next = self.answered.q.val() && self.failed.q.val();
        self.right.next = self.answered.q.val()
            && !self.failed.q.val()
            && self.folded.q.val() == self.total.val();
        self.wrong.next = self.answered.q.val()
            && !self.failed.q.val()
            && self.folded.q.val() != self.total.val();
    }
}
