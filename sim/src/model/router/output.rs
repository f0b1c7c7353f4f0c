//! One output: its credits, and who has its VCs.

use super::arbiter::Arbiter;
use flitsmith_formats::Slots;

/// No port has more.
pub(super) const VCS: usize = 16;

/// The frame that has an output VC.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Owner {
    /// None, or one whose last flit is about to leave.
    Nobody,
    /// One for which pipelined allocation holds the switch.
    Holding,
    Waiting,
}

#[derive(Clone, Copy)]
pub(super) struct OutputVc {
    credits: u16,
    pub owner: Owner,
    /// The watchdog lets no frame start on it.
    pub is_claimed: bool,
}

/// What the flit that is leaving by an output means for the others, with pipelined allocation.
#[derive(Clone, Copy, Default)]
pub(super) struct Departure {
    pub is_moving: bool,
    /// The output grants nobody now, and will not in the next cycle either.
    pub is_engaged: bool,
    pub is_lingering: bool,
}

#[repr(C)]
pub(super) struct Output {
    /// The most credits that a VC has of its own, and those that any may spend.
    most_own: u16,
    shared: u16,
    /// A bit for each VC that can take no more: all if its link layer is full, and those of each class
    /// that has had its most share.
    shut: u16,
    barred: u16,
    is_blocked: bool,
    is_reserved: bool,
    /// The VC that it was last charged for, until its shares have counted that.
    pub charged: Option<u8>,
    pub departure: Departure,
    /// One of its VCs is claimed.
    pub is_claimed: bool,
    /// How many VCs it has, and all the credits that it can have.
    count: u8,
    slots: u16,
    pub arbiter: Arbiter,
    vcs: [OutputVc; VCS],
    /// With single-cycle allocation: the cycle in which it holds the switch.
    pub held_in: u64,
}

impl Output {
    pub fn new(slots: Slots, blocked: bool) -> Self {
        let vc = OutputVc { credits: slots.own as u16, owner: Owner::Nobody, is_claimed: false };
        Self {
            most_own: vc.credits,
            shared: slots.shared as u16,
            shut: if blocked { u16::MAX } else { 0 },
            barred: 0,
            is_blocked: blocked,
            is_reserved: false,
            charged: None,
            departure: Departure::default(),
            is_claimed: false,
            count: slots.vcs as u8,
            slots: slots.total() as u16,
            arbiter: Arbiter::new(),
            vcs: [vc; VCS],
            held_in: u64::MAX,
        }
    }

    #[inline(always)]
    pub fn vc(&self, vc: u8) -> &OutputVc {
        &self.vcs[usize::from(vc) % VCS]
    }

    pub fn vc_count(&self) -> usize {
        self.count.into()
    }

    #[inline(always)]
    pub fn is_shut(&self, vc: u8) -> bool {
        self.shut >> (usize::from(vc) % VCS) & 1 == 1
    }

    pub fn block(&mut self, is_blocked: bool) {
        (self.is_blocked, self.shut) =
            (is_blocked, if is_blocked || self.is_reserved { u16::MAX } else { self.barred });
    }

    pub fn reserve(&mut self, is_reserved: bool) {
        self.is_reserved = is_reserved;
        self.block(self.is_blocked);
    }

    pub fn bar(&mut self, vcs: u16) {
        self.barred = vcs;
        self.block(self.is_blocked);
    }

    pub fn claim(&mut self, vc: u8, is_claimed: bool) {
        (self.is_claimed, self.vcs[usize::from(vc)].is_claimed) = (is_claimed, is_claimed);
    }

    /// The credits that a flit may spend.
    #[inline(always)]
    pub fn credits(&self, vc: u8) -> u16 {
        self.vc(vc).credits + self.shared
    }

    /// Spends one of them.
    #[inline(always)]
    pub fn charge(&mut self, vc: u8, owner: Owner) {
        let target = &mut self.vcs[usize::from(vc) % VCS];
        self.charged = Some(vc);
        self.shared -= u16::from(target.credits == 0);
        (target.credits, target.owner) = (target.credits.saturating_sub(1), owner);
    }

    /// A credit refills its VC's own slots first, so a frame under way always has one coming.
    #[inline(always)]
    pub fn refund(&mut self, vc: u8) {
        let target = &mut self.vcs[usize::from(vc) % VCS];
        let is_own = target.credits < self.most_own;
        target.credits += u16::from(is_own);
        self.shared += u16::from(!is_own);
    }

    /// Whether some VC has no credit, and whether all the credits are in.
    pub fn credit_state(&self) -> (bool, bool) {
        let own = self.vcs[..self.count.into()].iter().map(|vc| vc.credits);
        let is_stalled = self.shared == 0 && own.clone().any(|credits| credits == 0);
        (is_stalled, own.sum::<u16>() + self.shared == self.slots)
    }
}
