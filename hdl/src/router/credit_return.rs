use crate::parts::{Arbiter, PopCount};
use crate::rtl::prelude::*;
use flitsmith_formats::{Credit, Slots};

/// Returns the credits of an input with several banks. Each bank can free a slot in the same cycle, and
/// the link takes one credit, so it counts what each VC is owed. The VCs take turns.
///
/// It adds a cycle to a credit's way. Its cost grows with the VCs times the banks.
#[derive(LogicBlock, Documented)]
pub(crate) struct CreditReturn {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The credit for a flit that leaves one bank at this edge.
    pub(crate) vacated: Vec<Wire<In, Credit>>,
    /// The credit that goes back.
    pub(crate) credit: Wire<Out, Credit>,
    /// By VC: the credits that it is owed, less one, so that the sign says that there are none.
    owed: Vec<Reg>,
    /// By VC, then bank.
    frees: Vec<Vec<Bit<Local>>>,
    pop_count: Vec<PopCount>,
    is_owed: Vec<Bit<Local>>,
    is_paid: Vec<Wire<Local>>,
    paid: Wire<Local>,
    arbiter: Arbiter,
    /// By VC: the bits of its credit.
    credit_of: Vec<Const>,
    sign: Const,
}

impl CreditReturn {
    pub(crate) fn new(slots: Slots, banks: usize) -> Self {
        let (vcs, credit) = (slots.vcs, Credit::shape(slots.vcs));
        let sign = index_bits((slots.own + slots.shared).max(banks + 1));
        Self {
            about: About::of::<Self>(format!("credit_return_{vcs}x{}", 1 << sign))
                .qualified(format!("from_{banks}_banks")),
            clock: Wire::default(),
            vacated: many(banks, || Wire::like(&credit)),
            credit: Wire::like(&credit),
            owed: many(vcs, || Reg::reset_to(&!Word::zero(sign + 1))),
            frees: many(vcs, || many(banks, Bit::default)),
            pop_count: many(vcs, || PopCount::new(banks)),
            is_owed: many(vcs, Bit::default),
            is_paid: many(vcs, || Wire::new(1)),
            paid: Wire::new(credit.bits()),
            arbiter: Arbiter::new(vcs),
            credit_of: (0..vcs)
                .map(|vc| Const::new(Credit { valid: true, vc: bits(vc, credit.vc.bits()) }.word()))
                .collect(),
            sign: Const::new(sign),
        }
    }
}

impl Logic for CreditReturn {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter);
        self.arbiter.request.next = self.is_owed.val();
        self.arbiter.served.next = self.is_owed.val().any();
        self.arbiter.favour.next = 0.into();
        self.credit.next = bits_as(self.paid.val(), &self.credit);
        self.paid.next = 0.into();
        for v in 0..self.owed.len() {
            clock!(self, clock, owed[v]);
            for b in 0..self.vacated.len() {
                self.frees[v][b].next = self.vacated[b].val().to_bits() == self.credit_of[v].val();
            }
            self.pop_count[v].members.next = self.frees[v].val();
            self.is_owed[v].next = !self.owed[v].q.val().get_bit(self.sign.val().index());
            self.is_paid[v].next = self.arbiter.grant.val().get_bit(v).into();
            self.owed[v].d.next =
                self.owed[v].q.val() + self.pop_count[v].count.val() - self.is_paid[v].val();
            if self.is_paid[v].val().any() {
                self.paid.next = self.credit_of[v].val();
            }
        }
    }
}
