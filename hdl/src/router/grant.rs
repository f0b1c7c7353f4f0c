//! When an output's grant takes effect, and which of its VCs it may then offer.

use crate::rtl::prelude::*;

#[derive(SharedPorts, Documented)]
pub(crate) struct GrantPorts {
    pub(crate) clock: Wire<In, Clock>,
    /// Some input asks for the output.
    pub(crate) is_asked: Bit<In>,
    /// One-hot: the input that the arbiter has chosen.
    pub(crate) chosen: Wire<In>,
    /// That choice is used.
    pub(crate) served: Bit<Out>,
    /// One-hot: the input whose flit leaves its queue in this cycle.
    pub(crate) grant: Wire<Out>,
    /// There is such a flit.
    pub(crate) valid: Bit<Out>,
    /// It ends its frame.
    pub(crate) last: Bit<In>,
    /// The next flit of that frame is at hand.
    pub(crate) continues: Bit<In>,
    /// The switch stays with its frame for the next cycle.
    pub(crate) keeps: Bit<In>,
    /// It did so in the last cycle.
    pub(crate) is_held: Bit<In>,

    /// By VC: it has a credit.
    pub(crate) available: Wire<In>,
    /// By VC: it has at least two.
    pub(crate) several: Wire<In>,

    /// By VC: a flit that asks now would have a credit.
    pub(crate) has_credit: Wire<Out>,
}

pub(crate) type Grant = Variant<GrantPorts>;

impl Grant {
    /// `may_hold` says that inputs have several queues, so a hold must keep the others from asking.
    pub(crate) fn new(radix: usize, vcs: usize, is_pipelined: bool, may_hold: bool) -> Self {
        let [available, several] = [vcs; 2].map(Wire::new);
        let [is_asked, last, continues, keeps, is_held] = Default::default();
        let io = GrantPorts {
            clock: Wire::default(),
            is_asked,
            chosen: Wire::new(radix),
            served: Bit::default(),
            grant: Wire::new(radix),
            valid: Bit::default(),
            last,
            keeps,
            is_held,
            continues,
            available,
            several,
            has_credit: Wire::new(vcs),
        };
        match is_pipelined {
            true => Self::of(PipelinedGrant {
                about: About::of::<PipelinedGrant>("pipelined_grant").inline(),
                io,
                connected: Reg::new(radix),
                moving: Reg::default(),
            }),
            false => Self::of(SingleCycleGrant {
                about: About::of::<SingleCycleGrant>("single_cycle_grant").inline(),
                io,
                may_hold: Const::new(may_hold),
            }),
        }
    }
}

/// A flit leaves its queue in the cycle that it is granted. This takes a gate for each VC.
#[derive(LogicBlock, Documented)]
struct SingleCycleGrant {
    about: About,
    io: GrantPorts,
    may_hold: Const<bool>,
}

impl Logic for SingleCycleGrant {
    #[hdl_gen]
    fn update(&mut self) {
        self.served.next = true;
        self.grant.next = self.chosen.val();
        self.valid.next = self.is_asked.val();
        self.has_credit.next = self.available.val();
        if self.may_hold.val() && self.is_held.val() {
            self.has_credit.next = 0.into();
        }
    }
}

/// A flit leaves its queue a cycle after it is granted. This takes a register for each input.
#[derive(LogicBlock, Documented)]
struct PipelinedGrant {
    about: About,
    io: GrantPorts,
    connected: Reg,
    moving: Reg<bool>,
}

impl Logic for PipelinedGrant {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, connected, moving);
        self.grant.next = self.connected.q.val();
        self.valid.next = self.moving.q.val();
        // A frame's first flit has not yet marked its VC as busy, so nobody may follow it unless it is the last.
        self.served.next = !self.moving.q.val()
            || self.last.val()
            || (self.is_held.val() && !self.continues.val());
        self.moving.d.next = self.keeps.val() || (self.served.val() && self.is_asked.val());
        self.connected.d.next = 0.into();
        if self.keeps.val() {
            self.connected.d.next = self.connected.q.val();
        } else if self.served.val() {
            self.connected.d.next = self.chosen.val();
        }

        // The flit that is leaving may take a credit of any VC.
        self.has_credit.next = self.available.val();
        if self.moving.q.val() {
            self.has_credit.next = self.several.val();
        }
    }
}
